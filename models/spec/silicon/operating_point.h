// An operating point: a voltage and a clock for the whole chip, in place of the nominal voltage and
// the clocks that the platform states.
#pragma once

#include <optional>
#include <string>

#include "models/spec/silicon/technology.h"
#include "models/spec/supply.h"

namespace spillway::inline hw {

struct OperatingPoint {
  std::string name;             // It is empty for a point that is written in place.
  std::optional<double> volts;  // It is empty if the voltage is unknown, and stays as it is.
  Frequency clock;              // This is the clock of the fastest core or NPU.

  // These are factors on the figures at the nominal voltage and the stated clocks.
  double clock_factor = 1;
  double speed_factor = 1;
  double switching_factor = 1;
  double leakage_factor = 1;

  Names notices;

  void scale(EnergySpec& energy) const;
  [[nodiscard]] std::string description() const;  // Such as "slow: 0.6 V and 60 MHz".
};

// Returns the point that the platform chooses, if any. It changes the clocks in `document` to the
// point's. `is_node_known` says whether the technology is the chip's own.
std::optional<OperatingPoint> adopt_operating_point(YamlNode& document, const VoltageRange& range,
                                                    bool is_node_known,
                                                    const std::optional<Supply>& supply,
                                                    const InputFiles& files);

}  // namespace spillway::inline hw
