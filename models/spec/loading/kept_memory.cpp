#include "models/spec/loading/kept_memory.h"

namespace spillway::inline hw {
namespace {

Bytes taken_in(const MemorySpec& memory, const PlatformOptions& options) {
  Bytes taken;
  for (const TakenRoom& room : options.taken) {
    taken += room.memory == memory.name ? room.size : Bytes{};
  }
  return taken;
}

// The program is stored in the first read-only memory. On a chip with none, it is stored with the
// weights.
int program_memory(const Platform& platform, int weights_memory) {
  for (int index = 0; index < size_of(platform.memories); ++index) {
    if (!platform.memories[index].is_writable) {
      return index;
    }
  }
  return weights_memory;
}

// Returns what --reserve and the runtime keep in `memory`, supposing that the pool is placed there.
std::vector<Portion> kept_beside(const Platform& platform, PoolKind pool, int memory,
                                 const PlatformOptions& options) {
  const MemorySpec& spec = platform.memories[memory];
  std::vector<Portion> kept;
  // A memory that grows is not a real chip's. The user is asking only about its pools, so it keeps
  // no room for the runtime.
  if (!spec.grows && pool == PoolKind::fast && spec.kind == "sram") {
    kept.push_back({"the runtime's stack", platform.runtime.stack});
  }
  if (!spec.grows && pool == PoolKind::weights && memory == program_memory(platform, memory)) {
    kept.push_back({"the runtime's code", platform.runtime.code});
  }
  kept.push_back({"the application", reserved_beside(platform, pool, memory, options)});
  std::erase_if(kept, [](const Portion& portion) { return portion.size == Bytes{0}; });
  return kept;
}

}  // namespace

Bytes reserved_beside(const Platform& platform, PoolKind pool, int memory,
                      const PlatformOptions& options) {
  if (pool == PoolKind::weights && memory == program_memory(platform, memory)) {
    return options.reserved_flash;
  }
  return pool == PoolKind::fast ? options.reserved_ram : Bytes{};
}

Bytes room_for_pool(const Platform& platform, PoolKind pool, int memory,
                    const PlatformOptions& options) {
  const MemorySpec& spec = platform.memories[memory];
  return spec.size - total_of(kept_beside(platform, pool, memory, options)) -
         taken_in(spec, options);
}

Bytes taken_from(const Platform& platform, PoolKind pool, int memory,
                 const PlatformOptions& options) {
  Bytes taken;
  for (const TakenRoom& room : options.taken) {
    const bool is_of_pool =
        room.pool && (room.pool == pool || (holds_weights(*room.pool) && holds_weights(pool)));
    taken += is_of_pool && room.memory == platform.memories[memory].name ? room.size : Bytes{};
  }
  return taken;
}

void keep_room(Platform& platform, PoolKind pool, int memory, const PlatformOptions& options) {
  const int index = pool == PoolKind::weights ? program_memory(platform, memory) : memory;
  MemorySpec& spec = platform.memories[index];
  if (const Bytes reserved = reserved_beside(platform, pool, index, options);
      reserved > spec.size && !spec.grows) {
    throw TooSmall{fmt::format("--reserve asks for {} of memory '{}' of {}, which has {}",
                               to_string(reserved), spec.name, platform.name,
                               to_string(spec.size))};
  }
  const std::vector<Portion> kept = kept_beside(platform, pool, index, options);
  spec.kept.insert(spec.kept.end(), kept.begin(), kept.end());
}

void keep_taken_room(Platform& platform, const PlatformOptions& options) {
  for (MemorySpec& memory : platform.memories) {
    if (const Bytes taken = taken_in(memory, options); taken > Bytes{0}) {
      memory.kept.push_back({"the other tasks", taken});
    }
  }
}

std::string describe_kept(const MemorySpec& memory) {
  Names parts;
  for (const Portion& portion : memory.kept) {
    parts.push_back(fmt::format("{} for {}", to_string(portion.size), portion.name));
  }
  return join(parts, " and ");
}

}  // namespace spillway::inline hw
