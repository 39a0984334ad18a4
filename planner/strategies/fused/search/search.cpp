// The search chooses the stages of a schedule by dynamic programming over the cuts of a fixed order
// of operators (optimal partitioning of a sequence), with a beam of states at each cut.
//
// A state is a cut, the pool of each tensor that is live there, and the MACs recomputed so far.
// With `+` as the `Goal` defines it, the recurrence is
//
//   best(end, pools) = min over begin, earlier pools and tilings of
//                      best(begin, earlier pools) + stage(begin, end, placement, tiling)
//
// For each cut `end`, from the first to the last:
//  1. Grow a fusion group backwards from `end`, an operator at a time.
//  2. Pair each state at the group's start with each choice of pools for the group's results, and
//     drop the pairs whose bound cannot improve on the frontier at `end`.
//  3. Search the group's tilings once for all the remaining pairs, and add the results to that
//     frontier. Aliases and direct steps are stages of their own, and have no tilings.
//  4. Thin the frontier out to the beam's width.
// The best state at the last cut is then traced back. The beam and the pruning make this a
// heuristic.
#include "planner/schedule/engine_choice.h"
#include "planner/schedule/layout/residency.h"
#include "planner/strategies/fused/search/goal.h"
#include "planner/strategies/fused/search/liveness.h"

namespace spillway::planner::fused {
namespace {

std::optional<PoolKind> pool_of(const LiveTensors& live, TensorId tensor) {
  return std::ranges::find(live, tensor, &LiveTensor::tensor)->pool;
}

// A partial schedule, and a pool for each tensor that the next stage makes for later.
struct Extension {
  const PartialSchedule* from = nullptr;
  LiveTensors made;
  LiveTensors after;  // The tensors that are live after the stage.
  std::optional<TensorId> overwritten;
  StageStart start;
  double score_to_beat = 0;
  int placement = 0;
};

// Whether the group has attention's softmax, but not yet the product that makes the scores. Only
// with that product does it save the scores' traffic, however many masks and scales lie between.
bool lacks_its_scores(const FusionGroup& group) {
  return group.softmax() != FusionGroup::none &&
         std::ranges::none_of(group.members(), [&group](const FusionGroup::Member& member) {
           return group.operands()[member.result].feeds_softmax &&
                  macs_of(group.graph(), group.graph().operators[member.op]) > 0;
         });
}

// What came of trying one fusion group.
enum class GroupOutcome { skipped, helped, in_vain, too_large };

class Search {
 public:
  Search(const Order& order, CostModel& costs, const SearchLimits& limits, Goal& goal,
         const std::vector<double>& reload_scores)
      : order_{order},
        costs_{costs},
        limits_{limits},
        goal_{goal},
        frontiers_(order.size() + 1, Frontier{reload_scores}) {}

  std::optional<ScheduleCandidate> run() {
    LiveTensors inputs;
    for (const TensorId id : graph_.inputs) {
      inputs.push_back(
          {id, id, costs_.is_streamed(id) ? std::nullopt : std::optional{costs_.io_pool()}});
    }
    if (!fits_slow_pool(inputs)) {
      return std::nullopt;
    }
    frontiers_.front().add({.live = inputs, .made = inputs});
    for (int end = 1; end <= size_of(order_); ++end) {
      const OperatorId op = order_[end - 1];
      fast_ = limits_.fast_for(op);
      add_alias(end - 1);
      if (const std::optional<Step>& direct = costs_.profile(op).direct_step) {
        add_direct(end - 1, *direct,
                   0);  // All schedules have this step, so its cost can be left out.
      } else {
        add_groups(end);
        add_direct_gather(end - 1);
      }
      frontiers_[end].thin_out(graph_);
    }
    const std::vector<PartialSchedule>& complete = frontiers_.back().partials();
    if (complete.empty()) {
      return std::nullopt;
    }
    return trace_back(*std::ranges::min_element(complete, {}, &PartialSchedule::score));
  }

 private:
  [[nodiscard]] bool fits_slow_pool(const LiveTensors& live) const {
    return !platform_.has_pool(PoolKind::slow) ||
           bytes_in(graph_, live, PoolKind::slow, platform_.pool(PoolKind::slow).alignment) <=
               limits_.slow;
  }

  [[nodiscard]] Bytes resident(const LiveTensors& live) const {
    return state_size_ + bytes_in(graph_, live, PoolKind::fast, alignment_);
  }

  // A view may share its input's buffer, which costs nothing.
  void add_alias(int position) {
    const Operator& op = graph_.operators[order_[position]];
    if (!op.is_view) {
      return;
    }
    Frontier& next = frontiers_[position + 1];
    for (const PartialSchedule& from : frontiers_[position].partials()) {
      LiveTensor view = *std::ranges::find(from.live, op.inputs.front(), &LiveTensor::tensor);
      view.tensor = op.outputs.front();
      LiveTensors live = from.live;
      live.push_back(view);
      live = liveness_.still_live(std::move(live), position + 1);
      if ((!liveness_.is_model_output(view.tensor) || view.pool == costs_.io_pool()) &&
          from.score < next.score_to_beat(live, from.extra_macs)) {
        next.add({.live = std::move(live),
                  .score = from.score,
                  .extra_macs = from.extra_macs,
                  .before = &from,
                  .stage = Stage{{alias_step(graph_, platform_, order_[position])}},
                  .in_fast_pool = resident(from.live)});
      }
    }
  }

  // A direct step runs whole, with all its activations in the slow pool. A view needs no such step,
  // since it can be an alias there.
  void add_direct(int position, const Step& step, double objective_value) {
    const Operator& op = graph_.operators[step.op];
    for (const PartialSchedule& from : frontiers_[position].partials()) {
      Extension extension{&from, liveness_.pool_choices(position, position + 1).front(), from.live};
      extension.after.insert(extension.after.end(), extension.made.begin(), extension.made.end());
      const auto is_in_reach = [&](TensorId id) {
        return graph_.tensors[id].role != TensorRole::activation ||
               pool_of(from.live, id) == PoolKind::slow;
      };
      const auto is_fast = [](const LiveTensor& made) { return made.pool == PoolKind::fast; };
      if (!op.is_view && std::ranges::all_of(op.inputs, is_in_reach) &&
          std::ranges::none_of(extension.made, is_fast) && fits_slow_pool(extension.after)) {
        extension.after = liveness_.still_live(std::move(extension.after), position + 1);
        extension.start = {from.score, resident(from.live)};
        extend(extension,
               {.score = goal_.direct_score(extension.start, objective_value), .stage = {{step}}},
               frontiers_[position + 1]);
      }
    }
  }

  void add_direct_gather(int position) {
    const OperatorId op = order_[position];
    if (const std::optional<Step> step = direct_gather_step(graph_, platform_, op)) {
      const Command all{.kind = CommandKind::compute,
                        .op = op,
                        .region = graph_.whole_output(graph_.operators[op])};
      const Cost cost =
          command_cost(graph_, platform_, all, {step->engine_set, true}, PoolKind::slow);
      add_direct(position, *step, costs_.objective_value(cost));
    }
  }

  // Tries longer and longer groups that end at this cut.
  void add_groups(int end) {
    // The search gives up after this many groups in a row have not helped. The number was chosen by
    // hand; a larger one can find a long group that pays only when complete, but takes longer.
    constexpr int patience = 5;
    int in_vain = 0;
    for (int begin = end - 1;
         begin >= std::max(end - limits_.max_group_size, 0) && in_vain < patience &&
         liveness_.may_lead_group(begin, end) && limits_.may_fuse(order_[begin], order_[end - 1]);
         --begin) {
      const GroupOutcome outcome = add_group(begin, end);
      if (outcome == GroupOutcome::too_large) {
        return;
      }
      if (outcome != GroupOutcome::skipped) {
        in_vain = outcome == GroupOutcome::helped ? 0 : in_vain + 1;
      }
    }
  }

  GroupOutcome add_group(int begin, int end) {
    std::vector<Extension> extensions = extensions_of(begin, end);
    if (extensions.empty()) {
      return GroupOutcome::skipped;
    }
    const FusionGroup group{
        graph_, std::span{order_}.subspan(begin, end - begin), [&](TensorId id) {
          return liveness_.is_live_at(id, end) && graph_.tensors[id].role == TensorRole::activation;
        }};
    std::vector<Placement> placements;
    for (Extension& extension : extensions) {
      extension.placement = merge_into(placements, placement_of(group, extension));
    }
    const std::optional<Bytes> min_size = choose_stages(group, costs_, goal_, placements);
    GroupOutcome outcome = min_size > fast_          ? GroupOutcome::too_large
                           : lacks_its_scores(group) ? GroupOutcome::skipped
                                                     : GroupOutcome::in_vain;
    for (const Extension& extension : extensions) {
      for (const StageChoice& choice : placements[extension.placement].choices) {
        outcome = extend(extension, choice, frontiers_[end]) ? GroupOutcome::helped : outcome;
      }
    }
    return outcome;
  }

  // The extensions through this group that fit the pools, and whose bound is not yet beaten.
  std::vector<Extension> extensions_of(int begin, int end) {
    std::vector<Extension> extensions;
    if (frontiers_[begin].partials().empty()) {
      return extensions;
    }
    for (const LiveTensors& made : liveness_.pool_choices(begin, end)) {
      for (const PartialSchedule& from : frontiers_[begin].partials()) {
        LiveTensors live = from.live;
        live.insert(live.end(), made.begin(), made.end());
        const auto overwritten = liveness_.overwritable(from.live, made, begin, end);
        StageStart start{from.score, resident(live)};
        if (overwritten) {
          start.resident -= round_up(graph_.tensors[*overwritten].bytes(), alignment_);
        }
        if (start.resident > fast_ || !fits_slow_pool(live)) {
          continue;
        }
        live = liveness_.still_live(std::move(live), end);
        const double to_beat = frontiers_[end].score_to_beat(live, from.extra_macs);
        if (goal_.min_score(start, std::span{order_}.subspan(begin, end - begin), made) < to_beat) {
          extensions.push_back({&from, made, std::move(live), overwritten, start, to_beat});
        }
      }
    }
    return extensions;
  }

  [[nodiscard]] Placement placement_of(const FusionGroup& group, const Extension& extension) const {
    Placement placement{.spilled = SpilledOperands(group.operands().size()),
                        .free = fast_ - extension.start.resident,
                        .is_in_place = extension.overwritten.has_value(),
                        .good_enough = goal_.good_enough(extension.start),
                        .max_score = extension.score_to_beat - goal_.base_score(extension.start)};
    for (int index = 0; index < group.space_index(); ++index) {
      const FusionGroup::Operand& operand = group.operands()[index];
      if (operand.crosses_boundary() && group.tensor_of(index).role == TensorRole::activation) {
        const LiveTensors& known = operand.is_made_here() ? extension.made : extension.from->live;
        placement.spilled[index] = pool_of(known, operand.tensor) != PoolKind::fast ? 1 : 0;
      }
    }
    return placement;
  }

  // Adds the extended schedule to the frontier unless it is dominated, and returns whether it did.
  bool extend(const Extension& extension, const StageChoice& choice, Frontier& frontier) const {
    const double score = goal_.base_score(extension.start) + choice.score;
    const double extra_macs = extension.from->extra_macs + choice.extra_macs;
    if (extra_macs > costs_.max_extra_macs().value_or(0) ||
        score >= frontier.score_to_beat(extension.after, extra_macs)) {
      return false;
    }
    PartialSchedule partial{.live = extension.after,
                            .score = score,
                            .extra_macs = extra_macs,
                            .before = extension.from,
                            .stage = choice.stage,
                            .made = extension.made,
                            .in_fast_pool = extension.start.resident + choice.size};
    partial.stage.steps.back().overwrites = extension.overwritten;
    frontier.add(std::move(partial));
    return true;
  }

  [[nodiscard]] ScheduleCandidate trace_back(const PartialSchedule& last) const {
    ScheduleCandidate candidate{.score = last.score};
    Schedule& schedule = candidate.schedule;
    schedule.pools.resize(graph_.tensors.size());
    schedule.packs_weights = costs_.options().compress;
    schedule.fast_io = costs_.options().fast_io;
    for (const PartialSchedule* partial = &last; partial != nullptr; partial = partial->before) {
      for (const LiveTensor& made : partial->made) {
        schedule.pools[made.tensor] = made.pool;
      }
      if (partial->before != nullptr) {
        schedule.stages.push_back(partial->stage);
        candidate.live.push_back(partial->in_fast_pool);
        candidate.scores.push_back(partial->score - partial->before->score);
      }
    }
    std::ranges::reverse(schedule.stages);
    std::ranges::reverse(candidate.live);
    std::ranges::reverse(candidate.scores);
    return candidate;
  }

  const Order& order_;
  CostModel& costs_;
  SearchLimits limits_;
  Bytes fast_;  // The limit for the stages that end at the present cut.
  Goal& goal_;
  std::vector<Frontier> frontiers_;  // By cut.
  const Graph& graph_ = costs_.graph();
  const Platform& platform_ = costs_.platform();
  Liveness liveness_{order_, costs_};
  Bytes alignment_ = platform_.pool(PoolKind::fast).alignment;
  Bytes state_size_ = state_size(graph_, alignment_);
};

}  // namespace

std::optional<ScheduleCandidate> search(const Order& order, CostModel& costs,
                                        const SearchLimits& limits, Goal& goal,
                                        const std::vector<double>& reload_scores) {
  return Search{order, costs, limits, goal, reload_scores}.run();
}

}  // namespace spillway::planner::fused
