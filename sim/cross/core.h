// The core of a platform that runs programs, and how a compiler is told about it.
#pragma once

#include <string>

#include "models/spec/load.h"
#include "models/timing/engine/core/design.h"

namespace spillway::cross {

// The position of the platform's first core among its engines, or -1.
int first_core(const Platform& platform);

// Rejects, by name, a platform whose first core the simulator lacks. The other arguments are those
// with which the platform was loaded.
void check_core(const Platform& platform, const std::string& name_or_path,
                const PlatformOptions& options);

// These two need a platform that has passed `check_core`.
const CoreDesign& design_of(const Platform& platform);
Names core_flags(const Platform& platform);

}  // namespace spillway::cross
