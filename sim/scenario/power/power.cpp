// Every part is awake while any inference is under way. In each gap between them, each part takes
// the cheapest of its states from which it can wake in time. A timer says when the next release is
// due, so the waking lies within the gap, and costs energy but no latency. While a camera or a
// display moves a frame, the clocks must run, so no part goes deeper than idle.
#include "sim/scenario/power/power.h"

#include <numeric>
#include <set>

namespace spillway::scenario {
namespace {

struct Gap {
  Duration start;  // A gap that spans the end of the round has an end beyond it.
  Duration end;
  std::vector<int> memories_in_use;  // The traffic uses these during the gap.
};

// Returns the changes in the number of traffic engines that are in mid-frame on each memory.
std::multimap<Duration, std::pair<int, int>> traffic_changes(const Platform& chip, Duration from,
                                                             Duration to) {
  std::multimap<Duration, std::pair<int, int>> changes;
  for (const TrafficSpec& traffic : chip.traffic) {
    for (Duration start = traffic.phase; start < to; start += traffic.period) {
      if (start + traffic.active > from) {
        changes.emplace(std::max(start, from), std::pair{traffic.memory, 1});
        changes.emplace(start + traffic.active, std::pair{traffic.memory, -1});
      }
    }
  }
  return changes;
}

std::vector<Gap> gaps_in(const Platform& chip, const std::vector<Slice>& slices) {
  const Duration from = slices.front().start;
  const Duration to = slices.back().end;
  const auto changes = traffic_changes(chip, from, to);
  auto change = changes.begin();
  std::multiset<int> in_use;
  std::vector<Gap> gaps;
  for (const Slice& slice : slices) {
    for (Duration time = slice.start; time < slice.end && slice.activity.awake == Duration{};) {
      for (; change != changes.end() && change->first <= time; ++change) {
        const auto [memory, step] = change->second;
        step > 0 ? in_use.insert(memory) : in_use.erase(in_use.find(memory));
      }
      const Duration end = change == changes.end() ? slice.end : std::min(change->first, slice.end);
      std::vector<int> memories{in_use.begin(), in_use.end()};
      if (!gaps.empty() && gaps.back().end == time && gaps.back().memories_in_use == memories) {
        gaps.back().end = end;
      } else {
        gaps.push_back({time, end, std::move(memories)});
      }
      time = end;
    }
  }
  // The round repeats, so its last gap runs on into its first.
  if (gaps.size() > 1 && gaps.front().start == from && gaps.back().end == to &&
      gaps.front().memories_in_use == gaps.back().memories_in_use) {
    gaps.back().end += gaps.front().end - from;
    gaps.erase(gaps.begin());
  }
  return gaps;
}

class PowerAccount {
 public:
  PowerAccount(const Platform& chip, const std::vector<Slice>& slices)
      : from_{slices.front().start},
        length_{slices.back().end - from_},
        gaps_{gaps_in(chip, slices)} {}

  void add(PowerItem item, double joules) {
    if (joules == 0) {
      return;
    }
    const auto known = std::ranges::find_if(power_.items, [&item](const PowerItem& other) {
      return other.part == item.part && other.use == item.use &&
             other.is_at_rest == item.is_at_rest;
    });
    const double watts = joules / to_seconds(length_);
    (known != power_.items.end() ? *known : power_.items.emplace_back(std::move(item))).watts +=
        watts;
    power_.watts += watts;
  }

  // Spreads energy evenly over an interval of the picture of power over time.
  void draw(Duration start, Duration end, double joules) {
    if (end == start || joules == 0) {
      return;
    }
    const double watts = joules / to_seconds(end - start);
    for (const Duration shift : {from_, from_ + length_}) {
      changes_[std::clamp(start - shift, Duration{}, length_)] += watts;
      changes_[std::clamp(end - shift, Duration{}, length_)] -= watts;
    }
  }

  // `memory` is the part's index if it is a memory, and `retained` is what that must keep.
  void rest(const std::string& part, const EnergySpec& energy, int memory = -1,
            Bytes retained = {}) {
    for (const Gap& gap : gaps_) {
      const LowPowerState* state =
          contains(gap.memories_in_use, memory) ? nullptr : cheapest_state(energy, gap, retained);
      const auto charge = [&](const std::string& use, const EnergyFigure& figure, Duration start,
                              Duration end, double extra_joules = 0) {
        const double joules = figure.value * to_seconds(end - start) + extra_joules;
        add({part, use, true, 0, figure.source}, joules);
        draw(start == end ? gap.start : start, end, joules);
      };
      const EnergyFigure awake =
          energy.figures.at(static_cast<std::size_t>(EnergyUse::leak)).value_or(EnergyFigure{});
      if (state == nullptr) {
        charge("static", awake, gap.start, gap.end);
        continue;
      }
      const Duration wakes_at = gap.end - state->wake_time;
      const std::string& source = state->watts.source;
      charge(power_mode_names[static_cast<std::size_t>(state->mode)], state->watts, gap.start,
             wakes_at);
      charge("retention", {retention_of(*state, retained), source}, gap.start, wakes_at);
      charge("waking", awake, wakes_at, gap.end, state->wake_joules);
    }
  }

  Power take() {
    double watts = 0;
    changes_.try_emplace(Duration{}, 0);
    changes_.erase(length_);
    for (const auto& [time, change] : changes_) {
      watts += change;
      power_.steps.emplace_back(time, std::max(watts, 0.0));
    }
    return std::move(power_);
  }

 private:
  static double retention_of(const LowPowerState& state, Bytes retained) {
    return state.retention_watts * static_cast<double>(ceil_div(retained, state.retention_block));
  }

  // Returns null if the part does best to stay as it is. A part with an `idle` figure cannot: that
  // figure says what it draws with nothing to do.
  static const LowPowerState* cheapest_state(const EnergySpec& energy, const Gap& gap,
                                             Bytes retained) {
    const Duration length = gap.end - gap.start;
    const auto is_open = [&](const LowPowerState& state) {
      return state.wake_time <= length &&
             (state.mode == PowerMode::idle || gap.memories_in_use.empty());
    };
    const bool must_idle = std::ranges::any_of(energy.low_power, [&](const LowPowerState& state) {
      return state.mode == PowerMode::idle && is_open(state);
    });
    const LowPowerState* cheapest = nullptr;
    double least = must_idle ? INFINITY : energy[EnergyUse::leak] * to_seconds(length);
    for (const LowPowerState& state : energy.low_power) {
      const double joules = (state.watts.value + retention_of(state, retained)) *
                                to_seconds(length - state.wake_time) +
                            energy[EnergyUse::leak] * to_seconds(state.wake_time) +
                            state.wake_joules;
      if (is_open(state) && joules <= least) {
        least = joules;
        cheapest = &state;
      }
    }
    return cheapest;
  }

  Duration from_;
  Duration length_;
  std::vector<Gap> gaps_;
  std::map<Duration, double> changes_;  // The steps of the power, from the start of the round.
  Power power_;
};

// Datasheets give caches and DMA engines no figures of their own, so those are listed only if they
// leak.
void list_parts_without_states(const Platform& chip, Power& power) {
  const auto list = [&power](const std::string& part, const EnergySpec& energy) {
    const bool has_static =
        energy.figures.at(static_cast<std::size_t>(EnergyUse::leak)).has_value();
    if (energy.low_power.empty() && (!has_static || energy[EnergyUse::leak] > 0)) {
      (has_static ? power.never_resting : power.unpriced_at_rest).push_back(part);
    }
  };
  for (const EngineSpec& engine : chip.engines) {
    if (engine.dma() == nullptr || engine.energy[EnergyUse::leak] > 0) {
      list(engine.name, engine.energy);
    }
  }
  for (const MemorySpec& memory : chip.memories) {
    list(memory.name, memory.energy);
  }
  for (const CacheSpec& cache : chip.caches) {
    if (cache.energy[EnergyUse::leak] > 0) {
      list(cache.name, cache.energy);
    }
  }
}

}  // namespace

double Power::watts_at_rest() const {
  return std::accumulate(items.begin(), items.end(), 0.0, [](double sum, const PowerItem& item) {
    return sum + (item.is_at_rest ? item.watts : 0);
  });
}

double Power::sourced_watts() const {
  return std::accumulate(items.begin(), items.end(), 0.0, [](double sum, const PowerItem& item) {
    return sum + (item.source.empty() ? 0 : item.watts);
  });
}

Power power_of(const Platform& chip, const PowerInputs& inputs) {
  const std::vector<Slice>& slices = inputs.slices;
  const Duration length = slices.back().end - slices.front().start;
  PowerAccount account{chip, slices};
  for (const sim::EnergyItem& item : inputs.inferences.items) {
    account.add(
        {item.part, energy_use_names[static_cast<std::size_t>(item.use)], false, 0, item.source},
        item.joules);
  }
  Duration awake;
  for (const Slice& slice : slices) {
    account.draw(slice.start, slice.end, sim::energy_of(chip, slice.activity).joules);
    awake += slice.activity.awake;
  }
  for (const EngineSpec& engine : chip.engines) {
    account.rest(engine.name, engine.energy);
  }
  for (int memory = 0; memory < size_of(chip.memories); ++memory) {
    account.rest(chip.memories[memory].name, chip.memories[memory].energy, memory,
                 inputs.retained[memory]);
  }
  for (const CacheSpec& cache : chip.caches) {
    account.rest(cache.name, cache.energy);
  }
  if (inputs.other_watts) {
    const double joules = *inputs.other_watts * to_seconds(length);
    account.add({"the rest of the board", "other_power"}, joules);
    account.draw(slices.front().start, slices.back().end, joules);
  }
  Power power = account.take();
  power.awake_share = ratio(awake, length);
  list_parts_without_states(chip, power);
  return power;
}

}  // namespace spillway::scenario
