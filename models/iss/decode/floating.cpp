// The encodings of the floating-point unit. The letters D, N and M are the four-bit fields of its
// registers, E, O and Q are their fifth bits, and Z chooses double precision.
#include "models/iss/execute/floating.h"

#include <cstdint>

#include "models/iss/decode/instruction.h"

namespace spillway::iss::thumb {
namespace {

// The fifth bit is a single's lowest, and a double's highest. No Cortex-M has D16 or beyond.
std::uint8_t fp_index(Instruction& i, char four, char fifth, bool wide) {
  i.undefined_if(wide && i.flag(fifth));
  return static_cast<std::uint8_t>(2 * i.field(four) + (wide ? 0 : i.field(fifth)));
}

std::uint8_t fp_source(Instruction& i, char four, char fifth, bool wide) {
  const std::uint8_t index = fp_index(i, four, fifth, wide);
  i.usage.reads |= fp_registers(index, wide ? 2 : 1);
  return index;
}

void fp_destination(Instruction& i, bool wide) {
  i.op.d = fp_index(i, 'D', 'E', wide);
  i.usage.writes |= fp_registers(i.op.d, wide ? 2 : 1);
}

void use_doubles(Instruction& i) {
  using Class = InstructionClass;
  i.needs = Needs::double_precision;
  Class& kind = i.usage.kind;
  if (kind == Class::fp_divide || kind == Class::fp_square_root) {
    kind = Class::fp_double_divide;
  } else if (kind == Class::fp_add || kind == Class::fp_convert) {
    kind = Class::fp_double;
  } else if (kind != Class::fp_move) {
    kind = Class::fp_double_multiply;
  }
}

bool precision(Instruction& i) {
  i.op.wide = i.flag('Z');
  if (i.op.wide) {
    use_doubles(i);
  }
  return i.op.wide;
}

void one_operand(Instruction& i) {
  fp_destination(i, precision(i));
  i.op.m = fp_source(i, 'M', 'Q', i.op.wide);
}

void two_operands(Instruction& i) {
  one_operand(i);
  i.op.n = fp_source(i, 'N', 'O', i.op.wide);
}

void three_operands(Instruction& i) {
  two_operands(i);
  i.usage.addends = i.usage.writes;
}

void compared_with_zero(Instruction& i) {
  i.op.d = fp_source(i, 'D', 'E', precision(i));
}

void compared(Instruction& i) {
  compared_with_zero(i);
  i.op.m = fp_source(i, 'M', 'Q', i.op.wide);
}

void to_word(Instruction& i) {
  fp_destination(i, false);
  i.op.m = fp_source(i, 'M', 'Q', precision(i));
}

void from_word(Instruction& i) {
  fp_destination(i, precision(i));
  i.op.m = fp_source(i, 'M', 'Q', false);
}

void other_precision(Instruction& i) {
  i.op.wide = i.flag('Z');
  use_doubles(i);
  fp_destination(i, !i.op.wide);
  i.op.m = fp_source(i, 'M', 'Q', i.op.wide);
}

void fixed_point(Instruction& i) {
  fp_destination(i, precision(i));
  i.usage.reads = i.usage.writes;
  const std::uint32_t bits = i.flag('X') ? 32 : 16;
  const std::uint32_t whole_bits = i.op.imm << 1 | i.field('I');
  i.unpredictable_if(whole_bits > bits);
  i.op.imm = bits;
  i.op.shift = static_cast<std::uint8_t>(bits - whole_bits);
  i.op.variant = i.flag('U') ? 0 : 1;
}

// Eight bits give a sign, three bits of exponent and four of fraction.
void fp_immediate(Instruction& i) {
  fp_destination(i, precision(i));
  const std::uint32_t code = i.op.imm;
  const std::uint32_t small = i.op.wide ? 0x3fc00000 : 0x3e000000;
  i.op.imm = (code & 0x80) << 24 | (bit(code, 6) ? small : 0x40000000) |
             (code & 0x3f) << (i.op.wide ? 16 : 19);
}

template <void (*operands)(Instruction&)>
void never_conditional(Instruction& i) {
  operands(i);
  i.unpredictable_if(i.in_it_block());
}

void selection(Instruction& i) {
  never_conditional<two_operands>(i);
  // EQ, VS, GE and GT.
  constexpr std::uint8_t conditions[] = {0, 6, 10, 12};
  i.op.variant = conditions[i.op.variant];
}

// Even a unit without doubles can move them.
void move_words(Instruction& i, bool to_core, unsigned first, unsigned count) {
  i.op.m = static_cast<std::uint8_t>(first);
  (to_core ? i.usage.reads : i.usage.writes) |= fp_registers(first, count);
  i.op.d = to_core ? i.written(i.field('T')) : i.read(i.field('T'));
  if (count == 2) {
    i.op.a = to_core ? i.written(i.field('U')) : i.read(i.field('U'));
    i.unpredictable_if(first == 31 || (to_core && i.op.a == i.op.d));
  }
}

template <bool to_core>
void move_single(Instruction& i) {
  move_words(i, to_core, fp_index(i, 'N', 'O', false), 1);
}

template <bool to_core>
void move_half_of_double(Instruction& i) {
  move_words(i, to_core, fp_index(i, 'N', 'O', true) + i.field('H'), 1);
}

template <bool to_core>
void move_two(Instruction& i) {
  move_words(i, to_core, fp_index(i, 'M', 'Q', i.flag('Z')), 2);
}

void transfer_words(Instruction& i, unsigned words) {
  using Class = InstructionClass;
  const bool loads = i.usage.kind == Class::fp_load || i.usage.kind == Class::load_multiple;
  i.op.d = fp_index(i, 'D', 'E', i.flag('Z'));
  if (words == 0 || i.op.d + words > 32) {
    i.unpredictable_if(true);
    return;
  }
  (loads ? i.usage.writes : i.usage.reads) |= fp_registers(i.op.d, words);
}

void fp_offset(Instruction& i) {
  i.op.wide = i.flag('Z');
  i.op.imm *= i.flag('U') ? 4 : -4;
  i.usage.words = i.op.wide ? 1 : 0;
  transfer_words(i, i.op.wide ? 2 : 1);
}

void fp_literal(Instruction& i) {
  fp_offset(i);
  i.op.imm += i.aligned_pc();
}

template <bool decrements>
void fp_list(Instruction& i) {
  const bool writes = decrements || i.flag('W');
  i.op.shift = static_cast<std::uint8_t>(i.op.imm);
  i.op.imm &= i.flag('Z') ? ~1U : ~0U;
  i.op.variant = list_variant(decrements, writes);
  i.usage.words = static_cast<int>(i.op.imm);
  transfer_words(i, i.op.imm);
  if (writes) {
    i.write_back((decrements ? -4 : 4) * i.op.shift);
  }
}

void add_fp_arithmetic(EncodingTable& table) {
  using Class = InstructionClass;
  using enum Rounding;
  constexpr auto chained = Class::fp_multiply_accumulate;
  constexpr auto fused = Class::fp_fused;
  constexpr auto move = Class::fp_move;
  constexpr auto convert = Class::fp_convert;
  // clang-format off
  table.add(Needs::fpu, {
    {"VMLA",   "1110 1110 0E00 NNNN DDDD 101Z O0Q0 MMMM", chained, step<fp_chained<false, false>>, three_operands},
    {"VMLS",   "1110 1110 0E00 NNNN DDDD 101Z O1Q0 MMMM", chained, step<fp_chained<false, true>>, three_operands},
    {"VNMLS",  "1110 1110 0E01 NNNN DDDD 101Z O0Q0 MMMM", chained, step<fp_chained<true, false>>, three_operands},
    {"VNMLA",  "1110 1110 0E01 NNNN DDDD 101Z O1Q0 MMMM", chained, step<fp_chained<true, true>>, three_operands},
    {"VMUL",   "1110 1110 0E10 NNNN DDDD 101Z O0Q0 MMMM", Class::fp_multiply, step<fp_binary<Arithmetic::multiply>>, two_operands},
    {"VNMUL",  "1110 1110 0E10 NNNN DDDD 101Z O1Q0 MMMM", Class::fp_multiply, step<fp_binary<Arithmetic::multiply, true>>, two_operands},
    {"VADD",   "1110 1110 0E11 NNNN DDDD 101Z O0Q0 MMMM", Class::fp_add, step<fp_binary<Arithmetic::add>>, two_operands},
    {"VSUB",   "1110 1110 0E11 NNNN DDDD 101Z O1Q0 MMMM", Class::fp_add, step<fp_binary<Arithmetic::subtract>>, two_operands},
    {"VDIV",   "1110 1110 1E00 NNNN DDDD 101Z O0Q0 MMMM", Class::fp_divide, step<fp_binary<Arithmetic::divide>>, two_operands},
    {"VFNMS",  "1110 1110 1E01 NNNN DDDD 101Z O0Q0 MMMM", fused, step<fp_fused<true, false>>, three_operands},
    {"VFNMA",  "1110 1110 1E01 NNNN DDDD 101Z O1Q0 MMMM", fused, step<fp_fused<true, true>>, three_operands},
    {"VFMA",   "1110 1110 1E10 NNNN DDDD 101Z O0Q0 MMMM", fused, step<fp_fused<false, false>>, three_operands},
    {"VFMS",   "1110 1110 1E10 NNNN DDDD 101Z O1Q0 MMMM", fused, step<fp_fused<false, true>>, three_operands},
    {"VMOV",   "1110 1110 1E11 iiii DDDD 101Z -0-0 iiii", move, step<fp_constant>, fp_immediate},
    {"VMOV",   "1110 1110 1E11 0000 DDDD 101Z 01Q0 MMMM", move, step<fp_move>, one_operand},
    {"VABS",   "1110 1110 1E11 0000 DDDD 101Z 11Q0 MMMM", move, step<fp_absolute>, one_operand},
    {"VNEG",   "1110 1110 1E11 0001 DDDD 101Z 01Q0 MMMM", move, step<fp_negate>, one_operand},
    {"VSQRT",  "1110 1110 1E11 0001 DDDD 101Z 11Q0 MMMM", Class::fp_square_root, step<fp_square_root>, one_operand},
    {"VCVTB",  "1110 1110 1E11 0010 DDDD 101Z v1Q0 MMMM", convert, step<fp_from_half>, from_word},
    {"VCVTB",  "1110 1110 1E11 0011 DDDD 101Z v1Q0 MMMM", convert, step<fp_to_half>, to_word},
    {"VCMP",   "1110 1110 1E11 0100 DDDD 101Z v1Q0 MMMM", move, step<fp_compare<false>>, compared},
    {"VCMP",   "1110 1110 1E11 0101 DDDD 101Z v1-0 ----", move, step<fp_compare<true>>, compared_with_zero},
    {"VCVT",   "1110 1110 1E11 1000 DDDD 101Z v1Q0 MMMM", convert, step<fp_from_integer>, from_word},
    {"VCVT",   "1110 1110 1E11 101U DDDD 101Z X1I0 iiii", convert, step<fp_from_fixed>, fixed_point},
    {"VCVTR",  "1110 1110 1E11 110v DDDD 101Z 01Q0 MMMM", convert, step<fp_to_integer<as_fpscr>>, to_word},
    {"VCVT",   "1110 1110 1E11 110v DDDD 101Z 11Q0 MMMM", convert, step<fp_to_integer<to_zero>>, to_word},
    {"VCVT",   "1110 1110 1E11 111U DDDD 101Z X1I0 iiii", convert, step<fp_to_fixed>, fixed_point},
  });
  table.add(Needs::fpv5, {
    {"VRINTR", "1110 1110 1E11 0110 DDDD 101Z 01Q0 MMMM", convert, step<fp_round<as_fpscr>>, one_operand},
    {"VRINTZ", "1110 1110 1E11 0110 DDDD 101Z 11Q0 MMMM", convert, step<fp_round<to_zero>>, one_operand},
    {"VRINTX", "1110 1110 1E11 0111 DDDD 101Z 01Q0 MMMM", convert, step<fp_round<as_fpscr, true>>, one_operand},
    {"VSEL",   "1111 1110 0Evv NNNN DDDD 101Z O0Q0 MMMM", move, step<fp_select>, selection},
    {"VMAXNM", "1111 1110 1E00 NNNN DDDD 101Z O0Q0 MMMM", Class::fp_add, step<fp_extreme<true>>, never_conditional<two_operands>},
    {"VMINNM", "1111 1110 1E00 NNNN DDDD 101Z O1Q0 MMMM", Class::fp_add, step<fp_extreme<false>>, never_conditional<two_operands>},
    {"VRINTA", "1111 1110 1E11 1000 DDDD 101Z 01Q0 MMMM", convert, step<fp_round<nearest_away>>, never_conditional<one_operand>},
    {"VRINTN", "1111 1110 1E11 1001 DDDD 101Z 01Q0 MMMM", convert, step<fp_round<nearest_even>>, never_conditional<one_operand>},
    {"VRINTP", "1111 1110 1E11 1010 DDDD 101Z 01Q0 MMMM", convert, step<fp_round<up>>, never_conditional<one_operand>},
    {"VRINTM", "1111 1110 1E11 1011 DDDD 101Z 01Q0 MMMM", convert, step<fp_round<down>>, never_conditional<one_operand>},
    {"VCVTA",  "1111 1110 1E11 1100 DDDD 101Z v1Q0 MMMM", convert, step<fp_to_integer<nearest_away>>, never_conditional<to_word>},
    {"VCVTN",  "1111 1110 1E11 1101 DDDD 101Z v1Q0 MMMM", convert, step<fp_to_integer<nearest_even>>, never_conditional<to_word>},
    {"VCVTP",  "1111 1110 1E11 1110 DDDD 101Z v1Q0 MMMM", convert, step<fp_to_integer<up>>, never_conditional<to_word>},
    {"VCVTM",  "1111 1110 1E11 1111 DDDD 101Z v1Q0 MMMM", convert, step<fp_to_integer<down>>, never_conditional<to_word>},
  });
  table.add(Needs::double_precision, {
    {"VCVT",   "1110 1110 1E11 0111 DDDD 101Z 11Q0 MMMM", convert, step<fp_change_precision>, other_precision},
  });
  // clang-format on
}

void add_fp_transfers(EncodingTable& table) {
  using Class = InstructionClass;
  constexpr auto move = Class::fp_move;
  // clang-format off
  table.add(Needs::fpu, {
    {"VMOV",   "1110 1110 0000 NNNN TTTT 1010 O--1 ----", move, step<move_to_fpu<false>>, move_single<false>},
    {"VMOV",   "1110 1110 0001 NNNN TTTT 1010 O--1 ----", move, step<move_from_fpu<false>>, move_single<true>},
    {"VMOV",   "1110 1110 00H0 NNNN TTTT 1011 O001 ----", move, step<move_to_fpu<false>>, move_half_of_double<false>},
    {"VMOV",   "1110 1110 00H1 NNNN TTTT 1011 O001 ----", move, step<move_from_fpu<false>>, move_half_of_double<true>},
    {"VMOV",   "1110 1100 0100 UUUU TTTT 101Z 00Q1 MMMM", Class::fp_move_pair, step<move_to_fpu<true>>, move_two<false>},
    {"VMOV",   "1110 1100 0101 UUUU TTTT 101Z 00Q1 MMMM", Class::fp_move_pair, step<move_from_fpu<true>>, move_two<true>},
    {"VMSR",   "1110 1110 1110 0001 tttt 1010 ---1 ----", move, step<write_fpscr>},
    {"VMRS",   "1110 1110 1111 0001 1111 1010 ---1 ----", move, step<read_fpscr_flags>},
    {"VMRS",   "1110 1110 1111 0001 dddd 1010 ---1 ----", move, step<read_fpscr>},
    {"VLDR",   "1110 1101 UE01 1111 DDDD 101Z iiii iiii", Class::fp_load, step<fp_load>, fp_literal},
    {"VLDR",   "1110 1101 UE01 nnnn DDDD 101Z iiii iiii", Class::fp_load, step<fp_load>, fp_offset},
    {"VSTR",   "1110 1101 UE00 nnnn DDDD 101Z iiii iiii", Class::fp_store, step<fp_store>, fp_offset},
    {"VLDM",   "1110 1100 1EW1 nnnn DDDD 101Z iiii iiii", Class::load_multiple, step<fp_load_list>, fp_list<false>},
    {"VSTM",   "1110 1100 1EW0 nnnn DDDD 101Z iiii iiii", Class::store_multiple, step<fp_store_list>, fp_list<false>},
    {"VLDMDB", "1110 1101 0E11 nnnn DDDD 101Z iiii iiii", Class::load_multiple, step<fp_load_list>, fp_list<true>},
    {"VSTMDB", "1110 1101 0E10 nnnn DDDD 101Z iiii iiii", Class::store_multiple, step<fp_store_list>, fp_list<true>},
  });
  // clang-format on
}

}  // namespace

void add_floating_encodings(EncodingTable& table) {
  add_fp_arithmetic(table);
  add_fp_transfers(table);
}

}  // namespace spillway::iss::thumb
