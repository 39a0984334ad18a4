// The command `compile`, which plans a model for the runtime `spillway` and writes its firmware.
#pragma once

#include "sim/options/command.h"

namespace spillway::compile {

options::Command compile_command();

}  // namespace spillway::compile
