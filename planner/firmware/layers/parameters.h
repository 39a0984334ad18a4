// The parts of kernels' parameters that several families share. Each has its C structure in
// runtime/kernels/shared.
#pragma once

#include <cstdint>

#include "planner/firmware/layers/layer.h"

namespace spillway::firmware {

// Both reject a value that does not fit in 32 bits.
std::int32_t integer_word(int64_t value);
Words integer_words(const Shape& values);
std::int32_t float_word(double value);

void append(Words& words, const Words& more);

// An spw_multiplier_t.
Words multiplier_words(double factor);

// An image's rows, columns and channels. One with a single spatial axis has one column, and one
// with three is rejected.
Axes image_axes_of(const Graph& graph, const Operator& op);

// An spw_window_t, for a convolution or a pool whose window has these extents.
Words window_words(const Graph& graph, const Operator& op, const Shape& kernel,
                   bool is_transposed = false);

}  // namespace spillway::firmware
