#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>

#include <fmt/core.h>

#include "models/iss/decode/decoder.h"
#include "tests/models/iss/instructions/trial.h"

namespace spillway::iss::trials {
namespace {

// The bit of the CFSR that each fault sets. SVC and BKPT set none.
std::uint32_t cause_of(StopReason reason) {
  switch (reason) {
    case StopReason::supervisor_call:
    case StopReason::breakpoint:
      return 0;
    case StopReason::fetch_fault:
      return 1;
    case StopReason::undefined_instruction:
    case StopReason::unsupported_instruction:
      return 1U << 16;
    case StopReason::invalid_state:
      return 1U << 17;
    case StopReason::stack_overflow:
      return 1U << 20;
    case StopReason::unaligned_access:
      return 1U << 24;
    case StopReason::divide_by_zero:
      return 1U << 25;
    default:
      return ~0U;
  }
}

bool raises_exception(const Stop& stop) {
  return stop.is_fault() || stop.reason == StopReason::supervisor_call ||
         stop.reason == StopReason::breakpoint;
}

}  // namespace

Bench::Bench(const Target& target, const Window& window) : target_{target}, pattern_{window} {
  const std::uint32_t after_slot = target.slot() + slot_bytes;
  add_memory(target.traps_begin(), target.slot() - target.traps_begin(), false);
  add_memory(after_slot, target.traps_end() - after_slot, false);
  for (std::uint32_t at = target.traps_begin(); at < target.traps_end(); at += 4) {
    const std::uint32_t word = 0xde00de00 | (at * 0x9e3779b1 >> 8 & 0x00ff00ff);
    for (unsigned byte = 0; byte < 4; ++byte) {
      poke(at + byte, static_cast<std::uint8_t>(word >> 8 * byte));
    }
  }
  core_.emplace(target.features, CycleTable{}, static_cast<Port&>(*this));
  const Extent all{0, window_bytes};
  core_->map(target.window(),
             {reinterpret_cast<std::uint8_t*>(window_.data()), all, all, &window_bank_});
}

std::optional<std::uint8_t> Bench::peek(std::uint32_t address) {
  const std::uint32_t offset = address - target_.slot();
  if (offset < slot_bytes) {
    return static_cast<std::uint8_t>(code_[offset / 2] >> 8 * (offset % 2));
  }
  return FlatPort::peek(address);
}

void Bench::set_code(const Code& code) {
  code_ = code;
  core_->forget_code(target_.slot(), slot_bytes);
}

void Bench::begin(const Trial& trial) {
  const Snapshot& start = trial.start;
  State& state = core_->state() = State{};
  std::copy(start.r.begin(), start.r.end(), state.r.begin());
  state.s = start.s;
  state.set_xpsr(start.xpsr);
  state.fpscr = start.fpscr;
  state.other_sp = start.other_sp;
  state.primask = start.primask != 0;
  state.basepri = static_cast<std::uint8_t>(start.basepri);
  state.control = start.control;
  state.psplim = start.psplim;
  state.ccr = trial.ccr;
  state.cpacr = 15 << 20;
  state.fpccr = 0;
  window_ = pattern_;
  // In QEMU the trial starts from a frame, which stays in memory.
  std::uint32_t word = (start.r[sp_index] - target_.window()) / 4 - 8;
  for (const unsigned index : {0, 1, 2, 3, 12, 14, 15}) {
    window_[word++] = start.r[index];
  }
  window_[word] = start.xpsr;
  set_code(trial.code);
}

Snapshot Bench::run(const Trial& trial, Cycle slice) {
  begin(trial);
  // The quick way to memory and the slow way take turns.
  window_bank_[Access::read].free = window_bank_[Access::write].free = slice % 2 == 0;
  Stop stop;
  for (unsigned slices = 0; slices < slot_bytes && !raises_exception(stop); ++slices) {
    stop = core_->run(core_->cycles() + slice);
  }
  const State& state = core_->state();
  Snapshot end;
  std::copy_n(state.r.begin(), end.r.size(), end.r.begin());
  end.s = state.s;
  end.xpsr = state.xpsr();
  end.fpscr = state.fpscr;
  end.other_sp = state.other_sp;
  end.primask = state.primask ? 1 : 0;
  end.basepri = state.basepri;
  end.control = state.control;
  end.msplim = state.msplim;
  end.psplim = state.psplim;
  end.cause = cause_of(stop.reason);
  if (stop.reason == StopReason::breakpoint) {
    // With no debugger it is a fault, and so is not stepped over.
    end.r[pc_index] = stop.address;
  }
  for (std::uint32_t below = 4; below <= frame_room; below += 4) {
    window_.at((state.r[sp_index] - below - target_.window()) / 4) = 0;
  }
  for (const std::uint32_t word : window_) {
    end.memory = (std::rotl(end.memory, 5) ^ word) * 0x9e3779b1;
  }
  return end;
}

std::string difference(const Target& target, const Trial& trial, const Snapshot& ours,
                       const Snapshot& theirs) {
  std::string text;
  for (std::size_t at = 0; trial.code[at] != udf; ++at) {
    std::uint32_t encoding = trial.code[at];
    if (thumb::begins_wide_instruction(encoding)) {
      encoding = encoding << 16 | trial.code[++at];
    }
    const thumb::Encoding* source = thumb::decode(encoding, 0, 0, target.features).source;
    text += fmt::format("{:04x} {}; ", encoding, source != nullptr ? source->row.name : "?");
  }
  const auto compare = [&](const std::string& name, const auto& value_of) {
    if (value_of(ours) != value_of(theirs)) {
      text += fmt::format("\n{} was {:08x}, is {:08x}, and in QEMU is {:08x}", name,
                          value_of(trial.start), value_of(ours), value_of(theirs));
    }
  };
  for (std::size_t index = 0; index < ours.r.size(); ++index) {
    compare(fmt::format("r{}", index), [&](const Snapshot& side) { return side.r[index]; });
  }
  for (std::size_t index = 0; index < ours.s.size(); ++index) {
    compare(fmt::format("s{}", index), [&](const Snapshot& side) { return side.s[index]; });
  }
  for (const auto& [name, member] : {std::pair{"xpsr", &Snapshot::xpsr},
                                     {"fpscr", &Snapshot::fpscr},
                                     {"the other sp", &Snapshot::other_sp},
                                     {"primask", &Snapshot::primask},
                                     {"basepri", &Snapshot::basepri},
                                     {"control", &Snapshot::control},
                                     {"msplim", &Snapshot::msplim},
                                     {"psplim", &Snapshot::psplim},
                                     {"the cause", &Snapshot::cause},
                                     {"memory", &Snapshot::memory}}) {
    compare(name, [field = member](const Snapshot& side) { return side.*field; });
  }
  return text;
}

}  // namespace spillway::iss::trials
