// The arithmetic is that of TensorFlow Lite Micro, whatever the model's format. It is within a step
// of the exact result, and nearly always equal to it.
#include "planner/firmware/layers/elementwise/pairs.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <utility>

#include "planner/firmware/layers/elementwise/operands.h"
#include "planner/firmware/layers/parameters.h"
#include "workloads/ops/kernel/fixed_point.h"
#include "workloads/ops/operator_def.h"

namespace spillway::firmware {

namespace {

constexpr int64_t pairs_size = 21;

// An spw_pairs_t, as far as the operators differ in it.
struct PairArithmetic {
  bool is_swapped = false;
  int64_t first_weight = 1;
  int64_t second_weight = 1;
  ops::Multiplier inner;
  int64_t inner_weight = 0;
  ops::Multiplier outer;
};

[[noreturn]] void reject_distant_scales() {
  reject("its output's scale is too small beside its inputs' for 32-bit arithmetic");
}

// The kernel of a sum always shifts to the right. For its few values, 1/2 is the same as almost 1
// with a shift of 1.
ops::Multiplier shifting_right(ops::Multiplier multiplier) {
  constexpr int64_t half = int64_t{1} << 30;
  if (multiplier.fraction == 0) {
    return {0, -1};
  }
  return multiplier.exponent == 0 && multiplier.fraction == half ? ops::Multiplier{2 * half - 1, -1}
                                                                 : multiplier;
}

// Both operands are given spare bits and brought to one scale, twice the larger.
PairArithmetic sum_arithmetic(const ops::KernelContext& context) {
  const std::string& name = context.op.def->name;
  const bool squares = name == "squared_difference";
  const int sign = squares || name == "sub" ? -1 : 1;
  const int spare_bits = squares ? 7 : 20;
  const double first = context.inputs[0].quantization.scale();
  const double second = context.inputs[1].quantization.scale();
  const double common = 2 * std::max(first, second);
  const double unit = std::ldexp(common, -spare_bits);
  const ops::Multiplier outer =
      ops::Multiplier::of((squares ? unit * unit : unit) / context.output().quantization.scale());
  if (outer.exponent >= 0 && outer.fraction != 0) {
    reject_distant_scales();
  }
  const bool is_swapped = second > first;
  const int64_t doubling = squares ? 1 : 2;
  return {.is_swapped = is_swapped,
          .first_weight = (is_swapped ? sign : 1) * (doubling << (spare_bits - 1)),
          .second_weight = int64_t{2} << spare_bits,
          .inner = shifting_right(ops::Multiplier::of(std::min(first, second) / common)),
          .inner_weight = (is_swapped ? 1 : sign) * doubling,
          .outer = shifting_right(outer)};
}

PairArithmetic product_arithmetic(const ops::KernelContext& context) {
  // A product of two levels has 16 bits, and is doubled.
  const auto weight_for = [](const ops::Multiplier& multiplier) {
    if (multiplier.exponent > 14) {
      reject_distant_scales();
    }
    return int64_t{2} << std::max(multiplier.exponent, 0);
  };
  const double first = context.inputs[0].quantization.scale();
  const double output = context.output().quantization.scale();
  const ops::Multiplier outer =
      ops::Multiplier::of(first * context.inputs[1].quantization.scale() / output);
  const ops::Multiplier inner =
      ops::Multiplier::of(context.op.def->name == "prelu" ? first / output : 0);
  return {.second_weight = weight_for(outer),
          .inner = inner,
          .inner_weight = weight_for(inner),
          .outer = outer};
}

Words term_words(const Tensor& tensor, int64_t weight) {
  stored_words(tensor);
  return {integer_word(weight),
          integer_word(-weight * level_of(tensor, tensor.quantization.zero())), flip_word(tensor)};
}

Words shrink_words(const ops::Multiplier& multiplier) {
  const int shift = std::max(-multiplier.exponent, 0);
  return integer_words({multiplier.fraction, shift, (int64_t{1} << shift) / 2, shift > 0 ? -1 : 0});
}

// Makes the output the tensor that fusion removed, and returns the table from that to the real one.
Words undo_fusion(ops::KernelContext& context) {
  const Values grid = context.get(attr::rounds_to);
  Tensor between = context.output();
  between.type = DataType::uint8;
  between.quantization = Quantization{{grid[0]}, {static_cast<int64_t>(-grid[1])}};
  Words table = byte_table_words(between.type, [&](TensorSlice stored) {
    return context.stored(to_real(between, std::move(stored)));
  });
  context.outputs.front() = between;
  context.op.activation.clear();
  return table;
}

Words pair_words(ops::KernelContext context) {
  const std::string& name = context.op.def->name;
  const Words table = context.op.attributes.has(attr::rounds_to) ? undo_fusion(context) : Words{};
  if (context.is_fixed_point && (name == "maximum" || name == "minimum")) {
    // TFLite compares the stored values, whatever their scales.
    context.inputs[0].quantization = context.inputs[1].quantization = context.output().quantization;
  }
  const PairArithmetic arithmetic =
      name == "mul" || name == "prelu" ? product_arithmetic(context) : sum_arithmetic(context);
  const int first = arithmetic.is_swapped ? 1 : 0;
  Words words = term_words(context.inputs[first], arithmetic.first_weight);
  append(words, term_words(context.inputs[1 - first], arithmetic.second_weight));
  append(words, shrink_words(arithmetic.inner));
  words.push_back(integer_word(arithmetic.inner_weight));
  append(words, shrink_words(arithmetic.outer));
  append(words, levels_words(context));
  append(words, {first, table.empty() ? 0 : 1});
  append(words, table);
  return words;
}

}  // namespace

std::optional<KernelUse> pair_use(const Operator& op, const ops::KernelContext& context) {
  static const std::map<std::string, std::string> kernels{
      {"add", "spw_add"},
      {"sub", "spw_add"},
      {"mul", "spw_multiply"},
      {"prelu", "spw_prelu"},
      {"maximum", "spw_maximum"},
      {"minimum", "spw_minimum"},
      {"squared_difference", "spw_squared_difference"}};
  const Values grid = context.get(attr::rounds_to);
  const auto kernel = kernels.find(op.def->name);
  if (kernel == kernels.end() || !has_levels(context.inputs[0]) || !has_levels(context.inputs[1]) ||
      !has_levels(context.output()) || (!grid.empty() && grid[2] - grid[1] != 255)) {
    return std::nullopt;
  }
  KernelUse use;
  use.kernel = kernel->second;
  use.parameters =
      parameters_from_context(op, pairs_size + (grid.empty() ? 0 : byte_table_size), pair_words);
  return use;
}

}  // namespace spillway::firmware
