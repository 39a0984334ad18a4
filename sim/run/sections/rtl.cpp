#include "sim/run/sections/rtl.h"

#include <algorithm>

#include "rtl/host/registers/interface.h"
#include "sim/report/table.h"
#include "sim/run/notes.h"

namespace spillway::run {
namespace {

// A parameter that is no plain whole number is given as Verilog spells it.
Json parameters_of(const rtl::Design& design) {
  Json parameters(design.parameters);
  for (const auto& [name, text] : design.own.parameters) {
    const bool is_whole = text.find_first_not_of("-0123456789") == std::string::npos;
    parameters[name] = is_whole ? Json(parse_integer(text)) : Json(text);
  }
  return parameters;
}

Names side_by_side(const std::string& number, Duration model, Duration rtl,
                   const std::string& label) {
  return {number, to_string(model), to_string(rtl),
          model == Duration{} ? "" : fmt::format("{:+.2f}%", 100 * (ratio(rtl, model) - 1)), label};
}

bool has_npu_block(const study::Result& result) {
  return std::any_of(result.rtl->designs.begin(), result.rtl->designs.end(),
                     [](const rtl::Design& design) { return design.kind == rtl::BlockKind::npu; });
}

}  // namespace

int64_t cycles_clocked(const Platform& platform, const sim::Simulation& simulation,
                       const rtl::Design& design) {
  const int engine = index_named(platform.engines, design.name);
  return simulation.record
      .rtl_cycles[engine >= 0
                      ? engine
                      : size_of(platform.engines) + index_named(platform.memories, design.name)];
}

std::string rtl_section(const study::Result& result, bool verbose) {
  std::vector<Names> blocks;
  for (const rtl::Design& design : result.rtl->designs) {
    blocks.push_back(
        {design.name,
         fmt::format("{} module {}, for {} cycles",
                     design.own.module.empty() ? "the built-in" : "your", design.module(),
                     with_commas(cycles_clocked(result.platform, *result.simulation, design)))});
  }
  if (!result.verification) {
    blocks.push_back({"bytes", "not checked; --verify runs real ones through the RTL"});
  } else if (has_npu_block(result)) {
    blocks.push_back({"bytes", fmt::format("the array did {} of {} MACs, and requantised {} values",
                                           with_commas(result.verification->array_macs),
                                           with_commas(result.plan_facts().executed_macs),
                                           with_commas(result.verification->array_results))});
  }

  const sim::Simulation& model = result.rtl->without_rtl;
  const sim::Simulation& rtl = *result.simulation;
  constexpr int max_shown = 16;  // This was chosen by hand, to keep a report short.
  const int count = size_of(rtl.stages);
  std::vector<int> stages =
      report::costliest_rows(count, verbose ? count : max_shown, [&](int stage) {
        return std::abs((rtl.stages[stage].time() - model.stages[stage].time()).count);
      });
  std::sort(stages.begin(), stages.end());
  const bool is_cut = size_of(stages) < count;
  std::vector<Names> rows{
      {"#", "TLM", "RTL", "", is_cut ? "the stages that differ most (-v shows all)" : "operators"}};
  for (const int stage : stages) {
    rows.push_back(side_by_side(std::to_string(stage), model.stages[stage].time(),
                                rtl.stages[stage].time(),
                                label_of(result.graph, result.plan_facts().stages[stage])));
  }
  rows.push_back(side_by_side("all", model.latency, rtl.latency, ""));
  return report::section("RTL", blocks) + "\n" + report::format_table(rows, "rrrrl");
}

Json rtl_json(const study::Result& result) {
  const sim::Simulation& model = result.rtl->without_rtl;
  Json rtl{{"tlm_latency_s", to_seconds(model.latency)},
           {"difference", ratio(result.simulation->latency - model.latency, model.latency)}};
  for (const rtl::Design& design : result.rtl->designs) {
    rtl["blocks"][design.name] = {
        {"module", design.module()},
        {"parameters", parameters_of(design)},
        {"defines", design.own.defines},
        {"cycles", cycles_clocked(result.platform, *result.simulation, design)}};
  }
  if (result.verification) {
    rtl["array_macs"] = result.verification->array_macs;
    rtl["requantised"] = result.verification->array_results;
  }
  rtl["stages"] = Json::array();
  for (int stage = 0; stage < size_of(model.stages); ++stage) {
    rtl["stages"].push_back({{"tlm_s", to_seconds(model.stages[stage].time())},
                             {"rtl_s", to_seconds(result.simulation->stages[stage].time())}});
  }
  return rtl;
}

Names rtl_notices(const study::Result& result) {
  const Platform& platform = result.platform;
  Names notices;
  const auto note_if_left_out = [&](const auto& part) {
    if (!part.rtl.files.empty() && index_named(result.rtl->designs, part.name) < 0) {
      notices.push_back(fmt::format(
          "{} runs as a model, not as your module {}, since --rtl does not name its kind",
          part.name, part.rtl.module));
    }
  };
  std::for_each(platform.engines.begin(), platform.engines.end(), note_if_left_out);
  std::for_each(platform.memories.begin(), platform.memories.end(), note_if_left_out);
  for (const rtl::Design& design : result.rtl->designs) {
    const auto lacks = [&](bool is_described, std::string_view what) {
      if (is_described) {
        notices.push_back(
            fmt::format("the RTL of {} is not what the platform describes: {}", design.name, what));
      }
    };
    if (design.kind == rtl::BlockKind::psram) {
      const MemorySpec& memory = platform.memories[index_named(platform.memories, design.name)];
      lacks(memory.bus && platform.buses[*memory.bus].chain > Bytes{0}, "it does not chain bursts");
      lacks(memory.timing->frames()->efficiency < 1, "it has no 'efficiency'");
      lacks(memory.timing->frames()->deselect < Cycles{2},
            "it stays deselected for two clocks between bursts");
      continue;
    }
    const EngineSpec& engine = platform.engines[index_named(platform.engines, design.name)];
    lacks(engine.npu() != nullptr && engine.npu()->sparsity.exists(),
          "it is given every weight and activation, zeros included");
    lacks(engine.dma() != nullptr && !engine.dma()->is_axi, "its protocol is AXI");
    if (const rtl::RegisterInterface* registers = design.registers.get()) {
      const int dimensions = size_of(registers->limits.loops) + 1;
      lacks(!registers->has_channels && engine.dma()->channels > 1,
            "its sequence does not use 'channel', so copies take turns on one");
      lacks(dimensions < engine.dma()->dimensions,
            fmt::format("its sequence programs only {}", counted(dimensions, "dimension")));
      if (design.own.written.find("access_cycles") == nullptr) {
        notices.push_back(
            fmt::format("the path from the core to the registers of {} is taken to need no time; "
                        "'access_cycles' gives it some",
                        design.name));
      }
    }
    lacks(engine.npu() != nullptr &&
              (engine.npu()->utilisation < 1 ||
               engine.npu()->peak_macs_per_cycle(DataType::int8) <
                   static_cast<double>(engine.npu()->rows * engine.npu()->cols) ||
               engine.npu()->peak_macs_per_cycle(DataType::int4) >
                   static_cast<double>(engine.npu()->rows * engine.npu()->cols)),
          "its cells do a MAC in every cycle, whatever 'utilisation' and 'cycles_per_mac' say");
  }
  return notices;
}

}  // namespace spillway::run
