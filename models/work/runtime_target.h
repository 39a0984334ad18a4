// The facts about a chip on which a real runtime's use of memory depends.
#pragma once

#include <optional>
#include <string>

#include "support/text.h"
#include "support/units.h"

namespace spillway::inline work {

// The name of Vela's way of planning. Unlike `untiled`, no planner of ours goes by this name.
inline constexpr std::string_view cascades_planner = "cascades";

// The traits of a real runtime whose use of memory is modelled. planner/runtimes has the table.
struct ArenaModel {
  std::string name;  // The value of `arena` in a runtime's file.
  // The planner under which the runtime places every tensor itself. It is empty if ours do that.
  std::string_view own_planner;
  bool loads_precompiled = false;  // It takes a model that has already been compiled for the NPU.
  // It is the firmware that `spillway compile` writes, which executes our own plans.
  bool is_firmware = false;
  bool is_tflm = false;  // It is TensorFlow Lite Micro.
};

// The real library that a core's kernels are, which decides how much scratch they ask for.
enum class KernelFamily { reference, cmsis_nn_dsp, cmsis_nn_mve, esp_nn, esp_nn_p4 };

inline bool is_esp_nn(KernelFamily family) {
  return family == KernelFamily::esp_nn || family == KernelFamily::esp_nn_p4;
}

struct RuntimeTarget {
  KernelFamily kernels = KernelFamily::reference;
  Bytes pointer{4};
  // The NPU as its compiler names it, such as ethos-u55-256. It is empty if there is none.
  std::string accelerator;
  std::optional<Bytes> arena;  // A compiler that trades memory for time may use this much.
  Names fuses;                 // The runtime's key of that name.
  int release = 0;             // The runtime's major version, if versions differ in memory.
};

}  // namespace spillway::inline work
