// The raw observations of one simulation, which its process sends back to the parent.
#pragma once

#include <string>
#include <vector>

#include "models/tlm/counters.h"
#include "planner/plan/plan.h"

namespace spillway::sim {

// One command of one inference. Inferences are numbered in the order in which they start.
struct CommandRef {
  int inference = -1;
  CommandId command = -1;
};

struct CommandRecord {
  Duration start;
  Duration end;
  Duration busy;
  double multiplies = 0;
  int channel = 0;
  // The end of this command let the present one start. It is a dependency, or the last command on
  // the same channel.
  CommandRef started_by;
};

struct StallRecord {
  CommandId command = 0;
  StallCause stall_cause;
  Duration time;
};

struct InferenceRecord {
  std::vector<CommandRecord> commands;
  std::vector<StallRecord> stalls;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(commands, stalls);
  }
};

// What has been counted from the start of a run to the end of a frame.
struct Totals {
  struct OfEngine {
    Duration active;  // The engine had a command for this long.
    Duration busy;    // These two count the frames that have ended.
    double multiplies = 0;
  };

  int frames = 0;
  Duration time;
  Duration latencies;  // The sum over those frames.
  std::vector<OfEngine> engines;
  std::vector<MemoryCounters> memories;
  std::vector<CacheCounters> caches;
  std::vector<Duration> buses;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(frames, time, latencies, engines, memories, caches, buses);
  }
};

// Each member describes the first inference, unless its comment says otherwise.
struct RunRecord {
  std::vector<CommandRecord> commands;
  std::vector<StallRecord> stalls;
  std::vector<MemoryCounters> memories;
  std::vector<CacheCounters> caches;
  std::vector<Duration> buses;           // How long each was busy.
  std::vector<int64_t> rtl_cycles;       // For each engine, and then each memory.
  std::vector<Duration> frame_ends;      // Every inference has an entry.
  std::vector<TrafficCounters> traffic;  // These count over all inferences.
  std::vector<Totals> window;            // At either end of `steady_window`, if the run has one.
  // The commands of the next few frames, if the plan makes those differ from the first.
  std::vector<InferenceRecord> later_frames;
  std::string rtl_fault;  // It can come from any inference.
  std::string collected;  // The functional model returned this, if there was one.

  // Lists the members that the simulation's process sends to its parent, which is all of them.
  template <class Archive>
  void serialize(Archive& archive) {
    archive(commands, stalls, memories, caches, buses, rtl_cycles, frame_ends, traffic, window,
            later_frames, rtl_fault, collected);
  }
};

}  // namespace spillway::sim
