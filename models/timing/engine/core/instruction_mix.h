// Prices a mix of instructions, as kernel libraries and runtimes list them, in cycles of one core.
#pragma once

#include "models/timing/engine/core/design.h"
#include "models/timing/keys.h"

namespace spillway::inline hw {

// A mix counts the instructions of each class, which the core's `cycles` price. It may also give
// the cycles that they take in some of the `pipeline_names()`, which a core of that kind takes
// instead. What its own cycle table changes in the price of a class is then added.
class MixPrices {
 public:
  // The core's keys and its design, which may be null, must outlive this.
  MixPrices(const Keys& core, const CoreDesign* design);

  [[nodiscard]] double of_mix(const YamlNode& mix) const;
  [[nodiscard]] double of_class(std::string_view instruction) const;

 private:
  const YamlNode& cycles_;
  double fetch_cycles_;
  const CoreDesign* design_;
};

}  // namespace spillway::inline hw
