// Works out the addresses, strides and rings with which a kernel sees one tile. A kernel has three
// axes and allows for few rings, so a tile may take several calls.
#pragma once

#include <optional>
#include <vector>

#include "planner/firmware/calls/call.h"
#include "planner/firmware/layers/layer.h"
#include "planner/plan/plan.h"

namespace spillway::firmware {

// An operand, and the buffer in which a command finds it.
struct View {
  const Tensor* tensor = nullptr;
  int place = Call::fast;
  Bytes offset;
  Box held;       // The buffer's first index along each axis, and as many as it holds at once.
  Shape strides;  // In bytes.
  int ring_axis = no_axis;

  // These are as in a `KernelInput`.
  Footprint footprint;
  std::optional<Axes> axes;
  bool slides = false;
};

// With `no_buffer`, it is a view of the whole tensor outside the chip. Its footprint is one to one.
View view_of(const Graph& graph, const Plan& plan, TensorId tensor, BufferId buffer);

struct Tile {
  // A region of the first view's tensor. For partial sums, one more axis follows with the part.
  Box space;
  Traversal traversal = Traversal::elements;
  Axes axes = no_axes;
  std::vector<View> views;
  bool is_transfer = false;  // The channels are then a run of bytes in each view.
};

// Each call is `common`, with the fields and places of a part of the tile filled in.
void add_tile_calls(const Tile& tile, const Call& common, std::vector<Call>& calls);

}  // namespace spillway::firmware
