// A scenario has the levers of one model, for the chip and for each task's network, and some of its
// own: priorities, preemption and rates. Those that change the scenario are values of --set.
#include "sim/advise/scenario/what_ifs.h"

#include <set>

#include "sim/advise/npu/npu_what_ifs.h"
#include "sim/options/table.h"
#include "support/formats/json.h"

namespace spillway::advise {
namespace {

class ScenarioWhatIfs {
 public:
  explicit ScenarioWhatIfs(const scenario::Result& result)
      : result_{result}, tasks_{result.scenario.tasks}, common_{result.scenario.common} {}

  std::vector<WhatIf> list() {
    add_scheduling();
    add_those_of_the_chip();
    add_those_of_the_npus();
    if (result_.fits() && common_.planner_options.objective != planner::Objective::energy &&
        result_.sharing.shared.front().plan().planner == "fused") {
      study::Request request = common_;
      request.planner_options.objective = planner::Objective::energy;
      add({"the energy objective", Change::software, request});
    }
    for (int task = 0; task < size_of(tasks_); ++task) {
      add_those_of_the_model(task);
      add_half_rate(tasks_[task]);
    }
    return std::move(what_ifs_);
  }

 private:
  // The what-if's request must be `common_` with its change to the flags, if it has one.
  void add(WhatIf what_if, const Names& settings = {}) {
    Names& all = what_if.request.platform_options.settings;
    all.insert(all.end(), result_.scenario.settings.begin(), result_.scenario.settings.end());
    all.insert(all.end(), settings.begin(), settings.end());
    what_ifs_.push_back(std::move(what_if));
  }

  void add_scheduling() {
    const auto has_other_priority = [this](const scenario::Task& task) {
      return task.priority != tasks_.front().priority;
    };
    if (std::ranges::any_of(tasks_, has_other_priority) &&
        result_.chip.runtime.preemption == Preemption::commands) {
      const bool interrupts = result_.preemption == Preemption::commands;
      add({interrupts ? "one inference at a time" : "preemption between commands", Change::software,
           common_},
          {interrupts ? "preemption=inferences" : "preemption=commands"});
    }
    // No fixed order of priorities meets more deadlines than this one (Leung and Whitehead, 1982).
    std::set<Duration, std::greater<>> deadlines;
    bool is_in_that_order = true;
    for (const scenario::Task& task : tasks_) {
      deadlines.insert(task.deadline);
      is_in_that_order &= std::ranges::none_of(tasks_, [&task](const scenario::Task& other) {
        return task.deadline < other.deadline && task.priority <= other.priority;
      });
    }
    Names settings;
    for (const scenario::Task& task : tasks_) {
      settings.push_back(
          fmt::format("tasks.{}.priority={}", task.name,
                      std::distance(deadlines.begin(), deadlines.find(task.deadline))));
    }
    if (!is_in_that_order) {
      add({"the shortest deadline first", Change::software, common_}, settings);
    }
  }

  // The task that fails, or else the one that keeps the chip busiest.
  [[nodiscard]] int weightiest_task() const {
    if (!result_.fits()) {
      return result_.failures.front().task;
    }
    std::vector<double> loads;
    loads.reserve(tasks_.size());
    for (int task = 0; task < size_of(tasks_); ++task) {
      loads.push_back(to_seconds(result_.sharing.shared[task].simulation.value().latency) /
                      tasks_[task].release.period.value());
    }
    return static_cast<int>(std::ranges::max_element(loads) - loads.begin());
  }

  // One task stands for all, with the failures and the floor of them all.
  void add_those_of_the_chip() {
    study::Result whole = result_.sharing.unshared[weightiest_task()];
    whole.failures.clear();
    for (const scenario::TaskFailure& one : result_.sharing.failures) {
      whole.failures.push_back(one.failure);
      if (one.failure.kind == planner::FailureKind::fast_arena && one.failure.pool &&
          whole.analysis) {
        // Where the pool is a whole SRAM, the stacks of further threads have come out of it.
        const Bytes stacks =
            whole.platform.pool_size(PoolKind::fast) - one.failure.available.value();
        whole.analysis->min_sram = one.failure.needed.value() + std::max(stacks, Bytes{});
      }
    }
    for (WhatIf& what_if : what_ifs_for(common_, whole)) {
      if (what_if.change < Change::structure) {
        add(std::move(what_if));
      }
    }
  }

  // An NPU's levers need a simulated run, and a task has one only once all the tasks fit.
  [[nodiscard]] std::vector<WhatIf> of_npus(const study::Request& request, int task) const {
    return result_.fits() && !result_.chip.imports
               ? npu_what_ifs(request, result_.sharing.shared[task])
               : std::vector<WhatIf>{};
  }

  void add_those_of_the_npus() {
    for (int task = 0; task < size_of(tasks_); ++task) {
      for (WhatIf& what_if : of_npus(common_, task)) {
        if (what_if.change == Change::hardware && index_named(what_ifs_, what_if.name) < 0) {
          add(std::move(what_if));
        }
      }
    }
  }

  void add_those_of_the_model(int index) {
    const scenario::Task& task = tasks_[index];
    std::vector<WhatIf> all = what_ifs_for(task.request, result_.sharing.unshared[index]);
    const std::vector<WhatIf> for_npus = of_npus(task.request, index);
    all.insert(all.end(), for_npus.begin(), for_npus.end());
    for (const WhatIf& own : all) {
      Names settings;
      for (const options::Option& option : options::table()) {
        const Names values = option.binding.print(own.request);
        if (option.group == options::Group::model && values != option.binding.print(task.request)) {
          settings.push_back(fmt::format("tasks.{}.{}={}", task.name, scenario::key_of(option),
                                         values.size() == 1 && !contains(values.front(), ' ')
                                             ? values.front()
                                             : json_line(values)));
        }
      }
      if (own.change == Change::model && !settings.empty()) {
        add({fmt::format("{} for {}", own.name, task.name), Change::model, common_, own.on_board},
            settings);
      }
    }
  }

  void add_half_rate(const scenario::Task& task) {
    if (task.release.leader || !result_.fits()) {
      return;
    }
    const std::string key = "tasks." + task.name;
    add({task.name + " at half its rate", Change::product, common_},
        {task.has_rate ? fmt::format("{}.rate={:.15g}Hz", key, 0.5 / task.release.period.value())
                       : fmt::format("{}.period={:.15g}s", key, 2 * task.release.period.value())});
  }

  const scenario::Result& result_;
  const std::vector<scenario::Task>& tasks_;
  const study::Request& common_;
  std::vector<WhatIf> what_ifs_;
};

}  // namespace

std::vector<WhatIf> what_ifs_for(const scenario::Result& result) {
  return ScenarioWhatIfs{result}.list();
}

}  // namespace spillway::advise
