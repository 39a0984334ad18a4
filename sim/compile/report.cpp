#include "sim/compile/report.h"

#include <filesystem>

#include "planner/firmware/call_counts.h"
#include "sim/codegen/c_text.h"
#include "sim/report/table.h"
#include "sim/run/notes.h"
#include "sim/run/report.h"
#include "sim/run/sections/accuracy.h"
#include "sim/run/sections/footprint.h"

namespace spillway::compile {
namespace {

std::string firmware_section(const Compiled& compiled) {
  const codegen::Firmware& firmware = compiled.firmware;
  const codegen::Sizes& sizes = firmware.sizes;
  const std::string& name = firmware.name;
  const std::string macro = codegen::to_upper(name);
  std::vector<Names> rows{
      {macro + "_FAST_BYTES", to_exact_string(sizes.fast)},
      {macro + "_SLOW_BYTES", to_exact_string(sizes.slow)},
      {macro + "_FLASH_BYTES", to_exact_string(sizes.flash.total()) + ", without the code"},
      {"kernels", firmware.kernels.empty() ? "none" : join(firmware.kernels)},
      {"one run", fmt::format("{}, of which {} copy", counted(firmware.calls, "call"),
                              with_commas(firmware.copies))},
      {"latency", run::latency_text(compiled.result) + "; it is simulated, not measured"},
      {"to build",
       fmt::format("{0}.c and {0}_data.c, with -O2; the application includes {0}.h", name)}};
  if (std::ranges::count(firmware.files, codegen::self_test_path(name), &codegen::File::path) > 0) {
    const std::string script = std::filesystem::path{compiled.folder} / "qemu/run.sh";
    rows.push_back({"to test", command_line({"sh", script, "m4"})});
  }
  return report::section("Firmware, in " + printable(compiled.folder), rows);
}

}  // namespace

std::string text_report(const Compiled& compiled, bool verbose) {
  const study::Result& result = compiled.result;
  if (verbose) {
    return run::text_report(result, true) + firmware_section(compiled);
  }
  return fmt::format("PASS  {} fits {} and takes {}{}\n", result.graph.name,
                     run::label_of(result.platform), run::latency_text(result),
                     run::caveat_clause(result)) +
         run::footprint_lines(result) + firmware_section(compiled) +
         report::bullets("Notes", run::notices_of(result)) +
         report::bullets("Not modelled", run::omissions_of(result));
}

std::string json_report(const Compiled& compiled) {
  const codegen::Firmware& firmware = compiled.firmware;
  const codegen::Sizes& sizes = firmware.sizes;
  Json files = Json::array();
  for (const codegen::File& file : firmware.files) {
    files.push_back(file.path);
  }
  Json report = run::result_json(compiled.result);
  report["firmware"] = {{"name", firmware.name},
                        {"folder", printable(compiled.folder)},
                        {"fast_bytes", sizes.fast.count},
                        {"slow_bytes", sizes.slow.count},
                        {"state_bytes", sizes.state.count},
                        {"flash_bytes", sizes.flash.total().count},
                        {"weight_bytes", sizes.flash.weights.count},
                        {"parameter_bytes", sizes.flash.parameters.count},
                        {"table_bytes", sizes.flash.table.count},
                        {"calls", firmware.calls},
                        {"copies", firmware.copies},
                        {"kernels", firmware.kernels},
                        {"files", files}};
  const study::Result& result = compiled.result;
  report["firmware"]["loops"] =
      spillway::firmware::loop_turns(result.graph, result.platform, result.plan());
  return json_text(report);
}

}  // namespace spillway::compile
