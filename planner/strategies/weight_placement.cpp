// This is a fractional knapsack: the constants are ranked by what each byte gains from a fast
// memory, and the pools are filled in that order.
#include "planner/strategies/weight_placement.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "planner/cost/command_cost.h"
#include "planner/plan/jobs.h"
#include "planner/schedule/lowering/lowering.h"
#include "planner/schedule/weight_parts.h"

namespace spillway::planner {
namespace {

// The constants that have storage of their own.
std::vector<TensorId> stored_constants(const Graph& graph) {
  const std::vector<TensorId> roots = storage_roots(graph);
  std::vector<TensorId> constants;
  for (TensorId id = 0; id < size_of(graph.tensors); ++id) {
    if (graph.tensors[id].is_constant() && roots[id] == id) {
      constants.push_back(id);
    }
  }
  return constants;
}

// For each constant, the seconds that its readers would lose if it lay in the second pool. Reading
// that is hidden behind an engine's arithmetic loses nothing. Within a stage, the first command
// that reads a constant stands for all.
std::vector<double> exposures(const Graph& graph, const Platform& platform,
                              const Schedule& schedule) {
  // The limit was chosen by hand. A longer plan is not worth lowering twice.
  constexpr int64_t max_tiles = 20'000;
  std::vector<double> lost(graph.tensors.size());
  const Layout layout = list_slots(graph, platform, schedule);
  if (layout.tiles > max_tiles) {
    return lost;
  }
  Plan plan = lower(graph, platform, schedule, layout);
  const auto seconds_of = [&](const Command& command) {
    CacheGuess cold{platform};
    return estimate_job(platform, command.engine, job_of(graph, platform, plan, command), cold)
        .seconds;
  };
  std::map<std::pair<int, BufferId>, double> each_time;
  for (const Command& command : plan.commands) {
    for (const BufferId id : command.reads) {
      if (id == no_buffer || plan.buffers[id].pool != PoolKind::weights) {
        continue;
      }
      const auto [entry, is_new] = each_time.try_emplace({command.stage, id});
      if (is_new) {
        plan.buffers[id].pool = PoolKind::weights2;
        entry->second = seconds_of(command);
        plan.buffers[id].pool = PoolKind::weights;
        entry->second -= seconds_of(command);
      }
      lost[plan.buffers[id].tensor] += entry->second;
    }
  }
  return lost;
}

class PoolFiller {
 public:
  PoolFiller(const Graph& graph, const Platform& platform, const WeightReaders& readers)
      : graph_{graph}, platform_{platform}, readers_{readers}, scales_(graph.tensors.size()) {
    const std::vector<TensorId> roots = storage_roots(graph);
    const std::vector<int64_t> counts = channel_scales(graph);
    for (TensorId id = 0; id < size_of(counts); ++id) {
      scales_[roots[id]] += counts[id];
    }
  }

  struct Filling {
    std::vector<WeightPart> parts;
    bool fits = false;
  };

  // Each cut costs its readers another command, so there are only `max_cuts` for each pool.
  [[nodiscard]] Filling fill(const std::vector<TensorId>& ranked, int max_cuts) const {
    std::vector<WeightPart> waiting;
    waiting.reserve(ranked.size());
    for (const TensorId id : ranked) {
      waiting.push_back({id, whole(graph_.tensors[id].shape)});
    }
    Filling filling;
    const std::vector<PoolKind> pools = platform_.pools_for_weights();
    for (const PoolKind pool : pools) {
      Bytes room = platform_.pool_size(pool);
      int cuts = 0;
      for (WeightPart& part : std::exchange(waiting, {})) {
        part.pool = pool;
        if (pool != pools.back() && room_for(part) > room) {
          const std::optional<WeightPart> front =
              cuts < max_cuts ? cut_off(part, room) : std::nullopt;
          waiting.push_back(part);
          if (!front) {
            continue;
          }
          part = *front;
          ++cuts;
        }
        room -= room_for(part);
        filling.parts.push_back(part);
      }
      filling.fits = room >= Bytes{0};
    }
    return filling;
  }

 private:
  // Scales lie in the same pool as their weights.
  [[nodiscard]] Bytes room_for(const WeightPart& part) const {
    const Tensor& tensor = graph_.tensors[part.tensor];
    const Bytes unit = std::max(platform_.pool(part.pool).alignment, Bytes{4});
    const Bytes scales = encoded_share(Bytes{scales_[part.tensor]}, volume(part.region),
                                       std::max<int64_t>(volume(tensor.shape), 1));
    return round_up(tensor.bytes(part.region), unit) +
           platform_.overheads.scale_bytes * scales.count;
  }

  // Takes as much from the front of the part as fits the room.
  [[nodiscard]] std::optional<WeightPart> cut_off(WeightPart& part, Bytes room) const {
    const std::optional<WeightCut> cut = readers_.best_cut(part.tensor);
    if (!cut) {
      return std::nullopt;
    }
    WeightPart front = part;
    Range& rows = front.region[cut->axis];
    rows.end = rows.begin + share(rows.size(), room.count, room_for(part).count);
    rows.end -= rows.end % cut->unit;
    while (rows.size() > 0 && room_for(front) > room) {
      rows.end -= cut->unit;
    }
    if (rows.size() == 0) {
      return std::nullopt;
    }
    part.region[cut->axis].begin = rows.end;
    return front;
  }

  const Graph& graph_;
  const Platform& platform_;
  const WeightReaders& readers_;
  std::vector<int64_t> scales_;  // How many each constant has.
};

}  // namespace

Bytes weights_overflow(const Graph& graph, const Platform& platform) {
  if (!platform.splits_weights()) {
    return {};
  }
  const Pool& first = platform.pool(PoolKind::weights);
  Bytes end;
  for (const TensorId id : stored_constants(graph)) {
    end = round_up(end, first.alignment) + graph.tensors[id].bytes();
  }
  const std::vector<int64_t> counts = channel_scales(graph);
  if (const int64_t scales = std::reduce(counts.begin(), counts.end()); scales > 0) {
    end = round_up(end, Bytes{4}) + platform.overheads.scale_bytes * scales;
  }
  return std::max(end - first.size, Bytes{});
}

void place_weights(const Graph& graph, const Platform& platform, Schedule& schedule,
                   Demoted demoted) {
  if (!schedule.weight_parts.empty() || schedule.packs_weights ||
      weights_overflow(graph, platform) == Bytes{0}) {
    return;
  }
  const WeightReaders readers{graph, schedule};
  std::vector<TensorId> ranked = stored_constants(graph);
  std::ranges::stable_sort(ranked, {}, [&](TensorId id) {
    return readers.of(id).empty() ? size_of(schedule.stages) : readers.of(id).front().stage;
  });
  if (demoted == Demoted::least_exposed) {
    const std::vector<double> lost = exposures(graph, platform, schedule);
    std::ranges::stable_sort(ranked, std::greater{}, [&](TensorId id) {
      return lost[id] / static_cast<double>(graph.tensors[id].bytes().count + 1);
    });
  }
  const PoolFiller filler{graph, platform, readers};
  PoolFiller::Filling filling = filler.fill(ranked, 1);
  if (!filling.fits) {
    // Room matters more than time now. What cannot be cut goes first, the largest of it foremost,
    // and the rest fills every gap.
    std::ranges::stable_sort(ranked, std::greater{}, [&](TensorId id) {
      return readers.best_cut(id) ? Bytes{} : graph.tensors[id].bytes();
    });
    filling = filler.fill(ranked, size_of(ranked));
  }
  std::erase_if(filling.parts, [&graph](const WeightPart& part) {
    return part.pool == PoolKind::weights && part.region == whole(graph.tensors[part.tensor].shape);
  });
  std::ranges::stable_sort(filling.parts, {}, &WeightPart::tensor);
  schedule.weight_parts = std::move(filling.parts);
}

}  // namespace spillway::planner
