// Elementwise operators. In 8 bits a function of one value is a table, and those of two have
// integer kernels. All else is computed on real numbers, whatever types they are stored in.
#include <map>
#include <string>
#include <utility>

#include "planner/firmware/layers/elementwise/operands.h"
#include "planner/firmware/layers/elementwise/pairs.h"
#include "planner/firmware/layers/families.h"
#include "planner/firmware/layers/parameters.h"
#include "workloads/ops/kernel/kernel.h"
#include "workloads/ops/operator_def.h"

namespace spillway::firmware {

namespace {

// The reference kernel computes the table, as a vector of all 256 values.
Words function_table_words(const ops::KernelContext& context) {
  return byte_table_words(context.inputs[0].type, [&context](TensorSlice values) {
    Operator op = context.op;
    Tensor input = context.inputs[0];
    Tensor output = context.output();
    input.shape = output.shape = {size_of(values.values)};
    op.data_inputs = 1;
    op.rules.inputs = {one_to_one(1)};
    const Box region = values.region;
    return ops::Kernel{op, {input}, {output}, context.arithmetic}
        .compute(region, {std::move(values)})
        .front();
  });
}

bool fits_a_table(const Tensor& tensor) {
  return (tensor.type == DataType::int8 || tensor.type == DataType::uint8) &&
         tensor.quantization.scales.size() <= 1;
}

Words requantize_words(const ops::KernelContext& context) {
  Words words = stored_words(context.inputs[0]);
  append(words, stored_words(context.output()));
  append(words, multiplier_words(context.inputs[0].quantization.scale() /
                                 context.output().quantization.scale()));
  return words;
}

// The operators that spw_real_functions.h has, with the defaults of `alpha` and `beta`.
const std::map<std::string, std::pair<double, double>>& real_functions() {
  static const auto functions = [] {
    std::map<std::string, std::pair<double, double>> all{
        {"leaky_relu", {0.01, 0}},
        {"elu", {1, 0}},
        {"celu", {1, 0}},
        {"selu", {1.6732632423543772, 1.0507009873554805}},
        {"hard_sigmoid", {0.2, 0.5}},
        {"swish", {1, 0}}};
    for (const char* name :
         {"hard_swish", "sigmoid", "tanh", "gelu",   "gelu_tanh", "softplus", "softsign",
          "mish",       "neg",     "abs",  "square", "sqrt",      "rsqrt",    "reciprocal",
          "exp",        "log",     "erf",  "floor",  "ceil",      "round",    "add",
          "sub",        "mul",     "div",  "pow",    "maximum",   "minimum",  "squared_difference",
          "prelu"}) {
      all[name] = {};
    }
    return all;
  }();
  return functions;
}

KernelUse real_map_use(const Operator& op, const ops::KernelContext& known, int operands) {
  const bool only_converts = op.def->only_retypes || op.def->is_clamp;
  const auto function = real_functions().find(op.def->name);
  if (!only_converts && function == real_functions().end()) {
    reject("there is no kernel for it in {}", to_string(known.arithmetic));
  }
  require_real_operands(known, operands);
  const auto defaults = only_converts ? std::pair{0.0, 0.0} : function->second;
  KernelUse use;
  use.kernel = "spw_real_" + (only_converts ? "convert" : op.def->name);
  use.parameters = parameters_from_context(
      op, 2 * stored_size + real_output_size + 2, [=](const ops::KernelContext& context) {
        Words words = stored_words(context.inputs[0]);
        append(words, stored_words(context.inputs[operands - 1]));
        append(words, real_output_words(context));
        append(words, {float_word(context.get(attr::alpha, defaults.first)),
                       float_word(context.get(attr::beta, defaults.second))});
        return words;
      });
  return use;
}

KernelUse one_operand_use(const Operator& op, const ops::KernelContext& context) {
  KernelUse use;
  if (fits_a_table(context.inputs[0]) && fits_a_table(context.output())) {
    use.kernel = "spw_table";
    use.parameters = parameters_from_context(op, byte_table_size, function_table_words);
  } else if (context.is_fixed_point && op.def->only_retypes) {
    use.kernel = "spw_requantize";
    use.parameters =
        parameters_from_context(op, size_of(requantize_words(context)), requantize_words);
  } else {
    use = real_map_use(op, context, 1);
  }
  return use;
}

}  // namespace

std::optional<Layer> elementwise_layer(const Graph& graph, const Operator& op) {
  if (op.def->category != ops::Category::elementwise) {
    return std::nullopt;
  }
  // A clip's further inputs only repeat its bounds.
  const int operands = op.def->is_binary ? 2 : 1;
  if (op.data_inputs != operands && !op.def->is_clamp) {
    reject("there is no kernel for it with {}", counted(op.data_inputs, "input"));
  }
  const ops::KernelContext context = reference_context(graph, op);
  std::optional<KernelUse> use =
      operands == 1 ? one_operand_use(op, context) : pair_use(op, context);
  if (!use) {
    use = real_map_use(op, context, operands);
  }
  for (int position = 0; position < operands; ++position) {
    use->inputs.push_back({position, op.rules.inputs[position]});
  }
  Layer layer;
  layer.uses.push_back(*std::move(use));
  return layer;
}

}  // namespace spillway::firmware
