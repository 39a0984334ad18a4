#include "sim/codegen/examples.h"

namespace spillway::codegen {
namespace {

// Adds the array of an input's or an output's bytes, and its entry in the list of its kind.
void add_known(const std::string& kind, int index, const Tensor& tensor, const std::string& bytes,
               double tolerance, Fields& fields) {
  fields["arrays"] += fmt::format("\nstatic const uint32_t known_{}{}[] = {{{}}};\n", kind, index,
                                  c_words(bytes.empty() ? std::string(1, '\0') : bytes));
  const bool is_signed = !is_float(tensor.type) && limits_of(tensor.type).min < 0;
  fields["known_" + kind + "s"] += fmt::format(
      "    {{(const uint8_t *)known_{}{}, {}, '{}', {}, {}}},\n", kind, index, tensor.bytes().count,
      tensor.type == DataType::float32 ? 'f'
      : is_signed                      ? 'i'
                                       : 'u',
      bytes_of(tensor.type, 1).count, c_float(tolerance));
}

std::string in_all_runs(const KnownValues& known, Names KnownRun::*ends, int index) {
  std::string bytes;
  for (const KnownRun& run : known.runs) {
    bytes += (run.*ends)[index];
  }
  return bytes;
}

std::string program_text(const std::string& program, Fields fields) {
  fields["entry"] = fields["name"] + "_" + program;
  fields["pools"] = filled("pools.c", fields);
  fields["main"] = filled("main.c", fields);
  return filled(program + ".c", fields);
}

}  // namespace

std::string self_test_text(const KnownValues& known, Fields fields) {
  const Graph& graph = known.graph;
  fields.insert({{"arrays", ""}, {"known_inputs", ""}, {"known_outputs", ""}});
  for (int index = 0; index < size_of(graph.inputs); ++index) {
    add_known("input", index, graph.tensors[graph.inputs[index]],
              in_all_runs(known, &KnownRun::inputs, index), 0, fields);
  }
  for (int index = 0; index < size_of(known.runs.front().outputs); ++index) {
    add_known("output", index, graph.tensors[graph.outputs[index]],
              in_all_runs(known, &KnownRun::outputs, index), tolerance_of(known, index), fields);
  }
  fields["runs"] = std::to_string(known.runs.size());
  fields["verdict"] =
      known.why_no_outputs.empty()
          ? fmt::format("PASS  {} gives the expected outputs, {}", fields["name"],
                        is_exact(graph) ? "bit for bit" : "within their tolerance")
          : fmt::format("RAN   {} to its end, but its outputs are not known, and are not checked",
                        fields["name"]);
  return program_text("selftest", std::move(fields));
}

std::string profile_text(const Graph& graph, const Platform& platform, const Names& request,
                         Fields fields) {
  constexpr std::size_t longest_c_string = 4000;
  const auto core = std::ranges::find_if(
      platform.engines, [](const EngineSpec& engine) { return engine.mcu() != nullptr; });
  ensure(core != platform.engines.end(), "firmware is planned for a platform with no core");
  fields["clock"] = fmt::format("{:.0f}", std::max(core->clock.hertz, 1.0));
  fields["request"] = c_string(command_line(request), longest_c_string);
  std::string& sizes = fields["input_sizes"];
  for (const TensorId id : graph.inputs) {
    sizes += fmt::format("{}, ", graph.tensors[id].bytes().count);
  }
  return program_text("profile", std::move(fields));
}

}  // namespace spillway::codegen
