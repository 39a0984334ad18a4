#include "sim/scenario/power/activity.h"

#include "sim/engine/part_counts.h"

namespace spillway::scenario {
namespace {

// Calls `visit` with each slice that the interval overlaps, and the length of that overlap.
template <class Visit>
void for_overlaps(std::vector<Slice>& slices, Duration start, Duration end, const Visit& visit) {
  for (auto slice = std::ranges::upper_bound(slices, start, {}, &Slice::end);
       slice != slices.end() && slice->start < end && start < end; ++slice) {
    visit(*slice, std::min(end, slice->end) - std::max(start, slice->start));
  }
}

// Returns the commands of all runs, by engine and in the order of their starts.
std::vector<std::vector<const sim::CommandRecord*>> commands_by_engine(
    const Platform& chip, const sim::Timetable& timetable, const sim::ScenarioRecord& record) {
  std::vector<std::vector<const sim::CommandRecord*>> commands(chip.engines.size());
  for (const sim::TaskRun& run : record.runs) {
    for (CommandId id = 0; id < size_of(run.record.commands); ++id) {
      const int engine = timetable.tasks[run.task].program.steps[id].engine;
      commands[engine].push_back(&run.record.commands[id]);
    }
  }
  for (std::vector<const sim::CommandRecord*>& list : commands) {
    std::ranges::stable_sort(list, {}, &sim::CommandRecord::start);
  }
  return commands;
}

}  // namespace

std::vector<Slice> slices_of(const Platform& chip, const sim::Timetable& timetable,
                             const sim::ScenarioRecord& record) {
  std::vector<Slice> slices(record.snapshots.size() - 1);
  for (std::size_t i = 0; i < slices.size(); ++i) {
    sim::Snapshot counted = sim::part_counts_between(record.snapshots[i], record.snapshots[i + 1]);
    slices[i].start = record.snapshots[i].time;
    slices[i].end = counted.time;
    slices[i].activity.engines.resize(chip.engines.size());
    slices[i].activity.memories = std::move(counted.memories);
    slices[i].activity.caches = std::move(counted.caches);
  }
  for (const sim::TaskRun& run : record.runs) {
    for_overlaps(slices, run.started, run.ended,
                 [](Slice& slice, Duration time) { slice.activity.awake = time; });
  }
  const auto commands = commands_by_engine(chip, timetable, record);
  for (std::size_t engine = 0; engine < commands.size(); ++engine) {
    Duration reached;  // Channels that work side by side count once.
    for (const sim::CommandRecord* command : commands[engine]) {
      for_overlaps(slices, command->start, command->end, [&](Slice& slice, Duration time) {
        slice.activity.engines[engine].multiplies +=
            command->multiplies * ratio(time, command->end - command->start);
      });
      for_overlaps(
          slices, std::max(command->start, reached), command->end,
          [engine](Slice& slice, Duration time) { slice.activity.engines[engine].time += time; });
      reached = std::max(reached, command->end);
    }
  }
  return slices;
}

sim::Simulation whole_round(const Platform& chip, const sim::Timetable& timetable,
                            const sim::ScenarioRecord& record, const std::vector<Slice>& slices) {
  sim::Snapshot counted =
      sim::part_counts_between(record.snapshots.front(), record.snapshots.back());
  sim::Activity activity;
  activity.engines.resize(chip.engines.size());
  activity.memories = counted.memories;
  activity.caches = counted.caches;
  for (const Slice& slice : slices) {
    activity.awake += slice.activity.awake;
    for (std::size_t engine = 0; engine < chip.engines.size(); ++engine) {
      activity.engines[engine].time += slice.activity.engines[engine].time;
      activity.engines[engine].multiplies += slice.activity.engines[engine].multiplies;
    }
  }
  sim::Simulation round;
  round.latency = record.to - record.from;
  round.energy = sim::energy_of(chip, activity);
  round.record.memories = std::move(counted.memories);
  round.record.caches = std::move(counted.caches);
  round.record.buses = std::move(counted.buses);
  round.record.traffic = record.traffic;
  const auto commands = commands_by_engine(chip, timetable, record);
  for (std::size_t engine = 0; engine < commands.size(); ++engine) {
    double busy_seconds = 0;
    for (const sim::CommandRecord* command : commands[engine]) {
      const Duration inside =
          std::min(command->end, record.to) - std::max(command->start, record.from);
      busy_seconds +=
          to_seconds(command->busy) * std::max(ratio(inside, command->end - command->start), 0.0);
    }
    const sim::Activity::OfEngine& work = activity.engines[engine];
    const Duration busy = std::min(from_seconds(busy_seconds), work.time);
    round.engines.push_back({busy, work.time - busy, work.multiplies});
  }
  return round;
}

}  // namespace spillway::scenario
