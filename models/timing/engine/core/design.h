// What the instruction-set simulator must know of a core: which instructions it has, and what they
// cost. A core's part gives its `architecture`, and names a part of kind `cycle_table`.
#pragma once

#include <memory>
#include <string>

#include "models/iss/design/cycle_table.h"
#include "models/iss/design/features.h"
#include "support/formats/yaml.h"

namespace spillway::inline hw {

struct CoreDesign {
  iss::Features features;
  iss::CycleTable table;
  // The core whose table this is or extends, such as cortex-m4. It is one of `pipeline_names()`.
  std::string pipeline;
  iss::CycleTable usual_table;  // That core's own table, before any changes.
  bool is_approximate = false;  // The table's cycles are only a guide.
  Names caveats;                // Whole clauses, for the reports of a run on this core.
};

// The cores that have a built-in table, which is named after them with `-cycles`.
const Names& pipeline_names();

// The keys of a core that `read_core_design` reads.
const Names& core_design_keys();

// Returns null for a core that names no `cycle_table`, or whose `instruction_set` is not Arm's.
std::shared_ptr<const CoreDesign> read_core_design(const YamlNode& core, const InputFiles& files);

}  // namespace spillway::inline hw
