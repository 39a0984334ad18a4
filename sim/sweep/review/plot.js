// The plot of a sweep's points, with its front, its requirements and its answer.
const inks = { front: "#2a6fb0", meets: "#5fb27a", misses: "#aab2be", limit: "#c0392b", answer: "#e08a1e" };

// Returns round values between the ends, for a logarithmic axis.
function roundSteps(min, max, isSize) {
  const [base, choices] = isSize ? [2, [[1]]] : [10, [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]]];
  const first = Math.floor(Math.log(min) / Math.log(base));
  const powers = Array.from({ length: Math.ceil(Math.log(max / min) / Math.log(base)) + 1 }, (_, step) => base ** (first + step));
  const lists = choices.map((factors) => powers.flatMap((power) => factors.map((factor) => factor * power)).filter((value) => value >= min && value <= max));
  const values = lists.find((list) => list.length <= 10) ?? lists.at(-1);
  return values.filter((_, index) => index % Math.ceil(values.length / 12) === 0);
}

const limitsOn = (name) => requirements.filter(({ column, amount, text }) => column === name && amount !== null && /^[<>]/.test(text));

// The axis spans the values, and any limit that is near enough not to squeeze them into a corner.
function fittedAxis(name, values) {
  const isSize = /(size|buffer|bytes)$/.test(name);
  const format = (value) => (isSize ? bytes(value) : keyPlaces.has(name) ? metric(value) : formatted(name, +value.toPrecision(6)));
  let [least, most] = values.length > 0 ? [smallest(values), largest(values)] : [0, 1];
  const reach = 2 * Math.max(most - least, Math.abs(most) / 4);
  const near = limitsOn(name).map(({ amount }) => amount).filter((amount) => amount > least - reach && amount < most + reach && (least <= 0 || amount > least / 10));
  [least, most] = [smallest([least, ...near]), largest([most, ...near])];
  if (least > 0 && most > 8 * least) {
    const pad = (most / least) ** 0.06;
    const [min, max] = [least / pad, most * pad];
    const afterBuildTicks = (scale) => (scale.ticks = roundSteps(min, max, isSize).map((value) => ({ value })));
    return axis(`${titleOf(name)} (log scale)`, format, { type: "logarithmic", min, max, afterBuildTicks });
  }
  const pad = 0.07 * (most - least || Math.abs(most) || 1);
  const [min, max] = [least >= 0 ? Math.max(least - pad, 0) : least - pad, most + pad];
  const step = 2 ** Math.ceil(Math.log2((max - min) / 10));
  const sizes = Array.from({ length: 11 }, (_, index) => ({ value: (Math.ceil(min / step) + index) * step })).filter(({ value }) => value <= max);
  return axis(titleOf(name), format, { min, max, afterBuildTicks: (scale) => isSize && (scale.ticks = sizes) });
}

// Draws a dashed line at each limit, and tints the side that misses it. Returns the captions' boxes.
function drawLimits({ ctx, scales, chartArea: { left, right, top, bottom } }, columns) {
  const boxes = [];
  for (const [along, name] of Object.entries(columns)) {
    for (const { amount, text } of limitsOn(name)) {
      const { min, max } = scales[along];
      const isUpper = text.startsWith("<");
      const at = scales[along].getPixelForValue(Math.min(Math.max(amount, min), max));
      const end = scales[along].getPixelForValue(isUpper ? max : min);
      ctx.fillStyle = `${inks.limit}0b`;
      ctx.fillRect(...(along === "x" ? [at, top, end - at, bottom - top] : [left, at, right - left, end - at]));
      const isOnPlot = amount >= min && amount <= max;
      if (isOnPlot) {
        Object.assign(ctx, { strokeStyle: inks.limit, lineWidth: 1.3 });
        ctx.setLineDash([6, 4]);
        ctx.stroke(new Path2D(along === "x" ? `M${at} ${top}V${bottom}` : `M${left} ${at}H${right}`));
        ctx.setLineDash([]);
      }
      const caption = `${titleOf(name)} ${text.replace("<=", "\u2264").replace(">=", "\u2265")}${isOnPlot ? "" : " (off the plot)"}`;
      const width = ctx.measureText(caption).width + 8;
      const box = along === "x" ? { x: at + width > right ? at - width : at, y: top + 18 } : { x: right - width, y: Math.max(at - 17, top) };
      ctx.fillStyle = inks.limit;
      ctx.fillText(caption, box.x + 4, box.y + 8);
      boxes.push({ ...box, width, height: 16 });
    }
  }
  return boxes;
}

function drawRanges({ ctx, scales }, dots, along) {
  Object.assign(ctx, { strokeStyle: `${inks.front}66`, lineWidth: 1.5 });
  for (const dot of dots.filter(({ point }) => rangeOf(point)[0] !== null)) {
    const [from, to] = rangeOf(dot.point).map((end) => ({ ...dot, [along]: end })).map(({ x, y }) => `${scales.x.getPixelForValue(x)} ${scales.y.getPixelForValue(y)}`);
    ctx.stroke(new Path2D(`M${from}L${to}`));
  }
}

// Each label takes the first free place around its point. One that finds none is left out.
function drawLabels({ ctx, scales, chartArea }, labels, dots, taken) {
  const pixelOf = (dot) => [scales.x.getPixelForValue(dot.x), scales.y.getPixelForValue(dot.y)];
  const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  const isInside = (box) => box.x >= chartArea.left && box.x + box.width <= chartArea.right && box.y >= chartArea.top && box.y + box.height <= chartArea.bottom;
  const marks = dots.map(pixelOf).map(([x, y]) => ({ x: x - 4, y: y - 4, width: 8, height: 8 }));
  const placed = [];
  for (const { dot, text, isKey } of labels) {
    const [x, y] = pixelOf(dot);
    if (!isKey && placed.some((other) => Math.hypot(other.x - x, other.y - y) < 9)) continue;
    ctx.font = `${isKey ? "bold " : ""}11.5px system-ui, sans-serif`;
    const width = ctx.measureText(text).width + 6;
    const places = [0, -13, 13, -28, 28, -44, 44].flatMap((down) => [x + 11, x - 11 - width].map((left) => ({ x: left, y: y + down - 7, width, height: 14 })));
    const free = places.filter((one) => isInside(one) && !taken.some((other) => overlap(one, other)));
    const box = free.find((one) => !marks.some((mark) => overlap(one, mark))) ?? (isKey ? free[0] : undefined);
    if (!box) continue;
    taken.push(box);
    placed.push({ x, y, text });
    Object.assign(ctx, { strokeStyle: "#8893a3", lineWidth: 0.7, fillStyle: "#ffffffcc" });
    ctx.stroke(new Path2D(`M${x} ${y}L${box.x > x ? box.x : box.x + width} ${box.y + 7}`));
    ctx.fillRect(box.x, box.y, width, box.height);
    ctx.fillStyle = "#1c2430";
    ctx.fillText(text, box.x + 3, box.y + 7);
  }
  return placed.map(({ text }) => text);
}

function plotDatasets(dots, answer, isOfFront) {
  const those = (test) => dots.filter(({ point }) => test(point));
  const isAsked = requirements.length > 0;
  const front = those((point) => cell(point, "pareto")).sort((a, b) => a.x - b.x);
  const fill = ({ point }) => (meets(point) ? inks.front : "#fff");
  const pointRadius = dots.length > 1500 ? 2 : 3.5;
  const stepped = pareto[0].isMost ? "after" : "before";
  return [
    { label: { best: "the answer", nearest: "the nearest", balanced: "the point above" }[answer.kind], data: those(({ id }) => answer.shown.includes(id)), pointStyle: "rectRot", pointRadius: 9, pointHoverRadius: 10, borderColor: "#1c2430", backgroundColor: inks.answer },
    { label: isAsked ? "Pareto front (hollow if it misses)" : "Pareto front", data: front, showLine: isOfFront, stepped, pointRadius: 4.5, borderWidth: 1.5, borderColor: inks.front, backgroundColor: inks.front, pointBackgroundColor: front.map(fill) },
    { label: isAsked ? "meets the requirements" : "other points", data: those((point) => !cell(point, "pareto") && meets(point)), pointRadius, borderWidth: 0, backgroundColor: isAsked ? inks.meets : inks.misses },
    { label: "misses", data: those((point) => !cell(point, "pareto") && !meets(point)), pointRadius, borderWidth: 0, backgroundColor: inks.misses },
  ].filter((dataset) => dataset.data.length > 0);
}

// `pair` holds the two points that are compared. Returns a function that draws the plot again.
function drawPlot(parent, own, answer, pair, onPick) {
  const mostLabels = 16;
  const names = pareto.map(({ column }) => titleOf(column));
  const hint = `The front is of ${names.slice(0, -1).join(", ")}${names.length > 1 ? " and " : ""}${names.at(-1)}. Click a point to compare it as B, or with Shift as A.`;
  const element = subsection(parent, "pareto", "The trade-off", hint);
  const across = firstNumeric(pareto[0].column);
  const x = columnChoice(element, "across", across, draw);
  const y = columnChoice(element, "up", firstNumeric(...[...askedColumns, ...mainColumns].filter((name) => name !== across)), draw);
  const filters = { "all that pass": passes, "the front": (point) => cell(point, "pareto"), ...(requirements.length > 0 && own.some(meets) ? { "those that meet": meets } : {}) };
  const filter = choice(element, "show", Object.keys(filters), undefined, draw);
  const holder = add(element, "div");
  const caption = add(element, "p", { className: "hint" });

  function draw() {
    const columns = { x: x.value, y: y.value };
    const dots = own.filter(filters[filter.value]).map((point) => ({ x: amountOf(point, x.value), y: amountOf(point, y.value), point })).filter((dot) => dot.x !== null && dot.y !== null);
    const onFront = dots.filter(({ point }) => cell(point, "pareto"));
    const timed = Object.keys(columns).find((along) => columns[along] === "sim.latency_s");
    const ranged = dots.length > 60 ? onFront : dots;
    const ends = ranged.flatMap(({ point }) => rangeOf(point)).filter((end) => end !== null);
    const scaleOf = (along) => fittedAxis(columns[along], [...dots.map((dot) => dot[along]), ...(along === timed ? ends : [])]);

    const roleOf = (point) => ["A", "B"].filter((_, side) => pair[side] === point).join(", ");
    const compared = dots.filter(({ point }) => roleOf(point));
    const sorted = [...dots].sort((a, b) => byMerit(a.point, b.point));
    const isTelling = ({ point }, rank) => dots.length <= mostLabels || cell(point, "pareto") || (rank < 4 && meets(point));
    const others = sorted.filter(isTelling).filter((dot) => !compared.includes(dot));
    const labelled = [...compared, ...others.filter((_, index) => index % Math.ceil(others.length / mostLabels) === 0)];
    const telling = hardwareAxes.filter((one) => distinct(labelled.map(({ point }) => valueOn(point, one))).length > 1);
    const labels = labelled.map((dot) => ({ dot, isKey: compared.includes(dot), text: (roleOf(dot.point) ? `${roleOf(dot.point)} ` : "") + shortName(dot.point, telling).replace(/^(.{48}).{2,}/, "$1\u2026") }));
    caption.textContent = [
      telling.length > 0 ? `A label gives the point's number, and then ${telling.map(axisTitle).join(" \u00b7 ")}.` : "",
      timed && ends.length > 0 ? "A bar shows where the latency likely lies." : "",
      own.every(passes) ? "" : `${count(own.filter((point) => !passes(point)).length, "point")} that did not pass cannot be drawn.`,
    ].join(" ");

    let captions = [];
    const painter = {
      id: "marks",
      beforeDatasetsDraw(drawn) {
        drawn.ctx.save();
        Object.assign(drawn.ctx, { font: "12px system-ui, sans-serif", textAlign: "left", textBaseline: "middle" });
        captions = drawLimits(drawn, columns);
        if (timed) drawRanges(drawn, ranged, timed);
        drawn.ctx.restore();
      },
      afterDatasetsDraw(drawn) {
        drawn.ctx.save();
        Object.assign(drawn.ctx, { textAlign: "left", textBaseline: "middle" });
        drawn.canvas.ariaLabel = `Labelled points: ${drawLabels(drawn, labels, dots.length > 150 ? onFront : dots, captions).join("; ")}`;
        drawn.ctx.restore();
      },
    };
    const tip = ({ raw: { point } }) => [`#${point.id}`, ...settingsOf(point), ...distinct([x.value, y.value, ...askedColumns]).map((name) => `${titleOf(name)}: ${textOf(point, name)}`), ...likely(point)];
    const datasets = plotDatasets(dots, answer, pareto.length === 2 && x.value === pareto[0].column && y.value === pareto[1].column);
    const options = {
      scales: { x: scaleOf("x"), y: scaleOf("y") },
      plugins: {
        tooltip: { displayColors: false, filter: (_, index) => index === 0, callbacks: { label: tip } },
        legend: { onClick: null, labels: { usePointStyle: true, boxWidth: 7, boxHeight: 7, padding: 16, generateLabels: () => datasets.map((one) => ({ text: one.label, fillStyle: one.backgroundColor, lineWidth: 0, pointStyle: one.pointStyle })) } },
      },
      // The chart cannot be replaced while it handles the click.
      onClick: (event, [hit]) => hit && setTimeout(onPick, 0, event.native.shiftKey ? 0 : 1, datasets[hit.datasetIndex].data[hit.index].point),
    };
    chart(emptied(holder), 460, { type: "scatter", data: { datasets }, options, plugins: [painter] });
  }
  draw();
  return draw;
}
