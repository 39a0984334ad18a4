// The description of a runtime, which is the software that runs a model on a chip, and the reading
// of it from YAML.
#pragma once

#include "models/work/runtime_target.h"
#include "support/formats/yaml.h"

namespace spillway::inline hw {

// Says when a network of higher priority may take an engine from another: between commands, or only
// between inferences.
enum class Preemption { commands, inferences };

inline const Names preemption_names{"commands", "inferences"};

struct RuntimeSpec {
  std::string name;
  std::string planner;       // This planner behaves as the runtime does.
  Duration invoke_time;      // This overhead is paid once for each inference.
  bool shares_rows = false;  // All the cores share each operator, even under a baseline planner.
  // It can keep several engines at work on different operators. Most run one operator at a time.
  bool overlaps_operators = false;
  // The inputs of a concatenation are written straight into its output.
  bool joins_in_place = false;
  // The types of operator that run inside the pass of a convolution or a dense layer.
  Names fuses;
  Names omissions;  // These are the lines of the runtime's `not_modelled`.

  // If this is set, the fast pool is the runtime's whole arena. Otherwise the pools hold tensors
  // only.
  std::optional<ArenaModel> arena;
  int release = 0;
  double arena_error = 0;  // This is the known error of our figure for the arena, as a fraction.
  Bytes code;              // The runtime takes this much of the chip's flash.
  Bytes stack;  // The runtime takes this much SRAM outside the arena, including its static data.
  // The runtime copies the weights from flash to RAM when it loads the model.
  bool copies_weights = false;
  // The arena is in external RAM, if there is any, unless the user sizes it for SRAM.
  bool prefers_external_ram = false;
  // An arena that outgrows its first memory keeps its start there, and only the rest moves out.
  bool spreads_arena = false;
  Preemption preemption = Preemption::commands;
  // Each network keeps tensors of its own, even if it never runs at the same time as another.
  bool keeps_arenas_apart = false;

  // Returns the planner under which the runtime places every tensor itself. The name is empty if
  // the runtime leaves that to our planners.
  [[nodiscard]] std::string_view own_planner() const { return arena ? arena->own_planner : ""; }
  [[nodiscard]] bool is_firmware() const { return arena && arena->is_firmware; }
};

// The runtime that describes the firmware of `spillway compile`.
inline constexpr std::string_view firmware_runtime = "spillway";

// A runtime that is loaded from a file takes the file's name, up to the first dot.
std::string runtime_name(const std::string& name_or_path);

// Rejects an entry of `runtimes` that names no known runtime and defines no new one.
void check_runtime_entries(const YamlNode& document, Names in_use);

// Returns the keys of the runtime that `reference` names. The platform's entry in `runtimes` is
// merged over the runtime's part.
YamlNode runtime_node(const YamlNode& reference, const YamlNode& document, const InputFiles& files);

RuntimeSpec read_runtime(const YamlNode& runtime, const Names& known_planners,
                         const std::vector<ArenaModel>& known_arenas);

bool drives(const YamlNode& runtime, const YamlNode& npu);

// Returns the node that names the runtime's kernel library for this core, or null if the runtime
// leaves the choice to the core.
const YamlNode* kernels_for(const YamlNode& runtime, const YamlNode& core);

Names built_in_runtimes();

}  // namespace spillway::inline hw
