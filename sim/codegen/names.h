// Says which names a compiled model may have. The name starts its files, types and functions.
#pragma once

#include <string>

namespace spillway::codegen {

// Rejects a name that is no C identifier, or that would clash with C, C++ or the runtime.
void check_name(const std::string& name);

}  // namespace spillway::codegen
