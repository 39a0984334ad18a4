// The parts that the layers which move data share. Their kernels are in runtime/kernels/moves.
#pragma once

#include <optional>
#include <vector>

#include "planner/firmware/layers/layer.h"

namespace spillway::firmware {

// An input and an output of an operator, by their positions.
struct MoveEnds {
  int input = 0;
  int output = 0;
};

// Whether the elements' bytes change on their way. It says so too if scales that are not yet known
// may turn out to differ.
bool changes_elements(const Graph& graph, const Operator& op, MoveEnds ends = {});

// Copies the elements that the footprint names, and converts them if need be.
KernelUse move_use(const Graph& graph, const Operator& op, Footprint footprint,
                   std::optional<Box> domain = {}, MoveEnds ends = {});

// Moves the part of `domain` that `footprint` finds within the input, and pads the rest of it. The
// footprint's steps must be positive.
void add_padded_move(const Graph& graph, const Operator& op, const Footprint& footprint, Box domain,
                     Layer& layer);

// An spw_stored_t. It rejects a type that moves do not convert, even if the scale is not yet known.
Words storage_words(const Tensor& tensor);

// Each of these gives the layer of one operator.
using MoveLayer = Layer(const Graph& graph, const Operator& op);
MoveLayer pad_layer;
MoveLayer space_to_blocks_layer;
MoveLayer blocks_to_space_layer;
MoveLayer reshape_layer;
MoveLayer tile_layer;
MoveLayer gather_layer;
MoveLayer gather_nd_layer;
MoveLayer resize_layer;

}  // namespace spillway::firmware
