// The runner stands for a small real-time scheduler. A timer releases the periodic tasks, and the
// end of a run releases its followers. A released run waits in its task's queue, which lets one run
// through at a time: the one of highest priority, and then the oldest. From there on the dispatcher
// shares out the engines, command by command.
#include "sim/engine/scenario/runner.h"

#include <set>

#include "sim/engine/dispatcher.h"
#include "support/processes/workers.h"

namespace spillway::sim {
namespace {

class ScenarioRunner final : public Dispatcher {
 public:
  ScenarioRunner(const sc_core::sc_module_name& name, const Platform& platform,
                 const Timetable& timetable, bool exact)
      : Dispatcher{name, platform, exact, nullptr},
        timetable_{timetable},
        released_(timetable.tasks.size()),
        ended_(timetable.tasks.size()) {
    repeat([this] { keep_time(); });
  }

  ScenarioRecord run() {
    simulate();
    ensure(over_at_.has_value(), "the simulation stopped with inferences left");
    for (const std::unique_ptr<TrafficSource>& source : chip().traffic()) {
      record_.traffic.push_back(source->counters());
    }
    return std::move(record_);
  }

 private:
  struct Queue {
    // Each entry is the negated priority, the time of release, the task and the round.
    std::multiset<std::tuple<int, Duration, int, int>> waiting;
    bool is_busy = false;
  };

  // The reported round must meet the same rivals to its end as it would in an endless run. They
  // stop after a third round, or a task that they starve would never end.
  [[nodiscard]] int last_round() const { return timetable_.repeats ? 2 : 0; }

  [[nodiscard]] Duration next_release_of(int task) const {
    const Release& release = timetable_.tasks[task].release;
    return release.leader ? longest_duration
                          : release.offset + release.period.times(released_[task]);
  }

  // Waits for the next release, or for the end of the round if that comes first.
  void keep_time() {
    const Duration end_of_round = timetable_.round.times(round_ + 1);
    Duration next = end_of_round;
    for (int task = 0; task < size_of(timetable_.tasks); ++task) {
      next = std::min(next, next_release_of(task));
    }
    take_snapshot();
    wait_until(next);
    if (next == end_of_round) {
      end_round();
    }
    if (over_at_ || round_ > last_round()) {
      wait_forever();
    }
    for (int task = 0; task < size_of(timetable_.tasks); ++task) {
      if (next_release_of(task) == next) {
        release(task, round_);
      }
    }
    start_waiting_runs();
    hand_out({});
  }

  void end_round() {
    take_snapshot();
    if (round_ == 0 && timetable_.repeats && unfinished_[0] > 0) {
      record_.round = 1;
      record_.snapshots.erase(record_.snapshots.begin(), record_.snapshots.end() - 1);
    }
    record_.from = timetable_.round.times(record_.round);
    record_.to = timetable_.round.times(record_.round + 1);
    ++round_;
    notice_the_end();
  }

  void notice_the_end() {
    if (!over_at_ && round_ > record_.round && unfinished_[0] + unfinished_[record_.round] == 0) {
      over_at_ = now();
    }
  }

  void take_snapshot() {
    if (round_ > record_.round) {
      return;
    }
    RunRecord counted;
    chip().copy_counters(counted);
    if (record_.snapshots.empty() || record_.snapshots.back().time < now()) {
      record_.snapshots.push_back(Snapshot{now(), std::move(counted.memories),
                                           std::move(counted.caches), std::move(counted.buses)});
    }
  }

  void release(int task, int round) {
    const Timetable::Task& entry = timetable_.tasks[task];
    queues_[entry.queue].waiting.emplace(-entry.priority, now(), task, round);
    ++released_[task];
    ++unfinished_[round];
  }

  void start_waiting_runs() {
    for (auto& [number, queue] : queues_) {
      if (queue.is_busy || queue.waiting.empty() || over_at_) {
        continue;
      }
      const auto [urgency, released, task, round] = *queue.waiting.begin();
      queue.waiting.erase(queue.waiting.begin());
      queue.is_busy = true;
      record_.runs.push_back(
          TaskRun{.task = task, .round = round, .released = released, .started = now()});
      admit(timetable_.tasks[task].program, timetable_.tasks[task].priority);
    }
  }

  void on_end(int number, InferenceRecord inference) override {
    TaskRun& run = record_.runs[number];
    run.ended = now();
    run.record = std::move(inference);
    take_snapshot();
    queues_[timetable_.tasks[run.task].queue].is_busy = false;
    --unfinished_[run.round];
    // The runs that start a follower are evenly spread, and the very first is one of them.
    const int64_t ended = ++ended_[run.task];
    for (int task = 0; task < size_of(timetable_.tasks); ++task) {
      const Release& follower = timetable_.tasks[task].release;
      if (follower.leader == run.task &&
          released_[task] <
              ceil_div(ended * follower.share.numerator, follower.share.denominator)) {
        release(task, run.round);
      }
    }
    notice_the_end();
    start_waiting_runs();
  }

  // A camera's line may fall due at the very instant when the last round ends, and SystemC may run
  // its thread before the timer's has set `over_at_`. So an idle chip at that time counts as over.
  [[nodiscard]] bool ends_before(Duration time) const override {
    const bool is_idle =
        std::ranges::all_of(unfinished_, [](const auto& left) { return left.second == 0; });
    return over_at_ ? time >= *over_at_
                    : is_idle && time >= timetable_.round.times(record_.round + 1);
  }

  const Timetable& timetable_;
  std::map<int, Queue> queues_;
  std::vector<int64_t> released_;  // These two count the runs of each task.
  std::vector<int64_t> ended_;
  std::map<int, int64_t> unfinished_;  // By round.
  int round_ = 0;
  std::optional<Duration> over_at_;
  ScenarioRecord record_;
};

}  // namespace

ScenarioRecord execute(const Platform& platform, const Timetable& timetable, bool exact) {
  return run_in_child([&] {
    ScenarioRunner runner{"dispatcher", platform, timetable, exact};
    return runner.run();
  });
}

}  // namespace spillway::sim
