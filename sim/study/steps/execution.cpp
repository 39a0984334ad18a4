#include "sim/study/steps/execution.h"

#include "rtl/host/blocks.h"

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
  Execution execution = run_with_values(expected, target.platform, plan, options);
  execution.seed = request.verify->seed;
  for (const TensorId id : target.graph.inputs) {
    if (!inputs.contains(id)) {
      execution.seeded_inputs.push_back(target.graph.tensors[id].name);
    }
  }
  return execution;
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

Execution run_with_rtl(const Request& request, const Target& target, const Plan& plan,
                       const InputValues& inputs) {
  const std::optional<rtl::Waves>& waves = request.rtl.waves;
  const rtl::RtlBlocks blocks = at_place("--rtl", [&] {
    return rtl::RtlBlocks{target.platform, request.rtl.kinds, waves};
  });
  sim::Simulation without_rtl =
      sim::simulate(target.graph, target.platform, plan, simulation_options(request, 1));
  sim::SimulationOptions options = simulation_options(request, request.frames);
  options.rtl = &blocks;
  Execution execution;
  try {
    execution = request.verify ? run_verified(request, target, plan, inputs, options)
                               : feed_rtl(target, plan, options);
  } catch (const InputError&) {
    // The waves are wanted most when the RTL has failed.
    static_cast<void>(waves && blocks.save_waves());
    throw;
  }
  execution.rtl = {blocks.designs(), std::move(without_rtl)};
  if (const std::string& fault = execution.simulation->record.rtl_fault; !fault.empty()) {
    execution.mismatches.emplace(execution.mismatches.begin(), fault);
  }
  if (waves && !blocks.save_waves()) {
    reject("--waves: no block is at work between {} and {}; the run takes {}",
           to_string(waves->from), to_string(waves->to), to_string(execution.simulation->latency));
  }
  return execution;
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
  if (!request.rtl.kinds.empty()) {
    return run_with_rtl(request, target, plan, inputs);
  }
  const sim::SimulationOptions options = simulation_options(request, request.frames);
  return request.verify ? run_verified(request, target, plan, inputs, options)
                        : Execution{sim::simulate(target.graph, target.platform, plan, options)};
}

}  // namespace spillway::study
