#include "planner/firmware/states.h"

#include "workloads/graph/analyses/state.h"

namespace spillway::firmware {

std::vector<InitialState> initial_states(const Graph& with_scales, const Plan& plan) {
  std::vector<InitialState> states;
  // The checker has proven that a state has just one buffer, which holds all of it.
  for (const Buffer& buffer : plan.buffers) {
    const Tensor& tensor = with_scales.tensors[buffer.tensor];
    if (tensor.role == TensorRole::state && buffer.size > Bytes{0}) {
      states.push_back({buffer.tensor, buffer.pool, buffer.offset, first_bytes(tensor)});
    }
  }
  return states;
}

}  // namespace spillway::firmware
