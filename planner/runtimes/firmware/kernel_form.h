// Works out from an operator's layer what the formulas need to know of its kernel.
#pragma once

#include "planner/firmware/layers/layer.h"
#include "workloads/graph/kernel_name.h"

namespace spillway::runtimes {

KernelForm kernel_form_of(const Graph& graph, const Operator& op, const firmware::Layer& layer);

}  // namespace spillway::runtimes
