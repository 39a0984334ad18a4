// A sweep's points, and the words and widgets that the parts of its page share.
const { axes, pareto } = data;
const requirements = data.require;
const points = data.table.rows.map(([id, choices, ...cells]) => ({ id, choices, cells }));
const pointsById = new Map(points.map((point) => [point.id, point]));
const positions = new Map(data.table.columns.map((name, index) => [name, index]));
const keyPlaces = new Map(axes.flatMap((one, index) => one.keys.map((name, place) => [name, [index, place]])));
const workloads = axes[0].labels.map(([name]) => name);
axes.forEach((one, index) => (one.index = index));
const hardwareAxes = axes.slice(1).filter((one) => one.labels.length > 1);

const smallest = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const largest = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const total = (values) => values.reduce((a, b) => a + b, 0);
const distinct = (values) => [...new Set(values)];
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

// A varied key's cell is text, such as 64K, and its amount is the number that the text stands for.
function lookUp(point, name, table) {
  if (!keyPlaces.has(name)) return point.cells[positions.get(name)] ?? null;
  const [index, place] = keyPlaces.get(name);
  return axes[index][table][point.choices[index]][place];
}
const cell = (point, name) => lookUp(point, name, "labels");
function amountOf(point, name) {
  const amount = lookUp(point, name, "amounts");
  return typeof amount === "number" ? amount : null;
}
const textOf = (point, name) => (cell(point, name) === "null" ? "none" : formatted(name, cell(point, name)));
const passes = (point) => cell(point, "verdict") === "pass";
const meets = (point) => passes(point) && cell(point, "meets") !== false;

const titles = new Map(Object.entries(data.titles));
const titleOf = (name) => titles.get(name) ?? name;
const isMostBest = (name) =>
  pareto.find(({ column }) => column === name)?.isMost ??
  (requirements.some(({ column, text }) => column === name && text.startsWith(">")) || /^sim\.(frames_per_s|battery_life_s|.*mac_utilisation)$/.test(name));

const isScenario = (point) => cell(point, "sim.period_s") !== null;
const numericColumns = [...hardwareAxes.flatMap((one) => one.keys), ...data.table.columns].filter((name) => points.some((point) => amountOf(point, name) !== null));
const askedColumns = distinct([...pareto, ...requirements].map(({ column }) => column));
// These results are shown wherever there is room for only a few: the file's own, and then the usual.
const mainColumns = distinct([
  ...askedColumns,
  ...data.derive.map(([name]) => name),
  ...["sim.latency_s", "sim.energy_j", "platform.area_mm2", "sim.average_power_w", "sim.battery_life_s", "platform.leakage_w", "sim.mac_utilisation"],
]).filter((name) => positions.has(name));
const firstNumeric = (...names) => [...names, ...mainColumns, ...numericColumns].find((name) => numericColumns.includes(name));

// Returns "npu.rows, cols" for the keys engines.npu.rows and engines.npu.cols.
function axisTitle({ keys }) {
  const short = keys.map((key) => key.replace(/^(engines|memories|caches|buses|pools)\./, ""));
  const stem = short[0].slice(0, short[0].lastIndexOf(".") + 1);
  return short.map((key, place) => (place > 0 && key.startsWith(stem) ? key.slice(stem.length) : key)).join(", ");
}

// Whole parts go by their names, if that is enough to tell the axis's values apart.
for (const one of axes) {
  const partsIn = (labels) => one.keys.filter((_, place) => labels[place] !== "null").map((key) => key.split(".").at(-1));
  const byParts = one.labels.map((labels) => partsIn(labels).join("+") || "none");
  const inFull = one.labels.map((labels) => (distinct(labels).length === 1 ? [labels[0]] : labels).map((label) => (label === "null" ? "none" : label)).join(", "));
  const hasParts = one.labels.some((labels) => labels.some((label) => label.startsWith("{")));
  one.names = hasParts && distinct(byParts).length === byParts.length ? byParts : inFull;
}
const valueOn = (point, one) => one.names[point.choices[one.index]];
const settingsOf = (point) => hardwareAxes.map((one) => `${axisTitle(one)}: ${valueOn(point, one)}`);
const shortName = (point, some = hardwareAxes) => [`#${point.id}`, some.map((one) => valueOn(point, one)).join(" \u00b7 ")].filter(Boolean).join(": ");

// The best point comes first: those that meet the requirements, in the order of the front's columns.
function byMerit(a, b) {
  const standing = meets(b) - meets(a) || passes(b) - passes(a);
  if (standing) return standing;
  for (const { column, isMost } of pareto) {
    const [first, second] = [a, b].map((point) => (amountOf(point, column) === null ? Infinity : amountOf(point, column) * (isMost ? -1 : 1)));
    if (first !== second) return first < second ? -1 : 1;
  }
  return a.id - b.id;
}

// Returns a map from each part to its amount, for columns such as sim.parts.NAME.energy_j.
function partsOf(point, prefix, key) {
  const columns = data.table.columns.filter((name) => name.startsWith(`${prefix}.`) && name.endsWith(`.${key}`) && amountOf(point, name) !== null);
  return new Map(columns.map((name) => [name.slice(prefix.length + 1, -key.length - 1), amountOf(point, name)]));
}
const areaByPart = (point) => partsOf(point, "platform.parts", "area_mm2");
const energyKey = (point) => (isScenario(point) ? "power_w" : "energy_j");
const energyByPart = (point) => partsOf(point, "sim.parts", energyKey(point));

// A large sweep has these for only some of its points.
const detailsById = new Map(data.details.points.map((entry) => [entry.point, entry]));
function detailsOf(point) {
  const entry = detailsById.get(point.id);
  const { texts } = data.details;
  return (
    entry && {
      layers: entry.layers.map(([name, type, time_s, energy_j, utilisation]) => ({ name: texts[name], type: texts[type], time_s, energy_j, utilisation })),
      figures: entry.figures.map(([part, use, amount, source]) => ({ part: texts[part], use: texts[use], amount, source: texts[source] })),
      caveats: entry.caveats.map((number) => texts[number]),
    }
  );
}

const rangeOf = (point) => ["low", "high"].map((end) => cell(point, `sim.latency_range_s.${end}`));
const likely = (point) => (rangeOf(point)[0] === null ? [] : [`likely ${rangeOf(point).map(seconds).join(" to ")}`]);

// Each option is a value, or a value and its text.
function choice(parent, title, options, chosen, redraw) {
  const select = add(add(parent, "label", { textContent: `${title} ` }), "select", { onchange: redraw });
  for (const [value, text] of options.map((option) => (Array.isArray(option) ? option : [option, option]))) add(select, "option", { textContent: text, value });
  if (chosen !== undefined) select.value = chosen;
  return select;
}
const columnChoice = (parent, title, chosen, redraw) =>
  choice(parent, title, distinct([...mainColumns.filter((name) => numericColumns.includes(name)), ...numericColumns]).map((name) => [name, titleOf(name)]), chosen, redraw);

function emptied(holder) {
  for (const canvas of holder.querySelectorAll("canvas")) Chart.getChart(canvas).destroy();
  holder.replaceChildren();
  return holder;
}

function bulletList(parent, texts) {
  const list = add(parent, "ul");
  for (const textContent of texts) add(list, "li", { textContent });
}

// Each heading is a text, or a text and its class. Returns a function that adds a row of such cells.
function plainTable(parent, headings) {
  const table = add(parent, "table", { className: "wide" });
  const addRow = (group, tag, cells) => {
    const line = add(group, "tr");
    for (const [textContent, className = ""] of cells.map((one) => (Array.isArray(one) ? one : [one]))) add(line, tag, { textContent, className });
    return line;
  };
  addRow(add(table, "thead"), "th", headings);
  const body = add(table, "tbody");
  return (cells) => addRow(body, "td", cells);
}

function addBar(parent, share, className = "") {
  add(parent, "div", { className: `bar ${className}` }).style.width = `${100 * share}%`;
}
