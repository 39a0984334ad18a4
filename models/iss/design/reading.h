// Reads a part of kind `cycle_table`.
#pragma once

#include "models/iss/design/cycle_table.h"
#include "support/formats/yaml.h"

namespace spillway::iss {

CycleTable read_cycle_table(const YamlNode& node);

}  // namespace spillway::iss
