// The encodings of sums, logic, shifts, bit fields and extensions.
#include <bit>
#include <cstdint>

#include "models/iss/decode/instruction.h"
#include "models/iss/execute/alu.h"

namespace spillway::iss::thumb {
namespace {

// A 16-bit instruction sets the flags unless it is in an IT block, and a comparison always does.
bool sets_flags(const Instruction& i) {
  return i.op.d == spare_register || (i.usage.size == 2 ? !i.in_it_block() : i.flag('S'));
}

template <Alu alu>
void with_immediate(Instruction& i) {
  i.op.run = alu_handler<alu, Operand::immediate>(sets_flags(i));
}

template <Alu alu>
void with_register(Instruction& i) {
  i.op.run = alu_handler<alu, Operand::plain>(sets_flags(i));
}

// Twelve bits give a byte that is repeated in one of four ways, or rotated.
template <Alu alu>
void with_constant(Instruction& i) {
  const std::uint32_t code = i.op.imm;
  const std::uint32_t byte = code & 0xff;
  if (code >> 10 == 0) {
    constexpr std::uint32_t repeats[] = {1, 0x00010001, 0x01000100, 0x01010101};
    i.unpredictable_if(byte == 0 && code != 0);
    i.op.imm = byte * repeats[code >> 8];
  } else {
    i.op.shift = static_cast<std::uint8_t>(code >> 7);
    i.op.imm = std::rotr(byte | 0x80, i.op.shift);
  }
  with_immediate<alu>(i);
}

// An amount of 0 means 32 for a shift to the right, and RRX for a rotation.
template <Alu alu>
void with_shift(Instruction& i) {
  Op& op = i.op;
  const auto type = static_cast<Shift>(op.variant);
  if (op.shift == 0 && type == Shift::lsl) {
    with_register<alu>(i);
    return;
  }
  if (op.shift == 0) {
    op.shift = type == Shift::ror ? 1 : 32;
    op.variant = static_cast<std::uint8_t>(type == Shift::ror ? Shift::rrx : type);
  }
  op.run = alu_handler<alu, Operand::shifted>(sets_flags(i));
  if (op.n != zero_register) {
    i.usage.kind = InstructionClass::alu_shifted;
  }
}

template <Shift type>
void narrow_shift(Instruction& i) {
  i.unpredictable_if(type == Shift::lsl && i.op.shift == 0 && i.in_it_block());
  i.op.variant = static_cast<std::uint8_t>(type);
  with_shift<Alu::orr>(i);
}

template <Shift type>
void by_register(Instruction& i) {
  i.op.run =
      sets_flags(i) ? step<shift_by_register<type, true>> : step<shift_by_register<type, false>>;
}

void with_pc(Instruction& i) {
  i.op.imm = i.pc();
}

void narrow_address(Instruction& i) {
  i.op.imm = i.aligned_pc() + 4 * i.op.imm;
}

template <int sign>
void wide_address(Instruction& i) {
  i.op.imm = i.aligned_pc() + sign * i.op.imm;
}

void from_sp(Instruction& i) {
  i.op.n = i.read(sp_index);
  i.op.imm *= 4;
}

void adjust_sp(Instruction& i) {
  from_sp(i);
  i.op.d = i.written(sp_index);
}

// Both halves of the encoding have a part of the constant.
void sixteen_bits(Instruction& i) {
  i.op.imm |= i.field('I') << 12;
}

void field_within_word(Instruction& i) {
  i.unpredictable_if(i.op.shift + i.op.imm > 31);
}

void field_mask(Instruction& i) {
  i.unpredictable_if(i.op.imm < i.op.shift);
  i.read(i.op.d);
  i.op.imm = 0xffffffffU >> (31 - i.op.imm) & 0xffffffffU << i.op.shift;
}

void left_or_right(Instruction& i) {
  i.op.variant = static_cast<std::uint8_t>(i.flag('R') ? Shift::asr : Shift::lsl);
}

// These encodings name Rm twice.
void same_twice(Instruction& i) {
  i.unpredictable_if(i.field('M') != i.op.m);
}

void add_narrow_data(EncodingTable& table) {
  using enum Alu;
  using enum Shift;
  constexpr auto alu = InstructionClass::alu;
  constexpr Handler add_immediate = step<compute<add, Operand::immediate, false>>;
  // clang-format off
  table.add(Needs::base, {
    {"LSL",   "0000 0kkk kkmm mddd", alu, nullptr, narrow_shift<lsl>},
    {"LSR",   "0000 1kkk kkmm mddd", alu, nullptr, narrow_shift<lsr>},
    {"ASR",   "0001 0kkk kkmm mddd", alu, nullptr, narrow_shift<asr>},
    {"ADD",   "0001 100m mmnn nddd", alu, nullptr, with_register<add>},
    {"SUB",   "0001 101m mmnn nddd", alu, nullptr, with_register<sub>},
    {"ADD",   "0001 110i iinn nddd", alu, nullptr, with_immediate<add>},
    {"SUB",   "0001 111i iinn nddd", alu, nullptr, with_immediate<sub>},
    {"MOV",   "0010 0ddd iiii iiii", alu, nullptr, with_immediate<orr>},
    {"CMP",   "0010 1nnn iiii iiii", alu, nullptr, with_immediate<sub>},
    {"ADD",   "0011 0xxx iiii iiii", alu, nullptr, with_immediate<add>},
    {"SUB",   "0011 1xxx iiii iiii", alu, nullptr, with_immediate<sub>},
    {"AND",   "0100 0000 00mm mxxx", alu, nullptr, with_register<and_>},
    {"EOR",   "0100 0000 01mm mxxx", alu, nullptr, with_register<eor>},
    {"LSL",   "0100 0000 10mm mxxx", alu, nullptr, by_register<lsl>},
    {"LSR",   "0100 0000 11mm mxxx", alu, nullptr, by_register<lsr>},
    {"ASR",   "0100 0001 00mm mxxx", alu, nullptr, by_register<asr>},
    {"ADC",   "0100 0001 01mm mxxx", alu, nullptr, with_register<adc>},
    {"SBC",   "0100 0001 10mm mxxx", alu, nullptr, with_register<sbc>},
    {"ROR",   "0100 0001 11mm mxxx", alu, nullptr, by_register<ror>},
    {"TST",   "0100 0010 00mm mnnn", alu, nullptr, with_register<and_>},
    {"RSB",   "0100 0010 01nn nddd", alu, nullptr, with_immediate<rsb>},
    {"CMP",   "0100 0010 10mm mnnn", alu, nullptr, with_register<sub>},
    {"CMN",   "0100 0010 11mm mnnn", alu, nullptr, with_register<add>},
    {"ORR",   "0100 0011 00mm mxxx", alu, nullptr, with_register<orr>},
    {"BIC",   "0100 0011 10mm mxxx", alu, nullptr, with_register<bic>},
    {"MVN",   "0100 0011 11mm mddd", alu, nullptr, with_register<orn>},
    {"ADD",   "0100 0100 x111 1xxx", alu, add_immediate, with_pc},
    {"ADD",   "0100 0100 xmmm mxxx", alu, step<compute<add, Operand::plain, false>>},
    // Arm leaves this form UNPREDICTABLE for two low registers, but Clang 14 emits that at -O0.
    {"CMP",   "0100 0101 nmmm mnnn", alu, step<compute<sub, Operand::plain, true>>},
    {"MOV",   "0100 0110 d111 1ddd", alu, add_immediate, with_pc},
    {"MOV",   "0100 0110 dmmm mddd", alu, step<compute<orr, Operand::plain, false>>},
    {"ADR",   "1010 0ddd iiii iiii", alu, add_immediate, narrow_address},
    {"ADD",   "1010 1ddd iiii iiii", alu, add_immediate, from_sp},
    {"ADD",   "1011 0000 0iii iiii", alu, add_immediate, adjust_sp},
    {"SUB",   "1011 0000 1iii iiii", alu, step<compute<sub, Operand::immediate, false>>, adjust_sp},
    {"SXTH",  "1011 0010 00mm mddd", alu, step<extend<std::int16_t>>},
    {"SXTB",  "1011 0010 01mm mddd", alu, step<extend<std::int8_t>>},
    {"UXTH",  "1011 0010 10mm mddd", alu, step<extend<std::uint16_t>>},
    {"UXTB",  "1011 0010 11mm mddd", alu, step<extend<std::uint8_t>>},
    {"REV",   "1011 1010 00mm mddd", alu, step<unary<swap_bytes>>},
    {"REV16", "1011 1010 01mm mddd", alu, step<unary<swap_bytes_of_halves>>},
    {"REVSH", "1011 1010 11mm mddd", alu, step<unary<swap_signed_half>>},
  });
  // clang-format on
}

void add_wide_arithmetic(EncodingTable& table) {
  using enum Alu;
  constexpr auto alu = InstructionClass::alu;
  // clang-format off
  table.add(Needs::base, {
    {"TST", "1111 0i00 0001 nnnn 0iii 1111 iiii iiii", alu, nullptr, with_constant<and_>},
    {"AND", "1111 0i00 000S nnnn 0iii dddd iiii iiii", alu, nullptr, with_constant<and_>},
    {"BIC", "1111 0i00 001S nnnn 0iii dddd iiii iiii", alu, nullptr, with_constant<bic>},
    {"MOV", "1111 0i00 010S 1111 0iii dddd iiii iiii", alu, nullptr, with_constant<orr>},
    {"ORR", "1111 0i00 010S nnnn 0iii dddd iiii iiii", alu, nullptr, with_constant<orr>},
    {"MVN", "1111 0i00 011S 1111 0iii dddd iiii iiii", alu, nullptr, with_constant<orn>},
    {"ORN", "1111 0i00 011S nnnn 0iii dddd iiii iiii", alu, nullptr, with_constant<orn>},
    {"TEQ", "1111 0i00 1001 nnnn 0iii 1111 iiii iiii", alu, nullptr, with_constant<eor>},
    {"EOR", "1111 0i00 100S nnnn 0iii dddd iiii iiii", alu, nullptr, with_constant<eor>},
    {"CMN", "1111 0i01 0001 nnnn 0iii 1111 iiii iiii", alu, nullptr, with_constant<add>},
    {"ADD", "1111 0i01 000S nnnn 0iii dddd iiii iiii", alu, nullptr, with_constant<add>},
    {"ADC", "1111 0i01 010S nnnn 0iii dddd iiii iiii", alu, nullptr, with_constant<adc>},
    {"SBC", "1111 0i01 011S nnnn 0iii dddd iiii iiii", alu, nullptr, with_constant<sbc>},
    {"CMP", "1111 0i01 1011 nnnn 0iii 1111 iiii iiii", alu, nullptr, with_constant<sub>},
    {"SUB", "1111 0i01 101S nnnn 0iii dddd iiii iiii", alu, nullptr, with_constant<sub>},
    {"RSB", "1111 0i01 110S nnnn 0iii dddd iiii iiii", alu, nullptr, with_constant<rsb>},

    {"TST", "1110 1010 0001 nnnn -kkk 1111 kkvv mmmm", alu, nullptr, with_shift<and_>},
    {"AND", "1110 1010 000S nnnn -kkk dddd kkvv mmmm", alu, nullptr, with_shift<and_>},
    {"BIC", "1110 1010 001S nnnn -kkk dddd kkvv mmmm", alu, nullptr, with_shift<bic>},
    {"MOV", "1110 1010 010S 1111 -kkk dddd kkvv mmmm", alu, nullptr, with_shift<orr>},
    {"ORR", "1110 1010 010S nnnn -kkk dddd kkvv mmmm", alu, nullptr, with_shift<orr>},
    {"MVN", "1110 1010 011S 1111 -kkk dddd kkvv mmmm", alu, nullptr, with_shift<orn>},
    {"ORN", "1110 1010 011S nnnn -kkk dddd kkvv mmmm", alu, nullptr, with_shift<orn>},
    {"TEQ", "1110 1010 1001 nnnn -kkk 1111 kkvv mmmm", alu, nullptr, with_shift<eor>},
    {"EOR", "1110 1010 100S nnnn -kkk dddd kkvv mmmm", alu, nullptr, with_shift<eor>},
    {"CMN", "1110 1011 0001 nnnn -kkk 1111 kkvv mmmm", alu, nullptr, with_shift<add>},
    {"ADD", "1110 1011 000S nnnn -kkk dddd kkvv mmmm", alu, nullptr, with_shift<add>},
    {"ADC", "1110 1011 010S nnnn -kkk dddd kkvv mmmm", alu, nullptr, with_shift<adc>},
    {"SBC", "1110 1011 011S nnnn -kkk dddd kkvv mmmm", alu, nullptr, with_shift<sbc>},
    {"CMP", "1110 1011 1011 nnnn -kkk 1111 kkvv mmmm", alu, nullptr, with_shift<sub>},
    {"SUB", "1110 1011 101S nnnn -kkk dddd kkvv mmmm", alu, nullptr, with_shift<sub>},
    {"RSB", "1110 1011 110S nnnn -kkk dddd kkvv mmmm", alu, nullptr, with_shift<rsb>},
  });
  // clang-format on
}

void add_wide_bits(EncodingTable& table) {
  using enum Shift;
  constexpr auto alu = InstructionClass::alu;
  constexpr auto simd = InstructionClass::simd;
  constexpr Handler add_immediate = step<compute<Alu::add, Operand::immediate, false>>;
  constexpr Handler subtract_immediate = step<compute<Alu::sub, Operand::immediate, false>>;
  // clang-format off
  table.add(Needs::base, {
    {"ADR",   "1111 0i10 0000 1111 0iii dddd iiii iiii", alu, add_immediate, wide_address<1>},
    {"ADDW",  "1111 0i10 0000 nnnn 0iii dddd iiii iiii", alu, add_immediate},
    {"ADR",   "1111 0i10 1010 1111 0iii dddd iiii iiii", alu, add_immediate, wide_address<-1>},
    {"SUBW",  "1111 0i10 1010 nnnn 0iii dddd iiii iiii", alu, subtract_immediate},
    {"MOVW",  "1111 0i10 0100 IIII 0iii dddd iiii iiii", alu, add_immediate, sixteen_bits},
    {"MOVT",  "1111 0i10 1100 IIII 0iii xxxx iiii iiii", alu, step<move_top>, sixteen_bits},
    {"SSAT",  "1111 0-11 00R0 mmmm 0kkk dddd kk-i iiii", simd, step<saturate_word<true>>, left_or_right},
    {"USAT",  "1111 0-11 10R0 mmmm 0kkk dddd kk-i iiii", simd, step<saturate_word<false>>, left_or_right},
    {"SBFX",  "1111 0-11 0100 nnnn 0kkk dddd kk-i iiii", alu, step<extract_signed>, field_within_word},
    {"UBFX",  "1111 0-11 1100 nnnn 0kkk dddd kk-i iiii", alu, step<extract_unsigned>, field_within_word},
    {"BFC",   "1111 0-11 0110 1111 0kkk dddd kk-i iiii", alu, step<insert_field>, field_mask},
    {"BFI",   "1111 0-11 0110 nnnn 0kkk dddd kk-i iiii", alu, step<insert_field>, field_mask},
    {"LSL",   "1111 1010 000S nnnn 1111 dddd 0000 mmmm", alu, nullptr, by_register<lsl>},
    {"LSR",   "1111 1010 001S nnnn 1111 dddd 0000 mmmm", alu, nullptr, by_register<lsr>},
    {"ASR",   "1111 1010 010S nnnn 1111 dddd 0000 mmmm", alu, nullptr, by_register<asr>},
    {"ROR",   "1111 1010 011S nnnn 1111 dddd 0000 mmmm", alu, nullptr, by_register<ror>},
    {"SXTH",  "1111 1010 0000 1111 1111 dddd 1-kk mmmm", alu, step<extend<std::int16_t>>},
    {"UXTH",  "1111 1010 0001 1111 1111 dddd 1-kk mmmm", alu, step<extend<std::uint16_t>>},
    {"SXTB",  "1111 1010 0100 1111 1111 dddd 1-kk mmmm", alu, step<extend<std::int8_t>>},
    {"UXTB",  "1111 1010 0101 1111 1111 dddd 1-kk mmmm", alu, step<extend<std::uint8_t>>},
    {"REV",   "1111 1010 1001 MMMM 1111 dddd 1000 mmmm", alu, step<unary<swap_bytes>>, same_twice},
    {"REV16", "1111 1010 1001 MMMM 1111 dddd 1001 mmmm", alu, step<unary<swap_bytes_of_halves>>, same_twice},
    {"RBIT",  "1111 1010 1001 MMMM 1111 dddd 1010 mmmm", alu, step<unary<reverse_bits>>, same_twice},
    {"REVSH", "1111 1010 1001 MMMM 1111 dddd 1011 mmmm", alu, step<unary<swap_signed_half>>, same_twice},
    {"CLZ",   "1111 1010 1011 MMMM 1111 dddd 1000 mmmm", alu, step<unary<leading_zeros>>, same_twice},
  });
  table.add(Needs::dsp, {
    {"SXTAH", "1111 1010 0000 nnnn 1111 dddd 1-kk mmmm", simd, step<extend<std::int16_t>>},
    {"UXTAH", "1111 1010 0001 nnnn 1111 dddd 1-kk mmmm", simd, step<extend<std::uint16_t>>},
    {"SXTAB", "1111 1010 0100 nnnn 1111 dddd 1-kk mmmm", simd, step<extend<std::int8_t>>},
    {"UXTAB", "1111 1010 0101 nnnn 1111 dddd 1-kk mmmm", simd, step<extend<std::uint8_t>>},
  });
  // clang-format on
}

}  // namespace

void add_data_encodings(EncodingTable& table) {
  add_narrow_data(table);
  add_wide_arithmetic(table);
  add_wide_bits(table);
}

}  // namespace spillway::iss::thumb
