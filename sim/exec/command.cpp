#include "sim/exec/command.h"

#include "rtl/host/blocks.h"
#include "sim/cross/core.h"
#include "sim/exec/report.h"
#include "sim/exec/startup_folder.h"
#include "sim/options/table.h"
#include "sim/study/firmware/timeline.h"
#include "support/files/files.h"

namespace spillway::exec {
namespace {

using options::Flag;
using options::flag_named;
using options::FlagValues;
using options::for_output;

// A program has no runtime, so the one that keeps no room in any memory stands in.
Platform platform_of(study::Request request) {
  request.platform_options.runtime = "ideal";
  PlatformOptions& options = request.platform_options;
  const auto load = [&] {
    Platform platform = study::platform_for({}, request.platform, options);
    cross::check_core(platform, request.platform, options);
    return platform;
  };
  try {
    return load();
  } catch (const TooSmall&) {
    // Nor has it any pools, so a memory may be too small for the platform's.
    options.pool_sizes[PoolKind::fast] = {Bytes{16}, "exec"};
    options.pool_sizes[PoolKind::slow] = {Bytes{0}, "exec"};
    return load();
  }
}

Outcome run_program_file(const std::string& path, const study::Request& request,
                         const FlagValues& given) {
  Outcome outcome{.name = printable(file_name_of(path)), .platform = platform_of(request)};
  const iss::Program program = iss::read_elf(path, given.files);
  sim::ChipOptions options{.exact = request.exact};
  options.run.max_instructions =
      request.iss.max_instructions.value_or(options.run.max_instructions);
  options.run.handle_faults = given.has("--handle-faults");
  options.run.max_calls = given.has("--trace") ? options.run.max_calls : 0;

  std::optional<rtl::RtlBlocks> blocks;
  if (!request.rtl.kinds.empty()) {
    at_place("--rtl",
             [&] { blocks.emplace(outcome.platform, request.rtl.kinds, request.rtl.waves); });
    options.rtl = &*blocks;
    outcome.designs = blocks->designs();
  }
  outcome.record = at_place(path, [&] { return run_on_chip(outcome.platform, program, options); });
  outcome.simulation = study::simulation_of_program(outcome.platform, outcome.record);
  if (const auto& waves = request.rtl.waves; waves && !blocks->save_waves()) {
    reject("--waves: no block is at work between {} and {}; the run takes {}",
           to_string(waves->from), to_string(waves->to), to_string(outcome.record.time));
  }
  return outcome;
}

options::Reply answer_exec(const FlagValues& given) {
  const study::Request request = options::request_of(given);
  const std::optional<std::string> path = given.last("FIRMWARE");
  const std::optional<std::string> folder = given.last("--emit-startup");
  if (path.has_value() == folder.has_value()) {
    reject("exec takes {}a program to run, or --emit-startup DIR{}; see --help",
           path ? "either " : "", path ? ", but not both" : "");
  }
  const Names notes = options::notes_on_idle_flags(given);
  if (folder) {
    const StartupFolder saved = save_startup(platform_of(request), *folder, *given.files.guard);
    return {given.has("--json") ? json_report(saved) : text_report(saved), true, notes};
  }
  const Outcome outcome = run_program_file(*path, request, given);
  if (const std::optional<std::string> trace = given.last("--trace")) {
    write_atomically(*trace, trace_report(outcome));
  }
  return {given.has("--json") ? json_report(outcome) : text_report(outcome, given.has("--verbose")),
          outcome.passes(), notes};
}

// These flags mean nothing to --emit-startup.
options::Flags flags_of_a_run() {
  Flag limit = flag_named("--max-instructions", "Stops the program then (default: 1000000000)");
  limit.needs.clear();
  options::Flags flags{
      limit,
      Flag{"--handle-faults", "", "A fault goes to the program's own handler, and it runs on"},
      flag_named("--exact", "Makes every access a transaction; slower"),
      flag_named("--rtl"),
      flag_named("--waves"),
      flag_named("--waves-window"),
      Flag{"--trace", "FILE", "Saves the calls and the copies, for Perfetto", for_output}};
  for (Flag& flag : flags) {
    flag.excludes.emplace_back("--emit-startup");
  }
  return flags;
}

}  // namespace

options::Command exec_command() {
  const options::Flags first{
      Flag{"FIRMWARE", "", "A bare-metal ELF file for a Cortex-M4, M7 or M33"},
      flag_named("--platform"), flag_named("--set")};
  const options::Flags last{
      Flag{"--emit-startup", "DIR",
           "Writes a linker script and start-up code, and prints the compiler's command",
           for_output},
      options::json_flag(), Flag{"-v,--verbose", "", "Lists every function", for_output}};
  return {"exec",
          "Runs a bare-metal program on the simulated core",
          {"--emit-startup board -p stm32f446", "my_kernel.elf -p stm32f446"},
          options::joined({first, flags_of_a_run(), last}),
          answer_exec};
}

}  // namespace spillway::exec
