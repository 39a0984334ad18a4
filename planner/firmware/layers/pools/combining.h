// How a pool or a reduction combines the values behind one result. The parameters for that follow
// those of the walk that finds the values; runtime/kernels/pools has both.
#pragma once

#include <cstdint>
#include <string>

#include "planner/firmware/layers/layer.h"
#include "workloads/ops/kernel/kernel_context.h"

namespace spillway::firmware {

enum class Combination { average, sum, largest, smallest };

struct Combiner {
  std::string pool_kernel;
  std::string reduction_kernel;  // Those for partial sums add _accumulate and _finish.
  // Whether a reduction's kernel divides by the number of values. If not, a factor allows for it.
  bool divides = false;
  Parameters parameters;
};

// A result is made of at most `values` values. With `slides`, some may be made of fewer.
Combiner combiner_for(const Operator& op, const ops::KernelContext& context,
                      Combination combination, int64_t values, bool slides);

}  // namespace spillway::firmware
