#include "sim/sweep/results/doubts.h"

#include "sim/run/sections/accuracy.h"
#include "sim/sweep/results/row.h"

namespace spillway::sweep {
namespace {

bool cannot_be_told_apart(const TimedPoint& a, const TimedPoint& b) {
  return a.range && b.range && a.range->low <= b.range->high && b.range->low <= a.range->high;
}

std::string label_with_range(const SweepTable& table, const TimedPoint& timed) {
  return fmt::format("{} (likely {})", table.space().name_of(timed.point),
                     run::range_text(timed.range.value()));
}

// Each point of the front is compared with the next slower point, whether that is on the front or
// not, since an error could put it there.
void doubt_the_order(const SweepTable& table, const SweepAnswer& answer, Names& doubts) {
  constexpr int max_shown = 3;
  // The ranges are those of first frames, which say little about the order of steady rates.
  if (const Names& columns = table.goals().front_columns();
      contains(columns, "sim.frames_per_s") && !contains(columns, "sim.latency_s")) {
    return;
  }
  const std::set<int> front{answer.front.begin(), answer.front.end()};
  int pairs = 0;
  for (std::size_t i = 0; i + 1 < answer.by_latency.size(); ++i) {
    const TimedPoint& quicker = answer.by_latency[i];
    const TimedPoint& slower = answer.by_latency[i + 1];
    if ((front.contains(quicker.point) || front.contains(slower.point)) &&
        cannot_be_told_apart(quicker, slower) && ++pairs <= max_shown) {
      doubts.push_back(fmt::format("{} cannot be told apart from {}.",
                                   label_with_range(table, quicker),
                                   label_with_range(table, slower)));
    }
  }
  if (pairs > max_shown) {
    doubts.push_back(fmt::format("Nor can {} of neighbours; the table has each point's range.",
                                 counted(pairs - max_shown, "more pair")));
  }
}

void doubt_the_runtimes(const SweepAnswer& answer, Names& doubts) {
  std::set<std::string> runtimes;
  for (const TimedPoint& timed : answer.by_latency) {
    runtimes.insert(printable(timed.runtime));
  }
  if (runtimes.size() > 1) {
    doubts.push_back(fmt::format(
        "These points differ in runtime ({}), so they compare software as well as hardware.",
        join({runtimes.begin(), runtimes.end()})));
  }
}

void doubt_the_best(const SweepTable& table, int best, Names& doubts) {
  const std::optional<study::LatencyRange> range = range_in(table.row(best));
  for (const Constraint& requirement : table.goals().requirements()) {
    if (range && requirement.key() == "sim.latency_s" && !requirement.holds_for(range->high)) {
      doubts.push_back(fmt::format("The best point likely takes {}, so a board may not meet {}.",
                                   run::range_text(*range), requirement.description()));
    }
  }
}

}  // namespace

Names doubts_about(const SweepTable& table, const SweepAnswer& answer) {
  Names doubts;
  // The order by latency says nothing about a front of other columns, such as a battery's life.
  const Names& columns = table.goals().front_columns();
  if (contains(columns, "sim.latency_s") || contains(columns, "sim.frames_per_s")) {
    doubt_the_order(table, answer, doubts);
  }
  doubt_the_runtimes(answer, doubts);
  if (answer.cheapest) {
    doubt_the_best(table, *answer.cheapest, doubts);
  }
  return doubts;
}

}  // namespace spillway::sweep
