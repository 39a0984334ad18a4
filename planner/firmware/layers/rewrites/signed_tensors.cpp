// A uint8 tensor stands for the same real numbers as the int8 one whose values and zero point are
// 128 lower. Most simply change type. One that must stay unsigned gets a signed twin instead.
#include "planner/firmware/layers/rewrites/additions.h"
#include "planner/firmware/layers/rewrites/rewrites.h"
#include "workloads/graph/values/contents.h"
#include "workloads/ops/operator_def.h"

namespace spillway::firmware {
namespace {

Quantization signed_quantization(Quantization quantization) {
  if (quantization == Quantization::unknown()) {
    return quantization;
  }
  quantization.zero_points.resize(std::max<std::size_t>(quantization.zero_points.size(), 1));
  for (int64_t& zero : quantization.zero_points) {
    zero -= 128;
  }
  return quantization;
}

void change_to_signed(Tensor& tensor) {
  if (tensor.is_constant() && tensor.is_stand_in) {
    retype(tensor, DataType::int8);
    return;
  }
  if (tensor.is_constant()) {
    tensor.contents = std::make_shared<Contents>([before = tensor](const Tensor& /*self*/) {
      std::string bytes{bytes_of(before)};
      for (char& byte : bytes) {
        byte = static_cast<char>(byte ^ 0x80);
      }
      return bytes;
    });
  }
  if (tensor.values) {
    Values values = *tensor.values;
    for (double& value : values) {
      value -= 128;
    }
    tensor.values = std::make_shared<const Values>(std::move(values));
  }
  tensor.type = DataType::int8;
  tensor.quantization = signed_quantization(tensor.quantization);
}

// Between QLinear operators, a pool or a reshape works on the integers as such. It only picks among
// them, so it may as well be said to work on the numbers that they stand for.
void give_scales_to_picks(Graph& graph) {
  for (Operator& op : graph.operators) {
    const Tensor& input = graph.tensors[op.inputs.front()];
    if (!op.numerics.raw_inputs || !op.def->commutes_with_rounding() || op.type == "pad" ||
        !uniform_scale(input) || bits_of(input.type) != 8) {
      continue;
    }
    const auto is_alike = [&](TensorId id) {
      const Tensor& other = graph.tensors[id];
      return other.type == input.type && other.quantization == input.quantization;
    };
    const auto may_be_alike = [&](TensorId id) {
      return is_alike(id) ||
             (graph.tensors[id].type == input.type && !graph.tensors[id].is_quantized());
    };
    const int joined = op.def->joins_inputs ? op.data_inputs : 1;
    if (std::all_of(op.inputs.begin(), op.inputs.begin() + joined, is_alike) &&
        std::ranges::all_of(op.outputs, may_be_alike)) {
      for (const TensorId id : op.outputs) {
        graph.tensors[id].quantization = input.quantization;
      }
      op.numerics.raw_inputs = op.numerics.raw_outputs = false;
    }
  }
}

// TFLite's average pool rounds halves away from the stored zero, which the rewrite would move.
bool needs_stored_values(const Operator& op) {
  return op.is_custom || op.numerics.raw_inputs || op.numerics.raw_outputs ||
         (op.numerics.follows_tflite && op.type == "average_pool");
}

// A quantizer or a dequantizer takes either type.
bool keeps_unsigned_operands(const Operator& op) {
  return needs_stored_values(op) || op.type == "quantize" || op.type == "dequantize";
}

// For each tensor, whether anything depends on its stored values being the model's own.
std::vector<bool> must_stay_unsigned(const Graph& graph) {
  std::vector<bool> stays(graph.tensors.size());
  for (const auto* edge : {&graph.inputs, &graph.outputs}) {
    for (const TensorId id : *edge) {
      stays[id] = true;
    }
  }
  for (const Operator& op : graph.operators) {
    for (const auto* operands : {&op.inputs, &op.outputs}) {
      for (const TensorId id : *operands) {
        stays[id] = stays[id] || needs_stored_values(op);
      }
    }
  }
  return stays;
}

// Each unsigned activation that is left is converted just before an operator first reads it, or
// just after one writes it.
void add_signed_twins(Graph& graph) {
  std::map<TensorId, TensorId> twins;
  std::vector<Operator> operators;
  const auto is_unsigned = [&graph](TensorId id) {
    const Tensor& tensor = graph.tensors[id];
    return tensor.type == DataType::uint8 && tensor.is_scaled() &&
           tensor.role == TensorRole::activation;
  };
  const auto new_twin = [&](TensorId id) {
    return twins[id] = add_twin(graph, id, DataType::int8,
                                signed_quantization(graph.tensors[id].quantization));
  };
  for (Operator& op : graph.operators) {
    std::vector<Operator> after;
    for (TensorId& id : op.inputs) {
      if (is_unsigned(id) && !keeps_unsigned_operands(op)) {
        if (!twins.contains(id)) {
          operators.push_back(conversion_operator(graph, id, new_twin(id)));
        }
        id = twins[id];
      }
    }
    for (TensorId& id : op.outputs) {
      if (is_unsigned(id) && !keeps_unsigned_operands(op)) {
        after.push_back(conversion_operator(graph, new_twin(id), id));
        id = twins[id];
      }
    }
    operators.push_back(std::move(op));
    operators.insert(operators.end(), after.begin(), after.end());
  }
  graph.operators = std::move(operators);
}

}  // namespace

int make_tensors_signed(Graph& graph) {
  give_scales_to_picks(graph);
  const std::vector<bool> stays = must_stay_unsigned(graph);
  int count = 0;
  for (TensorId id = 0; id < size_of(graph.tensors); ++id) {
    Tensor& tensor = graph.tensors[id];
    if (tensor.type == DataType::uint8 && tensor.is_scaled() && !stays[id] &&
        tensor.role != TensorRole::state) {
      change_to_signed(tensor);
      ++count;
    }
  }
  const int before = size_of(graph.tensors);
  add_signed_twins(graph);
  return count + size_of(graph.tensors) - before;
}

}  // namespace spillway::firmware
