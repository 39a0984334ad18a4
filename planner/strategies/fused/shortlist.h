// Ranks whole schedules. The search estimates each stage alone, so each of its candidates is
// lowered here and estimated as a whole plan, with the overlap between its stages.
#pragma once

#include <map>
#include <optional>

#include "planner/schedule/layout/layout.h"
#include "planner/strategies/fused/refinements.h"

namespace spillway::planner::fused {

class Shortlist {
 public:
  Shortlist(CostModel& costs, Bytes fast) : costs_{costs}, fast_{fast} {}

  // Ranks the schedule by its objective value times `bias`. Returns false if it does not fit.
  // Split weights are placed first, unless the schedule has placed them.
  bool add(Schedule schedule, double bias = 1);
  void add_with_prefetching(const ScheduleCandidate& candidate, PrefetchPolicy policy);

  [[nodiscard]] bool is_empty() const { return ranked_.empty(); }
  [[nodiscard]] const Schedule& best() const { return ranked_.begin()->second; }
  [[nodiscard]] double best_value() const { return ranked_.begin()->first; }
  // The schedules for `Proposal::shortlist`.
  [[nodiscard]] std::vector<Schedule> close_contest() const;
  // If no schedule so far fits the flash, but one with a shorter table of commands might, this is
  // the time of the first such schedule, for each of its commands.
  [[nodiscard]] std::optional<double> seconds_of_surplus_command() const {
    return fits_flash_ ? std::nullopt : surplus_;
  }

 private:
  double flash_handicap(const Plan& plan, double seconds);
  double objective_value(const Schedule& schedule, const Layout& layout);

  CostModel& costs_;
  Bytes fast_;
  std::multimap<double, Schedule> ranked_;
  bool fits_flash_ = false;
  std::optional<double> surplus_;
};

}  // namespace spillway::planner::fused
