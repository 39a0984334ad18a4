// The table of a finished sweep, with its Pareto fronts and its best points.
#pragma once

#include "sim/study/findings/range.h"
#include "sim/sweep/results/goals.h"
#include "sim/sweep/results/journal.h"

namespace spillway::sweep {

struct TimedPoint {
  int point = 0;
  double seconds = 0;
  std::optional<study::LatencyRange> range;
  std::string runtime;
};

// How a point fares by the file's questions; see `Goals`.
struct Standing {
  bool passes = false;
  std::string failure;  // This is its kind, if the point does not pass.
  std::vector<double> objectives;
  std::vector<double> shortfalls;
};

// What a sweep found for one workload, or for each of them alone on the same hardware.
struct SweepAnswer {
  std::string workload;  // The name is empty in the answer for all the workloads.
  std::vector<int> front;
  // This many points meet the requirements.
  int meeting = 0;
  std::optional<int> cheapest;  // Of those points, this one comes first by the front's columns.
  std::vector<TimedPoint> by_latency;  // These are all the points that pass, the quickest first.
};

// Rows are read from the journal as they are wanted, so a large sweep need not fit in memory.
class SweepTable {
 public:
  SweepTable(const Space& space, const Goals& goals, const Journal& journal);

  [[nodiscard]] const Space& space() const { return space_; }
  [[nodiscard]] const Goals& goals() const { return goals_; }
  [[nodiscard]] const Names& columns() const { return columns_; }
  // Returns true if any point has a value in the column.
  [[nodiscard]] bool is_filled(const std::string& column) const { return filled_.contains(column); }
  [[nodiscard]] Json row(int point) const;
  [[nodiscard]] Json record(int point) const { return journal_.record_of(space_.words_of(point)); }
  [[nodiscard]] const Standing& standing(int point) const { return standings_[point]; }

  [[nodiscard]] const std::vector<SweepAnswer>& answers() const { return answers_; }
  [[nodiscard]] const std::map<std::string, int>& verdicts() const { return verdicts_; }
  // Maps each kind of failure to the number of points that have it, and to the first of them.
  [[nodiscard]] const std::map<std::string, std::pair<int, int>>& failures() const {
    return failures_;
  }
  // Maps what the points assumed or left out to the number of points concerned. Only the first few
  // caveats are kept.
  [[nodiscard]] const std::map<std::string, int>& caveats() const { return caveats_; }

  void write_csv(const std::string& path) const;

 private:
  [[nodiscard]] Json priced_row(int point, const Json& record) const;
  void tally(int point, const Json& record);
  void add_answers();
  void rank_by_latency(std::vector<TimedPoint> timed);

  const Space& space_;
  const Goals& goals_;
  const Journal& journal_;
  Names columns_;
  std::set<std::string> filled_{"pareto", "meets"};
  std::vector<Standing> standings_;
  std::vector<bool> is_on_front_;
  std::vector<bool> meets_;
  std::vector<SweepAnswer> answers_;
  std::map<std::string, int> verdicts_;
  std::map<std::string, std::pair<int, int>> failures_;
  std::map<std::string, int> caveats_;
};

}  // namespace spillway::sweep
