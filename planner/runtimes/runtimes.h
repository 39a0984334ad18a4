// The models of real runtimes' memory. Each is a function from a graph to a `Deployment`, with one
// line of the table in runtimes.cpp.
#pragma once

#include "planner/runtimes/deployment.h"

namespace spillway::runtimes {

std::vector<ArenaModel> arena_models();

Deployment deploy(const ArenaModel& model, const Graph& graph, const RuntimeTarget& target);

using DeployFunction = Deployment(const Graph& graph, const RuntimeTarget& target);

DeployFunction deploy_with_tflm, deploy_with_vela, deploy_with_x_cube_ai, deploy_with_neural_art,
    deploy_with_microtvm, deploy_with_esp_dl, deploy_with_tigris, deploy_as_firmware;

}  // namespace spillway::runtimes
