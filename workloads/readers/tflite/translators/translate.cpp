// Finds the translator for a TFLite operator, and handles the operators that have none.
#include "workloads/graph/tflite_model.h"
#include "workloads/ops/registry.h"
#include "workloads/readers/tflite/translators/context.h"

namespace spillway::readers::tflite_reader {
namespace {

const Translators& translators() {
  static const Translators all = [] {
    Translators merged = layer_translators();
    merged.merge(math_translators());
    merged.merge(shape_translators());
    for (const ops::OperatorDef& def : ops::all_operators()) {
      if (const Translator usual = usual_translator(def)) {
        ops::add_translators(merged, &ops::OperatorDef::tflite, {{def.name, usual}});
      }
    }
    return merged;
  }();
  return all;
}

// Rejects the operators that cannot be priced by their bytes, because that would hide nearly all of
// their work.
void refuse_hidden_work(const std::string& name, const LoadOptions& options) {
  if (name == ethos_u_operator && !options.allow_precompiled) {
    reject("{}", precompiled_reason("Ethos-U NPU by Vela"));
  }
  if (name == "CUSTOM:edgetpu-custom-op") {
    reject("{}", precompiled_reason("Edge TPU"));
  }
  if (contains(Names{"WHILE", "STABLEHLO_WHILE", "CALL"}, name)) {
    reject(
        "control flow other than a branch is not supported; convert the model with it unrolled, or "
        "use --stop-at");
  }
  static const Names heavy = split(
      "STABLEHLO_CONVOLUTION STABLEHLO_DOT_GENERAL STABLEHLO_REDUCE_WINDOW REDUCE_WINDOW "
      "STABLEHLO_CUSTOM_CALL",
      ' ');
  if (contains(heavy, name) && !options.allow_custom_ops && !contains(options.custom_types, name)) {
    reject(
        "spillway cannot count its work; convert the model to TFLite's own operators, or price it "
        "by its bytes with --allow-custom-ops");
  }
}

// Returns the inputs of an Ethos-U operator, without its scratch tensors, which have no values. The
// constants go last, because an operator's first input must be its data.
std::vector<int> ethos_u_operands(const Context& context) {
  std::vector<int> positions;
  for (int position = 0; context.has_input(position); ++position) {
    if (context.table().has_value(context.input_index(position))) {
      positions.push_back(position);
    }
  }
  if (positions.empty()) {
    reject("it has no inputs");
  }
  std::stable_partition(positions.begin(), positions.end(),
                        [&](int position) { return !context.tensor(position).is_constant(); });
  return positions;
}

void add_opaque(Context& context) {
  const std::string name = context.node().source.type;
  refuse_hidden_work(name, context.builder().options());
  if (name.starts_with("CUSTOM:") && name != ethos_u_operator) {
    context.builder().admit_custom_operator();
  }
  for (int position = 0; position < context.output_count(); ++position) {
    const int64_t index = context.output_index(position);
    const Tensor output = context.table().recorded(index);
    if (context.builder().inputs_were_resized() || !context.table().has_fixed_shape(index)) {
      reject(
          "no shape rule for this operator, so the shape of '{}' cannot be known; --stop-at "
          "leaves out what follows a tensor",
          output.name);
    }
    context.node().record_output(output.shape, output.type);
  }
  if (name == ethos_u_operator) {
    context.emit("opaque", ethos_u_operands(context), context.node().attributes);
  } else {
    context.emit_on_all("opaque", context.node().attributes);
  }
}

}  // namespace

void translate(Context& context) {
  const auto translator = translators().find(context.node().source.type);
  if (translator == translators().end()) {
    add_opaque(context);  // The report lists it as uncosted, so its options do not matter.
    return;
  }
  translator->second(context);
  context.note_unread_options();
}

}  // namespace spillway::readers::tflite_reader
