// Turns a checked plan into the data that the C runtime executes.
#pragma once

#include <string>
#include <vector>

#include "planner/firmware/layers/layer.h"
#include "planner/plan/plan.h"

namespace spillway::firmware {

// All but the values of the weights and the parameters, which planning does not need.
struct Program {
  Names kernels;  // The C functions that the table calls by number.
  std::string table;
  int64_t first_item = 0;              // The table's templates come before this offset.
  std::vector<Parameters> parameters;  // They lie one after another.
  int64_t calls = 0;                   // The calls in one inference, copies included.
  int64_t copies = 0;
  std::vector<CommandId> call_commands;  // The command that each of those calls is part of.

  [[nodiscard]] Bytes parameter_bytes() const;
};

// Rejects a plan that the runtime cannot execute, such as one with frames in flight.
Program program_of(const Graph& graph, const Plan& plan);

// These take a copy of the plan's graph in which every tensor has its scale.
Words parameter_words(const Graph& with_scales, const Program& program);
// The weights pool, as the plan lays it out.
std::string weights_image(const Graph& with_scales, const Plan& plan);

}  // namespace spillway::firmware
