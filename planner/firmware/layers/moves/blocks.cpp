#include "planner/firmware/layers/moves/blocks.h"

#include "planner/firmware/layers/moves/moving.h"
#include "workloads/graph/values/tensor_slice.h"

namespace spillway::firmware {

Blocks::Blocks(int output_rank, int input_rank) {
  blocks_.push_back({Shape(output_rank), Shape(input_rank)});
}

// From each number, the next block takes as many of the lower digits whole as it can, and a range
// of the digit above them.
void Blocks::spread(int axis, Range range, const std::vector<Digit>& digits, int64_t offset) {
  std::vector<Block> spread;
  for (int64_t index = range.begin; index < range.end;) {
    std::vector<Block::Run> runs;
    std::vector<Block::Step> shifts;
    int64_t number = index + offset;
    int64_t taken = 1;
    bool can_grow = true;
    for (auto digit = digits.rbegin(); digit != digits.rend(); number /= digit++->radix) {
      const int64_t value = number % digit->radix;
      shifts.push_back({digit->input.axis, value * digit->input.distance});
      const int64_t extent = std::min(digit->radix - value, (range.end - index) / taken);
      if (can_grow && extent > 1) {
        runs.push_back({extent, Block::Step{axis, taken}, digit->input});
        taken *= extent;
      }
      can_grow = can_grow && extent == digit->radix;
    }
    for (Block block : blocks_) {
      block.output_start[axis] += index;
      for (const Block::Step& shift : shifts) {
        if (shift.axis != no_axis) {
          block.input_start[shift.axis] += shift.distance;
        }
      }
      block.runs.insert(block.runs.end(), runs.begin(), runs.end());
      spread.push_back(std::move(block));
    }
    index += taken;
  }
  blocks_ = std::move(spread);
}

void Blocks::follow(int axis, Range range, int input_axis) {
  spread(axis, range, {{range.end, {input_axis, 1}}});
}

void Blocks::for_each_place(const Box& part,
                            const std::function<void(const Shape&, Blocks&)>& cut) {
  std::vector<Block> all;
  for_each_index(part, [&](const Shape& place) {
    Blocks moved = *this;
    for (Block& block : moved.blocks_) {
      std::ranges::transform(block.output_start, place, block.output_start.begin(), std::plus{});
    }
    cut(place, moved);
    std::ranges::move(moved.blocks_, std::back_inserter(all));
  });
  blocks_ = std::move(all);
}

void Blocks::shift_input(int axis, int64_t distance) {
  for (Block& block : blocks_) {
    block.input_start[axis] += distance;
  }
}

Layer layer_in_blocks(const Graph& graph, const Operator& op, BlockCutter cut) {
  KernelUse use = move_use(graph, op, op.rules.inputs.front());
  const int input_rank = graph.tensors[op.inputs.front()].rank();
  use.blocks = [cut = std::move(cut), input_rank](const Box& region) {
    Blocks blocks{size_of(region), input_rank};
    cut(region, blocks);
    return std::move(blocks).list();
  };
  return {{std::move(use)}};
}

}  // namespace spillway::firmware
