// The interface between an operator's kernel and the `Kernel` that drives it. A kernel is the
// reference arithmetic with which --verify checks plans. It computes on doubles, and is not fast.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "models/work/matrices.h"
#include "workloads/graph/attribute_keys.h"
#include "workloads/graph/graph.h"
#include "workloads/graph/values/tensor_slice.h"

namespace spillway::ops {

// An operator with its operands, as its kernel sees them.
struct KernelContext {
  Operator op;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  DataType arithmetic = DataType::float32;
  bool is_tflite = false;
  // The kernel follows TFLite's arithmetic from scaled integers to integers.
  bool is_fixed_point = false;

  [[nodiscard]] const Tensor& output() const { return outputs.front(); }
  template <class Type, class Given = Type>
  [[nodiscard]] Type get(Key<Type> key, Given fallback = {}) const {
    return op.attributes.get(key, std::move(fallback));
  }
  // The axis of the first input that an attribute names.
  [[nodiscard]] int axis(Key<int64_t> key, int64_t fallback = 0) const;
  // The axes of the first input that the attribute `axes` names, in rising order.
  [[nodiscard]] std::vector<int> axes() const;

  // The type of each word of a sum.
  [[nodiscard]] DataType word(bool holds_integers) const;

  // Applies the fused activation to real results, and rounds them as the first output stores them.
  [[nodiscard]] TensorSlice stored(TensorSlice real) const;
  // The range of stored values that the fused activation lets through, for a fixed-point kernel.
  [[nodiscard]] Limits stored_limits() const;
  [[nodiscard]] Limits stored_limits(Limits real) const;

  void require_inputs(int min, int max) const;
  // Rejects fixed-point operands that are not int16 or 8-bit with one scale, among the first
  // `count` inputs and the output.
  void require_8_or_16_bits(int count = 1) const;
  void refuse_fixed_point() const;
  void check_activation() const;
};

// Collects a tile's products for a systolic array, in place of summing them.
struct MatrixCapture {
  MatrixJob job;
  const double* sums = nullptr;  // The start of the tile's sums, from which places are counted.
  bool splits_columns = false;   // Each column is a product of its own.
};

// Says how an array would requantise integer sums, with a rescale for each. The result may differ
// from that of `finish`.
struct Rescaling {
  Requantisation requantisation;
  std::vector<Rescale> rescales;
};

// A region of the output to compute, with the slices of the inputs that it needs.
struct Tile {
  const KernelContext& context;
  Box region;
  std::vector<TensorSlice> inputs;   // They hold stored values; `real` scales one.
  MatrixCapture* capture = nullptr;  // If set, products are written down there instead of summed.

  [[nodiscard]] TensorSlice real(int position = 0) const;
  // These give an input's value for each element of the region. The first broadcasts as NumPy does,
  // and the second takes a vector that runs along one axis of the region.
  [[nodiscard]] Values broadcast(int position, const TensorSlice& slice) const;
  [[nodiscard]] Values along(int axis, const TensorSlice& slice) const;
};

// An operator's kernel. It has `compute`, or `accumulate` and `finish`, or all three.
struct KernelImpl {
  std::function<std::vector<TensorSlice>(const Tile&)> compute;
  // Sums lie in the region's order, `words` to each, and are zero before the first part.
  std::function<void(const Tile&, Range part, Values& sums)> accumulate;
  std::function<TensorSlice(const Tile&, const Values& sums)> finish;
  int64_t extent = 1;  // The length of the axis that is cut into parts.
  DataType word = DataType::float32;
  int64_t words = 1;
  // Only an operator that defers its division has this. It updates `online_words` for each row.
  std::function<TensorSlice(const Tile&, Values& statistics)> exponentiate;
  // Only a sum of products has this. It takes the same inputs as `finish`.
  std::function<std::optional<Rescaling>(const Tile&)> rescaling;
};

KernelImpl one_output(std::function<TensorSlice(const Tile&)> compute);

// Rejects an operator that it cannot compute faithfully, or else returns its kernel.
using KernelFactory = std::function<KernelImpl(const KernelContext&)>;

}  // namespace spillway::ops
