// The encodings of branches, IT, hints, barriers and the special registers.
#include <bit>
#include <cstdint>

#include "models/iss/decode/instruction.h"
#include "models/iss/execute/branches.h"
#include "models/iss/execute/special.h"
#include "models/iss/execute/transfers.h"

namespace spillway::iss::thumb {
namespace {

void transfers_as(Instruction& i, Transfer kind) {
  i.mark_branch();
  i.op.variant = static_cast<std::uint8_t>(kind);
}

void aim(Instruction& i, std::uint32_t halfwords, unsigned width) {
  i.op.imm = i.pc() + 2 * static_cast<std::uint32_t>(sign_extend(halfwords, width));
}

void outside_it(Instruction& i) {
  i.unpredictable_if(i.in_it_block());
}

void near_conditional(Instruction& i) {
  outside_it(i);
  i.mark_branch();
  aim(i, i.op.imm, 8);
}

void far_conditional(Instruction& i) {
  outside_it(i);
  i.mark_branch();
  i.undefined_if(i.op.variant >= always);
  aim(i, i.field('S') << 19 | i.field('K') << 18 | i.field('J') << 17 | i.op.imm, 20);
}

void near_jump(Instruction& i) {
  transfers_as(i, Transfer::jump);
  aim(i, i.op.imm, 11);
}

// The two J bits are inverted unless the sign is set.
template <Transfer kind>
void far_jump(Instruction& i) {
  transfers_as(i, kind);
  const std::uint32_t high = i.flag('S') ? 4 | i.field('J') : 3 ^ i.field('J');
  aim(i, high << 21 | i.op.imm, 24);
}

void if_zero(Instruction& i) {
  outside_it(i);
  i.mark_branch();
  aim(i, i.op.imm, 32);
}

void to_register(Instruction& i) {
  transfers_as(i, i.op.m == lr_index ? Transfer::ret : Transfer::jump);
}

void call_register(Instruction& i) {
  transfers_as(i, Transfer::call);
}

void from_pc(Instruction& i) {
  transfers_as(i, Transfer::jump);
  i.op.imm = i.pc();
}

void by_table(Instruction& i) {
  i.mark_branch();
}

void by_inline_table(Instruction& i) {
  i.mark_branch();
  i.op.imm = i.pc();
}

void begin_it(Instruction& i) {
  outside_it(i);
  const std::uint32_t condition = i.op.imm >> 4;
  i.unpredictable_if(condition == 15 || (condition == always && std::popcount(i.op.imm & 15) != 1));
  i.next_it = static_cast<std::uint8_t>(i.op.imm);
}

// What follows may be data, or must be fetched afresh.
void ends_block(Instruction& i) {
  i.branches = true;
}

void ignores_it(Instruction& i) {
  ends_block(i);
  i.unconditional = true;
}

void masks(Instruction& i) {
  outside_it(i);
  i.unpredictable_if(i.op.imm == 0);
}

void special_register(Instruction& i) {
  const std::uint32_t number = i.op.imm & 0x7f;
  const bool is_limit = number == 10 || number == 11;
  const bool exists = (number < 10 && number != 4) || is_limit || (number >= 16 && number <= 20);
  if (bit(i.op.imm, 7) && number >= 8 && (exists || number == 24)) {
    i.needs = Needs::unmodelled;
  } else if (is_limit) {
    i.needs = Needs::v8m;
  }
  i.unpredictable_if(!exists || bit(i.op.imm, 7));
}

void to_special_register(Instruction& i) {
  special_register(i);
  i.unpredictable_if(i.op.variant != 2);
}

void to_flags(Instruction& i) {
  i.unpredictable_if(i.op.variant == 0);
  i.needs = bit(i.op.variant, 0) ? Needs::dsp : Needs::base;
}

}  // namespace

void add_control_encodings(EncodingTable& table) {
  using enum StopReason;
  using Class = InstructionClass;
  constexpr Handler ignore = step<nothing>;
  // clang-format off
  table.add(Needs::base, {
    {"NOP",   "1011 1111 0000 0000", Class::hint,    ignore},
    {"WFE",   "1011 1111 0010 0000", Class::hint,    step<thumb::wait_for_event>},
    {"WFI",   "1011 1111 0011 0000", Class::hint,    step<stop_for<wait_for_interrupt>>, ends_block},
    {"SEV",   "1011 1111 0100 0000", Class::hint,    step<send_event>},
    {"YIELD", "1011 1111 .... 0000", Class::hint,    ignore},
    {"IT",    "1011 1111 iiii iiii", Class::if_then, ignore, begin_it},
    {"BKPT",  "1011 1110 iiii iiii", Class::system,  step<stop_for<breakpoint>>, ignores_it},
    {"CPS",   "1011 0110 011v --ii", Class::system,  step<change_masks>, masks},
    {"UDF",   "1101 1110 .... ...."},
    {"SVC",   "1101 1111 iiii iiii", Class::system,  step<stop_for<supervisor_call>>, ends_block},
    {"B",     "1101 vvvv iiii iiii", Class::branch,  step<branch_if>, near_conditional},
    {"B",     "1110 0iii iiii iiii", Class::branch,  step<branch>, near_jump},
    {"CBZ",   "1011 v0i1 iiii innn", Class::branch,  step<compare_and_branch>, if_zero},
    {"BX",    "0100 0111 0111 1---", Class::branch,  step<branch_exchange>, from_pc},
    {"BX",    "0100 0111 0mmm m---", Class::branch,  step<branch_exchange>, to_register},
    {"BLX",   "0100 0111 1mmm m---", Class::branch,  step<call_exchange>, call_register},
    {"MOV",   "0100 0110 1111 1111", Class::branch,  step<branch_computed>, from_pc},
    {"MOV",   "0100 0110 1mmm m111", Class::branch,  step<branch_computed>, to_register},
    {"ADD",   "0100 0100 1mmm m111", Class::branch,  step<branch_computed>, from_pc},

    {"UDF",   "1111 0111 1111 .... 1010 .... .... ...."},
    {"WFE",   "1111 0011 1010 ++++ 10-0 -000 0000 0010", Class::hint, step<thumb::wait_for_event>},
    {"WFI",   "1111 0011 1010 ++++ 10-0 -000 0000 0011", Class::hint, step<stop_for<wait_for_interrupt>>, ends_block},
    {"SEV",   "1111 0011 1010 ++++ 10-0 -000 0000 0100", Class::hint, step<send_event>},
    {"NOP",   "1111 0011 1010 ++++ 10-0 -000 .... ....", Class::hint, ignore},
    {"CLREX", "1111 0011 1011 ++++ 10-0 ++++ 0010 ++++", Class::hint, step<clear_exclusive>},
    {"DSB",   "1111 0011 1011 ++++ 10-0 ++++ 0100 ....", Class::barrier, ignore},
    {"DMB",   "1111 0011 1011 ++++ 10-0 ++++ 0101 ....", Class::barrier, ignore},
    {"ISB",   "1111 0011 1011 ++++ 10-0 ++++ 0110 ....", Class::barrier, step<flush_pipeline>, ends_block},
    {"MSR",   "1111 0011 100- nnnn 10-0 vv-- 0000 00..", Class::system, step<write_flags>, to_flags},
    {"MSR",   "1111 0011 100- nnnn 10-0 +--- 0000 01..", Class::system, ignore},
    {"MSR",   "1111 0011 100- nnnn 10-0 vv-- iiii iiii", Class::system, step<write_special>, to_special_register},
    {"MRS",   "1111 0011 111- ++++ 10-0 dddd iiii iiii", Class::system, step<read_special>, special_register},
    {"B",     "1111 0Svv vvii iiii 10J0 Kiii iiii iiii", Class::branch, step<branch_if>, far_conditional},
    {"B",     "1111 0Sii iiii iiii 10J1 Jiii iiii iiii", Class::branch, step<branch>, far_jump<Transfer::jump>},
    {"BL",    "1111 0Sii iiii iiii 11J1 Jiii iiii iiii", Class::branch, step<branch_and_link>, far_jump<Transfer::call>},
    {"TBB",   "1110 1000 1101 1111 ++++ ---- 0000 mmmm", Class::table_branch, step<table_branch<std::uint8_t>>, by_inline_table},
    {"TBB",   "1110 1000 1101 nnnn ++++ ---- 0000 mmmm", Class::table_branch, step<table_branch<std::uint8_t>>, by_table},
    {"TBH",   "1110 1000 1101 1111 ++++ ---- 0001 mmmm", Class::table_branch, step<table_branch<std::uint16_t>>, by_inline_table},
    {"TBH",   "1110 1000 1101 nnnn ++++ ---- 0001 mmmm", Class::table_branch, step<table_branch<std::uint16_t>>, by_table},
  });
  table.add(Needs::v8m, {
    {"TT",    "1110 1000 0100 nnnn 1111 dddd 0.-- ----", Class::system, step<test_target>},
  });
  // clang-format on
}

}  // namespace spillway::iss::thumb
