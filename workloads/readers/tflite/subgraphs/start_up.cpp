#include "workloads/readers/tflite/subgraphs/start_up.h"

#include "workloads/graph/values/contents.h"
#include "workloads/readers/tflite/subgraphs/inlining.h"
#include "workloads/readers/tflite/subgraphs/subgraphs.h"

namespace spillway::readers::tflite_reader {
namespace {

class StartUp {
 public:
  StartUp(const tfl::Model& model, const TfliteFile& file) : model_{model}, file_{file} {}

  void read(const tfl::SubGraph& subgraph) {
    const std::vector<const tfl::Tensor*> tensors = entries_of(subgraph.tensors());
    std::map<int64_t, std::string> handles;
    int index = 0;
    for (const tfl::Operator* op : entries_of(subgraph.operators())) {
      const std::string type = type_of(model_, *op, index++);
      const Shape inputs = to_shape(op->inputs());
      const Shape outputs = to_shape(op->outputs());
      if (const tfl::VarHandle* handle = op->options_as_VarHandle();
          handle != nullptr && outputs.size() == 1) {
        handles[outputs[0]] = flatbuffers::GetString(handle->container()) +
                              flatbuffers::GetString(handle->shared_name());
      } else if (type == "ASSIGN_VARIABLE" && inputs.size() == 2 && handles.contains(inputs[0]) &&
                 inputs[1] >= 0 && inputs[1] < size_of(tensors)) {
        assigned_[handles.at(inputs[0])] = tensors[inputs[1]];
      } else {
        computes_ = true;
      }
    }
  }

  void give_first_value(const std::string& variable, Tensor& state) const {
    constexpr const char* computed =
        "the start-up subgraph computes its first value, and spillway reads only constants there";
    if (!assigned_.contains(variable)) {
      state.unsupported_reason = computes_ ? computed : "";
      return;
    }
    const tfl::Tensor& source = *assigned_.at(variable);
    Tensor first = recorded_tensor(source, state.name);
    check_shape(first.shape);
    const std::string_view data = buffer_data(*file_.bytes, model_, source.buffer());
    if (std::ssize(data) < first.bytes().count || source.sparsity() != nullptr) {
      state.unsupported_reason = computed;
    } else if (first.type != state.type || volume(first.shape) != volume(state.shape)) {
      state.unsupported_reason =
          fmt::format("its first value is {} {}", to_string(first.shape), to_string(first.type));
    } else {
      first.role = TensorRole::constant;
      first.contents = std::make_shared<Contents>(data, file_.bytes);
      state.first_value = std::make_shared<const Tensor>(std::move(first));
    }
  }

 private:
  const tfl::Model& model_;
  const TfliteFile& file_;
  std::map<std::string, const tfl::Tensor*> assigned_;
  bool computes_ = false;  // Some operator does more than assign, and could reach any variable.
};

}  // namespace

void give_first_values(const tfl::Model& model, const TfliteFile& file, const TensorTable& table,
                       GraphBuilder& builder) {
  if (table.variables().empty()) {
    return;
  }
  StartUp start_up{model, file};
  // Any signature may be the one that calls start-up, and --stop-at may have cut the call off.
  for (const tfl::SubGraph* subgraph : entries_of(model.subgraphs())) {
    for (const tfl::Operator* op : entries_of(subgraph->operators())) {
      if (const tfl::CallOnce* call = op->options_as_CallOnce()) {
        start_up.read(subgraph_at(model, call->subgraph()));
      }
    }
  }
  for (const auto& variable : table.variables()) {
    at_place(fmt::format("the first value of '{}'", printable(variable.first)),
             [&] { start_up.give_first_value(variable.first, builder.tensor(variable.second)); });
  }
}

}  // namespace spillway::readers::tflite_reader
