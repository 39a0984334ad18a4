// Loads a platform from YAML. It merges the files and the settings, reads each part, and places the
// pools in the memories.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "models/spec/platform.h"
#include "support/files/inputs.h"

namespace spillway::inline hw {

struct PoolSize {
  Bytes size;
  std::string source;   // Errors name this flag or file as the origin of the size.
  bool yields = false;  // If the memory has less room, the pool shrinks to fit.
};

// Room in one memory that belongs to the other networks of a scenario.
struct TakenRoom {
  std::string memory;
  std::optional<PoolKind> pool;  // It comes out of this pool's size too, if it has one.
  Bytes size;
};

struct PlatformOptions {
  Names settings;       // Each is KEY=VALUE, and they are applied in order.
  std::string runtime;  // If this is empty, the platform's own runtime is used.
  // A real chip with no NPU gets `firmware_runtime`, unless these options name another.
  bool prefers_firmware = false;
  // These sizes override the files and the settings. A slow pool of size zero means no slow pool.
  ByPool<std::optional<PoolSize>> pool_sizes;
  // Keeps the fast pool in the first memory of its list, even if the untiled model does not fit
  // there.
  bool stays_in_first_memory = false;
  Bytes reserved_ram;  // The application keeps this much of the fast pool's memory.
  Bytes reserved_flash;
  std::vector<TakenRoom> taken;
  // Returns the runtime's overheads for the model. The loader calls it once the engines and the
  // runtime are known, and before it places any pools.
  std::function<Overheads(const Platform&)> overheads_of;
  Bytes activation_bytes;  // This is the peak of the live activations, with no tiling.
  InputFiles files;  // The loader reads the platform, and each file that it names, through this.

  // These lists validate the names in a platform. If a list is empty, its names are not checked.
  Names known_operators;  // An engine may list these operator types.
  Names known_planners;   // A runtime may name these planners.
  std::vector<ArenaModel> known_arenas;
  // Rejects a faulty `imports` section, whose keys the loader does not know.
  std::function<void(const YamlNode&)> check_imports;
};

// Thrown when the pools need more memory than a real chip has, although each key and value is
// valid.
class TooSmall : public InputError {
 public:
  using InputError::InputError;
};

Platform load_platform(const std::string& name_or_path, const PlatformOptions& options = {});

// Returns the platform's own file, and the files that it extends.
Names files_of_platform(const std::string& name_or_path, const InputFiles& files);

std::span<const EmbeddedFile> built_in_platforms();

}  // namespace spillway::inline hw
