// For libFuzzer. SPILLWAY_FUZZ names a format; each input is saved as a file of it, and given to
// the command that reads those. Any answer or InputError will do; any other exception is a bug.
#include <fstream>
#include <map>

#include "models/iss/system/machine.h"
#include "sim/calibrate/measurements_file.h"
#include "sim/cli/commands.h"
#include "sim/regress/baseline.h"
#include "sim/scenario/common_period.h"
#include "sim/study/arrays/npy.h"
#include "support/processes/process.h"

namespace spillway {
namespace {

struct Format {
  std::string file;
  std::function<void(const std::string& path, std::string_view bytes)> read;
};

// The path is the same each time, so the flags are parsed once.
Format given_to(const std::string& command, const std::string& file) {
  return {file, [command](const std::string& path, std::string_view /*bytes*/) {
            static const auto invocation = options::parse_command_line(
                cli::commands(), split(replace_all(command, "FILE", path), ' '));
            cli::invoke(invocation.value());
          }};
}

// The models' paths lead nowhere from the fuzzer's folder, so no task is planned.
void read_scenario_and_its_period(const std::string& path, std::string_view /*bytes*/) {
  const scenario::Scenario read = scenario::read_scenario({.model = path});
  const Platform no_traffic;
  scenario::check_effort(read, no_traffic, scenario::round_of(read, no_traffic));
}

// What is read is also run briefly, in this process, so that the fuzzer reaches the core.
void read_and_run_elf(const std::string& /*path*/, std::string_view bytes) {
  const std::vector<iss::Region> regions{{"sram", 0x20000000, 1 << 16, true},
                                         {"flash", 0, 1 << 16, false}};
  iss::run_alone(iss::parse_elf(bytes), {iss::Architecture::v8m_main, true, iss::Fpu::fpv5_dp}, {},
                 regions, {.max_instructions = 20'000, .handle_faults = true, .max_calls = 50});
}

const std::map<std::string, Format>& formats() {
  static const std::map<std::string, Format> all{
      {"onnx", given_to("inspect FILE", "model.onnx")},
      {"tflite", given_to("inspect FILE", "model.tflite")},
      {"workload", given_to("inspect FILE -v", "net.yaml")},
      {"topology", given_to("inspect FILE --json", "net.csv")},
      {"platform", given_to("analyze workload.yaml --planner staged -p FILE", "board.yaml")},
      {"plan", given_to("check workload.yaml --plan FILE", "plan.json")},
      {"schedule", given_to("check workload.yaml --schedule FILE", "schedule.json")},
      {"sweep", given_to("sweep FILE --dry-run --relative-to .", "sweep.yaml")},
      {"scenario", {"scenario.yaml", read_scenario_and_its_period}},
      {"elf", {"program.elf", read_and_run_elf}},
      {"dump", given_to("diagnose FILE --request 1M", "dump.txt")},
      {"trace", given_to("replay FILE -p generic-cma", "trace.csv")},
      {"baseline",
       {"baseline.json",
        [](const std::string& path, std::string_view) { regress::read_baseline(path, {}); }}},
      {"npy",
       {"input.npy", [](const std::string&, std::string_view bytes) { study::parse_npy(bytes); }}},
      {"measurements", {"measured.csv", [](const std::string& path, std::string_view) {
                          Names warnings;
                          calibrate::read_measurements(path, {}, warnings);
                        }}}};
  return all;
}

}  // namespace
}  // namespace spillway

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace spillway;
  static const TemporaryFolder folder;
  const char* name = std::getenv("SPILLWAY_FUZZ");
  const Format& format = formats().at(name != nullptr ? name : "");
  const std::string path = folder.path() + "/" + format.file;
  std::ofstream{path, std::ios::binary}.write(data, static_cast<std::streamsize>(size));
  try {
    format.read(path, {data, size});
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
