// Describes a model to the application, in its header: its inputs, its outputs and its layers.
#pragma once

#include "planner/plan/plan.h"
#include "sim/codegen/c_text.h"

namespace spillway::codegen {

// The fields of the header's template that come from the graph, which must have its scales.
Fields interface_fields(const Graph& graph, const Plan& plan, const std::string& name);

// Whether an input still holds its values when an inference ends.
bool survives_a_run(const Plan& plan, int input);

}  // namespace spillway::codegen
