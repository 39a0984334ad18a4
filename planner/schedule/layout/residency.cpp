#include "planner/schedule/layout/residency.h"

#include <map>
#include <set>

namespace spillway::planner {
namespace {

// Notes when each activation is first and last touched.
class Lifetimes {
 public:
  Lifetimes(const Graph& graph, const std::vector<TensorId>& owners)
      : graph_{graph}, owners_{owners} {}

  void touch(TensorId id, int moment) {
    if (graph_.tensors[id].role != TensorRole::activation) {
      return;
    }
    const auto [position, is_new] = positions_.try_emplace(owners_[id], residencies_.size());
    if (is_new) {
      residencies_.push_back({owners_[id], {moment, moment, graph_.tensors[id].bytes()}});
    }
    residencies_[position->second].block.last = moment;
  }

  void touch(const Step& step, int moment) {
    if (step.is_alias) {
      return;
    }
    const Operator& op = graph_.operators[step.op];
    for (const auto* operands : {&op.inputs, &op.outputs}) {
      for (const TensorId id : *operands) {
        touch(id, moment);
      }
    }
  }

  std::vector<Residency> take() { return std::move(residencies_); }

 private:
  const Graph& graph_;
  const std::vector<TensorId>& owners_;
  std::map<TensorId, std::size_t> positions_;
  std::vector<Residency> residencies_;
};

}  // namespace

std::vector<TensorId> buffer_owners(const Graph& graph, std::span<const Step> steps) {
  std::vector<TensorId> owners = storage_roots(graph);
  for (TensorId id = 0; id < size_of(owners); ++id) {
    owners[id] = graph.tensors[id].is_constant() ? owners[id] : id;
  }
  for (const Step& step : steps) {
    if (step.is_alias) {
      const Operator& op = graph.operators[step.op];
      owners[op.outputs.front()] = owners[op.inputs.front()];
    }
  }
  return owners;
}

std::vector<Step> all_steps(const Schedule& schedule) {
  std::vector<Step> steps;
  for (const Stage& stage : schedule.stages) {
    steps.insert(steps.end(), stage.steps.begin(), stage.steps.end());
  }
  return steps;
}

std::vector<Block> blocks_of(const std::vector<Residency>& residencies) {
  std::vector<Block> blocks;
  blocks.reserve(residencies.size());
  for (const Residency& residency : residencies) {
    blocks.push_back(residency.block);
  }
  return blocks;
}

std::vector<Residency> whole_residencies(const Graph& graph, const std::vector<TensorId>& owners,
                                         std::span<const Step> steps, int first_moment) {
  Lifetimes lifetimes{graph, owners};
  for (const Step& step : steps) {
    lifetimes.touch(step, first_moment++);
  }
  return lifetimes.take();
}

std::vector<Residency> residencies_in(const Graph& graph, const std::vector<TensorId>& owners,
                                      const Schedule& schedule) {
  Lifetimes lifetimes{graph, owners};
  for (const TensorId id : graph.inputs) {
    lifetimes.touch(id, 0);
  }
  int moment = 0;
  for (const Stage& stage : schedule.stages) {
    for (const Step& step : stage.steps) {
      lifetimes.touch(step, moment);
      moment += !stage.depth_first || &step == &stage.steps.back() ? 1 : 0;
    }
  }
  for (const TensorId id : graph.outputs) {
    lifetimes.touch(id, std::max(moment - 1, 0));
  }
  return lifetimes.take();
}

std::vector<TensorId> weights_of(const Graph& graph, std::span<const Step> steps) {
  std::set<TensorId> weights;
  for (const Step& step : steps) {
    for (const TensorId id : graph.operators[step.op].inputs) {
      if (graph.tensors[id].is_constant() && !graph.tensors[id].is_folded && !step.is_alias) {
        weights.insert(id);
      }
    }
  }
  return {weights.begin(), weights.end()};
}

Bytes state_size(const Graph& graph, Bytes alignment) {
  Bytes room;
  for (const Tensor& tensor : graph.tensors) {
    room += tensor.role == TensorRole::state ? round_up(tensor.bytes(), alignment) : Bytes{};
  }
  return room;
}

}  // namespace spillway::planner
