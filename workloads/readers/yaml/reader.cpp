// Reads a network that is written in YAML, expanding its blocks and repeats into a graph.
#include "workloads/graph/values/contents.h"
#include "workloads/passes/passes.h"
#include "workloads/passes/stop_at.h"
#include "workloads/readers/readers.h"
#include "workloads/readers/yaml/layer.h"

namespace spillway::readers {
namespace yaml_reader {
namespace {

constexpr int format_version = 1;
// These limits were chosen by hand, to bound the stack and the work that a hostile file can cause.
constexpr int deepest_nesting = 32;
constexpr int max_steps = 200'000;

class Reader {
 public:
  Reader(const YamlNode& document, const LoadOptions& options)
      : document_{document}, builder_{options}, blocks_{document.section("blocks")} {}

  Graph read(const std::string& source) {
    document_.allow_only({"dtype", "params", "inputs", "blocks", "layers", "outputs"});
    for (const YamlNode& block : blocks_) {
      block.allow_only({"params", "layers"});
      if (index_named(layer_kinds(), block.name) >= 0 || block.name == "repeat") {
        block.complain("a layer has this name already");
      }
    }
    Scope scope;
    const TensorId first_input = add_inputs(scope, source);
    std::vector<TensorId> outputs{add_layers(document_.at("layers"), scope, first_input, 0)};
    if (const YamlNode* names = document_.find("outputs")) {
      outputs = tensors_named(*names, scope, outputs.front());
    }
    Graph graph = at_place(source, [&] { return builder_.finish(stops_or(outputs)); });
    if (index_named(document_.entries(), "dtype") >= 0) {
      const Names types{"float32", "float16", "int8", "uint8", "int16", "int4"};
      passes::convert_types(graph, parse_data_type(types[document_.at("dtype").choice(types)]));
    }
    keep_float_edges(graph, source);
    return graph;
  }

 private:
  // A `quantize` makes the model's input float32, and a `dequantize` its output.
  static void keep_float_edges(Graph& graph, const std::string& source) {
    for (const Operator& op : graph.operators) {
      const bool is_entry = op.type == "quantize";
      if (!is_entry && op.type != "dequantize") {
        continue;
      }
      const TensorId edge = is_entry ? op.inputs.front() : op.outputs.front();
      const auto readers = std::ranges::count_if(
          graph.operators, [edge](const Operator& other) { return contains(other.inputs, edge); });
      if (is_entry ? readers > 1 || !contains(graph.inputs, edge) : readers > 0) {
        reject("{}: '{}' must {}", source, op.name,
               is_entry ? "be the only layer that reads an input of the network"
                        : "give an output of the network that no layer reads");
      }
      retype(graph.tensors[edge], DataType::float32);
    }
  }

  TensorId add_inputs(Scope& scope, const std::string& source) {
    const Layer top{builder_, document_, scope};
    for (const YamlNode& parameter : document_.section("params")) {
      const int64_t value = top.evaluate(parameter);
      scope.numbers[parameter.name] = value;
    }
    const YamlNode& inputs = document_.at("inputs");
    if (inputs.entries().empty()) {
      inputs.complain("needs at least one input, such as input: [1, 3, 96, 96]");
    }
    at_place(source, [&] { builder_.expect_inputs(names_of(inputs.entries())); });
    for (const YamlNode& input : inputs.entries()) {
      const Shape shape = input.is_list() ? Layer{builder_, inputs, scope}.numbers(input.name)
                                          : input.parsed(parse_input_shape).second;
      if (std::any_of(shape.begin(), shape.end(), [](int64_t extent) { return extent < 1; })) {
        input.complain("every extent must be at least 1");
      }
      scope.tensors[input.name] = at_place(
          input.place(), [&] { return builder_.add_input({.name = input.name, .shape = shape}); });
    }
    return scope.tensors.at(inputs.entries().front().name);
  }

  [[nodiscard]] std::vector<TensorId> stops_or(const std::vector<TensorId>& outputs) const {
    Names known;
    for (const auto& [name, id] : by_full_name_) {
      known.push_back(name);
    }
    passes::check_stop_names(builder_.options().stop_at, known);
    std::vector<TensorId> stops;
    for (const std::string& name : builder_.options().stop_at) {
      stops.push_back(by_full_name_.at(name));
    }
    return stops.empty() ? outputs : stops;
  }

  static std::vector<TensorId> tensors_named(const YamlNode& names, const Scope& scope,
                                             TensorId previous) {
    std::vector<TensorId> ids;
    for (const std::string& name : names.texts()) {
      const TensorId* id = name == "in" ? &previous : scope.find_tensor(name);
      if (id == nullptr) {
        names.complain(fmt::format("no earlier layer is named '{}'{}", name,
                                   suggestion(name, scope.visible_names())));
      }
      ids.push_back(*id);
    }
    if (ids.empty()) {
      names.complain("needs at least one name");
    }
    return ids;
  }

  // Adds a list of layers, and returns the last one's output.
  TensorId add_layers(const YamlNode& layers, Scope& scope, TensorId previous, int depth) {
    if (!layers.is_list() || layers.children.empty()) {
      layers.complain("expected a list of layers, each line starting with '- '");
    }
    std::map<std::string, int> seen;
    for (const YamlNode& entry : layers.children) {
      if (depth > deepest_nesting || ++steps_ > max_steps) {
        entry.complain(fmt::format("past the limit of {} nested blocks or {} layers",
                                   deepest_nesting, with_commas(max_steps)));
      }
      if (entry.find("op") == nullptr) {
        entry.complain("a layer needs an 'op', as in {op: conv, channels: 16, kernel: 3}");
      }
      const std::string& op = entry.at("op").text();
      const YamlNode* given = entry.find("name");
      const std::string name =
          given != nullptr ? given->text() : fmt::format("{}{}", op, ++seen[op]);
      if (given != nullptr && (name == "in" || scope.tensors.contains(name))) {
        given->complain(fmt::format("the name '{}' is taken", name));
      }
      const YamlNode* from = entry.find("from");
      Layer layer{builder_,
                  entry,
                  scope,
                  scope.prefix + name,
                  steps_ - 1,
                  from != nullptr ? tensors_named(*from, scope, previous) : std::vector{previous}};
      previous = layer.number("when", 1) != 0 ? add_layer(layer, depth) : layer.inputs.front();
      scope.tensors[name] = by_full_name_[layer.name] = previous;
    }
    return previous;
  }

  static void allow_keys(const Layer& layer, Names keys) {
    keys.insert(keys.end(), {"op", "name", "from", "when"});
    layer.entry.allow_only(keys);
  }

  TensorId add_layer(Layer& layer, int depth) {
    const YamlNode& op = layer.entry.at("op");
    if (const int block = index_named(blocks_, op.text()); block >= 0) {
      return add_block(layer, blocks_[block], depth);
    }
    if (to_lower(op.text()) == "repeat") {
      return add_repeat(layer, depth);
    }
    const int index = index_named(layer_kinds(), to_lower(op.text()));
    if (index < 0) {
      Names known = names_of(layer_kinds());
      for (const std::string& name : names_of(blocks_)) {
        known.push_back(name);
      }
      known.emplace_back("repeat");
      op.complain(fmt::format("unknown operator '{}'{}", op.text(), suggestion(op.text(), known)));
    }
    const LayerKind& kind = layer_kinds()[index];
    allow_keys(layer, kind.keys);
    if (layer.inputs.size() > 1 && !contains(kind.keys, "constant")) {
      layer.entry.at("from").complain(fmt::format("{} takes one input", kind.name));
    }
    return kind.build(layer);
  }

  static Scope inner_scope(const Layer& layer, const std::string& name) {
    Scope inner{.outer = &layer.scope, .prefix = name + "."};
    for (int i = 0; i < size_of(layer.inputs); ++i) {
      inner.tensors[i == 0 ? "entry" : fmt::format("entry{}", i + 1)] = layer.inputs[i];
    }
    return inner;
  }

  TensorId add_block(const Layer& layer, const YamlNode& block, int depth) {
    const YamlNode* declared = block.find("params");
    const std::vector<YamlNode> parameters =
        declared == nullptr ? std::vector<YamlNode>{} : declared->entries();
    allow_keys(layer, names_of(parameters));
    Scope inner = inner_scope(layer, layer.name);
    for (const YamlNode& parameter : parameters) {
      const bool is_given = parameter.is_null() || layer.entry.find(parameter.name) != nullptr;
      inner.numbers[parameter.name] =
          is_given ? layer.number(parameter.name) : layer.evaluate(parameter);
    }
    return add_layers(block.at("layers"), inner, layer.inputs.front(), depth + 1);
  }

  TensorId add_repeat(Layer& layer, int depth) {
    allow_keys(layer, {"count", "layers"});
    const int64_t count = layer.number("count");
    if (count < 0) {
      layer.entry.at("count").complain("cannot be negative");
    }
    for (int64_t index = 0; index < count; ++index) {
      Scope inner = inner_scope(layer, fmt::format("{}.{}", layer.name, index));
      inner.numbers["index"] = index;
      layer.inputs.front() =
          add_layers(layer.entry.at("layers"), inner, layer.inputs.front(), depth + 1);
    }
    return layer.inputs.front();
  }

  const YamlNode& document_;
  GraphBuilder builder_;
  std::vector<YamlNode> blocks_;
  std::map<std::string, TensorId> by_full_name_;
  int steps_ = 0;
};

}  // namespace
}  // namespace yaml_reader

Graph read_yaml_workload(const std::string& name_or_path, const LoadOptions& options) {
  YamlNode document;
  for (const YamlNode& layer : load_yaml_layers(name_or_path, built_in_workloads(), "workload",
                                                yaml_reader::format_version, options.files)) {
    document.merge(layer);
  }
  return yaml_reader::Reader{document, options}.read(name_or_path);
}

}  // namespace spillway::readers
