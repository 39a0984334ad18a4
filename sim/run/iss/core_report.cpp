#include "sim/run/iss/core_report.h"

#include <set>

#include "sim/cross/core.h"
#include "sim/report/table.h"

namespace spillway::run {
namespace {

const EngineSpec& running_core(const Platform& platform) {
  return platform.engines[cross::first_core(platform)];
}

std::string share_text(int64_t part, int64_t all) {
  return report::percent_text(ratio(Cycles{part}, Cycles{all}));
}

int64_t all_stalls(const sim::ChipCounters& counters) {
  int64_t cycles = 0;
  for (const sim::CoreStalls& stalls : counters.stalls) {
    cycles += stalls.total();
  }
  return cycles;
}

std::string function_section(const iss::Record& record, bool verbose) {
  constexpr int max_shown = 10;  // This was chosen by hand, to keep a report short.
  const int count = size_of(record.functions);
  const int shown = verbose ? count : std::min(count, max_shown);
  std::vector<Names> rows{Names{"own cycles", "", "with callees", "calls", "name"}};
  for (int index = 0; index < shown; ++index) {
    const iss::FunctionRecord& function = record.functions[index];
    rows.push_back({with_commas(function.self_cycles),
                    share_text(function.self_cycles, record.cycles),
                    with_commas(function.total_cycles), with_commas(function.calls),
                    printable(function.name)});
  }
  return report::section(fmt::format("Functions, from reset to the end{}",
                                     shown < count ? fmt::format(" (-v shows all {})", count) : ""),
                         rows, "rrrrl");
}

std::string stall_section(const Platform& whole, const sim::ChipCounters& counters) {
  std::vector<Names> rows{Names{"", "fetches", "loads", "stores", "in all", ""}};
  for (std::size_t i = 0; i < whole.memories.size(); ++i) {
    const sim::CoreStalls& stalls = counters.stalls[i];
    rows.push_back({whole.memories[i].name, with_commas(stalls.fetch), with_commas(stalls.load),
                    with_commas(stalls.store), with_commas(stalls.total()),
                    share_text(stalls.total(), counters.cycles)});
  }
  return report::section("Stalls, in the core's cycles", rows, "lrrrrr");
}

std::string miss_section(const Platform& whole, const sim::ChipCounters& counters) {
  std::vector<Names> rows{Names{"", "fetches", "misses", "", "loads and stores", "misses", ""}};
  for (std::size_t i = 0; i < whole.caches.size(); ++i) {
    const sim::CacheLookups& seen = counters.lookups[i];
    if (seen.fetches + seen.data > 0) {
      rows.push_back({whole.caches[i].name, with_commas(seen.fetches),
                      with_commas(seen.fetch_misses), share_text(seen.fetch_misses, seen.fetches),
                      with_commas(seen.data), with_commas(seen.data_misses),
                      share_text(seen.data_misses, seen.data)});
    }
  }
  return rows.size() > 1 ? report::section("Caches", rows, "lrrrrrr") : "";
}

}  // namespace

std::vector<Names> core_rows(const Platform& platform, const iss::Record& record,
                             const sim::ChipCounters& counters) {
  const EngineSpec& core = running_core(platform);
  const CoreDesign& design = cross::design_of(platform);
  std::vector<Names> rows;
  rows.push_back(
      {"core", fmt::format("{} at {}, with {}the cycles of a {}", core.name, to_string(core.clock),
                           design.is_approximate ? "roughly " : "", design.pipeline)});
  rows.push_back({"instructions", with_commas(counters.instructions)});
  std::string cycles = with_commas(counters.cycles) + " simulated";
  for (const auto& [part, what] : {std::pair{all_stalls(counters), "stalled on memory"},
                                   {counters.dma_wait_cycles, "waiting for copies"},
                                   {record.sleep_cycles, "asleep"}}) {
    cycles += part > 0 ? fmt::format(", {} {}", share_text(part, counters.cycles), what) : "";
  }
  rows.push_back({"cycles", cycles});
  if (record.exceptions > 0) {
    rows.push_back({"exceptions", with_commas(record.exceptions)});
  }
  rows.push_back({"deepest stack", with_commas(record.stack_bytes) + " B" +
                                       (record.process_stack_bytes > 0
                                            ? fmt::format(", and {} B of a thread's",
                                                          with_commas(record.process_stack_bytes))
                                            : "")});
  return rows;
}

std::string profile_sections(const Platform& platform, const iss::Record& record,
                             const sim::ChipCounters& counters, bool verbose) {
  const Platform whole = sim::with_code_parts(platform);
  return function_section(record, verbose) + stall_section(whole, counters) +
         miss_section(whole, counters);
}

Json core_json(const Platform& platform, const iss::Record& record,
               const sim::ChipCounters& counters) {
  const Platform whole = sim::with_code_parts(platform);
  Json core{{"instructions", counters.instructions},
            {"cycles", counters.cycles},
            {"exit_code", record.ending == iss::Ending::exited ? Json(record.exit_code) : Json{}},
            {"output", record.output},
            {"clock_hz", running_core(platform).clock.hertz},
            {"approximate", cross::design_of(platform).is_approximate},
            {"stall_cycles", all_stalls(counters)},
            {"dma_wait_cycles", counters.dma_wait_cycles},
            {"sleep_cycles", record.sleep_cycles},
            {"exceptions", record.exceptions},
            {"stack_bytes", record.stack_bytes},
            {"process_stack_bytes", record.process_stack_bytes},
            {"stalls", Json::object()},
            {"caches", Json::object()},
            {"functions", Json::array()}};
  for (std::size_t i = 0; i < whole.memories.size(); ++i) {
    const sim::CoreStalls& stalls = counters.stalls[i];
    core["stalls"][whole.memories[i].name] = {{"cycles", stalls.total()},
                                              {"fetch_cycles", stalls.fetch},
                                              {"load_cycles", stalls.load},
                                              {"store_cycles", stalls.store}};
  }
  for (std::size_t i = 0; i < whole.caches.size(); ++i) {
    const sim::CacheLookups& seen = counters.lookups[i];
    core["caches"][whole.caches[i].name] = {{"misses", seen.fetch_misses + seen.data_misses},
                                            {"fetches", seen.fetches},
                                            {"fetch_misses", seen.fetch_misses},
                                            {"data_accesses", seen.data},
                                            {"data_misses", seen.data_misses}};
  }
  for (const iss::FunctionRecord& function : record.functions) {
    core["functions"].push_back({{"name", printable(function.name)},
                                 {"address", function.address},
                                 {"calls", function.calls},
                                 {"self_cycles", function.self_cycles},
                                 {"total_cycles", function.total_cycles}});
  }
  return core;
}

Names core_notices(const Platform& platform, const sim::ChipRecord& record) {
  Names notices;
  for (const Names* more :
       {&cross::design_of(platform).caveats, &record.core.warnings, &record.notices}) {
    for (const std::string& notice : *more) {
      if (!contains(notices, printable(notice))) {
        notices.push_back(printable(notice));
      }
    }
  }
  if (record.core.dropped_output_bytes > 0) {
    notices.push_back(fmt::format("the program's output is cut short by {}",
                                  to_string(Bytes{record.core.dropped_output_bytes})));
  }
  return notices;
}

Names core_omissions(const Platform& platform) {
  Names omissions{"memory refresh, the boot ROM, and any peripheral but a DMA engine"};
  Names parts = names_of(platform.code_memories);
  std::ranges::copy(names_of(platform.code_caches), std::back_inserter(parts));
  if (!parts.empty()) {
    omissions.push_back(fmt::format("the energy of {}, which only code passes", join(parts)));
  }
  return omissions;
}

void add_call_tracks(Trace& trace, const Platform& platform, const iss::Record& record,
                     int64_t first_cycle, int64_t last_cycle) {
  constexpr int first_track = 2'000'000;  // It is above those of the engines and the stages.
  const Frequency clock = running_core(platform).clock;
  const auto time_at = [&](int64_t cycle) {
    return clock.time_of(Cycles{std::clamp(cycle, first_cycle, last_cycle) - first_cycle});
  };
  std::set<int> contexts;
  for (const iss::CallRecord& call : record.calls) {
    if (call.end_cycle <= first_cycle || call.start_cycle >= last_cycle) {
      continue;
    }
    const int track = first_track + call.context;
    if (contexts.insert(call.context).second) {
      const std::string thread = fmt::format("calls in thread {}", call.context - 1);
      const std::string first = record.dropped_calls > 0 ? "the longest calls" : "calls";
      trace.name_track(track, call.context == 0   ? first
                              : call.context == 1 ? "calls in handlers"
                                                  : thread);
    }
    trace.slice(track, printable(record.functions[call.function].name), "call",
                time_at(call.start_cycle), time_at(call.end_cycle),
                {{"cycles", call.end_cycle - call.start_cycle}});
  }
}

}  // namespace spillway::run
