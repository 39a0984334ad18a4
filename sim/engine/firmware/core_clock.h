// Keeps the simulated core's cycles in step with SystemC's time.
//
// The core runs ahead of the kernel. It lets the kernel catch up only before an access that another
// process could affect, and only if some process is due by then.
#pragma once

#include <cstdint>

#include "models/iss/core/port.h"
#include "support/units.h"

namespace spillway::sim {

class CoreClock {
 public:
  // Memories' times are not whole cycles, so waits are counted in parts of a cycle. A part is long
  // enough to hide the rounding of times to picoseconds.
  static constexpr int64_t parts_per_cycle = 64;

  // With `exact`, the core never runs ahead.
  CoreClock(Frequency frequency, bool exact) : frequency_{frequency}, exact_{exact} {}

  [[nodiscard]] bool is_exact() const { return exact_; }
  [[nodiscard]] Duration time_of(iss::Cycle cycle) const;
  [[nodiscard]] iss::Cycle first_cycle_from(Duration time) const;
  [[nodiscard]] int64_t parts_in(Duration time) const;

  // Returns the whole cycles of a wait, and carries the rest to the next.
  uint32_t whole_cycles(int64_t parts) {
    carried_ += parts;
    const int64_t whole = carried_ / parts_per_cycle;
    carried_ %= parts_per_cycle;
    return static_cast<uint32_t>(whole);
  }

  // No other process acts before this cycle.
  [[nodiscard]] iss::Cycle quiet_until() const { return quiet_until_; }

  // Lets every process act that is due by this cycle.
  void let_others_act(iss::Cycle cycle) {
    if (exact_ || cycle >= quiet_until_) {
      catch_up_if_due(cycle);
    }
  }
  // The same, but it always brings the kernel's time up to the cycle.
  void meet_kernel(iss::Cycle cycle);
  // Call it after anything that may have waited, or woken a process.
  void look_ahead();

  // Whether the core is waiting for something with no known end, such as a bus's grant.
  bool is_blocked = false;
  int64_t bursts_while_blocked = 0;  // The traffic engines have made these since that began.

 private:
  void catch_up_if_due(iss::Cycle cycle);

  Frequency frequency_;
  bool exact_;
  int64_t carried_ = 0;
  Duration next_event_;
  iss::Cycle quiet_until_ = 0;
};

}  // namespace spillway::sim
