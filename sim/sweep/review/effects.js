// How much each key of a sweep matters. One effect is fitted for each value of each key, by least
// squares. On a whole grid those are the main effects. On a sample or a search the fit also keeps
// one key from being credited with the work of another that tended to go with it.

// Returns the level of each point, and the levels' names. If there are too few points to fit each
// value, neighbouring values share a level.
function levelsOf(one, some, mostLevels) {
  const order = (choice) => (one.amounts.every(([amount]) => amount !== null) ? one.amounts[choice][0] : choice);
  const seen = distinct(some.map(({ choices }) => choices[one.index])).sort((a, b) => order(a) - order(b));
  const isOrdered = seen.every((choice) => one.amounts[choice][0] !== null);
  const width = isOrdered && seen.length > mostLevels ? Math.ceil(seen.length / mostLevels) : 1;
  const levels = new Map(seen.map((choice, place) => [choice, Math.floor(place / width)]));
  const names = seen.filter((_, place) => place % width === 0).map((choice, level) => {
    const last = seen[Math.min((level + 1) * width, seen.length) - 1];
    return distinct([one.names[choice], one.names[last]]).join(" to ");
  });
  return { of: some.map(({ choices }) => levels.get(choices[one.index])), names };
}

// Returns the most levels that a key may have, if a third of the points are to be left over to judge the fit by.
function levelsAfforded(some) {
  const seen = hardwareAxes.map((one) => distinct(some.map(({ choices }) => choices[one.index])).length);
  let levels = Math.max(Math.min(largest(seen), 32), 2);
  while (levels > 2 && 1.5 * total(seen.map((number) => Math.min(number, levels) - 1)) > some.length) --levels;
  return levels;
}

// The effects come from the points that pass, so they cannot show a value with which none does.
function hopelessValues(own) {
  return hardwareAxes.flatMap((one) => {
    const passing = new Set(own.filter(passes).map((point) => valueOn(point, one)));
    const failing = own.map((point) => valueOn(point, one)).filter((value) => !passing.has(value));
    // In a sample, one failure may be the fault of any key.
    const values = distinct(failing).filter((value) => !data.isSample || failing.indexOf(value) < failing.lastIndexOf(value));
    return values.length > 0 ? [`${axisTitle(one)} ${values.slice(0, 6).join(" or ")}${values.length > 6 ? " and others" : ""}`] : [];
  });
}

// Backfitting: each key in turn takes the mean of what the others leave unexplained.
function backfit(values, factors) {
  const mean = total(values) / values.length;
  const rest = values.map((value) => value - mean);
  const variation = total(rest.map((value) => value * value));
  const effects = factors.map(({ names }) => names.map(() => 0));
  for (let round = 0, moved = Infinity; round < 300 && moved > 1e-6 * Math.sqrt(variation / values.length); ++round) {
    moved = 0;
    factors.forEach(({ of, names }, key) => {
      const [sums, counts] = [names.map(() => 0), names.map(() => 0)];
      of.forEach((level, index) => {
        sums[level] += rest[index];
        ++counts[level];
      });
      const steps = sums.map((sum, level) => sum / counts[level]);
      steps.forEach((step, level) => (effects[key][level] += step));
      of.forEach((level, index) => (rest[index] -= steps[level]));
      moved = Math.max(moved, largest(steps.map(Math.abs)));
    });
  }
  return { effects, explained: variation > 0 ? 1 - total(rest.map((value) => value * value)) / variation : 1 };
}

// On a sample, an effect may be chance, or belong to a key that always went with this one. So it is
// shown only if the fit is clearly worse without the key, by an F test.
function isClear(values, factors, key, explained) {
  const leastF = 6; // This is about the 5% level for one effect and six spare points.
  const spare = values.length - 1 - total(factors.map(({ names }) => names.length - 1));
  const gain = explained - backfit(values, factors.filter((_, other) => other !== key)).explained;
  return spare > 0 && gain > 1e-7 && gain / (factors[key].names.length - 1) > (leastF * (1 - explained)) / spare;
}

// Names the levels whose effects are within `slack` of the least, as a sample cannot rank those.
function bestLevels(effects, names, slack) {
  const limit = smallest(effects) + slack;
  const near = names.filter((_, level) => effects[level] <= limit);
  return near.length > 2 ? `${near.length} values, from ${near[0].split(" to ")[0]} to ${near.at(-1).split(" to ").at(-1)}` : near.join(" or ");
}

// Positive amounts are fitted as logarithms, so that an effect is a factor. Returns nothing if the
// column never changes, or if the points are too few to tell the keys apart.
function effectsOn(name, own) {
  const some = own.filter((point) => passes(point) && amountOf(point, name) !== null);
  const values = some.map((point) => amountOf(point, name));
  const isWholeGrid = some.length === hardwareAxes.reduce((cells, one) => cells * one.labels.length, 1);
  const mostLevels = isWholeGrid ? Infinity : levelsAfforded(some);
  const factors = hardwareAxes.map((one) => levelsOf(one, some, mostLevels));
  if (distinct(values).length < 2 || total(factors.map(({ names }) => names.length - 1)) >= some.length) return null;
  const isFactor = smallest(values) > 0;
  const fitted = isFactor ? values.map(Math.log) : values;
  const { effects, explained } = backfit(fitted, factors);
  const keys = effects.map((levels, key) => {
    const span = largest(levels) - smallest(levels);
    const best = bestLevels(isMostBest(name) ? levels.map((level) => -level) : levels, factors[key].names, isWholeGrid ? 0 : span / 10);
    const factor = Math.exp(span);
    const isNil = isFactor ? factor < 1.005 : span < 1e-4 * largest(values.map(Math.abs));
    const size = isFactor ? `\u00d7${factor < 10 ? factor.toFixed(2) : Math.round(factor)}` : formatted(name, +span.toPrecision(3));
    if (levels.length < 2) return { span: 0, size: "one value only" };
    if (isNil) return { span: 0, size: isWholeGrid ? "none" : "none seen" };
    return isWholeGrid || isClear(fitted, factors, key, explained) ? { span, size, best } : { span: 0, size: "not clear" };
  });
  return { name, keys, explained, widest: largest(keys.map(({ span }) => span)) || 1 };
}

function drawEffects(parent, own) {
  const mostColumns = 5;
  const hint = "The factor between a key's worst value and its best, on average over the other keys, among the points that pass.";
  const element = subsection(parent, "effects", "How much each key matters", hint);
  const fits = [];
  for (const name of mainColumns) {
    const fit = fits.length < mostColumns && effectsOn(name, own);
    if (fit) fits.push(fit);
  }
  const hopeless = hopelessValues(own);
  if (hopeless.length > 0) add(element, "p", { textContent: `No point that was run passes with ${hopeless.join(", or with ")}.` });
  if (fits.length === 0) return add(element, "p", { textContent: "Too few points pass with different results to tell." });
  const addRow = plainTable(element, ["key", ...fits.map(({ name }) => titleOf(name))]);
  const weight = (key) => total(fits.map((fit) => fit.keys[key].span / fit.widest));
  for (const key of [...hardwareAxes.keys()].sort((a, b) => weight(b) - weight(a))) {
    const line = addRow([axisTitle(hardwareAxes[key])]);
    for (const { keys, widest } of fits) {
      const box = add(line, "td");
      add(box, keys[key].best ? "strong" : "small", { textContent: keys[key].size });
      if (!keys[key].best) continue;
      add(box, "small", { textContent: ` best at ${keys[key].best}` });
      addBar(box, keys[key].span / widest);
    }
  }
  addRow([["explained", "hint"], ...fits.map(({ explained }) => [percent(explained), "hint"])]);
  if (fits.some(({ keys }) => keys.some(({ size }) => size === "not clear"))) {
    add(element, "p", { className: "hint", textContent: "These points are not a whole grid. An effect that they cannot tell from chance, or from another key's, is not clear." });
  }
  add(element, "p", { className: "hint", textContent: "The last row is the share of the variation that the keys explain one by one. The rest comes from keys that act together, which the heat map shows." });
}
