#include "planner/analysis/overflow.h"

#include <numeric>

namespace spillway::planner {
namespace {

// The moment at which the most bytes of a pool are in use.
struct Crowding {
  std::optional<OperatorId> op;
  std::optional<TensorId> largest;
  Bytes weights;  // These two are parts of the bytes in use then.
  Bytes scratch;
};

Crowding most_crowded(const Graph& graph, const Layout& layout, PoolKind pool) {
  const int moments = std::max(size_of(layout.operators), 1);
  std::vector<Bytes> live(moments + 1);
  const auto add = [&](int first, int last, Bytes size) {
    live[first] += size;
    live[std::min(last + 1, moments)] -= size;
  };
  for (const Slot& slot : layout.slots) {
    add(slot.block.first, slot.block.last, slot.pool == pool ? slot.block.size : Bytes{});
  }
  for (const Reservation& room : layout.reserved) {
    add(room.first, room.last, room.pool == pool && !room.is_permanent() ? room.size : Bytes{});
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  const auto moment = static_cast<int>(std::ranges::max_element(live) - live.begin());
  Crowding crowding;
  if (!layout.operators.empty()) {
    crowding.op = layout.operators[moment];
  }
  Bytes largest;
  for (const Slot& slot : layout.slots) {
    if (slot.pool != pool || moment < slot.block.first || slot.block.last < moment) {
      continue;
    }
    if (slot.is_scratch) {
      crowding.scratch += slot.block.size;
    } else {
      crowding.weights += graph.tensors[slot.tensor].is_constant() ? slot.block.size : Bytes{};
      crowding.largest = slot.block.size > largest ? slot.tensor : crowding.largest;
      largest = std::max(largest, slot.block.size);
    }
  }
  for (const Reservation& room : layout.reserved) {
    crowding.scratch +=
        room.use == ReservedFor::scratch && room.serves(moment) ? room.size : Bytes{};
  }
  return crowding;
}

std::string amounts(const Platform& platform, PoolKind pool, Bytes needed) {
  return fmt::format("{} of the {} pool, which has {}", to_exact_string(needed), to_string(pool),
                     to_exact_string(platform.pool_size(pool)));
}

FailureKind kind_for(PoolKind pool) {
  return pool == PoolKind::fast ? FailureKind::fast_arena : FailureKind::slow_pool;
}

Failure flash_overflow(const Platform& platform, const Demand& demand) {
  const Bytes needed = total_of(demand.flash);
  const std::string who = platform.runtime.is_firmware()
                              ? "the weights, the parameters and the table need "
                          : platform.runtime.arena ? "the stored model needs "
                          : demand.flash.size() > 1 && demand.flash[1].name == "scales"
                              ? "the weights and their scales need "
                              : "the weights need ";
  const Pool& flash = platform.flash_pool();
  const std::string sizes =
      platform.model_store
          ? fmt::format("{} of {}, which has {} for it", to_exact_string(needed),
                        platform.memories[flash.memory].name, to_exact_string(flash.size))
          : amounts(platform, PoolKind::weights, needed);
  return {FailureKind::flash, who + sizes, needed, flash.size};
}

// The size that -f would need is that of all the pools, and of what any of them lacks.
std::optional<Failure> split_overflow(const Platform& platform, const Demand& demand) {
  const Bytes room = platform.room_for_weights();
  Bytes needed = room;
  Names sizes;
  Names overfull;
  for (const PoolKind pool : platform.pools_for_weights()) {
    sizes.push_back(fmt::format("{} in {}", to_string(platform.pool_size(pool)),
                                platform.memories[platform.pool(pool).memory].name));
    if (demand.stored[pool] > platform.pool_size(pool)) {
      needed += demand.stored[pool] - platform.pool_size(pool);
      overfull.push_back(amounts(platform, pool, demand.stored[pool]));
    }
  }
  const Bytes total = total_of(demand.flash);
  needed = std::max(needed, total);
  if (needed == room) {
    return std::nullopt;
  }
  return Failure{
      FailureKind::flash,
      total > room
          ? fmt::format("the stored model needs {}, and the weights pools have {}: {}",
                        to_exact_string(needed), to_exact_string(room), join(sizes, " and "))
          : "the weights and their scales need " + join(overfull, ", and "),
      needed, room};
}

std::optional<Failure> store_overflow(const Platform& platform, const Demand& demand) {
  if (platform.splits_weights()) {
    return split_overflow(platform, demand);
  }
  return total_of(demand.flash) > platform.flash_size()
             ? std::optional{flash_overflow(platform, demand)}
             : std::nullopt;
}

// This failure names no pool, since neither -m nor -f gives the copy more room.
Failure copy_overflow(const Platform& platform, Bytes needed) {
  const Pool& copy = platform.pool(PoolKind::weights);
  const bool is_beside_arena = copy.memory == platform.pool(PoolKind::fast).memory;
  return {kind_for(is_beside_arena ? PoolKind::fast : PoolKind::slow),
          fmt::format("the copy of the weights needs {} of {}, which has {} for it; --set "
                      "runtimes.{}.copies_weights=false leaves them in flash",
                      to_exact_string(needed), platform.memories[copy.memory].name,
                      to_exact_string(copy.size), platform.runtime.name),
          needed, copy.size};
}

Failure tensor_overflow(const Graph& graph, const Platform& platform, const Demand& demand,
                        const Layout& layout, PoolKind pool) {
  const Bytes needed = demand.peaks[pool];
  const Bytes available = platform.pool_size(pool);
  const Crowding crowding = most_crowded(graph, layout, pool);
  const std::string who = crowding.op ? describe(graph.operators[*crowding.op]) : "the model";
  if (const Bytes left = available - (needed - crowding.weights);
      demand.packs_weights && left >= Bytes{0}) {
    return {
        FailureKind::reservation,
        fmt::format(
            "{} needs {} of the fast pool to unpack its weights into, and its activations leave {}",
            who, to_exact_string(crowding.weights), to_exact_string(left)),
        crowding.weights,
        left,
        crowding.op,
        crowding.largest};
  }
  const bool is_arena = pool == PoolKind::fast && platform.runtime.arena;
  std::string message =
      fmt::format("{} needs {}", is_arena ? "the arena" : who, amounts(platform, pool, needed));
  if (is_arena && crowding.op) {
    message += "; it is fullest at " + who;
  }
  if (crowding.scratch > Bytes{0}) {
    message += fmt::format(", whose scratch takes {}", to_exact_string(crowding.scratch));
  }
  if (crowding.largest) {
    const Tensor& tensor = graph.tensors[*crowding.largest];
    message += fmt::format("; the largest tensor there is '{}' ({} {})", tensor.name,
                           spillway::to_string(tensor.shape), to_string(tensor.type));
  }
  return {kind_for(pool), message, needed, available, crowding.op, crowding.largest};
}

Failure scratch_overflow(const Platform& platform, const Demand& demand, PoolKind kind) {
  const Pool& pool = platform.pool(kind);
  const Bytes needed = demand.scratch_ends[kind];
  const Bytes available = pool.size + pool.spare;
  return {
      kind_for(kind),
      fmt::format("the tensors and {} of the kernels' scratch need {} of {}, which has {} for them",
                  to_string(needed - demand.peaks[kind]), to_exact_string(needed),
                  platform.memories[pool.memory].name, to_exact_string(available)),
      needed, available};
}

}  // namespace

std::vector<Failure> overflows(const Graph& graph, const Platform& platform, const Demand& demand,
                               const Layout& layout) {
  std::vector<Failure> failures;
  for (const PoolKind pool : all_pools) {
    const Bytes size = platform.pool_size(pool);
    if (std::optional<Failure> store =
            pool == PoolKind::weights ? store_overflow(platform, demand) : std::nullopt) {
      failures.push_back(std::move(*store));
    } else if (!holds_weights(pool) && demand.peaks[pool] > size) {
      failures.push_back(tensor_overflow(graph, platform, demand, layout, pool));
    } else if (platform.has_pool(pool) &&
               demand.scratch_ends[pool] > size + platform.pool(pool).spare) {
      failures.push_back(scratch_overflow(platform, demand, pool));
    } else {
      continue;
    }
    failures.back().pool = pool;
  }
  if (const Bytes copy = std::max(platform.weights_copy(), demand.peaks[PoolKind::weights]);
      platform.model_store && copy > platform.pool_size(PoolKind::weights)) {
    failures.insert(std::ranges::find(failures, FailureKind::flash, &Failure::kind),
                    copy_overflow(platform, copy));
  }
  return failures;
}

}  // namespace spillway::planner
