// Works out how long a scenario must be simulated, and refuses one that would take too long.
#pragma once

#include "sim/scenario/scenario.h"

namespace spillway::scenario {

inline constexpr double shortest_period_s = 1e-6;
// Three rounds and a period must fit within `longest_duration`.
inline constexpr double longest_period_s = 7 * 24 * 3600;

// These three return fractions in their lowest terms. The last finds the simplest that differs from
// the value by no more than a double's own error and any further `rounding`.
sim::Fraction in_seconds(Duration time);
sim::Fraction quotient(sim::Fraction dividend, sim::Fraction divisor);
sim::Fraction as_fraction(double value, double rounding = 0);

// Returns the scenario's `duration`, or else the least common multiple of the periods of its tasks
// and of the platform's traffic.
sim::Fraction round_of(const Scenario& scenario, const Platform& platform);

// What one inference of a task costs to simulate.
struct Effort {
  int64_t commands = 0;
  int64_t transactions = 0;
};

// Rejects a round that is too long. A caller that has not planned the tasks yet gives no efforts.
void check_effort(const Scenario& scenario, const Platform& platform, sim::Fraction round,
                  const std::vector<Effort>& efforts = {});

}  // namespace spillway::scenario
