// Reads the section .ARM.attributes, in which a compiler says what its code needs of a core.
#pragma once

#include <string_view>

#include "models/iss/program/program.h"

namespace spillway::iss {

// Rejects by name an architecture or an extension that we do not simulate.
Needs needs_from_attributes(std::string_view section);

}  // namespace spillway::iss
