#include "workloads/ops/kernel/kernel.h"

#include "workloads/graph/analyses/online_softmax.h"
#include "workloads/ops/operator_def.h"

namespace spillway::ops {
namespace {

std::vector<Tensor> tensors_of(const Graph& graph, const std::vector<TensorId>& ids) {
  std::vector<Tensor> tensors;
  tensors.reserve(ids.size());
  for (const TensorId id : ids) {
    tensors.push_back(graph.tensors[id]);
  }
  return tensors;
}

void settle_operand(Tensor& tensor, bool is_raw) {
  // Converters leave a scale of 0 on indices and shapes.
  const bool is_index = bits_of(tensor.type) > 16 && tensor.quantization.scales == Values{0};
  if (is_raw || is_index || is_float(tensor.type)) {
    tensor.quantization = {};
  }
  at_place(fmt::format("'{}'", tensor.name), [&] {
    if (tensor.type == DataType::complex64) {
      reject("it is complex");
    }
    if (!tensor.unsupported_reason.empty()) {
      reject("{}", tensor.unsupported_reason);
    }
    check_scales(tensor);
  });
}

void settle_operands(KernelContext& context) {
  bool has_stand_ins = false;
  for (Tensor& input : context.inputs) {
    settle_operand(input, context.op.numerics.raw_inputs);
    has_stand_ins = has_stand_ins || input.is_stand_in;
  }
  for (Tensor& output : context.outputs) {
    settle_operand(output, context.op.numerics.raw_outputs);
    has_stand_ins = has_stand_ins || output.is_stand_in;
  }
  const auto any_data = [&context](auto test) {
    return std::any_of(context.inputs.begin(), context.inputs.begin() + context.op.data_inputs,
                       test);
  };
  context.is_tflite = context.op.numerics.follows_tflite && !has_stand_ins;
  context.is_fixed_point = context.is_tflite && !is_float(context.output().type) &&
                           any_data([](const Tensor& input) { return input.is_scaled(); }) &&
                           !any_data([](const Tensor& input) { return is_float(input.type); });
}

std::string place_of(const Operator& op) {
  const std::string source = op.sources.empty() ? op.type : op.sources.front().type;
  return fmt::format("'{}' ({})", op.name, source);
}

// Sums wrap round as the array's would.
void add_results(const MatrixJob& job, DataType stored, Values& values) {
  const int unsigning = job.requantisation && stored == DataType::uint8 ? 128 : 0;
  for (const MatrixProduct& product : job.products) {
    for (std::size_t i = 0; i < product.places.size(); ++i) {
      double& value = values[product.places[i]];
      value = static_cast<std::int32_t>(static_cast<int64_t>(value) + product.results.at(i) +
                                        unsigning);
    }
  }
}

// Puts the operator's name in front of any error from its kernel.
template <class Action>
auto on_behalf_of(const Operator& op, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    reject("{}: {}", place_of(op), error.what());
  } catch (const std::logic_error& error) {
    throw std::logic_error{fmt::format("the kernel of {}: {}", describe(op), error.what())};
  }
}

}  // namespace

Kernel::Kernel(const Graph& graph, const Operator& op)
    : Kernel{op, tensors_of(graph, op.inputs), tensors_of(graph, op.outputs),
             arithmetic_type(graph, op)} {}

Kernel::Kernel(const Operator& op, std::vector<Tensor> inputs, std::vector<Tensor> outputs,
               DataType arithmetic)
    : context_{op, std::move(inputs), std::move(outputs), arithmetic} {
  impl_ = on_behalf_of(op, [&] {
    if (!op.def->kernel) {
      reject("there is no kernel for this operator");
    }
    if (!op.numerics.unsupported_reason.empty()) {
      reject("there is no kernel for it with {}", op.numerics.unsupported_reason);
    }
    settle_operands(context_);
    context_.check_activation();
    return op.def->kernel(context_);
  });
}

Tile Kernel::tile_of(const Box& region, std::vector<TensorSlice> inputs) const {
  inputs.resize(context_.inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].values.empty()) {
      const Box needed =
          region_needed(context_.op.rules.inputs[i], context_.inputs[i].shape, region);
      inputs[i].region = volume(needed) == 0 ? needed : Box(needed.size());
    }
  }
  return {context_, region, std::move(inputs)};
}

Box Kernel::one_sum_each(Box region) const {
  if (context_.op.rules.accumulation) {
    for (const int axis : context_.op.rules.accumulation->shared_axes) {
      region[axis] = {0, 1};
    }
  }
  return region;
}

Shape Kernel::places_in(const Sums& sums, const Box& region) const {
  const TensorSlice all{one_sum_each(sums.region)};
  const int64_t size = bytes_of(impl_.word, impl_.words).count;
  ensure(impl_.accumulate && static_cast<int64_t>(sums.bytes.size()) == volume(all.region) * size,
         "its sums are not of the size that plans allow for");
  Shape places;
  for_each_index(one_sum_each(region),
                 [&](const Shape& index) { places.push_back(all.position(index) * size); });
  return places;
}

Values Kernel::load(const Sums& sums, const Shape& places) const {
  const int64_t size = bytes_of(impl_.word, impl_.words).count;
  std::string bytes;
  for (const int64_t place : places) {
    bytes.append(sums.bytes, place, size);
  }
  return decode_values(bytes, impl_.word, size_of(places) * impl_.words);
}

std::vector<TensorSlice> Kernel::compute(const Box& region, std::vector<TensorSlice> inputs,
                                         const MatrixJob* multiplied) const {
  return on_behalf_of(context_.op, [&] {
    const Tile tile = tile_of(region, std::move(inputs));
    if (volume(region) == 0 && context_.outputs.size() == 1) {
      return std::vector{TensorSlice{region}};
    }
    if (impl_.compute) {
      return impl_.compute(tile);
    }
    Values sums(volume(one_sum_each(region)) * impl_.words);
    multiplied != nullptr ? add_results(*multiplied, context_.output().type, sums)
                          : impl_.accumulate(tile, {0, impl_.extent}, sums);
    std::vector<TensorSlice> outputs;
    outputs.push_back(multiplied != nullptr && multiplied->requantisation
                          ? TensorSlice{region, std::move(sums)}
                          : impl_.finish(tile, sums));
    return outputs;
  });
}

void Kernel::accumulate(const Box& region, Range part, std::vector<TensorSlice> inputs, Sums& sums,
                        const MatrixJob* multiplied) const {
  on_behalf_of(context_.op, [&] {
    const Shape places = places_in(sums, region);
    Values values = part.begin == 0 ? Values(places.size() * impl_.words) : load(sums, places);
    multiplied != nullptr ? add_results(*multiplied, context_.output().type, values)
                          : impl_.accumulate(tile_of(region, std::move(inputs)), part, values);
    const std::string bytes = encode_values(values, impl_.word);
    const std::size_t size = bytes_of(impl_.word, impl_.words).count;
    for (std::size_t i = 0; i < places.size(); ++i) {
      bytes.copy(sums.bytes.data() + places[i], size, i * size);
    }
  });
}

TensorSlice Kernel::finish(const Box& region, std::vector<TensorSlice> inputs,
                           const Sums& sums) const {
  return on_behalf_of(context_.op, [&] {
    const Values values = load(sums, places_in(sums, region));
    return impl_.finish(tile_of(region, std::move(inputs)), values);
  });
}

TensorSlice Kernel::exponentiate(const Box& region, std::vector<TensorSlice> inputs,
                                 Sums& statistics) const {
  return on_behalf_of(context_.op, [&] {
    ensure(impl_.exponentiate && statistics.region == one_sum_each(region),
           "it has no statistics for these rows");
    Values words = decode_values(statistics.bytes, DataType::float32,
                                 volume(statistics.region) * statistics_per_row);
    TensorSlice block = impl_.exponentiate(tile_of(region, std::move(inputs)), words);
    statistics.bytes = encode_values(words, DataType::float32);
    return block;
  });
}

void Kernel::rescale(int input, const Sums& statistics, bool is_end, Sums& sums) const {
  const TensorSlice rows{statistics.region};
  const Values words =
      decode_values(statistics.bytes, DataType::float32, volume(rows.region) * statistics_per_row);
  Values values = decode_values(sums.bytes, impl_.word, volume(sums.region));
  const Footprint& footprint = context_.op.rules.inputs[input];
  Shape row(footprint.size());
  auto value = values.begin();
  for_each_index(sums.region, [&](const Shape& index) {
    for (std::size_t axis = 0; axis < row.size(); ++axis) {
      row[axis] = footprint[axis].output_axis == no_axis ? 0 : index[footprint[axis].output_axis];
    }
    const Statistic which = is_end ? Statistic::total : Statistic::factor;
    const double word = words[rows.position(row) * statistics_per_row + static_cast<int>(which)];
    *value = is_end ? *value / word : *value * word;
    ++value;
  });
  sums.bytes = encode_values(values, impl_.word);
}

}  // namespace spillway::ops
