#include "sim/study/findings/coverage.h"

#include <set>

namespace spillway::study {
namespace {

// A part or an operator with a smaller share of the latency cannot spoil it by much, even if it was
// never measured. The share was chosen by hand: a lower one would call more runs extrapolations.
constexpr double significant_share = 0.05;

std::string memory_path(const Result& result) {
  const Platform& platform = result.platform;
  std::set<std::string> weights;
  std::set<std::string> activations;
  for (const PoolKind pool : all_pools) {
    if (pool == PoolKind::weights ||
        (platform.has_pool(pool) && result.plan_facts().peak(pool) > Bytes{0})) {
      (holds_weights(pool) ? weights : activations)
          .insert(platform.memories[platform.pool(pool).memory].name);
    }
  }
  return fmt::format("weights in {} and activations in {}",
                     join({weights.begin(), weights.end()}, " + "),
                     join({activations.begin(), activations.end()}, " + "));
}

std::string with_digest(const Platform& platform, const std::string& name) {
  return fmt::format("{} {}", name, platform.digests.at(name));
}

// To have timed an operator on an NPU says nothing of the same operator on the core beside it.
std::string operator_name_of(const Result& result, const Command& command) {
  const std::vector<EngineSpec>& engines = result.platform.engines;
  const bool is_beside_npu = engines[command.engine].mcu() != nullptr &&
                             std::ranges::any_of(engines, [](const EngineSpec& engine) {
                               return engine.npu() != nullptr;
                             });
  return replace_all(result.graph.operators[command.op].type, "global_", "") +
         (is_beside_npu ? " on the core" : "");
}

bool computes(const Command& command) {
  return !command.is_transfer() && command.kind != CommandKind::view;
}

// Adds the parts that were at work for at least `min_share` of the time. Those that are `known` to
// the calibration count however little they worked. A part is recorded as its name and its digest.
void add_parts_in_use(const Result& result, double min_share, const Names& known,
                      Conditions& conditions) {
  const Platform& platform = result.platform;
  const sim::Simulation& simulation = *result.simulation;
  const auto add = [&](const std::string& name, Duration busy, const std::string& speed = "") {
    if (busy == Duration{} ||
        (ratio(busy, simulation.latency) < min_share && !contains(known, name))) {
      return;
    }
    conditions.parts.push_back(with_digest(platform, name));
    if (!speed.empty()) {
      conditions.clocks.push_back(fmt::format("{} at {}", name, speed));
    }
  };
  add(platform.runtime.name, simulation.latency);
  const sim::RunRecord& record = simulation.record;
  const auto at_work = [&simulation](std::size_t engine) {
    return simulation.engines[engine].busy + simulation.engines[engine].stall;
  };
  for (std::size_t i = 0; i < platform.engines.size(); ++i) {
    add(platform.engines[i].name, at_work(i), to_string(platform.engines[i].clock));
  }
  for (std::size_t i = 0; i < platform.memories.size(); ++i) {
    const std::optional<Speed>& speed = platform.memories[i].speed;
    add(platform.memories[i].name, record.memories[i].busy,
        speed ? fmt::format("{:g} M{}", speed->value / 1e6, speed->unit) : "");
  }
  for (std::size_t i = 0; i < platform.caches.size(); ++i) {
    if (record.caches[i].read + record.caches[i].written > Bytes{0}) {
      // A cache with no engines of its own works for those of the caches in front of it.
      const std::vector<int>& own = platform.caches[i].engines;
      Duration busy;
      for (int engine = 0; engine < size_of(platform.engines); ++engine) {
        busy += own.empty() || contains(own, engine) ? at_work(engine) : Duration{};
      }
      add(platform.caches[i].name, busy);
    }
  }
  for (std::size_t i = 0; i < platform.buses.size(); ++i) {
    add(platform.buses[i].name, record.buses[i]);
  }
}

// Adds the operator types and the data types that took at least `min_share` of the time.
void add_work(const Result& result, double min_share, Conditions& conditions) {
  std::map<std::string, Duration> operators;
  std::map<std::string, Duration> types;
  const std::vector<Command>& commands = result.plan().commands;
  for (std::size_t id = 0; id < commands.size(); ++id) {
    if (computes(commands[id])) {
      const Operator& op = result.graph.operators[commands[id].op];
      const sim::CommandRecord& record = result.simulation->record.commands[id];
      operators[operator_name_of(result, commands[id])] += record.end - record.start;
      types[to_string(arithmetic_type(result.graph, op))] += record.end - record.start;
    }
  }
  for (const auto& [times, names] :
       {std::pair{&operators, &conditions.operators}, {&types, &conditions.types}}) {
    for (const auto& [name, time] : *times) {
      if (ratio(time, result.simulation->latency) >= min_share) {
        names->push_back(name);
      }
    }
  }
}

// The ways in which this run moves its data.
Names paths_of(const Result& result) {
  Names paths{memory_path(result)};
  if (const std::string& path = result.plan().import_path; !path.empty()) {
    paths.push_back(fmt::format("the {} path", path));
  }
  const planner::Savings savings = planner::savings_of(result.graph, result.plan());
  if (savings.packed_weights) {
    paths.emplace_back("compressed weights");
  }
  if (result.rtl) {
    paths.emplace_back("blocks in RTL");
  }
  if (savings.streams_input) {
    paths.emplace_back("a streamed input");
  }
  if (!result.platform.traffic.empty()) {
    paths.push_back(
        fmt::format("a chip that is not idle: {}", join(names_of(result.platform.traffic))));
  }
  return paths;
}

Conditions conditions_above(const Result& result, double min_share) {
  Conditions conditions{.planners = {result.plan().planner},
                        .paths = paths_of(result),
                        .min_macs = result.model.facts.macs,
                        .max_macs = result.model.facts.macs};
  add_work(result, min_share, conditions);
  return conditions;
}

Names not_among(const Names& names, const Names& known) {
  Names others;
  std::copy_if(names.begin(), names.end(), std::back_inserter(others),
               [&known](const std::string& name) { return !contains(known, name); });
  return others;
}

std::string absent(const std::string& name) {
  return name + " absent";
}

// The parts that have changed since they were measured, and those that have been removed.
Names altered_parts(const Platform& platform, const Conditions& run, const Conditions& measured) {
  std::set<std::string> names;
  for (const std::string& part : not_among(run.parts, measured.parts)) {
    names.insert(name_of_part(part));
  }
  for (const std::string& part : measured.parts) {
    if (!platform.digests.contains(name_of_part(part)) &&
        !contains(measured.parts, absent(name_of_part(part)))) {
      names.insert(name_of_part(part));
    }
  }
  return {names.begin(), names.end()};
}

Names extrapolations_from(const Conditions& measured, const Result& result) {
  Names known;
  std::transform(measured.parts.begin(), measured.parts.end(), std::back_inserter(known),
                 name_of_part);
  Conditions run = conditions_above(result, significant_share);
  add_parts_in_use(result, significant_share, known, run);
  Names unmeasured;
  for (const std::string& part : Names{run.parts}) {
    if (const std::string name = name_of_part(part); !contains(known, name)) {
      unmeasured.push_back(name);
      std::erase(run.parts, part);
      std::erase_if(run.clocks,
                    [&name](const std::string& clock) { return clock.starts_with(name + " at "); });
    }
  }
  Names extrapolations;
  const auto add = [&extrapolations](std::string_view what, const Names& names) {
    if (!names.empty()) {
      extrapolations.push_back(fmt::format("{}: {}", what, join(names)));
    }
  };
  add("another clock", not_among(run.clocks, measured.clocks));
  add("another data type", not_among(run.types, measured.types));
  add("another memory path", not_among(run.paths, measured.paths));
  add("another planner", not_among(run.planners, measured.planners));
  add("changed parts", altered_parts(result.platform, run, measured));
  add("parts that no measurement used", unmeasured);
  add("other operators", not_among(run.operators, measured.operators));
  // A model counts as covered within an order of magnitude of those measured, a bound set by hand.
  constexpr int64_t size_factor = 10;
  if (run.max_macs / size_factor > measured.max_macs) {
    extrapolations.push_back(fmt::format("a far larger model: the largest measured has {} MACs",
                                         with_commas(measured.max_macs)));
  } else if (run.max_macs < measured.min_macs / size_factor) {
    extrapolations.push_back(fmt::format("a far smaller model: the smallest measured has {} MACs",
                                         with_commas(measured.min_macs)));
  }
  return extrapolations;
}

}  // namespace

std::string name_of_part(const std::string& part) {
  return part.substr(0, part.rfind(' '));
}

Conditions conditions_of(const Result& result) {
  // A measurement says nothing about work that took under 1% of its time.
  Conditions conditions = conditions_above(result, significant_share / 5);
  add_parts_in_use(result, 0, {}, conditions);
  return conditions;
}

void note_absent_parts(const Platform& platform, Conditions& measured) {
  for (const std::string& part : Names{measured.parts}) {
    if (const std::string name = name_of_part(part);
        !platform.digests.contains(name) && !contains(measured.parts, absent(name))) {
      measured.parts.push_back(absent(name));
    }
  }
}

TimeProfile time_profile_of(const Result& result) {
  const Platform& platform = result.platform;
  const sim::Simulation& simulation = *result.simulation;
  TimeProfile profile{.runtime = with_digest(platform, platform.runtime.name),
                      .paths = paths_of(result)};
  for (std::size_t i = 0; i < platform.caches.size(); ++i) {
    if (const CacheCounters& asked = simulation.record.caches[i];
        asked.read + asked.written > Bytes{0}) {
      profile.caches.push_back(with_digest(platform, platform.caches[i].name));
    }
  }
  std::map<std::array<std::string, 3>, Duration> times;
  for (const CommandId id : simulation.critical_commands) {
    const Command& command = result.plan().commands[id];
    std::array<std::string, 3> key;
    if (computes(command)) {
      key = {operator_name_of(result, command),
             to_string(arithmetic_type(result.graph, result.graph.operators[command.op]))};
    }
    for (const auto& [part, time] : simulation.commands[id]) {
      // A decoder's time counts as its NPU's.
      key.back() = platform.digests.contains(part) ? part : platform.engines[command.engine].name;
      times[key] += time;
    }
  }
  for (const auto& [key, time] : times) {
    const auto& [operator_name, type, part] = key;
    const int engine = index_named(platform.engines, part);
    profile.slices.push_back({operator_name, type, with_digest(platform, part),
                              engine < 0 || platform.engines[engine].dma() != nullptr,
                              ratio(time, std::max(simulation.latency, Duration{1}))});
  }
  return profile;
}

CalibrationCoverage coverage_of(const Result& result) {
  const Platform& platform = result.platform;
  const std::vector<Calibrated>& records = platform.calibrations;
  CalibrationCoverage coverage;
  if (records.empty()) {
    return coverage;
  }
  // A runtime that was not measured is taken to be no better than the worst that was.
  double likely_error = std::ranges::max(records, {}, &Calibrated::likely_error).likely_error;
  Conditions measured;
  if (const int index = index_named(records, platform.runtime.name); index >= 0) {
    coverage.calibrated = records[index];
    likely_error = records[index].likely_error;
    measured = records[index].conditions;
    coverage.extrapolations = extrapolations_from(measured, result);
  } else {
    coverage.extrapolations = {
        fmt::format("another runtime: it was measured with {}", join(names_of(records)))};
  }
  coverage.unmeasured = unmeasured_time(time_profile_of(result), measured);
  coverage.range = likely_range(to_seconds(result.simulation->latency), likely_error,
                                total_share(coverage.unmeasured));
  // A plain figure in place of the fitted parameter is the user's own, and was never checked.
  if (const Calibrated best = std::ranges::max(records, {}, &Calibrated::power_measurements);
      best.power_measurements > 0 &&
      std::ranges::any_of(platform.parameters, &Parameter::is_of_energy)) {
    coverage.power = best;
  }
  return coverage;
}

}  // namespace spillway::study
