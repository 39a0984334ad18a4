// What a machine needs of the chip round it, beside the port that the core's accesses go through.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace spillway::iss {

// One memory, where the core sees it.
struct Region {
  std::string name;
  uint32_t base = 0;
  int64_t size = 0;
  bool is_writable = false;

  [[nodiscard]] bool holds(uint32_t address, int64_t bytes = 1) const {
    return address >= base && address - base + bytes <= size;
  }
};

class Board {
 public:
  virtual ~Board() = default;

  // A program with no vector table gets its stack at the top of the first that is writable.
  [[nodiscard]] virtual std::vector<Region> regions() const = 0;

  // Tells whether a device is at work that may yet raise an interrupt, or change what the core
  // reads. While one is, no loop or sleep is taken to be endless.
  [[nodiscard]] virtual bool is_busy() const { return false; }

  // The core sleeps from cycle `now`. Returns the cycle at which an interrupt line changed or the
  // board stopped being busy, or `until` if that is sooner. `until` is the largest int64_t if no
  // timer runs, and then the board is busy.
  virtual int64_t sleep(int64_t /*now*/, int64_t until) { return until; }

  // Brings the devices up to the core's present cycle. It is called between slices of execution,
  // and returns the cycle by which it wants to be called again.
  virtual int64_t catch_up(int64_t /*now*/) { return INT64_MAX; }

  // The core has just branched to one of `RunOptions::watched`.
  virtual void entered(uint32_t /*address*/) {}
};

}  // namespace spillway::iss
