// What follows from 4-bit weights: the type by which engines price a product, and where such
// weights can be cut. Two of them share a byte, and rows are not padded, as in TFLite and ONNX.
#pragma once

#include "workloads/graph/graph.h"

namespace spillway::inline graph {

// Whether the operator multiplies integers by 4-bit weights.
bool has_4_bit_weights(const Graph& graph, const Operator& op);

// The type that sets an engine's peak rate for the operator. It is int4 for a product of 8-bit data
// and 4-bit weights, and otherwise the type that the operator computes in.
DataType product_type(const Graph& graph, const Operator& op);

inline constexpr int64_t no_cut = 0;

// A cut along the axis falls between two bytes if it is at a multiple of this, which is 1 or 2. It
// is `no_cut` if the rows that the axis runs along do not all begin on a byte.
int64_t cut_unit(const Tensor& tensor, int axis);

// The same for an axis of an operator's output, which cuts all the operands that follow it.
int64_t cut_unit(const Graph& graph, const Operator& op, int output_axis);

}  // namespace spillway::inline graph
