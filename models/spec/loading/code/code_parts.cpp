#include "models/spec/loading/code/code_parts.h"

#include <algorithm>

namespace spillway::inline hw {

bool holds_only_code(const YamlNode& part) {
  const YamlNode* holds = part.find("holds");
  return holds != nullptr && holds->choice({"data", "code", "both"}) == 1;
}

std::optional<Address> read_uncached_base(const YamlNode& memory) {
  const YamlNode* key = memory.find("uncached_base");
  if (key == nullptr) {
    return std::nullopt;
  }
  constexpr Address block = 0x1000;
  const Address base = key->parsed(parse_size).count;
  if (base % block != 0) {
    key->complain("must be a multiple of 0x1000");
  }
  return base;
}

std::optional<int> rival_cache(const Platform& platform, const CacheSpec& cache, int engine,
                               int memory) {
  using Holds = CacheSpec::Holds;
  if (cache.holds != Holds::code) {
    return platform.cache_between(engine, memory);
  }
  for (int index = 0; index < size_of(platform.caches); ++index) {
    const CacheSpec& other = platform.caches[index];
    if ((other.holds == Holds::code || other.holds == Holds::both) &&
        contains(other.engines, engine) && contains(other.memories, memory)) {
      return index;
    }
  }
  return std::nullopt;
}

void set_code_parts_aside(Platform& platform, const std::vector<YamlNode>& nodes,
                          int data_memories) {
  std::vector<CacheSpec>& caches = platform.caches;
  const auto data_caches =
      static_cast<int>(std::ranges::find_if(nodes, holds_only_code) - nodes.begin());
  for (int index = 0; index < data_caches; ++index) {
    if (caches[index].next >= data_caches) {
      nodes[index].at("next").complain("that cache holds only code");
    }
    for (const int memory : caches[index].memories) {
      if (memory >= data_memories) {
        nodes[index]
            .at("memories")
            .complain(fmt::format("'{}' holds only code", platform.memories[memory].name));
      }
    }
  }
  platform.code_caches.assign(caches.begin() + data_caches, caches.end());
  caches.resize(data_caches);
  platform.memories.resize(data_memories);
}

}  // namespace spillway::inline hw
