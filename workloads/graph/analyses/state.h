// The values with which state starts.
#pragma once

#include <string>

#include "workloads/graph/tensor.h"

namespace spillway::inline graph {

// The stored bytes of a state before the first inference. They stand for zero, unless the model's
// file gives it a first value.
std::string first_bytes(const Tensor& state);

}  // namespace spillway::inline graph
