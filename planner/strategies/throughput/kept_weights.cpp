#include "planner/strategies/throughput/kept_weights.h"

#include <cmath>
#include <map>

#include "planner/plan/jobs.h"
#include "planner/schedule/engine_choice.h"
#include "planner/schedule/layout/frame_layout.h"
#include "planner/schedule/overlap.h"

namespace spillway::planner {
namespace {

double read_rate(const Platform& platform, int memory) {
  return platform.memories[memory].timing->peak_rate(Direction::read).bytes_per_second;
}

// A kept constant is copied straight from its store, and needs no relay.
void keep(Schedule& schedule, TensorId id, PoolKind pool) {
  schedule.kept_weights[id] = pool;
  for (WeightPart& part : schedule.weight_parts) {
    if (part.tensor == id) {
      part.via.reset();
      part.lead = 0;
    }
  }
}

}  // namespace

bool fits_writable_pools(const Platform& platform, const Layout& layout) {
  return activations_fit(platform, layout, platform.pool_size(PoolKind::fast));
}

WeightKeeper::WeightKeeper(const Graph& graph, const Platform& platform, bool may_move_weights)
    : graph_{graph},
      platform_{platform},
      may_move_weights_{may_move_weights},
      roots_{storage_roots(graph)},
      sizes_{kept_sizes(graph, platform)},
      macs_(graph.tensors.size()) {
  std::vector<bool> is_listed(graph.tensors.size());
  for (const Operator& op : graph.operators) {
    for (const TensorId input : op.inputs) {
      const TensorId id = roots_[input];
      macs_[id] += static_cast<double>(macs_of(graph, op));
      if (graph.tensors[id].is_constant() && sizes_[id] > Bytes{0} && !is_listed[id]) {
        is_listed[id] = true;
        constants_.push_back(id);
      }
    }
  }
}

bool WeightKeeper::is_worth_it(PoolKind pool) const {
  const auto is_slower = [&](PoolKind store) {
    return read_rate(platform_, platform_.pool(store).memory) <
           read_rate(platform_, platform_.pool(pool).memory);
  };
  return may_move_weights_ && !constants_.empty() && platform_.has_pool(pool) &&
         copy_engine(platform_, PoolKind::weights, pool) &&
         copy_engine(platform_, pool, PoolKind::fast) &&
         (pool == PoolKind::fast ? platform_.pool(pool).memory !=
                                       platform_.pool(platform_.pools_for_weights().back()).memory
                                 : std::ranges::any_of(platform_.pools_for_weights(), is_slower));
}

Bytes WeightKeeper::room_for(TensorId id, PoolKind pool) const {
  return round_up(sizes_[id], platform_.pool(pool).alignment);
}

Bytes WeightKeeper::room_for_all(PoolKind pool) const {
  Bytes room;
  for (const TensorId id : constants_) {
    room += room_for(id, pool);
  }
  return room;
}

ReadCosts WeightKeeper::read_costs(const Plan& plan) const {
  // Starting a read costs about as much as this many bytes of it. The figure was chosen by hand.
  constexpr double overhead = 64;
  std::map<Address, const Buffer*> by_end;
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.pool != PoolKind::fast && graph_.tensors[buffer.tensor].is_constant()) {
      by_end[platform_.pool(buffer.pool).base + (buffer.offset + buffer.size).count] = &buffer;
    }
  }
  ReadCosts costs(graph_.tensors.size());
  for (const Command& command : plan.commands) {
    const auto reads = [&](const Buffer* buffer) {
      return contains(command.reads, static_cast<BufferId>(buffer - plan.buffers.data()));
    };
    for (const Stream& stream : job_of(graph_, platform_, plan, command).streams) {
      const auto found = by_end.upper_bound(stream.pattern.base);
      if (!command.runs_once && found != by_end.end() && reads(found->second) &&
          stream.pattern.base >= found->first - found->second->size.count) {
        costs[roots_[found->second->tensor]] +=
            (static_cast<double>(stream.bytes().count) + overhead) /
            read_rate(platform_, stream.memory);
      }
    }
  }
  return costs;
}

// Most weights are read once, and so save about the same for each byte. Among those, the ones with
// the least computing to hide their reads behind come first.
std::vector<TensorId> WeightKeeper::most_worth_keeping(const ReadCosts& costs) const {
  std::vector<TensorId> ids = constants_;
  std::erase_if(ids, [&costs](TensorId id) { return costs[id] == 0; });
  const double slowest =
      read_rate(platform_, platform_.pool(platform_.pools_for_weights().back()).memory);
  std::ranges::stable_sort(ids, {}, [&](TensorId id) {
    const auto bytes = static_cast<double>(sizes_[id].count);
    constexpr double about_the_same = 1.4;
    return std::pair{-std::lround(std::log(costs[id] * slowest / bytes) / std::log(about_the_same)),
                     macs_[id] / bytes};
  });
  return ids;
}

std::set<TensorId> WeightKeeper::read_in_place(const Schedule& schedule) const {
  std::set<TensorId> ids;
  for (const Stage& stage : schedule.stages) {
    for (const Step& step : stage.steps) {
      for (const TensorId id : graph_.operators[step.op].inputs) {
        if (step.is_alias || stage.weights == WeightUse::in_place) {
          ids.insert(roots_[id]);
        }
      }
    }
  }
  return ids;
}

bool WeightKeeper::fits(const Schedule& schedule) const {
  return fits_writable_pools(platform_, lay_out(graph_, platform_, schedule));
}

Schedule WeightKeeper::keeping_all(Schedule schedule, PoolKind pool) const {
  for (const TensorId id : constants_) {
    keep(schedule, id, pool);
  }
  return schedule;
}

// A constant that is kept in the fast pool frees the room of its tiles, so what fits is only known
// after a layout. Each round takes what the last one has shown to be spare.
Schedule WeightKeeper::filled(Schedule schedule, PoolKind pool,
                              std::vector<TensorId> wanted) const {
  constexpr int max_rounds = 4;
  Schedule all = schedule;
  for (const TensorId id : wanted) {
    keep(all, id, pool);
  }
  if (wanted.empty() || fits(all)) {
    return all;
  }
  Layout layout = lay_out(graph_, platform_, schedule);
  for (int round = 0; round < max_rounds; ++round) {
    Bytes spare = platform_.pool_size(pool) - layout.peaks[pool];
    if (pool == PoolKind::slow) {
      spare -=
          platform_.overheads.all_scratch + platform_.pool(pool).alignment;  // For direct cores.
    }
    Schedule more = schedule;
    const auto taken = std::erase_if(wanted, [&](TensorId id) {
      if (room_for(id, pool) > spare) {
        return false;
      }
      spare -= room_for(id, pool);
      keep(more, id, pool);
      return true;
    });
    if (taken == 0) {
      break;
    }
    layout = lay_out(graph_, platform_, more);
    if (!fits_writable_pools(platform_, layout)) {
      break;
    }
    schedule = std::move(more);
  }
  return schedule;
}

Schedule WeightKeeper::keeping(Schedule schedule, const ReadCosts& costs) const {
  std::vector<TensorId> wanted = most_worth_keeping(costs);
  if (is_worth_it(PoolKind::fast)) {
    schedule = filled(std::move(schedule), PoolKind::fast, wanted);
  }
  if (!is_worth_it(PoolKind::slow)) {
    return schedule;
  }
  // An engine that reads weights from their store may not reach the slow pool.
  const std::set<TensorId> in_place = read_in_place(schedule);
  std::erase_if(wanted, [&](TensorId id) {
    return schedule.kept_weights.contains(id) || in_place.contains(id);
  });
  return filled(std::move(schedule), PoolKind::slow, std::move(wanted));
}

Schedule WeightKeeper::leaving_in_store(Schedule schedule, double share) const {
  const std::set<TensorId> in_place = read_in_place(schedule);
  double owed = 0;
  for (const TensorId id : constants_) {
    const auto kept = schedule.kept_weights.find(id);
    if (kept == schedule.kept_weights.end() || kept->second != PoolKind::slow) {
      continue;
    }
    const auto bytes = static_cast<double>(sizes_[id].count);
    owed += share * bytes;
    if (owed >= bytes / 2 && !in_place.contains(id)) {
      owed -= bytes;
      schedule.kept_weights.erase(kept);
    }
  }
  return schedule;
}

}  // namespace spillway::planner
