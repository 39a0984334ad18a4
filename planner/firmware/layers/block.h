// Some moves have no footprint that says where each element comes from. A reshape, for example, may
// spread one axis of its output over several of its input. They cut each tile into blocks instead.
#pragma once

#include <vector>

#include "workloads/graph/tensor.h"

namespace spillway::firmware {

// Elements that lie evenly in both the output and the input.
struct Block {
  // How a tensor's index moves from one element to the next. The distance is never negative.
  struct Step {
    int axis = no_axis;
    int64_t distance = 0;
  };
  struct Run {
    int64_t extent = 1;
    Step output;
    Step input;
  };

  Shape output_start;
  Shape input_start;
  std::vector<Run> runs;  // The block has an element for each way of choosing a place in each run.
};

}  // namespace spillway::firmware
