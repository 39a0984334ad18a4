// Floating-point arithmetic in integers, as the pseudocode of Arm's manual defines it. The host's
// own differs in its NaNs, its flushing to zero and its moment of detecting underflow.
#pragma once

#include <cstdint>

namespace spillway::iss::thumb {

constexpr std::uint32_t fpscr_invalid = 1U << 0;
constexpr std::uint32_t fpscr_divided_by_zero = 1U << 1;
constexpr std::uint32_t fpscr_overflow = 1U << 2;
constexpr std::uint32_t fpscr_underflow = 1U << 3;
constexpr std::uint32_t fpscr_inexact = 1U << 4;
constexpr std::uint32_t fpscr_input_denormal = 1U << 7;
constexpr std::uint32_t fpscr_rounding = 3U << 22;
constexpr std::uint32_t fpscr_flush_to_zero = 1U << 24;
constexpr std::uint32_t fpscr_default_nan = 1U << 25;
constexpr std::uint32_t fpscr_alternative_half = 1U << 26;
constexpr std::uint32_t fpscr_modes = 0x1fU << 22;
constexpr std::uint32_t fpscr_writable = 0xf7c0009f;

// The first four have the numbers that the FPSCR gives them.
enum class Rounding : std::uint8_t { nearest_even, up, down, to_zero, nearest_away, as_fpscr };

struct FloatFormat {
  int exponent_bits;
  int fraction_bits;

  constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  constexpr std::uint64_t sign() const { return 1ULL << (exponent_bits + fraction_bits); }
  constexpr std::uint64_t least_normal() const { return 1ULL << fraction_bits; }
  constexpr std::uint64_t infinity() const { return sign() - least_normal(); }
  constexpr std::uint64_t quiet() const { return least_normal() >> 1; }
  constexpr bool is_half() const { return exponent_bits == 5; }
};

constexpr FloatFormat half_format{5, 10};
constexpr FloatFormat single_format{8, 23};
constexpr FloatFormat double_format{11, 52};

struct FixedFormat {
  int bits = 32;
  bool is_signed = true;
  int fraction_bits = 0;
};

// Operands and results are bit patterns in one format. It obeys an FPSCR, and sets its flags.
class SoftFloat {
 public:
  using Bits = std::uint64_t;

  SoftFloat(FloatFormat format, std::uint32_t& fpscr) : format_{format}, fpscr_{fpscr} {}

  Bits add(Bits x, Bits y);
  Bits subtract(Bits x, Bits y);
  Bits multiply(Bits x, Bits y);
  Bits divide(Bits x, Bits y);
  Bits square_root(Bits x);
  // It rounds only once.
  Bits multiply_add(Bits addend, Bits x, Bits y);
  // A number is preferred to a quiet NaN.
  Bits extreme(Bits x, Bits y, bool greatest);
  // The flags N, Z, C and V, in the lowest four bits.
  std::uint32_t compare(Bits x, Bits y, bool quiet_nan_is_invalid);
  Bits round_to_integral(Bits x, Rounding rounding, bool signals_inexact);
  Bits convert(Bits x, FloatFormat to);
  std::int64_t to_fixed(Bits x, FixedFormat to, Rounding rounding);
  Bits from_fixed(std::uint32_t x, FixedFormat from, Rounding rounding);

 private:
  struct Number;

  Number unpack(Bits x);
  Bits pack(const Number& number, Rounding rounding = Rounding::as_fpscr);
  Bits overflowed(bool negative, Rounding rounding);
  Bits sum(Number x, Number y);
  Bits invalid();
  Bits propagate(const Number& first, const Number& second, const Number& third);
  Rounding resolve(Rounding rounding) const;
  Bits sign_of(bool negative) const { return negative ? format_.sign() : 0; }
  bool flushes() const { return (fpscr_ & fpscr_flush_to_zero) != 0 && !format_.is_half(); }
  // The alternative half-precision format spends its top exponent on numbers.
  bool lacks_infinity() const {
    return (fpscr_ & fpscr_alternative_half) != 0 && format_.is_half();
  }

  FloatFormat format_;
  std::uint32_t& fpscr_;
};

}  // namespace spillway::iss::thumb
