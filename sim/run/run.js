// The page of one run.
const result = data.result;
const timeAxis = (title) =>
  result.sim
    ? axis(title, seconds, { min: 0, max: result.sim.latency_s })
    : axis("commands, in order", metric, { min: 0, max: result.plan.commands });

function drawTimeline() {
  const parent = section("timeline", "Timeline", "Coloured by stage. Drag to zoom, double-click to go back, and point at a box for its name.");
  const boxes = [];
  const addBox = (band, x0, x1, stage, name, label) =>
    boxes.push({ x0, x1, y0: band + 0.1, y1: band + 0.9, colour: colour(stage), label, tip: `${name}\nstage ${stage}, ${seconds(x1 - x0)}` });
  // Stages that overlap go in different bands. The margin allows for rounding.
  const bandEnds = [0];
  result.stages.forEach((stage, index) => {
    const free = bandEnds.findIndex((end) => end <= stage.start_s + 1e-13);
    const band = free < 0 ? bandEnds.length : free;
    bandEnds[band] = stage.start_s + stage.time_s;
    addBox(band, stage.start_s, bandEnds[band], index, stage.operators.join(", "), String(index));
  });
  data.engines.forEach((track, index) => track.slices.forEach((slice) => addBox(bandEnds.length + index, ...slice)));
  const names = [...bandEnds.map((_, band) => (band ? `stages ${band + 1}` : "stages")), ...data.engines.map((track) => track.name)];
  zoomable(boxChart(parent, 40 + 30 * names.length, boxes, timeAxis(""), wideAxis(bandAxis("", names, { reverse: true }))));

  const datasets = data.memories.map(({ name, rates }, index) => ({
    label: name,
    data: rates.map((rate, bin) => ({ x: ((bin + 0.5) * result.sim.latency_s) / rates.length, y: rate || null })),
    borderColor: colour(index),
    backgroundColor: colour(index),
    borderWidth: 1.5,
    pointRadius: 0.8,
    stepped: "middle",
  }));
  const y = wideAxis(logAxis(result.iss ? "asked of each memory by the plan" : "asked of each memory", (rate) => `${metric(rate)}B/s`));
  zoomable(chart(parent, 250, { type: "line", data: { datasets }, options: { scales: { x: timeAxis("time"), y } } }));
}

// The boxes that are in the pool at the moment when it holds the most.
function fullestMoment(boxes) {
  const changes = boxes.flatMap(({ x0, x1, y0, y1 }) => [[x0, y1 - y0], [x1, y0 - y1]]);
  changes.sort(([a, aChange], [b, bChange]) => a - b || aChange - bChange);
  let [live, most, moment] = [0, 0, 0];
  for (const [time, change] of changes) {
    if ((live += change) > most) [most, moment] = [live, time];
  }
  return boxes.filter(({ x0, x1 }) => x0 <= moment && moment < x1);
}

function drawPool(name, buffers) {
  const pool = result.platform.pools[name];
  const parent = section(`pool-${name}`, `The ${name} pool`, `${bytes(pool.size_bytes)} in ${pool.memory}. Each box is a buffer, from its first use to its last.`);
  const colours = { activations: colour(0), weights: colour(1), scratch: colour(2), records: "#7b8491" };
  const boxes = buffers.map(([x0, x1, offset, size, label, kind]) => ({ x0, x1, y0: offset, y1: offset + size, kind, label, colour: colours[kind], tip: `${label}\n${bytes(size)} at offset ${offset}` }));
  const legend = Object.fromEntries(boxes.map(({ kind }) => [kind, colours[kind]]));
  const peak = boxes.reduce((most, { y1 }) => Math.max(most, y1), 1);
  const overflows = peak > pool.size_bytes && result.verdict === "fail";
  // Packing can push a box past the end at another moment than the fullest.
  const highest = boxes.filter(({ kind }) => kind !== "records").reduce((a, b) => (b.y1 > a.y1 ? b : a), { y1: 0 });
  const causes = overflows ? [...new Set([...fullestMoment(boxes), highest])].filter(({ label }) => label !== undefined) : [];
  for (const box of causes.filter(({ kind }) => kind !== "records")) box.colour = legend["the cause of the overflow"] = colour(5);
  const time = timeAxis("time");
  const end = { x0: time.min, x1: time.max, y0: pool.size_bytes, y1: pool.size_bytes + peak / 200, colour: "#1c2430", tip: "the end of the pool" };
  if (peak > pool.size_bytes) legend[end.tip] = end.colour;
  const top = pool.size_bytes < 2 * peak ? Math.max(pool.size_bytes, peak) : peak;
  zoomable(boxChart(parent, name === "fast" ? 340 : 240, peak > pool.size_bytes ? [...boxes, end] : boxes, time, wideAxis(byteAxis("offset", top)), legend));
  if (overflows) {
    causes.sort((a, b) => b.y1 - b.y0 - (a.y1 - a.y0));
    sortableTable(parent, ["what overflows it", "kind", "bytes", "offset"])(causes.map(({ label, kind, y0, y1 }) => [label, kind, y1 - y0, y0]));
  }
}

function drawRoofline() {
  const points = result.stages
    .map((stage, index) => ({
      x: stage.executed_macs / (stage.spill_bytes + stage.reload_bytes + stage.weight_read_bytes),
      y: stage.executed_macs / stage.time_s,
      share: stage.time_s / result.sim.latency_s,
      tip: `stage ${index}: ${stage.operators[0]}, held by ${stage.bottleneck}`,
    }))
    .filter(({ x, y }) => x > 0 && Number.isFinite(x) && Number.isFinite(y));
  if (points.length === 0) return;
  const parent = section("roofline", "Roofline", "A point is a stage that multiplies, sized by its time. One whose bytes were fetched during an earlier stage can lie above a slope.");
  const peak = data.roofs.macs_per_s;
  const rates = Object.entries(data.roofs.bytes_per_s);
  const intensities = [...points.map(({ x }) => x), ...rates.map(([, rate]) => peak / rate)];
  const min = intensities.reduce((a, b) => Math.min(a, b)) / 2;
  const max = intensities.reduce((a, b) => Math.max(a, b)) * 2;
  const roof = (label, ends, index) => ({ label, data: ends, showLine: true, pointRadius: 0, borderColor: colour(index), backgroundColor: colour(index), borderWidth: 2 });
  const datasets = [
    { label: "stages", data: points, backgroundColor: `${colour(0)}b0`, pointRadius: points.map(({ share }) => 3 + 16 * Math.sqrt(share)) },
    roof(`engines: ${metric(peak)}MAC/s`, [{ x: min, y: peak }, { x: max, y: peak }], 5),
    ...rates.map(([name, rate], index) => roof(`${name}: ${metric(rate)}B/s`, [{ x: min, y: min * rate }, { x: peak / rate, y: peak }], index + 1)),
  ];
  const scales = { x: logAxis("MACs for each byte moved to or from outside the fast pool", metric, { min, max }), y: logAxis("MACs a second", metric, { max: 2 * peak }) };
  const tooltip = { callbacks: { label: (item) => item.raw.tip ?? item.dataset.label } };
  chart(parent, 380, { type: "scatter", data: { datasets }, options: { scales, plugins: { tooltip } } });
}

const formulaKeys = result.iss ? ["model_time_s"] : [];
const timesNote = result.iss ? "The time is the firmware's, and the model time is the formulas'. " : "";

function listFunctions() {
  const keys = ["self_cycles", "total_cycles", "calls", "name"];
  const show = sortableTable(section("functions", "Functions", "Simulated cycles, from reset to the end."), keys);
  show(result.iss.functions.map((one) => keys.map((key) => one[key])));
}

function listLayers() {
  const keys = ["macs", ...(result.sim ? ["time_s", ...formulaKeys, "utilisation", "energy_j"] : [])];
  const show = sortableTable(section("layers", "Layers", `${timesNote}A click on a heading sorts by it.`), ["layer", "type", "engines", ...keys, "name"]);
  show(result.layers.map((layer, index) => [index, layer.type, layer.engines.join(", "), ...keys.map((key) => layer[key]), layer.name]));
}

function listStages() {
  const keys = [...(result.sim ? ["time_s", ...formulaKeys, "bottleneck"] : []), "tiles", "peak_bytes", "spill_bytes", "reload_bytes", "weight_read_bytes", "executed_macs"];
  const show = sortableTable(section("stages", "Stages"), ["stage", ...keys, "engines", "operators"]);
  show(result.stages.map((stage, index) => [index, ...keys.map((key) => stage[key]), stage.engines.join(", "), stage.operators.join(", ")]));
}

function drawImportMap(map, index) {
  const parent = section(`imports-${index}`, `The ${map.name}, at the failure`, map.message);
  const legend = { "in use": colour(0), free: "#9fd6ae", reserved: "#7b8491", request: colour(5) };
  const extent = (kind, band) => ([offset, size]) => ({
    x0: offset,
    x1: offset + size,
    y0: band + 0.1,
    y1: band + 0.9,
    colour: legend[kind],
    label: kind === "in use" ? "" : bytes(size),
    ink: kind === "free" ? "#1c2430" : "#fff",
    tip: kind === "in use" ? kind : `${kind}: ${bytes(size)}` + (band ? "" : ` at 0x${(map.base + offset).toString(16)}`),
  });
  const boxes = [extent("in use", 0)([0, map.size]), ...map.free.map(extent("free", 0)), ...map.reserved.map(extent("reserved", 0)), extent("request", 1)([0, map.request])];
  const x = byteAxis(`from 0x${map.base.toString(16)}`, Math.max(map.size, map.request));
  boxChart(parent, 210, boxes, x, wideAxis(bandAxis("", ["the pool", "the request"], { reverse: true })), legend);
}

add(document.body, "p", { textContent: data.text.split("\n\n")[0].trim(), className: `verdict ${result.verdict}` });
if (result.sim) drawTimeline();
for (const [name, buffers] of Object.entries(data.pools ?? {})) drawPool(name, buffers);
data.import_maps.forEach(drawImportMap);
if (result.sim) drawRoofline();
if (result.layers) listLayers();
if (result.iss) listFunctions();
if (result.stages) listStages();
add(section("report", "The whole report"), "pre", { textContent: data.text });
