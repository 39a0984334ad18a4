#include "sim/study/firmware/firmware_run.h"

#include <cmath>

#include "sim/cross/core.h"
#include "sim/study/firmware/timeline.h"
#include "support/processes/serialization.h"

namespace spillway::study {
namespace {

// A line on the terminal, which is cleared however its work ends.
class ProgressLine {
 public:
  ProgressLine(const Request& request, const std::string& text)
      : is_shown_{request.iss.shows_progress} {
    if (is_shown_) {
      show_progress(text);
    }
  }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (is_shown_) {
      show_progress("");
    }
  }

 private:
  bool is_shown_;
};

// Firmware runs one whole frame at a time, so its rate is steady once the caches are warm.
int frames_to_run(const Request& request) {
  const bool is_for_throughput =
      request.planner_options.objective == planner::Objective::throughput;
  return std::max(request.frames, is_for_throughput ? 2 : 1);
}

// A kernel's time can depend on its data, so the firmware has real inputs even without --verify.
codegen::KnownValues expected_values(const Request& request, const Graph& graph,
                                     const std::map<TensorId, Values>& inputs, int frames) {
  reference::check_computable(graph);
  reference::Evaluation evaluation =
      reference::evaluate(graph, inputs, request.verify ? request.verify->seed : 0);
  codegen::KnownValues known{.graph = evaluation.graph, .first_states = evaluation.first_states};
  known.runs.push_back(codegen::run_of(evaluation));
  while (request.verify && size_of(known.runs) < frames) {
    evaluation = reference::evaluate_next(evaluation);
    known.runs.push_back(codegen::run_of(evaluation));
  }
  return known;
}

// Returns how many elements differ at all, and raises the largest error.
int64_t count_differences(const Tensor& tensor, const std::string& actual,
                          const std::string& expected, OutputError& error) {
  const Values got = decode_values(actual, tensor.type, volume(tensor.shape));
  const Values wanted = decode_values(expected, tensor.type, volume(tensor.shape));
  int64_t count = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (got[i] != wanted[i] && !(std::isnan(got[i]) && std::isnan(wanted[i]))) {
      ++count;
      const double gap = std::abs(got[i] - wanted[i]);
      error.largest = std::max(error.largest, std::isnan(gap) ? HUGE_VAL : gap);
    }
  }
  return count;
}

sim::Verification verify_outputs(const codegen::KnownValues& known, const Observations& seen,
                                 std::vector<OutputError>& errors) {
  sim::Verification verification{.frames = size_of(known.runs)};
  Names findings;
  for (int index = 0; index < size_of(known.graph.outputs); ++index) {
    const Tensor& tensor = known.graph.tensors[known.graph.outputs[index]];
    OutputError error{.allowed = codegen::tolerance_of(known, index)};
    int64_t most = 0;
    for (std::size_t frame = 0; frame < known.runs.size(); ++frame) {
      const bool was_right = error.largest <= error.allowed;
      const int64_t count = count_differences(tensor, seen.outputs[frame][index],
                                              known.runs[frame].outputs[index], error);
      most = std::max(most, count);
      verification.compared += tensor.bytes();
      if (was_right && error.largest > error.allowed) {
        findings.push_back(fmt::format(
            "{}the firmware's output '{}' differs in {} of {}, by up to {:.3g}",
            known.runs.size() > 1 ? fmt::format("in frame {}, ", frame) : "", tensor.name,
            with_commas(count), counted(volume(tensor.shape), "element"), error.largest));
      }
    }
    verification.outputs.push_back({tensor, seen.outputs.front()[index], most});
    errors.push_back(error);
  }
  verification.mismatch = join(findings, "; ");
  return verification;
}

}  // namespace

int engine_that_ran(const Result& result, CommandId id) {
  const Command& command = result.plan().commands[id];
  return result.firmware ? engine_in_firmware(result.platform, command, result.firmware->dma)
                         : command.engine;
}

FirmwareRunner::FirmwareRunner(const Request& request, const Target& target, const Plan& plan,
                               const std::map<TensorId, Values>& inputs)
    : request_{request}, plan_{plan}, frames_{frames_to_run(request)} {
  const ProgressLine progress{request, "building the firmware"};
  const cross::Compiler compiler{target.platform, request.iss.compiler, request.files()};
  compiler_ = compiler.version();
  at_place(request.model + ": --iss", [&] {
    if (std::ranges::any_of(target.graph.operators, &Operator::is_custom)) {
      reject("it has no code for the layers that --custom leaves to you");
    }
    known_ = expected_values(request, target.graph, inputs, frames_);
    image_ = image_of(known_.graph, target.platform, plan, frames_, compiler);
  });
  formulas_ = sim::simulate(target.graph, target.platform, plan, {.exact = request.exact});
}

planner::Failure FirmwareRunner::failure_of(const sim::ChipRecord& record) const {
  const iss::Record& core = record.core;
  if (core.ending == iss::Ending::limit) {
    reject("--iss: {}; --max-instructions raises the limit", core.error);
  }
  if (core.error.starts_with("the stack overflowed")) {
    return {planner::FailureKind::reservation,
            fmt::format("the firmware's stack needs more than the {} that the pools leave of {}; "
                        "--set runtimes.spillway.stack=2K plans with more kept for it",
                        to_string(image_.stack_room), image_.stack_memory)};
  }
  const std::string cause = core.ending == iss::Ending::exited
                                ? fmt::format("net_run returns {}", core.exit_code)
                                : core.error;
  return {planner::FailureKind::mismatch,
          fmt::format("the firmware stops: {}{}{}", cause, record.rtl_fault.empty() ? "" : "; ",
                      record.rtl_fault)};
}

Execution FirmwareRunner::run(const rtl::RtlBlocks* rtl) const {
  Execution execution;
  if (!image_.failures.empty()) {
    execution.firmware_failures = image_.failures;
    return execution;
  }
  // No firmware that works is near this limit, even without optimisation. It was chosen by hand.
  const double formula_cycles =
      to_seconds(formulas_.latency) *
      image_.platform.engines[cross::first_core(image_.platform)].clock.hertz;
  const int64_t limit = request_.iss.max_instructions.value_or(
      static_cast<int64_t>(std::min(1e7 + 200 * formula_cycles * frames_, 1e18)));

  FrameWatch watch{image_, plan_, known_, frames_, request_.iss.shows_progress};
  sim::ChipOptions options{.exact = request_.exact, .rtl = rtl};
  options.run.max_instructions = limit;
  options.max_copies = int64_t{10} * max_commands;
  options.run.watched = watch.watched();
  options.debugger = &watch;
  auto made = std::make_shared<FirmwareRun>();
  {
    const ProgressLine progress{request_, "running the firmware"};
    made->program =
        at_place("--iss", [&] { return run_on_chip(image_.platform, image_.program, options); });
  }
  sim::ChipRecord& record = made->program;
  if (record.core.ending != iss::Ending::exited || record.core.exit_code != 0) {
    execution.firmware_failures = {failure_of(record)};
    return execution;
  }
  Observations seen;
  deserialize(std::move(record.collected), seen);
  if (seen.calls.size() != image_.call_commands.size() + 1 || size_of(seen.frame_ends) != frames_) {
    reject("--iss cannot follow the calls of the firmware that {} has built", compiler_);
  }

  execution.simulation = simulation_of_firmware(image_, plan_, record, seen, formulas_);
  execution.simulation->exact = request_.exact || rtl != nullptr;
  if (request_.verify) {
    execution.verification = verify_outputs(known_, seen, made->errors);
    if (!execution.verification->mismatch.empty()) {
      execution.mismatches = {execution.verification->mismatch};
    }
  }
  made->formulas = formulas_;
  made->inference = std::move(seen.inference);
  made->first_cycle = seen.first_cycle;
  made->compiler = compiler_;
  made->dma = image_.dma;
  made->code = image_.code;
  made->code_memory = image_.code_memory;
  execution.firmware = std::move(made);
  return execution;
}

}  // namespace spillway::study
