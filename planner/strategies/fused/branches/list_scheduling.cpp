#include "planner/strategies/fused/branches/list_scheduling.h"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

namespace spillway::planner::fused {
namespace {

class ListScheduler {
 public:
  ListScheduler(const std::vector<Task>& tasks, int engines)
      : tasks_{tasks},
        followers_(tasks.size()),
        unmet_(tasks.size()),
        paths_(tasks.size()),
        ready_at_(tasks.size()),
        free_at_(engines) {
    for (int id = size_of(tasks) - 1; id >= 0; --id) {
      const Task& task = tasks[id];
      paths_[id] +=
          task.is_urgent ? std::ranges::min(task.ways, {}, &Task::Way::seconds).seconds : 0;
      for (const int earlier : task.waits_for) {
        followers_[earlier].push_back(id);
        paths_[earlier] = std::max(paths_[earlier], paths_[id]);
      }
      unmet_[id] = size_of(task.waits_for);
      if (unmet_[id] == 0) {
        ready_.insert(id);
      }
    }
  }

  std::vector<Booking> run() {
    std::vector<Booking> bookings;
    while (!ready_.empty()) {
      Booking next = soonest_way(*ready_.begin());
      for (const int id : ready_) {
        if (Booking other = soonest_way(id); turn_of(other) < turn_of(next)) {
          next = std::move(other);
        }
      }
      book(next);
      bookings.push_back(std::move(next));
    }
    return bookings;
  }

 private:
  // A task with no engines goes at once, so that what follows it is seen to be ready.
  [[nodiscard]] std::tuple<bool, double, double> turn_of(const Booking& booking) const {
    return {!booking.way.engine_set.engines.empty(), booking.start, -paths_[booking.task]};
  }

  [[nodiscard]] Booking soonest_way(int id) const {
    const Task& task = tasks_[id];
    const auto start_of = [&](const Task::Way& way) {
      double start = ready_at_[id];
      for (const int engine : way.engine_set.engines) {
        start = std::max(start, free_at_[engine]);
      }
      return start;
    };
    const auto best = std::ranges::min_element(task.ways, {}, [&](const Task::Way& way) {
      const bool takes_too_many =
          task.leaves_engines && ready_.size() > 1 && way.engine_set.engines.size() > 1;
      return std::pair{takes_too_many, start_of(way) + way.seconds};
    });
    return {id, *best, start_of(*best)};
  }

  void book(const Booking& booking) {
    ready_.erase(booking.task);
    for (const int engine : booking.way.engine_set.engines) {
      free_at_[engine] = booking.end();
    }
    for (const int follower : followers_[booking.task]) {
      ready_at_[follower] = std::max(ready_at_[follower], booking.end());
      if (--unmet_[follower] == 0) {
        ready_.insert(follower);
      }
    }
  }

  const std::vector<Task>& tasks_;
  std::vector<std::vector<int>> followers_;
  std::vector<int> unmet_;
  std::vector<double> paths_;  // The seconds of the longest path that starts with each task.
  std::vector<double> ready_at_;
  std::vector<double> free_at_;  // By engine.
  std::set<int> ready_;
};

}  // namespace

std::vector<Booking> book_tasks(const std::vector<Task>& tasks, int engines) {
  return ListScheduler{tasks, engines}.run();
}

}  // namespace spillway::planner::fused
