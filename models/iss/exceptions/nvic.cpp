#include "models/iss/exceptions/nvic.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/error.h"

namespace spillway::iss {

std::string exception_name(int number) {
  static constexpr std::array<const char*, vectors::first_line> names{
      nullptr, "Reset", "NMI",   "HardFault", "MemManage",    "BusFault", "UsageFault", nullptr,
      nullptr, nullptr, nullptr, "SVCall",    "DebugMonitor", nullptr,    "PendSV",     "SysTick"};
  if (number >= vectors::first_line) {
    return fmt::format("interrupt {}", number - vectors::first_line);
  }
  return names[number] != nullptr ? names[number] : fmt::format("exception {}", number);
}

Nvic::Nvic(State& state, int priority_bits)
    : state_{state}, priority_mask_{0xff00U >> priority_bits & 0xff} {
  priorities_[vectors::nmi] = -2;
  priorities_[vectors::hard_fault] = -1;
  for (const int number :
       {vectors::nmi, vectors::hard_fault, vectors::sv_call, vectors::pend_sv, vectors::sys_tick}) {
    enabled.set(number);
  }
}

void Nvic::set_pending(int number) {
  if (pending_wakes && !pending.has(number)) {
    state_.event = true;
  }
  pending.set(number);
}

void Nvic::clear_pending(int number) {
  if (!high_lines_.has(number) || active.has(number)) {
    pending.set(number, false);
  }
}

void Nvic::set_line(int line, bool level) {
  const int number = vectors::first_line + line;
  ensure(line >= 0 && number < vectors::count, "the NVIC has no such line");
  if (level && !high_lines_.has(number)) {
    set_pending(number);
  }
  high_lines_.set(number, level);
}

void Nvic::activate(int number) {
  pending.set(number, false);
  active.set(number);
}

void Nvic::deactivate(int number) {
  active.set(number, false);
  if (high_lines_.has(number)) {
    set_pending(number);
  }
}

void Nvic::set_priority(int number, uint32_t value) {
  const bool is_configurable = number >= vectors::pend_sv || number == vectors::sv_call ||
                               number == vectors::debug_monitor ||
                               (number >= vectors::mem_manage && number <= vectors::usage_fault);
  if (is_configurable) {
    priorities_[number] = static_cast<int>(value & priority_mask_);
  }
}

int Nvic::most_urgent() const {
  int best = 0;
  pending.for_each([&](int number) {
    if (enabled.has(number) && (best == 0 || priorities_[number] < priorities_[best])) {
      best = number;
    }
  });
  return best;
}

int Nvic::group_of(int priority) const {
  return priority < 0 ? priority : priority & ~((2 << grouping) - 1);
}

bool Nvic::preempts(int number, bool ignores_primask) const {
  int running = 256;
  active.for_each([&](int other) { running = std::min(running, group_of(priorities_[other])); });
  if (state_.basepri != 0) {
    running = std::min(running, group_of(state_.basepri));
  }
  if (state_.primask && !ignores_primask) {
    running = std::min(running, 0);
  }
  if (state_.faultmask) {
    running = std::min(running, -1);
  }
  return group_of(priorities_[number]) < running;
}

int Nvic::due(bool ignores_primask) const {
  const int number = most_urgent();
  return number != 0 && preempts(number, ignores_primask) ? number : 0;
}

}  // namespace spillway::iss
