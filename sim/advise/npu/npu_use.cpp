#include "sim/advise/npu/npu_use.h"

#include <algorithm>
#include <numeric>

#include "planner/plan/jobs.h"
#include "workloads/graph/analyses/precision.h"

namespace spillway::advise {
namespace {

// Both limits were chosen by hand, so that a finding is worth an architect's attention.
constexpr double notable_share = 0.1;
constexpr double low_utilisation = 0.25;

void find_depthwise(const study::Result& result, int index, bool is_first_npu, Names& findings) {
  const EngineSpec& engine = result.platform.engines[index];
  const DepthwiseUse use = depthwise_use(result, index);
  if (use.share_on_array >= notable_share && use.utilisation < low_utilisation) {
    findings.push_back(fmt::format(
        "depthwise layers take {:.0f}% of the time on {}, and hold its {} at {:.1f}% utilisation, "
        "since no two of their channels share an input",
        100 * use.share_on_array, engine.name, engine.npu()->description(), 100 * use.utilisation));
  }
  if (use.share_on_cores >= notable_share && is_first_npu) {
    findings.push_back(
        fmt::format("depthwise layers take {:.0f}% of the time on a core, while {} has no lanes "
                    "for them",
                    100 * use.share_on_cores, engine.name));
  }
}

void find_decoder(const study::Result& result, int index, Names& findings) {
  const std::string decoder = sim::name_of(result.platform, index, {StallCause::Kind::decoder});
  Duration held;
  for (const CommandId id : deciding_commands(result)) {
    const sim::StallBreakdown& stalls = result.simulation->commands[id];
    held += stalls.contains(decoder) ? stalls.at(decoder) : Duration{};
  }
  if (const double part = std::min(ratio(held, deciding_time(result)), 1.0);
      part >= notable_share) {
    findings.push_back(fmt::format("the weight decoder of {} sets the pace for {:.0f}% of the time",
                                   result.platform.engines[index].name, 100 * part));
  }
}

}  // namespace

std::vector<CommandId> deciding_commands(const study::Result& result) {
  if (!result.simulation->steady) {
    return result.simulation->critical_commands;
  }
  std::vector<CommandId> all(result.plan().commands.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

Duration deciding_time(const study::Result& result) {
  const sim::Simulation& simulation = result.simulation.value();
  return std::max(simulation.steady ? simulation.steady->period : simulation.latency, Duration{1});
}

DepthwiseUse depthwise_use(const study::Result& result, int npu) {
  const Graph& graph = result.graph;
  const EngineSpec& engine = result.platform.engines[npu];
  if (engine.npu()->depthwise_lanes > 0) {
    return {};
  }
  Duration on_array;
  Duration on_cores;
  double macs = 0;
  double possible = 0;
  for (const CommandId id : deciding_commands(result)) {
    const Command& command = result.plan().commands[id];
    const Work work = command.is_transfer() ? Work{} : work_of(graph, command);
    if (work.kernel != KernelClass::depthwise) {
      continue;
    }
    const Operator& op = graph.operators[command.op];
    const Duration busy = result.simulation->record.commands[id].busy;
    if (command.engine == npu) {
      on_array += busy;
      macs += static_cast<double>(work.macs());
      possible += engine.peak_macs_per_second(product_type(graph, op)) * to_seconds(busy);
    } else if (result.platform.engines[command.engine].mcu() != nullptr &&
               !unsupported_reason(graph, op, engine)) {
      on_cores += busy;
    }
  }
  const Duration all = deciding_time(result);
  return {std::min(ratio(on_array, all), 1.0), possible > 0 ? macs / possible : 0,
          std::min(ratio(on_cores, all), 1.0)};
}

Names npu_findings(const study::Result& result) {
  Names findings;
  bool is_first_npu = true;
  for (int index = 0; result.simulation && index < size_of(result.platform.engines); ++index) {
    if (result.platform.engines[index].npu() != nullptr) {
      find_depthwise(result, index, is_first_npu, findings);
      find_decoder(result, index, findings);
      is_first_npu = false;
    }
  }
  return findings;
}

}  // namespace spillway::advise
