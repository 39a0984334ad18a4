// Weights leave their stores in the order of their use. A copy to the fast pool must wait for room
// there, and holds up all later copies, so a store is idle while the early layers compute. A relay
// needs no such room, and lets the store run ahead.
//
// The choice is made by dynamic programming over the stages, with two clocks: the time at which the
// last stage ends, and the time at which the stores have given all the weights so far. Each stage
// relays none of its weights, all of them, or as many as can arrive before it starts. Only the
// Pareto front of the two clocks is kept.
#include "planner/strategies/fused/weights/relay.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "planner/cost/plan_cost.h"
#include "planner/plan/access.h"
#include "planner/schedule/engine_choice.h"
#include "planner/schedule/lowering/lowering.h"
#include "planner/schedule/weight_parts.h"

namespace spillway::planner::fused {
namespace {

using StageNeeds = RelayPlanner::StageNeeds;

// The parts of a constant, whether the schedule lists it or not.
std::vector<WeightPart> present_parts(const Graph& graph, const Schedule& schedule, TensorId id) {
  const Range listed = parts_of(schedule, id);
  if (listed.size() == 0) {
    return {WeightPart{id, whole(graph.tensors[id].shape)}};
  }
  return {schedule.weight_parts.begin() + listed.begin, schedule.weight_parts.begin() + listed.end};
}

// A relay covers the front of the stored part in which it lies.
void add_relay(const Graph& graph, const WeightPart& relay, Schedule& schedule) {
  std::vector<WeightPart>& parts = schedule.weight_parts;
  if (parts_of(schedule, relay.tensor).size() == 0) {
    parts.push_back(present_parts(graph, schedule, relay.tensor).front());
  }
  const auto stored = std::ranges::find_if(parts, [&relay](const WeightPart& part) {
    return part.tensor == relay.tensor && encloses(part.region, relay.region);
  });
  if (stored->region == relay.region) {
    *stored = relay;
    return;
  }
  const int axis = cut_axis(graph.tensors[relay.tensor], relay.region);
  stored->region[axis].begin = relay.region[axis].end;
  parts.insert(stored, relay);
}

class RelaySearch {
 public:
  RelaySearch(const Graph& graph, const Platform& platform, const Schedule& schedule, PoolKind via,
              const std::vector<StageNeeds>& needs)
      : graph_{graph}, platform_{platform}, schedule_{schedule}, via_{via}, needs_{needs} {
    for (const PoolKind pool : platform.pools_for_weights()) {
      per_byte_[pool] = seconds_per_byte(platform, pool);
    }
  }

  [[nodiscard]] std::vector<WeightPart> run(std::vector<Bytes> free) const {
    std::vector<Path> paths{Path{.free = std::move(free)}};
    for (int stage = 0; stage < size_of(needs_); ++stage) {
      std::vector<Path> longer;
      for (Path& path : paths) {
        for (const Choice& choice : choices(path, stage)) {
          longer.push_back(extended(path, stage, choice));
        }
        longer.push_back(extended(std::move(path), stage, {}));
      }
      paths = pareto_front(std::move(longer));
    }
    std::vector<WeightPart> relays;
    relays.reserve(paths.front().relays.size());
    for (const std::shared_ptr<const WeightPart>& relay : paths.front().relays) {
      relays.push_back(*relay);
    }
    return relays;
  }

 private:
  struct Path {
    std::vector<double> starts{0};  // When each stage starts. The last is when the next one can.
    double fetched = 0;
    std::vector<Bytes> free;  // What is left of the pool during each stage.
    std::vector<std::shared_ptr<const WeightPart>> relays;
  };

  // What one stage relays.
  struct Choice {
    std::vector<WeightPart> parts;
    Bytes room;
    double copying = 0;
    double spared = 0;  // What it takes off the stage's own `fetching`.
  };

  // The front of a part that is no larger than `size`. It is a whole number of alignments, so that
  // the cut takes no more of the store.
  [[nodiscard]] std::optional<WeightPart> front_of(WeightPart part, Bytes size) const {
    const Tensor& tensor = graph_.tensors[part.tensor];
    if (tensor.bytes(part.region) <= size) {
      return part;
    }
    const int axis = cut_axis(tensor, part.region);
    const std::optional<WeightCut> cut =
        axis == no_axis ? readers_.best_cut(part.tensor) : readers_.cut_along(part.tensor, axis);
    if (!cut) {
      return std::nullopt;
    }
    // One row of 4-bit weights need not be whole bytes, but the rows between two cuts are.
    const int64_t slab =
        tensor.room_for(volume(tensor.shape) / tensor.shape[cut->axis] * cut->unit).count;
    const int64_t alignment = platform_.pool(part.pool).alignment.count;
    const int64_t together = alignment / std::gcd(slab, alignment);
    Range& rows = part.region[cut->axis];
    rows.end = rows.begin + size.count / slab / together * together * cut->unit;
    return rows.size() > 0 ? std::optional{part} : std::nullopt;
  }

  [[nodiscard]] Choice choice_within(int stage, Bytes room, double seconds) const {
    const StageNeeds& needs = needs_[stage];
    const Bytes alignment = platform_.pool(via_).alignment;
    Choice choice;
    for (std::size_t i = 0; i < needs.parts.size(); ++i) {
      const WeightPart& all = needs.parts[i];
      const Bytes left = room - choice.room;
      const double bytes = std::min((seconds - choice.copying) / per_byte_[all.pool],
                                    static_cast<double>(left.count - left.count % alignment.count));
      if (const auto part = front_of(all, Bytes{static_cast<int64_t>(std::max(bytes, 0.0))})) {
        const Tensor& tensor = graph_.tensors[all.tensor];
        const Bytes size = tensor.bytes(part->region);
        choice.parts.push_back(*part);
        choice.room += round_up(size, alignment);
        choice.copying += static_cast<double>(size.count) * per_byte_[all.pool];
        choice.spared += needs.fetching_parts[i] * ratio(size, tensor.bytes(all.region));
      }
    }
    return choice;
  }

  [[nodiscard]] std::vector<Choice> choices(const Path& path, int stage) const {
    if (needs_[stage].parts.empty()) {
      return {};
    }
    const auto room_from = [&](int64_t first) {
      return *std::min_element(path.free.begin() + first,
                               path.free.begin() + needs_[stage].last_stage + 1);
    };
    constexpr double ever = 1e9;
    const int64_t idle_from =
        std::ranges::upper_bound(path.starts, path.fetched) - path.starts.begin() - 1;
    std::vector<Choice> all;
    for (Choice& choice : std::array{
             choice_within(stage, room_from(std::max(stage - 1, 0)), ever),
             choice_within(stage, room_from(idle_from), path.starts.back() - path.fetched)}) {
      if (!choice.parts.empty() && (all.empty() || all.back().parts != choice.parts)) {
        all.push_back(std::move(choice));
      }
    }
    return all;
  }

  // Gives the choice its room as early as possible, and runs its copies.
  void relay(const Choice& choice, int stage, Path& path) const {
    int first = stage;
    while (first > 0 && path.free[first - 1] >= choice.room) {
      --first;
    }
    for (int during = first; during <= needs_[stage].last_stage; ++during) {
      path.free[during] -= choice.room;
    }
    path.fetched = std::max(path.fetched, path.starts[first]) + choice.copying;
    for (WeightPart part : choice.parts) {
      part.via = via_;
      part.lead = stage - first;
      path.relays.push_back(std::make_shared<const WeightPart>(std::move(part)));
    }
  }

  [[nodiscard]] Path extended(Path path, int index, const Choice& choice) const {
    // A relay disturbs the other users of its pool, so it is charged this share of its time. The
    // share was chosen by hand, to keep out the relays that gain nothing.
    constexpr double disturbance = 0.02;
    const StageNeeds& needs = needs_[index];
    const Stage& stage = schedule_.stages[index];
    double start = path.starts.back() + disturbance * choice.copying;
    if (!choice.parts.empty()) {
      relay(choice, index, path);
      start = std::max(start, path.fetched);
    }
    const double rest = std::max(needs.fetching - choice.spared, 0.0);
    const double direct = needs.fetching > 0 ? rest / needs.fetching : 0;
    const double length = needs.as_relayed + direct * (needs.as_stored - needs.as_relayed);
    double end = start + length;
    if (direct < 1e-6) {
      end = start + needs.as_relayed;
    } else if (stage.weights == WeightUse::in_place) {
      // Its reads share the store with any copies, but hold none up.
      end += std::clamp(path.fetched - start, 0.0, rest);
      path.fetched += rest;
    } else if (stage.weights == WeightUse::resident || stage.depth_first->loops.empty()) {
      path.fetched = std::max(path.fetched, path.starts[index - stage.weights_lead]) + rest;
      end = std::max(start, path.fetched) + needs.as_relayed;
    } else {
      end = path.fetched = std::max(start, path.fetched) + length;
    }
    path.starts.push_back(end);
    return path;
  }

  // The path that ends first comes first. The width was chosen by hand.
  static std::vector<Path> pareto_front(std::vector<Path> paths) {
    constexpr int width = 12;
    std::ranges::stable_sort(paths, {}, [](const Path& path) { return path.starts.back(); });
    std::vector<Path> front;
    for (Path& path : paths) {
      if (front.empty() || path.fetched < front.back().fetched) {
        front.push_back(std::move(path));
      }
    }
    // The path that goes is the one between the closest neighbours.
    while (size_of(front) > width) {
      const auto gap = [&front](int i) { return front[i - 1].fetched - front[i + 1].fetched; };
      int closest = 1;
      for (int i = 2; i + 1 < size_of(front); ++i) {
        closest = gap(i) < gap(closest) ? i : closest;
      }
      front.erase(front.begin() + closest);
    }
    return front;
  }

  const Graph& graph_;
  const Platform& platform_;
  const Schedule& schedule_;
  PoolKind via_;
  const std::vector<StageNeeds>& needs_;
  WeightReaders readers_{graph_, schedule_};
  ByPool<double> per_byte_;
};

}  // namespace

double seconds_per_byte(const Platform& platform, PoolKind pool) {
  // The size was chosen by hand, to be many bursts of any engine.
  constexpr Bytes sample{16 << 10};
  const int engine = transfer_engine(platform, CommandKind::copy, pool).value_or(0);
  const Bursts bursts{.bytes = sample, .burst = platform.engines[engine].port.burst};
  return to_seconds(platform.occupancy(platform.pool(pool).memory, bursts)) /
         static_cast<double>(sample.count);
}

std::vector<PoolKind> stores_behind(const Platform& platform, PoolKind via) {
  // The factor was chosen by hand. With less, reading the weights a second time eats the gain.
  constexpr double min_speed_up = 1.3;
  std::vector<PoolKind> stores;
  for (const PoolKind store : platform.pools_for_weights()) {
    const std::optional<int> engine = copy_engine(platform, store, via);
    // The search has already chosen what to copy from the first store to the fast pool.
    if (engine && platform.engines[*engine].dma() != nullptr &&
        (via != PoolKind::fast || store != PoolKind::weights) &&
        seconds_per_byte(platform, store) > min_speed_up * seconds_per_byte(platform, via)) {
      stores.push_back(store);
    }
  }
  return stores;
}

std::vector<Bytes> live_by_stage(const Platform& platform, const Layout& layout, PoolKind pool) {
  const int moments = size_of(layout.operators);
  std::vector<Bytes> live(moments + 1);
  for (const Slot& slot : layout.slots) {
    if (slot.pool == pool) {
      const Bytes size = round_up(slot.block.size, platform.pool(pool).alignment);
      live[slot.block.first] += size;
      live[std::min(slot.block.last + 1, moments)] -= size;
    }
  }
  std::partial_sum(live.begin(), live.end(), live.begin());
  std::vector<Bytes> by_stage(layout.stages.size());
  for (int moment = 0, stage = 0; moment < moments; ++moment) {
    while (stage + 1 < size_of(by_stage) && layout.stages[stage + 1].first_moment <= moment) {
      ++stage;
    }
    by_stage[stage] = std::max(by_stage[stage], live[moment]);
  }
  return by_stage;
}

RelayPlanner::RelayPlanner(const CostModel& costs, const Schedule& schedule, PoolKind via)
    : graph_{costs.graph()},
      platform_{costs.platform()},
      schedule_{schedule},
      via_{via},
      stores_{stores_behind(platform_, via)},
      needs_(schedule.stages.size()) {
  const Layout layout = lay_out(graph_, platform_, schedule);
  live_ = live_by_stage(platform_, layout, via);
  Plan plan = lower(graph_, platform_, schedule, layout);
  add_needs(layout, plan);
  const std::vector<double> as_stored = estimate_plan(graph_, platform_, plan).stage_seconds;
  for (Buffer& buffer : plan.buffers) {
    buffer.pool = contains(stores_, buffer.pool) ? via : buffer.pool;
  }
  const std::vector<double> as_relayed = estimate_plan(graph_, platform_, plan).stage_seconds;
  for (std::size_t stage = 0; stage < needs_.size(); ++stage) {
    needs_[stage].as_relayed = as_relayed[stage];
    needs_[stage].as_stored = std::max(as_stored[stage], as_relayed[stage]);
  }
}

void RelayPlanner::add_needs(const Layout& layout, const Plan& plan) {
  ByPool<double> per_byte;
  for (const PoolKind store : stores_) {
    per_byte[store] = seconds_per_byte(platform_, store);
  }
  std::map<std::tuple<int, TensorId, PoolKind>, double> fetching;
  const auto is_in_store = [&](BufferId id) {
    return id != no_buffer && contains(stores_, plan.buffers[id].pool);
  };
  for (const Command& command : plan.commands) {
    if (std::ranges::none_of(command.reads, is_in_store)) {
      continue;
    }
    for (const Access& access : accesses_of(graph_, command)) {
      const Buffer& buffer = plan.buffers[access.buffer];
      const double seconds =
          per_byte[buffer.pool] *
          static_cast<double>(graph_.tensors[access.tensor].bytes(access.region).count);
      needs_[command.stage].fetching += seconds;
      fetching[{command.stage, buffer.tensor, buffer.pool}] += seconds;
    }
  }

  const WeightReaders readers{graph_, schedule_};
  std::vector<WeightPart> parts;
  for (TensorId id = 0; id < size_of(graph_.tensors); ++id) {
    // A gather reads only a few rows of its table.
    const auto picks = [this](const WeightReaders::Reader& reader) {
      return graph_.operators[reader.step->op].rules.picks_elements && reader.position == 0;
    };
    if (layout.owners[id] == id && graph_.tensors[id].bytes() > Bytes{0} &&
        readers.can_read_from(id, platform_, via_) && std::ranges::none_of(readers.of(id), picks)) {
      std::ranges::copy_if(
          present_parts(graph_, schedule_, id), std::back_inserter(parts),
          [this](const WeightPart& part) { return contains(stores_, part.pool) && !part.via; });
    }
  }
  std::ranges::stable_sort(parts, {}, [this](const WeightPart& part) {
    return graph_.tensors[part.tensor].bytes(part.region);
  });
  for (const WeightPart& part : parts) {
    const int first = readers.of(part.tensor).front().stage;
    StageNeeds& needs = needs_[first];
    needs.parts.push_back(part);
    needs.fetching_parts.push_back(fetching[{first, part.tensor, part.pool}]);
    needs.last_stage = std::max(needs.last_stage, readers.of(part.tensor).back().stage);
  }
}

double RelayPlanner::max_saving() const {
  double as_stored = 1e-15;
  double as_relayed = 0;
  for (const StageNeeds& needs : needs_) {
    as_stored += needs.as_stored;
    as_relayed += needs.as_relayed;
  }
  return 1 - as_relayed / as_stored;
}

std::optional<Schedule> RelayPlanner::relayed_within(Bytes room) const {
  std::vector<Bytes> free;
  free.reserve(live_.size());
  for (const Bytes live : live_) {
    free.push_back(std::max(room - live, Bytes{}));
  }
  const std::vector<WeightPart> relays =
      RelaySearch{graph_, platform_, schedule_, via_, needs_}.run(std::move(free));
  if (relays.empty()) {
    return std::nullopt;
  }
  Schedule schedule = schedule_;
  for (const WeightPart& relay : relays) {
    add_relay(graph_, relay, schedule);
  }
  std::ranges::stable_sort(schedule.weight_parts, {}, &WeightPart::tensor);
  return schedule;
}

}  // namespace spillway::planner::fused
