// The card with which a sweep's page opens: the chosen point, its figures, and the reasons for it.

// Returns a text with the limit and the distance from it, and the class that colours the text.
function margin(point, { column, text, amount }) {
  const value = amountOf(point, column);
  if (value === null || amount === null || !/^[<>]/.test(text)) return [text, ""];
  const spare = text.startsWith("<") ? amount - value : value - amount;
  const limit = text.replace("<=", "\u2264").replace(">=", "\u2265");
  if (amount === 0 || spare === 0) return [limit, spare < 0 ? "bad" : ""];
  const share = percent(Math.abs(spare / amount));
  return spare > 0 ? [`${limit}\n${share} to spare`, "good"] : [`${limit}\nmissed by ${share}`, "bad"];
}

function addTiles(parent, point) {
  const tiles = add(parent, "div", { className: "tiles" });
  for (const name of mainColumns.filter((one) => cell(point, one) !== null).slice(0, Math.max(askedColumns.length, 8))) {
    const tile = add(tiles, "div", { className: "tile", textContent: titleOf(name), title: name });
    add(tile, "strong", { textContent: textOf(point, name) });
    for (const [textContent, className] of requirements.filter(({ column }) => column === name).map((one) => margin(point, one))) {
      add(tile, "div", { textContent, className });
    }
    if (name === "sim.latency_s") add(tile, "div", { textContent: likely(point).join("") });
  }
}

// Returns a text such as "Area: sram 61%, npu 24%".
function largestShares(title, parts) {
  const sum = total([...parts.values()]);
  const shares = [...parts].sort((a, b) => b[1] - a[1]).slice(0, 3).filter(([, amount]) => amount > 0.02 * sum);
  return sum > 0 ? [`${title}: ${shares.map(([name, amount]) => `${name} ${percent(amount / sum)}`).join(", ")}.`] : [];
}

function whereItGoes(point) {
  const prefix = "sim.critical_path_s.";
  const path = new Map(data.table.columns.filter((name) => name.startsWith(prefix)).map((name) => [name.slice(prefix.length), amountOf(point, name) ?? 0]));
  const time = largestShares("Time", path);
  const bottleneck = cell(point, "sim.bottleneck");
  return [
    ...(time.length === 0 && bottleneck ? [`Time: mostly ${bottleneck}.`] : time),
    ...largestShares("Area", areaByPart(point)),
    ...largestShares(isScenario(point) ? "Power" : "Energy", energyByPart(point)),
  ];
}

function failureTexts(failures) {
  return failures.map(([kind, number, id]) => `${count(number, "point")} of the sweep ended in ${kind}. For example, #${id}: ${cell(pointsById.get(id), "failure.message")}`);
}

function addPoints(card, shown) {
  const chips = add(card, "div", { className: "chips" });
  for (const one of distinct([axes[1], ...hardwareAxes])) {
    const chip = add(chips, "span", { className: "chip", textContent: `${axisTitle(one)} `, title: one.keys.map((key) => `${key}=${cell(shown[0], key)}`).join("\n") });
    add(chip, "strong", { textContent: valueOn(shown[0], one) });
  }
  for (const point of shown) {
    if (shown.length > 1) add(card, "p", { textContent: `${cell(point, "workload")}, point #${point.id}`, className: "hint" });
    addTiles(card, point);
  }
}

// A brief card leaves out the point's keys and figures, which the page has shown already.
function drawAnswer(parent, answer, isBrief = false) {
  const card = add(parent, "div", { className: `card ${answer.kind}` });
  const shown = answer.shown.map((id) => pointsById.get(id));
  add(card, "h2", { textContent: isBrief ? `${answer.workload} alone leads to the same point, #${answer.shown[0]}.` : answer.headline });
  if (shown.length === 0) return bulletList(card, failureTexts(data.failures));

  if (!isBrief) addPoints(card, shown);

  const columns = add(card, "div", { className: "columns" });
  const alone = "Each workload is timed alone. To share one chip's memory and time among them, sweep a scenario.";
  const sampled = `Only ${data.points.toLocaleString("en")} of the grid's ${count(data.grid, "point")} were run, so a better one may exist.`;
  const errors = failureTexts(data.failures.filter(([, , id]) => cell(pointsById.get(id), "verdict") === "error"));
  const doubts = [...answer.doubts, ...errors, ...(answer.workload ? [] : [alone]), ...(data.isSample && data.points < data.grid ? [sampled] : [])];
  const lists = { Why: answer.reasons, [`Where it goes, at point #${shown[0].id}`]: answer.workload ? whereItGoes(shown[0]) : [], "Bear in mind": doubts };
  for (const [title, texts] of Object.entries(lists).filter(([, some]) => some.length > 0)) {
    const column = add(columns.children.length < 2 ? columns : card, "div");
    add(column, "h3", { textContent: title });
    bulletList(column, texts);
  }
  if (isBrief) return;
  const commands = add(card, "details");
  add(commands, "summary", { textContent: "The command that runs it" });
  add(commands, "pre", { textContent: answer.commands.join("\n") });
}
