#include "planner/plan/overheads.h"

#include <cmath>

#include "planner/plan/facts.h"
#include "planner/plan/firmware/dispatch.h"
#include "planner/plan/jobs.h"
#include "workloads/graph/analyses/precision.h"

namespace spillway::inline plan {
namespace {

// The most scratch that any kernel needs, for each engine.
std::vector<Bytes> scratch_needed(const Graph& graph, const Platform& platform, const Plan& plan) {
  std::vector<Bytes> needed(platform.engines.size());
  for (const Command& command : plan.commands) {
    const McuSpec* core = platform.engines[command.engine].mcu();
    if (core != nullptr && !command.is_transfer()) {
      const Operator& op = graph.operators[command.op];
      needed[command.engine] =
          std::max(needed[command.engine],
                   core->scratch_for(op.type, arithmetic_type(graph, op), work_of(graph, command),
                                     has_4_bit_weights(graph, op)));
    }
  }
  return needed;
}

void place_scratch_and_records(const Graph& graph, const Platform& platform, Plan& plan) {
  const std::vector<Bytes> needed = scratch_needed(graph, platform, plan);
  const Bytes tensors = peak_of(plan, PoolKind::fast);
  for (int engine = 0; engine < size_of(needed); ++engine) {
    // A real runtime sets its scratch aside before it knows the tiles.
    const bool is_set_aside = platform.runtime.arena && platform.engines[engine].mcu() != nullptr;
    const Bytes size = is_set_aside ? platform.overheads.scratch : needed[engine];
    const PoolKind pool = platform.runs_directly(engine) ? PoolKind::slow : PoolKind::fast;
    if (size > Bytes{0}) {
      const Bytes end = std::max(peak_of(plan, pool), reserved_peak(plan, pool));
      plan.reserved.push_back({.name = "the scratch of " + platform.engines[engine].name,
                               .pool = pool,
                               .offset = round_up(end, std::min(platform.pool(pool).alignment,
                                                                Overheads::scratch_alignment)),
                               .size = size,
                               .last = size_of(graph.operators) - 1,
                               .engine = engine});
    }
  }
  if (const Bytes records = platform.overheads.records; records > Bytes{0}) {
    plan.reserved.push_back({.use = ReservedFor::records,
                             .name = "the runtime's records",
                             .offset = platform.fast_pool_for(tensors) - records,
                             .size = records});
  }
}

// A tensor's scales are shared among the weights pools as its elements are. The last pool takes
// those of elements that are not stored.
ByPool<std::vector<int64_t>> scales_by_pool(const Graph& graph, const Platform& platform,
                                            const Plan& plan) {
  const std::vector<TensorId> roots = storage_roots(graph);
  std::vector<int64_t> counts = channel_scales(graph);
  std::vector<ByPool<int64_t>> stored(graph.tensors.size());
  for (const Buffer& buffer : plan.buffers) {
    // Encoded weights have their scales in the same stream.
    counts[buffer.tensor] *= buffer.content == Content::encoded ? 0 : 1;
    stored[roots[buffer.tensor]][buffer.pool] += volume(buffer.region);
  }
  const std::vector<PoolKind> pools = platform.pools_for_weights();
  ByPool<std::vector<int64_t>> by_pool;
  for (TensorId id = 0; id < size_of(counts); ++id) {
    int64_t all = 0;
    for (const PoolKind pool : pools) {
      all += stored[roots[id]][pool];
    }
    all = std::max({all, volume(graph.tensors[id].shape), int64_t{1}});
    int64_t elements = 0;
    int64_t placed = 0;
    for (const PoolKind pool : pools) {
      elements += stored[roots[id]][pool];
      const int64_t so_far = pool == pools.back() ? counts[id] : share(counts[id], elements, all);
      by_pool[pool].push_back(so_far - std::exchange(placed, so_far));
    }
  }
  return by_pool;
}

void place_scales(const Graph& graph, const Platform& platform, Plan& plan) {
  const ByPool<std::vector<int64_t>> counts = scales_by_pool(graph, platform, plan);
  for (const PoolKind pool : platform.pools_for_weights()) {
    std::vector<Bytes> offsets{Bytes{}};
    for (const int64_t count : counts[pool]) {
      offsets.push_back(offsets.back() + platform.overheads.scale_bytes * count);
    }
    Reservation scales{.use = ReservedFor::scales,
                       .name = "quantisation scales",
                       .pool = pool,
                       .offset = round_up(peak_of(plan, pool), Bytes{4}),
                       .size = offsets.back()};
    for (const Reservation& other : plan.reserved) {
      if (other.use == ReservedFor::records && platform.overheads.keeps_scales_in_arena &&
          other.size >= scales.size) {
        scales.pool = other.pool;
        scales.offset = other.offset;
      }
    }
    if (scales.size > Bytes{0}) {
      plan.scale_offsets[scales.pool] = std::move(offsets);
      plan.reserved.push_back(std::move(scales));
    }
  }
}

Stream stream_in(const Platform& platform, const Reservation& room, Bytes offset, Bytes size) {
  const Pool& pool = platform.pool(room.pool);
  return {.pattern = {pool.base + (room.offset + offset).count, size}, .memory = pool.memory};
}

Bytes scales_in(const Plan& plan, PoolKind pool, TensorId tensor) {
  const std::vector<Bytes>& offsets = plan.scale_offsets[pool];
  return offsets.empty() ? Bytes{} : offsets[tensor + 1] - offsets[tensor];
}

// The scales that go with an access, in the pool that has a reservation for them.
Stream reserved_scales(const Graph& graph, const Platform& platform, const Plan& plan,
                       const Access& access, PoolKind pool, Bytes size) {
  const Reservation& room = *std::ranges::find_if(plan.reserved, [pool](const Reservation& one) {
    return one.use == ReservedFor::scales && one.pool == pool;
  });
  const Bytes here = scales_in(plan, pool, access.tensor);
  const Shape& shape = graph.tensors[access.tensor].shape;
  Bytes offset;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    offset = std::max(offset, Bytes{share(here.count, access.region[axis].begin, shape[axis])});
  }
  size = std::min(size, here);
  return stream_in(platform, room,
                   plan.scale_offsets[pool][access.tensor] + std::min(offset, here - size), size);
}

// Scales travel with their weights: whoever fetches a part of those from outside the fast pool
// fetches that part of the scales. Scales in the arena are read by the operator.
void read_scales(const Graph& graph, const Platform& platform, const Plan& plan,
                 const Command& command, const Access& access, Job& job) {
  const Buffer& buffer = plan.buffers[access.buffer];
  const bool are_in_arena = !plan.scale_offsets[PoolKind::fast].empty();
  if (!graph.tensors[access.tensor].is_constant() || access.direction == Direction::write ||
      (are_in_arena ? command.is_transfer() : buffer.pool == PoolKind::fast)) {
    return;
  }
  Bytes all = scales_in(plan, PoolKind::fast, access.tensor);
  for (const PoolKind pool : weights_pools) {
    all += scales_in(plan, pool, access.tensor);
  }
  const PoolKind pool = are_in_arena ? PoolKind::fast : buffer.pool;
  const bool is_copy = !are_in_arena && !holds_weights(pool);
  if ((is_copy ? all : scales_in(plan, pool, access.tensor)) == Bytes{0}) {
    return;
  }
  const Bytes size =
      encoded_share(all, volume(access.region), volume(graph.tensors[access.tensor].shape));
  // A copy of the weights has no room of its own for their scales, so its first bytes stand in.
  const Stream stream =
      is_copy ? stream_in(platform, {.pool = pool}, buffer.offset, std::min(size, buffer.size))
              : reserved_scales(graph, platform, plan, access, pool, size);
  if (platform.engines[command.engine].dma() != nullptr) {
    job.scales = stream;
  } else {
    job.streams.push_back(stream);
  }
}

void use_scratch(const Platform& platform, const Reservation& scratch, const Command& command,
                 bool is_first, Job& job) {
  // A real library may have scratch that the timing of its kernels does not know. Such scratch is
  // written once and read once.
  const bool is_in_loops = is_first && job.scratch.size > Bytes{0};
  if (!is_in_loops &&
      (scratch.engine != Reservation::any_engine || platform.runtime.is_firmware())) {
    return;
  }
  const Bytes size = is_in_loops ? std::min(job.scratch.size, scratch.size) : scratch.size;
  Stream stream = stream_in(platform, scratch, {}, size);
  stream.direction = Direction::write;
  stream.passes = is_in_loops ? ceil_div(job.scratch.written, size) : 1;
  job.streams.push_back(stream);
  // As with operands, what the inner loops read again from a cache is part of their cycles.
  const std::optional<int> cache = platform.cache_between(command.engine, stream.memory);
  const bool stays_cached = cache && platform.caches[*cache].size >= size;
  stream.direction = Direction::read;
  stream.passes *= is_in_loops && !stays_cached ? job.scratch.reads : 1;
  job.streams.push_back(stream);
}

}  // namespace

void place_overheads(const Graph& graph, const Platform& platform, Plan& plan) {
  if (platform.runtime.is_firmware()) {
    place_parameters(graph, plan);  // The plan has its own places for the scratch.
    return;
  }
  if (!plan.is_runtime_layout) {
    place_scratch_and_records(graph, platform, plan);
  }
  place_scales(graph, platform, plan);
}

void add_overhead_streams(const Graph& graph, const Platform& platform, const Plan& plan,
                          const Command& command, const std::vector<Access>& accesses, Job& job) {
  const McuSpec* core = platform.engines[command.engine].mcu();
  if (command.is_transfer() && command.kind != CommandKind::unpack && core != nullptr &&
      core->copy_cycles) {
    job.setup = Cycles{std::llround(*core->copy_cycles)};
  }
  if (platform.runtime.is_firmware()) {
    add_firmware_costs(graph, platform, plan, command, accesses, job);
  } else if (!plan.reserved.empty() && plan.reserved.back().use == ReservedFor::scales) {
    for (const Access& access : accesses) {
      read_scales(graph, platform, plan, command, access, job);
    }
  }
  if (command.is_transfer() || command.kind == CommandKind::view || core == nullptr) {
    return;
  }
  bool is_first = true;  // The loops work in the first of a kernel's buffers.
  for (const Reservation& room : plan.reserved) {
    if (room.use == ReservedFor::scratch && room.serves(command.op) && room.size > Bytes{0} &&
        (room.engine == command.engine || room.engine == Reservation::any_engine)) {
      use_scratch(platform, room, command, std::exchange(is_first, false), job);
    }
  }
}

}  // namespace spillway::inline plan
