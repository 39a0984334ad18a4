#include "models/spec/supply.h"

namespace spillway::inline hw {
namespace {

Supply read_source(const YamlNode& node, double core_volts) {
  const Supply supply{node.at("voltage").parsed(parse_volts),
                      static_cast<Supply::Regulator>(node.at("regulator").choice({"ldo", "smps"}))};
  if (supply.volts < core_volts) {
    node.at("voltage").complain(fmt::format("it is below the core's {:g} V", core_volts));
  }
  return supply;
}

}  // namespace

void Supply::scale(EnergySpec& energy) const {
  for (std::optional<EnergyFigure>& figure : energy.figures) {
    if (figure) {
      figure->value *= factor;
    }
  }
  for (LowPowerState& state : energy.low_power) {
    state.watts.value *= factor;
    state.retention_watts *= factor;
    state.wake_joules *= factor;
  }
}

std::string Supply::description() const {
  return fmt::format("{:g} V through an {}", volts, regulator == Regulator::ldo ? "LDO" : "SMPS");
}

Supply read_supply(const YamlNode& node) {
  node.allow_only({"voltage", "regulator", "core_voltage", "efficiency", "figures_at"});
  node.at("figures_at").allow_only({"voltage", "regulator"});
  const double core_volts = node.at("core_voltage").parsed(parse_volts);
  if (core_volts == 0) {
    node.at("core_voltage").complain("must be more than zero");
  }
  const double efficiency = node.at("efficiency").parsed(parse_percentage);
  if (efficiency <= 0 || efficiency > 1) {
    node.at("efficiency").complain("must be above 0% and at most 100%");
  }
  // A linear regulator passes the core's current on to the board, and a switching one its power.
  const auto drawn_per_watt = [&](const Supply& source) {
    return source.regulator == Supply::Regulator::ldo ? source.volts / core_volts : 1 / efficiency;
  };
  Supply supply = read_source(node, core_volts);
  supply.core_volts = core_volts;
  supply.factor =
      drawn_per_watt(supply) / drawn_per_watt(read_source(node.at("figures_at"), core_volts));
  return supply;
}

}  // namespace spillway::inline hw
