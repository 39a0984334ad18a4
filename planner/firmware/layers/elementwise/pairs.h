// The 8-bit operators of two operands. runtime/kernels/elementwise/spw_pairs.h has their
// parameters.
#pragma once

#include <optional>

#include "planner/firmware/layers/layer.h"
#include "workloads/ops/kernel/kernel_context.h"

namespace spillway::firmware {

// Returns the kernel and its parameters, if there is one for the operator and its types.
std::optional<KernelUse> pair_use(const Operator& op, const ops::KernelContext& context);

}  // namespace spillway::firmware
