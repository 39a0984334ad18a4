#include "planner/firmware/layers/rewrites/rewrites.h"

#include "planner/firmware/layers/rewrites/additions.h"
#include "workloads/graph/attribute_keys.h"
#include "workloads/passes/passes.h"

namespace spillway::firmware {

void separate_rounded_activations(Graph& graph) {
  std::vector<Operator> operators;
  for (const Operator& fused : graph.operators) {
    Operator& op = operators.emplace_back(fused);
    // The scale that was rounded to, and its limits less its zero point.
    const Values grid = op.attributes.get(attr::rounds_to);
    const TensorId output = op.outputs.front();
    if (grid.empty() || grid[2] - grid[1] != 255 || graph.tensors[output].is_stand_in ||
        macs_of(graph, op) == 0 || has_layer(graph, op)) {
      continue;
    }
    const TensorId between = add_twin(graph, output, DataType::int8,
                                      {{grid[0]}, {-128 - static_cast<int64_t>(grid[1])}});
    op.outputs.front() = between;
    op.activation.clear();
    op.attributes.set(attr::rounds_to, Values{});
    op.attributes.set(attr::range, Values{});
    operators.push_back(
        fused.activation == "relu"
            ? elementwise_operator(graph, "relu", {between}, output, {})
            : elementwise_operator(graph, "clip", {between}, output,
                                   {{attr::range, fused.attributes.get(attr::range)}}));
  }
  graph.operators = std::move(operators);
}

void rewrite_for_kernels(Graph& graph) {
  const std::size_t operators = graph.operators.size();
  const int made_signed = make_tensors_signed(graph);
  if (made_signed > 0) {
    graph.notices.emplace_back(
        "the kernels are for int8, so uint8 tensors are stored that way, with zero points 128 "
        "lower; the model's own inputs and outputs keep their types");
  }
  if (const Bytes added = widen_float_constants(graph); added > Bytes{0}) {
    // The reader's notice, that such weights are sized as the file stores them, no longer holds.
    std::erase_if(graph.notices, [](const std::string& notice) {
      return notice.find("narrower than their floating-point arithmetic") != std::string::npos;
    });
    graph.notices.push_back(
        fmt::format("16-bit float weights are stored as float32, which takes {} more of flash",
                    to_string(added)));
  }
  const int padded = fold_pads(graph);
  split_batch_norms(graph);
  separate_rounded_activations(graph);
  if (const Names changed = fall_back_to_floats(graph); !changed.empty()) {
    graph.notices.push_back(
        fmt::format("for want of an int8 kernel, float32 is used for {}{}", changed.front(),
                    changed.size() > 1 ? fmt::format(" and {} more", changed.size() - 1) : ""));
  }
  if (made_signed + padded > 0 || graph.operators.size() != operators) {
    passes::remove_unused(graph);
    passes::assign_layouts(graph);
  }
}

}  // namespace spillway::firmware
