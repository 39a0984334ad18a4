#include "models/iss/watch/stack_watch.h"

#include <algorithm>

#include <fmt/core.h>

#include "support/text.h"
#include "support/units.h"

namespace spillway::iss {
namespace {

constexpr size_t most_remembered_stacks = 4096;

// A linker script's room for the stack or the heap holds no data yet.
bool is_spare_room(std::string_view name) {
  const std::string lower = to_lower(name);
  return lower.find("stack") != std::string::npos || lower.find("heap") != std::string::npos;
}

}  // namespace

StackWatch::StackWatch(const Program& program, const std::vector<Region>& regions, Core& core)
    : program_{program},
      regions_{regions},
      core_{core},
      lowest_{&core.lowest_sp(false), &core.lowest_sp(true)} {
  move(false, core.state().msp());
}

void StackWatch::move(bool is_process, uint32_t top) {
  stacks_[is_process ? 1 : 0] = {top, floor_under(top), top};
  core_.lowest_sp(is_process) = UINT32_MAX;
}

// The floor is the end of the nearest data below. A stack may itself be an array among the data.
uint32_t StackWatch::floor_under(uint32_t top) {
  if (floors_.size() >= most_remembered_stacks) {
    floors_.clear();
  }
  const auto [known, is_new] = floors_.emplace(top, 0);
  uint32_t& floor = known->second;
  if (!is_new) {
    return floor;
  }
  const auto rest_on = [&](uint32_t address, uint32_t size) {
    if (size > 0 && uint64_t{address} + size < top) {
      floor = std::max(floor, address + size);
    }
  };
  // The stack may run on from one RAM into the one below it.
  for (uint32_t bottom = top; bottom > 0;) {
    const auto ram = std::ranges::find_if(regions_, [bottom](const Region& region) {
      return region.is_writable && region.holds(bottom - 1);
    });
    if (ram == regions_.end()) {
      break;
    }
    floor = bottom = ram->base;
  }
  if (floor == 0 && !std::ranges::any_of(regions_, [top](const Region& region) {
        return region.is_writable && region.holds(top - 1);
      })) {
    return floor;
  }
  for (const Section& section : program_.sections) {
    rest_on(section.address, is_spare_room(section.name) ? 0 : section.size);
  }
  for (const Symbol& symbol : program_.symbols) {
    rest_on(symbol.address, symbol.kind == Symbol::Kind::label ? 0 : symbol.size);
  }
  return floor;
}

uint32_t StackWatch::halfword_at(uint32_t address) const {
  return core_.peek(address).value_or(0) | uint32_t{core_.peek(address + 1).value_or(0)} << 8;
}

// Looks for LDR SP, or for MOV SP from any register but R7, which is the frame pointer.
bool StackWatch::sets_sp(uint32_t first, uint32_t last) const {
  constexpr uint32_t longest = 512;
  for (uint32_t at = first; at < last && at - first < longest; at += 2) {
    const uint32_t head = halfword_at(at);
    if ((head & 0xff87) == 0x4685 && head != 0x46bd) {
      return true;
    }
    if (head >= 0xe800) {
      at += 2;
      if ((head & 0xff70) == 0xf850 && halfword_at(at) >> 12 == sp_index) {
        return true;
      }
    }
  }
  return false;
}

std::string StackWatch::what_lies_under(uint32_t floor) const {
  const Symbol* nearest = nullptr;
  for (const Symbol& symbol : program_.symbols) {
    const uint32_t end = symbol.address + symbol.size;
    const bool is_near = symbol.size > 0 && end <= floor && floor - end < 16;
    if (is_near && (nearest == nullptr || symbol.address > nearest->address)) {
      nearest = &symbol;
    }
  }
  if (nearest != nullptr) {
    return fmt::format("into '{}', which ends at {:#010x}", nearest->name,
                       nearest->address + nearest->size);
  }
  for (const Section& section : program_.sections) {
    if (section.address + section.size == floor) {
      return fmt::format("into the section {}, which ends at {:#010x}", section.name, floor);
    }
  }
  return fmt::format("past the start of RAM at {:#010x}", floor);
}

void StackWatch::look(uint32_t first, uint32_t last, bool is_starting) {
  State& state = core_.state();
  for (const bool is_process : {false, true}) {
    Stack& stack = stacks_[is_process ? 1 : 0];
    const uint32_t lowest = core_.lowest_sp(is_process);
    const uint32_t sp = is_process ? state.psp() : state.msp();
    const bool is_in_use = is_process == state.on_process_stack();
    const bool may_have_moved = sp < stack.floor || (is_starting && lowest < stack.lowest);
    if (is_in_use && (sp > stack.top || (may_have_moved && sets_sp(first, last)))) {
      move(is_process, sp);
    } else if (lowest < stack.lowest) {
      stack.lowest = lowest;
      uint32_t& deepest = deepest_[is_process ? 1 : 0];
      deepest = std::max(deepest, stack.top - lowest);
      if (lowest < stack.floor && !overflow_) {
        overflow_ =
            fmt::format("the stack overflowed at {}: it grew to {} B, {}", program_.describe(last),
                        with_commas(stack.top - lowest), what_lies_under(stack.floor));
      }
    }
  }
}

void StackWatch::look_after_system_instruction(uint32_t address) {
  constexpr uint32_t to_msp = 0x8808;
  constexpr uint32_t to_psp = 0x8809;
  if ((halfword_at(address) & 0xfff0) != 0xf380) {
    return;
  }
  State& state = core_.state();
  const uint32_t target = halfword_at(address + 2);
  if (target == to_msp) {
    const Stack& stack = stacks_[0];
    // It may only be going back to where it has been.
    if (state.msp() < stack.lowest || state.msp() > stack.top) {
      move(false, state.msp());
    }
  } else if (target == to_psp && state.exception == 0) {
    move(true, state.psp());
  }
}

void StackWatch::leave_thread(uint32_t frame) {
  if (core_.state().on_process_stack()) {
    if (waiting_.size() >= most_remembered_stacks) {
      waiting_.clear();
    }
    waiting_[frame] = stacks_[1];
    stacks_[1] = {};
  }
}

void StackWatch::enter_thread(uint32_t frame) {
  if (!core_.state().on_process_stack()) {
    return;
  }
  if (const auto found = waiting_.extract(frame)) {
    stacks_[1] = found.mapped();
    core_.lowest_sp(true) = UINT32_MAX;
  } else {
    move(true, core_.state().psp());
  }
}

void StackWatch::finish(Record& record) const {
  record.stack_bytes = deepest_[0];
  record.process_stack_bytes = deepest_[1];
  // Many scripts give the stack only a token size, so to pass it is no fault in itself.
  const Symbol* limit = program_.symbol_named("__StackLimit");
  const Stack& stack = stacks_[0];
  if (limit != nullptr && !overflow_ && stack.lowest < limit->address &&
      limit->address < stack.top) {
    record.warnings.push_back(fmt::format(
        "the stack went {} B below __StackLimit, where it may have overwritten the heap",
        with_commas(limit->address - stack.lowest)));
  }
}

}  // namespace spillway::iss
