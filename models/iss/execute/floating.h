// The floating-point unit's operations. An op numbers its registers as singles, so that D1 is 2.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "models/iss/execute/branches.h"
#include "models/iss/execute/cpu.h"
#include "models/iss/execute/soft_float.h"
#include "models/iss/execute/transfers.h"

namespace spillway::iss::thumb {

// Stores the registers for which an exception's entry only left room.
inline void finish_lazy_stacking(Cpu& cpu, const Op& op) {
  constexpr unsigned saved = 16;
  for (unsigned beat = 0; beat <= saved; ++beat) {
    cpu.store_slowly(op, (cpu.fpcar & ~7U) + 4 * beat, 4, beat < saved ? cpu.s[beat] : cpu.fpscr,
                     0);
    ++cpu.busy;
  }
  cpu.fpccr &= ~fpccr_lspact;
}

// This goes before the first floating-point instruction of a block.
inline void enter_fpu(Cpu& cpu, const Op& op) {
  const std::uint32_t access = cpu.cpacr >> 20 & 3;
  if (access != 3 && (access != 1 || !cpu.privileged())) {
    cpu.trap(op, StopReason::fpu_disabled);
  }
  if ((cpu.fpccr & fpccr_lspact) != 0) {
    finish_lazy_stacking(cpu, op);
  }
  if ((cpu.control & control_fpca) == 0 && (cpu.fpccr & fpccr_aspen) != 0) {
    const bool keeps_flags = cpu.features.architecture == Architecture::v7em;
    cpu.fpscr = (keeps_flags ? cpu.fpscr & ~fpscr_modes : 0) | (cpu.fpdscr & fpscr_modes);
    cpu.control |= control_fpca;
  }
}

constexpr FloatFormat format_of(bool wide) {
  return wide ? double_format : single_format;
}

inline SoftFloat soft(Cpu& cpu, const Op& op) {
  return {format_of(op.wide), cpu.fpscr};
}

inline std::uint64_t read_fp(const Cpu& cpu, unsigned index, bool wide) {
  return wide ? std::uint64_t{cpu.s[index + 1]} << 32 | cpu.s[index] : cpu.s[index];
}

inline void write_fp(Cpu& cpu, unsigned index, bool wide, std::uint64_t bits) {
  cpu.s[index] = static_cast<std::uint32_t>(bits);
  if (wide) {
    cpu.s[index + 1] = static_cast<std::uint32_t>(bits >> 32);
  }
}

// The host's arithmetic is many times quicker, and can serve while the FPSCR has its usual modes
// and already says that a result was inexact.
inline bool host_may_serve(const Cpu& cpu, const Op& op) {
  constexpr std::uint32_t relevant = fpscr_rounding | fpscr_flush_to_zero | fpscr_inexact;
  return std::numeric_limits<float>::is_iec559 && !op.wide &&
         (cpu.fpscr & relevant) == fpscr_inexact;
}

// No other flag can be due for such a result.
inline bool is_ordinary(float result) {
  return std::fabs(result) > std::numeric_limits<float>::min() &&
         std::fabs(result) <= std::numeric_limits<float>::max();
}

inline float as_float(std::uint64_t bits) {
  return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
}

enum class Arithmetic : std::uint8_t { add, subtract, multiply, divide };

template <Arithmetic kind>
[[gnu::noinline]] std::uint64_t calculate_exactly(Cpu& cpu, const Op& op, std::uint64_t x,
                                                  std::uint64_t y) {
  switch (kind) {
    case Arithmetic::add:
      return soft(cpu, op).add(x, y);
    case Arithmetic::subtract:
      return soft(cpu, op).subtract(x, y);
    case Arithmetic::multiply:
      return soft(cpu, op).multiply(x, y);
    default:
      return soft(cpu, op).divide(x, y);
  }
}

template <Arithmetic kind>
inline std::uint64_t calculate(Cpu& cpu, const Op& op, std::uint64_t x, std::uint64_t y) {
  const float a = as_float(x);
  const float b = as_float(y);
  if (host_may_serve(cpu, op) && (kind != Arithmetic::divide || b != 0)) {
    const float result = kind == Arithmetic::add        ? a + b
                         : kind == Arithmetic::subtract ? a - b
                         : kind == Arithmetic::multiply ? a * b
                                                        : a / b;
    if (is_ordinary(result) || (result == 0 && (a == 0 || b == 0))) {
      return std::bit_cast<std::uint32_t>(result);
    }
  }
  return calculate_exactly<kind>(cpu, op, x, y);
}

inline std::uint64_t negated_if(bool negates, const Op& op, std::uint64_t bits) {
  return negates ? bits ^ format_of(op.wide).sign() : bits;
}

template <Arithmetic kind, bool negates = false>
inline void fp_binary(Cpu& cpu, const Op& op) {
  const std::uint64_t result =
      calculate<kind>(cpu, op, read_fp(cpu, op.n, op.wide), read_fp(cpu, op.m, op.wide));
  write_fp(cpu, op.d, op.wide, negated_if(negates, op, result));
}

template <bool negates_addend, bool negates_product>
inline void fp_chained(Cpu& cpu, const Op& op) {
  const std::uint64_t product = calculate<Arithmetic::multiply>(
      cpu, op, read_fp(cpu, op.n, op.wide), read_fp(cpu, op.m, op.wide));
  const std::uint64_t addend = negated_if(negates_addend, op, read_fp(cpu, op.d, op.wide));
  write_fp(cpu, op.d, op.wide,
           calculate<Arithmetic::add>(cpu, op, addend, negated_if(negates_product, op, product)));
}

template <bool negates_addend, bool negates_product>
inline void fp_fused(Cpu& cpu, const Op& op) {
  const std::uint64_t addend = negated_if(negates_addend, op, read_fp(cpu, op.d, op.wide));
  const std::uint64_t x = negated_if(negates_product, op, read_fp(cpu, op.n, op.wide));
  const std::uint64_t y = read_fp(cpu, op.m, op.wide);
  if (host_may_serve(cpu, op)) {
    const float result = std::fma(as_float(x), as_float(y), as_float(addend));
    if (is_ordinary(result) || (result == 0 && (as_float(x) == 0 || as_float(y) == 0))) {
      cpu.s[op.d] = std::bit_cast<std::uint32_t>(result);
      return;
    }
  }
  write_fp(cpu, op.d, op.wide, soft(cpu, op).multiply_add(addend, x, y));
}

inline void fp_square_root(Cpu& cpu, const Op& op) {
  write_fp(cpu, op.d, op.wide, soft(cpu, op).square_root(read_fp(cpu, op.m, op.wide)));
}

template <bool greatest>
inline void fp_extreme(Cpu& cpu, const Op& op) {
  write_fp(
      cpu, op.d, op.wide,
      soft(cpu, op).extreme(read_fp(cpu, op.n, op.wide), read_fp(cpu, op.m, op.wide), greatest));
}

// `variant` is 1 for VCMPE.
template <bool with_zero>
inline void fp_compare(Cpu& cpu, const Op& op) {
  const std::uint32_t flags = soft(cpu, op).compare(
      read_fp(cpu, op.d, op.wide), with_zero ? 0 : read_fp(cpu, op.m, op.wide), op.variant != 0);
  cpu.fpscr = (cpu.fpscr & 0x0fffffff) | flags << 28;
}

inline void fp_move(Cpu& cpu, const Op& op) {
  write_fp(cpu, op.d, op.wide, read_fp(cpu, op.m, op.wide));
}

inline void fp_negate(Cpu& cpu, const Op& op) {
  write_fp(cpu, op.d, op.wide, negated_if(true, op, read_fp(cpu, op.m, op.wide)));
}

inline void fp_absolute(Cpu& cpu, const Op& op) {
  write_fp(cpu, op.d, op.wide, read_fp(cpu, op.m, op.wide) & ~format_of(op.wide).sign());
}

// `imm` is the top word of a double, whose other word is zero.
inline void fp_constant(Cpu& cpu, const Op& op) {
  write_fp(cpu, op.d, op.wide, std::uint64_t{op.imm} << (op.wide ? 32 : 0));
}

inline void fp_select(Cpu& cpu, const Op& op) {
  write_fp(cpu, op.d, op.wide, read_fp(cpu, holds(cpu, op.variant) ? op.n : op.m, op.wide));
}

template <Rounding rounding, bool signals_inexact = false>
inline void fp_round(Cpu& cpu, const Op& op) {
  write_fp(cpu, op.d, op.wide,
           soft(cpu, op).round_to_integral(read_fp(cpu, op.m, op.wide), rounding, signals_inexact));
}

// In these four, `variant` is 1 if the integer is signed.
template <Rounding rounding>
inline void fp_to_integer(Cpu& cpu, const Op& op) {
  cpu.s[op.d] = static_cast<std::uint32_t>(
      soft(cpu, op).to_fixed(read_fp(cpu, op.m, op.wide), {32, op.variant != 0, 0}, rounding));
}

inline void fp_from_integer(Cpu& cpu, const Op& op) {
  write_fp(cpu, op.d, op.wide,
           soft(cpu, op).from_fixed(cpu.s[op.m], {32, op.variant != 0, 0}, Rounding::as_fpscr));
}

// The number has `imm` bits, of which `shift` are its fraction.
inline FixedFormat fixed_format_of(const Op& op) {
  return {static_cast<int>(op.imm), op.variant != 0, op.shift};
}

inline void fp_to_fixed(Cpu& cpu, const Op& op) {
  write_fp(
      cpu, op.d, op.wide,
      soft(cpu, op).to_fixed(read_fp(cpu, op.d, op.wide), fixed_format_of(op), Rounding::to_zero));
}

inline void fp_from_fixed(Cpu& cpu, const Op& op) {
  write_fp(cpu, op.d, op.wide,
           soft(cpu, op).from_fixed(cpu.s[op.d], fixed_format_of(op), Rounding::nearest_even));
}

inline void fp_change_precision(Cpu& cpu, const Op& op) {
  write_fp(cpu, op.d, !op.wide,
           soft(cpu, op).convert(read_fp(cpu, op.m, op.wide), format_of(!op.wide)));
}

// In these two, `variant` is 1 for the top half of the register.
inline void fp_from_half(Cpu& cpu, const Op& op) {
  const std::uint32_t bits = cpu.s[op.m] >> 16 * op.variant & 0xffff;
  write_fp(cpu, op.d, op.wide, SoftFloat{half_format, cpu.fpscr}.convert(bits, format_of(op.wide)));
}

inline void fp_to_half(Cpu& cpu, const Op& op) {
  const auto bits =
      static_cast<std::uint32_t>(soft(cpu, op).convert(read_fp(cpu, op.m, op.wide), half_format));
  cpu.s[op.d] = (cpu.s[op.d] & 0xffff0000U >> 16 * op.variant) | bits << 16 * op.variant;
}

// In these, `d` and `a` are core registers, and `m` is the unit's.
template <bool pair>
inline void move_to_fpu(Cpu& cpu, const Op& op) {
  write_fp(cpu, op.m, pair, std::uint64_t{cpu.r[op.a]} << 32 | cpu.r[op.d]);
}

template <bool pair>
inline void move_from_fpu(Cpu& cpu, const Op& op) {
  cpu.r[op.d] = cpu.s[op.m];
  if constexpr (pair) {
    cpu.r[op.a] = cpu.s[op.m + 1];
  }
}

inline void read_fpscr(Cpu& cpu, const Op& op) {
  cpu.r[op.d] = cpu.fpscr;
}
inline void read_fpscr_flags(Cpu& cpu, const Op& /*op*/) {
  cpu.set_nzcv(cpu.fpscr);
}
inline void write_fpscr(Cpu& cpu, const Op& op) {
  cpu.fpscr = cpu.r[op.d] & fpscr_writable;
}

inline void load_fp_words(Cpu& cpu, const Op& op, std::uint32_t address, unsigned words) {
  cpu.require_aligned(op, address, 4);
  for (unsigned beat = 0; beat < words; ++beat) {
    cpu.s[op.d + beat] = cpu.load<std::uint32_t>(op, address + 4 * beat, beat);
  }
}

inline void store_fp_words(Cpu& cpu, const Op& op, std::uint32_t address, unsigned words) {
  cpu.require_aligned(op, address, 4);
  for (unsigned beat = 0; beat < words; ++beat) {
    cpu.store<std::uint32_t>(op, address + 4 * beat, cpu.s[op.d + beat], beat);
  }
}

inline void fp_load(Cpu& cpu, const Op& op) {
  load_fp_words(cpu, op, cpu.r[op.n] + op.imm, op.wide ? 2 : 1);
}

inline void fp_store(Cpu& cpu, const Op& op) {
  store_fp_words(cpu, op, cpu.r[op.n] + op.imm, op.wide ? 2 : 1);
}

// These move `imm` words. The old FLDMX and FSTMX step over one more.
inline void fp_load_list(Cpu& cpu, const Op& op) {
  load_fp_words(cpu, op, list_address(cpu, op), op.imm);
  write_back_list(cpu, op);
}

inline void fp_store_list(Cpu& cpu, const Op& op) {
  store_fp_words(cpu, op, list_address(cpu, op), op.imm);
  write_back_list(cpu, op);
}

}  // namespace spillway::iss::thumb
