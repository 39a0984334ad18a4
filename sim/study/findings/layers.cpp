#include "sim/study/findings/layers.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "planner/plan/sparsity/savings.h"
#include "workloads/graph/analyses/precision.h"

namespace spillway::study {
namespace {

using Shares = std::vector<double>;  // They are indexed by operator, and need not add up to one.

// The time in which an engine ran one of an operator's commands.
struct OperatorCall {
  Duration start;
  Duration end;
  OperatorId op = 0;
};

std::vector<OperatorCall> calls_by_end(const Plan& plan, const sim::Simulation& simulation) {
  std::vector<OperatorCall> calls;
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    const sim::CommandRecord& record = simulation.record.commands[id];
    if (!plan.commands[id].is_transfer()) {
      calls.push_back({record.start, record.end, plan.commands[id].op});
    }
  }
  std::ranges::stable_sort(calls, {}, [](const OperatorCall& call) {
    return std::pair{call.end, call.start};
  });
  return calls;
}

void share_out_time(const Plan& plan, const sim::Simulation& simulation,
                    std::vector<LayerCost>& costs) {
  const std::vector<OperatorCall> calls = calls_by_end(plan, simulation);
  std::vector<Duration> counted_until(costs.size());  // Engines that share a tile count once.
  for (auto call = calls.begin(); call != calls.end(); ++call) {
    const auto after =
        std::ranges::upper_bound(calls.begin(), call, call->start, {}, &OperatorCall::end);
    const Duration from = after == calls.begin() ? Duration{} : std::prev(after)->end;
    costs[call->op].time += call->end - std::max(from, counted_until[call->op]);
    counted_until[call->op] = call->end;
  }
  // The time taken to store the last results goes to the last operator.
  const OperatorCall last = calls.empty() ? OperatorCall{} : calls.back();
  costs[last.op].time += simulation.latency - last.end;
}

// Says how much each operator had to do with an item of the run's energy.
class EnergyShares {
 public:
  explicit EnergyShares(const Result& result)
      : platform_{result.platform},
        plan_{result.plan()},
        layers_{result.plan_facts().layers},
        record_{result.simulation->record},
        served_{operators_served(plan_)} {}

  // Leakage is spent whatever runs, so it has no shares here and is divided by time.
  [[nodiscard]] Shares of(const sim::EnergyItem& item) const {
    if (item.use == EnergyUse::leak) {
      return {};
    }
    if (const int engine = index_named(platform_.engines, item.part); engine >= 0) {
      return of_engine(engine, item.use);
    }
    if (const int memory = index_named(platform_.memories, item.part); memory >= 0) {
      return of_bytes({memory}, &LayerFacts::moved, item.use);
    }
    return of_bytes(platform_.caches[index_named(platform_.caches, item.part)].memories,
                    &LayerFacts::asked, item.use);
  }

 private:
  [[nodiscard]] Shares of_engine(int engine, EnergyUse use) const {
    Shares shares(layers_.size());
    for (CommandId id = 0; id < size_of(plan_.commands); ++id) {
      const sim::CommandRecord& done = record_.commands[id];
      if (plan_.commands[id].engine == engine) {
        shares[served_[id]] +=
            use == EnergyUse::mac ? done.multiplies : to_seconds(done.end - done.start);
      }
    }
    return shares;
  }

  [[nodiscard]] Shares of_bytes(const std::vector<int>& memories,
                                std::vector<std::array<Bytes, 2>> LayerFacts::*counts,
                                EnergyUse use) const {
    Shares shares;
    for (const LayerFacts& layer : layers_) {
      Bytes bytes;
      for (const int memory : memories) {
        const auto& [read, written] = (layer.*counts)[memory];
        bytes += (use != EnergyUse::write ? read : Bytes{}) +
                 (use != EnergyUse::read ? written : Bytes{});
      }
      shares.push_back(static_cast<double>(bytes.count));
    }
    return shares;
  }

  const Platform& platform_;
  const Plan& plan_;
  const std::vector<LayerFacts>& layers_;
  const sim::RunRecord& record_;
  std::vector<OperatorId> served_;
};

void share_out_energy(const Result& result, std::vector<LayerCost>& costs) {
  const EnergyShares energy{result};
  Duration all_times;
  for (const LayerCost& cost : costs) {
    all_times += cost.time;
  }
  for (const sim::EnergyItem& item : result.simulation->energy.items) {
    const Shares shares = energy.of(item);
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (std::size_t op = 0; op < costs.size(); ++op) {
      costs[op].joules +=
          item.joules * (total > 0 ? shares[op] / total : ratio(costs[op].time, all_times));
    }
  }
}

}  // namespace

std::vector<LayerCost> layer_costs(const Result& result) {
  const Graph& graph = result.graph;
  std::vector<LayerCost> costs(graph.operators.size());
  if (costs.empty() || result.simulation->latency == Duration{}) {
    return costs;
  }
  share_out_time(result.plan(), *result.simulation, costs);
  share_out_energy(result, costs);
  for (std::size_t id = 0; id < costs.size(); ++id) {
    const Operator& op = graph.operators[id];
    double possible = 0;
    for (const int engine : result.plan_facts().layers[id].engines) {
      // A MAC that is skipped keeps no multiplier busy.
      const EngineSpec& spec = result.platform.engines[engine];
      possible += spec.peak_macs_per_second(product_type(graph, op)) * to_seconds(costs[id].time) /
                  savings_on(graph, op, spec).multiplies;
    }
    costs[id].utilisation = possible > 0 ? static_cast<double>(macs_of(graph, op)) / possible : 0;
  }
  return costs;
}

std::vector<LayerCost> layer_times(const Result& result, const sim::Simulation& simulation) {
  std::vector<LayerCost> costs(result.graph.operators.size());
  if (!costs.empty()) {
    share_out_time(result.plan(), simulation, costs);
  }
  return costs;
}

Duration overlap_time(const Result& result) {
  std::vector<std::tuple<Duration, int, OperatorId>> changes;
  for (const OperatorCall& call : calls_by_end(result.plan(), *result.simulation)) {
    if (call.start < call.end) {
      changes.emplace_back(call.start, 1, call.op);
      changes.emplace_back(call.end, -1, call.op);
    }
  }
  std::sort(changes.begin(), changes.end());
  std::map<OperatorId, int> running;
  Duration overlap;
  Duration reached;
  for (const auto& [time, change, op] : changes) {
    overlap += running.size() > 1 ? time - reached : Duration{};
    reached = time;
    if ((running[op] += change) == 0) {
      running.erase(op);
    }
  }
  return overlap;
}

}  // namespace spillway::study
