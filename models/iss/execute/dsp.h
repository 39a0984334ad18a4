// The DSP extension: sums of bytes and halves in parallel, and multiplications of halves.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>

#include "models/iss/execute/alu.h"
#include "models/iss/execute/cpu.h"

namespace spillway::iss::thumb {

constexpr std::int32_t bottom(std::uint32_t x) {
  return static_cast<std::int16_t>(x);
}
constexpr std::int32_t top(std::uint32_t x) {
  return static_cast<std::int32_t>(x) >> 16;
}
constexpr std::int32_t half(std::uint32_t x, bool upper) {
  return upper ? top(x) : bottom(x);
}
constexpr std::int64_t whole(std::uint32_t x) {
  return static_cast<std::int32_t>(x);
}
constexpr std::uint32_t join(std::uint32_t low, std::uint32_t high) {
  return (low & 0xffff) | high << 16;
}

// The prefixes and the stems of the parallel instructions' names, such as UQ and ADD8.
enum class Prefix : std::uint8_t { s, q, sh, u, uq, uh };
enum class Stem : std::uint8_t { add16, asx, sax, sub16, add8, sub8 };

template <Prefix prefix, Stem stem>
inline void parallel(Cpu& cpu, const Op& op) {
  constexpr bool is_signed = prefix < Prefix::u;
  constexpr unsigned width = stem >= Stem::add8 ? 8 : 16;
  constexpr std::uint32_t mask = (1U << width) - 1;
  constexpr std::int32_t least = is_signed ? -(1 << (width - 1)) : 0;
  const auto lane_of = [](std::uint32_t word, unsigned position) {
    return is_signed ? sign_extend(word >> position, width)
                     : static_cast<std::int32_t>(word >> position & mask);
  };
  const std::uint32_t x = cpu.r[op.n];
  const std::uint32_t y = std::rotr(cpu.r[op.m], stem == Stem::asx || stem == Stem::sax ? 16 : 0);
  std::uint32_t result = 0;
  unsigned ge = 0;
#pragma GCC unroll 4
  for (unsigned position = 0; position < 32; position += width) {
    const bool subtracts = stem == Stem::sub16 || stem == Stem::sub8 ||
                           stem == (position == 0 ? Stem::asx : Stem::sax);
    std::int32_t value = lane_of(x, position) + (subtracts ? -1 : 1) * lane_of(y, position);
    const bool at_least = value >= (is_signed || subtracts ? 0 : 1 << width);
    ge |= (at_least ? (width == 8 ? 1U : 3U) : 0U) << position / 8;
    if constexpr (prefix == Prefix::q || prefix == Prefix::uq) {
      value = std::clamp(value, least, least + static_cast<std::int32_t>(mask));
    } else if constexpr (prefix == Prefix::sh || prefix == Prefix::uh) {
      value >>= 1;
    }
    result |= (static_cast<std::uint32_t>(value) & mask) << position;
  }
  if constexpr (prefix == Prefix::s || prefix == Prefix::u) {
    cpu.ge = static_cast<std::uint8_t>(ge);
  }
  cpu.r[op.d] = result;
}

inline void select_bytes(Cpu& cpu, const Op& op) {
  // The first product spreads the four flags over the bytes, and the second fills each byte.
  const std::uint32_t mask = (cpu.ge * 0x00204081U & 0x01010101U) * 0xff;
  cpu.r[op.d] = (cpu.r[op.n] & mask) | (cpu.r[op.m] & ~mask);
}

inline void sum_differences(Cpu& cpu, const Op& op) {
  std::uint32_t sum = cpu.r[op.a];
  for (unsigned position = 0; position < 32; position += 8) {
    sum += std::abs(static_cast<int>(cpu.r[op.n] >> position & 0xff) -
                    static_cast<int>(cpu.r[op.m] >> position & 0xff));
  }
  cpu.r[op.d] = sum;
}

template <int sign, bool doubles>
inline void saturating_sum(Cpu& cpu, const Op& op) {
  const std::uint32_t y = doubles ? saturate<true>(cpu, 2 * whole(cpu.r[op.n]), 32) : cpu.r[op.n];
  cpu.r[op.d] = saturate<true>(cpu, whole(cpu.r[op.m]) + sign * whole(y), 32);
}

template <bool is_signed>
inline void saturate_halves(Cpu& cpu, const Op& op) {
  const std::uint32_t x = cpu.r[op.n];
  cpu.r[op.d] = join(saturate<is_signed>(cpu, bottom(x), op.imm + is_signed),
                     saturate<is_signed>(cpu, top(x), op.imm + is_signed));
}

template <class T>
inline void extend_two_bytes(Cpu& cpu, const Op& op) {
  const std::uint32_t x = cpu.r[op.n];
  const std::uint32_t y = std::rotr(cpu.r[op.m], 8 * op.shift);
  cpu.r[op.d] = join(x + static_cast<T>(y), (x >> 16) + static_cast<T>(y >> 16));
}

inline void pack_bottom_top(Cpu& cpu, const Op& op) {
  cpu.r[op.d] = join(cpu.r[op.n], cpu.r[op.m] << op.shift >> 16);
}

// A shift of 0 stands for 32.
inline void pack_top_bottom(Cpu& cpu, const Op& op) {
  const std::int64_t low = whole(cpu.r[op.m]) >> (op.shift == 0 ? 32 : op.shift);
  cpu.r[op.d] = join(static_cast<std::uint32_t>(low), cpu.r[op.n] >> 16);
}

// These sums wrap, but set Q when they do.
inline void accumulate(Cpu& cpu, const Op& op, std::int64_t product) {
  const std::int64_t sum = product + whole(cpu.r[op.a]);
  if (sum != static_cast<std::int32_t>(sum)) [[unlikely]] {
    cpu.q = true;
  }
  cpu.r[op.d] = static_cast<std::uint32_t>(sum);
}

// Bit 1 of `variant` picks Rn's half, and bit 0 picks Rm's.
inline std::int64_t product_of_halves(const Cpu& cpu, const Op& op) {
  return std::int64_t{half(cpu.r[op.n], bit(op.variant, 1))} *
         half(cpu.r[op.m], bit(op.variant, 0));
}

inline std::int64_t product_of_word_and_half(const Cpu& cpu, const Op& op) {
  return whole(cpu.r[op.n]) * half(cpu.r[op.m], op.variant != 0) >> 16;
}

template <int sign, bool exchanges>
inline std::int64_t dual_product(const Cpu& cpu, const Op& op) {
  const std::uint32_t x = cpu.r[op.n];
  const std::uint32_t y = cpu.r[op.m];
  return std::int64_t{bottom(x)} * half(y, exchanges) +
         std::int64_t{sign} * top(x) * half(y, !exchanges);
}

using Product = std::int64_t (*)(const Cpu&, const Op&);

template <Product product>
inline void add_product(Cpu& cpu, const Op& op) {
  accumulate(cpu, op, product(cpu, op));
}

template <Product product>
inline void add_product_long(Cpu& cpu, const Op& op) {
  set_long_result(cpu, op, long_operand(cpu, op) + static_cast<std::uint64_t>(product(cpu, op)));
}

// It rounds if `variant` is 1.
template <int sign>
inline void multiply_high(Cpu& cpu, const Op& op) {
  const auto product = static_cast<std::uint64_t>(sign * whole(cpu.r[op.n]) * whole(cpu.r[op.m]));
  const std::uint64_t addend = std::uint64_t{cpu.r[op.a]} << 32 | std::uint64_t{op.variant} << 31;
  cpu.r[op.d] = static_cast<std::uint32_t>((addend + product) >> 32);
}

inline void multiply_add_twice(Cpu& cpu, const Op& op) {
  set_long_result(cpu, op, std::uint64_t{cpu.r[op.n]} * cpu.r[op.m] + cpu.r[op.d] + cpu.r[op.a]);
}

}  // namespace spillway::iss::thumb
