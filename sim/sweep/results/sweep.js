// The page of a sweep.
const { about, rows } = data;
const position = new Map(about.columns.map((name, index) => [name, index]));
const cell = (row, name) => row[position.get(name)];
const keys = about.axes.flatMap((one) => one.keys);
const variedAxes = about.axes.filter((one) => one.values.length > 1);
const labelOf = (row, one) => one.keys.map((key) => cell(row, key)).join(", ");
const describe = (row) => variedAxes.map((one) => `${one.keys.join(", ")}: ${labelOf(row, one)}`);

// A varied key's cells are text, such as 64K. These are the amounts that they stand for.
const amounts = new Map(about.axes.map((one) => [one.keys[0], new Map(one.values.map((label, index) => [label, one.amounts[index]]))]));
const axisLedBy = (name) => about.axes.find((one) => one.keys[0] === name);
const amountOf = (row, name) => (amounts.has(name) ? amounts.get(name).get(labelOf(row, axisLedBy(name))) : cell(row, name));
const numericColumns = about.columns.filter((name) => rows.some((row) => typeof amountOf(row, name) === "number"));
const firstNumeric = (...names) => [...names, ...numericColumns].find((name) => numericColumns.includes(name));

function choice(parent, title, options, chosen, redraw) {
  const select = add(add(parent, "label", { textContent: `${title} ` }), "select", { onchange: redraw });
  for (const option of options) add(select, "option", { textContent: option, value: option });
  select.value = chosen ?? options[0];
  return select;
}

function replaceChart(holder) {
  for (const canvas of holder.querySelectorAll("canvas")) Chart.getChart(canvas).destroy();
  holder.replaceChildren();
  return holder;
}

function fittingAxis(name, values) {
  const isSize = /size$|bytes$/.test(name);
  const format = (value) => (isSize ? bytes(value) : amounts.has(name) ? metric(value) : formatted(name, value));
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), 0);
  if (least > 0 && most > 20 * least) return logAxis(name, format);
  return isSize && most > 0 ? byteAxis(name, most * 1.05) : axis(name, format);
}

const rangeOf = (row) => ["low", "high"].map((end) => cell(row, `sim.latency_range_s.${end}`));
const likely = (row) => (rangeOf(row)[0] === null ? [] : [`likely ${rangeOf(row).map(seconds).join(" to ")}, under ${cell(row, "platform.runtime")}`]);

// A Chart.js plugin that draws each point's likely range as a bar along the axis "x" or "y".
const rangeBars = (along) => ({
  id: "rangeBars",
  beforeDatasetsDraw({ ctx, scales, data: { datasets } }) {
    for (const [index, dataset] of datasets.entries()) {
      if (!Chart.getChart(ctx.canvas).isDatasetVisible(index)) continue;
      ctx.strokeStyle = dataset.backgroundColor ?? "transparent";
      for (const point of dataset.data.filter(({ row }) => rangeOf(row)[0] !== null)) {
        ctx.beginPath();
        for (const end of rangeOf(point.row)) {
          const at = { ...point, [along]: end };
          ctx.lineTo(scales.x.getPixelForValue(at.x), scales.y.getPixelForValue(at.y));
        }
        ctx.stroke();
      }
    }
  },
});

function drawFront() {
  const parent = section("pareto", "Pareto front", `Of ${about.pareto.join(" and ")}, for each workload, among the points that pass. A star marks the best that meets the requirements. On a calibrated platform, a bar shows where the latency likely lies.`);
  const x = choice(parent, "across", numericColumns, firstNumeric(about.pareto[0]), draw);
  const y = choice(parent, "up", numericColumns, firstNumeric(about.pareto[1], "sim.latency_s"), draw);
  const holder = add(parent, "div");
  function draw() {
    const pointOf = (row) => ({ x: amountOf(row, x.value), y: amountOf(row, y.value), row });
    const isDrawn = (point) => cell(point.row, "verdict") === "pass" && point.x !== null && point.y !== null;
    const all = rows.map(pointOf).filter(isDrawn);
    const datasets = about.axes[0].values.flatMap((workload, index) => {
      const own = all.filter(({ row }) => cell(row, "workload") === workload);
      const front = own.filter(({ row }) => cell(row, "pareto")).sort((a, b) => a.x - b.x);
      const showLine = about.pareto.length === 2 && x.value === about.pareto[0] && y.value === about.pareto[1];
      return [
        { label: `${workload}: the front`, data: front, showLine, stepped: true, pointRadius: 5, borderWidth: 1.5, borderColor: colour(index), backgroundColor: colour(index) },
        { label: "its other points", data: own.filter(({ row }) => !cell(row, "pareto")), borderWidth: 0, backgroundColor: `${colour(index)}55` },
      ];
    });
    const best = about.answers.filter((answer) => rows[answer.cheapest?.point]).map((answer) => pointOf(rows[answer.cheapest.point]));
    if (best.length > 0) {
      datasets.unshift({ label: about.require.join(" and "), data: best.filter(isDrawn), pointStyle: "star", pointRadius: 13, pointHoverRadius: 13, borderWidth: 2, borderColor: colour(5) });
    }
    const tip = ({ raw }) => [...describe(raw.row), ...[x, y].map(({ value }) => `${value}: ${formatted(value, cell(raw.row, value))}`), ...likely(raw.row)];
    const scales = { x: fittingAxis(x.value, all.map((point) => point.x)), y: fittingAxis(y.value, all.map((point) => point.y)) };
    const timed = Object.entries({ x, y }).filter(([, select]) => select.value === "sim.latency_s").map(([along]) => along);
    const ends = all.flatMap(({ row }) => rangeOf(row)).filter((end) => end !== null);
    for (const along of ends.length > 0 ? timed : []) {
      scales[along].suggestedMin = ends.reduce((a, b) => Math.min(a, b));
      scales[along].suggestedMax = ends.reduce((a, b) => Math.max(a, b));
    }
    const plugins = { tooltip: { callbacks: { label: tip } }, legend: { labels: { usePointStyle: true } } };
    chart(replaceChart(holder), 420, { type: "scatter", data: { datasets }, options: { scales, plugins }, plugins: timed.slice(0, 1).map(rangeBars) });
  }
  draw();
}

function heatBoxes(shown, across, up, name) {
  const values = shown.map((row) => amountOf(row, name)).filter((value) => value !== null);
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const heat = (value) => (most === least ? 0 : least > 0 ? Math.log(value / least) / Math.log(most / least) : (value - least) / (most - least));
  return shown.map((row) => {
    const x0 = across.values.indexOf(labelOf(row, across));
    const y0 = up ? up.values.indexOf(labelOf(row, up)) : 0;
    const value = amountOf(row, name);
    const label = value === null ? (cell(row, "failure.kind") ?? "") : formatted(name, cell(row, name));
    const fill = value === null ? "#d5d9df" : `hsl(${50 + 170 * heat(value)} 65% ${88 - 60 * heat(value)}%)`;
    const tip = [...describe(row), label, ...likely(row), cell(row, "failure.message") ?? ""].join("\n").trim();
    return { x0, x1: x0 + 1, y0, y1: y0 + 1, colour: fill, ink: value !== null && heat(value) > 0.72 ? "#fff" : "#1c2430", label, tip };
  });
}

function drawHeatMap() {
  const parent = section("heat", "Heat map", "Darker is more. A grey cell has no such figure, and names its failure.");
  const titleOf = (one) => one.keys.join(", ");
  const titles = variedAxes.map(titleOf);
  const widest = [...variedAxes].sort((a, b) => b.values.length - a.values.length).map(titleOf);
  const shownFigure = choice(parent, "of", numericColumns, firstNumeric(about.pareto.at(-1), "sim.latency_s"), draw);
  const x = choice(parent, "across", titles, widest[0], draw);
  const y = choice(parent, "up", titles, widest[1], draw);
  const fixed = variedAxes.map((one) => choice(parent, titleOf(one), one.values, null, draw));
  const holder = add(parent, "div");
  function draw() {
    const across = variedAxes[x.selectedIndex];
    const up = x.value === y.value ? null : variedAxes[y.selectedIndex];
    const isFree = (one) => one === across || one === up;
    variedAxes.forEach((one, index) => (fixed[index].parentElement.style.display = isFree(one) ? "none" : ""));
    const shown = rows.filter((row) => variedAxes.every((one, index) => isFree(one) || labelOf(row, one) === one.values[fixed[index].selectedIndex]));
    const height = 70 + Math.min(44 * (up?.values.length ?? 1), 560);
    boxChart(replaceChart(holder), height, heatBoxes(shown, across, up, shownFigure.value), bandAxis(x.value, across.values), bandAxis(up ? y.value : "", up?.values ?? [""]));
  }
  draw();
}

// A word is looked for in the cells as they are shown; column<number compares.
function filterOf(word, columns) {
  const [, name, comparison, limit] = word.match(/^([\w.-]+)(<=|>=|<|>|=)(.+)$/) ?? [];
  if (!position.has(name)) {
    return (row) => columns.some((column) => formatted(column, cell(row, column)).toLowerCase().includes(word.toLowerCase()));
  }
  return (row) => {
    const value = amountOf(row, name);
    if (comparison === "=") return String(cell(row, name)).replaceAll(" ", "") === limit || value === +limit;
    return typeof value === "number" && { "<": value < +limit, "<=": value <= +limit, ">": value > +limit, ">=": value >= +limit }[comparison];
  };
}

function listPoints() {
  const parent = section("points", "Points", rows.length < about.points ? `This page has the first ${rows.length} of ${about.points}; results.csv has them all.` : "");
  const search = add(parent, "input", { type: "search", placeholder: "Filter, as in: pass sim.latency_s<0.1 pareto=true", oninput: filter });
  const all = add(add(parent, "label"), "input", { type: "checkbox", onchange: rebuild });
  all.after(" every column");
  const holder = add(parent, "div");
  const asked = about.require.map((text) => text.split(" ")[0]);
  const usual = [...keys, "verdict", "pareto", "meets", ...about.pareto, ...asked, "sim.latency_s", "sim.latency_range_s.low", "sim.latency_range_s.high", "platform.runtime", "sim.energy_j", "sim.average_power_w", "sim.battery_life_s", "sim.bottleneck", "plan.peak_bytes", "plan.spill_bytes", "failure.message"];
  let columns;
  let show;
  function rebuild() {
    columns = [...new Set(all.checked ? about.columns : usual)].filter((name) => position.has(name) && rows.some((row) => cell(row, name) !== null));
    holder.replaceChildren();
    show = sortableTable(holder, columns, (name, value) => amounts.get(name)?.get(value) ?? value);
    filter();
  }
  function filter() {
    const tests = search.value.split(/\s+/).filter(Boolean).map((word) => filterOf(word, columns));
    show(rows.filter((row) => tests.every((test) => test(row))).map((row) => columns.map((name) => cell(row, name))));
  }
  rebuild();
}

add(document.body, "pre", { textContent: about.summary.trim() });
if (numericColumns.length > 0) drawFront();
if (numericColumns.length > 0 && variedAxes.length > 0) drawHeatMap();
listPoints();
const caveats = add(section("caveats", "What the points assume or leave out"), "ul");
for (const [text, count] of Object.entries(about.caveats)) add(caveats, "li", { textContent: `${text} (${count} of ${about.points})` });
