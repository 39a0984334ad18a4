#include "planner/runtimes/runtimes.h"

namespace spillway::runtimes {
namespace {

struct RuntimeRow : ArenaModel {
  DeployFunction* deploy;
};

const std::vector<RuntimeRow>& runtime_table() {
  static const std::vector<RuntimeRow> table{
      {{.name = "tflm", .own_planner = "untiled", .is_tflm = true}, deploy_with_tflm},
      {{.name = "vela", .own_planner = cascades_planner, .loads_precompiled = true},
       deploy_with_vela},
      {{.name = "x-cube-ai", .own_planner = "untiled"}, deploy_with_x_cube_ai},
      {{.name = "neural-art", .own_planner = "untiled"}, deploy_with_neural_art},
      {{.name = "microtvm", .own_planner = "untiled"}, deploy_with_microtvm},
      {{.name = "esp-dl", .own_planner = "untiled"}, deploy_with_esp_dl},
      {{.name = "tigris"}, deploy_with_tigris},
      {{.name = "spillway", .is_firmware = true}, deploy_as_firmware},
  };
  return table;
}

}  // namespace

std::vector<ArenaModel> arena_models() {
  return {runtime_table().begin(), runtime_table().end()};
}

Deployment deploy(const ArenaModel& model, const Graph& graph, const RuntimeTarget& target) {
  return runtime_table().at(index_named(runtime_table(), model.name)).deploy(graph, target);
}

}  // namespace spillway::runtimes
