#include "workloads/readers/load.h"

#include "support/files/files.h"
#include "workloads/passes/passes.h"
#include "workloads/passes/prune.h"
#include "workloads/readers/builder/carry_state.h"
#include "workloads/readers/readers.h"

namespace spillway::readers {
namespace {

constexpr Bytes largest_model{int64_t{4} << 30};

void refuse_signature(const LoadOptions& options) {
  if (!options.signature.empty()) {
    reject("--signature: only a TFLite file has signatures");
  }
}

void refuse_options_of_model_files(const LoadOptions& options) {
  refuse_signature(options);
  if (!options.fixed_inputs.empty()) {
    reject("--fix: only an ONNX or TFLite file has inputs that can be made constants");
  }
}

// An ExecuTorch file is a FlatBuffer whose identifier is "ET" and a two-digit version.
bool is_executorch_program(std::string_view bytes) {
  return bytes.size() >= 8 && bytes.substr(4, 2) == "ET" &&
         bytes.substr(6, 2).find_first_not_of("0123456789") == std::string_view::npos;
}

std::string describe_scheme(DataType dtype) {
  return dtype == DataType::int4    ? "int4 weights and int8 activations"
         : dtype == DataType::int16 ? "int8 weights and int16 activations"
                                    : to_string(dtype);
}

Graph read_model_file(const std::string& path, const LoadOptions& options) {
  if (extension_of(path) == ".csv") {
    refuse_options_of_model_files(options);
    return read_topology(path, options);
  }
  std::string bytes = options.files.read_bytes(path, largest_model);
  if (is_executorch_program(bytes) || extension_of(path) == ".pte") {
    reject(
        "this is an ExecuTorch program, which spillway does not read; export the PyTorch model to "
        "ONNX with torch.onnx.export(model, example_inputs, \"model.onnx\"), or to TFLite with "
        "LiteRT Torch (ai-edge-torch)");
  }
  if (bytes.empty()) {
    reject("the file is empty");
  }
  if (bytes.starts_with("version https://git-lfs")) {
    reject("this is a Git LFS pointer, not the model; fetch it with 'git lfs pull'");
  }
  if (bytes.starts_with("\xfd\x37zXZ") || bytes.starts_with("\x1f\x8b") ||
      bytes.starts_with("PK\x03\x04")) {
    reject("this is a compressed archive; unpack it first");
  }
  const std::string extension = extension_of(path);
  const bool is_marked_tflite = bytes.size() >= 8 && bytes.compare(4, 4, "TFL3") == 0;
  if (is_marked_tflite || extension == ".tflite") {
    return read_tflite(std::move(bytes), options);
  }
  if (extension != ".onnx") {
    reject("a model's name must end in .onnx, .tflite, .yaml or .csv");
  }
  refuse_signature(options);
  return read_onnx(std::move(bytes), path, options);
}

// A type may be given as we call it, or as the file does. TFLite's mark on a custom name is
// optional.
void mark_custom_operators(Graph& graph, const Names& types) {
  for (const std::string& typed : types) {
    const std::string type = to_lower(typed);
    bool is_found = false;
    for (Operator& op : graph.operators) {
      const std::string in_file = op.sources.empty() ? op.type : to_lower(op.sources.front().type);
      if (type == op.type || type == in_file || "custom:" + type == in_file) {
        is_found = op.is_custom = true;
      }
    }
    if (!is_found) {
      graph.notices.push_back(
          printable(fmt::format("--custom {}: the model has no operator of that type", typed)));
    }
  }
}

}  // namespace

Graph load_model(const std::string& model, const LoadOptions& options) {
  const bool is_yaml = contains(Names{".yaml", ".yml"}, extension_of(model)) ||
                       find_embedded(built_in_workloads(), model) != nullptr ||
                       (extension_of(model).empty() && !options.files.exists(model));
  if (is_yaml) {
    at_place(model, [&] { refuse_options_of_model_files(options); });
  }
  Graph graph = is_yaml ? read_yaml_workload(model, options)
                        : at_place(model, [&] { return read_model_file(model, options); });
  graph.name = printable(file_name_of(model));
  at_place(model, [&] { carry_state(graph, options.carried); });
  if (options.dtype) {
    passes::convert_types(graph, *options.dtype);
    graph.notices.push_back(fmt::format("sizes and costs are as if the model were converted to {}",
                                        describe_scheme(*options.dtype)));
  }
  passes::widen_4_bit_activations(graph);
  passes::assign_layouts(graph);
  if (options.sparsity) {
    passes::prune_weights(graph, *options.sparsity);
  }
  if (options.activation_sparsity) {
    passes::state_activation_zeros(graph, *options.activation_sparsity);
  }
  mark_custom_operators(graph, options.custom_types);
  passes::note_caveats(graph);
  return graph;
}

std::string precompiled_reason(const std::string& compiler) {
  return fmt::format(
      "the model is precompiled for an {}, so its layers are hidden in a command stream; give "
      "spillway the model as it was before that compiler ran",
      compiler);
}

std::pair<std::string, Shape> parse_input_shape(const std::string& text) {
  // A TensorFlow name may itself contain colons.
  const std::size_t colon = text.find_last_of(":=");
  std::string extents = to_lower(colon == std::string::npos ? text : text.substr(colon + 1));
  extents = replace_all(replace_all(extents, "\u00d7", "x"), ",", "x");
  std::erase_if(extents, [](char letter) { return contains(std::string_view{"[]() "}, letter); });
  Shape shape;
  for (const std::string& extent : split(extents, 'x')) {
    if (extent.empty() || extent.find_first_not_of("0123456789") != std::string::npos ||
        parse_integer(extent) == 0) {
      reject("'{}' is not a name and a shape such as input:1x3x160x160", text);
    }
    shape.push_back(parse_integer(extent));
  }
  check_shape(shape);
  return {colon == std::string::npos ? "" : std::string{trim(text.substr(0, colon))}, shape};
}

}  // namespace spillway::readers
