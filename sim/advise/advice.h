// Runs a request, then each what-if on it, and ranks the what-ifs by how much they help.
#pragma once

#include "sim/advise/what_ifs.h"

namespace spillway::advise {

// It was chosen by hand. A smaller threshold would list changes that no board could measure.
inline constexpr double noticeable_change = 0.005;

// What a what-if does to the answer. The most useful effect comes first.
enum class Effect {
  fits,  // The model fits, and did not before.
  faster,
  closer,  // The model still does not fit, but lacks fewer bytes.
  none,
  slower,
  fails,
};

struct TriedWhatIf {
  WhatIf what_if;
  study::Result result;
  Effect effect = Effect::none;
};

struct RefusedWhatIf {
  WhatIf what_if;
  std::string reason;
};

struct Advice {
  study::Request request;
  study::Result as_asked;
  // These are sorted by effect, then by whether they run on the board as it is, and then by the
  // size of the change.
  std::vector<TriedWhatIf> tried;
  std::vector<RefusedWhatIf> refused;

  [[nodiscard]] bool passes() const;
  // Returns true if the model does not fit, and no change of software alone makes it fit.
  [[nodiscard]] bool is_stuck() const;
};

Advice advise(const study::Request& request);

std::string text_report(const Advice& advice);
std::string json_report(const Advice& advice);

}  // namespace spillway::advise
