#include "sim/sweep/space/values.h"

#include <array>
#include <cmath>

#include "sim/sweep/results/row.h"

namespace spillway::sweep {
namespace {

struct Unit {
  double (*read)(std::string_view);
  std::string (*write)(double);
};

std::string plain_digits(double value) {
  return fmt::format("{:.12g}", value);
}

double parse_square_millimetres(std::string_view text) {
  const std::string plain =
      replace_all(replace_all(replace_all(trim(text), "\u00b2", "2"), "^", ""), "\u00b5", "u");
  if (!plain.ends_with("mm2") && !plain.ends_with("um2")) {
    reject("'{}' is not an area such as 2 mm2", text);
  }
  return parse_number(plain.substr(0, plain.size() - 3)) * (plain.ends_with("um2") ? 1e-6 : 1);
}

const Unit number_unit{parse_number, plain_digits};
const Unit whole_unit{
    [](std::string_view text) { return static_cast<double>(parse_integer(text)); },
    [](double value) { return std::to_string(std::llround(value)); }};
const Unit clock_unit{
    [](std::string_view text) { return parse_frequency(text).hertz; },
    [](double hertz) { return plain_digits(std::round(hertz / 1e3) / 1e3) + " MHz"; }};
const Unit size_unit{
    [](std::string_view text) { return static_cast<double>(parse_size(text).count); },
    [](double bytes) { return to_flag(Bytes{std::llround(bytes)}); }};
const Unit share_unit{parse_percentage,
                      [](double share) { return plain_digits(100 * share) + "%"; }};
const Unit rate_unit{[](std::string_view text) { return parse_bandwidth(text).bytes_per_second; },
                     [](double rate) { return plain_digits(std::round(rate) / 1e6) + " MB/s"; }};
const Unit time_unit{parse_seconds, [](double seconds) {
                       return seconds < 1e-3 ? fmt::format("{:.6g} us", seconds * 1e6)
                                             : fmt::format("{:.6g} ms", seconds * 1e3);
                     }};
const Unit energy_unit{parse_joules,
                       [](double joules) { return fmt::format("{:.6g} pJ", joules * 1e12); }};
const Unit power_unit{parse_watts,
                      [](double watts) { return fmt::format("{:.6g} mW", watts * 1e3); }};
const Unit charge_unit{parse_coulombs,
                       [](double coulombs) { return fmt::format("{:.6g} mAh", coulombs / 3.6); }};
const Unit frame_rate_unit{parse_rate,
                           [](double hertz) { return fmt::format("{:.6g} Hz", hertz); }};
const Unit area_unit{parse_square_millimetres,
                     [](double area) { return fmt::format("{:.6g} mm2", area); }};
const Unit voltage_unit{parse_volts, [](double volts) { return fmt::format("{:.6g} V", volts); }};

// A column of results has one kind of unit, so that '1m' cannot pass for a million seconds.
std::vector<const Unit*> units_for(std::string_view key) {
  // A name with no dot may be a derived column's.
  switch (is_result_column(key) || !contains(key, '.') ? measure_of(key) : Measure::plain) {
    case Measure::bytes:
      return {&size_unit};
    case Measure::seconds:
      return {&time_unit};
    case Measure::joules:
      return {&energy_unit};
    case Measure::watts:
      return {&power_unit};
    case Measure::area:
      return {&number_unit, &area_unit};
    case Measure::share:
      return {&number_unit, &share_unit};
    case Measure::rate:
      return {key.ends_with("clock_hz") ? &clock_unit : &frame_rate_unit};
    case Measure::plain:
      break;
  }
  if (is_result_column(key)) {
    return {&number_unit, key.ends_with("_v") ? &voltage_unit : &number_unit};
  }
  return {key.ends_with("clock") ? &clock_unit : &whole_unit,
          &number_unit,
          &size_unit,
          &share_unit,
          &clock_unit,
          &rate_unit,
          &time_unit,
          &energy_unit,
          &power_unit,
          &charge_unit,
          &frame_rate_unit,
          &area_unit,
          &voltage_unit};
}

// Returns the first unit in which all of the texts can be read, or null.
const Unit* unit_of(const Names& texts, std::string_view key) {
  for (const Unit* unit : units_for(key)) {
    try {
      std::for_each(texts.begin(), texts.end(), unit->read);
      return unit;
    } catch (const InputError&) {
      continue;
    }
  }
  return nullptr;
}

bool nearly_equal(double first, double second) {
  return std::abs(first - second) <= 1e-12 * std::abs(second);
}

// A range goes from one value to the next by adding `step` to the value, or to its logarithm.
struct RangeStep {
  double step = 0;
  bool is_geometric = false;
};

RangeStep step_of(const YamlNode& range, const Unit& unit, double from, double to) {
  if (const YamlNode* step = range.find("step")) {
    return {unit.read(step->text())};
  }
  const bool is_geometric = range.find("factor") != nullptr ||
                            (range.find("scale") != nullptr &&
                             range.at("scale").choice({"linear", "log", "geometric"}) > 0);
  if (is_geometric && std::min(from, to) <= 0) {
    range.complain("a geometric range cannot reach zero");
  }
  if (const YamlNode* factor = range.find("factor")) {
    return {std::abs(std::log(factor->parsed(parse_number))), true};
  }
  const auto gaps = static_cast<double>(range.at("points").integer(2, max_values_of_a_key) - 1);
  return {std::abs(is_geometric ? std::log(to / from) : to - from) / gaps, is_geometric};
}

}  // namespace

std::optional<double> amount_in(const std::string& text, std::string_view key) {
  const Unit* unit = unit_of({text}, key);
  return unit == nullptr ? std::nullopt : std::optional{unit->read(text)};
}

std::string typed_form(const YamlNode& value) {
  return value.kind == YamlNode::Kind::scalar ? value.scalar : to_yaml_line(value);
}

Constraint::Constraint(const YamlNode& node, std::string key, std::string_view implied)
    : key_{std::move(key)} {
  const std::string typed{trim(typed_form(node))};
  const std::size_t start = std::min(typed.find_first_not_of("<>=!"), typed.size());
  comparison_ = start == 0 ? implied : replace_all(typed.substr(0, start), "==", "=");
  value_ = trim(std::string_view{typed}.substr(start));
  // Only a derived column can be negative.
  const bool is_negative = value_.starts_with('-') && !is_result_column(key_);
  amount_ = amount_in(value_.substr(is_negative ? 1 : 0), key_);
  if (amount_ && is_negative) {
    amount_ = -*amount_;
  }
  if (!contains(Names{"=", "!=", "<", "<=", ">", ">="}, comparison_) ||
      (!amount_ && comparison_ != "=" && comparison_ != "!=")) {
    node.complain(fmt::format(
        "'{}' is not an amount with a unit that suits {}, or a comparison with one", typed, key_));
  }
}

bool Constraint::holds_for(double amount) const {
  if (amount_ && nearly_equal(amount, *amount_)) {
    return comparison_.ends_with('=') && comparison_ != "!=";
  }
  return comparison_ == "!=" || (amount_ && comparison_.front() == (amount < *amount_ ? '<' : '>'));
}

bool Constraint::holds_for(const std::string& text) const {
  if (const std::optional<double> amount = amount_in(text, key_); amount && amount_) {
    return holds_for(*amount);
  }
  return comparison_ == (to_lower(text) == to_lower(value_) ? "=" : "!=");
}

std::string Constraint::description() const {
  return fmt::format("{} {} {}", key_, comparison_, value_);
}

bool is_range(const YamlNode& node) {
  return node.is_map() && (node.find("from") != nullptr || node.find("to") != nullptr);
}

Names values_of_range(const YamlNode& range, std::string_view key) {
  range.allow_only({"from", "to", "step", "factor", "points", "scale"});
  const Names ways{"step", "factor", "points"};
  if (std::count_if(ways.begin(), ways.end(),
                    [&](const std::string& way) { return range.find(way) != nullptr; }) != 1 ||
      (range.find("scale") != nullptr && range.find("points") == nullptr)) {
    range.complain(
        "a range needs one of 'step', 'factor' and 'points'; only 'points' takes a 'scale'");
  }
  Names texts{range.at("from").text(), range.at("to").text()};
  if (const YamlNode* step = range.find("step")) {
    texts.push_back(step->text());
  }
  const Unit* unit = unit_of(texts, key);
  if (unit == nullptr) {
    range.complain(fmt::format("'{}' are not amounts of one kind{}", join(texts, "' and '"),
                               key == "memory" ? "; vary pools.fast.size or pools.slow.size" : ""));
  }
  const double from = unit->read(texts[0]);
  const double to = unit->read(texts[1]);
  const RangeStep stride = step_of(range, *unit, from, to);
  const double span = stride.is_geometric ? std::log(to / from) : to - from;
  const double steps = span == 0 ? 0 : std::floor(std::abs(span) / stride.step + 1e-9);
  if (stride.step < 0 || !std::isfinite(stride.step) || steps >= max_values_of_a_key) {
    range.complain(
        fmt::format("it must move, and in at most {} steps", with_commas(max_values_of_a_key)));
  }
  Names values;
  for (int index = 0; index <= static_cast<int>(steps); ++index) {
    const double distance = std::copysign(stride.step * index, span);
    values.push_back(
        unit->write(stride.is_geometric ? from * std::exp(distance) : from + distance));
  }
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

}  // namespace spillway::sweep
