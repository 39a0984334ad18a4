// Sizes, times, clocks and rates as distinct types, and how each is read and printed.
#pragma once

#include <cmath>
#include <compare>
#include <string>
#include <string_view>

#include "support/arithmetic.h"

namespace spillway {

// A whole number of some unit. To add bytes to cycles is a compile error.
template <class Unit>
struct Quantity {
  int64_t count = 0;

  constexpr Quantity() = default;
  constexpr explicit Quantity(int64_t n) : count{n} {}

  Quantity operator+(Quantity other) const { return Quantity{checked_add(count, other.count)}; }
  Quantity operator-(Quantity other) const { return Quantity{count - other.count}; }
  Quantity operator*(int64_t times) const { return Quantity{checked_mul(count, times)}; }
  Quantity operator/(int64_t parts) const { return Quantity{count / parts}; }
  Quantity& operator+=(Quantity other) { return *this = *this + other; }
  Quantity& operator-=(Quantity other) { return *this = *this - other; }
  auto operator<=>(const Quantity&) const = default;
};

using Bytes = Quantity<struct BytesTag>;
using Cycles = Quantity<struct CyclesTag>;
using Duration = Quantity<struct PicosecondsTag>;
using Address = int64_t;

// The limit is 30 days, so that the sum of three durations still fits in 64 bits of picoseconds.
inline constexpr Duration longest_duration{int64_t{30} * 24 * 3600 * 1'000'000'000'000};

template <class Unit>
int64_t ceil_div(Quantity<Unit> value, Quantity<Unit> unit) {
  return ceil_div(value.count, unit.count);
}

template <class Unit>
Quantity<Unit> round_up(Quantity<Unit> value, Quantity<Unit> unit) {
  return unit * ceil_div(value, unit);
}

template <class Unit>
double ratio(Quantity<Unit> part, Quantity<Unit> whole) {
  return whole.count == 0 ? 0 : static_cast<double>(part.count) / static_cast<double>(whole.count);
}

inline constexpr double picoseconds_per_second = 1e12;

constexpr double to_seconds(Duration duration) {
  return static_cast<double>(duration.count) / picoseconds_per_second;
}

[[noreturn, gnu::cold]] void reject_too_long(double seconds);

// Rounds to the nearest picosecond. This runs for every burst, so it avoids the slower llround.
inline Duration from_seconds(double seconds) {
  if (!(std::abs(seconds) <= to_seconds(longest_duration))) {
    reject_too_long(seconds);
  }
  const double picoseconds = seconds * picoseconds_per_second;
  const auto whole = static_cast<int64_t>(picoseconds);
  return Duration{whole + static_cast<int64_t>(2 * (picoseconds - static_cast<double>(whole)))};
}

struct Frequency {
  double hertz = 0;

  [[nodiscard]] Duration time_of(Cycles cycles) const {
    return from_seconds(static_cast<double>(cycles.count) / hertz);
  }
  // The first of these rounds a duration up to whole cycles, and the second rounds it down.
  [[nodiscard]] Cycles cycles_covering(Duration duration) const;
  [[nodiscard]] Cycles cycles_within(Duration duration) const;
};

struct Bandwidth {
  double bytes_per_second = 0;

  [[nodiscard]] Duration time_of(Bytes bytes) const;
};

// K, M and G are binary in sizes and decimal in clocks and rates.
Bytes parse_size(std::string_view text);
Frequency parse_frequency(std::string_view text);
Bandwidth parse_bandwidth(std::string_view text);
Duration parse_duration(std::string_view text);
double parse_seconds(std::string_view text);  // It has no limit, as a battery's life has none.
double parse_rate(std::string_view text);     // The result is in hertz.
int64_t parse_integer(std::string_view text);
double parse_joules(std::string_view text);
double parse_coulombs(std::string_view text);
double parse_watts(std::string_view text);
double parse_volts(std::string_view text);
double parse_number(std::string_view text);
double parse_percentage(std::string_view text);  // 10% is 0.1.

std::string to_string(Bytes bytes);          // 5.74 MiB
std::string to_exact_string(Bytes bytes);    // 6,021,120 B (5.74 MiB)
std::string to_flag(Bytes bytes);            // 5880K, exactly
std::string to_string(Duration duration);    // 88.5 ms
std::string to_string(Frequency frequency);  // 80 MHz
std::string seconds_text(double seconds);    // 88.5 ms, or 2.1 years
std::string joules_text(double joules);      // 1.25 mJ
std::string watts_text(double watts);        // 80 mW
std::string with_commas(int64_t number);

}  // namespace spillway
