// Runs a bare-metal program on a platform, with the instruction-set simulator as its first core.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/iss/program/program.h"
#include "models/iss/system/record.h"
#include "models/iss/system/run_options.h"
#include "models/spec/platform.h"
#include "models/tlm/counters.h"
#include "rtl/host/design.h"

namespace spillway::sim {

// The cycles for which the core waited for one memory, and for the caches and the bus on the way.
struct CoreStalls {
  int64_t fetch = 0;
  int64_t load = 0;
  int64_t store = 0;

  [[nodiscard]] int64_t total() const { return fetch + load + store; }
};

// The core's accesses to one cache. A cache that is only behind another has none.
struct CacheLookups {
  int64_t fetches = 0;  // There is one each time that execution enters another line.
  int64_t fetch_misses = 0;
  int64_t data = 0;
  int64_t data_misses = 0;
};

// All that has been counted from reset to some moment. Each list is in the order of
// `with_code_parts(platform)`, so it begins with the platform's own.
struct ChipCounters {
  int64_t cycles = 0;
  int64_t instructions = 0;
  int64_t dma_wait_cycles = 0;     // The core spent these in asking whether a copy had ended.
  std::vector<CoreStalls> stalls;  // By memory.
  std::vector<MemoryCounters> memories;
  std::vector<CacheCounters> caches;
  std::vector<CacheLookups> lookups;  // By cache.
  std::vector<Duration> buses;        // How long each was busy.

  // Returns what was counted after `earlier`.
  [[nodiscard]] ChipCounters since(const ChipCounters& earlier) const;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(cycles, instructions, dma_wait_cycles, stalls, memories, caches, lookups, buses);
  }
};

// One store to `marker_address`.
struct Mark {
  uint32_t value = 0;
  ChipCounters counters;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(value, counters);
  }
};

// One copy that the program gave to a DMA engine.
struct CopyRecord {
  int engine = 0;
  int channel = 0;
  int ticket = 0;
  int from_memory = 0;
  int to_memory = 0;
  Address from = 0;
  Address to = 0;
  Bytes bytes;
  Duration queued;
  Duration start;
  Duration end;
  Duration busy;  // It would take this long with ideal memory.
};

struct ChipRecord {
  iss::Record core;
  Duration time;
  ChipCounters counters;
  std::vector<Mark> marks;
  std::vector<CopyRecord> copies;  // Those that ended, in that order, up to `max_copies`.
  int64_t dropped_copies = 0;
  std::vector<Duration> engines;  // How long each was at work. The core's leaves out its sleep.
  std::vector<TrafficCounters> traffic;
  std::vector<int64_t> rtl_cycles;  // For each engine, and then each memory.
  std::string rtl_fault;
  std::vector<std::string> taken;  // The bytes of each of `ChipOptions::take`.
  Names notices;
  std::string collected;  // The debugger returned this, if there was one.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(core, time, counters, marks, copies, dropped_copies, engines, traffic, rtl_cycles,
            rtl_fault, taken, notices, collected);
  }
};

// With `ChipOptions::takes_marks`, a word that is stored here is recorded as a Mark.
inline constexpr uint32_t marker_address = 0x4EFF0000;

class Debugger;

struct ChipOptions {
  struct Range {
    uint32_t address = 0;
    uint32_t size = 0;
  };

  iss::RunOptions run;
  bool exact = false;  // Every access is a transaction. That changes no time.
  const rtl::RtlBlocks* rtl = nullptr;
  // These bytes are written after the program's own, before it starts. Those of `take` are read
  // when it has ended. Neither takes any time, and each must lie within one memory.
  std::vector<iss::Segment> put;
  std::vector<Range> take;
  bool takes_marks = false;
  int64_t max_copies = 1'000'000;
  Debugger* debugger = nullptr;  // It is told of each entry to one of `run.watched`.
};

// Where a program finds a DMA engine. runtime/devices/spw_dma.h has the registers.
struct DmaWindow {
  int engine = 0;
  uint32_t base = 0;
  int interrupt = 0;
};

std::vector<DmaWindow> dma_windows(const Platform& platform);

// Returns the platform with its code memories after its memories, and likewise its code caches.
Platform with_code_parts(Platform platform);

// The run starts from cold caches, in a process of its own. A program that goes wrong ends with
// `core.error`, but a platform that cannot run it is rejected.
ChipRecord run_on_chip(const Platform& platform, const iss::Program& program,
                       const ChipOptions& options = {});

}  // namespace spillway::sim
