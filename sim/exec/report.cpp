#include "sim/exec/report.h"

#include <set>

#include "sim/cross/core.h"
#include "sim/report/table.h"
#include "sim/run/hardware.h"
#include "sim/run/iss/core_report.h"
#include "sim/run/report.h"
#include "sim/run/sections/rtl.h"

namespace spillway::exec {
namespace {

struct Complaint {
  std::string kind;
  std::string message;
};

Complaint complaint_of(const Outcome& outcome) {
  const iss::Record& core = outcome.record.core;
  if (!outcome.record.rtl_fault.empty()) {
    return {"mismatch", printable(outcome.record.rtl_fault)};
  }
  if (core.ending == iss::Ending::exited) {
    return {"exit_code", fmt::format("it exits with {}", core.exit_code)};
  }
  if (core.ending == iss::Ending::limit) {
    return {"limit", printable(core.error)};
  }
  return {core.ending == iss::Ending::fault ? "fault" : "endless_loop", printable(core.error)};
}

std::string verdict_line(const Outcome& outcome) {
  if (!outcome.passes()) {
    return fmt::format("FAIL  {} on {}: {}\n", outcome.name, outcome.platform.name,
                       complaint_of(outcome).message);
  }
  return fmt::format("PASS  {} exits with 0 on {} after {} simulated cycles, which take {}\n",
                     outcome.name, outcome.platform.name, with_commas(outcome.record.core.cycles),
                     to_string(outcome.record.time));
}

std::string output_section(std::string_view output) {
  if (output.empty()) {
    return "";
  }
  output.remove_suffix(output.ends_with('\n') ? 1 : 0);
  return "\nOutput\n  " + replace_all(output, "\n", "\n  ") + "\n";
}

Names all_notices(const Outcome& outcome) {
  Names notices = outcome.platform.notices;
  std::ranges::copy(run::core_notices(outcome.platform, outcome.record),
                    std::back_inserter(notices));
  if (outcome.record.dropped_copies > 0) {
    notices.push_back(fmt::format(
        "only the first {} copies are in the trace, and the time of the others counts as stalled",
        with_commas(std::ssize(outcome.record.copies))));
  }
  return notices;
}

Names all_omissions(const Outcome& outcome) {
  const Platform& platform = outcome.platform;
  Names omissions = run::core_omissions(platform);
  std::ranges::transform(platform.omissions, std::back_inserter(omissions), printable);
  const EngineSpec& core = platform.engines[cross::first_core(platform)];
  if (core.energy.figures.at(static_cast<std::size_t>(EnergyUse::mac))) {
    omissions.push_back(fmt::format("the energy of the MACs of {}, beyond its cycles", core.name));
  }
  if (outcome.record.core.sleep_cycles > 0) {
    omissions.push_back(fmt::format("the energy of {} while it sleeps", core.name));
  }
  if (const Names& unpriced = outcome.simulation.energy.unpriced; !unpriced.empty()) {
    omissions.push_back(
        fmt::format("the energy of {}, for which the platform has no figures", join(unpriced)));
  }
  if (!platform.traffic.empty()) {
    omissions.push_back(fmt::format("the energy of {}", join(names_of(platform.traffic))));
  }
  return omissions;
}

}  // namespace

std::string text_report(const Outcome& outcome, bool verbose) {
  const Platform& platform = outcome.platform;
  const sim::ChipRecord& record = outcome.record;
  std::vector<Names> rows = run::core_rows(platform, record.core, record.counters);
  rows.insert(rows.begin(), Names{"time", to_string(record.time) + ", from reset and cold caches"});
  if (const int64_t copies = std::ssize(record.copies) + record.dropped_copies; copies > 0) {
    rows.push_back({"DMA copies", with_commas(copies)});
  }
  for (const rtl::Design& design : outcome.designs) {
    rows.push_back(
        {"RTL",
         fmt::format("{} is the module {}, for {} cycles", design.name, design.module(),
                     with_commas(run::cycles_clocked(platform, outcome.simulation, design)))});
  }
  return verdict_line(outcome) + output_section(record.core.output) + report::section("Run", rows) +
         run::profile_sections(platform, record.core, record.counters, verbose) +
         run::traffic_section(platform, outcome.simulation.record) +
         run::memory_section(platform, outcome.simulation) +
         run::energy_section(platform, outcome.simulation,
                             "a cycle costs the same whatever the program does in it") +
         report::bullets("Notes", all_notices(outcome)) +
         report::bullets("Not modelled", all_omissions(outcome));
}

std::string json_report(const Outcome& outcome) {
  const Platform& platform = outcome.platform;
  const sim::Simulation& simulation = outcome.simulation;
  Json report{{"version", run::result_version}, {"verdict", outcome.passes() ? "pass" : "fail"}};
  if (!outcome.passes()) {
    const Complaint complaint = complaint_of(outcome);
    report["failure"] = {{"kind", complaint.kind}, {"message", complaint.message}};
  }
  report["program"] = outcome.name;
  report["platform"] = {{"name", platform.name}};
  report["iss"] = run::core_json(platform, outcome.record.core, outcome.record.counters);
  report["iss"]["copies"] = std::ssize(outcome.record.copies) + outcome.record.dropped_copies;
  report["sim"] = {
      {"latency_s", to_seconds(simulation.latency)},
      {"energy_j", simulation.energy.items.empty() ? Json{} : Json(simulation.energy.joules)},
      {"energy", run::energy_json(simulation.energy)}};
  report["sim"].update(run::hardware_json(platform, simulation));
  for (const rtl::Design& design : outcome.designs) {
    report["rtl"]["blocks"][design.name] = {
        {"module", design.module()}, {"cycles", run::cycles_clocked(platform, simulation, design)}};
  }
  report["notices"] = all_notices(outcome);
  report["not_modelled"] = all_omissions(outcome);
  return json_text(report);
}

std::string trace_report(const Outcome& outcome) {
  constexpr int max_channels = 64;
  const Platform whole = sim::with_code_parts(outcome.platform);
  run::Trace trace;
  trace.name_process(fmt::format("{} on {}", outcome.name, whole.name));
  run::add_call_tracks(trace, whole, outcome.record.core, 0, outcome.record.core.cycles);
  std::set<int> tracks;
  for (const sim::CopyRecord& copy : outcome.record.copies) {
    const int track = 1 + copy.engine * max_channels + copy.channel;
    if (tracks.insert(track).second) {
      trace.name_track(track,
                       fmt::format("{} channel {}", whole.engines[copy.engine].name, copy.channel));
    }
    trace.slice(track,
                fmt::format("{} to {}", whole.memories[copy.from_memory].name,
                            whole.memories[copy.to_memory].name),
                "copy", copy.start, copy.end,
                {{"bytes", copy.bytes.count},
                 {"from", fmt::format("{:#010x}", copy.from)},
                 {"to", fmt::format("{:#010x}", copy.to)},
                 {"ticket", copy.ticket}});
  }
  return trace.text();
}

}  // namespace spillway::exec
