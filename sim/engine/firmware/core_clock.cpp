#include "sim/engine/firmware/core_clock.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "models/tlm/kernel_time.h"

namespace spillway::sim {

Duration CoreClock::time_of(iss::Cycle cycle) const {
  const double fraction = static_cast<double>(carried_) / parts_per_cycle;
  return from_seconds((static_cast<double>(cycle) + fraction) / frequency_.hertz);
}

iss::Cycle CoreClock::first_cycle_from(Duration time) const {
  return ceil_div(std::max<int64_t>(parts_in(time) - carried_, 0), parts_per_cycle);
}

int64_t CoreClock::parts_in(Duration time) const {
  return std::llrint(to_seconds(time) * frequency_.hertz * parts_per_cycle);
}

void CoreClock::catch_up_if_due(iss::Cycle cycle) {
  if (exact_ || next_event_ <= std::max(time_of(cycle), now())) {
    meet_kernel(cycle);
  }
}

// The core always goes last among the processes of one instant. Otherwise the order would depend on
// how long ago it had last waited.
void CoreClock::meet_kernel(iss::Cycle cycle) {
  wait_until(time_of(cycle));
  while (sc_core::sc_pending_activity_at_current_time()) {
    sc_core::wait(sc_core::SC_ZERO_TIME);
  }
  look_ahead();
}

void CoreClock::look_ahead() {
  const sc_core::sc_time ahead = sc_core::sc_time_to_pending_activity();
  if (ahead == sc_core::sc_max_time() - sc_core::sc_time_stamp()) {
    next_event_ = longest_duration;
    quiet_until_ = std::numeric_limits<int64_t>::max();
    return;
  }
  next_event_ = now() + to_duration(ahead);
  // One cycle is taken off for the part of a cycle that may be carried by then.
  const int64_t cycle = parts_in(next_event_) / parts_per_cycle - 1;
  quiet_until_ = ahead == sc_core::SC_ZERO_TIME ? 0 : std::max<int64_t>(cycle, 0);
}

}  // namespace spillway::sim
