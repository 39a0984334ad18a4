#include "sim/run/sections/pool_maps.h"

#include <tuple>

#include "planner/plan/access.h"
#include "planner/plan/frames/frames.h"

namespace spillway::run {
namespace {

struct Lifetime {
  double first = 0;
  double last = 0;
  int stage = 0;
};

template <class Key>
void extend(std::map<Key, Lifetime>& lifetimes, const Key& key, const Lifetime& lifetime) {
  Lifetime& all = lifetimes.try_emplace(key, lifetime).first->second;
  all = {std::min(all.first, lifetime.first), std::max(all.last, lifetime.last), all.stage};
}

Lifetime lifetime_of(const study::Result& result, CommandId id) {
  const int stage = result.plan().commands[id].stage;
  if (!result.simulation) {
    return {static_cast<double>(id), id + 1.0, stage};
  }
  const sim::CommandRecord& record = result.simulation->record.commands[id];
  return {to_seconds(record.start), to_seconds(record.end), stage};
}

std::map<BufferId, Lifetime> buffer_lifetimes(const study::Result& result, double end) {
  const Plan& plan = result.plan();
  std::map<BufferId, Lifetime> lifetimes;
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    for (const Access& access : accesses_of(result.graph, plan.commands[id])) {
      extend(lifetimes, access.buffer, lifetime_of(result, id));
    }
  }
  for (const auto& [ends, time] : {std::pair{&plan.inputs, 0.0}, {&plan.outputs, end}}) {
    for (const BufferId id : *ends) {
      extend(lifetimes, id, {time, time});
    }
  }
  lifetimes.erase(no_buffer);
  const std::vector<bool> is_kept = kept_buffers(plan);
  for (auto& [id, lifetime] : lifetimes) {
    if (is_kept[id] || result.graph.tensors[plan.buffers[id].tensor].role == TensorRole::state) {
      lifetime = {0, end};
    }
  }
  return lifetimes;
}

// The tiles of a stage that take turns at one offset are drawn as one box.
void add_buffers(const study::Result& result, double end, Json& pools) {
  std::map<std::tuple<PoolKind, int, Bytes, Bytes, TensorId>, Lifetime> boxes;
  for (const auto& [id, lifetime] : buffer_lifetimes(result, end)) {
    const Buffer& buffer = result.plan().buffers[id];
    if (!holds_weights(buffer.pool) && buffer.has_room_of_its_own()) {
      extend(boxes,
             std::tuple{buffer.pool, lifetime.stage, buffer.offset, buffer.size, buffer.tensor},
             lifetime);
    }
  }
  for (const auto& [place, lifetime] : boxes) {
    const auto& [pool, stage, offset, size, id] = place;
    const Tensor& tensor = result.graph.tensors[id];
    pools[to_string(pool)].push_back({lifetime.first, lifetime.last, offset.count, size.count,
                                      tensor.name,
                                      tensor.is_constant() ? "weights" : "activations"});
  }
}

void add_reservations(const study::Result& result, double end, Json& pools) {
  const Plan& plan = result.plan();
  std::map<OperatorId, Lifetime> operators;
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    if (!plan.commands[id].is_transfer()) {
      extend(operators, plan.commands[id].op, lifetime_of(result, id));
    }
  }
  for (const Reservation& room : plan.reserved) {
    // Scales that lie in the arena are part of the records, which have a box of their own.
    if (room.use == ReservedFor::scales || room.size == Bytes{0}) {
      continue;
    }
    Lifetime lifetime{0, end};
    if (!room.is_permanent() && (plan.is_runtime_layout || result.platform.runtime.is_firmware())) {
      lifetime = {operators[room.first].first, operators[room.last].last};
    }
    pools[to_string(room.pool)].push_back({lifetime.first, lifetime.last, room.offset.count,
                                           room.size.count, room.name,
                                           room.use == ReservedFor::scratch   ? "scratch"
                                           : room.use == ReservedFor::records ? "records"
                                                                              : "activations"});
  }
}

// The picture is of the first frame, so the other frames' rooms are drawn whole.
void add_frame_rooms(const Plan& plan, double end, Json& pools) {
  for (const FrameRoom& room : plan.frame_rooms) {
    for (int other = 1; other < plan.frames_in_flight; ++other) {
      pools[to_string(room.pool)].push_back({0, end, (room.offset + room.size * other).count,
                                             room.size.count, "the room of another frame",
                                             "activations"});
    }
  }
}

}  // namespace

Json pool_maps(const study::Result& result) {
  const double end =
      result.simulation ? to_seconds(result.simulation->latency) : size_of(result.plan().commands);
  Json pools = Json::object();
  add_buffers(result, end, pools);
  add_reservations(result, end, pools);
  add_frame_rooms(result.plan(), end, pools);
  return pools;
}

}  // namespace spillway::run
