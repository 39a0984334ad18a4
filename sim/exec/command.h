// The command `exec`, which runs a bare-metal program on a platform's simulated core.
#pragma once

#include "sim/options/command.h"

namespace spillway::exec {

options::Command exec_command();

}  // namespace spillway::exec
