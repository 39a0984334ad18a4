// Builds the blocks of a tile, from what each axis of the output contributes to them.
#pragma once

#include <functional>
#include <vector>

#include "planner/firmware/layers/layer.h"

namespace spillway::firmware {

// An index along an axis of the output is read as a number whose digits each move the input along
// an axis, as hours, minutes and seconds make up a time.
struct Digit {
  int64_t radix = 1;
  Block::Step input;
};

class Blocks {
 public:
  // There is one element, at the start of both tensors.
  Blocks(int output_rank, int input_rank);

  // Spreads the blocks over a range of an axis of the output. Index i of it stands for the number
  // i + `offset`. The most significant digit comes first.
  void spread(int axis, Range range, const std::vector<Digit>& digits, int64_t offset = 0);
  // Spreads the blocks over a range along which the input moves alike.
  void follow(int axis, Range range, int input_axis);

  // Replaces each block with those that `cut` makes of it for each index of a part of the output.
  // `cut` is given the block with its output already moved to that index.
  void for_each_place(const Box& part, const std::function<void(const Shape&, Blocks&)>& cut);
  void shift_input(int axis, int64_t distance);

  [[nodiscard]] std::vector<Block> list() && { return std::move(blocks_); }

 private:
  std::vector<Block> blocks_;
};

using BlockCutter = std::function<void(const Box& region, Blocks& blocks)>;

// The layer of a move from the first input, whose tiles `cut` turns into blocks.
Layer layer_in_blocks(const Graph& graph, const Operator& op, BlockCutter cut);

}  // namespace spillway::firmware
