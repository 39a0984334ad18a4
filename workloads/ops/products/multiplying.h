// The multiply-accumulate loops that convolutions and matrix products share, and the step that
// turns their sums into outputs. --verify spends most of its time here.
#pragma once

#include <memory>

#include "workloads/ops/kernel/kernel_context.h"
#include "workloads/ops/products/channel_results.h"

namespace spillway::ops {

// The axis on which a product's output channels lie, in the output and in the second operand.
struct Channels {
  int output_axis = no_axis;
  int weight_axis = no_axis;
};

// Adds products of a tile's first two inputs into sums, a row of the output at a time.
class RowAdder {
 public:
  struct Term {
    int64_t left = 0;   // An offset in the first input's slice.
    int64_t right = 0;  // The offset of the term's first weight, among the packed ones.
  };
  // Columns that multiply the same elements.
  struct Group {
    Range columns;
    int64_t left = 0;
  };
  struct Layout {
    Shape packing;  // The offset in the slice of each packed weight. Columns are innermost.
    Shape columns;  // The offset of each column among the sums.
    std::vector<Group> groups;
    int64_t depth = 0;  // The terms in one product, including those that fall in the padding.
  };

  virtual ~RowAdder() = default;

  // Terms are added in their order, so float sums do not depend on where parts end.
  virtual void add(double* row, const std::vector<Term>& terms, Term start) = 0;
};

std::unique_ptr<RowAdder> make_row_adder(const Tile& tile, Channels channels,
                                         RowAdder::Layout layout);

// Makes the adder that fills in a tile's `MatrixCapture`. The factors are the stored values less
// their zero points.
std::unique_ptr<RowAdder> make_capturing_adder(const Tile& tile, const Values& left_factors,
                                               const Values& right_factors,
                                               RowAdder::Layout layout);

// Returns a kernel that lacks only `accumulate`. Its `finish` scales each sum, adds the further
// inputs, and applies the attributes `gain`, `bias_gain` and `offset`.
KernelImpl product_kernel(const KernelContext& context, Channels channels, int64_t extent);

}  // namespace spillway::ops
