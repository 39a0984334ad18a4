// Reads the keys of memories and caches that only the instruction-set simulator uses.
#pragma once

#include <optional>
#include <vector>

#include "models/spec/platform.h"

namespace spillway::inline hw {

bool holds_only_code(const YamlNode& part);

std::optional<Address> read_uncached_base(const YamlNode& memory);

// Returns a cache of the platform that already takes accesses which `cache` would take.
std::optional<int> rival_cache(const Platform& platform, const CacheSpec& cache, int engine,
                               int memory);

// Takes the parts that hold only code off the ends of the platform's lists. `nodes` are the
// caches'.
void set_code_parts_aside(Platform& platform, const std::vector<YamlNode>& nodes,
                          int data_memories);

}  // namespace spillway::inline hw
