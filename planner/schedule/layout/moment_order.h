// Says which moments of a schedule are sure to run one after the other, if operators may overlap. A
// moment follows those whose results it needs, the earlier ones on its engines, and all that come
// before a barrier. Any other two may run at once.
#pragma once

#include <span>

#include "planner/schedule/schedule.h"

namespace spillway::planner {

// A depth-first stage, or one step of any other stage. It points into its schedule.
using Moment = std::span<const Step>;

std::vector<Moment> moments_of(const Schedule& schedule);
std::vector<Moment> one_moment_each(std::span<const Step> steps);

// The engines that compute in a moment, in ascending order. An alias has none.
std::vector<int> engines_of(Moment moment);

// For each moment, the earlier ones that must stay before it on any engines. They make what it
// reads, or use what it overwrites.
std::vector<std::vector<int>> data_dependencies(const Graph& graph,
                                                const std::vector<Moment>& moments);

// The order is kept as vector clocks, with one entry for each engine.
class MomentOrder {
 public:
  MomentOrder(const Graph& graph, const std::vector<Moment>& moments);

  // An alias does no work, so it counts as preceding every later moment.
  [[nodiscard]] bool precedes(int earlier, int later) const;
  // The last moment that may run beside this one, or this one if no later one may.
  [[nodiscard]] int horizon(int moment) const { return horizons_[moment]; }
  // Whether no two moments may run at once.
  [[nodiscard]] bool is_total() const;

 private:
  static constexpr int none = -1;

  void find_horizons();

  std::vector<int> engines_;  // One engine of each moment, or `none`.
  std::vector<std::vector<int>>
      clocks_;  // For each moment, the last on each engine that it follows.
  std::vector<int> horizons_;
};

// Whether a depth-first stage has independent steps on different engines.
bool has_parallel_steps(const Graph& graph, const Stage& stage);

}  // namespace spillway::planner
