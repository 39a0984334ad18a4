// Sums, logic, shifts, bit fields and plain multiplication and division.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "models/iss/execute/cpu.h"

namespace spillway::iss::thumb {

// The first four have the numbers that encodings give them.
enum class Shift : std::uint8_t { lsl, lsr, asr, ror, rrx };

// Any amount up to 255 is allowed, and 0 leaves the carry alone.
inline std::uint32_t shift_with_carry(std::uint32_t value, Shift type, unsigned amount,
                                      bool& carry) {
  if (amount == 0) {
    return value;
  }
  // The bit that falls out last is kept beside the result, in a wider word.
  const unsigned capped = std::min(amount, 33U);
  if (type == Shift::lsl) {
    const std::uint64_t moved = std::uint64_t{value} << capped;
    carry = (moved >> 32 & 1) != 0;
    return static_cast<std::uint32_t>(moved);
  }
  if (type == Shift::lsr || type == Shift::asr) {
    const std::int64_t extended =
        type == Shift::asr ? std::int64_t{static_cast<std::int32_t>(value)} : std::int64_t{value};
    const std::int64_t moved = extended >> (capped - 1);
    carry = (moved & 1) != 0;
    return static_cast<std::uint32_t>(moved >> 1);
  }
  if (type == Shift::ror) {
    const std::uint32_t rotated = std::rotr(value, static_cast<int>(amount));
    carry = bit(rotated, 31);
    return rotated;
  }
  const std::uint32_t rotated = std::uint32_t{carry} << 31 | value >> 1;
  carry = bit(value, 0);
  return rotated;
}

// Rm, shifted by `shift` in the way that `variant` names.
inline std::uint32_t shifted_operand(const Cpu& cpu, const Op& op) {
  bool carry = cpu.c;
  return shift_with_carry(cpu.r[op.m], static_cast<Shift>(op.variant), op.shift, carry);
}

inline void set_nz(Cpu& cpu, std::uint32_t result) {
  cpu.n = bit(result, 31);
  cpu.z = result == 0;
}

enum class Alu : std::uint8_t { and_, bic, orr, orn, eor, add, adc, sub, sbc, rsb };
enum class Operand : std::uint8_t { immediate, plain, shifted };

constexpr std::uint32_t logic(Alu alu, std::uint32_t x, std::uint32_t y) {
  switch (alu) {
    case Alu::and_:
      return x & y;
    case Alu::bic:
      return x & ~y;
    case Alu::orr:
      return x | y;
    case Alu::orn:
      return x | ~y;
    default:
      return x ^ y;
  }
}

// An immediate that was made by rotation has a `shift`, and gives the carry its top bit.
template <Alu alu, Operand operand, bool sets_flags>
inline void compute(Cpu& cpu, const Op& op) {
  bool carry = cpu.c;
  std::uint32_t x = cpu.r[op.n];
  std::uint32_t y = operand == Operand::immediate ? op.imm : cpu.r[op.m];
  if constexpr (operand == Operand::shifted) {
    y = shift_with_carry(y, static_cast<Shift>(op.variant), op.shift, carry);
  } else if (operand == Operand::immediate && op.shift != 0) {
    carry = bit(y, 31);
  }
  std::uint32_t result = 0;
  if constexpr (alu < Alu::add) {
    result = logic(alu, x, y);
  } else {
    // A difference is a sum with one operand inverted, and a carry in.
    x = alu == Alu::rsb ? ~x : x;
    y = alu == Alu::sub || alu == Alu::sbc ? ~y : y;
    const bool carry_in = alu == Alu::adc || alu == Alu::sbc ? cpu.c : alu != Alu::add;
    const std::uint64_t sum = std::uint64_t{x} + y + carry_in;
    result = static_cast<std::uint32_t>(sum);
    carry = sum >> 32 != 0;
    if constexpr (sets_flags) {
      cpu.v = bit((x ^ result) & (y ^ result), 31);
    }
  }
  if constexpr (sets_flags) {
    set_nz(cpu, result);
    cpu.c = carry;
  }
  cpu.r[op.d] = result;
}

template <Alu alu, Operand operand>
Handler alu_handler(bool sets_flags) {
  return sets_flags ? step<compute<alu, operand, true>> : step<compute<alu, operand, false>>;
}

template <Shift type, bool sets_flags>
inline void shift_by_register(Cpu& cpu, const Op& op) {
  bool carry = cpu.c;
  const std::uint32_t result = shift_with_carry(cpu.r[op.n], type, cpu.r[op.m] & 0xff, carry);
  if constexpr (sets_flags) {
    set_nz(cpu, result);
    cpu.c = carry;
  }
  cpu.r[op.d] = result;
}

inline void move_top(Cpu& cpu, const Op& op) {
  cpu.r[op.d] = (cpu.r[op.n] & 0xffff) | op.imm << 16;
}

// A bit field begins at `shift`. For an extraction `imm` is its width less one.
inline void extract_unsigned(Cpu& cpu, const Op& op) {
  cpu.r[op.d] = cpu.r[op.n] >> op.shift & 0xffffffffU >> (31 - op.imm);
}

inline void extract_signed(Cpu& cpu, const Op& op) {
  cpu.r[op.d] = sign_extend(cpu.r[op.n] >> op.shift, op.imm + 1);
}

// Here `imm` is the field's mask.
inline void insert_field(Cpu& cpu, const Op& op) {
  cpu.r[op.d] = (cpu.r[op.d] & ~op.imm) | (cpu.r[op.n] << op.shift & op.imm);
}

// The rotation is in bytes.
template <class T>
inline void extend(Cpu& cpu, const Op& op) {
  const auto part = static_cast<T>(std::rotr(cpu.r[op.m], 8 * op.shift));
  cpu.r[op.d] = cpu.r[op.n] + static_cast<std::uint32_t>(std::int64_t{part});
}

constexpr std::uint32_t swap_bytes_of_halves(std::uint32_t x) {
  return (x & 0x00ff00ff) << 8 | (x >> 8 & 0x00ff00ff);
}

constexpr std::uint32_t swap_bytes(std::uint32_t x) {
  return std::rotr(swap_bytes_of_halves(x), 16);
}

constexpr std::uint32_t swap_signed_half(std::uint32_t x) {
  return sign_extend(swap_bytes_of_halves(x), 16);
}

constexpr std::uint32_t reverse_bits(std::uint32_t x) {
  x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
  x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
  return swap_bytes((x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f));
}

constexpr std::uint32_t leading_zeros(std::uint32_t x) {
  return std::countl_zero(x);
}

template <std::uint32_t (*function)(std::uint32_t)>
inline void unary(Cpu& cpu, const Op& op) {
  cpu.r[op.d] = function(cpu.r[op.m]);
}

// Clamps to a number of bits, and sets Q if that changes the value.
template <bool is_signed>
inline std::uint32_t saturate(Cpu& cpu, std::int64_t value, unsigned width) {
  const std::int64_t most = (std::int64_t{1} << (is_signed ? width - 1 : width)) - 1;
  const std::int64_t clamped = std::clamp<std::int64_t>(value, is_signed ? -most - 1 : 0, most);
  cpu.q |= clamped != value;
  return static_cast<std::uint32_t>(clamped);
}

// SSAT's encoding has the width less one, and USAT's has the width.
template <bool is_signed>
inline void saturate_word(Cpu& cpu, const Op& op) {
  const auto value = static_cast<std::int32_t>(shifted_operand(cpu, op));
  cpu.r[op.d] = saturate<is_signed>(cpu, value, op.imm + is_signed);
}

inline void multiply_add(Cpu& cpu, const Op& op) {
  cpu.r[op.d] = cpu.r[op.a] + cpu.r[op.n] * cpu.r[op.m];
}

inline void multiply_subtract(Cpu& cpu, const Op& op) {
  cpu.r[op.d] = cpu.r[op.a] - cpu.r[op.n] * cpu.r[op.m];
}

inline void multiply_setting_flags(Cpu& cpu, const Op& op) {
  multiply_add(cpu, op);
  set_nz(cpu, cpu.r[op.d]);
}

inline std::uint64_t long_operand(const Cpu& cpu, const Op& op) {
  return std::uint64_t{cpu.r[op.a]} << 32 | cpu.r[op.d];
}

inline void set_long_result(Cpu& cpu, const Op& op, std::uint64_t result) {
  cpu.r[op.d] = static_cast<std::uint32_t>(result);
  cpu.r[op.a] = static_cast<std::uint32_t>(result >> 32);
}

template <class T, bool accumulates>
inline void multiply_long(Cpu& cpu, const Op& op) {
  const auto x = static_cast<std::uint64_t>(static_cast<T>(cpu.r[op.n]));
  const auto y = static_cast<std::uint64_t>(static_cast<T>(cpu.r[op.m]));
  set_long_result(cpu, op, x * y + (accumulates ? long_operand(cpu, op) : 0));
}

// The divider skips the leading bits of the quotient that the operands' lengths show to be zero.
inline int further_division_cycles(const CycleTable& table, std::uint32_t x, std::uint32_t y) {
  const int bits = std::countl_zero(y) - std::countl_zero(x) + 1;
  const int rate = table.divide_bits_per_cycle;
  if (rate == 0 || bits <= 0) {
    return 0;
  }
  const int most = std::max(0, table.divide_most - table[InstructionClass::divide].cycles);
  return std::min((bits + rate - 1) / rate, most);
}

template <class T>
inline void divide(Cpu& cpu, const Op& op) {
  const std::int64_t x = static_cast<T>(cpu.r[op.n]);
  const std::int64_t y = static_cast<T>(cpu.r[op.m]);
  if (y == 0) {
    if ((cpu.ccr & ccr_div_0_trp) != 0) {
      cpu.trap(op, StopReason::divide_by_zero);
    }
    cpu.r[op.d] = 0;
    return;
  }
  cpu.busy += further_division_cycles(cpu.table, static_cast<std::uint32_t>(x < 0 ? -x : x),
                                      static_cast<std::uint32_t>(y < 0 ? -y : y));
  cpu.r[op.d] = static_cast<std::uint32_t>(x / y);
}

}  // namespace spillway::iss::thumb
