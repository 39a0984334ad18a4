// The power of a whole round: that of its inferences, and that of the parts while they rest.
#pragma once

#include "sim/scenario/power/activity.h"

namespace spillway::scenario {

struct PowerItem {
  std::string part;
  std::string use;          // A key of the part's `energy`, or "retention" or "waking".
  bool is_at_rest = false;  // It is drawn between inferences.
  double watts = 0;         // This is the average over the round.
  std::string source;       // The source of the figure, which is empty if the figure is assumed.
};

struct Power {
  double watts = 0;
  double awake_share = 0;  // An inference is under way for this share of the time.
  std::vector<PowerItem> items;
  // The power from each time until the next. The times are from the start of the round.
  std::vector<std::pair<Duration, double>> steps;
  Names unpriced_at_rest;  // These parts have no figure at all for the time between inferences.
  Names never_resting;     // These have only `static`, and so draw it all the time.

  // These two are parts of `watts`.
  [[nodiscard]] double watts_at_rest() const;
  [[nodiscard]] double sourced_watts() const;
};

struct PowerInputs {
  const std::vector<Slice>& slices;
  const sim::Energy& inferences;  // The energy of all the slices together.
  std::vector<Bytes> retained;    // Each memory must keep this much between inferences.
  std::optional<double> other_watts;
};

Power power_of(const Platform& chip, const PowerInputs& inputs);

}  // namespace spillway::scenario
