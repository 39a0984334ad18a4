// The cost model of an NPU: an array of multipliers with a vector unit beside it. A product larger
// than the array is done in folds. The cycles of the three systolic dataflows are analytical, and
// agree with SCALE-Sim's.
#pragma once

#include <map>

#include "models/timing/engine/job.h"
#include "models/timing/keys.h"

namespace spillway::inline hw {

enum class Dataflow {
  output_stationary,
  weight_stationary,
  input_stationary,
  broadcast,
  streaming
};

// The zeros that an array does not multiply.
struct ZeroSkipping {
  // With structured sparsity, it takes only `kept` of each `group` weights. Both are zero without.
  int64_t kept = 0;
  int64_t group = 0;
  bool of_weights = false;  // It skips zeros wherever they lie in the weights.
  bool of_activations = false;
  double max_speedup = 0;  // This limits those two. Zero means no limit.

  [[nodiscard]] bool exists() const { return group > 0 || of_weights || of_activations; }
};

// A unit between an NPU's port and its local buffer, which decompresses weights as they arrive.
struct WeightDecoder {
  enum class Codec { stated, huffman, lz4 };

  double bytes_per_cycle = 0;  // It puts out this many. Zero means that there is no decoder.
  Codec codec = Codec::stated;
  double ratio = 1;  // It counts only if it is stated. A codec's ratio is measured on the weights.

  [[nodiscard]] bool exists() const { return bytes_per_cycle > 0; }
  bool operator==(const WeightDecoder&) const = default;
};

// Half of the local buffer holds operands that are used again, and the other half holds partial
// sums.
struct NpuSpec {
  std::string accelerator;  // The NPU as its compiler names it, if that matters.
  int64_t rows = 1;
  int64_t cols = 1;
  Dataflow dataflow = Dataflow::output_stationary;
  // With `broadcast`, each cell sums `depth` channels a cycle, and nothing fills or drains.
  int64_t depth = 1;
  int64_t patch_width = 1;       // The rows are a patch of pixels, this many across.
  int64_t step_group = 1;        // Taps, or else slices of channels, are taken this many together.
  double weights_per_cycle = 0;  // The array loads at most this many. Zero means no limit.
  double utilisation = 1;  // The share of cycles in which the array is not waiting for its feeders.
  std::map<DataType, double> cycles_per_mac;  // Its keys are the types that the NPU supports.
  Names operators;
  Bytes local_buffer;
  bool keeps_operands = true;  // If not, both operands are fetched again for each block of sums.
  Bytes block;                 // This much is fetched while the block before is computed.
  double vector_lanes = 1;
  double pooling_lanes = 1;    // Values a cycle that pools and reductions take in.
  double special_lanes = 1;    // Exponentials, roots and divisions a cycle, outside tables.
  double depthwise_lanes = 0;  // MACs a cycle of a unit for depthwise layers, if it has one.
  // The simple operations for each result, by the operator's type or for every `lookup`.
  std::map<std::string, double> vector_ops;
  Cycles setup_cycles;
  ZeroSkipping sparsity;
  WeightDecoder decoder;

  // Returns the cycles of one product of (m x k) by (k x n), filling and draining included, if each
  // cell does one MAC a cycle.
  [[nodiscard]] Cycles array_cycles(int64_t m, int64_t n, int64_t k) const;
  [[nodiscard]] Job job_for(const KernelCall& call) const;
  [[nodiscard]] double peak_macs_per_cycle(DataType type) const;
  [[nodiscard]] std::string description() const;
};

NpuSpec read_npu(const Keys& keys, const Names& known_operators);

}  // namespace spillway::inline hw
