// The HTML report of a run. This file gathers the data, and run.js draws it in the browser.
#include "planner/plan/jobs.h"
#include "planner/plan/sparsity/savings.h"
#include "sim/report/html.h"
#include "sim/run/notes.h"
#include "sim/run/report.h"
#include "sim/run/sections/pool_maps.h"
#include "sim/study/firmware/firmware_run.h"
#include "workloads/graph/analyses/precision.h"

namespace spillway::run {
namespace {

// The timeline has a track of commands for each engine, or for each channel of a DMA engine. In a
// long plan, neighbouring commands that no screen could tell apart are joined into one slice.
Json engine_tracks(const study::Result& result) {
  struct Slice {
    Duration start;
    Duration end;
    const Command* first = nullptr;
    int commands = 1;
  };
  // This was chosen by hand to be about a large screen's width. More would only enlarge the page.
  constexpr int64_t max_slices = 4000;
  const Plan& plan = result.plan();
  const Duration grain =
      size_of(plan.commands) > max_slices ? result.simulation->latency / max_slices : Duration{};
  std::map<std::pair<int, int>, std::multimap<Duration, CommandId>> channels;
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    const sim::CommandRecord& record = result.simulation->record.commands[id];
    channels[{study::engine_that_ran(result, id), record.channel}].emplace(record.start, id);
  }
  Json tracks = Json::array();
  for (const auto& [channel, commands] : channels) {
    std::vector<Slice> slices;
    for (const auto& [start, id] : commands) {
      const Duration end = result.simulation->record.commands[id].end;
      if (!slices.empty() && end - slices.back().start < grain) {
        slices.back().end = end;
        ++slices.back().commands;
      } else {
        slices.push_back({start, end, &plan.commands[id]});
      }
    }
    const EngineSpec& engine = result.platform.engines[channel.first];
    Json& track = tracks.emplace_back(
        Json{{"name", engine.dma() != nullptr ? fmt::format("{} {}", engine.name, channel.second)
                                              : engine.name}});
    for (const Slice& slice : slices) {
      const Command& command = *slice.first;
      const std::string label = command.is_transfer()
                                    ? "copy of " + result.graph.tensors[command.tensor].name
                                    : result.graph.operators[command.op].name;
      track["slices"].push_back(
          {to_seconds(slice.start), to_seconds(slice.end), command.stage,
           slice.commands > 1 ? fmt::format("{} and {} more", label, slice.commands - 1) : label});
    }
  }
  return tracks;
}

// The bandwidth that the engines ask of each memory over time. A command's bytes are taken to be
// spread evenly over its duration.
Json memory_tracks(const study::Result& result) {
  constexpr int bins = 400;  // This was chosen by hand. It trades detail against the page's size.
  const Platform& platform = result.platform;
  const Plan& plan = result.plan();
  const double width = to_seconds(std::max(result.simulation->latency, Duration{1})) / bins;
  std::vector<std::vector<double>> rates(platform.memories.size(), std::vector<double>(bins));
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    const sim::CommandRecord& record = result.simulation->record.commands[id];
    const double first = to_seconds(record.start) / width;
    const double last = to_seconds(record.end) / width;
    for (const Stream& stream : job_of(result.graph, platform, plan, plan.commands[id]).streams) {
      for (auto bin = static_cast<int>(first); bin < last && bin < bins && first < last; ++bin) {
        const double share =
            (std::min<double>(last, bin + 1) - std::max<double>(first, bin)) / (last - first);
        rates[stream.memory][bin] +=
            std::round(share * static_cast<double>(stream.bytes().count) / width);
      }
    }
  }
  Json tracks = Json::array();
  for (std::size_t i = 0; i < rates.size(); ++i) {
    tracks.push_back({{"name", platform.memories[i].name}, {"rates", rates[i]}});
  }
  return tracks;
}

// The roofs of a roofline plot (Williams, Waterman and Patterson): the engines' peak MAC rate in
// the model's main data type, and the peak read rate of the memories outside the fast pool.
Json roofs_of(const study::Result& result) {
  const Platform& platform = result.platform;
  std::map<DataType, int64_t> macs;
  for (const Operator& op : result.graph.operators) {
    macs[product_type(result.graph, op)] += macs_of(result.graph, op);
  }
  Json roofs{{"macs_per_s", 0}, {"bytes_per_s", Json::object()}};
  const auto usual = std::max_element(
      macs.begin(), macs.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  for (const EngineSpec& engine :
       usual != macs.end() ? platform.engines : std::vector<EngineSpec>{}) {
    // The plot counts the dense model's MACs, so skipping zeros raises the roof.
    double steps = 1;
    for (const Operator& op : result.graph.operators) {
      if (macs_of(result.graph, op) > 0) {
        steps = std::min(steps, savings_on(result.graph, op, engine).steps);
      }
    }
    roofs["macs_per_s"] =
        roofs["macs_per_s"].get<double>() + engine.peak_macs_per_second(usual->first) / steps;
  }
  for (const PoolKind pool : all_pools) {
    if ((pool == PoolKind::slow || holds_weights(pool)) && platform.has_pool(pool)) {
      const MemorySpec& memory = platform.memories[platform.pool(pool).memory];
      roofs["bytes_per_s"][memory.name] =
          memory.timing->peak_rate(Direction::read).bytes_per_second;
    }
  }
  return roofs;
}

// The free and reserved ranges of the allocator at the moment when it refused an import.
Json import_map(const imports::ImportFailure& failure, const imports::ImportSpec& spec,
                const std::string& path) {
  const imports::AllocatorSpec& pool = imports::pool_of(failure, spec);
  const auto relative = [&pool](const std::vector<imports::Extent>& extents) {
    Json list = Json::array();
    for (const imports::Extent& extent : extents) {
      list.push_back({extent.base - pool.range.base, extent.size.count});
    }
    return list;
  };
  return {{"name", fmt::format("{} on the {} path", imports::pool_name(failure, spec), path)},
          {"base", pool.range.base},
          {"size", pool.range.size.count},
          {"free", relative(failure.free_extents)},
          {"reserved", relative(pool.holes)},
          {"request", failure.buffer.size.count},
          {"message", imports::failure_of(failure, spec).message}};
}

}  // namespace

std::string html_report(const study::Result& result) {
  Json data{{"result", result_json(result)},
            {"text", text_report(result, false)},
            {"import_maps", Json::array()}};
  if (result.has_plan()) {
    data["pools"] = pool_maps(result);
  }
  if (result.simulation) {
    data.update({{"engines", engine_tracks(result)},
                 {"memories", memory_tracks(result)},
                 {"roofs", roofs_of(result)}});
  }
  for (const std::optional<imports::ImportStudy>* study :
       {&result.imports, &result.online_imports}) {
    if (*study && (*study)->outcome.failure &&
        (*study)->outcome.failure->resource != imports::ImportFailure::Resource::descriptors) {
      data["import_maps"].push_back(
          import_map(*(*study)->outcome.failure, *result.import_spec,
                     imports::path_names[static_cast<std::size_t>((*study)->path)]));
    }
  }
  return report::page_start(fmt::format("{} on {}", result.graph.name, label_of(result.platform))) +
         report::page_data(data) + report::page_end("run.js");
}

}  // namespace spillway::run
