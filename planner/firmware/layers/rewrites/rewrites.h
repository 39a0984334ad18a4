// Rewrites a graph into the forms that firmware's kernels take. The real numbers that it computes
// stay the same, and so do the types in which the model stores its own inputs and outputs.
#pragma once

#include "workloads/graph/graph.h"

namespace spillway::firmware {

// Applies all that follow, and adds notices of what they did.
void rewrite_for_kernels(Graph& graph);

// Stores quantized uint8 tensors as int8, with zero points that are 128 lower. Returns how many.
// The model's inputs and outputs are converted at the edge.
int make_tensors_signed(Graph& graph);

// Stores as float32 the 16-bit float constants of operators that compute in float32. Returns the
// bytes that this adds.
Bytes widen_float_constants(Graph& graph);

// A convolution that reads a tensor padded with zeros reads the unpadded one instead. Returns how
// many do. A pad that is left with no reader must still be removed.
int fold_pads(Graph& graph);

// A batch normalisation that was not folded into a layer becomes a multiplication and an addition.
void split_batch_norms(Graph& graph);

// A product's activation that was fused across a rounding to another scale becomes an operator
// again, unless its kernel can do both.
void separate_rounded_activations(Graph& graph);

// A Q/DQ model means an operator to be computed in floats, between a dequantizer and a quantizer.
// One that has no integer kernel gets those back. Returns their descriptions.
Names fall_back_to_floats(Graph& graph);

}  // namespace spillway::firmware
