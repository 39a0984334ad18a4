// What firmware needs to know of one operator: which of the runtime's kernels run it, with which
// parameters, and how they see its operands. runtime/core/spw_call.h has the kernels' side of this.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "planner/firmware/layers/block.h"
#include "workloads/graph/graph.h"

namespace spillway::firmware {

using Words = std::vector<std::int32_t>;

// A kernel's own structure. Planning needs only its size. Its values need every tensor's scale,
// which a built-in network or --dtype has only after an inference, so they are made later. Nothing
// else in a `Layer` may depend on what `make` finds.
struct Parameters {
  int64_t size = 0;  // In words.
  std::function<Words(const Graph& with_scales)> make;
};

Parameters fixed_parameters(Words words);

// The axes of a tensor that a kernel sees as rows, columns and channels. Any may be `no_axis`.
using Axes = std::array<int, 3>;
inline constexpr Axes no_axes{no_axis, no_axis, no_axis};

// How a tile's axes become a call's rows, columns and channels. Axes that are left over are taken
// an index at a time, in calls of their own.
enum class Traversal {
  // The kernel's `axes` name them, and a call says where its tile starts along each.
  fixed,
  // Only the channels are named. The kernel treats all pixels alike, so the other axes are joined
  // or swapped as suits each tile. A call says only where its channels start.
  pixels,
  // The kernel treats all elements alike, so any axes may be joined.
  elements,
  // There is one call, whose views say only where each operand starts.
  whole,
};

struct KernelInput {
  int position = 0;     // Its place among the operator's inputs.
  Footprint footprint;  // What a region of the kernel's output needs of it.
  // The input's own axes, whose strides the view then has. Without them, the view has the strides
  // that the footprint gives it along the call's axes, steps included, and 0 where it does not
  // move. Under `pixels` and `elements`, an input that moves with a joined axis must have none.
  std::optional<Axes> axes;
  // A window slides over it, and the kernel allows for a ring of columns as well as one of rows.
  bool slides = false;
};

// One kernel's share in an operator. A concatenation, for example, has one for each input.
struct KernelUse {
  std::string kernel;
  // The kernels for partial sums, if there are any. They get the same parameters. The inputs are
  // then cut as the operator's `Accumulation` says.
  std::string accumulate;
  std::string finish;
  Parameters parameters;

  int output = 0;             // The position of the output that it writes.
  std::optional<Box> domain;  // It writes only this part of that output.
  Traversal traversal = Traversal::elements;
  Axes axes = no_axes;
  int64_t depth = 0;                // The `depth` of a call that takes the whole sum.
  std::vector<KernelInput> inputs;  // There are at most two.
  // If it is set, it says where each element of a region comes from, and the one input's footprint
  // does not. The kernel must treat all elements alike.
  std::function<std::vector<Block>(const Box& region)> blocks;
};

// A constant that is no kernel's input is folded into the parameters, and is not stored.
struct Layer {
  std::vector<KernelUse> uses;
  // By the position of a constant input, the axis that must be stored innermost.
  std::map<int, int> innermost_axes;
  // The scratch that the kernels need for a tile or for a part of a sum, on any core.
  std::function<Bytes(const Work&)> scratch;
};

// Rejects, with a clause that says why, an operator that no kernel can run. A view that cannot
// share its input's buffer is a move.
Layer layer_of(const Graph& graph, const Operator& op);

}  // namespace spillway::firmware
