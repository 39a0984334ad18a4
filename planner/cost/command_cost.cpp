#include "planner/cost/command_cost.h"

#include <numeric>

#include "models/timing/engine/core/counted_code.h"

namespace spillway::planner {
namespace {

// What one stream takes alone. All but `bursts` and `joules` are in seconds.
struct StreamTime {
  double on_port = 0;
  double on_bus = 0;
  double paced = 0;  // The whole time, as the port, the bus and the latency together allow.
  double one_burst = 0;
  double bursts = 0;
  double overlapped = 0;  // The part of `paced` during which a core goes on computing.
  double joules = 0;
};

// Adds the cost of the passes of a stream that miss in one level of cache.
void add_misses(const Platform& platform, int level, const Stream& stream, int64_t passes,
                StreamTime& time) {
  const CacheSpec& cache = platform.caches[level];
  const AccessPattern& pattern = stream.pattern;
  // This is the mean for a segment that starts at a random word of a line.
  const double lines_in_segment =
      1 + ratio(pattern.segment - std::min(pattern.segment, Bytes{4}), cache.line);
  const double misses =
      static_cast<double>(passes) * static_cast<double>(pattern.segments()) * lines_in_segment;
  // A line that is written is fetched first, and written back later.
  const bool writes = stream.direction == Direction::write;
  const double transfers = writes ? 2 * misses : misses;
  const double bytes = transfers * static_cast<double>(cache.line.count);
  const EnergyUse use = writes ? EnergyUse::write : EnergyUse::read;
  Duration streaming;
  double moving = 0;
  if (const std::optional<int> behind = cache_behind(platform.caches, level, stream.memory)) {
    streaming = platform.caches[*behind].hit_time(cache.one_line(), cache.line);
    moving = transfers * to_seconds(streaming);
    time.joules += bytes * platform.caches[*behind].energy[use];
  } else {
    const MemorySpec& memory = platform.memories[stream.memory];
    streaming = memory.timing->peak_rate(Direction::read).time_of(cache.line);
    moving = time.on_bus =
        transfers * to_seconds(platform.occupancy(stream.memory, cache.one_line()));
    time.paced += transfers * to_seconds(platform.latency_of(stream.memory, stream.direction));
    time.joules += moving * memory.energy[EnergyUse::active] + bytes * memory.energy[use];
  }
  time.paced += moving + misses * to_seconds(cache.miss_time);
  time.overlapped += misses * to_seconds(cache.after_first_word(streaming)) +
                     (cache.restarts_early && writes ? moving / 2 : 0);
}

StreamTime stream_time(const Platform& platform, int engine, const Stream& stream,
                       CacheGuess& caches) {
  const EngineSpec& spec = platform.engines[engine];
  const AccessPattern& pattern = stream.pattern;
  const Bursts segment{pattern.base, pattern.segment, stream.burst_within(spec.port.burst),
                       stream.direction};
  const double all_segments =
      static_cast<double>(pattern.segments()) * static_cast<double>(stream.passes);
  const MemorySpec& memory = platform.memories[stream.memory];
  const double latency = to_seconds(platform.latency_of(stream.memory, stream.direction));
  const auto bytes = static_cast<double>(stream.bytes().count);
  const EnergyUse use = stream.direction == Direction::read ? EnergyUse::read : EnergyUse::write;
  StreamTime time{.on_port = all_segments * static_cast<double>(segment.beats(spec.port.width)) /
                             spec.clock.hertz,
                  .bursts = all_segments * static_cast<double>(segment.count())};

  if (const std::optional<int> index = platform.cache_between(engine, stream.memory)) {
    time.paced = time.on_port;
    time.joules = bytes * platform.caches[*index].energy[use];
    int64_t passes = stream.passes;
    for (const int level : platform.caches_on_way(engine, stream.memory)) {
      passes = caches.passes_through(level, pattern, passes);
      add_misses(platform, level, stream, passes, time);
    }
    time.one_burst = time.paced / time.bursts;
    return time;
  }
  time.on_bus = all_segments * to_seconds(platform.occupancy(stream.memory, segment));
  time.joules = bytes * memory.energy[use] + time.on_bus * memory.energy[EnergyUse::active];
  time.on_bus += memory.bus ? time.bursts * to_seconds(spec.port.bus_hold) : 0;
  time.paced = std::max(
      {time.on_port, time.on_bus,
       (time.on_bus + time.bursts * latency) / static_cast<double>(spec.port.outstanding)});
  time.one_burst = std::max(time.on_bus / time.bursts + latency, time.on_port / time.bursts);
  return time;
}

// A core stalls for as long as each stream takes beyond the cycles of its loads and stores.
double core_seconds(const EngineSpec& engine, const Job& job,
                    const std::vector<StreamTime>& times) {
  double seconds = static_cast<double>(job.compute.count) / engine.clock.hertz;
  double arithmetic = seconds;
  double overlapped = 0;
  for (std::size_t i = 0; i < times.size(); ++i) {
    const auto instructions = static_cast<double>(load_store_cycles(job, job.streams[i]).count);
    seconds += std::max(times[i].paced - instructions / engine.clock.hertz, 0.0);
    arithmetic -= std::min(instructions / engine.clock.hertz, times[i].paced);
    overlapped += times[i].overlapped;
  }
  return seconds - std::min(overlapped, std::max(arithmetic, 0.0));
}

// The simulation follows compiled firmware's fetches of its code and its table, but a job has no
// streams for them. The count of lines is a mean over tiled plans, on the instruction-set
// simulator.
double firmware_fetch_seconds(const Platform& platform, int engine, const Job& job) {
  constexpr double lines_missed_in_call = 8;
  const McuSpec* core = platform.engines[engine].mcu();
  if (core == nullptr || !core->dispatch || job.setup == Cycles{0}) {
    return 0;
  }
  const int memory = platform.pool(PoolKind::weights).memory;
  const std::optional<int> index = platform.cache_between(engine, memory);
  if (!index) {
    // Each byte of the table is then a load of its own.
    const Duration load = platform.occupancy(memory, {0, Bytes{1}, Bytes{1}}) +
                          platform.latency_of(memory, Direction::read);
    return static_cast<double>(mean_table_entry.count) * to_seconds(load);
  }
  const CacheSpec& cache = platform.caches[*index];
  return lines_missed_in_call *
         to_seconds(platform.occupancy(memory, cache.one_line()) +
                    platform.latency_of(memory, Direction::read) + cache.miss_time);
}

// The slower side of a copy sets the pace, and one burst of the other side is left over.
double dma_seconds(const std::vector<StreamTime>& times) {
  if (times.empty()) {
    return 0;
  }
  const auto [quicker, slower] =
      std::minmax(times.front(), times.back(),
                  [](const StreamTime& a, const StreamTime& b) { return a.paced < b.paced; });
  return slower.paced - slower.paced / slower.bursts + slower.one_burst +
         (times.size() > 1 ? quicker.one_burst : 0);
}

// An NPU is a pipeline that reads, computes and writes in `job.steps` steps. If its slowest operand
// has fewer bursts than that, only the steps that need a new burst wait for it.
double npu_seconds(const EngineSpec& engine, const Job& job, const std::vector<StreamTime>& times,
                   double on_busiest_bus) {
  StreamTime slowest{.bursts = 1};
  double on_port = 0;
  double writing = 0;
  double latency = 0;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (job.streams[i].direction == Direction::write) {
      writing += times[i].paced;
      continue;
    }
    on_port += times[i].on_port;
    latency = std::max(latency, times[i].one_burst - times[i].paced / times[i].bursts);
    slowest = times[i].paced > slowest.paced ? times[i] : slowest;
  }
  const auto steps = static_cast<double>(job.steps);
  const double reading = std::max({on_port, slowest.paced, on_busiest_bus});
  const double computing = static_cast<double>(job.compute.count) / engine.clock.hertz / steps;
  const double beside = std::max(computing, writing / steps);
  const double fetches = std::min(steps, slowest.bursts);
  return latency + reading / fetches + (fetches - 1) * std::max(reading / fetches, beside) +
         (steps - fetches) * beside + computing + writing / steps;
}

}  // namespace

int count_buses(const Platform& platform) {
  return size_of(platform.memories) + size_of(platform.buses);
}

int bus_of(const Platform& platform, int memory) {
  const std::optional<int> bus = platform.memories[memory].bus;
  return bus ? size_of(platform.memories) + *bus : memory;
}

JobEstimate estimate_job(const Platform& platform, int engine, const Job& job, CacheGuess& caches) {
  const EngineSpec& spec = platform.engines[engine];
  JobEstimate result{static_cast<double>(job.setup.count) / spec.clock.hertz,
                     std::vector<double>(count_buses(platform))};
  result.seconds += firmware_fetch_seconds(platform, engine, job);
  std::vector<StreamTime> times;
  times.reserve(job.streams.size());
  double on_busiest_bus = 0;
  for (const Stream& stream : job.streams) {
    const MemorySpec& memory = platform.memories[stream.memory];
    double& on_bus = result.on_buses[bus_of(platform, stream.memory)];
    on_bus += times.emplace_back(stream_time(platform, engine, stream, caches)).on_bus /
              (memory.bus ? 1 : memory.timing->parallelism());
    on_busiest_bus = std::max(on_busiest_bus, on_bus);
    result.joules += times.back().joules;
  }
  result.seconds += spec.mcu() != nullptr   ? core_seconds(spec, job, times)
                    : spec.npu() != nullptr ? npu_seconds(spec, job, times, on_busiest_bus)
                                            : std::max(dma_seconds(times), on_busiest_bus);
  result.joules += job.multiplies * spec.energy[EnergyUse::mac] +
                   result.seconds * spec.clock.hertz * spec.energy[EnergyUse::cycle];
  return result;
}

}  // namespace spillway::planner
