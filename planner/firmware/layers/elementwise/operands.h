// The operands of elementwise operators, pools and softmax, as their kernels' parameters describe
// them. runtime/kernels/elementwise has the C structures, in spw_levels.h and spw_real.h.
#pragma once

#include <functional>

#include "planner/firmware/layers/layer.h"
#include "workloads/ops/kernel/kernel_context.h"

namespace spillway::firmware {

// The operator as the reference kernel sees it, under TFLM's rounding. It rejects what that kernel
// rejects. A scale that is not known yet is taken to be 1.
ops::KernelContext reference_context(const Graph& graph, const Operator& op);

// Parameters of `size` words, which `make` works out from the context once all scales are known.
Parameters parameters_from_context(const Operator& op, int64_t size,
                                   std::function<Words(const ops::KernelContext&)> make);

// Whether a tensor is int8 or uint8, with one scale.
bool has_levels(const Tensor& tensor);
// The level of a stored value, and the bits that turn four bytes into levels.
std::int32_t level_of(const Tensor& tensor, double stored);
std::int32_t flip_word(const Tensor& tensor);

// An spw_levels_t for the output, with the bounds of any fused activation.
inline constexpr int64_t levels_size = 4;
Words levels_words(const ops::KernelContext& context);

// A table from a byte of `input` to a byte. `function` is given all 256 stored values at once.
inline constexpr int64_t byte_table_size = 64;
Words byte_table_words(DataType input, const std::function<TensorSlice(TensorSlice)>& function);

// Rejects an operator that the kernels for real numbers cannot read or write, or whose results
// would not be those of TFLite's integer kernel.
void require_real_operands(const ops::KernelContext& context, int inputs);

// An spw_stored_t.
inline constexpr int64_t stored_size = 3;
Words stored_words(const Tensor& tensor);

// An spw_real_output_t.
inline constexpr int64_t real_output_size = stored_size + 6;
Words real_output_words(const ops::KernelContext& context);

}  // namespace spillway::firmware
