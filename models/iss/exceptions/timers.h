// SysTick and the DWT's cycle counter. Each works out its value from the time when it is asked.
#pragma once

#include <cstdint>
#include <limits>

#include "models/iss/core/port.h"

namespace spillway::iss {

constexpr Cycle no_cycle = std::numeric_limits<int64_t>::max();

// It counts down once a cycle, and the cycle after 0 reloads it. Advance it before any change.
struct SysTick {
  bool is_enabled = false;
  bool interrupts = false;
  bool count_flag = false;
  uint32_t reload = 0;
  uint32_t value = 0;
  Cycle as_of = 0;

  // The cycle at which it next counts down to 0.
  [[nodiscard]] Cycle next_zero() const {
    if (!is_enabled || (value == 0 && reload == 0)) {
      return no_cycle;
    }
    return as_of + (value != 0 ? value : reload + 1);
  }

  // Returns whether it asks for its exception on the way.
  bool advance(Cycle now) {
    if (now <= as_of) {
      return false;
    }
    const Cycle zero = next_zero();
    as_of = now;
    if (zero == no_cycle) {
      return false;
    }
    if (now < zero) {
      value = static_cast<uint32_t>(zero - now);
      return false;
    }
    const auto phase = static_cast<uint32_t>((now - zero) % (reload + 1));
    value = phase == 0 ? 0 : reload + 1 - phase;
    count_flag = true;
    return interrupts;
  }
};

// It counts only while both DEMCR.TRCENA and DWT_CTRL.CYCCNTENA are set.
struct CycleCounter {
  bool has_trace = false;
  bool is_enabled = false;
  uint32_t value = 0;
  Cycle as_of = 0;

  [[nodiscard]] bool is_running() const { return has_trace && is_enabled; }

  void advance(Cycle now) {
    if (now > as_of) {
      value += is_running() ? static_cast<uint32_t>(now - as_of) : 0;
      as_of = now;
    }
  }
};

}  // namespace spillway::iss
