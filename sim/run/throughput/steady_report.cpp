#include "sim/run/throughput/steady_report.h"

#include "planner/plan/frames/frames.h"
#include "sim/report/table.h"

namespace spillway::run {
namespace {

std::string busiest_parts(const sim::SteadyState& steady) {
  std::vector<std::pair<Duration, std::string>> ranked;
  for (const auto& [name, time] : steady.busy) {
    ranked.emplace_back(time, name);
  }
  std::sort(ranked.rbegin(), ranked.rend());
  Names shares;
  for (const auto& [time, name] : ranked) {
    if (time > Duration{}) {
      shares.push_back(
          fmt::format("{} {}", name, report::percent_text(ratio(time, steady.period))));
    }
  }
  return shares.empty() ? "nothing" : join(shares);
}

std::string bytes_moved(const Platform& platform, const sim::SteadyState& steady) {
  Names amounts;
  for (std::size_t i = 0; i < platform.memories.size(); ++i) {
    amounts.push_back(fmt::format("{} {}", platform.memories[i].name,
                                  to_string(steady.memories[i].read + steady.memories[i].written)));
  }
  return join(amounts);
}

double watts_in(const sim::SteadyState& steady) {
  return steady.period == Duration{} ? 0 : steady.energy.joules / to_seconds(steady.period);
}

}  // namespace

std::string frame_rate_text(const sim::Simulation& simulation) {
  const double rate = simulation.frames_per_second();
  return (rate < 1000 ? fmt::format("{:.4g}", rate) : with_commas(static_cast<int64_t>(rate))) +
         " frames a second";
}

std::string steady_section(const study::Result& result) {
  const sim::SteadyState& steady = result.simulation.value().steady.value();
  std::vector<Names> rows{
      Names{"frame rate", fmt::format("{}, or one every {}, as the mean of {}",
                                      frame_rate_text(*result.simulation), to_string(steady.period),
                                      counted(steady.frames, "frame"))},
      Names{"latency",
            fmt::format("{} from input to output, with {} in flight", to_string(steady.latency),
                        counted(result.plan().frames_in_flight, "frame"))},
      Names{"busy", busiest_parts(steady)},
      Names{"lower bound",
            fmt::format("{} between frames for any plan, set by {}",
                        to_string(steady.lower_bound.time), steady.lower_bound.resource)},
      Names{"bytes moved", bytes_moved(result.platform, steady) + ", for each frame"}};
  if (steady.energy.joules > 0) {
    rows.push_back(
        {"energy", fmt::format("{} for each frame, or {}", joules_text(steady.energy.joules),
                               watts_text(watts_in(steady)))});
  }
  const bool loads_weights = std::ranges::any_of(result.plan().commands, &Command::runs_once);
  rows.push_back(
      {"first frame", fmt::format("runs alone and from cold{}; the sections below describe it",
                                  loads_weights ? ", and loads the kept weights" : "")});
  return report::section("Steady state", rows);
}

Json steady_json(const study::Result& result) {
  const sim::SteadyState& steady = result.simulation.value().steady.value();
  Json json{{"frames", steady.frames},
            {"period_s", to_seconds(steady.period)},
            {"latency_s", to_seconds(steady.latency)},
            {"energy_j", steady.energy.joules},
            {"power_w", watts_in(steady)},
            {"bottleneck", steady.bottleneck},
            {"lower_bound_s", to_seconds(steady.lower_bound.time)}};
  for (const auto& [name, time] : steady.busy) {
    json["busy_s"][name] = to_seconds(time);
  }
  for (std::size_t i = 0; i < steady.memories.size(); ++i) {
    json["memories"][result.platform.memories[i].name] = {
        {"read_bytes", steady.memories[i].read.count},
        {"write_bytes", steady.memories[i].written.count}};
  }
  return json;
}

std::vector<Names> frame_rows(const study::Result& result) {
  const Plan& plan = result.plan();
  std::vector<Names> rows;
  Names rooms;
  for (const FrameRoom& room : plan.frame_rooms) {
    rooms.push_back(fmt::format("{} of the {} pool", to_string(room.size), to_string(room.pool)));
  }
  if (plan.frames_in_flight > 1) {
    rows.push_back(
        {"in flight", fmt::format("{} frames, each with {} to itself", plan.frames_in_flight,
                                  rooms.empty() ? "nothing" : join(rooms, " and "))});
  }
  const ByPool<Bytes> kept = kept_bytes(plan);
  Names amounts;
  for (const PoolKind pool : all_pools) {
    if (kept[pool] > Bytes{0}) {
      amounts.push_back(fmt::format("{} in the {} pool", to_string(kept[pool]), to_string(pool)));
    }
  }
  if (!amounts.empty()) {
    rows.push_back({"kept weights", join(amounts, " and ") + ", which only the first frame loads"});
  }
  return rows;
}

}  // namespace spillway::run
