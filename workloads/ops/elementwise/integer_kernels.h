// TFLite's integer kernels for elementwise operators, which round in their own ways.
#pragma once

#include <functional>

#include "workloads/ops/kernel/kernel_context.h"

namespace spillway::ops {

// A function of one element ignores its second argument.
using ElementFunction = std::function<double(double, double)>;

enum class IntegerKernel {
  none,      // --verify refuses the operator in a quantized TFLite model.
  table,     // TFLite fills a table from the real function.
  unscaled,  // The real function is applied to the stored integers.
  clamp,     // The input is rescaled, and limited to the real function's range.
  requantize,
  add,
  sub,
  mul,
  squared_difference,
  abs,
  rsqrt,
  prelu,
  leaky_relu,
  hard_swish,
  // LiteRT has tables for these three, and TensorFlow Lite Micro has arithmetic of its own.
  sigmoid,
  tanh,
  elu,
};

// Whether this is 8-bit arithmetic on two tensors that must round as TensorFlow Lite Micro's does,
// whatever the model's format. Compiled firmware has only that kind.
bool is_tflm_pair(const KernelContext& context, IntegerKernel kind);

// Returns the function from stored values to a stored value, or rejects the operator.
ElementFunction in_fixed_point(const KernelContext& context, IntegerKernel kind,
                               const ElementFunction& real);

}  // namespace spillway::ops
