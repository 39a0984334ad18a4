// Runs an operator's kernel on tiles, for --verify and for constant folding.
#pragma once

#include "workloads/ops/kernel/kernel_context.h"

namespace spillway::ops {

// Computes regions of one operator's output from just the regions of its inputs that they need.
// Any way of cutting the work into tiles, or into parts taken in order, gives the same bits.
//
// `inputs` has a slice of stored values for each input, empty where nothing is needed. Reading
// outside one means that a footprint is wrong, and throws std::logic_error.
class Kernel {
 public:
  // Both constructors reject, by name, an operator that cannot be computed faithfully.
  Kernel(const Graph& graph, const Operator& op);
  Kernel(const Operator& op, std::vector<Tensor> inputs, std::vector<Tensor> outputs,
         DataType arithmetic);

  [[nodiscard]] const KernelContext& context() const { return context_; }

  // If `multiplied` is given, a systolic array's results take the place of the kernel's own
  // products.
  [[nodiscard]] std::vector<TensorSlice> compute(const Box& region, std::vector<TensorSlice> inputs,
                                                 const MatrixJob* multiplied = nullptr) const;

  // Returns the products of a `compute`, or with `part` those of an `accumulate`, if they are 8-bit
  // ones of this shape. The array is asked to requantise where that gives the same bits as this
  // kernel would.
  [[nodiscard]] std::optional<MatrixJob> as_matrices(const Box& region, std::optional<Range> part,
                                                     std::vector<TensorSlice> inputs,
                                                     const ProductShape& shape) const;

  // The running sums for a region of the output, in as many bytes as `sums_size` says.
  struct Sums {
    Box region;
    std::string bytes;
  };

  // A part that begins at 0 starts the region's sums afresh.
  void accumulate(const Box& region, Range part, std::vector<TensorSlice> inputs, Sums& sums,
                  const MatrixJob* multiplied = nullptr) const;
  [[nodiscard]] TensorSlice finish(const Box& region, std::vector<TensorSlice> inputs,
                                   const Sums& sums) const;

  // The two halves of an online softmax, which alone does not give the same bits as `compute`. The
  // softmax takes the next block of its rows into their statistics, and returns it unnormalised.
  [[nodiscard]] TensorSlice exponentiate(const Box& region, std::vector<TensorSlice> inputs,
                                         Sums& statistics) const;
  // The product multiplies each sum by the latest factor of the row of `input` that it draws on, or
  // at the end divides it by that row's total.
  void rescale(int input, const Sums& statistics, bool is_end, Sums& sums) const;

 private:
  [[nodiscard]] Tile tile_of(const Box& region, std::vector<TensorSlice> inputs) const;
  void add_requantisation(const Tile& tile, MatrixJob& job) const;
  [[nodiscard]] Box one_sum_each(Box region) const;
  [[nodiscard]] Shape places_in(const Sums& sums, const Box& region) const;
  [[nodiscard]] Values load(const Sums& sums, const Shape& places) const;

  KernelContext context_;
  KernelImpl impl_;
};

}  // namespace spillway::ops
