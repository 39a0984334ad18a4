#include "planner/schedule/tiling/softmax_forms.h"

#include "workloads/graph/analyses/online_softmax.h"

namespace spillway::planner {
namespace {

int count_uses(const FusionGroup& group, int operand) {
  int uses = 0;
  for (const FusionGroup::Member& member : group.members()) {
    uses +=
        static_cast<int>(std::ranges::count(member.edges, operand, &FusionGroup::Edge::operand));
  }
  return uses;
}

}  // namespace

std::optional<std::string> why_not_in_form(const FusionGroup& group, SoftmaxForm form) {
  if (form == SoftmaxForm::whole_rows) {
    return std::nullopt;
  }
  if (group.softmax() == FusionGroup::none) {
    return fmt::format("it has no softmax whose rows {} sums over", describe(group.root()));
  }
  if (form == SoftmaxForm::two_passes) {
    return std::nullopt;
  }
  const Graph& graph = group.graph();
  const FusionGroup::Member& softmax = group.members()[group.softmax()];
  if (std::optional<std::string> reason = why_not_online(graph, graph.operators[softmax.op])) {
    return reason;
  }
  // The softmax's true output never exists, so nothing else can have it.
  const std::optional<int> input = group.root_input_of(softmax.result);
  if (!input || count_uses(group, softmax.result) > 1 ||
      group.operands()[softmax.result].is_exported) {
    return fmt::format("'{}' must have no home, and {} must be its only reader",
                       group.tensor_of(softmax.result).name, describe(group.root()));
  }
  return why_not_rescaled(graph, group.root(), *input);
}

bool needs_core(const Operator& op, bool is_root, SoftmaxForm form) {
  return is_root ? form == SoftmaxForm::online
                 : form != SoftmaxForm::whole_rows && op.rules.accumulation &&
                       op.rules.accumulation->defers_division;
}

}  // namespace spillway::planner
