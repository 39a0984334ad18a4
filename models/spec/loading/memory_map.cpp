#include "models/spec/loading/memory_map.h"

#include <map>

#include "models/spec/loading/kept_memory.h"
#include "models/spec/loading/weights/copy.h"
#include "models/spec/loading/weights/split.h"

namespace spillway::inline hw {
namespace {

constexpr Bytes default_alignment{16};

std::string range_of(const MemorySpec& memory) {
  return fmt::format("'{}' ({:#x} to {:#x})", memory.name, memory.base, memory.end() - 1);
}

const MemorySpec* overlapping(const Platform& platform, const MemorySpec& memory) {
  for (const MemorySpec& other : platform.memories) {
    if (&other != &memory && other.base < memory.end() && memory.base < other.end()) {
      return &other;
    }
  }
  return nullptr;
}

// Returns the first of the named memories that has room for the pool, or else the last. A size
// that `is_stated` covers the other tasks' part of the pool too.
const YamlNode& choose_memory(const Platform& platform, const YamlNode& names, PoolKind kind,
                              Bytes needed, bool is_stated, const PlatformOptions& options) {
  if (names.items().empty()) {
    names.complain("expected a memory, or a list of them");
  }
  const YamlNode* chosen = nullptr;
  for (const YamlNode& name : names.items()) {
    const int memory = index_named(platform.memories, name.text());
    if (memory >= 0 &&
        room_for_pool(platform, kind, memory, options) >=
            needed - (is_stated ? taken_from(platform, kind, memory, options) : Bytes{})) {
      return name;
    }
    chosen = memory >= 0 || chosen == nullptr ? &name : chosen;
  }
  return *chosen;
}

// Returns the room that a pool with no stated size needs. If no real runtime gives an arena size, a
// margin is added for a runtime's records. The margin is a quarter of the activations and at most
// 32 KiB, and both figures were chosen by hand.
Bytes room_wanted(const Platform& platform, PoolKind kind, const PlatformOptions& options) {
  constexpr Bytes max_records{32 << 10};
  if (kind == PoolKind::weights) {
    return platform.overheads.weights_room(default_alignment);
  }
  if (kind == PoolKind::fast && options.stays_in_first_memory) {
    return {};
  }
  if (const auto& arena = platform.overheads.own_arena) {
    return arena->size;
  }
  return options.activation_bytes + std::min(options.activation_bytes / 4, max_records);
}

// Some runtimes keep their arena in external RAM. A user who wants it in SRAM says how much of that
// it may take, or names its memory.
void move_arena_to_external_ram(Platform& platform, const YamlNode& pool,
                                const PlatformOptions& options, PoolRequest& arena) {
  const std::optional<int> external = platform.external_ram();
  const bool is_sized_by_user = arena.has_size && !arena.is_default;
  const bool is_for_sram =
      is_sized_by_user && arena.pool.size <= platform.memories[arena.pool.memory].size;
  if (!external || *external == arena.pool.memory || is_for_sram || options.stays_in_first_memory ||
      pool.at("memory").origin == "--set") {
    return;
  }
  platform.notices.push_back(
      fmt::format("the fast pool is in {}, where {} keeps its tensors unless it is given room in "
                  "{}, as -m does",
                  platform.memories[*external].name, platform.runtime.name,
                  platform.memories[arena.pool.memory].name));
  platform.has_moved_fast_pool = !is_sized_by_user;
  arena.pool.memory = *external;
  if (is_sized_by_user) {
    arena.pool.size -=
        std::min(arena.pool.size, taken_from(platform, PoolKind::fast, *external, options));
  } else {
    const MemorySpec& memory = platform.memories[*external];
    arena.pool.size = memory.size - std::min(memory.size, total_of(memory.kept));
    arena.has_size = true;
    arena.is_default = true;
  }
}

// Some runtimes fill the first memory before they use the one that the fast pool has moved to.
void spread_arena(Platform& platform, PoolKind kind, const YamlNode& first,
                  const PlatformOptions& options) {
  const int inner = index_named(platform.memories, first.text());
  if (kind != PoolKind::fast || !platform.runtime.spreads_arena || inner < 0) {
    return;
  }
  const Bytes room = std::max(room_for_pool(platform, kind, inner, options), Bytes{});
  platform.overheads.inner_part = {inner, room};
  platform.notices.back() +=
      fmt::format("; in {}'s own plan, the tensors within its first {} stay in {}",
                  platform.runtime.name, to_string(room), first.text());
}

// The kernels of compiled firmware load sums and floats as aligned words.
Bytes alignment_of(const Keys& pool, const RuntimeSpec& runtime) {
  return std::max(pool.has("alignment") ? pool.power_of_two("alignment") : default_alignment,
                  Bytes{runtime.is_firmware() ? 4 : 1});
}

// Compiled firmware has only the fast, the slow and the weights pool.
bool is_left_unused(Platform& platform, const YamlNode& document, PoolKind kind) {
  const bool is_unused = platform.runtime.is_firmware() && !contains(main_pools, kind);
  if (is_unused && document.at("pools").find(to_string(kind)) != nullptr) {
    platform.notices.push_back(
        fmt::format("{} leaves the {} pool unused", platform.runtime.name, to_string(kind)));
  }
  return is_unused;
}

std::optional<PoolRequest> read_pool(Platform& platform, const YamlNode& document, PoolKind kind,
                                     const PlatformOptions& options, bool is_split) {
  std::optional<PoolSize> asked = options.pool_sizes[kind];
  const YamlNode& pools = document.at("pools");
  const bool is_optional = kind != PoolKind::fast && kind != PoolKind::weights;
  const YamlNode* node = is_optional ? pools.find(to_string(kind)) : &pools.at(to_string(kind));
  int memory = -1;
  if (node != nullptr) {
    const YamlNode* size = node->find("size");
    const Bytes needed = asked             ? asked->size
                         : size != nullptr ? size->parsed(parse_size)
                                           : room_wanted(platform, kind, options);
    const YamlNode& name =
        choose_memory(platform, node->at("memory"), kind, is_split ? Bytes{} : needed,
                      asked || size != nullptr, options);
    if (!is_split && node->at("memory").is_list() &&
        &name != &node->at("memory").children.front()) {
      platform.notices.push_back(fmt::format("the {} pool is in {}, for want of room in {}",
                                             to_string(kind), name.text(),
                                             node->at("memory").children.front().text()));
      platform.has_moved_fast_pool |= kind == PoolKind::fast && !asked && size == nullptr;
      spread_arena(platform, kind, node->at("memory").children.front(), options);
    }
    memory = index_named(platform.memories, name.text());
    const bool was_removed = index_named(document.at("memories").entries(), name.text()) >= 0;
    if (memory < 0 && !(is_optional && was_removed)) {
      name.complain(fmt::format("there is no memory '{}'{}", name.text(),
                                suggestion(name.text(), names_of(platform.memories))));
    }
    if (memory >= 0 && kind != PoolKind::weights && !platform.memories[memory].is_writable) {
      name.complain(fmt::format("the {} pool cannot be in '{}', which is read-only",
                                to_string(kind), name.text()));
    }
  }
  if (memory < 0) {
    if (asked && asked->size > Bytes{0} && !asked->yields) {
      reject(
          "{} asks for a slow pool, but {} has none; name its memory with --set "
          "pools.slow.memory=NAME",
          asked->source, platform.name);
    }
    return std::nullopt;
  }

  const Keys keys{*node, {}, {}};
  if (asked && keys.has("size") && node->at("size").origin == "--set") {
    platform.notices.push_back(
        fmt::format("{} overrides --set pools.{}.size", asked->source, to_string(kind)));
  }
  const bool is_default = !asked && keys.has("size") && node->at("size").origin != "--set";
  if (!asked && keys.has("size")) {
    asked = {node->at("size").parsed(parse_size), node->at("size").place()};
    // A size in the platform's file is only a default, so --reserve is subtracted from it.
    if (is_default) {
      asked->size -= std::min(asked->size, reserved_beside(platform, kind, memory, options));
    }
  }
  if (asked) {
    asked->size -= std::min(asked->size, taken_from(platform, kind, memory, options));
  }
  if (is_optional && asked && asked->size == Bytes{0}) {
    return std::nullopt;
  }
  return PoolRequest{kind,
                     {.memory = memory,
                      .size = asked ? asked->size : Bytes{},
                      .alignment = alignment_of(keys, platform.runtime)},
                     asked.has_value(),
                     asked ? asked->source : "",
                     asked && asked->yields,
                     is_default};
}

void check_alignment(const Platform& platform, int index,
                     const std::vector<PoolRequest>& requests) {
  const MemorySpec& memory = platform.memories[index];
  const auto require = [&memory](Bytes unit, const std::string& what) {
    if (memory.base % unit.count != 0) {
      reject("{}: memory '{}' at {:#x} is misaligned for the {}-byte {}", memory.place, memory.name,
             memory.base, unit.count, what);
    }
  };
  if (memory.bus) {
    const BusSpec& bus = platform.buses[*memory.bus];
    require(bus.width, fmt::format("width of bus '{}'", bus.name));
  }
  for (const CacheSpec& cache : platform.caches) {
    if (contains(cache.memories, index)) {
      require(cache.line, fmt::format("lines of cache '{}'", cache.name));
      if (memory.size.count % cache.line.count != 0) {
        reject(
            "{}: the size of memory '{}' is not a whole number of the {}-byte lines of cache '{}'",
            memory.place, memory.name, cache.line.count, cache.name);
      }
    }
  }
  for (const PoolRequest& request : requests) {
    require(request.pool.alignment, fmt::format("alignment of pool '{}'", to_string(request.kind)));
  }
  require(memory.timing->alignment(), "words, pages or rows of its own");
}

// Places the buffers of cameras and displays at the bottom of a memory. Returns where they end.
Bytes place_traffic_buffers(Platform& platform, int index, Names& wishes) {
  Bytes used;
  for (TrafficSpec& traffic : platform.traffic) {
    if (traffic.memory == index) {
      traffic.base = round_up(used, traffic.port.burst).count;
      used = Bytes{traffic.base} + traffic.reserved();
      wishes.push_back(
          fmt::format("{} for the buffers of {}", to_string(traffic.reserved()), traffic.name));
    }
  }
  return used;
}

// Returns the offset at which each pool would start, followed by the offset at which the last would
// end. A `gap` is left after the fast pool.
std::vector<Bytes> offsets_of(const std::vector<PoolRequest>& requests, Bytes used, Bytes gap) {
  std::vector<Bytes> offsets;
  for (const PoolRequest& request : requests) {
    offsets.push_back(round_up(used, request.pool.alignment));
    used = offsets.back() + request.pool.size;
    used += request.kind == PoolKind::fast && request.has_size ? gap : Bytes{};
  }
  offsets.push_back(used);
  return offsets;
}

// Rejects pools that are larger than a fixed-size memory. If the pools fit only by using the room
// that is kept for the runtime and the application, they are shrunk, because a real board needs
// that room.
void fit_pools(Platform& platform, const MemorySpec& memory, std::vector<PoolRequest>& requests,
               Bytes start, Names wishes) {
  const Bytes capacity = std::max(memory.size - total_of(memory.kept), Bytes{});
  for (std::size_t i = 0; i < requests.size(); ++i) {
    PoolRequest& request = requests[i];
    if (request.yields) {
      request.pool.size =
          std::clamp(capacity - offsets_of(requests, start, {})[i], Bytes{}, request.pool.size);
    }
    if (request.has_size) {
      wishes.push_back(fmt::format("{} for the {} pool ({})", to_string(request.pool.size),
                                   to_string(request.kind), request.source));
    }
  }
  if (const Bytes used = offsets_of(requests, start, {}).back(); used > memory.size) {
    throw TooSmall{
        fmt::format("memory '{}' of {} has {}, too little for {}; to try a larger one, use --set "
                    "memories.{}.size={}",
                    memory.name, platform.name, to_string(memory.size), join(wishes, " and "),
                    memory.name, fmt::format("{}K", ceil_div(used.count, 1024)))};
  }
  for (PoolRequest& request : requests) {
    const Bytes excess = offsets_of(requests, start, {}).back() - capacity;
    if (excess > Bytes{0} && request.has_size) {
      request.pool.size -= std::min(request.pool.size, round_up(excess, request.pool.alignment));
      platform.notices.push_back(fmt::format("the {} pool is cut to {}, since {} also holds {}",
                                             to_string(request.kind), to_string(request.pool.size),
                                             memory.name, describe_kept(memory)));
    }
  }
}

// Places the pools of one memory. Those with a size come first, and at most one without a size
// takes what is left.
void place_pools(Platform& platform, int index, std::vector<PoolRequest> requests) {
  MemorySpec& memory = platform.memories[index];
  // A runtime's copy of the weights takes the rest of the memory, if no other pool needs that.
  const bool is_rest_free = platform.model_store && !memory.grows &&
                            std::ranges::count(requests, false, &PoolRequest::has_size) == 1;
  for (PoolRequest& request : requests) {
    if (request.kind == PoolKind::weights && !request.has_size && requests.size() > 1 &&
        !is_rest_free) {
      request = {request.kind, request.pool, true, "the model's weights", true};
      request.pool.size = platform.model_store
                              ? platform.weights_copy()
                              : platform.overheads.weights_room(request.pool.alignment);
    }
  }
  std::stable_partition(requests.begin(), requests.end(),
                        [](const PoolRequest& request) { return request.has_size; });
  for (const PoolRequest& request : requests) {
    if (!request.has_size && &request != &requests.back()) {
      reject("{}: the {} and {} pools share memory '{}', so one of them needs a size", memory.place,
             to_string(request.kind), to_string(requests.back().kind), memory.name);
    }
  }
  Names wishes;
  const Bytes start = place_traffic_buffers(platform, index, wishes);
  const Bytes kept = total_of(memory.kept);
  // Where the fast pool holds tensors only, the kernels' scratch lies just after it.
  Bytes gap = platform.runtime.arena ? Bytes{} : platform.overheads.all_scratch;
  if (memory.grows) {
    // Growing costs nothing, so the memory leaves half its original size for a pool with no size.
    const bool has_open_pool = !requests.empty() && !requests.back().has_size;
    const Bytes used = offsets_of(requests, start, gap).back() + kept +
                       (has_open_pool ? memory.size / 2 : Bytes{});
    if (used > memory.size) {
      grow_memory(platform, index, used);
    }
  } else {
    fit_pools(platform, memory, requests, start, wishes);
    const Bytes excess = offsets_of(requests, start, gap).back() + kept - memory.size;
    gap -= std::clamp(round_up(std::max(excess, Bytes{}), default_alignment), Bytes{}, gap);
  }
  std::vector<Bytes> offsets = offsets_of(requests, start, gap);
  offsets.back() = memory.size - kept;
  for (std::size_t i = 0; i < requests.size(); ++i) {
    Pool pool = requests[i].pool;
    const Bytes room = std::max(offsets[i + 1] - offsets[i], Bytes{});
    pool.base = memory.base + offsets[i].count;
    pool.size = requests[i].has_size ? pool.size : room;
    pool.spare = std::max(room - pool.size, Bytes{});
    (requests[i].is_store ? platform.model_store : platform.pools[requests[i].kind]) = pool;
  }
}

// Each writable memory that holds no pool and is faster than the slow pool's becomes a middle pool.
void request_middle_pools(const Platform& platform,
                          std::vector<std::vector<PoolRequest>>& by_memory) {
  std::optional<Duration> slow_time;
  std::multimap<Duration, int> idle;
  for (int memory = 0; memory < size_of(by_memory); ++memory) {
    for (const PoolRequest& request : by_memory[memory]) {
      if (contains(middle_pools, request.kind)) {
        return;
      }
      slow_time = request.kind == PoolKind::slow ? sample_time(platform, memory) : slow_time;
    }
    if (by_memory[memory].empty() && platform.memories[memory].is_writable) {
      idle.emplace(sample_time(platform, memory), memory);
    }
  }
  auto kind = middle_pools.begin();
  for (const auto& [time, memory] : idle) {
    if (slow_time && time < *slow_time && kind != middle_pools.end()) {
      by_memory[memory].push_back(
          {*kind++, {.memory = memory, .alignment = default_alignment}, false});
    }
  }
}

void check_pool_keys(const YamlNode& pools) {
  pools.allow_only(platform_pool_names());
  for (const std::string& name : platform_pool_names()) {
    if (const YamlNode* pool = pools.find(name)) {
      Names keys{"memory", "size", "alignment"};
      if (name == to_string(PoolKind::weights)) {
        keys.emplace_back("split");
      }
      pool->allow_only(keys);
    }
  }
}

std::vector<PoolRequest> request_pools(Platform& platform, const YamlNode& document,
                                       const PlatformOptions& options) {
  const bool splits = settle_split(platform, document);
  std::vector<PoolRequest> requests;
  std::optional<PoolRequest> to_split;
  for (const PoolKind kind : all_pools) {
    if (is_left_unused(platform, document, kind)) {
      continue;
    }
    const bool is_split = splits && kind == PoolKind::weights;
    if (auto request = read_pool(platform, document, kind, options, is_split)) {
      if (kind == PoolKind::fast && platform.runtime.prefers_external_ram) {
        move_arena_to_external_ram(platform, document.at("pools").at("fast"), options, *request);
      }
      keep_room(platform, kind, request->pool.memory, options);
      if (is_split) {
        to_split = request;
      } else {
        requests.push_back(*request);
      }
    }
  }
  if (to_split) {
    const std::vector<PoolRequest> parts =
        split_request(platform, document, options, *to_split, requests,
                      room_wanted(platform, PoolKind::slow, options));
    requests.insert(requests.end(), parts.begin(), parts.end());
  } else if (platform.runtime.copies_weights) {
    request_weights_copy(platform, options, requests);
  }
  return requests;
}

}  // namespace

// The transfer's sizes were chosen by hand.
Duration sample_time(const Platform& platform, int memory) {
  return platform.occupancy(memory, {.bytes = Bytes{4096}, .burst = Bytes{256}});
}

void grow_memory(Platform& platform, int index, Bytes needed) {
  MemorySpec& memory = platform.memories[index];
  constexpr Bytes page{4096};
  constexpr int64_t region = int64_t{1} << 30;
  std::string notice = fmt::format("{} grows from {} to {} to hold its pools", memory.name,
                                   to_string(memory.size), to_string(round_up(needed, page)));
  memory.size = round_up(needed, page);
  if (overlapping(platform, memory) != nullptr) {
    for (const MemorySpec& other : platform.memories) {
      memory.base =
          &other == &memory ? memory.base : std::max(memory.base, round_up(other.end(), region));
    }
    notice += fmt::format(", and moves to {:#x}", memory.base);
  }
  platform.notices.push_back(notice);
}

void lay_out_memory(Platform& platform, const YamlNode& document, const PlatformOptions& options) {
  check_pool_keys(document.at("pools"));
  keep_taken_room(platform, options);
  const std::vector<PoolRequest> requests = request_pools(platform, document, options);
  std::vector<std::vector<PoolRequest>> by_memory(platform.memories.size());
  for (const PoolRequest& request : requests) {
    by_memory[request.pool.memory].push_back(request);
  }
  if (index_named(document.at("pools").entries(), to_string(PoolKind::middle)) < 0 &&
      !platform.runtime.is_firmware()) {
    request_middle_pools(platform, by_memory);
  }
  for (int index = size_of(platform.memories) - 1; index >= 0; --index) {
    const MemorySpec& memory = platform.memories[index];
    if (const MemorySpec* other = overlapping(platform, memory)) {
      // If one of the two memories is built in, the error points at the one that the user wrote.
      const bool other_is_users = memory.place.starts_with("built-in");
      reject("{}: memories {} and {} overlap", other_is_users ? other->place : memory.place,
             range_of(*other), range_of(memory));
    }
    check_alignment(platform, index, by_memory[index]);
  }
  for (int index = 0; index < size_of(platform.memories); ++index) {
    place_pools(platform, index, by_memory[index]);
  }
}

}  // namespace spillway::inline hw
