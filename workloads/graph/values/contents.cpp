#include "workloads/graph/values/contents.h"

#include <random>

namespace spillway::inline graph {
namespace {

TensorSlice real_values_of(const Tensor& constant) {
  TensorSlice stored = values_of(constant);
  // A retyped constant is only a stand-in. So where the graph applies the scale itself, as after
  // ConvInteger, or each block has its own, any plausible one will do.
  const Quantization& given = constant.quantization;
  const bool has_blocks = given.scales.size() > 1 && given.axis == no_axis;
  if (constant.is_scaled() && (given == Quantization::unknown() || has_blocks)) {
    for (double& value : stored.values) {
      value /= limits_of(constant.type).max;
    }
    return stored;
  }
  at_place(fmt::format("constant '{}'", constant.name), [&] { check_scales(constant); });
  return to_real(constant, std::move(stored));
}

Quantization scale_for(const TensorSlice& real, DataType type) {
  return is_float(type) ? Quantization{} : scale_covering(real.values, type, true);
}

}  // namespace

std::string_view Contents::bytes(const Tensor& constant) const {
  if (make_ && !made_) {
    made_ = make_(constant);
  }
  return made_ ? std::string_view{*made_}
               : view_.substr(0, bytes_of(constant.type, volume(constant.shape)).count);
}

std::string_view bytes_of(const Tensor& constant) {
  constexpr int64_t max_elements = int64_t{1} << 28;
  return at_place(fmt::format("constant '{}'", constant.name), [&] {
    if (!constant.unsupported_reason.empty()) {
      reject("{}", constant.unsupported_reason);
    }
    if (!constant.contents) {
      reject("spillway cannot work out its values");
    }
    if (volume(constant.shape) > max_elements) {
      reject("it is past the limit of {} values that can be read", with_commas(max_elements));
    }
    return constant.contents->bytes(constant);
  });
}

TensorSlice values_of(const Tensor& constant) {
  return decode_slice(constant, whole(constant.shape), bytes_of(constant));
}

Values seeded_values(std::string_view name, std::uint64_t seed, int64_t count, double mean,
                     double deviation) {
  std::vector<std::uint32_t> words{static_cast<std::uint32_t>(seed),
                                   static_cast<std::uint32_t>(seed >> 32)};
  for (const char letter : name) {
    words.push_back(static_cast<unsigned char>(letter));
  }
  std::seed_seq sequence(words.begin(), words.end());
  std::mt19937_64 engine{sequence};
  Values values(count);
  // The standard distributions differ between libraries. Three dice from -1 to 1 have a variance
  // of 1 together.
  constexpr int die_bits = 21;
  constexpr std::uint64_t die = (1 << die_bits) - 1;
  for (double& value : values) {
    const std::uint64_t bits = engine();
    const std::uint64_t sum =
        (bits & die) + (bits >> die_bits & die) + (bits >> 2 * die_bits & die);
    value = mean + deviation * (static_cast<double>(sum) * (2.0 / die) - 3);
  }
  return values;
}

void seed_contents(Tensor& constant, double mean, double deviation) {
  constant.is_stand_in = true;
  constant.contents = std::make_shared<Contents>([mean, deviation](const Tensor& self) {
    return encode_values(seeded_values(self.name, 0, volume(self.shape), mean, deviation),
                         self.type);
  });
}

void retype(Tensor& tensor, DataType type) {
  if (tensor.is_constant()) {
    if (!tensor.original) {
      tensor.original = std::make_shared<const Tensor>(tensor);
    }
    tensor.contents = std::make_shared<Contents>([](Tensor self) {
      TensorSlice real = real_values_of(*self.original);
      self.quantization = scale_for(real, self.type);
      return encode_slice(self, to_stored(self, std::move(real)));
    });
  }
  tensor.type = type;
  tensor.quantization = is_float(type) ? Quantization{} : Quantization::unknown();
  tensor.is_stand_in = true;
}

Quantization retyped_scale(const Tensor& constant) {
  return scale_for(real_values_of(*constant.original), constant.type);
}

}  // namespace spillway::inline graph
