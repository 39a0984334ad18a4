#include "sim/codegen/interface.h"

#include <cmath>

namespace spillway::codegen {
namespace {

// Types that C lacks are given as their bits.
std::string c_type_of(DataType type) {
  const int bits = bits_of(type);
  if (type == DataType::float32 || type == DataType::float64) {
    return bits == 32 ? "float" : "double";
  }
  const bool is_signed = !is_float(type) && bits >= 8 && limits_of(type).min < 0;
  return fmt::format("{}int{}_t", is_signed ? "" : "u", std::max(bits, 8));
}

template <class Numbers>
std::string braced(const Numbers& numbers) {
  Names items;
  for (const auto number : numbers) {
    items.push_back(std::to_string(number));
  }
  return "{" + (items.empty() ? "0" : join(items)) + "}";
}

std::string summary_of(const Tensor& tensor) {
  return fmt::format("{}, {} of {}{}", c_string(tensor.name),
                     tensor.shape.empty() ? "a scalar" : to_string(tensor.shape),
                     to_string(tensor.type),
                     tensor.declared_type && !tensor.is_constant()
                         ? ", which the model declares as " + to_string(*tensor.declared_type)
                         : "");
}

// The macros and functions of one input or output. Its prefix is such as net_input0.
class EndText {
 public:
  EndText(const Tensor& tensor, std::string prefix)
      : tensor_{tensor},
        prefix_{std::move(prefix)},
        macro_{to_upper(prefix_)},
        scale_{tensor.is_scaled() ? uniform_scale(tensor) : std::nullopt} {}

  [[nodiscard]] std::string define(std::string_view key, const std::string& value) const {
    return fmt::format("#define {}_{} {}\n", macro_, key, value);
  }

  [[nodiscard]] std::string constants() const {
    std::string text = fmt::format("typedef {} {}_t;\n", c_type_of(tensor_.type), prefix_) +
                       define("NAME", c_string(tensor_.name)) +
                       define("BYTES", std::to_string(tensor_.bytes().count)) +
                       define("ELEMENTS", std::to_string(volume(tensor_.shape))) +
                       define("RANK", std::to_string(tensor_.rank())) +
                       define("SHAPE", braced(tensor_.shape)) +
                       define("ORDER", braced(tensor_.storage_order()));
    if (scale_) {
      text += define("SCALE", c_float(scale_->first)) +
              define("ZERO_POINT", fmt::format("({})", scale_->second));
    }
    return text;
  }

  [[nodiscard]] std::string index_function() const {
    std::string place = "index";
    if (!is_row_major(tensor_)) {
      const auto channels = tensor_.shape.begin() + tensor_.channel_axis;
      place = fmt::format("spw_stored_index(index, {}, {})", *channels,
                          volume(Shape(channels + 1, tensor_.shape.end())));
    }
    return fmt::format("static inline size_t {}_index(size_t index) {{\n  return {};\n}}\n",
                       prefix_, place);
  }

  [[nodiscard]] std::string from_float(bool ties_go_away) const {
    std::string value = "values[index]";
    if (scale_) {
      const Limits limits = limits_of(tensor_.type);
      value = fmt::format(
          "({0}_t)({1}_ZERO_POINT +\n        spw_nearest_step({2} / {1}_SCALE, {3}, {4}, {5}))",
          prefix_, macro_, value, std::llround(limits.min) - scale_->second,
          std::llround(limits.max) - scale_->second,
          ties_go_away ? "SPW_TIES_AWAY" : "SPW_TIES_TO_EVEN");
    }
    return loop("from_float(void *stored, const float *values)",
                fmt::format("(({0}_t *)stored)[{0}_index(index)] = {1}", prefix_, value));
  }

  [[nodiscard]] std::string to_float() const {
    std::string value = fmt::format("((const {0}_t *)stored)[{0}_index(index)]", prefix_);
    if (scale_) {
      value = fmt::format("{0}_SCALE *\n        (float)({1} - {0}_ZERO_POINT)", macro_, value);
    }
    return loop("to_float(float *values, const void *stored)", "values[index] = " + value);
  }

 private:
  [[nodiscard]] std::string loop(std::string_view head, const std::string& statement) const {
    const int bits = bits_of(tensor_.type);
    const bool holds_reals =
        tensor_.type == DataType::float32 || (scale_ && (bits == 8 || bits == 16));
    if (!holds_reals || volume(tensor_.shape) == 0) {
      return "";
    }
    return fmt::format(
        "static inline void {}_{} {{\n  size_t index;\n"
        "  for (index = 0; index < {}_ELEMENTS; ++index) {{\n    {};\n  }}\n}}\n",
        prefix_, head, macro_, statement);
  }

  const Tensor& tensor_;
  std::string prefix_;
  std::string macro_;
  std::optional<std::pair<double, int64_t>> scale_;
};

std::string input_text(const Graph& graph, const Plan& plan, const std::string& name, int index) {
  const Tensor& tensor = graph.tensors[graph.inputs[index]];
  const EndText end{tensor, fmt::format("{}_input{}", name, index)};
  const bool is_streamed = plan.inputs[index] == no_buffer;
  const bool survives = survives_a_run(plan, index);
  const std::string_view fate =
      is_streamed ? "It is streamed: the hook `receive` is asked for its bytes, some maybe twice."
      : survives  ? "It survives a run."
                  : "A run overwrites it, so write all of it again before each run.";
  return fmt::format("\n/* Input {} is {}.\n * {} */\n", index, summary_of(tensor), fate) +
         end.constants() + end.define("IS_STREAMED", is_streamed ? "1" : "0") +
         end.define("SURVIVES", survives ? "1" : "0") + end.index_function() +
         end.from_float(graph.tflite_file != nullptr);
}

std::string output_text(const Graph& graph, const std::string& name, int index) {
  const Tensor& tensor = graph.tensors[graph.outputs[index]];
  const EndText end{tensor, fmt::format("{}_output{}", name, index)};
  return fmt::format("\n/* Output {} is {}. */\n", index, summary_of(tensor)) + end.constants() +
         end.index_function() + end.to_float();
}

std::string custom_layer_text(const Graph& graph, OperatorId id) {
  const Operator& op = graph.operators[id];
  std::string text =
      fmt::format("/* Layer {} is {}, of the type {}.", id, c_string(op.name), c_string(op.type));
  int position = 0;
  for (const std::vector<TensorId>* operands : {&op.inputs, &op.outputs}) {
    for (const TensorId operand : *operands) {
      const Tensor& tensor = graph.tensors[operand];
      const auto scale = tensor.is_scaled() ? uniform_scale(tensor) : std::nullopt;
      text += fmt::format("\n *   operands[{}] is the {} {}, in the order {}{}", position++,
                          operands == &op.inputs ? "input" : "output", summary_of(tensor),
                          braced(tensor.storage_order()),
                          scale ? fmt::format(", with the scale {} and the zero point {}",
                                              static_cast<float>(scale->first), scale->second)
                                : "");
    }
  }
  return text + " */\n";
}

}  // namespace

Fields interface_fields(const Graph& graph, const Plan& plan, const std::string& name) {
  Fields fields{{"inputs", std::to_string(graph.inputs.size())},
                {"outputs", std::to_string(graph.outputs.size())},
                {"layers", std::to_string(graph.operators.size())},
                {"ends", ""},
                {"layer_names", ""},
                {"layer_types", ""},
                {"custom_layers", ""}};
  for (int index = 0; index < size_of(graph.inputs); ++index) {
    fields["ends"] += input_text(graph, plan, name, index);
  }
  for (int index = 0; index < size_of(graph.outputs); ++index) {
    fields["ends"] += output_text(graph, name, index);
  }
  for (OperatorId id = 0; id < size_of(graph.operators); ++id) {
    const Operator& op = graph.operators[id];
    const auto case_of = [id](const std::string& text) {
      return fmt::format("    case {}: return {};\n", id, c_string(printable(text)));
    };
    fields["layer_names"] += case_of(op.name);
    fields["layer_types"] += case_of(op.type);
    fields["custom_layers"] += op.is_custom ? custom_layer_text(graph, id) : "";
  }
  fields["custom_count"] =
      std::to_string(std::ranges::count_if(graph.operators, &Operator::is_custom));
  return fields;
}

bool survives_a_run(const Plan& plan, int input) {
  if (plan.inputs[input] == no_buffer) {
    return false;
  }
  const Buffer& held = plan.buffers[plan.inputs[input]];
  const auto overlaps = [&held](const auto& room) {
    return room.pool == held.pool && room.offset < held.offset + held.size &&
           held.offset < room.offset + room.size;
  };
  const auto touches = [&](BufferId id) { return id != no_buffer && overlaps(plan.buffers[id]); };
  return std::ranges::none_of(plan.reserved, overlaps) &&
         std::ranges::none_of(plan.commands, [&touches](const Command& command) {
           return touches(command.sums) || std::ranges::any_of(command.writes, touches);
         });
}

}  // namespace spillway::codegen
