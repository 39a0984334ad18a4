#include "planner/schedule/layout/moment_order.h"

#include <algorithm>
#include <map>
#include <set>

namespace spillway::planner {
namespace {

// Notes which moment last wrote each tensor, and which have read its buffer.
class TensorUses {
 public:
  explicit TensorUses(const Graph& graph) : graph_{graph} {}

  void add(const Step& step, int moment, std::set<int>& earlier) {
    const Operator& op = graph_.operators[step.op];
    for (const TensorId id : op.inputs) {
      follow_writer(id, earlier);
      follow_writer(owner_of(id), earlier);
      if (!step.is_alias) {
        readers_[owner_of(id)].push_back(moment);
      }
    }
    if (step.is_alias) {
      owners_[op.outputs.front()] = owner_of(op.inputs.front());
    }
    if (step.overwrites) {
      follow_readers(owner_of(*step.overwrites), earlier);
    }
    // Only state can have been used before it is written.
    for (const TensorId id : op.outputs) {
      follow_writer(id, earlier);
      follow_readers(id, earlier);
      writers_[id] = moment;
    }
  }

 private:
  [[nodiscard]] TensorId owner_of(TensorId id) const {
    return owners_.contains(id) ? owners_.at(id) : id;
  }

  void follow_writer(TensorId id, std::set<int>& earlier) const {
    if (const auto writer = writers_.find(id); writer != writers_.end()) {
      earlier.insert(writer->second);
    }
  }

  void follow_readers(TensorId id, std::set<int>& earlier) const {
    if (const auto readers = readers_.find(id); readers != readers_.end()) {
      earlier.insert(readers->second.begin(), readers->second.end());
    }
  }

  const Graph& graph_;
  std::map<TensorId, TensorId> owners_;
  std::map<TensorId, int> writers_;
  std::map<TensorId, std::vector<int>> readers_;
};

int count_engines(const std::vector<Moment>& moments) {
  int count = 0;
  for (const Moment moment : moments) {
    for (const int engine : engines_of(moment)) {
      count = std::max(count, engine + 1);
    }
  }
  return count;
}

void catch_up(std::vector<int>& clock, const std::vector<int>& other) {
  std::ranges::transform(clock, other, clock.begin(), [](int a, int b) { return std::max(a, b); });
}

}  // namespace

std::vector<Moment> moments_of(const Schedule& schedule) {
  std::vector<Moment> moments;
  for (const Stage& stage : schedule.stages) {
    const std::vector<Moment> own =
        stage.depth_first ? std::vector{Moment{stage.steps}} : one_moment_each(stage.steps);
    moments.insert(moments.end(), own.begin(), own.end());
  }
  return moments;
}

std::vector<Moment> one_moment_each(std::span<const Step> steps) {
  std::vector<Moment> moments;
  moments.reserve(steps.size());
  for (const Step& step : steps) {
    moments.emplace_back(&step, 1);
  }
  return moments;
}

std::vector<int> engines_of(Moment moment) {
  std::set<int> engines;
  for (const Step& step : moment) {
    if (!step.is_alias) {
      engines.insert(step.engine_set.engines.begin(), step.engine_set.engines.end());
    }
  }
  return {engines.begin(), engines.end()};
}

std::vector<std::vector<int>> data_dependencies(const Graph& graph,
                                                const std::vector<Moment>& moments) {
  std::vector<std::vector<int>> dependencies;
  TensorUses uses{graph};
  for (int moment = 0; moment < size_of(moments); ++moment) {
    std::set<int> earlier;
    for (const Step& step : moments[moment]) {
      uses.add(step, moment, earlier);
    }
    earlier.erase(moment);
    dependencies.emplace_back(earlier.begin(), earlier.end());
  }
  return dependencies;
}

MomentOrder::MomentOrder(const Graph& graph, const std::vector<Moment>& moments) {
  const std::vector<std::vector<int>> dependencies = data_dependencies(graph, moments);
  std::vector<int> latest(count_engines(moments), none);
  std::vector<int> before_barrier = latest;
  for (int moment = 0; moment < size_of(moments); ++moment) {
    if (moments[moment].front().is_barrier) {
      before_barrier = latest;
    }
    std::vector<int> clock = before_barrier;
    for (const int earlier : dependencies[moment]) {
      catch_up(clock, clocks_[earlier]);
    }
    const std::vector<int> engines = engines_of(moments[moment]);
    for (const int engine : engines) {
      if (latest[engine] != none) {
        catch_up(clock, clocks_[latest[engine]]);
      }
      clock[engine] = latest[engine] = moment;
    }
    engines_.push_back(engines.empty() ? none : engines.front());
    clocks_.push_back(std::move(clock));
  }
  find_horizons();
}

// A moment may run beside all those on an engine that come after its clock's entry for that engine.
void MomentOrder::find_horizons() {
  const int count = size_of(clocks_);
  horizons_.resize(count);
  for (int engine = 0; count > 0 && engine < size_of(clocks_.front()); ++engine) {
    std::vector<int> last_from(count + 1);
    for (int moment = 0; moment < count; ++moment) {
      if (engines_[moment] != none) {
        last_from[clocks_[moment][engine] + 1] = moment;
      }
    }
    for (int moment = 0, last = 0; moment < count; ++moment) {
      last = std::max(last, last_from[moment]);
      horizons_[moment] = engines_[moment] == engine ? last : horizons_[moment];
    }
  }
  for (int moment = 0; moment < count; ++moment) {
    horizons_[moment] = std::max(horizons_[moment], moment);
  }
}

bool MomentOrder::precedes(int earlier, int later) const {
  return earlier < later &&
         (engines_[earlier] == none || clocks_[later][engines_[earlier]] >= earlier);
}

bool MomentOrder::is_total() const {
  for (int moment = 0; moment < size_of(horizons_); ++moment) {
    if (horizons_[moment] > moment) {
      return false;
    }
  }
  return true;
}

bool has_parallel_steps(const Graph& graph, const Stage& stage) {
  return stage.depth_first && engines_of(stage.steps).size() > 1 &&
         !MomentOrder{graph, one_moment_each(stage.steps)}.is_total();
}

}  // namespace spillway::planner
