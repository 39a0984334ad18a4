// The interface of a memory's timing model, which is free of SystemC so that planners can use it
// too. Each other file here implements one kind of memory.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "models/timing/access.h"
#include "models/timing/keys.h"

namespace spillway::inline hw {

// How a memory served some bursts.
struct Service {
  Duration busy;     // The bursts take this long back to back, with nobody else in the way.
  Duration finish;   // The last beat ends then, after any wait for ports and banks.
  Duration latency;  // The response follows the last beat by this long, while the memory is free.
};

// The phases of a serial memory's frame, in its own clocks.
struct SerialFrames {
  Frequency clock;
  int64_t lines = 1;
  int64_t edges = 1;  // Data moves on this many edges of each clock.
  Cycles select;
  Cycles command;
  Cycles address;
  Cycles read_wait;
  Cycles write_wait;
  Cycles deselect;
  Cycles longest_select;  // It is zero if there is no limit.
  Bytes page;             // It is zero if frames may cross pages.
  double efficiency = 1;
};

// A timing model remembers which ports are busy and which rows are open, so calls to `serve` must
// come in time order.
class MemoryTiming {
 public:
  virtual ~MemoryTiming() = default;

  [[nodiscard]] virtual std::unique_ptr<MemoryTiming> clone() const = 0;
  virtual Service serve(Duration now, const Bursts& bursts) = 0;
  // Planners use these two: the time of bursts whatever came before them, and the latency that
  // follows each.
  [[nodiscard]] virtual Duration typical_time(const Bursts& bursts) const = 0;
  [[nodiscard]] virtual Duration latency() const { return {}; }
  // The rate of all ports together, with no overhead at all.
  [[nodiscard]] virtual Bandwidth peak_rate(Direction direction) const = 0;
  // The memory can serve this many bursts at once.
  [[nodiscard]] virtual int parallelism() const { return 1; }
  // The time of each byte of a word-wide access, if the accesses before it make no difference.
  [[nodiscard]] virtual std::optional<Duration> fixed_time_per_byte() const { return {}; }
  // The memory's base address must be a multiple of this.
  [[nodiscard]] virtual Bytes alignment() const = 0;
  [[nodiscard]] virtual std::string description() const = 0;
  [[nodiscard]] virtual const SerialFrames* frames() const { return nullptr; }
};

// The queue of a device that serves one burst at a time.
class SingleServer {
 public:
  Service serve(Duration now, Duration busy, Duration latency) {
    free_at_ = std::max(now, free_at_) + busy;
    return {busy, free_at_, latency};
  }

 private:
  Duration free_at_;
};

std::unique_ptr<MemoryTiming> read_sram(const Keys& keys);
std::unique_ptr<MemoryTiming> read_serial_memory(const Keys& keys);
std::unique_ptr<MemoryTiming> read_parallel_flash(const Keys& keys);
std::unique_ptr<MemoryTiming> read_mram(const Keys& keys);
std::unique_ptr<MemoryTiming> read_dram(const Keys& keys);

}  // namespace spillway::inline hw
