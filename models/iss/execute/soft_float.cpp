#include "models/iss/execute/soft_float.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>
#include <utility>

namespace spillway::iss::thumb {
namespace {

// It holds the exact product of two doubles, with bits to spare.
using Mantissa = __uint128_t;

int length_of(Mantissa x) {
  const auto high = static_cast<std::uint64_t>(x >> 64);
  return high != 0 ? 128 - std::countl_zero(high)
                   : 64 - std::countl_zero(static_cast<std::uint64_t>(x));
}

// Whatever falls out sets the lowest bit, so that rounding still sees it.
Mantissa shift_sticky(Mantissa x, int amount) {
  if (amount >= 128) {
    return x != 0 ? 1 : 0;
  }
  return x >> amount | ((x >> amount << amount) != x ? 1 : 0);
}

struct Rounded {
  Mantissa value;
  bool inexact;
};

// Divides a magnitude by 2 to the power of `amount`, which may be negative.
Rounded round_off(Mantissa x, int amount, bool negative, Rounding rounding) {
  const Mantissa quarters = amount >= 2 ? shift_sticky(x, amount - 2) : x << (2 - amount);
  const auto rest = static_cast<unsigned>(quarters & 3);
  const Mantissa value = quarters >> 2;
  bool grows = false;
  if (rounding == Rounding::nearest_even) {
    grows = rest == 3 || (rest == 2 && (value & 1) != 0);
  } else if (rounding == Rounding::nearest_away) {
    grows = rest >= 2;
  } else {
    grows = rest != 0 && rounding == (negative ? Rounding::down : Rounding::up);
  }
  return {value + (grows ? 1 : 0), rest != 0};
}

}  // namespace

// A finite number is its mantissa times 2 to the power of its exponent. A NaN's mantissa has all of
// its bits.
struct SoftFloat::Number {
  enum Kind : std::uint8_t { finite, infinite, quiet_nan, signalling_nan };

  Kind kind = finite;
  bool negative = false;
  Mantissa mantissa = 0;
  int exponent = 0;

  bool is_nan() const { return kind >= quiet_nan; }
  bool is_infinite() const { return kind == infinite; }
  bool is_zero() const { return kind == finite && mantissa == 0; }

  void lengthen_to(int bits) {
    const int amount = bits - length_of(mantissa);
    mantissa <<= amount;
    exponent -= amount;
  }

  bool times_is_invalid(const Number& other) const {
    return (is_infinite() && other.is_zero()) || (is_zero() && other.is_infinite());
  }

  Number times(const Number& other) const {
    return {std::max(kind, other.kind), negative != other.negative, mantissa * other.mantissa,
            exponent + other.exponent};
  }

  // Bit patterns of one sign are in the order of their numbers.
  std::int64_t rank(Bits bits, FloatFormat format) const {
    const auto magnitude = static_cast<std::int64_t>(is_zero() ? 0 : bits & (format.sign() - 1));
    return negative ? -magnitude : magnitude;
  }
};

Rounding SoftFloat::resolve(Rounding rounding) const {
  return rounding == Rounding::as_fpscr ? static_cast<Rounding>(fpscr_ >> 22 & 3) : rounding;
}

SoftFloat::Number SoftFloat::unpack(Bits x) {
  const bool negative = (x & format_.sign()) != 0;
  const Bits magnitude = x & (format_.sign() - 1);
  if (magnitude >= format_.infinity() && !lacks_infinity()) {
    if (magnitude == format_.infinity()) {
      return {Number::infinite, negative};
    }
    return {(x & format_.quiet()) != 0 ? Number::quiet_nan : Number::signalling_nan, negative, x};
  }
  const auto biased = static_cast<int>(magnitude >> format_.fraction_bits);
  Bits mantissa = magnitude & (format_.least_normal() - 1);
  if (biased != 0) {
    mantissa |= format_.least_normal();
  } else if (mantissa != 0 && flushes()) {
    fpscr_ |= fpscr_input_denormal;
    mantissa = 0;
  }
  return {Number::finite, negative, mantissa,
          std::max(biased, 1) - format_.bias() - format_.fraction_bits};
}

SoftFloat::Bits SoftFloat::overflowed(bool negative, Rounding rounding) {
  if (lacks_infinity()) {
    fpscr_ |= fpscr_invalid;
    return sign_of(negative) | (format_.sign() - 1);
  }
  fpscr_ |= fpscr_overflow | fpscr_inexact;
  const bool to_infinity =
      rounding == Rounding::nearest_even || rounding == (negative ? Rounding::down : Rounding::up);
  return sign_of(negative) | (format_.infinity() - (to_infinity ? 0 : 1));
}

SoftFloat::Bits SoftFloat::pack(const Number& number, Rounding rounding) {
  const Bits sign = sign_of(number.negative);
  if (number.is_infinite()) {
    return sign | format_.infinity();
  }
  if (number.is_zero()) {
    return sign;
  }
  const int biased = number.exponent + length_of(number.mantissa) - 1 + format_.bias();
  const bool tiny = biased < 1;
  if (tiny && flushes()) {
    fpscr_ |= fpscr_underflow;
    return sign;
  }
  const int kept = std::max(biased, 1);
  const int last_place = kept - format_.bias() - format_.fraction_bits;
  const Rounded rounded =
      round_off(number.mantissa, last_place - number.exponent, number.negative, resolve(rounding));
  // The leading one, and any carry out of the fraction, add themselves to the exponent.
  const Mantissa magnitude =
      (static_cast<Mantissa>(kept - 1) << format_.fraction_bits) + rounded.value;
  if (magnitude >= (lacks_infinity() ? format_.sign() : format_.infinity())) {
    return overflowed(number.negative, resolve(rounding));
  }
  if (rounded.inexact) {
    fpscr_ |= fpscr_inexact | (tiny ? fpscr_underflow : 0);
  }
  return sign | static_cast<Bits>(magnitude);
}

SoftFloat::Bits SoftFloat::invalid() {
  fpscr_ |= fpscr_invalid;
  return format_.infinity() | format_.quiet();
}

// The result is the first signalling NaN, or else the first quiet one.
SoftFloat::Bits SoftFloat::propagate(const Number& first, const Number& second,
                                     const Number& third) {
  const Number* chosen = &first;
  for (const Number* other : {&second, &third}) {
    chosen = other->kind > chosen->kind ? other : chosen;
  }
  if (chosen->kind == Number::signalling_nan) {
    fpscr_ |= fpscr_invalid;
  }
  const bool by_default = (fpscr_ & fpscr_default_nan) != 0;
  return (by_default ? format_.infinity() : static_cast<Bits>(chosen->mantissa)) | format_.quiet();
}

SoftFloat::Bits SoftFloat::sum(Number x, Number y) {
  if (x.is_infinite() || y.is_infinite()) {
    const bool cancels = x.kind == y.kind && x.negative != y.negative;
    return cancels ? invalid() : pack(x.is_infinite() ? x : y);
  }
  const bool opposed = x.negative != y.negative;
  const Bits cancelled = sign_of(resolve(Rounding::as_fpscr) == Rounding::down);
  if (x.is_zero() || y.is_zero()) {
    return x.is_zero() && y.is_zero() && opposed ? cancelled : pack(x.is_zero() ? y : x);
  }
  x.lengthen_to(124);
  y.lengthen_to(124);
  if (std::pair{x.exponent, x.mantissa} < std::pair{y.exponent, y.mantissa}) {
    std::swap(x, y);
  }
  const Mantissa lesser = shift_sticky(y.mantissa, x.exponent - y.exponent);
  x.mantissa = opposed ? x.mantissa - lesser : x.mantissa + lesser;
  return x.is_zero() ? cancelled : pack(x);
}

SoftFloat::Bits SoftFloat::add(Bits x, Bits y) {
  const Number a = unpack(x);
  const Number b = unpack(y);
  return a.is_nan() || b.is_nan() ? propagate(a, b, b) : sum(a, b);
}

SoftFloat::Bits SoftFloat::subtract(Bits x, Bits y) {
  return add(x, unpack(y).is_nan() ? y : y ^ format_.sign());
}

SoftFloat::Bits SoftFloat::multiply(Bits x, Bits y) {
  const Number a = unpack(x);
  const Number b = unpack(y);
  if (a.is_nan() || b.is_nan()) {
    return propagate(a, b, b);
  }
  return a.times_is_invalid(b) ? invalid() : pack(a.times(b));
}

SoftFloat::Bits SoftFloat::multiply_add(Bits addend, Bits x, Bits y) {
  const Number a = unpack(x);
  const Number b = unpack(y);
  const Number c = unpack(addend);
  if (a.times_is_invalid(b) && c.kind != Number::signalling_nan) {
    return invalid();
  }
  return a.is_nan() || b.is_nan() || c.is_nan() ? propagate(c, a, b) : sum(c, a.times(b));
}

SoftFloat::Bits SoftFloat::divide(Bits x, Bits y) {
  Number a = unpack(x);
  const Number b = unpack(y);
  if (a.is_nan() || b.is_nan()) {
    return propagate(a, b, b);
  }
  if ((a.is_infinite() && b.is_infinite()) || (a.is_zero() && b.is_zero())) {
    return invalid();
  }
  const bool negative = a.negative != b.negative;
  if (a.is_infinite() || b.is_zero()) {
    fpscr_ |= a.is_infinite() ? 0 : fpscr_divided_by_zero;
    return sign_of(negative) | format_.infinity();
  }
  if (a.is_zero() || b.is_infinite()) {
    return sign_of(negative);
  }
  a.lengthen_to(124);
  const Mantissa quotient = a.mantissa / b.mantissa | (a.mantissa % b.mantissa != 0 ? 1 : 0);
  return pack({Number::finite, negative, quotient, a.exponent - b.exponent});
}

SoftFloat::Bits SoftFloat::square_root(Bits x) {
  Number a = unpack(x);
  if (a.is_nan()) {
    return propagate(a, a, a);
  }
  if (a.negative && !a.is_zero()) {
    return invalid();
  }
  if (a.is_zero() || a.is_infinite()) {
    return pack(a);
  }
  // The root needs a few bits beyond the format's, and the exponent must be even.
  const int root_bits = format_.fraction_bits + 5;
  a.lengthen_to(2 * root_bits - 1);
  if (a.exponent % 2 != 0) {
    a.lengthen_to(2 * root_bits);
  }
  std::uint64_t root = 0;
  for (std::uint64_t place = 1ULL << (root_bits - 1); place != 0; place >>= 1) {
    root |= Mantissa{root | place} * (root | place) <= a.mantissa ? place : 0;
  }
  root |= Mantissa{root} * root != a.mantissa ? 1 : 0;
  return pack({Number::finite, false, root, a.exponent / 2});
}

SoftFloat::Bits SoftFloat::extreme(Bits x, Bits y, bool greatest) {
  const Number a = unpack(x);
  const Number b = unpack(y);
  if (a.is_nan() != b.is_nan() && std::max(a.kind, b.kind) == Number::quiet_nan) {
    return pack(a.is_nan() ? b : a);
  }
  if (a.is_nan() || b.is_nan()) {
    return propagate(a, b, b);
  }
  // Here a negative zero is less than a positive one.
  const bool first_is_greater =
      a.negative != b.negative ? b.negative : a.rank(x, format_) > b.rank(y, format_);
  return pack(first_is_greater == greatest ? a : b);
}

std::uint32_t SoftFloat::compare(Bits x, Bits y, bool quiet_nan_is_invalid) {
  const Number a = unpack(x);
  const Number b = unpack(y);
  if (a.is_nan() || b.is_nan()) {
    if (quiet_nan_is_invalid || std::max(a.kind, b.kind) == Number::signalling_nan) {
      fpscr_ |= fpscr_invalid;
    }
    return 0b0011;
  }
  if (a.rank(x, format_) == b.rank(y, format_)) {
    return 0b0110;
  }
  return a.rank(x, format_) < b.rank(y, format_) ? 0b1000 : 0b0010;
}

SoftFloat::Bits SoftFloat::round_to_integral(Bits x, Rounding rounding, bool signals_inexact) {
  const Number a = unpack(x);
  if (a.is_nan()) {
    return propagate(a, a, a);
  }
  if (a.exponent >= 0) {
    return pack(a);
  }
  const Rounded rounded = round_off(a.mantissa, -a.exponent, a.negative, resolve(rounding));
  fpscr_ |= rounded.inexact && signals_inexact ? fpscr_inexact : 0;
  return pack({Number::finite, a.negative, rounded.value, 0});
}

SoftFloat::Bits SoftFloat::convert(Bits x, FloatFormat to) {
  Number a = unpack(x);
  SoftFloat target{to, fpscr_};
  if (a.kind != Number::finite && target.lacks_infinity()) {
    fpscr_ |= fpscr_invalid;
    return target.sign_of(a.negative) | (a.is_nan() ? 0 : to.sign() - 1);
  }
  if (a.is_nan()) {
    // The top of the payload survives.
    const Bits payload = x << (64 - format_.fraction_bits) >> (64 - to.fraction_bits);
    a.mantissa = target.sign_of(a.negative) | to.infinity() | payload;
    return target.propagate(a, a, a);
  }
  return target.pack(a);
}

std::int64_t SoftFloat::to_fixed(Bits x, FixedFormat to, Rounding rounding) {
  const Number a = unpack(x);
  if (a.is_nan()) {
    fpscr_ |= fpscr_invalid;
    return 0;
  }
  const std::uint64_t range = 1ULL << (to.is_signed ? to.bits - 1 : to.bits);
  const std::uint64_t most = a.negative ? (to.is_signed ? range : 0) : range - 1;
  // Any greater exponent saturates just the same.
  const int exponent = std::min(a.exponent + to.fraction_bits, 40);
  Rounded rounded = round_off(a.mantissa, -exponent, a.negative, resolve(rounding));
  if (a.is_infinite() || rounded.value > most) {
    fpscr_ |= fpscr_invalid;
    rounded.value = most;
  } else if (rounded.inexact) {
    fpscr_ |= fpscr_inexact;
  }
  const auto magnitude = static_cast<std::int64_t>(rounded.value);
  return a.negative ? -magnitude : magnitude;
}

SoftFloat::Bits SoftFloat::from_fixed(std::uint32_t x, FixedFormat from, Rounding rounding) {
  const std::uint64_t range = 1ULL << from.bits;
  const std::uint64_t value = x & (range - 1);
  const bool negative = from.is_signed && value >= range / 2;
  return pack({Number::finite, negative, negative ? range - value : value, -from.fraction_bits},
              rounding);
}

}  // namespace spillway::iss::thumb
