// The passes that rewrite a graph after a reader has built it.
#pragma once

#include "workloads/graph/graph.h"

namespace spillway::passes {

// Drops the operators that no output or state depends on, and the tensors that nothing uses.
void remove_unused(Graph& graph);

// Folds quantize and dequantize operators into their neighbours, as an integer runtime does.
void fold_quantization(Graph& graph);

// Folds batch normalisations, ReLUs and clips into the operators that feed them.
void fold_activations(Graph& graph);

// Changes the types of the real-valued tensors, as converting the model to `target` would. With
// int4 only the weights are that narrow, and with int16 only the activations are that wide.
void convert_types(Graph& graph, DataType target);

// Gives a byte to each element of a 4-bit activation, so that only constants ever share bytes.
void widen_4_bit_activations(Graph& graph);

// Stores images channels-last, and finds the operators that then move no data.
void assign_layouts(Graph& graph);

// Adds notices for whatever makes the figures less certain.
void note_caveats(Graph& graph);

}  // namespace spillway::passes
