// A heat map of one column over two of a sweep's keys.

// Several points can fall in one cell, if another key is left free. The cell then shows the best.
function heatBoxes(shown, across, up, name) {
  const sign = isMostBest(name) ? -1 : 1;
  const rank = (point) => (amountOf(point, name) === null ? Infinity : sign * amountOf(point, name));
  const cells = new Map();
  for (const point of shown) {
    const place = `${point.choices[across.index]} ${up ? point.choices[up.index] : 0}`;
    const held = cells.get(place);
    if (!held || passes(point) > passes(held) || (passes(point) === passes(held) && rank(point) < rank(held))) cells.set(place, point);
  }
  const values = [...cells.values()].map((point) => amountOf(point, name)).filter((value) => value !== null);
  const [least, most] = [smallest(values), largest(values)];
  const heat = (value) => (most === least ? 0 : least > 0 ? Math.log(value / least) / Math.log(most / least) : (value - least) / (most - least));
  return [...cells].map(([place, point]) => {
    const [x0, y0] = place.split(" ").map(Number);
    const value = amountOf(point, name);
    const label = [value === null ? "" : textOf(point, name), cell(point, "failure.kind") ?? ""].filter(Boolean).join(", ");
    const fill = value === null ? "#d5d9df" : `hsl(${50 + 170 * heat(value)} 65% ${88 - 60 * heat(value)}%)`;
    const tip = [`#${point.id}`, ...settingsOf(point), label, ...likely(point), cell(point, "failure.message") ?? ""].join("\n").trim();
    return { x0, x1: x0 + 1, y0, y1: y0 + 1, colour: fill, ink: value !== null && heat(value) > 0.72 ? "#fff" : "#1c2430", label, tip };
  });
}

// On a whole grid the other keys start at the values of `centre`. A sample would leave such a slice
// nearly empty, so there they start free.
function drawHeatMap(parent, own, centre) {
  const element = subsection(parent, "heat", "Heat map", "Darker is more. A grey cell has no such figure, and names its failure. A blank one has no point. Where a key is left free, a cell shows the best point that was run.");
  const names = hardwareAxes.map(axisTitle).map((title, place) => [place, title]);
  const widest = [...hardwareAxes.keys()].sort((a, b) => hardwareAxes[b].labels.length - hardwareAxes[a].labels.length);
  const figure = columnChoice(element, "of", firstNumeric(pareto[1]?.column, pareto[0].column), draw);
  const x = choice(element, "across", names, widest[0], draw);
  const y = choice(element, "up", names, widest[1], draw);
  const isSparse = data.isSample || points.length < data.points;
  const fixed = hardwareAxes.map((one) => choice(element, axisTitle(one), [[-1, "best of all"], ...one.names.entries()], isSparse ? -1 : centre.choices[one.index], draw));
  const holder = add(element, "div");
  function draw() {
    const across = hardwareAxes[x.value];
    const up = x.value === y.value ? null : hardwareAxes[y.value];
    const isDrawn = (one) => one === across || one === up;
    hardwareAxes.forEach((one, place) => (fixed[place].parentElement.style.display = isDrawn(one) ? "none" : ""));
    const held = hardwareAxes.map((one, place) => [one.index, isDrawn(one) ? -1 : +fixed[place].value]).filter(([, value]) => value >= 0);
    const shown = own.filter(({ choices }) => held.every(([index, value]) => choices[index] === value));
    const height = 70 + Math.min(44 * (up?.names.length ?? 1), 560);
    boxChart(emptied(holder), height, heatBoxes(shown, across, up, figure.value), bandAxis(axisTitle(across), across.names), bandAxis(up ? axisTitle(up) : "", up?.names ?? [""]));
  }
  draw();
}
