#include "planner/schedule/lowering/sequencer.h"

#include <algorithm>
#include <utility>

#include "planner/plan/facts.h"

namespace spillway::planner {

Sequencer::Sequencer(const Graph& graph, const Schedule& schedule, const Plan& plan)
    : graph_{graph}, plan_{plan}, operators_(graph.operators.size()) {
  if (schedule.overlaps) {
    order_.emplace(graph, moments_of(schedule));
    served_ = operators_served(plan);
    note_moments(schedule);
  }
}

// An alias moves no data, so it is on no chain. If it were, a reshape in the NPU's branch would tie
// that branch to the core's.
void Sequencer::note_moments(const Schedule& schedule) {
  for (const Stage& stage : schedule.stages) {
    for (const Step& step : stage.steps) {
      if (!stage.depth_first || &step == &stage.steps.front()) {
        moments_.push_back({.engine = step.engine_set.engines.front(),
                            .is_barrier = step.is_barrier,
                            .is_serial = !has_parallel_steps(graph_, stage)});
      }
      operators_[step.op] = {size_of(moments_) - 1, engines_of(Moment{&step, 1})};
      for (const int engine : operators_[step.op].chains) {
        chain_ends_.resize(std::max(chain_count(), engine + 1), none);
      }
    }
  }
}

std::span<const int> Sequencer::chains_of(CommandId id) const {
  const Command& command = plan_.commands[id];
  return command.is_transfer() ? std::span<const int>{} : operators_[command.op].chains;
}

void Sequencer::add_operator(CommandId id, std::vector<CommandId>& waits) {
  if (order_) {
    const Operator& op = graph_.operators[plan_.commands[id].op];
    OfMoment& moment = moments_[operators_[plan_.commands[id].op].moment];
    if (moment.is_barrier && moment.last == none) {
      before_barrier_ = chain_ends_;
    }
    waits.insert(waits.end(), before_barrier_.begin(), before_barrier_.end());
    waits.push_back(moment.is_serial ? moment.last : none);
    moment.last = id;
    // An alias touches no bytes, so nothing else would keep it after the operator that it views.
    if (chains_of(id).empty() && last_writers_.contains(op.inputs.front())) {
      waits.push_back(last_writers_.at(op.inputs.front()));
    }
    for (const TensorId output : op.outputs) {
      last_writers_[output] = id;
    }
  }
  for (const int chain : chains_of(id)) {
    waits.push_back(std::exchange(chain_ends_[chain], id));
  }
}

// Branches that run at once each fetch their own weights in order, and do not wait for each
// other's.
void Sequencer::add_fetch(CommandId id, PoolKind from, std::vector<CommandId>& waits) {
  if (!order_) {
    waits.push_back(std::exchange(last_fetch_[from], id).value_or(none));
    return;
  }
  const int moment = operators_[served_[id]].moment;
  const auto [last, is_first] =
      last_fetches_[from][moments_[moment].engine].try_emplace(moment, none);
  if (is_first) {
    follow_earlier_fetches(moment, from, waits);
  }
  waits.push_back(std::exchange(last->second, id));
}

void Sequencer::follow_earlier_fetches(int moment, PoolKind from,
                                       std::vector<CommandId>& waits) const {
  for (const auto& [engine, fetches] : last_fetches_[from]) {
    const auto latest = std::find_if(fetches.rbegin(), fetches.rend(), [&](const auto& fetch) {
      return order_.value().precedes(fetch.first, moment);
    });
    waits.push_back(latest != fetches.rend() ? latest->second : none);
  }
}

}  // namespace spillway::planner
