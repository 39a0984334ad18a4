#include "models/iss/exceptions/faults.h"

#include <algorithm>

#include <fmt/core.h>

#include "models/iss/exceptions/nvic.h"

namespace spillway::iss {
namespace {

constexpr uint32_t ibuserr = 1U << 8;
constexpr uint32_t preciserr = 1U << 9;
constexpr uint32_t undefinstr = 1U << 16;
constexpr uint32_t invstate = 1U << 17;
constexpr uint32_t nocp = 1U << 19;
constexpr uint32_t stkof = 1U << 20;
constexpr uint32_t unaligned_status = 1U << 24;
constexpr uint32_t divbyzero = 1U << 25;

std::string refused_access(const Stop& stop, const std::string& place, const Program& program,
                           const std::vector<Region>& regions) {
  const char* kind = stop.reason == StopReason::write_fault ? "write to" : "read of";
  const auto region = std::ranges::find_if(
      regions, [&stop](const Region& candidate) { return candidate.holds(stop.value); });
  if (region != regions.end() && !region->is_writable && stop.reason == StopReason::write_fault) {
    return fmt::format("write to {} in the read-only memory '{}', at {}",
                       program.describe(stop.value), region->name, place);
  }
  if (region != regions.end()) {
    return fmt::format("{} {:#010x} runs past the end of the memory '{}', at {}", kind, stop.value,
                       region->name, place);
  }
  if (stop.value >> 20 == 0xe00) {
    return fmt::format("unprivileged {} the system register {:#010x}, at {}", kind, stop.value,
                       place);
  }
  const char* hint = stop.value >> 29 == 2 ? "; a chip's own peripherals are not modelled" : "";
  hint = stop.value >> 25 == 0x11 ? "; bit-banding is not modelled" : hint;
  return fmt::format("{} the unmapped address {:#010x}, at {}{}", kind, stop.value, place, hint);
}

// A push that fails leaves the stack pointer as it was, so no overflow has been seen yet.
std::string stack_hint(const Stop& stop, const State& state) {
  constexpr uint32_t longest_push = 128;
  const uint32_t sp = state.r[sp_index];
  if (stop.reason != StopReason::write_fault || sp - stop.value - 1 >= longest_push) {
    return "";
  }
  return fmt::format("; the stack overflowed or lies outside RAM, since its pointer is {:#010x}",
                     sp);
}

}  // namespace

Fault fault_of(const Stop& stop, const State& state, const Trail& trail, const Program& program,
               const std::vector<Region>& regions) {
  const std::string place = program.describe(stop.address);
  const auto usage = [](uint32_t status, const std::string& text) {
    return Fault{vectors::usage_fault, status, 0, text};
  };
  // Where the core has left the program's code, the last branch is the better clue.
  const bool is_astray = !program.functions.empty() && program.function_at(stop.address) == nullptr;
  const std::string origin =
      fmt::format(", after the branch at {}", program.describe(trail.branch));
  switch (stop.reason) {
    case StopReason::read_fault:
    case StopReason::write_fault:
      return {vectors::bus_fault, preciserr | fault_status::has_address, stop.value,
              refused_access(stop, place + (is_astray ? origin : trail.caller), program, regions) +
                  stack_hint(stop, state)};
    case StopReason::fetch_fault:
      return {vectors::bus_fault, ibuserr, 0,
              fmt::format("fetch from the unmapped address {:#010x}{}", stop.value, origin)};
    case StopReason::invalid_state:
      return usage(invstate, fmt::format("jump to {} without the Thumb bit, as through a null or "
                                         "broken pointer{}",
                                         place, origin));
    case StopReason::fpu_disabled:
      return usage(nocp, fmt::format("floating-point instruction while the FPU is off, at {}; "
                                     "start-up code must set bits 20 to 23 of CPACR",
                                     place));
    case StopReason::unaligned_access:
      return usage(unaligned_status, fmt::format("unaligned access to {}, at {}",
                                                 program.describe(stop.value), place));
    case StopReason::divide_by_zero:
      return usage(divbyzero, fmt::format("division by zero at {}", place));
    case StopReason::stack_overflow:
      return usage(stkof, fmt::format("the stack overflowed at {}: {:#010x} is below its limit, "
                                      "{:#010x}",
                                      place, stop.value, state.stack_limit()));
    case StopReason::undefined_instruction:
      return usage(undefinstr, fmt::format("unknown instruction at {}: {}{}", place, stop.what,
                                           is_astray ? origin : ""));
    default:
      return {0, 0, 0,
              fmt::format("unsupported instruction at {}: {}{}", place, stop.what,
                          is_astray ? origin : "")};
  }
}

}  // namespace spillway::iss
