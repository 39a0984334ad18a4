// Sets two of a sweep's points side by side: their keys and results, and then their area, energy and layers.
const sides = [["A", "number a"], ["B", "number b"]];

// Returns a cell that says how B differs from A.
function changeCell(a, b, isMost) {
  if (a === null || b === null || a === b || a <= 0 || b < 0) return ["", "number"];
  const ratio = b / a;
  const text = ratio >= 2 ? `\u00d7${+ratio.toPrecision(3)}` : `${ratio > 1 ? "+" : "\u2212"}${+(100 * Math.abs(ratio - 1)).toFixed(1)}%`;
  return Math.abs(ratio - 1) < 0.0005 ? ["", "number"] : [text, `number ${ratio > 1 === isMost ? "good" : "bad"}`];
}

function compareResults(parent, pair) {
  const addRow = plainTable(parent, ["result", ...sides, ["B against A", "number"]]);
  const status = (point) => (!passes(point) ? cell(point, "failure.kind") : requirements.length === 0 ? "passes" : meets(point) ? "meets" : "misses");
  addRow(["verdict", ...pair.map((point) => [status(point), `number ${meets(point) ? "good" : "bad"}`]), ""]);
  for (const name of distinct([...mainColumns, "sim.bottleneck"]).filter((one) => pair.some((point) => cell(point, one) !== null))) {
    addRow([titleOf(name), ...pair.map((point) => [textOf(point, name), "number"]), changeCell(...pair.map((point) => amountOf(point, name)), isMostBest(name))]);
  }
}

function compareKeys(parent, pair) {
  const addRow = plainTable(parent, ["key", ["A", "a"], ["B", "b"]]);
  addRow(["point", ...pair.map(({ id }) => `#${id}`)]);
  for (const one of hardwareAxes) {
    const values = pair.map((point) => valueOn(point, one));
    addRow([axisTitle(one), ...values]).className = values[0] === values[1] ? "" : "differs";
  }
}

function compareParts(parent, title, key, maps) {
  add(parent, "h3", { textContent: title });
  const most = (part) => largest(maps.map((parts) => parts.get(part) ?? 0));
  const names = distinct(maps.flatMap((parts) => [...parts.keys()])).filter((part) => most(part) > 0).sort((a, b) => most(b) - most(a));
  if (names.length === 0) return add(parent, "p", { className: "hint", textContent: "Neither point has these figures." });
  const addRow = plainTable(parent, ["part", ...sides, ""]);
  for (const part of names) {
    const line = addRow([part, ...maps.map((parts) => [parts.has(part) ? formatted(key, parts.get(part)) : "\u2013", "number"]), ["", "bars"]]);
    maps.forEach((parts, side) => addBar(line.lastChild, (parts.get(part) ?? 0) / most(names[0]), "ab"[side]));
  }
}

// A part that no one block dominates, such as an NPU, has a line for each of its larger blocks.
function areasByBlock(pair) {
  const maps = pair.map(areaByPart);
  for (const part of distinct(maps.flatMap((parts) => [...parts.keys()]))) {
    const prefix = `platform.parts.${part}.blocks_mm2.`;
    const isLarge = (name) => pair.some((point, side) => amountOf(point, name) > 0.1 * maps[side].get(part));
    const blocks = data.table.columns.filter((name) => name.startsWith(prefix) && isLarge(name));
    pair.forEach((point, side) => {
      const own = blocks.filter((name) => amountOf(point, name));
      if (blocks.length < 2 || own.length === 0) return;
      for (const name of own) maps[side].set(`${part}: ${name.slice(prefix.length).replaceAll("_", " ")}`, amountOf(point, name));
      const rest = maps[side].get(part) - total(own.map((name) => amountOf(point, name)));
      if (rest > 1e-4 * maps[side].get(part)) maps[side].set(`${part}: the rest`, rest);
      maps[side].delete(part);
    });
  }
  return maps;
}

// Layers are matched by name, since a runtime may add some of its own.
function compareLayers(parent, pair, figure) {
  const lists = pair.map((point) => detailsOf(point)?.layers ?? []);
  for (const point of pair.filter((one) => passes(one) && !detailsOf(one))) {
    add(parent, "p", { className: "hint", textContent: `To keep this page small, it does not have the layers of #${point.id}.` });
  }
  const maps = lists.map((layers) => {
    const repeats = new Map();
    return new Map(layers.map((layer) => [`${repeats.set(layer.name, (repeats.get(layer.name) ?? 0) + 1).get(layer.name)} ${layer.name}`, layer]));
  });
  const ids = distinct(maps.flatMap((layers) => [...layers.keys()]));
  if (ids.length === 0) return;
  const layers = ids.map((id) => maps[0].get(id) ?? maps[1].get(id));
  const datasets = maps.map((own, side) => ({ label: `${"AB"[side]}: #${pair[side].id}`, backgroundColor: colour(side), barPercentage: 1, data: ids.map((id) => own.get(id)?.[figure] ?? null) }));
  // A file's own names are often long paths, which only the tooltip has room for.
  const labels = layers.map(({ name, type }, index) => (name.length <= 30 ? name : `${name.match(/^[^:]{1,12}: /)?.[0] ?? ""}${index} ${type}`));
  const callbacks = { title: ([{ dataIndex }]) => `${layers[dataIndex].name} (${layers[dataIndex].type})`, label: ({ dataset, raw }) => `${dataset.label}  ${formatted(figure, raw)}` };
  const scales = { x: { grid: { display: false }, ticks: { maxRotation: 60, font: { size: 10.5 } } }, y: axis("", (value) => formatted(figure, value), { ticks: { maxTicksLimit: 7 } }) };
  chart(parent, 320, { type: "bar", data: { labels, datasets }, options: { scales, interaction: { mode: "index", intersect: false }, plugins: { tooltip: { callbacks } } } });
}

// Returns a function that draws the comparison again, after `pair` has changed.
function drawComparison(parent, own, pair, onPick) {
  const mostListed = 300;
  const element = subsection(parent, "compare", "Two points side by side", "");
  const choosers = add(element, "div");
  const holder = add(element, "div");
  add(element, "h3", { textContent: "By layer" });
  const figure = choice(element, isScenario(own[0]) ? "for one run of each task alone, show" : "show", [["time_s", "time"], ["energy_j", "energy"], ["utilisation", "utilisation"]], undefined, draw);
  const layers = add(element, "div", { id: "layers" });
  const listed = [...own].sort(byMerit).slice(0, mostListed);

  function draw() {
    choosers.replaceChildren();
    const options = distinct([...listed, ...pair]).map((point) => [point.id, shortName(point)]);
    pair.forEach((point, side) => {
      const select = choice(choosers, "AB"[side], options, point.id, () => onPick(side, pointsById.get(+select.value)));
      select.parentElement.className = "ab"[side];
    });
    const [top, bottom] = [emptied(holder), holder].map(() => add(holder, "div", { className: "columns" }));
    compareResults(add(top, "div"), pair);
    compareKeys(add(top, "div"), pair);
    compareParts(add(bottom, "div", { id: "areas" }), "Area by part", "area_mm2", areasByBlock(pair));
    const timed = pair.find(isScenario) ?? pair[0];
    compareParts(add(bottom, "div", { id: "energies" }), isScenario(timed) ? "Average power by part" : "Energy by part", energyKey(timed), pair.map(energyByPart));
    compareLayers(emptied(layers), pair, figure.value);
  }
  draw();
  return draw;
}
