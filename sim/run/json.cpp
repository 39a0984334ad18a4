// The JSON report of a run. Sweeps and suites take their columns from it, so its keys are a stored
// format: keys may be added, but none may change.
#include "support/formats/json.h"

#include "planner/plan/frames/frames.h"
#include "sim/imports/report.h"
#include "sim/run/hardware.h"
#include "sim/run/iss/firmware_report.h"
#include "sim/run/notes.h"
#include "sim/run/report.h"
#include "sim/run/sections/accuracy.h"
#include "sim/run/sections/footprint.h"
#include "sim/run/sections/layers.h"
#include "sim/run/sections/rtl.h"
#include "sim/run/sections/verify_text.h"
#include "sim/run/sparsity/sparsity_report.h"
#include "sim/run/throughput/steady_report.h"
#include "sim/run/usage/usage.h"
#include "sim/study/findings/caveats.h"
#include "sim/study/findings/layers.h"
#include "sim/study/firmware/firmware_run.h"
#include "workloads/graph/analyses/constants.h"

namespace spillway::run {
namespace {

Json bytes_or_null(const std::optional<Bytes>& bytes) {
  return bytes ? Json(bytes->count) : Json{};
}

Json interfaces_json(const Graph& graph, const std::vector<TensorId>& ids) {
  Json list = Json::array();
  for (const TensorId id : ids) {
    const Tensor& tensor = graph.tensors[id];
    const auto scale = uniform_scale(tensor);
    list.push_back({{"name", tensor.name},
                    {"shape", tensor.shape},
                    {"declared_dtype", to_string(tensor.declared_type.value_or(tensor.type))},
                    {"dtype", to_string(tensor.type)},
                    {"scale", scale ? Json(scale->first) : Json{}},
                    {"zero_point", scale ? Json(scale->second) : Json{}},
                    {"storage_order", tensor.storage_order()},
                    {"bytes", tensor.bytes().count}});
  }
  return list;
}

Json model_json(const Graph& graph, const ModelFacts& model) {
  return {{"name", graph.name},
          {"operators", model.operators},
          {"activations", model.activations},
          {"macs", model.macs},
          {"weight_bytes", model.weight_bytes.count},
          {"state_bytes", model.state_bytes.count},
          {"largest_activation_bytes", model.largest_activation_bytes.count},
          {"naive_peak_bytes", model.naive_peak_bytes.count},
          {"uncosted", model.uncosted},
          {"inputs", interfaces_json(graph, graph.inputs)},
          {"outputs", interfaces_json(graph, graph.outputs)}};
}

Json traffic_json(const Traffic& traffic) {
  return {{"spill_bytes", traffic.spill.count},
          {"reload_bytes", traffic.reload.count},
          {"weight_read_bytes", traffic.weight_reads.count}};
}

Json plan_json(const study::Result& result) {
  const planner::Analysis& analysis = *result.analysis;
  const PlanFacts& facts = *analysis.facts;
  Bytes weights;
  for (const PoolKind pool : weights_pools) {
    weights += facts.peak(pool);
  }
  Json plan{{"planner", analysis.plan.planner},
            {"stages", facts.stages.size()},
            {"tiled_stages", facts.tiled_stages},
            {"untileable_stages", analysis.oversized_stages.size()},
            {"tiles", facts.tiles},
            {"commands", analysis.plan.commands.size()},
            {"flash_bytes", weights.count},
            {"peak_bytes", facts.peak(PoolKind::fast).count},
            {"slow_peak_bytes", facts.peak(PoolKind::slow).count},
            {"scratch_bytes", facts.scratch.count},
            {"floor_bytes", bytes_or_null(analysis.min_sram)},
            {"executed_macs", facts.executed_macs}};
  plan.update(traffic_json(facts.traffic));
  plan["relayed_bytes"] = facts.traffic.relayed.count;
  for (const PoolKind pool : all_pools) {
    const bool is_listed =
        holds_weights(pool) ? result.platform.splits_weights() : contains(middle_pools, pool);
    if (is_listed && result.platform.has_pool(pool)) {
      plan[to_string(pool) + "_peak_bytes"] = facts.peak(pool).count;
    }
  }
  plan["frames_in_flight"] = analysis.plan.frames_in_flight;
  const ByPool<Bytes> kept = kept_bytes(analysis.plan);
  Bytes all_kept;
  for (const PoolKind pool : all_pools) {
    all_kept += kept[pool];
  }
  plan["kept_weight_bytes"] = all_kept.count;
  if (Json encoded = encoded_weights_json(result.graph); !encoded.is_null()) {
    plan["encoded_weights"] = std::move(encoded);
  }
  plan["fallbacks"] = Json::array();
  for (const planner::Fallback& fallback : analysis.fallbacks) {
    plan["fallbacks"].push_back(
        {{"engine", fallback.engine},
         {"reason", fallback.reason},
         {"operators", names_at(result.graph.operators, fallback.operators)}});
  }
  return plan;
}

Json stages_json(const study::Result& result) {
  Json list = Json::array();
  for (const StageFacts& stage : result.plan_facts().stages) {
    Json entry{{"operators", names_at(result.graph.operators, stage.operators)},
               {"engines", names_at(result.platform.engines, stage.engines)},
               {"tiles", stage.tiles},
               {"peak_bytes", stage.peak.count},
               {"executed_macs", stage.executed_macs}};
    entry.update(traffic_json(stage.traffic));
    if (result.simulation) {
      const sim::StageTimes& times = result.simulation->stages[list.size()];
      entry["start_s"] = to_seconds(times.start);
      entry["time_s"] = to_seconds(times.time());
      entry["bottleneck"] =
          times.critical_path.empty() ? Json{} : Json(sim::largest_of(times.critical_path));
    }
    if (result.firmware) {
      entry["model_time_s"] = to_seconds(result.firmware->formulas.stages[list.size()].time());
    }
    list.push_back(std::move(entry));
  }
  return list;
}

Json simulation_json(const study::Result& result) {
  const Platform& platform = result.platform;
  const sim::Simulation& simulation = *result.simulation;
  const sim::RunRecord& record = simulation.record;
  Json sim{{"latency_s", to_seconds(simulation.latency)},
           {"latency_range_s", range_json(result.coverage.range)},
           {"energy_j", simulation.energy.joules},
           {"bottleneck", sim::largest_of(simulation.critical_path)},
           {"lower_bound_s", to_seconds(simulation.lower_bound.time)},
           {"overlap_s", to_seconds(study::overlap_time(result))},
           {"frames", record.frame_ends.size()},
           {"frames_per_s", simulation.frames_per_second()},
           {"exact", simulation.exact},
           {"calibrated", !platform.calibrations.empty()},
           {"accuracy", accuracy_json(result.coverage)},
           {"energy", energy_json(simulation.energy)}};
  sim["critical_path_s"] = Json::object();
  for (const auto& [name, time] : simulation.critical_path) {
    sim["critical_path_s"][name] = to_seconds(time);
  }
  sim.update(hardware_json(platform, simulation));
  add_usage(result, sim);
  return sim;
}

Json verify_json(const study::Result& result) {
  const sim::Verification& verification = *result.verification;
  Json outputs = Json::array();
  for (const sim::VerifiedOutput& output : verification.outputs) {
    outputs.push_back({{"name", output.tensor.name},
                       {"elements", volume(output.tensor.shape)},
                       {"differing", output.differing}});
    if (result.firmware) {
      const study::OutputError& error = result.firmware->errors[outputs.size() - 1];
      outputs.back().update({{"largest_error", error.largest}, {"tolerance", error.allowed}});
    }
  }
  return {{"matches", verification.mismatch.empty()},
          {"frames", verification.frames},
          {"seed", result.seed},
          {"seeded_inputs", result.seeded_inputs},
          {"real_weights", has_real_weights(result.graph)},
          {"rounding", rounds_as_tflm(result.graph) ? "tflm" : "litert"},
          {"compared_commands", verification.commands},
          {"compared_bytes", verification.compared.count},
          {"online_error", verification.online_error ? Json(*verification.online_error) : Json{}},
          {"outputs", outputs}};
}

}  // namespace

Json failure_json(const Graph& graph, const planner::Failure& failure) {
  return {{"kind", to_string(failure.kind)},
          {"needed_bytes", bytes_or_null(failure.needed)},
          {"available_bytes", bytes_or_null(failure.available)},
          {"operator", failure.op ? Json(graph.operators[*failure.op].name) : Json{}},
          {"message", failure.message}};
}

Json result_json(const study::Result& result) {
  Json report{{"version", result_version}, {"verdict", result.passes() ? "pass" : "fail"}};
  for (const planner::Failure& failure : result.failures) {
    report.emplace("failure", failure_json(result.graph, failure));  // This keeps the first.
    report["failures"].push_back(failure_json(result.graph, failure));
  }
  report["caveats"] = study::caveats_of(result);
  if (result.has_footprint()) {
    report["footprint"] = footprint_json(*result.analysis->footprint, result.platform);
  }
  report["model"] = model_json(result.graph, result.model.facts);
  report["platform"] = platform_json(result);
  if (result.has_plan()) {
    report["plan"] = plan_json(result);
  } else if (result.has_footprint() && !result.imports) {
    report["plan"] = {{"floor_bytes", bytes_or_null(result.min_sram())}};
  }
  if (result.simulation) {
    report["sim"] = simulation_json(result);
  }
  if (result.simulation && result.simulation->steady) {
    report["sim"]["steady"] = steady_json(result);
  }
  if (result.firmware) {
    report["iss"] = firmware_json(result);
  }
  if (result.rtl) {
    report["rtl"] = rtl_json(result);
  }
  if (result.verification) {
    report["verify"] = verify_json(result);
  }
  if (result.imports) {
    report["imports"] = imports::imports_json(*result.imports, *result.import_spec);
  }
  if (result.online_imports) {
    report["online_imports"] = imports::imports_json(*result.online_imports, *result.import_spec);
  }
  report["notices"] = notices_of(result);
  report["not_modelled"] = omissions_of(result);
  if (result.has_plan()) {
    report["layers"] = layers_json(result);
    report["stages"] = stages_json(result);
  }
  return report;
}

std::string json_report(const study::Model& model) {
  return json_text({{"version", result_version},
                    {"verdict", "pass"},
                    {"model", model_json(model.graph, model.facts)},
                    {"notices", notices_of(model.graph, model.facts)},
                    {"not_modelled", Json::array()}});
}

std::string json_report(const study::Result& result) {
  return json_text(result_json(result));
}

}  // namespace spillway::run
