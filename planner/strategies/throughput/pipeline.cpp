#include "planner/strategies/throughput/pipeline.h"

#include "planner/cost/command_cost.h"
#include "planner/plan/jobs.h"
#include "planner/schedule/engine_choice.h"
#include "planner/schedule/lowering/lowering.h"

namespace spillway::planner {
namespace {

// The seconds that each engine spends on the operators before each stage. A last entry has those of
// all the stages.
using EngineLoads = std::vector<std::vector<double>>;

EngineLoads loads_of(const Graph& graph, const Platform& platform, const Schedule& schedule) {
  const Plan plan = lower(graph, platform, schedule, lay_out(graph, platform, schedule));
  EngineLoads loads(plan.stages + 1, std::vector<double>(platform.engines.size()));
  CacheGuess caches{platform};
  for (const Command& command : plan.commands) {
    if (!command.is_transfer()) {
      loads[command.stage + 1][command.engine] +=
          estimate_job(platform, command.engine, job_of(graph, platform, plan, command), caches)
              .seconds;
    }
  }
  for (std::size_t stage = 1; stage < loads.size(); ++stage) {
    for (std::size_t engine = 0; engine < platform.engines.size(); ++engine) {
      loads[stage][engine] += loads[stage - 1][engine];
    }
  }
  return loads;
}

// Gives the engine each step that it can run, wherever that step's weights may be read from.
Schedule moved_to(const Graph& graph, const Platform& platform, Schedule schedule, int engine) {
  const EngineSpec& spec = platform.engines[engine];
  const std::vector<TensorId> roots = storage_roots(graph);
  for (Stage& stage : schedule.stages) {
    for (Step& step : stage.steps) {
      const Operator& op = graph.operators[step.op];
      const bool finds_weights = std::ranges::all_of(op.inputs, [&](TensorId id) {
        const auto kept = schedule.kept_weights.find(roots[id]);
        const auto is_in_reach = [&](const WeightPart& part) {
          return part.tensor != roots[id] || !part.via || spec.reaches(*part.via);
        };
        return !graph.tensors[id].is_constant() || stage.weights != WeightUse::in_place ||
               (spec.reaches(kept == schedule.kept_weights.end() ? PoolKind::weights
                                                                 : kept->second) &&
                std::ranges::all_of(schedule.weight_parts, is_in_reach));
      });
      if (!step.is_alias && !step.is_direct && !op.is_fused && finds_weights &&
          !unsupported_reason(graph, op, spec, WeightUse::tiled)) {
        step.engine_set = EngineSet{{engine}};
      }
    }
  }
  return schedule;
}

// The heaviest load if the stages before `cut` are those of one schedule, and the rest another's.
double heaviest_load(const EngineLoads& head, const EngineLoads& tail, int cut) {
  double heaviest = 0;
  for (std::size_t engine = 0; engine < head[cut].size(); ++engine) {
    heaviest = std::max(heaviest, head[cut][engine] + tail.back()[engine] - tail[cut][engine]);
  }
  return heaviest;
}

}  // namespace

std::vector<Schedule> ways_to_cut(const Schedule& schedule) {
  // Each section needs room of its own, so many cost more than a whole room for each frame does.
  constexpr int max_cuts = 5;
  Schedule by_engine = schedule;
  int cuts = 0;
  const std::vector<int>* last_engines = nullptr;
  for (Stage& stage : by_engine.stages) {
    for (const Step& step : stage.steps) {
      if (step.is_alias) {
        continue;
      }
      if (last_engines != nullptr && *last_engines != step.engine_set.engines &&
          &step == &stage.steps.front()) {
        stage.starts_section = true;
        ++cuts;
      }
      last_engines = &step.engine_set.engines;
    }
  }
  std::vector<Schedule> ways;
  if (cuts > 0 && cuts <= max_cuts) {
    ways.push_back(std::move(by_engine));
  }
  // On one engine, a cut still lets one frame's loads overlap another's computing.
  if (schedule.stages.size() > 2) {
    ways.emplace_back(schedule).stages[schedule.stages.size() / 2].starts_section = true;
  }
  ways.push_back(schedule);
  return ways;
}

std::optional<Schedule> balanced_over_two_engines(const Graph& graph, const Platform& platform,
                                                  const Schedule& schedule) {
  const std::vector<double> now = loads_of(graph, platform, schedule).back();
  const auto busiest = static_cast<int>(std::ranges::max_element(now) - now.begin());
  const Schedule head = moved_to(graph, platform, schedule, busiest);
  const EngineLoads head_loads = loads_of(graph, platform, head);
  // The gain must be more than the estimates' error, which was judged by hand.
  double lightest = 0.97 * now[busiest];
  std::optional<Schedule> best;
  Names tried;  // Engines that are alike would give the same answer.
  for (int other = 0; other < size_of(platform.engines); ++other) {
    const EngineSpec& engine = platform.engines[other];
    if (other == busiest || engine.dma() != nullptr || platform.runs_directly(other) ||
        contains(tried, engine.description())) {
      continue;
    }
    tried.push_back(engine.description());
    const Schedule tail = moved_to(graph, platform, head, other);
    const EngineLoads tail_loads = loads_of(graph, platform, tail);
    for (int cut = 1; cut < size_of(schedule.stages); ++cut) {
      if (const double load = heaviest_load(head_loads, tail_loads, cut); load < lightest) {
        lightest = load;
        best = tail;
        std::copy_n(head.stages.begin(), cut, best->stages.begin());
      }
    }
  }
  return best;
}

}  // namespace spillway::planner
