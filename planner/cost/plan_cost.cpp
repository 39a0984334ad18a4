// A plan is estimated by list scheduling with a fluid model of contention. The state is the running
// commands, each with the seconds that it would still need alone.
//  1. Start the ready commands on each engine's free channels, the earliest first, as the
//     dispatcher does.
//  2. Work out how much each is slowed by the others on its buses.
//  3. Advance to the first one's end, release the commands that waited for it, and repeat.
#include "planner/cost/plan_cost.h"

#include <functional>
#include <queue>

#include "planner/cost/command_cost.h"
#include "planner/plan/firmware/dispatch.h"
#include "planner/plan/frames/frames.h"
#include "planner/plan/jobs.h"

namespace spillway::planner {
namespace {

class Timeline {
 public:
  // Commands are numbered up to `count`. `estimate` is asked about each as it starts.
  Timeline(const Platform& platform, int count, std::function<JobEstimate(CommandId)> estimate)
      : estimate_{std::move(estimate)},
        followers_(count),
        engines_(count),
        unmet_(count),
        ends_(count),
        ready_(platform.engines.size() + 1),
        loads_(count_buses(platform)) {
    // Compiled firmware makes its copies one at a time.
    for (const EngineSpec& engine : platform.engines) {
      free_channels_.push_back(
          engine.dma() != nullptr && !platform.runtime.is_firmware() ? engine.dma()->channels : 1);
    }
    free_channels_.push_back(1);
  }

  // An engine beyond the platform's, for commands that only mark a point in time.
  [[nodiscard]] int marker_engine() const { return size_of(ready_) - 1; }
  [[nodiscard]] double end_of(CommandId id) const { return ends_[id]; }

  void add_wait(CommandId earlier, CommandId later) {
    followers_[earlier].push_back(later);
    ++unmet_[later];
  }

  // The command must have all its waits by now. One that is never added does not run.
  void add(CommandId id, int engine) {
    engines_[id] = engine;
    if (unmet_[id] == 0) {
      ready_[engine].push(id);
    }
  }

  PlanEstimate run() {
    double now = 0;
    for (start_commands(); !running_.empty(); start_commands()) {
      share_buses();
      const auto first = std::ranges::min_element(running_, [](const Running& a, const Running& b) {
        return a.left * a.slowdown < b.left * b.slowdown;
      });
      const double passed = first->left * first->slowdown;
      now += passed;
      ends_[first->id] = now;
      finish(first->id);
      running_.erase(first);
      for (Running& other : running_) {
        other.left -= passed / other.slowdown;
      }
    }
    return {now, joules_};
  }

 private:
  struct Running {
    CommandId id = 0;
    JobEstimate alone;
    double left = 0;
    double slowdown = 1;
  };

  void start_commands() {
    for (int engine = 0; engine < size_of(ready_); ++engine) {
      for (; free_channels_[engine] > 0 && !ready_[engine].empty();
           --free_channels_[engine], ready_[engine].pop()) {
        const CommandId id = ready_[engine].top();
        JobEstimate alone = estimate_(id);
        const double seconds = alone.seconds = std::max(alone.seconds, 1e-15);
        joules_ += alone.joules;
        running_.push_back({id, std::move(alone), seconds});
      }
    }
  }

  // A bus that is asked for more than all of its time slows its users. A heavy user is slowed by
  // the whole load. A light one gets its turn between the others' bursts, so only its own time on
  // the bus stretches. The limits of one half between the two cases were chosen by hand.
  void share_buses() {
    std::ranges::fill(loads_, 0);
    for (const Running& one : running_) {
      for (std::size_t bus = 0; bus < loads_.size(); ++bus) {
        loads_[bus] += one.alone.on_buses[bus] / one.alone.seconds;
      }
    }
    for (Running& one : running_) {
      one.slowdown = 1;
      for (std::size_t bus = 0; bus < loads_.size(); ++bus) {
        const double own = one.alone.on_buses[bus] / one.alone.seconds;
        if (own > 0 && loads_[bus] > 1) {
          one.slowdown = std::max(one.slowdown, own * 2 >= loads_[bus] || own >= 0.5
                                                    ? loads_[bus]
                                                    : 1 + own * (loads_[bus] - own));
        }
      }
    }
  }

  void finish(CommandId id) {
    ++free_channels_[engines_[id]];
    for (const CommandId follower : followers_[id]) {
      if (--unmet_[follower] == 0) {
        ready_[engines_[follower]].push(follower);
      }
    }
  }

  std::function<JobEstimate(CommandId)> estimate_;
  std::vector<std::vector<CommandId>> followers_;  // These four are indexed by command.
  std::vector<int> engines_;
  std::vector<int> unmet_;
  std::vector<double> ends_;
  // Each engine has a queue of ready commands, and some free channels.
  std::vector<std::priority_queue<CommandId, std::vector<CommandId>, std::greater<>>> ready_;
  std::vector<int> free_channels_;
  std::vector<double> loads_;  // The share of each bus's time that is asked for.
  std::vector<Running> running_;
  double joules_ = 0;
};

JobEstimate estimate_command(const Graph& graph, const Platform& platform, const Plan& plan,
                             CommandId id, CacheGuess& caches) {
  const Command& command = plan.commands[id];
  return estimate_job(platform, command.engine, job_of(graph, platform, plan, command), caches);
}

// What each command of a later frame takes, with the caches as the frame before has left them. A
// last entry, which takes no time, is for the marker of the frame's end.
std::vector<JobEstimate> steady_estimates(const Graph& graph, const Platform& platform,
                                          const Plan& plan) {
  std::vector<JobEstimate> estimates(plan.commands.size() + 1);
  estimates.back().on_buses.resize(count_buses(platform));
  CacheGuess caches{platform};
  for (int pass = platform.caches.empty() ? 1 : 0; pass < 2; ++pass) {
    for (CommandId id = 0; id < size_of(plan.commands); ++id) {
      if (!plan.commands[id].runs_once) {
        estimates[id] = estimate_command(graph, platform, plan, id, caches);
      }
    }
  }
  return estimates;
}

// Adds a later frame's commands, and after them a marker that waits for them all.
void add_frame(const Plan& plan, int frame, Timeline& timeline) {
  const int stride = size_of(plan.commands) + 1;
  const CommandId base = frame * stride;
  const CommandId marker = base + stride - 1;
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    const Command& command = plan.commands[id];
    if (command.runs_once) {
      continue;
    }
    for (const CommandId earlier : command.waits_for) {
      timeline.add_wait(base + earlier, base + id);
    }
    for (std::size_t i = 0; i < command.waits_for_previous.size() && frame > 0; ++i) {
      timeline.add_wait(base - stride + command.waits_for_previous[i], base + id);
    }
    if (command.waits_for.empty() && frame >= plan.frames_in_flight) {
      timeline.add_wait(marker - plan.frames_in_flight * stride, base + id);
    }
    timeline.add_wait(base + id, marker);
    timeline.add(base + id, command.engine);
  }
  if (frame > 0) {
    timeline.add_wait(marker - stride, marker);
  }
  timeline.add(marker, timeline.marker_engine());
}

}  // namespace

PlanEstimate estimate_plan(const Graph& graph, const Platform& platform, const Plan& plan) {
  CacheGuess caches{platform};
  // If a core must start each copy, those starts take the lower numbers, and so go first.
  const std::optional<CopyStart> start = copy_start_of(platform);
  const int base = start ? size_of(plan.commands) : 0;
  const JobEstimate of_start =
      start ? estimate_job(platform, start->core, {.setup = start->cycles}, caches) : JobEstimate{};
  Timeline timeline{platform, base + size_of(plan.commands), [&](CommandId id) {
                      return id < base ? of_start
                                       : estimate_command(graph, platform, plan, id - base, caches);
                    }};
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    const int engine = plan.commands[id].engine;
    const bool is_started = start && platform.engines[engine].dma() != nullptr;
    for (const CommandId earlier : plan.commands[id].waits_for) {
      timeline.add_wait(base + earlier, is_started ? id : base + id);
    }
    if (is_started) {
      timeline.add_wait(id, base + id);
      timeline.add(id, start->core);
    }
    timeline.add(base + id, engine);
  }
  PlanEstimate estimate = timeline.run();
  std::vector<double> ends(plan.stages);
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    if (const Command& command = plan.commands[id]; !command.is_transfer()) {
      ends[command.stage] = std::max(ends[command.stage], timeline.end_of(base + id));
    }
  }
  double previous = 0;
  for (const double end : ends) {
    previous += estimate.stage_seconds.emplace_back(std::max(end - previous, 0.0));
  }
  return estimate;
}

double estimate_period(const Graph& graph, const Platform& platform, const Plan& plan) {
  const Plan later = later_frame(plan, 0);
  const std::vector<JobEstimate> estimates = steady_estimates(graph, platform, later);
  const int stride = size_of(estimates);
  const int depth = plan.frames_in_flight;
  const int frames = depth == 1 ? 2 : min_steady_frames(depth);
  Timeline timeline{platform, frames * stride,
                    [&](CommandId id) { return estimates[id % stride]; }};
  for (int frame = 0; frame < frames; ++frame) {
    add_frame(later, frame, timeline);
  }
  timeline.run();
  const auto end_of = [&](int frame) { return timeline.end_of((frame + 1) * stride - 1); };
  const FrameWindow window = steady_window(frames, depth);
  return (end_of(window.to) - end_of(window.from)) / window.frames();
}

}  // namespace spillway::planner
