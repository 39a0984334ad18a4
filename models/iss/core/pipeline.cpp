#include "models/iss/core/pipeline.h"

#include <algorithm>
#include <bit>

namespace spillway::iss::thumb {
namespace {

// The parts of the core of which a dual-issue pair can use only one each.
enum class Unit : std::uint8_t { any, shifter, multiplier, storer, fpu, brancher, whole_core };

Unit unit_of(InstructionClass kind) {
  using enum InstructionClass;
  switch (kind) {
    case alu:
    case load:
    case if_then:
    case hint:
    case fp_move:
    case fp_load:
      return Unit::any;
    case alu_shifted:
    case simd:
      return Unit::shifter;
    case multiply:
    case multiply_accumulate:
    case multiply_long:
    case multiply_dsp:
      return Unit::multiplier;
    case store:
    case store_indexed:
    case fp_store:
      return Unit::storer;
    case fp_add:
    case fp_multiply:
    case fp_multiply_accumulate:
    case fp_fused:
    case fp_convert:
      return Unit::fpu;
    case branch:
      return Unit::brancher;
    default:
      return Unit::whole_core;
  }
}

bool is_single_load(InstructionClass kind) {
  return kind == InstructionClass::load || kind == InstructionClass::fp_load;
}

}  // namespace

int Pipeline::operands_ready(const Usage& next) const {
  int ready = 0;
  // An integer that is stored is needed a stage later than an address.
  const bool stores =
      next.kind == InstructionClass::store || next.kind == InstructionClass::store_indexed;
  const RegisterSet needed = stores ? next.addresses : next.reads | (next.addends & ~products_);
  for (RegisterSet rest = needed; rest != 0; rest &= rest - 1) {
    ready = std::max(ready, ready_[std::countr_zero(rest)]);
  }
  if ((next.addresses & last_.writes) != 0 && last_.addresses == 0 && !is_single_load(last_.kind)) {
    ready = std::max(ready, clock_ + table_.address_delay);
  }
  return ready;
}

int Pipeline::cycles_of(const Usage& next) const {
  if (next.kind == InstructionClass::if_then && table_.folds_it && last_.size == 2) {
    return 0;
  }
  const int cycles =
      table_[next.kind].cycles + (next.words + table_.words_per_cycle - 1) / table_.words_per_cycle;
  const bool is_single = is_single_load(next.kind) || unit_of(next.kind) == Unit::storer;
  if (is_single && is_single_load(last_.kind) && (next.addresses & last_.writes) == 0) {
    return std::max(1, cycles - table_.pipelined_saving);
  }
  return cycles;
}

bool Pipeline::pairs(const Usage& next) const {
  const RegisterSet changed = last_.writes | last_.written_back;
  if (!has_room_ || ((next.reads | next.addends | next.writes) & changed) != 0) {
    return false;
  }
  if (table_.dual_issue == DualIssue::limited) {
    using enum InstructionClass;
    return last_.size == 2 && next.size == 2 &&
           (next.kind == hint || (next.kind == branch && last_.kind != alu));
  }
  const Unit first = unit_of(last_.kind);
  const Unit second = unit_of(next.kind);
  return table_.dual_issue == DualIssue::full && first != Unit::whole_core &&
         second != Unit::whole_core && (first != second || first == Unit::any);
}

Pipeline::Slot Pipeline::issue(const Usage& next) {
  const int ready = operands_ready(next);
  Slot slot{std::max(clock_, ready), cycles_of(next)};
  if (slot.cycles == 1 && ready < clock_ && pairs(next)) {
    slot.cycles = 0;
  }
  clock_ = slot.start + slot.cycles;
  for (RegisterSet rest = next.writes; rest != 0; rest &= rest - 1) {
    ready_[std::countr_zero(rest)] = clock_ + table_[next.kind].result_delay;
  }
  const bool can_be_added_at_once = unit_of(next.kind) == Unit::multiplier || next.addends != 0 ||
                                    next.kind == InstructionClass::load;
  products_ = can_be_added_at_once ? products_ | next.writes : products_ & ~next.writes;
  has_room_ = slot.cycles == 1;
  last_ = next;
  return slot;
}

}  // namespace spillway::iss::thumb
