// Works out each task's response times from a scenario's record, and what held up its slowest run.
#pragma once

#include "sim/engine/scenario/runner.h"
#include "sim/engine/simulation.h"
#include "sim/scenario/scenario.h"

namespace spillway::scenario {

// The figures of one task's runs in one round: the reported one, or an earlier one that was worse
// for the task. A latency is from release to end.
struct Response {
  int runs = 0;
  int missed_deadlines = 0;
  Duration mean;
  Duration worst;
  // These two divide the worst latency along its critical path. The first is the task's own
  // commands, by what held each. The second is its waits, by the task that was in the way.
  sim::StallBreakdown own_time;
  std::map<int, Duration> waits;
  // The task never catches up with its releases, so its latency grows from round to round.
  bool falls_behind = false;
};

std::vector<Response> responses_of(const Scenario& scenario, const Platform& chip,
                                   const sim::Timetable& timetable,
                                   const sim::ScenarioRecord& record);

// Says where the worst latency went, as in "40 ms of its own, mostly in cpu; 9 ms waiting for
// wake". `alone` is the task's simulation with no other task beside it.
std::string explain(const Scenario& scenario, int task, const Response& response,
                    const sim::Simulation& alone);

}  // namespace spillway::scenario
