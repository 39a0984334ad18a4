// The precision in which a multiplier is worked out shows in about one result in 100,000. Older
// releases of both runtimes used single precision for many. These follow the releases that the
// tests run, whose choices tests/workloads/readers/tflite/test_verify_tflm.py pins.
#include "workloads/ops/elementwise/integer_kernels.h"

#include <array>
#include <cmath>

#include "workloads/ops/kernel/fixed_point.h"

namespace spillway::ops {
namespace {

// A function on stored values from which the zero points have been subtracted.
using Centred = std::function<int64_t(int64_t, int64_t)>;

struct Scales {
  double first = 1;
  double second = 1;
  double output = 1;
};

// Both operands are given spare bits and brought to one scale, twice the larger.
Centred sum(Scales scales, int64_t sign, bool squares, bool is_wide) {
  const int spare_bits = is_wide ? (squares ? 0 : 15) : (squares ? 7 : 20);
  const double common = 2 * std::max(scales.first, scales.second);
  const double unit = std::ldexp(common, -spare_bits);
  const Multiplier first = Multiplier::of(scales.first / common);
  const Multiplier second = Multiplier::of(scales.second / common);
  const Multiplier output = Multiplier::of((squares ? unit * unit : unit) / scales.output);
  return [=](int64_t a, int64_t b) {
    const int64_t total = first.times(a << spare_bits) + sign * second.times(b << spare_bits);
    return output.times(squares ? total * total : total);
  };
}

Centred rescaled(double factor) {
  return [by = Multiplier::of(factor)](int64_t a, int64_t /*b*/) { return by.times(a); };
}

// Multiplies, in 16 bits, the input on the output's scale by a ramp from 0 at -3 to 1 at 3.
Centred hard_swish(Scales scales, bool is_single) {
  const auto narrowed = [is_single](double factor) {
    const Multiplier wide = Multiplier::of(is_single ? static_cast<float>(factor) : factor);
    return Multiplier{std::min<int64_t>((wide.fraction + 0x8000) >> 16, 0x7fff), wide.exponent};
  };
  const double fine_scale = scales.first / 128;
  const Multiplier to_output = narrowed(fine_scale / scales.output);
  const Multiplier to_ramp = narrowed(fine_scale / (3.0 / 32768));
  return [=](int64_t a, int64_t /*b*/) {
    const int64_t fine = a * 128;
    const int up = std::max(to_ramp.exponent, 0);
    int64_t ramp = high_product(shifted_up(fine, std::max(up - 1, 0), 16), to_ramp.fraction, 15);
    ramp = up > 0 ? shifted_up(ramp, 1, 16) : shifted_down(ramp, -to_ramp.exponent);
    const int64_t product = (ramp + 32768) / 2 * high_product(fine, to_output.fraction, 15) / 32768;
    return shifted_down(product, std::max(-to_output.exponent, 0));
  };
}

Centred inverse_square_root(Scales scales) {
  constexpr int spare_bits = 20;
  Multiplier output = Multiplier::of(1.0 / (std::sqrt(scales.first) * scales.output));
  output.exponent -= spare_bits;
  return [output](int64_t a, int64_t /*b*/) {
    Multiplier root = inverse_root(a);
    root.exponent += spare_bits;
    return a <= 0 ? std::numeric_limits<std::int32_t>::max() : output.times(root.times(1));
  };
}

// TFLite fills a table from the real function. In 16 bits it interpolates in a short one, which
// this only approximates.
Centred tabulated(Scales scales, const ElementFunction& real) {
  return [=](int64_t a, int64_t /*b*/) {
    const auto result =
        static_cast<float>(real(static_cast<float>(scales.first) * static_cast<float>(a), 0));
    const float steps = std::round(result * (1 / static_cast<float>(scales.output)));
    constexpr float far = 1 << 17;
    return static_cast<int64_t>(steps > -far ? std::min(steps, far) : -far);
  };
}

// Brings the input to Q4, and keeps `bits` of the result. The output's own scale is not consulted.
Centred squashed(double scale, int64_t (*function)(int64_t), int bits, int64_t offset) {
  const Multiplier to_q4 = Multiplier::of(std::ldexp(scale, 27));
  const double reach = std::floor(std::ldexp(15, 27 - to_q4.exponent));
  return [=](int64_t a, int64_t /*b*/) {
    constexpr int64_t far = 1 << 17;
    const auto steps = static_cast<double>(a);
    return steps <= -reach  ? -far
           : steps >= reach ? far
                            : shifted_down(function(to_q4.times(a)), 31 - bits) + offset;
  };
}

// Returns nothing where TensorFlow Lite Micro does as LiteRT does, or has no kernel.
Centred as_in_tflm(const KernelContext& context, IntegerKernel kind, Scales scales) {
  if (context.inputs[0].type != DataType::int8) {
    return nullptr;
  }
  const auto zero = static_cast<int64_t>(context.output().quantization.zero());
  switch (kind) {
    case IntegerKernel::sigmoid:
      return zero == -128 ? squashed(scales.first, logistic, 8, 0) : nullptr;
    case IntegerKernel::tanh:
      return squashed(scales.first, hyperbolic_tangent, 7, -zero);
    case IntegerKernel::elu:
      return tabulated(scales, [](double x, double /*unused*/) {
        return x < 0 ? std::exp(static_cast<float>(x)) - 1.0F : x;
      });
    default:
      return nullptr;
  }
}

// TensorFlow Lite Micro's ReLU6 clamps the stored values, whatever the output's scale.
std::optional<Limits> relu6_in_tflm(const KernelContext& context) {
  if (!context.op.numerics.follows_tflm || context.op.type != "clip" ||
      context.get(attr::range) != Values{0, 6} || context.inputs[0].type == DataType::uint8) {
    return std::nullopt;
  }
  const Values ends =
      to_stored(context.inputs[0], {whole({2}), {0, 6}}, Ties::away_from_zero).values;
  return Limits{ends[0], ends[1]};
}

Centred centred_function(const KernelContext& context, IntegerKernel kind, Scales scales,
                         const ElementFunction& real) {
  if (Centred own =
          context.op.numerics.follows_tflm ? as_in_tflm(context, kind, scales) : nullptr) {
    return own;
  }
  Centred same = rescaled(scales.first / scales.output);
  const bool is_wide = context.inputs[0].type == DataType::int16;
  const double product_scale = scales.first * scales.second / scales.output;
  Centred product = [by = Multiplier::of(product_scale)](int64_t a, int64_t b) {
    return by.times(a * b);
  };
  const auto rectifier = [&same](const Centred& negative) -> Centred {
    return [same, negative](int64_t a, int64_t b) { return a >= 0 ? same(a, b) : negative(a, b); };
  };
  switch (kind) {
    case IntegerKernel::table:
    case IntegerKernel::sigmoid:
    case IntegerKernel::tanh:
    case IntegerKernel::elu:
      return tabulated(scales, real);
    case IntegerKernel::clamp:
    case IntegerKernel::requantize:
      return same;
    case IntegerKernel::add:
    case IntegerKernel::sub:
    case IntegerKernel::squared_difference:
      return sum(scales, kind == IntegerKernel::add ? 1 : -1,
                 kind == IntegerKernel::squared_difference, is_wide);
    case IntegerKernel::mul:
      return product;
    case IntegerKernel::abs:
      return [same](int64_t a, int64_t b) { return same(std::abs(a), b); };
    case IntegerKernel::rsqrt:
      return is_wide ? tabulated(scales, real) : inverse_square_root(scales);
    case IntegerKernel::prelu:
      return rectifier(product);
    case IntegerKernel::leaky_relu:
      return rectifier(
          rescaled(scales.first * static_cast<float>(context.get(attr::alpha)) / scales.output));
    case IntegerKernel::hard_swish:
      return is_wide ? tabulated(scales, real)
                     : hard_swish(scales, !context.op.numerics.follows_tflm);
    default:
      return nullptr;
  }
}

}  // namespace

bool is_tflm_pair(const KernelContext& context, IntegerKernel kind) {
  constexpr std::array pairs{IntegerKernel::add, IntegerKernel::sub, IntegerKernel::mul,
                             IntegerKernel::squared_difference, IntegerKernel::prelu};
  const auto has_8_bits = [](const Tensor& tensor) {
    return (tensor.type == DataType::int8 || tensor.type == DataType::uint8) &&
           tensor.quantization.scales.size() == 1;
  };
  const Operator& op = context.op;
  const bool only_clamps = op.activation != "tanh" && !op.attributes.has(attr::rounds_to) &&
                           !op.attributes.has(attr::band);
  return op.numerics.follows_tflm && contains(pairs, kind) && op.data_inputs == 2 && only_clamps &&
         !op.numerics.raw_inputs && !op.numerics.raw_outputs && has_8_bits(context.inputs[0]) &&
         has_8_bits(context.inputs[1]) && has_8_bits(context.output());
}

ElementFunction in_fixed_point(const KernelContext& context, IntegerKernel kind,
                               const ElementFunction& real) {
  context.require_inputs(1, 2);
  if (kind == IntegerKernel::unscaled) {
    return real;
  }
  const Quantization& first = context.inputs[0].quantization;
  const Quantization& second = context.inputs[context.op.data_inputs - 1].quantization;
  const Quantization& output = context.output().quantization;
  if (kind != IntegerKernel::requantize || first.scales.size() != 1 || output.scales.size() != 1) {
    context.require_8_or_16_bits(context.op.data_inputs);
  }
  if (const std::optional<Limits> limits = relu6_in_tflm(context)) {
    return [limits = *limits](double a, double /*b*/) { return limits.clamp(a); };
  }
  const Scales scales{first.scale(), second.scale(), output.scale()};
  const Centred function = centred_function(context, kind, scales, real);
  if (!function) {
    context.refuse_fixed_point();
  }
  const double unbounded = limits_of(DataType::float32).max;
  const Limits limits = kind == IntegerKernel::clamp
                            ? context.stored_limits({real(-unbounded, 0), real(unbounded, 0)})
                            : context.stored_limits();
  return [function, limits, first_zero = first.zero(), second_zero = second.zero(),
          zero = output.zero()](double a, double b) {
    const int64_t steps =
        function(static_cast<int64_t>(a - first_zero), static_cast<int64_t>(b - second_zero));
    return limits.clamp(static_cast<double>(steps) + zero);
  };
}

}  // namespace spillway::ops
