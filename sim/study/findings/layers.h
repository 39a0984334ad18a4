// Shares out a simulated run's time and energy among its operators.
#pragma once

#include "sim/study/result.h"

namespace spillway::study {

// What one operator took of a run.
struct LayerCost {
  // Each command's time counts from the last end of any operator's command before it starts. So the
  // layers' times add up to the latency, or to more if operators overlap.
  Duration time;
  double utilisation = 0;  // The operator's MACs, as a share of its engines' peak in that time.
  double joules = 0;
};

// The costs are indexed by operator. The result must have been simulated.
std::vector<LayerCost> layer_costs(const Result& result);

// The layers' times alone, in another simulation of the result's plan.
std::vector<LayerCost> layer_times(const Result& result, const sim::Simulation& simulation);

// The time during which engines work on two or more different operators.
Duration overlap_time(const Result& result);

}  // namespace spillway::study
