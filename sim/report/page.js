// What the pages share. Text goes in only as text nodes.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const palette = ["#2a6fb0", "#e08a1e", "#2f8a4c", "#8e5bb5", "#1fa3a3", "#c0392b", "#8a6d3b", "#d16ba5"];
const colour = (index) => palette[index % palette.length];
Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function section(id, title, hint) {
  const element = add(document.body, "section", { id });
  add(element, "h2", { textContent: title });
  if (hint) add(element, "p", { textContent: hint, className: "hint" });
  return element;
}

function scaled(value, step, units) {
  let unit = 0;
  for (; unit + 1 < units.length && Math.abs(value) >= step; ++unit) value /= step;
  return `${+value.toPrecision(4)}${units[unit]}`;
}

const bytes = (value) => scaled(value, 1024, [" B", " KiB", " MiB", " GiB"]);
const seconds = (value) => (value ? scaled(value * 1e9, 1000, [" ns", " us", " ms", " s"]) : "0");
const watts = (value) => (value ? scaled(value * 1e9, 1000, [" nW", " uW", " mW", " W"]) : "0");
const metric = (value) => scaled(value, 1000, ["", " k", " M", " G", " T"]);

function plain(value) {
  if (Number.isInteger(value) && Math.abs(value) < 1e15) return value.toLocaleString("en");
  return Math.abs(value) < 1e-3 || Math.abs(value) >= 1e15 ? (+value.toPrecision(4)).toExponential() : String(+value.toPrecision(5));
}

// By the unit that its column's name implies.
function formatted(column, value) {
  if (typeof value !== "number") return String(value ?? "");
  // A ratio or a product, such as frames_per_j or edp_j_s, is not in the unit that ends its name.
  if (/_(per|s|j|w|mm2)_[a-z2]+$/.test(column)) return plain(value);
  if (column.endsWith("bytes")) return bytes(value);
  if (/_mm2($|\.)/.test(column)) return `${+value.toPrecision(4)} mm\u00b2`;
  if (column.endsWith("life_s") && value >= 86400) return scaled(value / 86400, 365.25, [" days", " years"]);
  if (column.endsWith("_w")) return watts(value);
  if (/(?<!per)_s($|\.)/.test(column)) return seconds(value);
  if (column.endsWith("_j")) return value ? scaled(value * 1e9, 1000, [" nJ", " uJ", " mJ", " J"]) : "0";
  if (/(_rate|_share|utilisation)$/.test(column)) return `${+(100 * value).toPrecision(3)}%`;
  return plain(value);
}

function axis(title, format, more = {}) {
  return {
    type: "linear",
    title: { display: Boolean(title), text: title },
    ...more,
    ticks: { callback: format, includeBounds: false, maxTicksLimit: 12, ...more.ticks },
  };
}

function byteAxis(title, most) {
  const stepSize = 2 ** Math.max(Math.ceil(Math.log2(most / 10)), 0);
  return axis(title, bytes, { min: 0, max: Math.ceil(most / stepSize) * stepSize, ticks: { stepSize } });
}

function logAxis(title, format, more = {}) {
  function label(value) {
    const isWide = this.max > 1e3 * this.min;
    return (isWide ? /^1e/ : /^[125]e/).test(value.toExponential()) ? format(value) : null;
  }
  return axis(title, label, { type: "logarithmic", ...more, ticks: { maxTicksLimit: 30 } });
}

// An axis of names, each in the middle of a band of width 1.
function bandAxis(title, names, more = {}) {
  return axis(title, (value) => names[Math.floor(value)], {
    min: 0,
    max: names.length,
    grid: { display: false },
    afterBuildTicks: (scale) => (scale.ticks = names.map((_, band) => ({ value: band + 0.5 }))),
    ...more,
    ticks: { maxTicksLimit: 60 },
  });
}

// Charts that share a time axis start at the same place.
const wideAxis = (scale) => ({ ...scale, afterFit: (fitted) => (fitted.width = 110) });

function chart(parent, height, config) {
  const frame = add(parent, "div", { className: "chart" });
  frame.style.height = `${height}px`;
  return new Chart(add(frame, "canvas"), config);
}

// The charts that are `zoomable` share their axis of time, and zoom together.
const timedCharts = [];

function zoomTo(min, max) {
  for (const drawn of timedCharts) {
    Object.assign(drawn.options.scales.x, { min, max });
    drawn.update();
  }
}

function zoomable(drawn) {
  const { min, max } = drawn.options.scales.x;
  let pressed = null;
  timedCharts.push(drawn);
  drawn.canvas.onmousedown = (event) => (pressed = event.offsetX);
  drawn.canvas.ondblclick = () => zoomTo(min, max);
  drawn.canvas.onmouseup = (event) => {
    if (pressed !== null && Math.abs(event.offsetX - pressed) > 4) {
      const ends = [pressed, event.offsetX].map((pixel) => drawn.scales.x.getValueForPixel(pixel));
      zoomTo(Math.max(Math.min(...ends), min), Math.min(Math.max(...ends), max));
    }
    pressed = null;
  };
}

// Rectangles on Chart.js's axes. Each has x0, x1, y0, y1, a colour, a tip, and perhaps a label.
function boxChart(parent, height, boxes, x, y, legend = {}) {
  const pixels = ({ scales }, box) => {
    const [x0, x1] = [box.x0, box.x1].map((value) => scales.x.getPixelForValue(value));
    const [y0, y1] = [box.y0, box.y1].map((value) => scales.y.getPixelForValue(value));
    return [x0, Math.min(y0, y1), Math.max(x1 - x0, 0.6), Math.max(Math.abs(y1 - y0), 0.6)];
  };
  const painter = {
    id: "boxes",
    afterDatasetsDraw(drawn) {
      const context = drawn.ctx;
      Chart.helpers.clipArea(context, drawn.chartArea);
      Object.assign(context, { strokeStyle: "#fff", lineWidth: 0.7, textAlign: "center", textBaseline: "middle", font: "12px sans-serif" });
      for (const box of boxes) {
        const [left, top, width, tall] = pixels(drawn, box);
        context.fillStyle = box.colour;
        context.fillRect(left, top, width, tall);
        if (width > 3 && tall > 3) context.strokeRect(left, top, width, tall);
        if (box.label && tall > 13 && context.measureText(box.label).width < width - 2) {
          context.fillStyle = box.ink ?? "#fff";
          context.fillText(box.label, left + width / 2, top + tall / 2);
        }
      }
      Chart.helpers.unclipArea(context);
    },
    afterEvent(drawn, { event }) {
      const under = boxes.findLast((box) => {
        const [left, top, width, tall] = pixels(drawn, box);
        return event.x >= left - 1 && event.x <= left + width + 1 && event.y >= top && event.y <= top + tall;
      });
      drawn.canvas.title = under?.tip ?? "";
    },
  };
  const datasets = Object.entries(legend).map(([label, backgroundColor]) => ({ label, backgroundColor, data: [] }));
  return chart(parent, height, {
    type: "scatter",
    data: { datasets },
    options: { scales: { x, y }, plugins: { legend: { display: datasets.length > 0, onClick: null } } },
    plugins: [painter],
  });
}

// A click on a heading sorts by it. Returns a function that shows other rows.
function sortableTable(parent, columns, sortKey = (_, value) => value) {
  const mostShown = 500;
  const count = add(parent, "p", { className: "hint" });
  const table = add(add(parent, "div", { className: "scroller" }), "table");
  const headings = add(add(table, "thead"), "tr");
  const body = add(table, "tbody");
  let rows = [];
  let order = null;

  function show(newRows) {
    rows = [...newRows];
    if (order) {
      const key = (row) => sortKey(columns[order.column], row[order.column]) ?? null;
      // Empty cells go last either way.
      rows.sort((a, b) => (key(a) === null) - (key(b) === null) || order.sign * ((key(a) > key(b)) - (key(a) < key(b))));
    }
    count.textContent = rows.length > mostShown ? `The first ${mostShown} of ${rows.length} rows` : `${rows.length} rows`;
    body.replaceChildren();
    for (const row of rows.slice(0, mostShown)) {
      const line = add(body, "tr");
      columns.forEach((name, column) => {
        const className = typeof row[column] === "number" ? "number" : "";
        add(line, "td", { textContent: formatted(name, row[column]), title: String(row[column] ?? ""), className });
      });
    }
  }

  columns.forEach((name, column) => {
    const heading = add(headings, "th");
    const button = add(heading, "button");
    name.split(/(?<=\.|_(?=.{4}))/).forEach((word) => button.append(word, document.createElement("wbr")));
    button.onclick = () => {
      order = { column, sign: order?.column === column ? -order.sign : 1 };
      for (const other of headings.children) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", order.sign > 0 ? "ascending" : "descending");
      show(rows);
    };
  });
  return show;
}
