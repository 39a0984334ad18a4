#include "sim/run/usage/usage.h"

#include <algorithm>
#include <map>

#include "workloads/graph/analyses/precision.h"

namespace spillway::run {
namespace {

using AmountsByPart = std::map<std::string, double>;

AmountsByPart joules_by_part(const sim::Energy& energy) {
  AmountsByPart joules;
  for (const sim::EnergyItem& item : energy.items) {
    joules[item.part] += item.joules;
  }
  return joules;
}

// A part that worked but has no figure at all gets null, since zero would pass for an answer.
Json parts_usage_json(const Platform& platform, const Names& unpriced, AmountsByPart joules,
                      AmountsByPart watts) {
  Names names = names_of(platform.engines);
  for (const Names& more : {names_of(platform.memories), names_of(platform.caches)}) {
    names.insert(names.end(), more.begin(), more.end());
  }
  for (const auto& [name, amount] : watts) {
    if (!contains(names, name)) {
      names.push_back(name);
    }
  }
  Json parts = Json::object();
  for (const std::string& name : names) {
    const bool is_unknown = contains(unpriced, name) && !joules.contains(name);
    parts[name]["energy_j"] = is_unknown ? Json{} : Json(joules[name]);
    parts[name]["power_w"] = is_unknown ? Json{} : Json(watts[name]);
  }
  return parts;
}

// An NPU's count of multiplies already allows for their type, but a core's does not.
double peak_multiplies_per_second(const EngineSpec& engine, DataType type) {
  const NpuSpec* npu = engine.npu();
  return npu == nullptr
             ? engine.peak_macs_per_second(type)
             : engine.clock.hertz *
                   (static_cast<double>(npu->rows * npu->cols * npu->depth) + npu->depthwise_lanes);
}

// The multiplies that one engine did, and the time that they would take at its peak rate.
struct MultiplierWork {
  double multiplies = 0;
  double seconds = 0;
};

void add_multiplier_work(const study::Result& result, double runs,
                         std::vector<MultiplierWork>& engines) {
  const Plan& plan = result.plan();
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    const Command& command = plan.commands[id];
    const double multiplies = runs * result.simulation->record.commands[id].multiplies;
    if (multiplies == 0) {
      continue;
    }
    const double peak =
        peak_multiplies_per_second(result.platform.engines[command.engine],
                                   product_type(result.graph, result.graph.operators[command.op]));
    engines[command.engine].multiplies += multiplies;
    engines[command.engine].seconds += peak > 0 ? multiplies / peak : 0;
  }
}

// The chip's figure is the mean over its NPUs, or over its cores if it has no NPU. Each engine
// counts by its peak rate.
void add_mac_utilisation(const Platform& platform, const std::vector<MultiplierWork>& work,
                         double seconds, Json& sim) {
  const bool has_npu = std::ranges::any_of(
      platform.engines, [](const EngineSpec& engine) { return engine.npu() != nullptr; });
  double used = 0;
  double possible = 0;
  for (std::size_t i = 0; i < platform.engines.size(); ++i) {
    const EngineSpec& engine = platform.engines[i];
    const double peak = peak_multiplies_per_second(engine, DataType::int8);
    if (peak == 0 || seconds == 0) {
      continue;
    }
    const double share = work[i].seconds / seconds;
    sim["engines"][engine.name]["mac_utilisation"] = share;
    if (has_npu == (engine.npu() != nullptr)) {
      used += share * peak;
      possible += peak;
    }
  }
  sim["mac_utilisation"] = possible > 0 ? Json(used / possible) : Json{};
}

}  // namespace

// In a run for throughput, the rates are those of the steady state.
void add_usage(const study::Result& result, Json& sim) {
  const sim::Simulation& simulation = result.simulation.value();
  const sim::Energy& frame = simulation.steady ? simulation.steady->energy : simulation.energy;
  const double seconds =
      to_seconds(simulation.steady ? simulation.steady->period : simulation.latency);
  AmountsByPart watts = joules_by_part(frame);
  for (auto& [name, amount] : watts) {
    amount = seconds > 0 ? amount / seconds : 0;
  }
  sim["average_power_w"] = seconds > 0 && frame.joules > 0 ? Json(frame.joules / seconds) : Json{};
  sim["parts"] = parts_usage_json(result.platform, simulation.energy.unpriced,
                                  joules_by_part(simulation.energy), watts);
  std::vector<MultiplierWork> work(result.platform.engines.size());
  add_multiplier_work(result, 1, work);
  add_mac_utilisation(result.platform, work, seconds, sim);
}

// The energies are those of a whole round, with its rests. The multipliers are judged only while an
// inference is under way, so that the figure can be set beside that of a single run.
void add_usage(const scenario::Result& result, Json& sim) {
  const scenario::Outcome& outcome = result.outcome.value();
  const double seconds = to_seconds(outcome.round.latency);
  AmountsByPart watts;
  AmountsByPart joules;
  for (const scenario::PowerItem& item : outcome.power.items) {
    watts[item.part] += item.watts;
    joules[item.part] += item.watts * seconds;
  }
  sim["parts"] = parts_usage_json(result.chip, outcome.round.energy.unpriced, joules, watts);

  std::vector<MultiplierWork> work(result.chip.engines.size());
  for (std::size_t task = 0; task < outcome.responses.size(); ++task) {
    add_multiplier_work(result.sharing.shared[task], outcome.responses[task].runs, work);
  }
  // A task that falls behind leaves some of its runs for later rounds.
  for (std::size_t i = 0; i < work.size(); ++i) {
    work[i].seconds *=
        work[i].multiplies > 0 ? outcome.round.engines[i].multiplies / work[i].multiplies : 0;
  }
  add_mac_utilisation(result.chip, work, seconds * outcome.power.awake_share, sim);
}

}  // namespace spillway::run
