// The page of a sweep: its sections in order, what it assumes, and the table of its points.
const overall = data.answers[workloads.length]; // This is the answer for all the workloads, if there is one.

function subsection(parent, id, title, hint) {
  return parent.appendChild(section(id, title, hint));
}

function addHeading(parent, textContent) {
  add(parent, "h3", { textContent });
}

// Lists where the point's energy figures come from, the largest first.
function listFigures(parent, point, figures) {
  const sum = total(figures.map(({ amount }) => amount));
  const assumed = total(figures.filter(({ source }) => !source).map(({ amount }) => amount));
  const what = isScenario(point) ? "power" : "energy";
  const folded = add(parent, "details");
  add(folded, "summary", { textContent: `Of its ${what}, ${percent(1 - assumed / sum)} comes from figures with a source, and ${percent(assumed / sum)} from assumed ones` });
  const addRow = plainTable(folded, ["part", "use", [what, "number"], ["share", "number"], "source"]);
  for (const { part, use, amount, source } of [...figures].sort((a, b) => b.amount - a.amount)) {
    addRow([part, use, [formatted(energyKey(point), amount), "number"], [percent(amount / sum), "number"], source ?? ["assumed", "bad"]]);
  }
}

function aboutSilicon(point) {
  const [node, volts] = ["technology", "operating_point.voltage_v"].map((key) => cell(point, `platform.${key}`));
  return [
    node && `On-chip parts that state no figures get them from their sizes, in the technology ${node}${volts ? ` at ${volts} V` : ""}.`,
    cell(point, "platform.area_mm2") && "The area leaves out pads, PHYs, analogue circuits, peripherals and external memories.",
  ].filter(Boolean);
}

function drawAssumptions(parent, point) {
  const element = subsection(parent, "caveats", "What is assumed", "");
  const columns = add(element, "div", { className: "columns" });
  const [left, right] = [add(columns, "div"), add(columns, "div")];
  const { caveats = [], figures = [] } = detailsOf(point) ?? {};
  const prefix = "not modelled: ";
  const accuracy = cell(point, "sim.calibrated")
    ? `The platform was fitted to measured latencies${likely(point).map((text) => `; this one is ${text}`).join("")}.`
    : "The platform was never fitted to a measured board, so trust the order of the points more than their figures.";
  if (cell(point, "sim.latency_s") !== null) {
    addHeading(left, `At point #${point.id}`);
    bulletList(left, [accuracy, `The runtime is ${cell(point, "platform.runtime")}.`, ...aboutSilicon(point), ...caveats.filter((text) => !text.startsWith(prefix)).map((text) => `Note: ${text}.`)]);
  }
  const lists = [
    [right, "Not modelled", caveats.filter((text) => text.startsWith(prefix)).map((text) => capitalised(text.slice(prefix.length)))],
    [right, "The same at every point", [...axes.slice(1).filter((one) => one.labels.length === 1).map((one) => [one.keys.join(", "), one.labels[0].join(", ")]), ...data.set].map((entry) => entry.join(": "))],
    [left, "Formulas", data.derive.map((entry) => entry.join(" = "))],
    [left, "Prices", data.cost.map((entry) => entry.join(": "))],
  ];
  for (const [column, title, texts] of lists.filter((list) => list[2].length > 0)) {
    addHeading(column, title);
    bulletList(column, texts);
  }
  if (figures.some(({ amount }) => amount > 0)) listFigures(element, point, figures);
  const others = Object.entries(data.caveats).filter(([text]) => !caveats.includes(text));
  if (others.length > 0) {
    const folded = add(element, "details");
    add(folded, "summary", { textContent: `Other points have ${count(others.length, "more notice")}` });
    bulletList(folded, others.map(([text, number]) => `${text} (${number} of ${data.points})`));
  }
}

// A word is looked for in the cells as they are shown; column<number compares.
function filterOf(word, columns) {
  const [, name, comparison, limit] = word.match(/^([\w.-]+)(<=|>=|<|>|=)(.+)$/) ?? [];
  if (!positions.has(name) && !keyPlaces.has(name)) {
    return (point) => columns.some((column) => textOf(point, column).toLowerCase().includes(word.toLowerCase()));
  }
  return (point) => {
    const value = amountOf(point, name);
    if (comparison === "=") return String(cell(point, name)).replaceAll(" ", "") === limit || value === +limit;
    return value !== null && { "<": value < +limit, "<=": value <= +limit, ">": value > +limit, ">=": value >= +limit }[comparison];
  };
}

function listPoints(parent, own) {
  const sampled = `This page has ${points.length.toLocaleString("en")} of the ${count(data.points, "point")}: the answers, the fronts and a sample of the rest. results.csv has them all.`;
  const element = subsection(parent, "points", "Points", `The best come first. A point's number is its row in results.csv, counted from 0. ${points.length < data.points ? sampled : ""}`);
  const search = add(element, "input", { type: "search", placeholder: "Filter, as in: pass sim.latency_s<0.1 pareto=true", oninput: filter });
  const all = add(add(element, "label"), "input", { type: "checkbox", onchange: rebuild });
  all.after(" every column");
  const holder = add(element, "div");
  const sorted = [...own].sort(byMerit);
  const keys = hardwareAxes.flatMap((one) => one.keys);
  const keyAmounts = new Map(keys.map((name) => [name, new Map(own.map((point) => [cell(point, name), amountOf(point, name)]))]));
  const results = ["verdict", "meets", "pareto", ...mainColumns.slice(0, Math.max(askedColumns.length + data.derive.length, 5)), "sim.bottleneck"];
  let columns;
  let show;
  function rebuild() {
    const names = all.checked ? [...results, ...data.table.columns, ...keyPlaces.keys()] : [...results, ...keys, "failure.message"];
    columns = distinct(names).filter((name) => own.some((point) => cell(point, name) !== null));
    show = sortableTable(emptied(holder), ["#", ...columns], (name, value) => keyAmounts.get(name)?.get(value) ?? value);
    filter();
  }
  function filter() {
    const tests = search.value.split(/\s+/).filter(Boolean).map((word) => filterOf(word, columns));
    show(sorted.filter((point) => tests.every((test) => test(point))).map((point) => [point.id, ...columns.map((name) => cell(point, name))]));
  }
  rebuild();
}

function drawWorkload(parent, index) {
  const answer = data.answers[index];
  const own = points.filter(({ choices }) => choices[0] === index);
  if (own.length === 0) return add(parent, "p", { textContent: "No point of this workload was run." });
  drawAnswer(add(parent, "section", { id: "answer" }), answer, overall?.kind === answer.kind && overall.shown.includes(answer.shown[0]));
  const first = pointsById.get(answer.shown[0]) ?? own[0];
  const pair = [first, pointsById.get(answer.rival[0]) ?? own.find((point) => point !== first) ?? first];
  const redraws = [];
  function pick(side, point) {
    pair[side] = point;
    for (const redraw of redraws) redraw();
  }
  if (own.some(passes) && own.length > 1) {
    redraws.push(drawPlot(parent, own, answer, pair, pick));
    drawEffects(parent, own);
    redraws.push(drawComparison(parent, own, pair, pick));
  }
  if (numericColumns.length > 0 && hardwareAxes.length > 0) drawHeatMap(parent, own, first);
  drawAssumptions(parent, first);
  listPoints(parent, own);
}

function drawSweep() {
  const verdicts = ["pass", "fail", "error"].filter((verdict) => data.verdicts[verdict]).map((verdict) => `${data.verdicts[verdict].toLocaleString("en")} ${verdict}`);
  const asked = requirements.map(({ column, text }) => `${titleOf(column)} ${text}`);
  const summary = `${count(data.points, "point")} of ${workloads.join(", ")}: ${verdicts.join(", ")}.${asked.length > 0 ? ` Required: ${asked.join(", ")}.` : ""}`;
  add(document.body, "p", { className: "hint", textContent: summary });
  if (overall) drawAnswer(add(document.body, "section", { id: "overall" }), overall);
  const tabs = workloads.length > 1 ? add(document.body, "nav") : null;
  const main = add(document.body, "main");
  function select(chosen) {
    [...(tabs?.children ?? [])].forEach((tab, index) => tab.setAttribute("aria-pressed", index === chosen));
    const scrolled = window.scrollY;
    drawWorkload(emptied(main), chosen);
    window.scrollTo(0, scrolled);
  }
  if (tabs) workloads.forEach((name, index) => add(tabs, "button", { textContent: name, onclick: () => select(index) }));
  select(0);
}

drawSweep();
