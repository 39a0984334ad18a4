#include "planner/plan/sparsity/savings.h"

#include <algorithm>

namespace spillway::inline plan {

const Encoding* encoding_of(const Graph& graph, const Operator& op) {
  return op.inputs.size() > 1 ? graph.tensors[op.inputs[1]].encoding.get() : nullptr;
}

std::optional<std::string> unreadable_reason(const Graph& graph, const Operator& op,
                                             const EngineSpec& engine) {
  const Encoding* encoding = encoding_of(graph, op);
  if (encoding == nullptr || encoding->steps.contains(engine.name)) {
    return std::nullopt;
  }
  return fmt::format("{} cannot read weights that are encoded for {}", engine.name,
                     encoding->steps.begin()->first);
}

WeightSavings savings_on(const Graph& graph, const Operator& op, const EngineSpec& engine) {
  WeightSavings savings;
  const NpuSpec* npu = engine.npu();
  if (npu == nullptr || op.inputs.empty()) {
    return savings;
  }
  if (const Encoding* encoding = encoding_of(graph, op);
      encoding != nullptr && encoding->steps.contains(engine.name)) {
    savings = {.steps = encoding->steps.at(engine.name),
               .multiplies = encoding->multiplied,
               .expansion = ratio(encoding->decoded, encoding->size),
               .is_decoded = encoding->decoded > encoding->size};
  }
  const ZeroSkipping& skipping = npu->sparsity;
  // The gain of a fixed pattern needs no search for the next value, so it has no limit.
  const double patterned = skipping.group > 0 ? savings.steps : 1;
  if (const double zeros = graph.tensors[op.inputs.front()].stated_zeros;
      skipping.of_activations && zeros > 0 &&
      op.rules.work(graph.whole_output(op)).kernel != KernelClass::depthwise) {
    savings.steps *= 1 - zeros;
    savings.multiplies *= 1 - zeros;
  }
  if (skipping.max_speedup > 0) {
    savings.steps = std::max(savings.steps, patterned / skipping.max_speedup);
  }
  return savings;
}

}  // namespace spillway::inline plan
