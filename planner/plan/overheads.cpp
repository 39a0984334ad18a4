#include "planner/plan/overheads.h"

#include "planner/plan/facts.h"
#include "planner/plan/jobs.h"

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
                   core->scratch_for(op.type, arithmetic_type(graph, op), work_of(graph, command)));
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

void place_scales(const Graph& graph, const Platform& platform, Plan& plan) {
  std::vector<int64_t> counts = channel_scales(graph);
  // Encoded weights have their scales in the same stream.
  for (const Buffer& buffer : plan.buffers) {
    counts[buffer.tensor] *= buffer.content == Content::encoded ? 0 : 1;
  }
  std::vector<Bytes> offsets{Bytes{}};
  for (const int64_t count : counts) {
    offsets.push_back(offsets.back() + platform.overheads.scale_bytes * count);
  }
  Reservation scales{.use = ReservedFor::scales,
                     .name = "quantisation scales",
                     .pool = PoolKind::weights,
                     .offset = round_up(peak_of(plan, PoolKind::weights), Bytes{4}),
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

Stream stream_in(const Platform& platform, const Reservation& room, Bytes offset, Bytes size) {
  const Pool& pool = platform.pool(room.pool);
  return {.pattern = {pool.base + (room.offset + offset).count, size}, .memory = pool.memory};
}

// Scales travel with their weights: whoever fetches a part of those from the weights pool fetches
// that part of the scales. Scales in the arena are read by the operator.
void read_scales(const Graph& graph, const Platform& platform, const Plan& plan,
                 const Command& command, const Access& access, Job& job) {
  const Reservation& scales = plan.reserved.back();
  const Bytes start = plan.scale_offsets[scales.pool][access.tensor];
  const Bytes all = plan.scale_offsets[scales.pool][access.tensor + 1] - start;
  const bool is_reader = scales.pool == PoolKind::weights
                             ? plan.buffers[access.buffer].pool == PoolKind::weights
                             : !command.is_transfer();
  if (all == Bytes{0} || !is_reader) {
    return;
  }
  const Shape& shape = graph.tensors[access.tensor].shape;
  const Bytes size = encoded_share(all, volume(access.region), volume(shape));
  Bytes offset;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    offset = std::max(offset, Bytes{share(all.count, access.region[axis].begin, shape[axis])});
  }
  const Stream stream = stream_in(platform, scales, start + std::min(offset, all - size), size);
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
  if (!is_in_loops && scratch.engine != Reservation::any_engine) {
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
  if (!plan.is_runtime_layout) {
    place_scratch_and_records(graph, platform, plan);
  }
  place_scales(graph, platform, plan);
}

void add_overhead_streams(const Graph& graph, const Platform& platform, const Plan& plan,
                          const Command& command, const std::vector<Access>& accesses, Job& job) {
  if (!plan.reserved.empty() && plan.reserved.back().use == ReservedFor::scales) {
    for (const Access& access : accesses) {
      read_scales(graph, platform, plan, command, access, job);
    }
  }
  if (command.is_transfer() || command.kind == CommandKind::view ||
      platform.engines[command.engine].mcu() == nullptr) {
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
