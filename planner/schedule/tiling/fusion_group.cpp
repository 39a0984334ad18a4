#include "planner/schedule/tiling/fusion_group.h"

#include <numeric>

namespace spillway::planner {
namespace {

// Notes one more reader of an operand. An axis follows the space only if all its readers agree on
// which axis of the space it follows.
void add_demand(FusionGroup::Operand& operand, const Footprint& footprint,
                const FusionGroup::Operand& reader, bool is_first) {
  const Box region = region_needed(footprint, operand.shape, reader.needed);
  if (is_first || volume(operand.needed) == 0) {
    operand.needed = region;
  } else if (volume(region) > 0) {
    operand.needed = hull(operand.needed, region);
  }
  for (std::size_t axis = 0; axis < footprint.size(); ++axis) {
    const AxisMap& map = footprint[axis];
    const bool follows = map.output_axis != no_axis && map.step > 0;
    const int driver = follows ? reader.drivers[map.output_axis] : no_axis;
    operand.drivers[axis] = is_first || operand.drivers[axis] == driver ? driver : no_axis;
  }
}

// A loop may cut only one axis of an operand, so only the first that follows it stays cut.
void drop_repeated_drivers(FusionGroup::Operand& operand) {
  for (int axis = 0; axis < size_of(operand.drivers); ++axis) {
    if (operand.axis_along(operand.drivers[axis]) != axis) {
      operand.drivers[axis] = no_axis;
    }
  }
}

}  // namespace

int FusionGroup::Operand::axis_along(int space_axis) const {
  const auto found = std::find(drivers.begin(), drivers.end(), space_axis);
  return found == drivers.end() ? no_axis : static_cast<int>(found - drivers.begin());
}

FusionGroup::FusionGroup(const Graph& graph, std::span<const OperatorId> operators,
                         const std::function<bool(TensorId)>& is_exported)
    : graph_{graph} {
  for (const OperatorId id : operators) {
    const Operator& op = graph.operators[id];
    Member member{.op = id};
    for (std::size_t i = 0; i < op.inputs.size(); ++i) {
      member.edges.push_back({add_input(op.inputs[i]), op.rules.inputs[i]});
    }
    if (id == operators.back()) {
      add_space(member);
    } else {
      ensure(op.outputs.size() == 1, "only the last operator of a group may have several outputs");
      member.result =
          add_operand(op.outputs.front(), Operand::Role::intermediate, size_of(members_));
    }
    members_.push_back(std::move(member));
  }
  for (Operand& operand : operands_) {
    operand.is_exported = operand.is_made_here() && is_exported(operand.tensor);
  }
  trace_back();
  mark_feeders();
}

void FusionGroup::set_softmax_form(SoftmaxForm form) {
  if (form != softmax_form_) {
    ensure(softmax_ != none, "the group has no softmax to split");
    softmax_form_ = form;
    trace_back();
  }
}

std::optional<int> FusionGroup::root_input_of(int operand) const {
  const auto inputs = std::span{members_.back().edges}.first(root().inputs.size());
  const auto found = std::ranges::find(inputs, operand, &Edge::operand);
  return found == inputs.end() ? std::nullopt
                               : std::optional{static_cast<int>(found - inputs.begin())};
}

bool FusionGroup::normalises() const {
  return summed_axis_ != no_axis && !root().rules.accumulation->shared_axes.empty();
}

int FusionGroup::add_operand(TensorId tensor, Operand::Role role, int producer) {
  const Shape& shape = graph_.tensors[tensor].shape;
  operands_.push_back({.role = role,
                       .tensor = tensor,
                       .producer = producer,
                       .element_bits = bits_of(graph_.tensors[tensor].type),
                       .shape = shape,
                       .drivers = std::vector<int>(shape.size(), no_axis)});
  return size_of(operands_) - 1;
}

int FusionGroup::add_input(TensorId tensor) {
  const auto known = std::ranges::find(operands_, tensor, &Operand::tensor);
  return known != operands_.end() ? static_cast<int>(known - operands_.begin())
                                  : add_operand(tensor, Operand::Role::input, none);
}

void FusionGroup::add_space(Member& root) {
  const Operator& op = graph_.operators[root.op];
  for (std::size_t i = 0; i < op.outputs.size(); ++i) {
    root.edges.push_back({add_operand(op.outputs[i], Operand::Role::output, size_of(members_)),
                          op.rules.outputs[i]});
  }
  root.result = add_operand(op.outputs.front(), Operand::Role::space, size_of(members_));
  Operand& space = operands_.back();
  if (const std::optional<Accumulation>& accumulation = op.rules.accumulation) {
    summed_axis_ =
        accumulation->shared_axes.empty() ? size_of(space.shape) : accumulation->cut_axis(0);
    if (accumulation->shared_axes.empty()) {
      space.shape.push_back(accumulation->extent);
      for (int i = 0; i < size_of(accumulation->cut_axes); ++i) {
        root.edges[i].footprint[accumulation->cut_axes[i]] = same_as(summed_axis_);
      }
    }
  }
  space.needed = whole(space.shape);
  space.drivers.resize(space.shape.size());
  std::iota(space.drivers.begin(), space.drivers.end(), 0);
}

// This goes from the root to the first member, so all the readers of a result come before its
// maker.
void FusionGroup::trace_back() {
  std::vector<bool> is_read(operands_.size());
  for (auto member = members_.rbegin(); member != members_.rend(); ++member) {
    Operand& result = operands_[member->result];
    if (result.role == Operand::Role::intermediate) {
      ensure(is_read[member->result], "an operator of a group does not lead to its last one");
      result.needed = whole(result.shape);
      if (softmax_ == none && is_summed_softmax(result.producer)) {
        softmax_ = result.producer;
      }
      // A softmax that is split can be cut along its rows, which are its only other axis.
      const bool is_split = splits_softmax() && result.producer == softmax_;
      for (int axis = 0; axis < size_of(result.shape) && !is_split; ++axis) {
        if (!contains(graph_.operators[member->op].rules.splittable_axes, axis)) {
          result.drivers[axis] = no_axis;
        }
      }
      drop_repeated_drivers(result);
    }
    for (const Edge& edge : member->edges) {
      add_demand(operands_[edge.operand], edge.footprint, result, !is_read[edge.operand]);
      is_read[edge.operand] = true;
    }
  }
  for (Operand& operand : operands_) {
    drop_repeated_drivers(operand);
  }
}

// Each part of the root's sum must need just the same block of the softmax's rows, through whatever
// lies between the two. The later members have been traced by now.
bool FusionGroup::is_summed_softmax(int member) const {
  const std::optional<Accumulation>& rows =
      graph_.operators[members_[member].op].rules.accumulation;
  if (!rows || !rows->defers_division || summed_axis_ == no_axis || normalises() ||
      operands_[members_[member].result].axis_along(summed_axis_) != rows->cut_axis(0)) {
    return false;
  }
  std::vector<bool> comes_after(operands_.size());
  comes_after[members_[member].result] = true;
  for (const Member& later : std::span{members_}.subspan(member + 1)) {
    for (const Edge& edge : later.edges) {
      if (!comes_after[edge.operand]) {
        continue;
      }
      const Operand& operand = operands_[edge.operand];
      const int axis = operand.axis_along(summed_axis_);
      if (axis == no_axis || operand.shape[axis] != space().shape[summed_axis_] ||
          edge.footprint[axis] != same_as(edge.footprint[axis].output_axis)) {
        return false;
      }
      comes_after[later.result] = true;
    }
  }
  return true;
}

void FusionGroup::mark_feeders() {
  for (int member = softmax_; member >= 0; --member) {
    if (member == softmax_ || operands_[members_[member].result].feeds_softmax) {
      for (const Edge& edge : members_[member].edges) {
        operands_[edge.operand].feeds_softmax = true;
      }
    }
  }
}

}  // namespace spillway::planner
