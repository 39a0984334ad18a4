// The tensors and operators that rewrites add to a graph, and the test of whether they must.
#pragma once

#include <string>

#include "workloads/graph/graph.h"

namespace spillway::firmware {

bool has_layer(const Graph& graph, const Operator& op);

// Adds a tensor of the same shape and layout as `model`, whose name is that one's and the type's.
// A constant still needs its contents.
TensorId add_twin(Graph& graph, TensorId model, DataType type, const Quantization& quantization);

// An elementwise operator of this definition, which is named after its output and that definition.
Operator elementwise_operator(const Graph& graph, const std::string& definition,
                              const std::vector<TensorId>& inputs, TensorId output,
                              const Attributes& attributes);

// A quantizer or a dequantizer, as the output's type asks.
Operator conversion_operator(const Graph& graph, TensorId input, TensorId output);

// The real numbers that a constant stands for, in row-major order.
Values real_numbers_of(const Tensor& constant);

// Gives a constant the real numbers that `source` stands for, in float32.
void fill_with_floats(Tensor& constant, const Tensor& source);

}  // namespace spillway::firmware
