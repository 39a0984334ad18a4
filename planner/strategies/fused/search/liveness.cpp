#include "planner/strategies/fused/search/liveness.h"

namespace spillway::planner::fused {

Liveness::Liveness(const Order& order, const CostModel& costs)
    : order_{order},
      costs_{costs},
      graph_{costs.graph()},
      first_read_(graph_.tensors.size(), never),
      last_read_(graph_.tensors.size(), -1),
      forced_pools_(graph_.tensors.size()) {
  for (int position = 0; position < size_of(order); ++position) {
    for (const TensorId id : at(position).inputs) {
      first_read_[id] = std::min(first_read_[id], position);
      last_read_[id] = position;
      if (is_direct(position)) {
        forced_pools_[id] = costs.platform().spill_pool();
      }
    }
  }
  for (const TensorId id : graph_.outputs) {
    last_read_[id] = never;
    forced_pools_[id] = costs.io_pool();
  }
}

LiveTensors Liveness::still_live(LiveTensors live, int cut) const {
  std::erase_if(live, [&](const LiveTensor& one) { return !is_live_at(one.tensor, cut); });
  return live;
}

bool Liveness::may_lead_group(int begin, int end) const {
  const Operator& op = at(begin);
  return begin == end - 1 || (op.outputs.size() == 1 && first_read_[op.outputs.front()] < end &&
                              volume(graph_.whole_output(op)) > 0 && !touches_state(graph_, op) &&
                              !touches_state(graph_, at(end - 1)) && !is_direct(begin));
}

std::vector<LiveTensors> Liveness::pool_choices(int begin, int end) const {
  LiveTensors results;
  for (int position = begin; position < end; ++position) {
    for (const TensorId id : at(position).outputs) {
      if ((is_live_at(id, end) || is_direct(position)) &&
          graph_.tensors[id].role == TensorRole::activation) {
        results.push_back({id, id});
      }
    }
  }
  const PoolKind spill_pool = costs_.platform().spill_pool();
  std::vector<LiveTensors> mixes;
  for (const PoolKind others : {spill_pool, PoolKind::fast}) {
    for (const PoolKind last : {spill_pool, PoolKind::fast}) {
      for (LiveTensor& result : results) {
        result.pool =
            forced_pools_[result.tensor].value_or(&result == &results.back() ? last : others);
      }
      if (!contains(mixes, results)) {
        mixes.push_back(results);
      }
    }
  }
  return mixes;
}

std::optional<TensorId> Liveness::overwritable(const LiveTensors& live, const LiveTensors& made,
                                               int begin, int end) const {
  const Operator& root = at(end - 1);
  if (made.empty() || made.back().tensor != root.outputs.front() ||
      made.back().pool != PoolKind::fast) {
    return std::nullopt;
  }
  for (const LiveTensor& input : live) {
    if (input.pool != PoolKind::fast || last_read_[input.tensor] != end - 1 ||
        !may_overwrite(graph_, root, input.tensor)) {
      continue;
    }
    bool is_shared = std::ranges::count(live, input.owner, &LiveTensor::owner) > 1;
    for (int position = begin; position < end - 1; ++position) {
      is_shared = is_shared || contains(at(position).inputs, input.tensor);
    }
    if (!is_shared) {
      return input.tensor;
    }
  }
  return std::nullopt;
}

}  // namespace spillway::planner::fused
