#include "sim/run/iss/firmware_report.h"

#include "sim/report/table.h"
#include "sim/run/iss/core_report.h"
#include "sim/study/firmware/firmware_run.h"

namespace spillway::run {

std::string formula_error_text(Duration formulas, Duration firmware) {
  return firmware == Duration{} ? ""
                                : fmt::format("{:+.1f}%", 100 * (ratio(formulas, firmware) - 1));
}

std::string firmware_section(const study::Result& result) {
  const study::FirmwareRun& run = *result.firmware;
  const Duration latency = result.simulation->latency;
  std::vector<Names> rows = core_rows(result.platform, run.program.core, run.inference);
  rows.insert(rows.begin(),
              Names{"latency", fmt::format("{} for net_run; the formulas give {} ({})",
                                           to_string(latency), to_string(run.formulas.latency),
                                           formula_error_text(run.formulas.latency, latency))});
  rows.push_back({"code", fmt::format("{} in {}, from {}", to_string(run.code), run.code_memory,
                                      run.compiler)});
  rows.push_back(
      {"this report",
       "is the firmware's, except for the lower bound and the bytes under Plan and Stages"});
  return report::section("Firmware, on the instruction-set simulator", rows);
}

Json firmware_json(const study::Result& result) {
  const study::FirmwareRun& run = *result.firmware;
  Json firmware = core_json(result.platform, run.program.core, run.inference);
  firmware["model_latency_s"] = to_seconds(run.formulas.latency);
  firmware["model_error"] =
      ratio(run.formulas.latency - result.simulation->latency, result.simulation->latency);
  firmware["model_energy_j"] = run.formulas.energy.joules;
  firmware["code_bytes"] = run.code.count;
  firmware["compiler"] = run.compiler;
  firmware["from_formulas"] = Names{"sim.lower_bound_s",       "plan",
                                    "layers.model_time_s",     "stages.model_time_s",
                                    "stages.spill_bytes",      "stages.reload_bytes",
                                    "stages.weight_read_bytes"};
  return firmware;
}

}  // namespace spillway::run
