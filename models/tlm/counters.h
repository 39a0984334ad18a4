// What the modules count during a run. It is free of SystemC, so that reports can use it.
#pragma once

#include <compare>
#include <map>

#include "support/units.h"

namespace spillway::inline hw {

struct MemoryCounters {
  Bytes read;
  Bytes written;
  Duration busy;  // It is the mean over the memory's ports.
  int64_t transactions = 0;
};

struct CacheCounters {
  Bytes read;  // Initiators asked the cache for these two.
  Bytes written;
  Bytes filled;  // These two moved between the cache and the memories.
  Bytes written_back;
};

struct TrafficCounters {
  Bytes moved;
  int64_t lines = 0;  // Lines count whether they were done or given up.
  int64_t missed_lines = 0;
  int64_t frames = 0;  // Frames count once they have begun.
  int64_t spoilt_frames = 0;
  Duration longest_line;  // It is measured from when the line fell due.
};

// What a part that runs as RTL reports.
struct RtlAccount {
  int64_t cycles = 0;
  std::string fault;  // It describes the first wrong byte that the part moved, if any.
};

// What an engine is waiting for: its own work, a memory, the bus in front of that memory, or its
// weight decoder.
struct StallCause {
  enum class Kind { engine, memory, bus, decoder };

  Kind kind = Kind::engine;
  int memory = 0;

  auto operator<=>(const StallCause&) const = default;
};

// Where the time of one job went.
struct JobResult {
  Duration busy;                          // The job would take this long with ideal memory.
  std::map<StallCause, Duration> stalls;  // These add up to the time that the job took.
};

}  // namespace spillway::inline hw
