#include "workloads/graph/analyses/state.h"

#include "workloads/graph/values/contents.h"

namespace spillway::inline graph {

std::string first_bytes(const Tensor& state) {
  const Box all = whole(state.shape);
  if (!state.first_value) {
    return encode_slice(state, to_stored(state, {all, Values(volume(all))}));
  }
  // TFLite copies the bytes, whatever their scale. But --dtype may have changed the state's type.
  TensorSlice first = values_of(*state.first_value);
  if (state.is_stand_in) {
    first = to_stored(state, to_real(*state.first_value, std::move(first)));
  }
  return encode_slice(state, {all, std::move(first.values)});
}

}  // namespace spillway::inline graph
