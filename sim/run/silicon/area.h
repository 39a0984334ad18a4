// What reports say of the chip as silicon: its technology, operating point, area and leakage.
#pragma once

#include "models/spec/platform.h"
#include "support/formats/json.h"

namespace spillway::run {

// Returns the keys that these add to the result's `platform`.
Json silicon_json(const Platform& platform);

// The text is empty for a chip of which no area is known, unless it has an operating point.
std::string area_section(const Platform& platform);

}  // namespace spillway::run
