#include "planner/runtimes/firmware/stored_constants.h"

#include <algorithm>
#include <map>

#include "workloads/graph/values/contents.h"

namespace spillway::runtimes {
namespace {

// How one operator needs a constant.
struct ConstantForm {
  bool is_folded = false;
  int innermost_axis = no_axis;  // There is none if the file's own order will do.

  auto operator<=>(const ConstantForm&) const = default;
};

ConstantForm form_needed(const firmware::Layer& layer, int position, Tensor constant) {
  const auto reads_it = [position](const firmware::KernelUse& use) {
    return std::ranges::count(use.inputs, position, &firmware::KernelInput::position) > 0;
  };
  if (std::ranges::none_of(layer.uses, reads_it)) {
    return {.is_folded = true};
  }
  const auto axis = layer.innermost_axes.find(position);
  constant.channel_axis = axis != layer.innermost_axes.end() ? axis->second : no_axis;
  return {.innermost_axis = is_row_major(constant) ? no_axis : constant.channel_axis};
}

// The contents follow the new order, so all that reads them sees the bytes as they are stored.
Tensor in_form(Tensor constant, ConstantForm form) {
  constant.is_folded = form.is_folded;
  constant.channel_axis = form.innermost_axis;
  if (form.innermost_axis != no_axis && constant.contents) {
    const auto reorder = [in_file = constant.contents](const Tensor& stored) {
      Tensor plain = stored;
      plain.channel_axis = no_axis;
      plain.contents = in_file;
      return encode_slice(stored, values_of(plain));
    };
    constant.contents = std::make_shared<const Contents>(reorder, constant.contents->depth() + 1);
  }
  return constant;
}

// The bytes of a stand-in depend on scales that are not known yet, so they are not looked at.
bool have_same_bytes(const Tensor& first, const Tensor& second) {
  const auto is_known = [](const Tensor& constant) {
    return constant.contents && !constant.is_stand_in && constant.unsupported_reason.empty();
  };
  return is_known(first) && is_known(second) && bytes_of(first) == bytes_of(second);
}

// A file may share one buffer between a matrix and its transpose, and two kernels may need the same
// filters in different orders. Only constants that are stored alike go on sharing.
void part_unlike_constants(Graph& graph) {
  for (Tensor& tensor : graph.tensors) {
    if (tensor.is_folded) {
      tensor.storage_key.reset();
    }
  }
  const std::vector<TensorId> roots = storage_roots(graph);
  for (TensorId id = 0; id < size_of(roots); ++id) {
    Tensor& tensor = graph.tensors[id];
    if (tensor.is_constant() && roots[id] != id &&
        !have_same_bytes(tensor, graph.tensors[roots[id]])) {
      tensor.storage_key.reset();
    }
  }
}

// Plans know a tensor by its name, so each further form needs a name of its own.
TensorId add_further_form(Graph& graph, Tensor constant) {
  const std::string name = constant.name;
  for (int number = 2; index_named(graph.tensors, constant.name) >= 0; ++number) {
    constant.name = fmt::format("{} (form {})", name, number);
  }
  graph.tensors.push_back(std::move(constant));
  return size_of(graph.tensors) - 1;
}

}  // namespace

void store_constants(Graph& graph, const std::vector<std::optional<firmware::Layer>>& layers) {
  const std::vector<Tensor> as_read = graph.tensors;
  std::map<TensorId, std::map<ConstantForm, TensorId>> forms;
  for (OperatorId id = 0; id < size_of(layers); ++id) {
    Operator& op = graph.operators[id];
    const std::optional<firmware::Layer>& layer = layers[id];
    for (int position = 0; layer && position < size_of(op.inputs); ++position) {
      const TensorId input = op.inputs[position];
      if (!as_read[input].is_constant()) {
        continue;
      }
      const ConstantForm form = form_needed(*layer, position, as_read[input]);
      std::map<ConstantForm, TensorId>& known = forms[input];
      if (known.empty()) {
        graph.tensors[input] = in_form(as_read[input], form);
        known[form] = input;
      } else if (!known.contains(form)) {
        known[form] = add_further_form(graph, in_form(as_read[input], form));
      }
      op.inputs[position] = known.at(form);
      if (form.is_folded) {
        op.folded_inputs.push_back(position);
      }
    }
  }
  part_unlike_constants(graph);
}

}  // namespace spillway::runtimes
