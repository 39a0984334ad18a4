#include "workloads/ops/elementwise/elementwise.h"

#include <algorithm>
#include <utility>

namespace spillway::ops {

Inference infer_broadcast(const Call& call) {
  Shape output = call.shape();
  for (const Tensor* input : call.inputs) {
    output = broadcast_shape(output, input->shape);
  }
  Inference result = splittable(output, {}, per_element(KernelClass::elementwise, 1));
  result.rules.works_in_place = true;
  for (const Tensor* input : call.inputs) {
    result.rules.inputs.push_back(broadcast_to(input->shape, output));
  }
  if (call.attributes.has(attr::to)) {
    result.types = {call.get(attr::to)};
  }
  return result;
}

KernelImpl elementwise_kernel(const KernelContext& context, ElementFunction function, int operands,
                              const ElementwiseSpec& spec) {
  const double divisor = spec.averages ? operands : 1;
  const bool is_on_integers = context.is_fixed_point || is_tflm_pair(context, spec.integer);
  if (is_on_integers) {
    function = in_fixed_point(context, spec.integer, function);
  }
  return one_output([=](const Tile& tile) {
    const auto operand = [&](int position) {
      return tile.broadcast(position, is_on_integers ? tile.inputs[position] : tile.real(position));
    };
    TensorSlice result{tile.region, operand(0)};
    Values& values = result.values;
    for (int position = 1; position < std::max(operands, 2); ++position) {
      const Values others = operands == 1 ? Values(values.size()) : operand(position);
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = function(values[i], others[i]);
      }
    }
    for (double& value : values) {
      value /= divisor;
    }
    return is_on_integers ? result : tile.context.stored(std::move(result));
  });
}

OperatorDef elementwise(const OperatorNames& names, const ElementwiseSpec& spec,
                        OperatorTraits traits, const KernelFactory& kernel) {
  traits.category = Category::elementwise;
  traits.keeps_layout = true;
  const auto infer = [spec](const Call& call) {
    Inference result = infer_broadcast(call);
    const int64_t applications = std::max(size_of(call.inputs) - 1, 1);
    const bool is_table = call.inputs.size() == 1 && spec.cost.special_ops > 0;
    result.rules.work = per_element(is_table ? KernelClass::lookup : KernelClass::elementwise,
                                    spec.cost.simple_ops * applications, spec.cost.special_ops);
    if (spec.compares) {
      result.types = {DataType::boolean};
    }
    result.folds = spec.folds;
    return result;
  };
  return define(names, infer, kernel, traits);
}

OperatorDef unary(const OperatorNames& names, double (*function)(double),
                  const ElementwiseSpec& spec, const OperatorTraits& traits) {
  const auto kernel = [=](const KernelContext& context) {
    context.require_inputs(1, 1);
    const auto apply = [function](double x, double /*unused*/) { return function(x); };
    return elementwise_kernel(context, apply, 1, spec);
  };
  return elementwise(names, spec, traits, kernel);
}

OperatorDef binary(const OperatorNames& names, double (*function)(double, double),
                   const ElementwiseSpec& spec, OperatorTraits traits) {
  traits.is_binary = true;
  const auto kernel = [=](const KernelContext& context) {
    const int operands = context.op.data_inputs;
    context.require_inputs(spec.is_variadic && !context.is_fixed_point ? 1 : 2,
                           spec.is_variadic ? operands : 2);
    const auto first = [](double a, double /*unused*/) { return a; };
    return elementwise_kernel(context, operands == 1 ? first : function, operands, spec);
  };
  return elementwise(names, spec, traits, kernel);
}

OperatorDef tunable(const OperatorNames& names, double (*function)(double, double, double),
                    const ElementwiseSpec& spec, const OperatorTraits& traits) {
  const auto kernel = [=](const KernelContext& context) {
    context.require_inputs(1, 1);
    const double alpha = context.get(attr::alpha, spec.alpha);
    const double beta = context.get(attr::beta, spec.beta);
    const auto apply = [=](double x, double /*unused*/) { return function(x, alpha, beta); };
    return elementwise_kernel(context, apply, 1, spec);
  };
  return elementwise(names, spec, traits, kernel);
}

}  // namespace spillway::ops
