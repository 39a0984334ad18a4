#include "planner/schedule/engine_choice.h"

#include <cmath>

#include "planner/plan/jobs.h"
#include "workloads/graph/analyses/precision.h"

namespace spillway::planner {
namespace {

std::optional<std::string> unreachable_pool(const Graph& graph, const Operator& op,
                                            const EngineSpec& engine, WeightUse weights) {
  for (const TensorId id : op.inputs) {
    const Tensor& input = graph.tensors[id];
    const bool is_in_place =
        input.is_folded || (input.is_constant() && weights == WeightUse::in_place);
    const PoolKind pool = is_in_place ? PoolKind::weights : PoolKind::fast;
    if (!engine.reaches(pool)) {
      return fmt::format("{} cannot work from the {} pool", engine.name, to_string(pool));
    }
  }
  return std::nullopt;
}

// The engines of these kinds, in that order, against which `reason_of` has nothing.
template <class ReasonOf>
std::vector<int> able_engines(const Platform& platform, const Names& kinds, const Operator& op,
                              const ReasonOf& reason_of) {
  std::vector<int> able;
  Names reasons;
  for (const std::string& kind : kinds) {
    for (int index = 0; index < size_of(platform.engines); ++index) {
      if (platform.engines[index].kind() != kind) {
        continue;
      }
      if (const std::optional<std::string> reason = reason_of(platform.engines[index])) {
        reasons.push_back(*reason);
      } else {
        able.push_back(index);
      }
    }
  }
  if (able.empty()) {
    reject("no engine of {} can run {}: {}", platform.name, describe(op), join(reasons, "; "));
  }
  return able;
}

// The baselines use one engine, unless the runtime shares an operator's rows among its cores.
EngineSet baseline_engine_set(const Graph& graph, const Platform& platform, const Operator& op,
                              const std::vector<int>& able) {
  const Tensor& output = graph.tensors[op.outputs.front()];
  if (platform.runtime.shares_rows && able.size() > 1 &&
      platform.engines[able.front()].mcu() != nullptr && can_be_shared(graph, op)) {
    for (const int axis : significant_order(output)) {
      if (axis != output.channel_axis && contains(op.rules.splittable_axes, axis)) {
        return {able, axis};
      }
    }
  }
  return {{able.front()}};
}

std::optional<int> first_core(const Platform& platform) {
  for (int index = 0; index < size_of(platform.engines); ++index) {
    if (platform.engines[index].mcu() != nullptr) {
      return index;
    }
  }
  return std::nullopt;
}

}  // namespace

bool can_be_shared(const Graph& graph, const Operator& op) {
  const Tensor& output = graph.tensors[op.outputs.front()];
  return volume(output.shape) > 0 && output.role == TensorRole::activation &&
         op.outputs.size() == 1;
}

std::optional<std::string> unsupported_reason(const Graph& graph, const Operator& op,
                                              const EngineSpec& engine, WeightUse weights) {
  std::optional<std::string> reason = plan::unsupported_reason(graph, op, engine);
  return reason ? reason : unreachable_pool(graph, op, engine, weights);
}

std::vector<int> engines_for(const Graph& graph, const Platform& platform, const Operator& op,
                             WeightUse weights) {
  return able_engines(platform, {"npu", "mcu"}, op, [&](const EngineSpec& engine) {
    return unsupported_reason(graph, op, engine, weights);
  });
}

std::optional<Step> direct_step(const Graph& graph, const Platform& platform, OperatorId op) {
  const std::vector<int> able = engines_for(graph, platform, graph.operators[op], WeightUse::tiled);
  if (std::ranges::all_of(able,
                          [&platform](int engine) { return platform.runs_directly(engine); })) {
    return Step{.op = op, .engine_set = {{able.front()}}, .is_direct = true};
  }
  return std::nullopt;
}

std::optional<Step> direct_gather_step(const Graph& graph, const Platform& platform,
                                       OperatorId id) {
  const Operator& op = graph.operators[id];
  const Tensor& table = graph.tensors[op.inputs.front()];
  if (!only_gathers(op) || table.role != TensorRole::activation ||
      !platform.has_pool(PoolKind::slow) || touches_state(graph, op) ||
      table.bytes() <= graph.tensors[op.outputs.front()].bytes()) {
    return std::nullopt;
  }
  for (int index = 0; index < size_of(platform.engines); ++index) {
    const EngineSpec& engine = platform.engines[index];
    if (engine.mcu() != nullptr && !unsupported_reason(graph, op, engine, WeightUse::in_place)) {
      return Step{.op = id, .engine_set = {{index}}, .is_direct = true};
    }
  }
  return std::nullopt;
}

Step alias_step(const Graph& graph, const Platform& platform, OperatorId op) {
  const Operator& view = graph.operators[op];
  const std::vector<int> able =
      able_engines(platform, {"mcu", "npu"}, view, [&](const EngineSpec& engine) {
        return unreachable_pool(graph, view, engine, WeightUse::in_place);
      });
  return {op, {{able.front()}}, true};
}

std::vector<Step> steps_in_file_order(const Graph& graph, const Platform& platform,
                                      bool alias_views, WeightUse weights) {
  std::vector<Step> steps;
  steps.reserve(graph.operators.size());
  for (const Operator& op : graph.operators) {
    const OperatorId id = size_of(steps);
    if (op.is_view && (alias_views || op.driver_call_time)) {
      steps.push_back(alias_step(graph, platform, id));
    } else if (const std::optional<Step> direct = direct_step(graph, platform, id)) {
      steps.push_back(*direct);
    } else {
      steps.push_back({id, baseline_engine_set(graph, platform, op,
                                               engines_for(graph, platform, op, weights))});
    }
  }
  return steps;
}

std::optional<int> copy_engine(const Platform& platform, PoolKind from, PoolKind to) {
  for (int index = 0; index < size_of(platform.engines); ++index) {
    const EngineSpec& engine = platform.engines[index];
    if (engine.dma() != nullptr && engine.reaches(from) && engine.reaches(to)) {
      return index;
    }
  }
  return first_core(platform);
}

std::optional<int> transfer_engine(const Platform& platform, CommandKind kind, PoolKind other) {
  // Compiled firmware gets a streamed input from a callback, which the core runs.
  const bool needs_core = kind == CommandKind::unpack ||
                          (kind == CommandKind::receive && platform.runtime.is_firmware());
  return needs_core ? first_core(platform) : copy_engine(platform, other, PoolKind::fast);
}

std::vector<Command> share_out(const Graph& graph, const Platform& platform,
                               const EngineSet& engine_set, Command command) {
  std::vector<Command> shares;
  const int64_t unit = engine_set.engines.size() > 1
                           ? cut_unit(graph, graph.operators[command.op], engine_set.axis)
                           : no_cut;
  if (unit == no_cut || command.uses_sums() || command.uses_statistics()) {
    command.engine = engine_set.engines.front();
    shares.push_back(std::move(command));
    return shares;
  }
  const auto rate_of = [&platform](int index) {
    const EngineSpec& engine = platform.engines[index];
    return engine.clock.hertz *
           static_cast<double>(engine.npu() != nullptr
                                   ? engine.npu()->rows * engine.npu()->cols * engine.npu()->depth
                                   : 1);
  };
  double total = 0;
  for (const int engine : engine_set.engines) {
    total += rate_of(engine);
  }
  const Range all = command.region[engine_set.axis];
  double so_far = 0;
  int64_t begin = all.begin;
  for (const int engine : engine_set.engines) {
    so_far += rate_of(engine);
    const int64_t ideal =
        all.begin + std::llround(so_far / total * static_cast<double>(all.size()));
    const int64_t end = std::min(round_up(ideal, unit), all.end);
    if (end > begin) {
      command.engine = engine;
      command.region[engine_set.axis] = {std::exchange(begin, end), end};
      shares.push_back(command);
    }
  }
  return shares;
}

}  // namespace spillway::planner
