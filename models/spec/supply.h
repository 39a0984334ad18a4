// The chip's power supply. A regulator turns the board's voltage into the core's, and what it
// wastes is often more than the core uses.
#pragma once

#include <cstdint>

#include "models/timing/energy.h"

namespace spillway::inline hw {

struct Supply {
  enum class Regulator : std::uint8_t { ldo, smps };

  double volts = 0;
  Regulator regulator = Regulator::ldo;
  // The energy figures of on-chip parts were stated for some supply. This factor carries them over
  // to the present one.
  double factor = 1;
  double core_volts = 0;

  void scale(EnergySpec& energy) const;
  [[nodiscard]] std::string description() const;  // Such as "1.8 V through an LDO".
};

Supply read_supply(const YamlNode& node);

}  // namespace spillway::inline hw
