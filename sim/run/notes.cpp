#include "sim/run/notes.h"

#include "sim/run/iss/core_report.h"
#include "sim/run/sections/rtl.h"
#include "sim/run/sparsity/sparsity_report.h"
#include "sim/study/findings/caveats.h"
#include "sim/study/firmware/firmware_run.h"
#include "workloads/graph/analyses/constants.h"

namespace spillway::run {

namespace {

void note_idle_engines(const Platform& platform, const Plan& plan, Names& notices) {
  std::vector<bool> has_work(platform.engines.size());
  Names kinds_at_work;
  for (const Command& command : plan.commands) {
    if (!has_work[command.engine]) {
      has_work[command.engine] = true;
      kinds_at_work.push_back(platform.engines[command.engine].kind());
    }
  }
  for (std::size_t index = 0; index < has_work.size(); ++index) {
    if (!has_work[index] && contains(kinds_at_work, platform.engines[index].kind())) {
      notices.push_back(fmt::format("this plan gives {} no work", platform.engines[index].name));
    }
  }
}

void note_traffic(const Platform& platform, const sim::Simulation& simulation, Names& notices) {
  for (const TrafficSpec& traffic : platform.traffic) {
    if (simulation.record.frame_ends.back() < traffic.phase + traffic.period) {
      notices.push_back(
          fmt::format("the run ends before a whole period of {}, so its figures depend on the "
                      "'phase'; --frames runs for longer",
                      traffic.name));
    }
  }
  if (!platform.traffic.empty()) {
    notices.emplace_back(
        "planners take the chip to be idle; the memories' counts and energy include the traffic "
        "engines' bytes");
  }
}

void note_online_softmax(const Plan& plan, Names& notices) {
  if (std::ranges::any_of(plan.commands, &Command::uses_statistics)) {
    notices.emplace_back(
        "this plan has an online softmax, which rounds differently in the last bits; its kernels "
        "are priced from the library's loops for a softmax and a product");
  }
}

void note_copy_hooks(const Platform& platform, const Plan& plan, Names& notices) {
  const auto copy = std::ranges::find_if(plan.commands, [&platform](const Command& command) {
    return platform.engines[command.engine].dma() != nullptr;
  });
  if (platform.runtime.is_firmware() && copy != plan.commands.end()) {
    notices.push_back(
        fmt::format("this plan copies with {0}, which the firmware's hooks must drive; --set "
                    "engines.{0}=null plans for their default, which is memcpy",
                    platform.engines[copy->engine].name));
  }
}

void note_stand_ins(const Graph& graph, Names& notices) {
  if (std::any_of(graph.tensors.begin(), graph.tensors.end(),
                  [](const Tensor& tensor) { return tensor.is_stand_in; })) {
    notices.emplace_back(
        "--verify made up the weights and scales that the model does not give, so its outputs "
        "prove the plan but are not a trained network's");
    return;
  }
  if (std::any_of(graph.operators.begin(), graph.operators.end(), [&graph](const Operator& op) {
        return reference::has_dynamic_range(graph, op);
      })) {
    notices.emplace_back(
        "as LiteRT does, --verify rounds float activations to 8 bits where they meet int8 weights; "
        "it takes their ranges from the untiled graph, since the plan does not find them");
  }
}

}  // namespace

Names notices_of(const Graph& graph, const ModelFacts& facts) {
  Names notices = graph.notices;
  if (!facts.uncosted.empty()) {
    notices.push_back(fmt::format("there is no cost model for {}, priced only by the bytes touched",
                                  some_of(facts.uncosted)));
  }
  return notices;
}

Names notices_of(const study::Result& result) {
  Names notices = notices_of(result.graph, result.model.facts);
  const auto add = [&notices](const Names& more) {
    notices.insert(notices.end(), more.begin(), more.end());
  };
  if (result.verification) {
    note_stand_ins(result.graph, notices);
  }
  const Platform& platform = result.platform;
  add(study::caveats_of(result));
  add(platform.notices);
  add(result.deployment ? result.deployment->notices : Names{});
  if (!result.model.options.custom_types.empty() && !platform.runtime.is_firmware()) {
    notices.push_back(fmt::format("--custom changes no plan of the runtime {}, only those of {}",
                                  platform.runtime.name, firmware_runtime));
  }
  add(sparsity_notices(result));
  add(result.planning_notices);
  add(result.execution_notices);
  if (result.has_footprint() && result.analysis->footprint->is_flash_estimated &&
      encoded_weights_json(result.graph).is_null()) {
    notices.emplace_back(
        platform.runtime.is_firmware()
            ? "flash is an estimate, since this plan has no table of calls"
            : "flash is an estimate, with the weights uncompressed, since there is no file of this "
              "model with real weights in the runtime's format");
  }
  if (result.has_plan()) {
    if (const std::optional<std::string> notice = study::usual_runtime_notice(result)) {
      notices.push_back(*notice);
    }
    add(result.rtl ? rtl_notices(result) : Names{});
    note_idle_engines(platform, result.plan(), notices);
    note_online_softmax(result.plan(), notices);
    if (result.firmware) {
      add(core_notices(platform, result.firmware->program));
    } else {
      note_copy_hooks(platform, result.plan(), notices);
    }
    if (result.simulation) {
      note_traffic(platform, *result.simulation, notices);
    }
    if (planner::savings_of(result.graph, result.plan()).packed_weights &&
        !has_real_weights(result.graph)) {
      notices.emplace_back("the model has no real weights, so LZ4 sizes are those of random ones");
    }
    if (result.plan_facts().is_traffic_estimated) {
      notices.emplace_back(
          "behind a cache, the plan's traffic is an estimate; a run counts what reaches each "
          "memory");
    }
  }
  return notices;
}

Names omissions_of(const study::Result& result) {
  Names omissions;
  if (!result.has_plan()) {
    return omissions;
  }
  if (!result.platform.runtime.arena) {
    omissions.emplace_back(
        result.platform.runtime.code + result.platform.runtime.stack > Bytes{0}
            ? "the memory taken by the runtime's description of the graph"
            : "the memory taken by a real runtime's code, stack and description of the graph");
  }
  if (result.simulation) {
    const auto& graph = result.graph;
    const auto is_converted = [&graph](TensorId id) {
      return graph.tensors[id].declared_type.has_value() || !is_row_major(graph.tensors[id]);
    };
    if (std::any_of(graph.inputs.begin(), graph.inputs.end(), is_converted) ||
        std::any_of(graph.outputs.begin(), graph.outputs.end(), is_converted)) {
      omissions.emplace_back(
          "converting the inputs and outputs between their declared and stored forms");
    }
    if (result.imports) {
      omissions.emplace_back(
          "loading and compiling the model, and the caches of a core that works from the slow "
          "pool");
    }
    if (result.simulation->steady) {
      omissions.push_back(fmt::format(
          "the time to supply each frame's inputs{} and take its outputs; an input is there as "
          "soon as there is room for it",
          result.platform.caches.empty() ? "" : ", drop the last ones from the caches,"));
    }
    if (result.plan().streams_input()) {
      omissions.emplace_back(
          "the source of the streamed input, which is taken to supply any part of it at once");
    }
    // What a runtime's formulas leave out, its firmware does not.
    for (const Names& described : {result.firmware ? Names{} : result.platform.runtime.omissions,
                                   result.platform.omissions}) {
      std::ranges::transform(described, std::back_inserter(omissions), printable);
    }
    if (const Names& unpriced = result.simulation->energy.unpriced; !unpriced.empty()) {
      omissions.push_back(
          fmt::format("the energy of {}, for which the platform has no figures", join(unpriced)));
    }
    if (!result.platform.traffic.empty()) {
      omissions.push_back(fmt::format("the energy of {}", join(names_of(result.platform.traffic))));
    }
    const Names last =
        result.firmware ? core_omissions(result.platform)
                        : Names{"interrupts, memory refresh, and the bytes of instruction fetches"};
    omissions.insert(omissions.end(), last.begin(), last.end());
  }
  return omissions;
}

std::string label_of(const Graph& graph, const StageFacts& stage) {
  if (stage.operators.empty()) {
    return "copies only";
  }
  const Operator& first = graph.operators[stage.operators.front()];
  if (stage.operators.size() == 1) {
    return fmt::format("{} ({})", first.name, first.type);
  }
  return fmt::format("{} and {} more", first.name, stage.operators.size() - 1);
}

std::string caveat_clause(const study::Result& result) {
  const Names caveats = study::caveats_of(result);
  return caveats.empty() ? "" : (result.passes() ? ", but " : ", and ") + join(caveats, ", and ");
}

std::string refusal_clause(const study::Result& result) {
  const bool is_unsupported = result.fails_by(planner::FailureKind::unsupported);
  return fmt::format("{} {} {}", result.graph.name,
                     is_unsupported ? "cannot run on" : "does not fit", label_of(result.platform));
}

std::string label_of(const Platform& platform) {
  return fmt::format("{} (runtime {})", platform.name, platform.runtime.name);
}

std::string some_of(const Names& names) {
  constexpr int shown = 3;
  if (size_of(names) <= shown) {
    return join(names);
  }
  return fmt::format("{} and {} more", join({names.begin(), names.begin() + shown}),
                     names.size() - shown);
}

}  // namespace spillway::run
