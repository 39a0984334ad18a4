// Books tasks on engines by list scheduling, much as HEFT does (Topcuoglu, Hariri and Wu). It knows
// only each task's seconds, so it leaves out the contention for memory.
#pragma once

#include <vector>

#include "planner/schedule/schedule.h"

namespace spillway::planner::fused {

struct Task {
  struct Way {
    EngineSet engine_set;  // It may have no engines.
    double seconds = 0;
  };

  std::vector<int> waits_for;  // These come earlier in the list of tasks.
  std::vector<Way> ways;       // There is at least one.
  // Of tasks that can start together, the one that leads to the longest path goes first, and then
  // the earliest in the list. A task counts in such paths only if this is set.
  bool is_urgent = true;
  // While other tasks are ready too, it takes a single engine, and leaves the rest to them.
  bool leaves_engines = false;
};

struct Booking {
  int task = 0;
  Task::Way way;
  double start = 0;

  [[nodiscard]] double end() const { return start + way.seconds; }
};

// The bookings come in an order that keeps to the dependencies, and in which each engine takes its
// tasks. Each task is booked in the way that ends soonest, or in the way that lets the whole end
// soonest, which may be on a slow engine that is idle. Both rules are tried, and the better is
// kept.
std::vector<Booking> book_tasks(const std::vector<Task>& tasks, int engines);

double end_of(const std::vector<Booking>& bookings);

}  // namespace spillway::planner::fused
