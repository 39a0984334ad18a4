#include "models/spec/silicon/operating_point.h"

#include <cmath>
#include <set>

#include "models/spec/loading/part_kinds.h"

namespace spillway::inline hw {
namespace {

// A voltage or a clock that was rounded for printing still counts as within its limit.
constexpr double rounding_allowance = 1.005;

struct StatedPoint {
  std::optional<double> volts;
  std::optional<Frequency> clock;
};

StatedPoint read_stated_point(const YamlNode& node) {
  node.allow_only({"voltage", "clock"});
  StatedPoint point;
  if (const YamlNode* voltage = node.find("voltage")) {
    point.volts = voltage->parsed(parse_volts);
    if (*point.volts < 0.1 || *point.volts > 6) {
      voltage->complain("must be between 0.1 V and 6 V");
    }
  }
  if (const YamlNode* clock = node.find("clock")) {
    point.clock = clock->parsed(parse_frequency);
  }
  if (!point.volts && !point.clock) {
    node.complain("a point needs a 'voltage', a 'clock' or both");
  }
  return point;
}

// Returns the keys of the chosen point, or null. It rejects a faulty point even if it is not
// chosen.
const YamlNode* chosen_point(const YamlNode& document) {
  const std::vector<YamlNode> listed = document.section("operating_points");
  for (const YamlNode& node : listed) {
    read_stated_point(node);
  }
  const YamlNode* choice = document.find("operating_point");
  if (choice == nullptr || choice->is_map()) {
    return choice;
  }
  if (listed.empty()) {
    choice->complain(
        "the platform lists no 'operating_points'; give one in place, as in {voltage: 0.6 V, "
        "clock: "
        "100 MHz}");
  }
  return &document.at("operating_points").at(choice->name_among(names_of(listed)));
}

std::optional<Frequency> stated_clock(const YamlNode& keys) {
  if (keys.find("clock") == nullptr) {
    return std::nullopt;
  }
  YamlNode clock = keys.at("clock");
  std::vector<Parameter> unused;
  settle_parameters(clock, "", unused);
  return clock.parsed(parse_frequency);
}

Frequency fastest_stated_clock(const YamlNode& document, const InputFiles& files) {
  Frequency fastest;
  for (const YamlNode& own : document.section("engines")) {
    const auto [engine, kind] = with_part(own, engine_kinds(), files);
    if (kind.name == "mcu" || kind.name == "npu") {
      fastest.hertz = std::max(fastest.hertz, stated_clock(engine).value_or(Frequency{}).hertz);
    }
  }
  return fastest;
}

// Rewrites the clocks of the chip's logic and SRAM. Cameras, displays, flash, and memories outside
// the chip with their buses keep any clock that they state.
class ClockScaler {
 public:
  ClockScaler(double factor, const YamlNode& cause, const InputFiles& files)
      : factor_{factor}, origin_{cause.origin}, files_{files} {}

  void apply_to(YamlNode& document) {
    // The memories come before the buses, since they tell which buses leave the chip.
    for (const std::string_view name : {"engines", "memories", "buses", "caches"}) {
      if (document.find(name) == nullptr) {
        continue;
      }
      for (YamlNode& own : document.children[index_named(document.children, name)].children) {
        if (own.is_map()) {
          scale_part(name, own);
        }
      }
    }
  }

 private:
  void scale_part(std::string_view section, YamlNode& own) {
    if (section == "engines") {
      if (const auto [whole, kind] = with_part(own, engine_kinds(), files_);
          kind.name != "traffic") {
        scale_clock(whole, "clock", own);
      }
    } else if (section == "memories") {
      scale_memory(own);
    } else if (!outer_buses_.contains(own.name)) {
      scale_clock(own, "clock", own);
    }
  }

  void scale_memory(YamlNode& own) {
    const auto [whole, kind] = with_part(own, memory_kinds(), files_);
    if (!is_on_chip(whole)) {
      if (const YamlNode* bus = whole.find("bus")) {
        outer_buses_.insert(bus->text());
      }
    } else if (kind.name == "sram") {
      scale_clock(whole, "clock", own);
      if (const YamlNode* slower = whole.find("slower_part")) {
        scale_clock(*slower, "slower_part.clock", own);
      }
    }
  }

  // Sets `key` of `own` from the clock among `keys`, which may come from a part.
  void scale_clock(const YamlNode& keys, std::string_view key, YamlNode& own) const {
    if (const std::optional<Frequency> clock = stated_clock(keys)) {
      YamlNode change =
          parse_assignment(fmt::format("{}={:.0f} Hz", key, clock->hertz * factor_), origin_);
      change.origin = own.origin;
      change.path = own.path;
      own.merge(change);
    }
  }

  double factor_;
  std::string origin_;
  const InputFiles& files_;
  std::set<std::string> outer_buses_;
};

// The technology supplies whichever of the voltage and the clock is missing. The platform's own
// clocks are taken to be the most that its logic reaches at the nominal voltage.
void settle_by_technology(const YamlNode& node, const VoltageRange& range, Frequency fastest,
                          OperatingPoint& point) {
  const StatedPoint stated = read_stated_point(node);
  const double volts =
      stated.volts ? *stated.volts : range.volts_for(stated.clock.value().hertz / fastest.hertz);
  if (volts <= range.threshold) {
    node.at("voltage").complain(
        fmt::format("the transistors do not switch at or below {:g} V", range.threshold));
  }
  point.volts = volts;
  point.speed_factor = range.speed_at(volts);
  const Frequency reached{fastest.hertz * point.speed_factor};
  point.clock = stated.clock.value_or(reached);
  if (point.clock.hertz > reached.hertz * rounding_allowance) {
    point.notices.push_back(fmt::format(
        "logic that runs at {} at {:g} V reaches only about {} at {:.3g} V, not the operating "
        "point's {}",
        to_string(fastest), range.nominal, to_string(reached), volts, to_string(point.clock)));
  }
  if (volts * rounding_allowance < range.min || volts > range.max * rounding_allowance) {
    point.notices.push_back(
        fmt::format("the operating point's {:g} V is outside the technology's {:g} to {:g} V",
                    volts, range.min, range.max));
  }
}

}  // namespace

void OperatingPoint::scale(EnergySpec& energy) const {
  const double static_watts = energy[EnergyUse::leak];
  const double clocked_factor = switching_factor * clock_factor;
  for (std::size_t index = 0; index < energy.figures.size(); ++index) {
    if (std::optional<EnergyFigure>& figure = energy.figures.at(index)) {
      const auto use = static_cast<EnergyUse>(index);
      figure->value *= use == EnergyUse::leak     ? leakage_factor
                       : use == EnergyUse::active ? clocked_factor
                                                  : switching_factor;
    }
  }
  // What an idle part draws beyond `static` is its running clock. A stated power asleep is for a
  // voltage of its own.
  for (LowPowerState& state : energy.low_power) {
    double& watts = state.watts.value;
    if (state.mode == PowerMode::idle) {
      const double leaked = std::min(watts, static_watts);
      watts = leaked * leakage_factor + (watts - leaked) * clocked_factor;
    } else if (state.is_relative || state.mode == PowerMode::gated) {
      watts *= leakage_factor;
    }
  }
}

std::string OperatingPoint::description() const {
  return fmt::format("{}{}{}", name.empty() ? "" : name + ": ",
                     volts ? fmt::format("{:.3g} V and ", *volts) : "", to_string(clock));
}

std::optional<OperatingPoint> adopt_operating_point(YamlNode& document, const VoltageRange& range,
                                                    bool is_node_known,
                                                    const std::optional<Supply>& supply,
                                                    const InputFiles& files) {
  const YamlNode* chosen = chosen_point(document);
  if (chosen == nullptr) {
    return std::nullopt;
  }
  const YamlNode node = *chosen;
  const Frequency fastest = fastest_stated_clock(document, files);
  if (fastest.hertz == 0) {
    node.complain("no core or NPU has a clock to change");
  }
  OperatingPoint point;
  point.name = document.at("operating_point").is_map() ? "" : printable(node.name);
  if (is_node_known) {
    settle_by_technology(node, range, fastest, point);
  } else {
    const StatedPoint stated = read_stated_point(node);
    if (stated.volts && !supply) {
      node.at("voltage").complain(
          "nothing says for which voltage the chip's figures are; describe its 'supply', or give "
          "only a 'clock'");
    }
    point.volts = stated.volts;
    point.clock = stated.clock.value_or(fastest);
    point.notices.emplace_back(
        "the chip has no technology, so nothing checks that it works at this operating point");
  }
  if (point.volts) {
    if (supply && *point.volts > supply->volts) {
      node.complain(fmt::format("the voltage is above the supply's {:g} V", supply->volts));
    }
    const double share = *point.volts / (is_node_known ? range.nominal : supply->core_volts);
    // A linear regulator draws the core's current, so it burns one power of the saving itself.
    const double wasted = supply && supply->regulator == Supply::Regulator::ldo ? 1 / share : 1;
    point.switching_factor = share * share * wasted;
    point.leakage_factor = std::pow(share, range.leakage_exponent) * wasted;
  }
  point.clock_factor = point.clock.hertz / fastest.hertz;
  ClockScaler{point.clock_factor, node, files}.apply_to(document);
  return point;
}

}  // namespace spillway::inline hw
