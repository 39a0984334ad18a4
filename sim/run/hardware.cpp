#include "sim/run/hardware.h"

#include "sim/report/table.h"
#include "sim/run/silicon/area.h"

namespace spillway::run {

Json platform_json(const study::Target& target) {
  const Platform& platform = target.platform;
  Json memories = Json::object();
  for (const MemorySpec& memory : platform.memories) {
    memories[memory.name] = {{"kind", memory.kind},
                             {"base", memory.base},
                             {"size_bytes", memory.size.count},
                             {"kept_bytes", total_of(memory.kept).count}};
  }
  Json pools = Json::object();
  for (const PoolKind kind : all_pools) {
    if (!contains(main_pools, kind) && !platform.has_pool(kind)) {
      continue;
    }
    pools[to_string(kind)] =
        !platform.has_pool(kind)
            ? Json{}
            : Json{{"memory", platform.memories[platform.pool(kind).memory].name},
                   {"size_bytes", platform.pool_size(kind).count}};
  }
  int64_t mac_units = 0;
  for (const EngineSpec& engine : platform.engines) {
    mac_units +=
        engine.npu() != nullptr ? engine.npu()->rows * engine.npu()->cols * engine.npu()->depth : 0;
  }
  Json keys = {{"name", platform.name},
               {"runtime", platform.runtime.name},
               {"mac_units", mac_units},
               {"import_pool_bytes",
                target.import_spec ? Json(target.import_spec->pool().range.size.count) : Json{}},
               {"memories", memories},
               {"pools", pools}};
  keys.update(silicon_json(platform));
  return keys;
}

Json hardware_json(const Platform& platform, const sim::Simulation& simulation) {
  const sim::RunRecord& record = simulation.record;
  Json sim;
  for (const char* key : {"memories", "caches", "buses", "engines"}) {
    sim[key] = Json::object();
  }
  for (std::size_t i = 0; i < platform.memories.size(); ++i) {
    const MemoryCounters& counters = record.memories[i];
    sim["memories"][platform.memories[i].name] = {{"read_bytes", counters.read.count},
                                                  {"write_bytes", counters.written.count},
                                                  {"busy_s", to_seconds(counters.busy)},
                                                  {"transactions", counters.transactions}};
  }
  for (std::size_t i = 0; i < platform.caches.size(); ++i) {
    const CacheCounters& counters = record.caches[i];
    sim["caches"][platform.caches[i].name] = {{"read_bytes", counters.read.count},
                                              {"write_bytes", counters.written.count},
                                              {"fill_bytes", counters.filled.count},
                                              {"write_back_bytes", counters.written_back.count}};
  }
  for (std::size_t i = 0; i < platform.buses.size(); ++i) {
    sim["buses"][platform.buses[i].name] = {{"busy_s", to_seconds(record.buses[i])}};
  }
  for (std::size_t i = 0; i < platform.engines.size(); ++i) {
    sim["engines"][platform.engines[i].name] = {
        {"busy_s", to_seconds(simulation.engines[i].busy)},
        {"stall_s", to_seconds(simulation.engines[i].stall)}};
  }
  int64_t missed = 0;
  for (std::size_t i = 0; i < platform.traffic.size(); ++i) {
    const TrafficCounters& counters = record.traffic[i];
    missed += counters.missed_lines;
    sim["traffic"][platform.traffic[i].name] = {
        {"reserved_bytes", platform.traffic[i].reserved().count},
        {"moved_bytes", counters.moved.count},
        {"deadlines", counters.lines},
        {"missed_deadlines", counters.missed_lines},
        {"frames", counters.frames},
        {"spoilt_frames", counters.spoilt_frames},
        {"longest_line_s", to_seconds(counters.longest_line)}};
  }
  const bool is_untested =
      std::any_of(record.traffic.begin(), record.traffic.end(),
                  [](const TrafficCounters& counters) { return counters.lines == 0; });
  sim["missed_deadlines"] = is_untested && missed == 0 ? Json{} : Json(missed);
  return sim;
}

std::string memory_section(const Platform& platform, const sim::Simulation& simulation) {
  const sim::RunRecord& record = simulation.record;
  const auto percent = [&simulation](Duration time) {
    return report::percent_text(ratio(time, simulation.latency));
  };
  std::vector<Names> memories{{"", "read", "written", "busy", "", ""}};
  for (std::size_t i = 0; i < platform.memories.size(); ++i) {
    const MemorySpec& spec = platform.memories[i];
    const MemoryCounters& counters = record.memories[i];
    memories.push_back({spec.name, to_string(counters.read), to_string(counters.written),
                        to_string(counters.busy), percent(counters.busy),
                        fmt::format("{}, {}", to_string(spec.size), spec.timing->description())});
  }
  for (std::size_t i = 0; i < platform.caches.size(); ++i) {
    const CacheCounters& counters = record.caches[i];
    memories.push_back(
        {platform.caches[i].name, to_string(counters.read), to_string(counters.written), "", "",
         fmt::format("{} cache, {} of it fetched from memory", to_string(platform.caches[i].size),
                     to_string(counters.filled))});
  }
  for (int bus = 0; bus < size_of(platform.buses); ++bus) {
    Names devices;
    for (const MemorySpec& memory : platform.memories) {
      if (memory.bus == bus) {
        devices.push_back(memory.name);
      }
    }
    if (devices.size() > 1 || simulation.critical_path.contains(platform.buses[bus].name)) {
      memories.push_back({platform.buses[bus].name, "", "", to_string(record.buses[bus]),
                          percent(record.buses[bus]), "bus of " + join(devices, " and ")});
    }
  }
  return report::section("Memories", memories, "lrrrrl");
}

std::string hardware_sections(const Platform& platform, const sim::Simulation& simulation) {
  const auto percent = [&simulation](Duration time) {
    return report::percent_text(ratio(time, simulation.latency));
  };
  std::vector<Names> engines{{"", "busy", "", "stalled", "", ""}};
  for (std::size_t i = 0; i < platform.engines.size(); ++i) {
    const sim::EngineTimes& times = simulation.engines[i];
    engines.push_back({platform.engines[i].name, to_string(times.busy), percent(times.busy),
                       to_string(times.stall), percent(times.stall),
                       platform.engines[i].description()});
  }
  return memory_section(platform, simulation) + report::section("Engines", engines, "lrrrrl");
}

Json energy_json(const sim::Energy& energy) {
  Json items = Json::array();
  for (const sim::EnergyItem& item : energy.items) {
    items.push_back({{"part", item.part},
                     {"use", energy_use_names[static_cast<std::size_t>(item.use)]},
                     {"energy_j", item.joules},
                     {"basis", item.source.empty() ? "assumed" : "sourced"},
                     {"source", item.source.empty() ? Json{} : Json(item.source)}});
  }
  return {{"sourced_j", energy.sourced_joules()}, {"items", items}, {"unpriced", energy.unpriced}};
}

std::string energy_section(const Platform& platform, const sim::Simulation& simulation,
                           const std::string& accuracy) {
  const sim::Energy& energy = simulation.energy;
  if (energy.joules == 0) {
    return "";
  }
  std::vector<Names> rows;
  for (const sim::EnergyItem& item : energy.items) {
    if (rows.empty() || rows.back().front() != item.part) {
      rows.push_back({item.part, ""});
    }
    std::string& uses = rows.back().back();
    uses += fmt::format("{}{} {} ({})", uses.empty() ? "" : ", ",
                        energy_use_names[static_cast<std::size_t>(item.use)],
                        joules_text(item.joules), item.source.empty() ? "assumed" : "sourced");
  }
  rows.push_back(
      {"in all", fmt::format("{}, or {}; {:.0f}% from sourced figures", joules_text(energy.joules),
                             watts_text(energy.joules / to_seconds(simulation.latency)),
                             100 * energy.sourced_joules() / energy.joules)});
  if (platform.supply) {
    rows.push_back({"supply", platform.supply->description()});
  }
  rows.push_back({"accuracy", accuracy});
  return report::section("Energy", rows);
}

std::string traffic_section(const Platform& platform, const sim::RunRecord& record) {
  std::vector<Names> rows;
  for (std::size_t i = 0; i < platform.traffic.size(); ++i) {
    const TrafficSpec& spec = platform.traffic[i];
    const TrafficCounters& counters = record.traffic[i];
    rows.push_back(
        {spec.name, fmt::format("{} {} every {}, and reserves {} of {}",
                                spec.direction == Direction::read ? "reads" : "writes",
                                to_string(spec.frame), to_string(spec.period),
                                to_string(spec.reserved()), platform.memories[spec.memory].name)});
    rows.push_back(
        {"",
         counters.missed_lines > 0
             ? fmt::format("MISSES {} of {}, in {} of {}", with_commas(counters.missed_lines),
                           counted(counters.lines, "deadline"), with_commas(counters.spoilt_frames),
                           counted(counters.frames, "frame"))
             : fmt::format("meets all of {}; its slowest line takes {} of {}",
                           counted(counters.lines, "deadline"), to_string(counters.longest_line),
                           to_string(spec.deadline))});
  }
  return rows.empty() ? "" : report::section("Traffic", rows);
}

}  // namespace spillway::run
