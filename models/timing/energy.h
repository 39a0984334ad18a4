// The energy figures of a memory, a cache or an engine, and how a platform file gives them.
#pragma once

#include <array>
#include <optional>

#include "support/formats/yaml.h"

namespace spillway::inline hw {

enum class EnergyUse {
  read,    // Joules a byte.
  write,   // Joules a byte.
  mac,     // Joules for each cycle of a multiplier.
  cycle,   // Joules for each cycle in which an engine has a command.
  active,  // Watts while a memory is busy.
  leak,    // Watts whenever the part is not in a low-power state.
};

// The names are in the order of EnergyUse.
inline const Names energy_use_names{"read", "write", "mac", "cycle", "active", "static"};

struct EnergyFigure {
  double value = 0;
  std::string source;  // It is empty if the figure is assumed.
};

// The states in which a part may spend the time between inferences, from the lightest.
enum class PowerMode { idle, gated, asleep };

inline const Names power_mode_names{"idle", "gated", "asleep"};

struct LowPowerState {
  PowerMode mode = PowerMode::idle;
  EnergyFigure watts;
  // A memory draws this much more for each block that holds something worth keeping.
  double retention_watts = 0;
  Bytes retention_block{1};
  Duration wake_time;        // The part draws its `static` power while it wakes.
  double wake_joules = 0;    // Each waking takes this beside that power.
  bool is_relative = false;  // The power was given as a percentage of `static`.
};

struct EnergySpec {
  std::array<std::optional<EnergyFigure>, 6> figures;  // By EnergyUse.
  std::vector<LowPowerState> low_power;

  [[nodiscard]] double operator[](EnergyUse use) const {
    const std::optional<EnergyFigure>& figure = figures.at(static_cast<std::size_t>(use));
    return figure ? figure->value : 0;
  }
};

// Reads the `energy` key of a part, which may give figures for `uses`, for `static`, and for
// low-power states. Any figure that it does not give is taken from `derived`.
EnergySpec read_energy(const YamlNode& part, Names uses, const EnergySpec& derived = {});

}  // namespace spillway::inline hw
