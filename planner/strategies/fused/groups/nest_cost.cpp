// A nest's time comes from an analytical model of a software pipeline, whose steps are the tiles of
// the innermost loop:
//
//   time = waited + outside + steady * (1 - 1 / tiles) + unoverlapped / tiles
//
// `waited` is the transfers that nothing can hide, and `outside` is the computing outside that
// loop. `steady` is the time that the loop would take if the slowest of computing, copying and any
// one buffer's turn always set the pace. `unoverlapped` is its computing and copying one after the
// other, which is how the first and the last tile behave.
#include "planner/strategies/fused/groups/nest_cost.h"

namespace spillway::planner::fused {
namespace {

// Transfers that are under way at the same point of a stage.
struct Transfers {
  Cost weights;
  Cost loads;
  Cost stores;
  double longest = 0;  // One activation's copies cannot overlap each other, and take this long.

  void add(const BoundaryOperand& operand, const Cost& cost) {
    (operand.is_weights ? weights : operand.is_loaded ? loads : stores).add(cost);
    longest = std::max(longest, operand.is_weights ? 0 : cost.seconds);
  }

  // Weights and activations move side by side if they have channels and buses of their own.
  [[nodiscard]] double overlapped(const CopyEngines& engines) const {
    const double activations = loads.seconds + stores.seconds;
    const double on_one_engine =
        activations + (engines.weights == engines.activations ? weights.seconds : 0);
    return std::max({weights.seconds, longest, on_one_engine / engines.channels,
                     loads.on_bus + stores.on_bus + (engines.share_a_bus ? weights.on_bus : 0)});
  }

  // Within a single tile, the stores can only follow the loads.
  [[nodiscard]] double loads_then_stores(const CopyEngines& engines) const {
    return Transfers{weights, loads, {}, std::min(longest, loads.seconds)}.overlapped(engines) +
           stores.seconds;
  }
};

// A softmax that is split needs kernels that few runtimes have, so it should not win by less than
// the estimates' error. Its handicap of 1% was chosen by hand.
double handicap_of(const FusionGroup& group) {
  return group.splits_softmax() ? 1.01 : 1;
}

// Calls `action` with each combination of the typical sizes along the outermost `levels` loops.
template <class Action>
void combine_sizes(const LoopNest& nest, int operand, int levels, double count, Shape& piece,
                   const Action& action) {
  while (levels > 0 && nest.tilings()[levels - 1]->usage[operand].axis == no_axis) {
    --levels;
  }
  if (levels == 0) {
    action(piece, count);
    return;
  }
  const AxisTiling::Usage& usage = nest.tilings()[levels - 1]->usage[operand];
  for (const AxisTiling::Size& size : usage.sizes) {
    if (size.count > 0) {
      piece[usage.axis] = size.size;
      combine_sizes(nest, operand, levels - 1, count * static_cast<double>(size.count), piece,
                    action);
    }
  }
}

}  // namespace

NestCost::NestCost(GroupProfile& profile, const NestSize& size)
    : profile_{profile}, size_{size}, nest_{size.nest()}, costs_{profile.costs} {
  for (int member = 0; member < size_of(profile.group.members()); ++member) {
    add_member(member);
  }
  const std::array<bool, 2> for_weights = is_free_to_copy(costs_.copy_engines().weights);
  const std::array<bool, 2> for_activations = is_free_to_copy(costs_.copy_engines().activations);
  for (BoundaryOperand& one : profile.boundary) {
    Copies copies{copy_cost(one), size.window_of(size_of(copies_))};
    if (nest_.follows_innermost(one.operand)) {
      copies.double_buffered_size = nest_.window(one.operand, true).total(profile.alignment);
      copies.can_hide = one.is_weights ? for_weights : for_activations;
    }
    copies_.push_back(copies);
  }
  discount_cached_weights();
}

// Calls `action` with the extents of each typical piece of an operand, and how many there are.
template <class Action>
void NestCost::for_each_piece_size(int operand, int levels, int64_t repeats, const Action& action) {
  const Box& needed = profile_.group.operands()[operand].needed;
  piece_.resize(needed.size());
  std::ranges::transform(needed, piece_.begin(), &Range::size);
  combine_sizes(nest_, operand, levels, static_cast<double>(repeats), piece_, action);
}

// Adds up a member's tiles under each of its assignments, and picks the cheapest assignment.
void NestCost::add_member(int index) {
  const FusionGroup& group = profile_.group;
  const FusionGroup::Member& member = group.members()[index];
  AssignmentCosts all(profile_.assignments(index).size());
  const bool is_root = &member == &group.members().back();
  const bool is_online = group.softmax_form() == SoftmaxForm::online;
  const std::optional<int> online_input =
      is_root && is_online ? group.root_input_of(group.members()[group.softmax()].result)
                           : std::nullopt;
  const auto add = [&](CommandKind kind, int levels, int64_t repeats) {
    for_each_piece_size(member.result, levels, repeats, [&](const Shape& piece, double count) {
      const std::span<const Cost> each = costs_.of_tile(member.op, kind, piece, online_input);
      for (std::size_t i = 0; i < all.size(); ++i) {
        all[i].add(each[i], count);
      }
    });
  };
  const int levels = size_of(nest_.tilings());
  const bool accumulates = is_root && nest_.accumulates();
  if (accumulates) {
    add(CommandKind::finish, group.normalises() ? levels : levels - 1, 1);
  } else if (!group.splits_softmax() || index != group.softmax()) {
    add(CommandKind::compute, levels, nest_.repeats(member.result));
  } else if (is_online) {
    add(CommandKind::exponentiate, levels, nest_.repeats(member.result));
  } else {
    add(CommandKind::accumulate, levels, nest_.repeats(member.result));
    add(CommandKind::finish, levels, nest_.repeats(member.result));
  }
  const bool is_inside = accumulates ? group.normalises() : nest_.follows_innermost(member.result);
  const AssignmentCosts outside = is_inside ? AssignmentCosts{} : all;
  if (accumulates) {
    add(CommandKind::accumulate, levels, 1);
  }
  pick_assignments(index, all, outside);
}

// `outside` is the part of `all` that lies outside the innermost loop, and is empty if none does.
void NestCost::pick_assignments(int index, const AssignmentCosts& all,
                                const AssignmentCosts& outside) {
  const std::vector<Assignment>& assignments = profile_.assignments(index);
  for (const bool copies_weights : {false, true}) {
    int best = profile_.first_assignments[copies_weights][index];
    if (best < 0) {
      continue;
    }
    for (int i = best + 1;
         i < size_of(assignments) && assignments[i].reads_in_place != copies_weights; ++i) {
      if (costs_.objective_value(all[i]) < costs_.objective_value(all[best]) &&
          profile_.allows(index, assignments[i])) {
        best = i;
      }
    }
    const double seconds_outside = outside.empty() ? 0 : outside[best].seconds;
    Computing& computing = computing_[copies_weights];
    computing.cost.add(all[best]);
    computing.outside += seconds_outside;
    computing.assignments.push_back(best);
    computing.inside_before.push_back(computing.inside_before.back() + all[best].seconds -
                                      seconds_outside);
  }
}

Cost NestCost::copy_cost(BoundaryOperand& operand) {
  const bool is_whole = nest_.leaves_whole(operand.operand);
  if (is_whole && operand.whole_cost) {
    return *operand.whole_cost;
  }
  const TensorId tensor = profile_.group.operands()[operand.operand].tensor;
  const Direction direction = operand.is_loaded ? Direction::read : Direction::write;
  Cost cost;
  for_each_piece_size(operand.operand, size_of(nest_.tilings()),
                      operand.is_loaded ? nest_.repeats(operand.operand) : 1,
                      [&](const Shape& piece, double count) {
                        cost.add(costs_.of_transfer(tensor, direction, piece), count);
                      });
  // A halo that is computed twice is still stored only once.
  if (!operand.is_loaded) {
    cost.bytes = static_cast<double>(costs_.graph().tensors[tensor].bytes().count);
  }
  if (is_whole) {
    operand.whole_cost = cost;
  }
  return cost;
}

// Tiles are estimated with a cold cache. If the cache can hold the weights' current pieces, it
// fetches them only as often as a copy would, so the cost of the other fetches is taken off.
void NestCost::discount_cached_weights() {
  if (!profile_.can_run[0] || nest_.tilings().empty()) {
    return;
  }
  const Platform& platform = costs_.platform();
  const FusionGroup& group = profile_.group;
  Computing& in_place = computing_[0];
  const int engine = profile_.assignments(size_of(group.members()) - 1)[in_place.assignments.back()]
                         .engine_set.engines.front();
  const int memory = platform.pool(PoolKind::weights).memory;
  const std::optional<int> first = platform.cache_between(engine, memory);
  if (!first) {
    return;
  }
  const int cache = last_level(platform.caches, *first, memory);
  Bytes held;
  double fetched = 0;
  for (const BoundaryOperand& one : profile_.boundary) {
    if (one.is_weights) {
      held += weights_size_in_cache(group.graph(), platform, cache,
                                    group.operands()[one.operand].tensor,
                                    nest_.largest_piece(one.operand));
      fetched += static_cast<double>(nest_.bytes_in_pieces(one.operand).count);
    }
  }
  // Lines also collide, so only three quarters of the cache count. That share was chosen by hand.
  if (held * 4 <= platform.caches[cache].size * 3 && fetched < in_place.cost.bytes) {
    in_place.cost.add(cache_fill_cost(platform, engine, in_place.cost.bytes - fetched), -1);
  }
}

// For each value of `copies_weights`, whether the engine has no computing to do in this stage.
std::array<bool, 2> NestCost::is_free_to_copy(std::optional<int> engine) const {
  std::array<bool, 2> is_free = engine ? profile_.can_run : std::array{false, false};
  if (!engine || costs_.platform().engines[*engine].dma() != nullptr) {
    return is_free;
  }
  for (const bool copies_weights : {false, true}) {
    const SmallList<int>& chosen = computing_[copies_weights].assignments;
    for (int member = 0; is_free[copies_weights] && member < size_of(chosen); ++member) {
      is_free[copies_weights] =
          !contains(profile_.assignments(member)[chosen[member]].engine_set.engines, *engine);
    }
  }
  return is_free;
}

// A single buffer is either being copied or being used, so its copies and its users take turns.
// The other members still run during the copy. This returns the seconds of the slowest such cycle.
double NestCost::longest_turn(bool copies_weights, const SpilledOperands& spilled) const {
  const SmallList<double>& inside_before = computing_[copies_weights].inside_before;
  double longest = 0;
  for (int member = 0; member + 1 < size_of(inside_before); ++member) {
    Transfers own;
    int first = member;
    for (const int index : profile_.last_used_by[member]) {
      const BoundaryOperand& operand = profile_.boundary[index];
      if (copies_[index].can_hide[copies_weights] && operand.is_copied(copies_weights, spilled)) {
        own.add(operand, copies_[index].cost);
        first = std::min(first, operand.first_user);
      }
    }
    if (own.longest + own.weights.seconds > 0) {
      longest = std::max(longest, inside_before[member + 1] - inside_before[first] +
                                      own.overlapped(costs_.copy_engines()));
    }
  }
  return longest;
}

Bytes NestCost::size(Buffering buffering, const SpilledOperands& spilled) const {
  if (!buffering.is_double_buffered) {
    return size_.single_buffered(buffering.copies_weights, spilled);
  }
  Bytes size = size_.internal_size();
  for (std::size_t i = 0; i < copies_.size(); ++i) {
    if (profile_.boundary[i].is_copied(buffering.copies_weights, spilled)) {
      size += copies_[i].double_buffered_size;
    }
  }
  return size;
}

Cost NestCost::cost(Buffering buffering, const SpilledOperands& spilled) const {
  const bool copies_weights = buffering.copies_weights;
  const CopyEngines& engines = costs_.copy_engines();
  const Cost& computing = computing_[copies_weights].cost;
  Cost total = computing;
  Transfers waited;
  Transfers hidden;
  for (std::size_t i = 0; i < copies_.size(); ++i) {
    if (const BoundaryOperand& one = profile_.boundary[i]; one.is_copied(copies_weights, spilled)) {
      total.add(copies_[i].cost);
      (copies_[i].can_hide[copies_weights] ? hidden : waited).add(one, copies_[i].cost);
    }
  }

  const double one_tile =
      nest_.tilings().empty() ? 1 : 1 / static_cast<double>(nest_.tilings().back()->tiles);
  const double outside = std::min(computing_[copies_weights].outside, computing.seconds);
  const double inside = computing.seconds - outside;
  const double unoverlapped = inside + hidden.loads_then_stores(engines);
  // Weights that are read in place compete for their bus too.
  hidden.weights.on_bus += computing.on_bus * inside / std::max(computing.seconds, 1e-15);
  const double steady =
      std::max({inside, hidden.overlapped(engines),
                buffering.is_double_buffered ? 0 : longest_turn(copies_weights, spilled)});
  total.seconds = waited.loads_then_stores(engines) + outside + steady * (1 - one_tile) +
                  unoverlapped * one_tile + total.starting;
  total.seconds *= handicap_of(profile_.group);
  return total;
}

Cost NestCost::min_cost(const SpilledOperands& spilled) const {
  Transfers all;
  for (std::size_t i = 0; i < copies_.size(); ++i) {
    if (const BoundaryOperand& one = profile_.boundary[i]; one.is_copied(true, spilled)) {
      const Cost& cost = copies_[i].cost;
      (one.is_weights ? all.weights : all.loads).add({cost.on_bus, cost.on_bus, cost.bytes});
    }
  }
  Cost min = computing_[profile_.can_run[1]].cost;
  min.seconds = std::max(min.seconds - min.on_bus, all.overlapped(costs_.copy_engines()));
  min.seconds *= handicap_of(profile_.group);
  min.bytes = all.weights.bytes + all.loads.bytes;
  min.joules = std::min(min.joules, computing_[!profile_.can_run[0]].cost.joules);
  return min;
}

Stage NestCost::stage(Buffering buffering) const {
  const SmallList<int>& assignments = computing_[buffering.copies_weights].assignments;
  return size_.stage(buffering, {assignments.data(), assignments.size()});
}

}  // namespace spillway::planner::fused
