#include "support/units.h"

#include <charconv>
#include <cmath>
#include <initializer_list>
#include <optional>

#include "support/text.h"

namespace spillway {
namespace {

constexpr double kibi = 1024;
constexpr double mebi = kibi * kibi;
constexpr double gibi = mebi * kibi;
constexpr double hour = 3600;
constexpr double day = 24 * hour;
constexpr double year = 365.25 * day;
// This limit keeps sums of a few addresses and sizes inside 64 bits, and every size exact as a
// double.
constexpr double max_size = 0x1p52;
// This margin absorbs the rounding of a duration to whole picoseconds.
constexpr double half_picosecond = 0.5;

struct Suffix {
  std::string_view name;
  double factor;
};

// Returns the text in lower case, without blanks around it or underscores between its digits. The
// micro sign and the Greek letter mu both become "u".
std::string compact(std::string_view text) {
  std::string result = with_plain_spaces(to_lower(trim(text)));
  std::erase(result, '_');
  return replace_all(replace_all(result, "\u00b5", "u"), "\u03bc", "u");
}

std::optional<int64_t> whole_number(std::string_view text) {
  const bool hexadecimal = text.starts_with("0x");
  text.remove_prefix(hexadecimal ? 2 : 0);
  int64_t value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value, hexadecimal ? 16 : 10);
  if (error != std::errc{} || end != last || (hexadecimal && value < 0)) {
    return std::nullopt;
  }
  return value;
}

// Reads a number and one of the suffixes. `expected` describes a valid text, for the error.
double scaled_number(std::string_view text, std::string_view expected,
                     std::initializer_list<Suffix> suffixes) {
  const std::string plain = compact(text);
  if (plain.find(',') != std::string::npos) {
    reject("'{}' has a comma, which could be a decimal point or separate thousands; write {}", text,
           expected);
  }
  double value = 0;
  const char* last = plain.data() + plain.size();
  const auto [end, error] = std::from_chars(plain.data(), last, value);
  if (error == std::errc{} && std::isfinite(value) && value >= 0) {
    const std::string_view unit = trim({end, last});
    for (const Suffix& suffix : suffixes) {
      if (unit == suffix.name) {
        return value * suffix.factor;
      }
    }
  }
  reject("'{}' is not {}", text, expected);
}

// Prints the value to about three digits, in the largest unit that it reaches.
std::string three_digits(double value, std::initializer_list<Suffix> ascending_units) {
  Suffix unit = *ascending_units.begin();
  for (const Suffix& candidate : ascending_units) {
    unit = value >= candidate.factor ? candidate : unit;
  }
  const double scaled = value / unit.factor;
  std::string digits = fmt::format("{:.{}f}", scaled, scaled < 100 ? 2 : 1);
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) {
    digits.pop_back();
  }
  return fmt::format("{} {}", digits, unit.name);
}

}  // namespace

void reject_too_long(double seconds) {
  reject("a time of {:.3g} s is past the limit of 30 days; check the clocks and rates", seconds);
}

Cycles Frequency::cycles_covering(Duration duration) const {
  const double picoseconds = static_cast<double>(duration.count) - half_picosecond;
  return Cycles{static_cast<int64_t>(std::ceil(picoseconds * hertz / picoseconds_per_second))};
}

Cycles Frequency::cycles_within(Duration duration) const {
  const double picoseconds = static_cast<double>(duration.count) + half_picosecond;
  return Cycles{static_cast<int64_t>(picoseconds * hertz / picoseconds_per_second)};
}

Duration Bandwidth::time_of(Bytes bytes) const {
  return from_seconds(static_cast<double>(bytes.count) / bytes_per_second);
}

Bytes parse_size(std::string_view text) {
  // Datasheets write 64Mb for megabits, but people also type it for megabytes.
  for (const std::string_view prefix : {"K", "M", "G"}) {
    if (trim(text).ends_with(fmt::format("{}b", prefix))) {
      reject("'{0}' could mean bits or bytes; write {1}B for bytes, or {1}bit for bits", text,
             prefix);
    }
  }
  const std::optional<int64_t> whole = whole_number(compact(text));
  const double size = whole && *whole >= 0
                          ? static_cast<double>(*whole)
                          : scaled_number(text, "a size such as 256K, 2.5M, 4096 or 0x1000",
                                          {{"", 1},
                                           {"b", 1},
                                           {"byte", 1},
                                           {"bytes", 1},
                                           {"k", kibi},
                                           {"kb", kibi},
                                           {"kib", kibi},
                                           {"m", mebi},
                                           {"mb", mebi},
                                           {"mib", mebi},
                                           {"g", gibi},
                                           {"gb", gibi},
                                           {"gib", gibi},
                                           {"kbit", kibi / 8},
                                           {"mbit", mebi / 8},
                                           {"gbit", gibi / 8}});
  if (size > max_size) {
    reject("'{}' is past the limit of 2^52 bytes", text);
  }
  return Bytes{static_cast<int64_t>(size)};
}

Frequency parse_frequency(std::string_view text) {
  const double hertz = scaled_number(text, "a clock such as 80 MHz",
                                     {{"", 1},
                                      {"hz", 1},
                                      {"k", 1e3},
                                      {"khz", 1e3},
                                      {"m", 1e6},
                                      {"mhz", 1e6},
                                      {"g", 1e9},
                                      {"ghz", 1e9}});
  // The lower limit also catches a bare 80 that was meant as 80 MHz.
  if (hertz < 1e4 || hertz > 1e11) {
    reject("'{}' is not a clock between 10 kHz and 100 GHz; write its unit, as in 80 MHz", text);
  }
  return Frequency{hertz};
}

Bandwidth parse_bandwidth(std::string_view text) {
  const double rate = scaled_number(text, "a rate such as 40 MB/s",
                                    {{"b/s", 1},
                                     {"kb/s", 1e3},
                                     {"mb/s", 1e6},
                                     {"gb/s", 1e9},
                                     {"kib/s", kibi},
                                     {"mib/s", mebi},
                                     {"gib/s", gibi}});
  if (text.find("b/") != std::string_view::npos && to_lower(text) != text) {
    reject("'{}' could mean bits or bytes; write a rate in bytes, such as 40 MB/s", text);
  }
  if (rate < 1) {
    reject("'{}' is below 1 B/s", text);
  }
  return Bandwidth{rate};
}

double parse_seconds(std::string_view text) {
  if (trim(text) == "0") {
    return 0;
  }
  return scaled_number(text, "a time such as 50 ns or 8 us",
                       {{"ps", 1e-12},
                        {"ns", 1e-9},
                        {"us", 1e-6},
                        {"ms", 1e-3},
                        {"s", 1},
                        {"min", 60},
                        {"h", hour},
                        {"d", day},
                        {"day", day},
                        {"days", day},
                        {"month", year / 12},
                        {"months", year / 12},
                        {"year", year},
                        {"years", year}});
}

Duration parse_duration(std::string_view text) {
  return from_seconds(parse_seconds(text));
}

double parse_rate(std::string_view text) {
  return scaled_number(text, "a rate such as 30 Hz",
                       {{"", 1},
                        {"hz", 1},
                        {"fps", 1},
                        {"khz", 1e3},
                        {"/s", 1},
                        {"/min", 1.0 / 60},
                        {"/h", 1 / hour},
                        {"/day", 1 / day}});
}

double parse_coulombs(std::string_view text) {
  return scaled_number(text, "a charge such as 225 mAh", {{"mah", hour / 1000}, {"ah", hour}});
}

double parse_joules(std::string_view text) {
  return trim(text) == "0" ? 0
                           : scaled_number(text, "an energy such as 0.3 pJ or 2 nJ",
                                           {{"fj", 1e-15},
                                            {"pj", 1e-12},
                                            {"nj", 1e-9},
                                            {"uj", 1e-6},
                                            {"mj", 1e-3},
                                            {"j", 1},
                                            {"kj", 1e3},
                                            {"mwh", hour / 1000},
                                            {"wh", hour}});
}

double parse_watts(std::string_view text) {
  return trim(text) == "0" ? 0
                           : scaled_number(text, "a power such as 50 uW or 20 mW",
                                           {{"nw", 1e-9}, {"uw", 1e-6}, {"mw", 1e-3}, {"w", 1}});
}

double parse_volts(std::string_view text) {
  return scaled_number(text, "a voltage such as 3.3 V", {{"mv", 1e-3}, {"v", 1}});
}

int64_t parse_integer(std::string_view text) {
  if (const std::optional<int64_t> value = whole_number(compact(text))) {
    return *value;
  }
  reject("'{}' is not a whole number", text);
}

double parse_number(std::string_view text) {
  return scaled_number(text, "a number such as 2 or 0.5", {{"", 1}});
}

// A bare 0.1 could mean a tenth or a tenth of a percent, so only zero may go without the sign.
double parse_percentage(std::string_view text) {
  std::string_view number = trim(text);
  const bool has_sign = number.ends_with('%');
  number.remove_suffix(has_sign ? 1 : 0);
  const double value = parse_number(trim(number));
  if (!has_sign && value != 0) {
    reject("'{}' needs a percent sign, as in 10%", text);
  }
  return value / 100;
}

std::string to_string(Bytes bytes) {
  return three_digits(static_cast<double>(bytes.count),
                      {{"B", 1}, {"KiB", kibi}, {"MiB", mebi}, {"GiB", gibi}});
}

std::string to_flag(Bytes bytes) {
  for (const auto& [shift, suffix] : {std::pair{30, 'G'}, {20, 'M'}, {10, 'K'}}) {
    if (bytes.count > 0 && bytes.count % (int64_t{1} << shift) == 0) {
      return fmt::format("{}{}", bytes.count >> shift, suffix);
    }
  }
  return std::to_string(bytes.count);
}

std::string to_exact_string(Bytes bytes) {
  if (bytes < Bytes{1024}) {
    return to_string(bytes);
  }
  return fmt::format("{} B ({})", with_commas(bytes.count), to_string(bytes));
}

std::string to_string(Duration duration) {
  return three_digits(static_cast<double>(duration.count),
                      {{"ns", 1e3}, {"us", 1e6}, {"ms", 1e9}, {"s", 1e12}});
}

std::string to_string(Frequency frequency) {
  return three_digits(frequency.hertz, {{"kHz", 1e3}, {"MHz", 1e6}, {"GHz", 1e9}});
}

std::string seconds_text(double seconds) {
  return three_digits(seconds, {{"ns", 1e-9},
                                {"us", 1e-6},
                                {"ms", 1e-3},
                                {"s", 1},
                                {"h", hour},
                                {"days", day},
                                {"years", year}});
}

std::string joules_text(double joules) {
  return three_digits(joules, {{"pJ", 1e-12}, {"nJ", 1e-9}, {"uJ", 1e-6}, {"mJ", 1e-3}, {"J", 1}});
}

std::string watts_text(double watts) {
  return three_digits(watts, {{"uW", 1e-6}, {"mW", 1e-3}, {"W", 1}});
}

std::string with_commas(int64_t number) {
  std::string digits = std::to_string(number);
  const int first_digit = number < 0 ? 1 : 0;
  for (int at = size_of(digits) - 3; at > first_digit; at -= 3) {
    digits.insert(at, 1, ',');
  }
  return digits;
}

}  // namespace spillway
