#include "planner/strategies/fused/costs/cost_model.h"

#include <cmath>
#include <limits>
#include <map>

#include "planner/cost/command_cost.h"
#include "planner/cost/lower_bound.h"
#include "planner/plan/firmware/dispatch.h"
#include "planner/schedule/engine_choice.h"
#include "planner/schedule/tiling/softmax_forms.h"
#include "planner/strategies/baseline.h"
#include "planner/strategies/fused/costs/likeness.h"
#include "support/formats/lz4.h"
#include "workloads/graph/analyses/constants.h"
#include "workloads/graph/analyses/precision.h"

namespace spillway::planner::fused {
namespace {

CopyEngines copy_engines_of(const Platform& platform, const PlannerOptions& options) {
  const auto bus_to = [&](PoolKind pool) { return bus_of(platform, platform.pool(pool).memory); };
  CopyEngines engines{
      .weights = transfer_engine(
          platform, options.compress ? CommandKind::unpack : CommandKind::copy, PoolKind::weights),
      .activations = transfer_engine(platform, CommandKind::copy, platform.spill_pool()),
      .share_a_bus =
          platform.has_pool(PoolKind::slow) && bus_to(PoolKind::slow) == bus_to(PoolKind::weights)};
  if (engines.activations && platform.engines[*engines.activations].dma() != nullptr) {
    engines.channels = platform.engines[*engines.activations].dma()->channels;
  }
  return engines;
}

// An operator may run on any able engine alone, or on all the able engines of one kind, which
// then share each tile along one axis.
std::vector<EngineSet> engine_sets_for(const Graph& graph, const Platform& platform,
                                       const Operator& op, WeightUse weights) {
  std::vector<EngineSet> engine_sets;
  std::map<std::string, std::vector<int>> by_kind;
  for (int index = 0; index < size_of(platform.engines); ++index) {
    if (!unsupported_reason(graph, op, platform.engines[index], weights) &&
        !platform.runs_directly(index)) {
      engine_sets.push_back({{index}});
      by_kind[platform.engines[index].kind()].push_back(index);
    }
  }
  for (const auto& [kind, engines] : by_kind) {
    for (const int axis : significant_order(graph.tensors[op.outputs.front()])) {
      if (engines.size() > 1 && can_be_shared(graph, op) &&
          contains(op.rules.splittable_axes, axis) && cut_unit(graph, op, axis) != no_cut) {
        engine_sets.push_back({engines, axis});
      }
    }
  }
  return engine_sets;
}

OperatorProfile operator_profile(const CostModel& costs, OperatorId id) {
  // An engine set that is this many times slower than the best one on the whole operator is taken
  // not to win on a tile either. The factor was chosen by hand; a larger one slows the search.
  constexpr double max_slowdown = 8;
  const Graph& graph = costs.graph();
  const Platform& platform = costs.platform();
  const PlannerOptions& options = costs.options();
  const Operator& op = graph.operators[id];
  if (const std::optional<Step> direct = direct_step(graph, platform, id)) {
    return {.assignments = {{direct->engine_set, true}}, .direct_step = direct};
  }
  Bytes weight_bytes;
  bool has_weights = false;
  for (int position = 0; position < size_of(op.inputs); ++position) {
    if (graph.tensors[op.inputs[position]].is_constant() && !contains(op.folded_inputs, position)) {
      has_weights = true;
      weight_bytes += min_read(graph, op, position);
    }
  }
  const bool may_copy = !has_weights || (!options.xip && costs.copy_engines().weights);
  const bool may_stay = !has_weights || !options.compress;
  // This call is here to reject an operator that no engine can run.
  engines_for(graph, platform, op, may_copy ? WeightUse::tiled : WeightUse::in_place);
  if (!may_copy && !may_stay) {
    reject("{} has no core that can unpack weights", platform.name);
  }

  const MemorySpec& memory = platform.memories[platform.pool(PoolKind::weights).memory];
  const auto bytes = static_cast<double>(options.compress ? 0 : weight_bytes.count);
  OperatorProfile profile{
      .min_seconds = std::numeric_limits<double>::infinity(),
      .weights = {.on_bus = bytes / memory.timing->peak_rate(Direction::read).bytes_per_second,
                  .bytes = bytes}};
  const Command all{.kind = CommandKind::compute, .op = id, .region = graph.whole_output(op)};
  for (const WeightUse weights : {WeightUse::tiled, WeightUse::in_place}) {
    std::multimap<double, EngineSet> ranked;
    for (EngineSet& engine_set : engine_sets_for(graph, platform, op, weights)) {
      const double seconds = command_cost(graph, platform, all, {engine_set}).seconds;
      ranked.emplace(seconds, std::move(engine_set));
      profile.min_seconds = std::min(profile.min_seconds, seconds);
    }
    for (const auto& [seconds, engine_set] : ranked) {
      // However slow a core is, only it can take a softmax a block at a time.
      const bool is_needed = needs_core(op, false, SoftmaxForm::two_passes) &&
                             platform.engines[engine_set.engines.front()].mcu() != nullptr;
      if ((weights == WeightUse::tiled ? may_copy : may_stay) &&
          (is_needed || seconds <= max_slowdown * ranked.begin()->first)) {
        profile.assignments.push_back({engine_set, weights == WeightUse::in_place});
      }
    }
  }
  return profile;
}

// Sets how many commands each operator may be cut into. An operator's size is its operands' bytes
// plus a sixteenth of its MACs. A plan gets one command for each 256 of that, within two limits;
// four fifths are shared out by size, and the rest evenly. All these numbers were chosen by hand:
// more commands allow a smaller fast pool, but take longer to check and to simulate.
void share_out_commands(const Graph& graph, std::vector<OperatorProfile>& profiles) {
  std::vector<double> sizes;
  double total = 1;
  for (const Operator& op : graph.operators) {
    double& size = sizes.emplace_back(static_cast<double>(macs_of(graph, op)) / 16);
    for (const auto* operands : {&op.inputs, &op.outputs}) {
      for (const TensorId id : *operands) {
        size += static_cast<double>(graph.tensors[id].bytes().count);
      }
    }
    total += size;
  }
  const double commands = std::clamp(total / 256, 40e3, 600e3);
  for (OperatorId op = 0; op < size_of(sizes); ++op) {
    profiles[op].max_commands =
        std::llround(commands * (0.8 * sizes[op] / total + 0.2 / size_of(sizes)));
  }
}

}  // namespace

CostModel::CostModel(const Graph& graph, const Platform& platform, const PlannerOptions& options)
    : graph_{graph},
      platform_{platform},
      options_{options},
      copy_engines_{copy_engines_of(platform, options)},
      alike_operators_{first_alike_operators(graph)},
      alike_tensors_{first_alike_tensors(graph)},
      tiles_(graph.operators.size()),
      transfers_(2 * graph.tensors.size()) {
  const std::vector<TensorId> roots = storage_roots(graph);
  for (TensorId id = 0; id < size_of(graph.tensors); ++id) {
    is_streamed_.push_back(contains(graph.inputs, roots[id]) &&
                           planner::is_streamed(graph, options, roots[id]));
    // A streamed or packed tensor does not move as others of its shape do, so it has its own table.
    if (load_kind(id) != CommandKind::copy) {
      alike_tensors_[id] = size_of(graph.tensors) + id;
    }
  }
  for (OperatorId op = 0; op < size_of(graph.operators); ++op) {
    profiles_.push_back(operator_profile(*this, op));
    model_macs_ = checked_add(model_macs_, macs_of(graph, graph.operators[op]));
  }
  share_out_commands(graph, profiles_);
  weigh_objective();
}

// Time breaks ties in traffic and in energy, and the length of the plan breaks ties in time. The
// tie-breakers were chosen by hand to be small: the model's best time counts as 0.01% of its
// compulsory traffic, and each command as 0.00003% of that time.
void CostModel::weigh_objective() {
  double computing = 0;
  for (const OperatorProfile& profile : profiles_) {
    computing += profile.min_seconds;
  }
  const double seconds =
      std::max({to_seconds(lower_bound(graph_, platform_).time), computing, 1e-12});
  if (options_.objective == Objective::traffic) {
    Bytes compulsory{1};
    for (TensorId id = 0; id < size_of(graph_.tensors); ++id) {
      const Tensor& tensor = graph_.tensors[id];
      compulsory += contains(graph_.inputs, id) || tensor.is_constant() ? tensor.bytes() : Bytes{};
    }
    per_byte_ = 1;
    per_second_ = 1e-4 * static_cast<double>(compulsory.count) / seconds;
  }
  if (options_.objective == Objective::energy) {
    constexpr double min_watts = 1e-6;
    per_joule_ = 1;
    per_second_ = std::max(platform_.static_watts(), min_watts);
  }
  per_command_ = (3e-7 * seconds + options_.command_price) * per_second_;
}

void CostModel::copy_weights_unless_in_reach(PoolKind pool) {
  const auto reaches = [&](int engine) { return platform_.engines[engine].reaches(pool); };
  for (OperatorId op = 0; op < size_of(profiles_); ++op) {
    OperatorProfile& profile = profiles_[op];
    // A gather would have to copy its whole table.
    if (profile.weights.bytes > 0 && !graph_.operators[op].rules.picks_elements &&
        !profile.assignments.front().reads_in_place) {
      std::erase_if(profile.assignments, [&](const Assignment& one) {
        return one.reads_in_place && !std::ranges::all_of(one.engine_set.engines, reaches);
      });
    }
  }
}

std::optional<double> CostModel::max_extra_macs() const {
  return options_.max_recompute
             ? std::optional{*options_.max_recompute * static_cast<double>(model_macs_)}
             : std::nullopt;
}

std::span<const Cost> CostModel::of_tile(OperatorId id, CommandKind kind, const Shape& extents,
                                         std::optional<int> online_input) {
  const int table = static_cast<int>(kind) - static_cast<int>(CommandKind::compute) +
                    (online_input ? 3 + 2 * *online_input : 0);
  const auto [entry, is_new] = tiles_[alike_operators_[id]][table].try_emplace(extents);
  if (is_new) {
    Command tile = typical_tile(graph_, id, kind, extents);
    tile.online_input = online_input;
    for (const Assignment& assignment : profiles_[id].assignments) {
      entry->second.push_back(command_cost(graph_, platform_, tile, assignment));
    }
  }
  return {entry->second.data(), entry->second.size()};
}

Cost CostModel::of_transfer(TensorId tensor, Direction direction, const Shape& extents) {
  const auto [entry, is_new] =
      transfers_[alike_tensors_[tensor]][static_cast<int>(direction)].try_emplace(extents);
  if (is_new) {
    entry->second = estimate_transfer(tensor, direction, extents);
  }
  return entry->second;
}

CommandKind CostModel::load_kind(TensorId tensor) const {
  return is_streamed_[tensor]                                        ? CommandKind::receive
         : options_.compress && graph_.tensors[tensor].is_constant() ? CommandKind::unpack
                                                                     : CommandKind::copy;
}

Cost CostModel::estimate_transfer(TensorId tensor, Direction direction, const Shape& extents) {
  const PoolKind pool = graph_.tensors[tensor].is_constant() ? PoolKind::weights
                        : is_streamed_[tensor]               ? PoolKind::fast
                                                             : platform_.spill_pool();
  const std::optional<int> engine = transfer_engine(platform_, load_kind(tensor), pool);
  if (!engine || volume(extents) == 0) {
    return {};
  }
  Command transfer{.kind = direction == Direction::read ? load_kind(tensor) : CommandKind::copy,
                   .engine = *engine,
                   .tensor = tensor,
                   .region = whole(extents)};
  const Buffer outer =
      transfer.kind == CommandKind::unpack
          ? packed_guess(tensor, transfer.region)
          : Buffer{.pool = pool, .tensor = tensor, .region = whole(graph_.tensors[tensor].shape)};
  Cost cost = transfer_cost(graph_, platform_, std::move(transfer), outer, direction);
  if (const std::optional<CopyStart> start = copy_start_of(platform_);
      start && platform_.engines[*engine].dma() != nullptr) {
    cost.starting = to_seconds(start->time);
  }
  return cost;
}

// A part of a tensor is taken to compress as well as the whole tensor does.
Buffer CostModel::packed_guess(TensorId tensor, const Box& region) {
  const Box all = whole(graph_.tensors[tensor].shape);
  const auto [entry, is_new] = packed_whole_.try_emplace(tensor);
  if (is_new) {
    const Lz4Block block = lz4_pack(constant_bytes(graph_, tensor, all));
    entry->second = {.size = Bytes{static_cast<int64_t>(block.bytes.size())},
                     .sequences = block.sequences};
  }
  return {.pool = PoolKind::weights,
          .size = Bytes{share(entry->second.size.count, volume(region), volume(all)) + 1},
          .tensor = tensor,
          .region = region,
          .content = Content::packed,
          .sequences = share(entry->second.sequences, volume(region), volume(all)) + 1};
}

}  // namespace spillway::planner::fused
