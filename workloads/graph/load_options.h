// The options that change how a model is read.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "support/files/inputs.h"
#include "workloads/graph/tensor.h"

namespace spillway::inline graph {

// The zeros that a what-if puts in the weights: all but `kept` of each `group`, or else a `share`
// of each tensor.
struct Pruning {
  int64_t kept = 0;
  int64_t group = 0;
  double share = 0;

  bool operator==(const Pruning&) const = default;
};

struct LoadOptions {
  std::map<std::string, Shape> input_shapes;  // An empty name stands for the only input.

  // These inputs become constants, with the values as they were typed.
  std::map<std::string, std::string> fixed_inputs;
  std::map<std::string, std::string>
      carried;            // Each input here forms one state with the output that it maps to.
  std::string signature;  // Which signature of a TFLite file to read. Empty means the first.

  Names stop_at;  // These tensors become the outputs.
  std::optional<DataType> dtype;
  std::optional<Pruning> sparsity;
  std::optional<double> activation_sparsity;  // This share of each layer's input is zero.
  // Operators of no standard are taken at the shapes that the file records, and priced by their
  // bytes.
  bool allow_custom_ops = false;
  Names custom_types;  // In compiled firmware, the application runs the operators of these types.
  bool allow_precompiled = false;  // A file that Vela has compiled is taken, for its memory alone.

  InputFiles files;  // The model, and each file that it names, is read through this.
};

}  // namespace spillway::inline graph
