// Activation functions. The defaults of `alpha` and `beta` are ONNX's.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "workloads/ops/elementwise/elementwise.h"
#include "workloads/ops/families.h"

namespace spillway::ops {
namespace {

double sigmoid(double x) {
  return 1 / (1 + std::exp(-x));
}

double softplus(double x) {
  return std::max(x, 0.0) + std::log1p(std::exp(-std::abs(x)));
}

double ramp(double x) {
  return std::clamp(x, 0.0, 1.0);
}

double gelu_tanh(double x) {
  return x * sigmoid(std::sqrt(8 / std::numbers::pi) * (x + 0.044715 * x * x * x));
}

constexpr ElementwiseSpec clip_spec{.cost = {2, 0}, .integer = IntegerKernel::clamp, .folds = true};

// The bounds are in the attribute `range`. Any further inputs only repeat them.
KernelImpl clip_kernel(const KernelContext& context) {
  const Values range = context.get(attr::range);
  const Limits limits{range.at(0), range.at(1)};
  const auto clamp = [limits](double x, double /*unused*/) { return limits.clamp(x); };
  return elementwise_kernel(context, clamp, 1, clip_spec);
}

}  // namespace

Family activation_family() {
  return {
      unary({.name = "relu", .onnx = {"Relu"}, .tflite = {"RELU"}, .yaml = true},
            [](double x) { return std::max(x, 0.0); }, {.integer = IntegerKernel::clamp},
            {.is_clamp = true}),
      elementwise({.name = "clip", .onnx = {"Clip"}, .tflite = {"RELU6"}}, clip_spec,
                  {.is_clamp = true}, clip_kernel),
      tunable({.name = "leaky_relu",
               .onnx = {"LeakyRelu"},
               .tflite = {"LEAKY_RELU"},
               .yaml = true,
               .onnx_parameters = {"alpha"}},
              [](double x, double a, double) { return x < 0 ? a * x : x; },
              {.cost = {2, 0}, .integer = IntegerKernel::leaky_relu, .alpha = 0.01}),
      tunable({.name = "thresholded_relu",
               .type = "leaky_relu",
               .onnx = {"ThresholdedRelu"},
               .onnx_parameters = {"alpha"}},
              [](double x, double a, double) { return x > a ? x : 0; },
              {.cost = {2, 0}, .alpha = 1}),
      tunable(
          {.name = "shrink",
           .type = "leaky_relu",
           .onnx = {"Shrink"},
           .onnx_parameters = {"lambd", "bias"}},
          [](double x, double a, double b) { return std::abs(x) > a ? x + (x < 0 ? b : -b) : 0; },
          {.cost = {2, 0}, .alpha = 0.5}),
      binary({.name = "prelu", .onnx = {"PRelu"}, .tflite = {"PRELU"}},
             [](double a, double b) { return a < 0 ? a * b : a; },
             {.cost = {2, 0}, .integer = IntegerKernel::prelu}),
      tunable({.name = "elu", .onnx = {"Elu"}, .tflite = {"ELU"}, .onnx_parameters = {"alpha"}},
              [](double x, double a, double) { return x < 0 ? a * std::expm1(x) : x; },
              {.cost = {2, 1}, .integer = IntegerKernel::elu, .alpha = 1},
              {.converts_to_float = true}),
      tunable({.name = "celu", .type = "elu", .onnx = {"Celu"}, .onnx_parameters = {"alpha"}},
              [](double x, double a, double) { return x < 0 ? a * std::expm1(x / a) : x; },
              {.cost = {2, 1}, .alpha = 1}, {.converts_to_float = true}),
      tunable(
          {.name = "selu", .type = "elu", .onnx = {"Selu"}, .onnx_parameters = {"alpha", "gamma"}},
          [](double x, double a, double b) { return b * (x < 0 ? a * std::expm1(x) : x); },
          {.cost = {2, 1}, .alpha = 1.6732632423543772, .beta = 1.0507009873554805},
          {.converts_to_float = true}),
      tunable({.name = "hard_sigmoid",
               .onnx = {"HardSigmoid"},
               .yaml = true,
               .onnx_parameters = {"alpha", "beta"}},
              [](double x, double a, double b) { return ramp(a * x + b); },
              {.cost = {4, 0}, .alpha = 0.2, .beta = 0.5}),
      unary({.name = "hard_swish", .onnx = {"HardSwish"}, .tflite = {"HARD_SWISH"}, .yaml = true},
            [](double x) { return x * ramp(x / 6 + 0.5); },
            {.cost = {5, 0}, .integer = IntegerKernel::hard_swish}),
      unary({.name = "sigmoid",
             .onnx = {"Sigmoid"},
             .tflite = {"LOGISTIC", "STABLEHLO_LOGISTIC"},
             .yaml = true},
            sigmoid, {.cost = {2, 2}, .integer = IntegerKernel::sigmoid}),
      unary({.name = "tanh", .onnx = {"Tanh"}, .tflite = {"TANH", "STABLEHLO_TANH"}, .yaml = true},
            [](double x) { return std::tanh(x); },
            {.cost = {3, 2}, .integer = IntegerKernel::tanh}),
      unary({.name = "gelu",
             .onnx = {"Gelu", "com.microsoft.Gelu"},
             .tflite = {"GELU"},
             .yaml = true},
            [](double x) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; },
            {.cost = {6, 1}, .integer = IntegerKernel::table}),
      unary({.name = "gelu_tanh", .type = "gelu"}, gelu_tanh,
            {.cost = {6, 1}, .integer = IntegerKernel::table}),
      tunable({.name = "swish", .onnx = {"Swish"}, .yaml = true, .onnx_parameters = {"alpha"}},
              [](double x, double a, double) { return x * sigmoid(a * x); },
              {.cost = {3, 2}, .alpha = 1}),
      unary({.name = "softplus", .onnx = {"Softplus"}}, softplus, {.cost = {1, 2}},
            {.converts_to_float = true}),
      unary({.name = "softsign", .onnx = {"Softsign"}},
            [](double x) { return x / (1 + std::abs(x)); }, {.cost = {2, 1}},
            {.converts_to_float = true}),
      unary({.name = "mish", .onnx = {"Mish"}}, [](double x) { return x * std::tanh(softplus(x)); },
            {.cost = {5, 4}}, {.converts_to_float = true}),
  };
}

}  // namespace spillway::ops
