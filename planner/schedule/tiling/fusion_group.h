// Describes a fusion group: consecutive operators that all lead to the last one, the root, and that
// can therefore run depth first.
//
// The group's iteration space is the root's output, with one more axis if the root can sum a part
// at a time. Loops cut up that space. The group composes its operators' footprints backwards from
// the root, to find which axis of each tensor moves with each axis of the space.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "planner/schedule/schedule.h"
#include "workloads/graph/graph.h"

namespace spillway::planner {

class FusionGroup {
 public:
  static constexpr int none = -1;

  // One use of an operand by a member.
  struct Edge {
    int operand = 0;
    Footprint footprint;  // It maps a region of the member's `result` to one of the operand.
  };

  // One operator of the group.
  struct Member {
    OperatorId op = 0;
    int result = 0;           // The operand that it makes. For the root, this is the space.
    std::vector<Edge> edges;  // Its inputs in order, followed for the root by its outputs.
  };

  // A tensor that the group touches, or the iteration space.
  struct Operand {
    enum class Role { input, intermediate, output, space };

    Role role = Role::input;
    TensorId tensor = 0;
    int producer = none;         // The member that makes it.
    bool is_exported = false;    // It is made here, and needed after the group.
    bool feeds_softmax = false;  // The group's `softmax` is made from it, directly or not.

    int element_bits = 8;
    Shape shape;
    Box needed;  // The region that the whole group needs.
    // For each axis, the axis of the space that its range follows, or `no_axis` if it stays put.
    std::vector<int> drivers;

    // Such an operand is made in full, even where a stride passes over it, because a plan does all
    // of a model's work.
    [[nodiscard]] bool is_made_here() const {
      return role == Role::intermediate || role == Role::output;
    }
    [[nodiscard]] bool crosses_boundary() const { return role == Role::input || is_exported; }
    // The axis that follows this axis of the space, or `no_axis`.
    [[nodiscard]] int axis_along(int space_axis) const;
  };

  // `is_exported` says whether a tensor is needed after these operators.
  FusionGroup(const Graph& graph, std::span<const OperatorId> operators,
              const std::function<bool(TensorId)>& is_exported);

  // Each operand comes after all those that it is made from, and the space comes last.
  [[nodiscard]] const std::vector<Operand>& operands() const { return operands_; }
  [[nodiscard]] const std::vector<Member>& members() const { return members_; }
  [[nodiscard]] const Operand& space() const { return operands_.back(); }
  [[nodiscard]] int space_index() const { return size_of(operands_) - 1; }
  [[nodiscard]] const Tensor& tensor_of(int operand) const {
    return graph_.tensors[operands_[operand].tensor];
  }
  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] const Operator& root() const { return graph_.operators[members_.back().op]; }

  // The axis of the space along which the root accumulates, or `no_axis`.
  [[nodiscard]] int summed_axis() const { return summed_axis_; }
  // Whether the root is a normalisation, such as softmax. A loop along its summed axis runs twice:
  // first to gather statistics, and then to apply them.
  [[nodiscard]] bool normalises() const;

  // The member that is a softmax whose rows the root sums over, as in attention, or `none`.
  [[nodiscard]] int softmax() const { return softmax_; }
  [[nodiscard]] SoftmaxForm softmax_form() const { return softmax_form_; }
  [[nodiscard]] bool splits_softmax() const { return softmax_form_ != SoftmaxForm::whole_rows; }
  // A group starts with whole rows. In any other form, the softmax and what feeds it follow the
  // summed axis too. `why_not_in_form` says whether the group can take a form.
  void set_softmax_form(SoftmaxForm form);

  // The position of an operand among the root's inputs, if it is one of them.
  [[nodiscard]] std::optional<int> root_input_of(int operand) const;

 private:
  int add_operand(TensorId tensor, Operand::Role role, int producer);
  int add_input(TensorId tensor);
  void add_space(Member& root);
  void trace_back();
  [[nodiscard]] bool is_summed_softmax(int member) const;
  void mark_feeders();

  const Graph& graph_;
  std::vector<Operand> operands_;
  std::vector<Member> members_;
  int summed_axis_ = no_axis;
  int softmax_ = none;
  SoftmaxForm softmax_form_ = SoftmaxForm::whole_rows;
};

}  // namespace spillway::planner
