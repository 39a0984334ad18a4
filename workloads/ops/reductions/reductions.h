// The kernel that pools share with reductions.
#pragma once

#include "workloads/ops/kernel/fixed_point.h"
#include "workloads/ops/kernel/kernel_context.h"

namespace spillway::ops {

// The axes of its input that a reduction or a global pool takes away.
std::vector<int> reduced_axes(const KernelContext& context);

// For a mean, TFLite divides the multiplier by the count, keeping as many bits as it can.
Multiplier divided(Multiplier multiplier, int64_t count);

// An average pool whose window is its whole input is a reduction, and can sum a part at a time.
KernelImpl whole_average_pool_kernel(const KernelContext& context);

}  // namespace spillway::ops
