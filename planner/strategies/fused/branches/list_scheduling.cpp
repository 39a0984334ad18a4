#include "planner/strategies/fused/branches/list_scheduling.h"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

namespace spillway::planner::fused {
namespace {

const Task::Way& quickest_way(const Task& task) {
  return *std::ranges::min_element(task.ways, {}, &Task::Way::seconds);
}

class ListScheduler {
 public:
  ListScheduler(const std::vector<Task>& tasks, int engines, bool looks_ahead)
      : tasks_{tasks},
        looks_ahead_{looks_ahead},
        followers_(tasks.size()),
        unmet_(tasks.size()),
        paths_(tasks.size()),
        ready_at_(tasks.size()),
        free_at_(engines),
        loads_(engines) {
    for (int id = size_of(tasks) - 1; id >= 0; --id) {
      const Task& task = tasks[id];
      paths_[id] += task.is_urgent ? quickest_way(task).seconds : 0;
      for (const int engine : quickest_way(task).engine_set.engines) {
        loads_[engine] += quickest_way(task).seconds;
      }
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

  // If the task ends at `end` in this way, the whole cannot end before the path that follows it
  // has, nor before each engine has done the other tasks at which it is quickest.
  [[nodiscard]] double end_of_all(int id, const Task::Way& way, double end) const {
    const Task::Way& quickest = quickest_way(tasks_[id]);
    double latest = end + paths_[id] - (tasks_[id].is_urgent ? quickest.seconds : 0);
    for (int engine = 0; engine < size_of(loads_); ++engine) {
      const double own = contains(quickest.engine_set.engines, engine) ? quickest.seconds : 0;
      const double from = contains(way.engine_set.engines, engine) ? end : free_at_[engine];
      latest = std::max(latest, from + loads_[engine] - own);
    }
    return latest;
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
      const double end = start_of(way) + way.seconds;
      return std::tuple{takes_too_many, looks_ahead_ ? end_of_all(id, way, end) : 0, end};
    });
    return {id, *best, start_of(*best)};
  }

  void book(const Booking& booking) {
    ready_.erase(booking.task);
    const Task::Way& quickest = quickest_way(tasks_[booking.task]);
    for (const int engine : quickest.engine_set.engines) {
      loads_[engine] -= quickest.seconds;
    }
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
  bool looks_ahead_;
  std::vector<std::vector<int>> followers_;
  std::vector<int> unmet_;
  std::vector<double> paths_;  // The seconds of the longest path that starts with each task.
  std::vector<double> ready_at_;
  std::vector<double> free_at_;  // By engine.
  std::vector<double>
      loads_;  // The seconds of the unbooked tasks at which each engine is quickest.
  std::set<int> ready_;
};

}  // namespace

std::vector<Booking> book_tasks(const std::vector<Task>& tasks, int engines) {
  // Slow engines make a schedule less sure, so looking ahead must gain 1%. That was chosen by hand.
  constexpr double sooner = 0.99;
  std::vector<Booking> greedy = ListScheduler{tasks, engines, false}.run();
  std::vector<Booking> far_sighted = ListScheduler{tasks, engines, true}.run();
  return end_of(far_sighted) < sooner * end_of(greedy) ? std::move(far_sighted) : std::move(greedy);
}

double end_of(const std::vector<Booking>& bookings) {
  return bookings.empty() ? 0 : std::ranges::max_element(bookings, {}, &Booking::end)->end();
}

}  // namespace spillway::planner::fused
