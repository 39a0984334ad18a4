#include "sim/engine/frames/steady_state.h"

namespace spillway::sim {
namespace {

Activity mean_activity(const Totals& before, const Totals& after) {
  const int frames = after.frames - before.frames;
  Activity mean{.awake = (after.time - before.time) / frames};
  for (std::size_t i = 0; i < after.engines.size(); ++i) {
    mean.engines.push_back({(after.engines[i].active - before.engines[i].active) / frames,
                            (after.engines[i].multiplies - before.engines[i].multiplies) / frames});
  }
  for (std::size_t i = 0; i < after.memories.size(); ++i) {
    const MemoryCounters& first = before.memories[i];
    const MemoryCounters& last = after.memories[i];
    mean.memories.push_back(
        {(last.read - first.read) / frames, (last.written - first.written) / frames,
         (last.busy - first.busy) / frames, (last.transactions - first.transactions) / frames});
  }
  for (std::size_t i = 0; i < after.caches.size(); ++i) {
    const CacheCounters& first = before.caches[i];
    const CacheCounters& last = after.caches[i];
    mean.caches.push_back(
        {(last.read - first.read) / frames, (last.written - first.written) / frames,
         (last.filled - first.filled) / frames, (last.written_back - first.written_back) / frames});
  }
  return mean;
}

}  // namespace

SteadyState steady_state_of(const Platform& platform, const RunRecord& record) {
  const Totals& before = record.window.at(0);
  const Totals& after = record.window.at(1);
  const Activity mean = mean_activity(before, after);
  SteadyState steady{.frames = after.frames - before.frames, .period = mean.awake};
  steady.latency = (after.latencies - before.latencies) / steady.frames;
  steady.memories = mean.memories;
  steady.energy = energy_of(platform, mean);
  const auto add = [&steady](const std::string& name, Duration busy) {
    if (steady.busy.empty() || busy > steady.busy.at(steady.bottleneck)) {
      steady.bottleneck = name;
    }
    steady.busy[name] = busy;
  };
  for (std::size_t i = 0; i < platform.engines.size(); ++i) {
    const Duration busy = (after.engines[i].busy - before.engines[i].busy) / steady.frames;
    add(platform.engines[i].name, std::min(busy, mean.engines[i].time));
  }
  for (std::size_t i = 0; i < platform.memories.size(); ++i) {
    add(platform.memories[i].name, mean.memories[i].busy);
  }
  // A bus is left out if one of its memories accounts for nearly all its time.
  for (int bus = 0; bus < size_of(platform.buses); ++bus) {
    const Duration busy = (after.buses[bus] - before.buses[bus]) / steady.frames;
    constexpr double nearly_all = 0.9;
    const auto explains = [&](const MemorySpec& memory) {
      return memory.bus == bus &&
             to_seconds(steady.busy[memory.name]) >= nearly_all * to_seconds(busy);
    };
    if (busy > Duration{} && std::ranges::none_of(platform.memories, explains)) {
      add(platform.buses[bus].name, busy);
    }
  }
  return steady;
}

}  // namespace spillway::sim
