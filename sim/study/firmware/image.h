// Builds a plan's firmware, and lays it out in a platform's memories. The pools and the weights lie
// where the formulas have them, and the code and the stack take what room is left.
#pragma once

#include <optional>
#include <vector>

#include "models/iss/program/program.h"
#include "planner/analysis/failure.h"
#include "planner/plan/plan.h"
#include "sim/cross/compiler.h"

namespace spillway::study {

struct Image {
  Platform platform;  // A memory that grows has grown, to hold the code and the stack.
  iss::Program program;
  std::vector<CommandId> call_commands;  // The command that each call of the table is part of.
  std::optional<int> dma;                // The copy hooks drive this engine.
  Bytes code;
  Bytes stack_room;
  std::string code_memory;
  std::string stack_memory;
  std::vector<planner::Failure> failures;  // The program cannot be run if there are any.
};

// Every tensor of the graph must have its scale. The program runs `frames` inferences.
Image image_of(const Graph& graph, const Platform& platform, const Plan& plan, int frames,
               const cross::Compiler& compiler);

}  // namespace spillway::study
