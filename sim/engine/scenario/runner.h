// Runs a timetable on the SystemC models of a platform, until one round shows its steady state.
#pragma once

#include "sim/engine/record.h"
#include "sim/engine/scenario/timetable.h"

namespace spillway::sim {

// One inference of one task.
struct TaskRun {
  int task = 0;
  int round = 0;  // A run that another has started belongs to that one's round.
  Duration released;
  Duration started;  // The run left its queue then.
  Duration ended;
  InferenceRecord record;

  [[nodiscard]] Duration latency() const { return ended - released; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(task, round, released, started, ended, record);
  }
};

// What the parts have counted from the start of the simulation up to one time.
struct Snapshot {
  Duration time;
  std::vector<MemoryCounters> memories;
  std::vector<CacheCounters> caches;
  std::vector<Duration> buses;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(time, memories, caches, buses);
  }
};

struct ScenarioRecord {
  // This is the round to report. It is the first if the chip is idle at its end, since each later
  // one would then be the same. Otherwise it is the second, which starts with work left over.
  int round = 0;
  Duration from;  // These are the start and the end of that round.
  Duration to;
  std::vector<TaskRun> runs;  // They are numbered as in `CommandRef`, and are of every round.
  // They are taken at the ends of that round, and whenever a run starts or ends within it.
  std::vector<Snapshot> snapshots;
  std::vector<TrafficCounters> traffic;  // These count over every round.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(round, from, to, runs, snapshots, traffic);
  }
};

ScenarioRecord execute(const Platform& platform, const Timetable& timetable, bool exact);

}  // namespace spillway::sim
