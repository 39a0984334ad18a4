// Which exceptions are enabled, pending and active, and which of them goes first.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string>

#include "models/iss/core/state.h"

namespace spillway::iss {

// The exceptions' numbers. Interrupt line N is exception 16 + N.
namespace vectors {
constexpr int nmi = 2;
constexpr int hard_fault = 3;
constexpr int mem_manage = 4;
constexpr int bus_fault = 5;
constexpr int usage_fault = 6;
constexpr int sv_call = 11;
constexpr int debug_monitor = 12;
constexpr int pend_sv = 14;
constexpr int sys_tick = 15;
constexpr int first_line = 16;
constexpr int count = 256;
}  // namespace vectors

// Returns "SysTick" or "interrupt 3", for example.
std::string exception_name(int number);

class ExceptionSet {
 public:
  [[nodiscard]] bool has(int number) const { return (words_[number / 64] >> number % 64 & 1) != 0; }

  void set(int number, bool is_in = true) {
    const uint64_t bit = uint64_t{1} << number % 64;
    words_[number / 64] = is_in ? words_[number / 64] | bit : words_[number / 64] & ~bit;
  }

  [[nodiscard]] int size() const {
    int count = 0;
    for_each([&count](int /*number*/) { ++count; });
    return count;
  }

  // Visits the members from the lowest number up.
  template <class Visit>
  void for_each(Visit visit) const {
    for (int word = 0; word < vectors::count / 64; ++word) {
      for (uint64_t left = words_[word]; left != 0; left &= left - 1) {
        visit(word * 64 + std::countr_zero(left));
      }
    }
  }

 private:
  std::array<uint64_t, vectors::count / 64> words_{};
};

// A lower priority is more urgent, as in Arm's manuals.
class Nvic {
 public:
  Nvic(State& state, int priority_bits);

  void set_pending(int number);
  // An interrupt stays pending while its line is high, unless it is being handled.
  void clear_pending(int number);
  void set_line(int line, bool level);
  void activate(int number);
  void deactivate(int number);

  [[nodiscard]] int priority(int number) const { return priorities_[number]; }
  void set_priority(int number, uint32_t value);

  // The most urgent of the exceptions that are pending and enabled, or 0.
  [[nodiscard]] int most_urgent() const;
  // Tells whether an exception would be taken now, if it were pending.
  [[nodiscard]] bool preempts(int number, bool ignores_primask = false) const;
  // The exception that is to be taken now, or 0. WFI ignores PRIMASK.
  [[nodiscard]] int due(bool ignores_primask = false) const;

  ExceptionSet enabled;
  ExceptionSet pending;
  ExceptionSet active;
  uint32_t grouping = 0;       // AIRCR.PRIGROUP
  bool pending_wakes = false;  // SCR.SEVONPEND

 private:
  [[nodiscard]] int group_of(int priority) const;

  State& state_;
  uint32_t priority_mask_;
  std::array<int, vectors::count> priorities_{};
  ExceptionSet high_lines_;
};

}  // namespace spillway::iss
