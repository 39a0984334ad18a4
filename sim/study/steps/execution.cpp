#include "sim/study/steps/execution.h"

#include "rtl/host/blocks.h"
#include "sim/study/firmware/firmware_run.h"

namespace spillway::study {
namespace {

// Simulates with real bytes, and compares what each command writes with the expected values.
Execution run_with_values(const reference::Evaluation& expected, const Platform& platform,
                          const Plan& plan, const sim::SimulationOptions& options) {
  auto [simulation, verification] = sim::simulate_and_verify(expected, platform, plan, options);
  Execution execution{.simulation = std::move(simulation), .verification = std::move(verification)};
  if (const std::string& mismatch = execution.verification->mismatch; !mismatch.empty()) {
    execution.mismatches = {mismatch};
  }
  return execution;
}

Execution run_verified(const Request& request, const Target& target, const Plan& plan,
                       const InputValues& inputs, const sim::SimulationOptions& options) {
  const reference::Evaluation expected = at_place(request.model + ": --verify", [&] {
    return reference::evaluate(target.graph, inputs, request.verify->seed);
  });
  return run_with_values(expected, target.platform, plan, options);
}

// A block's time may depend on its data, so RTL gets the network's real values where there are any.
Execution feed_rtl(const Target& target, const Plan& plan, const sim::SimulationOptions& options) {
  std::optional<reference::Evaluation> expected;
  try {
    if (target.platform.imports) {
      reject("its buffers are imported");
    }
    reference::check_computable(target.graph);
    expected.emplace(reference::evaluate(target.graph, {}, 0));
  } catch (const InputError& error) {
    const std::string notice = printable(fmt::format(
        "the RTL is fed seeded random bytes, since the model's own cannot be worked out: {}",
        error.what()));
    return {.simulation = sim::simulate(target.graph, target.platform, plan, options),
            .execution_notices = Names{notice}};
  }
  Execution execution = run_with_values(*expected, target.platform, plan, options);
  execution.verification.reset();  // The user did not ask for one, so only a mismatch is reported.
  return execution;
}

// Runs the plan or its firmware, with these blocks or with none.
using PlanRunner = std::function<Execution(const rtl::RtlBlocks*)>;

Execution run_with_rtl(const Request& request, const Target& target, const PlanRunner& run) {
  const std::optional<rtl::Waves>& waves = request.rtl.waves;
  const rtl::RtlBlocks blocks = at_place("--rtl", [&] {
    return rtl::RtlBlocks{target.platform, request.rtl.kinds, waves};
  });
  Execution without_rtl = run(nullptr);
  if (!without_rtl.simulation) {
    return without_rtl;
  }
  Execution execution;
  try {
    execution = run(&blocks);
  } catch (const InputError&) {
    // The waves are wanted most when the RTL has failed.
    static_cast<void>(waves && blocks.save_waves());
    throw;
  }
  if (!execution.simulation) {
    static_cast<void>(waves && blocks.save_waves());
    return execution;
  }
  execution.rtl = {blocks.designs(), *std::move(without_rtl.simulation)};
  if (const std::string& fault = execution.simulation->record.rtl_fault; !fault.empty()) {
    execution.mismatches.emplace(execution.mismatches.begin(), fault);
  }
  if (waves && !blocks.save_waves()) {
    reject("--waves: no block is at work between {} and {}; the run takes {}",
           to_string(waves->from), to_string(waves->to), to_string(execution.simulation->latency));
  }
  return execution;
}

Execution run_firmware(const Request& request, const Target& target, const Plan& plan,
                       const InputValues& inputs) {
  const FirmwareRunner runner{request, target, plan, inputs};
  const PlanRunner run = [&runner](const rtl::RtlBlocks* blocks) { return runner.run(blocks); };
  return request.rtl.kinds.empty() ? run(nullptr) : run_with_rtl(request, target, run);
}

Execution run_commands(const Request& request, const Target& target, const Plan& plan,
                       const InputValues& inputs) {
  sim::SimulationOptions options = simulation_options(request, request.frames);
  if (request.rtl.kinds.empty()) {
    return request.verify ? run_verified(request, target, plan, inputs, options)
                          : Execution{sim::simulate(target.graph, target.platform, plan, options)};
  }
  return run_with_rtl(request, target, [&](const rtl::RtlBlocks* blocks) {
    if (blocks == nullptr) {
      return Execution{
          sim::simulate(target.graph, target.platform, plan, simulation_options(request, 1))};
    }
    options.rtl = blocks;
    return request.verify ? run_verified(request, target, plan, inputs, options)
                          : feed_rtl(target, plan, options);
  });
}

}  // namespace

InputValues verifiable_inputs(const Request& request, const Graph& graph) {
  if (!request.verify) {
    return {};
  }
  at_place(request.model + ": --verify", [&] { reference::check_computable(graph); });
  if (!request.verify->output_folder.empty() && request.files().guard) {
    declare_outputs(request.verify->output_folder, graph, *request.files().guard);
  }
  return read_inputs(graph, request.verify->inputs, request.files());
}

sim::SimulationOptions simulation_options(const Request& request, int frames) {
  return {.exact = request.exact,
          .frames = frames,
          .is_for_throughput = request.planner_options.objective == planner::Objective::throughput};
}

Execution simulate_plan(const Request& request, const Target& target, const Plan& plan,
                        const InputValues& inputs) {
  Execution execution = request.iss.is_wanted ? run_firmware(request, target, plan, inputs)
                                              : run_commands(request, target, plan, inputs);
  if (request.verify) {
    execution.seed = request.verify->seed;
    for (const TensorId id : target.graph.inputs) {
      if (!inputs.contains(id)) {
        execution.seeded_inputs.push_back(target.graph.tensors[id].name);
      }
    }
  }
  return execution;
}

}  // namespace spillway::study
