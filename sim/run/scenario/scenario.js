// The page of a scenario.
const result = data.result;
const lateColour = "#c0392b";
const queuedColour = "#c9ced6";
// The palette's red is kept for late runs.
const taskColour = (task) => palette.filter((one) => one !== lateColour)[task % (palette.length - 1)];

function drawTimeline() {
  const parent = section("timeline", "Tasks and power over time", "Each box is one inference, with its pauses for other tasks. Drag to zoom, and double-click to go back.");
  const end = data.runs.reduce((most, run) => Math.max(most, run[3]), result.sim.period_s);
  const timeAxis = (title) => axis(title, seconds, { min: 0, max: end });
  const boxes = data.runs.flatMap(([task, released, started, ended, latency, isLate]) => {
    const tip = `${data.tasks[task]}: ${seconds(latency)} from release to end${isLate ? ", past its deadline" : ""}`;
    const run = { x0: started, x1: ended, y0: task + 0.1, y1: task + 0.9, colour: isLate ? lateColour : taskColour(task), tip };
    return started > released ? [{ x0: released, x1: started, y0: task + 0.4, y1: task + 0.6, colour: queuedColour, tip }, run] : [run];
  });
  const legend = {};
  if (boxes.some(({ colour }) => colour === queuedColour)) legend["waiting its turn"] = queuedColour;
  if (boxes.some(({ colour }) => colour === lateColour)) legend["past its deadline"] = lateColour;
  zoomable(boxChart(parent, 70 + 34 * data.tasks.length, boxes, timeAxis(""), wideAxis(bandAxis("", data.tasks, { reverse: true })), legend));

  const steps = [...data.power, [result.sim.period_s, data.power.at(-1)[1]]].map(([x, y]) => ({ x, y: y > 1e-12 ? y : null }));
  const average = [0, end].map((x) => ({ x, y: result.sim.average_power_w }));
  const datasets = [
    { label: "power, as the mean between one start or end and the next", data: steps, stepped: true, borderColor: colour(0), backgroundColor: colour(0), borderWidth: 1.2, pointRadius: 0 },
    { label: `average: ${watts(result.sim.average_power_w)}`, data: average, borderColor: colour(1), backgroundColor: colour(1), borderWidth: 2, borderDash: [6, 4], pointRadius: 0 },
  ];
  zoomable(chart(parent, 280, { type: "line", data: { datasets }, options: { scales: { x: timeAxis("time"), y: wideAxis(logAxis("power", watts)) } } }));
}

function listTasks() {
  const timed = result.sim ? ["runs", "alone_latency_s", "mean_latency_s", "worst_latency_s", "missed_deadlines"] : [];
  const keys = ["model", "priority", "period_s", "deadline_s", ...timed];
  const sizes = ["arena_bytes", "flash_bytes"];
  const rowOf = (name, task) => [name, ...keys.map((key) => task[key]), ...sizes.map((key) => task.footprint?.[key])];
  sortableTable(section("tasks", "Tasks"), ["task", ...keys, ...sizes])(data.tasks.map((name) => rowOf(name, result.tasks[name])));
}

function drawPower() {
  const items = result.sim.power.items;
  const parent = section("power", "Where the energy goes", "Each bar is a part's share of the average power.");
  const totalOf = (part, atRest) => items.filter((item) => item.part === part && (atRest === undefined || item.is_at_rest === atRest)).reduce((sum, item) => sum + item.power_w, 0);
  const labels = [...new Set(items.map((item) => item.part))].sort((a, b) => totalOf(b) - totalOf(a));
  const datasets = [["at work", false], ["between inferences", true]].map(([label, atRest], index) => ({ label, data: labels.map((part) => totalOf(part, atRest)), backgroundColor: colour(index) }));
  const tooltip = { callbacks: { label: (item) => `${item.dataset.label}: ${watts(item.raw)}` } };
  const scales = { x: axis("average power", watts, { stacked: true }), y: { stacked: true } };
  chart(parent, 90 + 28 * labels.length, { type: "bar", data: { labels, datasets }, options: { indexAxis: "y", scales, plugins: { tooltip } } });
  const rows = [...items].sort((a, b) => b.power_w - a.power_w).map((item) => [item.part, item.use, item.use === "other_power" ? "always" : item.is_at_rest ? "between inferences" : "at work", item.power_w, item.source ?? "assumed"]);
  sortableTable(parent, ["part", "use", "when", "power_w", "source"])(rows);
}

add(document.body, "p", { textContent: data.text.split("\n\n")[0].trim(), className: `verdict ${result.verdict}` });
listTasks();
if (result.sim) drawTimeline();
if (result.sim?.power.items.length) drawPower();
add(section("report", "The whole report"), "pre", { textContent: data.text });
