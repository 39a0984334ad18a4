#include "workloads/readers/builder/builder.h"

#include <cmath>

#include "workloads/graph/values/contents.h"
#include "workloads/ops/registry.h"
#include "workloads/passes/folding.h"
#include "workloads/passes/passes.h"
#include "workloads/readers/builder/node_outputs.h"
#include "workloads/readers/builder/swapped_axes.h"

namespace spillway::readers {
namespace {

// This limit was chosen by hand, to bound the work that a hostile file can cause.
constexpr int max_operators = 100'000;

std::string unique_name(const std::string& wanted, std::map<std::string, int>& taken) {
  const std::string base = printable(wanted);
  std::string name = base;
  while (!taken.try_emplace(name, 1).second) {
    name = fmt::format("{}#{}", base, ++taken[base]);
  }
  return name;
}

}  // namespace

void Node::record_output(const Shape& shape, DataType element_type) {
  std::vector<Shape> shapes = attributes.get(attr::output_shapes);
  std::vector<DataType> types = attributes.get(attr::output_types);
  shapes.push_back(shape);
  types.push_back(element_type);
  attributes = {{attr::output_shapes, shapes}, {attr::output_types, types}};
}

void GraphBuilder::expect_inputs(const Names& names) {
  for (const auto& [name, shape] : options_.input_shapes) {
    if (!contains(names, name) && !(name.empty() && names.size() == 1)) {
      reject("--input-shape: there is no input '{}'; the model has '{}'", name,
             join(names, "', '"));
    }
    requested_shapes_[name.empty() ? names.front() : name] = shape;
  }
}

TensorId GraphBuilder::add_input(Tensor tensor, bool has_shape) {
  if (const auto requested = requested_shapes_.find(tensor.name);
      requested != requested_shapes_.end()) {
    const Shape& shape = requested->second;
    if (has_shape && shape.size() != tensor.shape.size()) {
      reject("--input-shape: '{}' has {} axes ({}), but {} has {}", tensor.name, tensor.rank(),
             replace_all(to_string(tensor.shape), "-1", "?"), to_string(shape), shape.size());
    }
    if (has_shape) {
      refuse_swapped_axes(tensor, shape);
    }
    resized_ = resized_ || shape != tensor.shape;
    tensor.shape = shape;
  } else {
    if (!has_shape || (tensor.rank() > 1 && contains(std::span{tensor.shape}.subspan(1), -1))) {
      reject("the input '{}' has no fixed shape{}; give one with --input-shape {}:{}", tensor.name,
             has_shape ? "" : " or rank", tensor.name,
             has_shape ? replace_all(to_string(tensor.shape), "-1", "N") : "NxN");
    }
    if (tensor.rank() > 0 && tensor.shape[0] == -1) {
      tensor.shape[0] = 1;
      notice(fmt::format("the symbolic batch of '{}' is taken as 1", printable(tensor.name)));
    }
  }
  graph_.inputs.push_back(add_tensor(std::move(tensor)));
  return graph_.inputs.back();
}

TensorId GraphBuilder::add_tensor(Tensor tensor) {
  at_place(fmt::format("tensor '{}'", tensor.name), [&] { check_shape(tensor.shape); });
  tensor.name = unique_name(tensor.name, tensor_names_);
  if (tensor.is_constant() && !tensor.storage_key) {
    tensor.storage_key = -1 - size_of(graph_.tensors);  // The readers' keys are never negative.
  }
  if (tensor.values && !tensor.contents) {
    tensor.contents = std::make_shared<Contents>(
        [values = tensor.values](const Tensor& self) { return encode_values(*values, self.type); });
  }
  graph_.tensors.push_back(std::move(tensor));
  return size_of(graph_.tensors) - 1;
}

void GraphBuilder::rename(TensorId id, const std::string& name) {
  tensor(id).name = unique_name(name, tensor_names_);
}

TensorId GraphBuilder::add_constant(const std::string& name, const Shape& shape, DataType type,
                                    std::optional<Values> values) {
  return add_tensor({.name = name,
                     .shape = shape,
                     .type = type,
                     .role = TensorRole::constant,
                     .values = values ? std::make_shared<Values>(std::move(*values)) : nullptr});
}

TensorId GraphBuilder::add_range(const std::string& name, TensorId start, TensorId limit,
                                 TensorId step) {
  const double first = scalar(start);
  const double delta = scalar(step);
  const Shape shape{
      std::max<int64_t>(ops::to_index(std::ceil((scalar(limit) - first) / delta)), 0)};
  return add_sequence(name, shape, tensor(start).type, first, delta);
}

TensorId GraphBuilder::add_filled(const std::string& name, TensorId shape, DataType type,
                                  double value) {
  return add_sequence(name, integers(shape), type, value, 0);
}

TensorId GraphBuilder::add_sequence(const std::string& name, const Shape& shape, DataType type,
                                    double first, double step) {
  check_shape(shape);
  const auto list = [count = volume(shape), first, step] {
    Values values(count);
    for (int64_t i = 0; i < count; ++i) {
      values[i] = first + static_cast<double>(i) * step;
    }
    return values;
  };
  if (carries_values(shape)) {
    return add_constant(name, shape, type, list());
  }
  const TensorId id = add_constant(name, shape, type);
  tensor(id).contents = std::make_shared<Contents>(
      [list](const Tensor& self) { return encode_values(list(), self.type); });
  return id;
}

std::vector<TensorId> GraphBuilder::add(const Node& node) {
  if (size_of(graph_.operators) >= max_operators) {
    reject("the model is past the limit of {} operators", with_commas(max_operators));
  }
  ops::Call call{.attributes = node.attributes};
  for (const TensorId id : node.inputs) {
    call.inputs.push_back(&tensor(id));
  }
  const std::optional<TensorId> fixed_by = size_fixing_constant(node);
  ops::Inference inference;
  try {
    inference = ops::operator_def(node.definition).infer(call);
  } catch (const InputError& error) {
    if (!resized_ || !fixed_by) {
      throw;
    }
    reject("{}; the constant '{}' fixes this size, so re-export the model at the new input shape",
           error.what(), tensor(*fixed_by).name);
  }
  if (node.outputs.size() > inference.shapes.size() || inference.shapes.empty()) {
    reject("has {}, where {} were expected", counted(size_of(node.outputs), "output"),
           inference.shapes.size());
  }

  std::vector<Tensor> results = output_tensors(node, call, inference);
  if (node.outputs.empty() && !node.updates.empty()) {
    if (volume(results.front().shape) != volume(tensor(node.updates.front()).shape)) {
      reject("{} does not fit the state '{}'; re-export the model at the new input shape",
             to_string(results.front().shape), tensor(node.updates.front()).name);
    }
    results.clear();
    inference.rules = {.work = inference.rules.work};
  }
  for (const TensorId id : node.parameters) {
    call.inputs.push_back(&tensor(id));
  }
  Operator op = operator_of(node, std::move(inference.rules), call.inputs);
  if (!results.empty() && results.front().is_constant() &&
      std::any_of(results.begin(), results.end(), [](const Tensor& t) { return !t.values; })) {
    passes::defer_folding(op, call.inputs, results);
  }
  std::vector<TensorId> outputs;
  for (Tensor& result : results) {
    outputs.push_back(add_tensor(std::move(result)));
    const bool sets_size =
        node.attributes.has(attr::shape) || node.attributes.has(attr::output_size);
    for (const TensorId input : sets_size ? node.parameters : node.inputs) {
      if (sets_size || sized_by_.contains(input)) {
        sized_by_[outputs.back()] = sets_size ? input : sized_by_[input];
      }
    }
  }
  if (!outputs.empty() && tensor(outputs.front()).is_constant()) {
    note_growth(node, outputs.front());
    return outputs;
  }

  op.name = unique_name(node.name, operator_names_);
  op.outputs = outputs;
  op.outputs.insert(op.outputs.end(), node.updates.begin(), node.updates.end());
  complete_outputs(op, graph_);
  graph_.operators.push_back(std::move(op));
  return outputs;
}

void GraphBuilder::note_growth(const Node& node, TensorId folded) {
  // This threshold was chosen by hand, so that small tables and shapes get no notice.
  constexpr Bytes noticeable{64 << 10};
  Bytes before;
  for (const TensorId id : node.inputs) {
    before += tensor(id).bytes();
  }
  if (tensor(folded).bytes() > before + noticeable) {
    notice(fmt::format(
        "'{}' is computed from constants ahead of time, which turns {} of weights into {}",
        node.name, to_string(before), to_string(tensor(folded).bytes())));
  }
}

std::optional<TensorId> GraphBuilder::size_fixing_constant(const Node& node) const {
  if (!node.parameters.empty()) {
    return node.parameters.back();
  }
  for (const TensorId id : node.inputs) {
    if (graph_.tensors[id].is_constant()) {
      return id;
    }
  }
  for (const TensorId id : node.inputs) {
    if (sized_by_.contains(id)) {
      return sized_by_.at(id);
    }
  }
  return std::nullopt;
}

const Values& GraphBuilder::values(TensorId id) const {
  const Tensor& source = graph_.tensors.at(id);
  if (!source.values && source.is_constant() && !source.unsupported_reason.empty()) {
    reject("needs the values of '{}', but {}", source.name, source.unsupported_reason);
  }
  if (!source.values) {
    reject(
        "its output shape cannot be known, since it depends on the values of '{}', which {}; "
        "--stop-at leaves out what follows a tensor",
        source.name,
        source.is_constant() ? "spillway cannot work out" : "exist only when the model runs");
  }
  return *source.values;
}

Shape GraphBuilder::integers(TensorId id) const {
  Shape result;
  for (const double value : values(id)) {
    result.push_back(ops::to_index(value));
  }
  return result;
}

double GraphBuilder::scalar(TensorId id) const {
  if (values(id).size() != 1) {
    reject("'{}' must hold one value, not {}", graph_.tensors[id].name, values(id).size());
  }
  return values(id).front();
}

void GraphBuilder::admit_custom_operator() const {
  if (!options_.allow_custom_ops && options_.custom_types.empty()) {
    reject(
        "unknown operator; --allow-custom-ops prices it by its bytes, --custom TYPE also leaves "
        "it to a hook of compiled firmware, and --stop-at leaves out what follows a tensor");
  }
}

void GraphBuilder::notice(const std::string& text) {
  if (!contains(graph_.notices, printable(text))) {
    graph_.notices.push_back(printable(text));
  }
}

Graph GraphBuilder::finish(const std::vector<TensorId>& outputs) {
  for (const TensorId id : outputs) {
    if (tensor(id).is_constant()) {
      notice(fmt::format("the output '{}' is a constant, and is left out", tensor(id).name));
    } else {
      graph_.outputs.push_back(id);
    }
  }
  if (graph_.outputs.empty()) {
    reject("the model has no output that depends on an input");
  }
  if (!options_.stop_at.empty()) {
    notice(fmt::format("only what '{}' depends on is counted", join(options_.stop_at, "', '")));
  }
  passes::remove_unused(graph_);
  return std::move(graph_);
}

}  // namespace spillway::readers
