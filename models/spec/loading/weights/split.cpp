#include "models/spec/loading/weights/split.h"

#include <algorithm>

#include "models/spec/loading/kept_memory.h"
#include "models/spec/loading/memory_map.h"
#include "models/timing/keys.h"

namespace spillway::inline hw {
namespace {

// The list may name a memory that a setting has removed.
std::vector<int> listed_memories(const Platform& platform, const YamlNode& document) {
  const YamlNode& names = document.at("pools").at("weights").at("memory");
  std::vector<int> memories;
  for (const YamlNode& name : names.items()) {
    const int memory = index_named(platform.memories, name.text());
    if (memory < 0 && index_named(document.at("memories").entries(), name.text()) < 0) {
      name.complain(fmt::format("there is no memory '{}'{}", name.text(),
                                suggestion(name.text(), names_of(platform.memories))));
    }
    if (memory >= 0 && !contains(memories, memory)) {
      memories.push_back(memory);
    }
  }
  if (memories.size() > weights_pools.size()) {
    names.complain(
        fmt::format("the weights can be split over {} memories at most", weights_pools.size()));
  }
  std::ranges::stable_sort(memories, {}, [&](int memory) { return sample_time(platform, memory); });
  return memories;
}

// What the other users of a memory leave of it for weights.
struct SpareRoom {
  Bytes size;
  bool is_wanted = false;  // Another pool would grow into what the weights do not take.
};

SpareRoom spare_room(const Platform& platform, int memory, const std::vector<PoolRequest>& others,
                     Bytes wanted, Bytes alignment) {
  const MemorySpec& spec = platform.memories[memory];
  SpareRoom spare{spec.size - total_of(spec.kept)};
  for (const TrafficSpec& traffic : platform.traffic) {
    if (traffic.memory == memory) {
      spare.size -= round_up(traffic.reserved(), std::max(traffic.port.burst, alignment));
    }
  }
  for (const PoolRequest& other : others) {
    if (other.pool.memory == memory) {
      const Bytes scratch = other.kind == PoolKind::fast ? platform.overheads.all_scratch : Bytes{};
      spare.size -= round_up((other.has_size ? other.pool.size : wanted) + scratch,
                             std::max(alignment, other.pool.alignment));
      spare.is_wanted |= !other.has_size;
    }
  }
  spare.size = std::max(spare.size, Bytes{});
  return spare;
}

}  // namespace

bool settle_split(Platform& platform, const YamlNode& document) {
  const YamlNode& pool = document.at("pools").at("weights");
  if (!Keys{pool, {}, {}}.optional_flag("split")) {
    return false;
  }
  const RuntimeSpec& runtime = platform.runtime;
  if (runtime.arena || runtime.copies_weights || document.find("imports") != nullptr) {
    platform.notices.push_back(fmt::format(
        "pools.weights.split does not apply, since {} is taken to store its model in one piece{}",
        runtime.name, runtime.arena ? "; --runtime ideal can split it" : ""));
    return false;
  }
  return true;
}

std::vector<PoolRequest> split_request(const Platform& platform, const YamlNode& document,
                                       const PlatformOptions& options, const PoolRequest& weights,
                                       const std::vector<PoolRequest>& others, Bytes wanted) {
  const std::vector<int> memories = listed_memories(platform, document);
  const Bytes needed = platform.overheads.weights_room(weights.pool.alignment);
  // A size that the user gives is that of all the pools together, other tasks' parts included.
  Bytes total = weights.pool.size;
  for (const int memory : memories) {
    if (memory != weights.pool.memory) {
      total -= std::min(total, taken_from(platform, PoolKind::weights, memory, options));
    }
  }
  std::vector<PoolRequest> requests;
  Bytes so_far;
  for (const int memory : memories) {
    const SpareRoom spare = spare_room(platform, memory, others, wanted, weights.pool.alignment);
    PoolRequest request{weights_pools.at(requests.size()), weights.pool, true,
                        "the model's weights", true};
    request.pool.memory = memory;
    Bytes& size = request.pool.size;
    size = !spare.is_wanted ? spare.size : so_far < needed ? std::min(spare.size, needed) : Bytes{};
    // The last memory must hold whatever the others leave of that size.
    if (const Bytes rest = total - so_far;
        weights.has_size && (rest < size || (memory == memories.back() && !weights.yields))) {
      size = rest;
      request.source = weights.source;
      request.yields = weights.yields;
    }
    if (size > Bytes{0} || (requests.empty() && memory == memories.back())) {
      so_far += size;
      requests.push_back(request);
    }
  }
  return requests;
}

}  // namespace spillway::inline hw
