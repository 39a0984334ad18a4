// Softmax and its logarithm. The kernels take whole rows, and have no partial sums.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "planner/firmware/layers/elementwise/operands.h"
#include "planner/firmware/layers/families.h"
#include "planner/firmware/layers/parameters.h"
#include "workloads/ops/kernel/fixed_point.h"
#include "workloads/ops/operator_def.h"

namespace spillway::firmware {

namespace {

constexpr int softmax_levels = 256;

// Each is for a level that lies this far below a row's largest, and 2^31 stands for 1.
Words softmax_exponentials(const ops::KernelContext& context) {
  constexpr double almost_one = std::numeric_limits<std::int32_t>::max();
  const double step = context.get(attr::beta, 1.0) * context.inputs[0].quantization.scale();
  // TFLite takes differences to Q5, and those that would not fit count for nothing.
  const ops::Multiplier to_q5 = ops::Multiplier::of(std::min(step * 0x1p26, almost_one));
  const double reach = std::ldexp(31, 26 - to_q5.exponent);
  Words words;
  for (int below = 0; below < softmax_levels; ++below) {
    const int64_t in_tflite = below <= reach ? ops::exponential(to_q5.times(-below)) : 0;
    const int64_t exact = std::llround(std::exp(-step * below) * almost_one);
    words.push_back(integer_word(context.is_fixed_point ? in_tflite : exact));
  }
  return words;
}

// An spw_softmax_t. TFLite spreads the probabilities over the whole type, whatever its scale.
Words softmax_words(const ops::KernelContext& context) {
  const Tensor& output = context.output();
  const Limits limits = limits_of(output.type);
  Words words{flip_word(context.inputs[0])};
  if (context.is_fixed_point) {
    append(words, integer_words({12, 0, bits_of(output.type), static_cast<int64_t>(limits.min)}));
  } else {
    const ops::Multiplier factor = ops::Multiplier::of(1 / output.quantization.scale());
    if (factor.exponent > 29 || factor.fraction == 0) {
      reject("its output's scale of {:g} does not suit probabilities", output.quantization.scale());
    }
    append(words, integer_words({0, factor.fraction, factor.exponent,
                                 static_cast<int64_t>(output.quantization.zero())}));
  }
  append(words, {static_cast<std::int32_t>(limits.max), bits_of(output.type) == 16 ? 1 : 0});
  append(words, softmax_exponentials(context));
  return words;
}

// An spw_real_softmax_t.
Words real_softmax_words(const ops::KernelContext& context) {
  Words words = stored_words(context.inputs[0]);
  append(words, real_output_words(context));
  append(words,
         {float_word(context.get(attr::beta, 1.0)), context.op.def->name == "softmax" ? 0 : 1,
          context.get(attr::zeroes_masked_rows) ? 1 : 0});
  return words;
}

// The axes of a row, the innermost last. One stride must lead through them all in both operands.
std::vector<int> softmax_row_axes(const ops::KernelContext& context) {
  const std::vector<int> spanned = context.axes();
  std::vector<int> axes = significant_order(context.output());
  std::erase_if(axes, [&spanned](int axis) { return !contains(spanned, axis); });
  for (const Tensor* operand : {&context.inputs.front(), &context.output()}) {
    const std::vector<int> order = significant_order(*operand);
    if (!axes.empty() &&
        std::search(order.begin(), order.end(), axes.begin(), axes.end()) == order.end()) {
      reject("the axes that it spans are not stored next to each other");
    }
  }
  return axes;
}

}  // namespace

std::optional<Layer> softmax_layer(const Graph& graph, const Operator& op) {
  if (op.def->name != "softmax" && op.def->name != "log_softmax") {
    return std::nullopt;
  }
  const ops::KernelContext context = reference_context(graph, op);
  const Tensor& output = context.output();
  KernelUse use;
  if (op.def->name == "softmax" && has_levels(context.inputs[0]) &&
      (has_levels(output) || (output.type == DataType::int16 && uniform_scale(output)))) {
    use.kernel = "spw_softmax";
    use.parameters = parameters_from_context(op, 7 + softmax_levels, softmax_words);
  } else {
    require_real_operands(context, 1);
    use.kernel = "spw_real_softmax";
    use.parameters =
        parameters_from_context(op, stored_size + real_output_size + 3, real_softmax_words);
  }

  // A call is told of the innermost axis of its rows, and of only the first index along the others.
  const std::vector<int> axes = softmax_row_axes(context);
  Box domain = whole(output.shape);
  use.depth = 1;
  for (const int axis : axes) {
    use.depth *= output.shape[axis];
    domain[axis].end = axis == axes.back() ? output.shape[axis] : 1;
  }
  if (axes.size() > 1) {
    use.domain = domain;
  }
  use.traversal = Traversal::pixels;
  use.axes[2] = axes.empty() ? no_axis : axes.back();
  use.inputs.push_back({0, op.rules.inputs.front()});
  Layer layer;
  layer.uses.push_back(std::move(use));
  return layer;
}

}  // namespace spillway::firmware
