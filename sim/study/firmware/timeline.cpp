#include "sim/study/firmware/timeline.h"

#include <map>

#include "sim/cross/core.h"

namespace spillway::study {
namespace {

// Turns the core's cycles into times, and names what they were spent on.
class CoreClock {
 public:
  CoreClock(const Platform& platform, std::optional<int> dma)
      : core_{platform.engines[cross::first_core(platform)]},
        dma_{platform.engines[dma.value_or(cross::first_core(platform))].name},
        memories_{names_of(sim::with_code_parts(platform).memories)} {}

  [[nodiscard]] Duration time_of(int64_t cycles) const {
    return core_.clock.time_of(Cycles{cycles});
  }

  // The parts add up to the time between the two.
  [[nodiscard]] sim::StallBreakdown between(const CoreProgress& from,
                                            const CoreProgress& to) const {
    sim::StallBreakdown parts;
    Duration left = time_of(to.cycles) - time_of(from.cycles);
    const auto take = [&](const std::string& name, int64_t cycles) {
      if (const Duration time = std::min(time_of(cycles), left); time > Duration{}) {
        parts[name] += time;
        left -= time;
      }
    };
    for (std::size_t i = 0; i < to.stalls.size(); ++i) {
      take(memories_[i], to.stalls[i] - (from.stalls.empty() ? 0 : from.stalls[i]));
    }
    take(dma_, to.dma_wait - from.dma_wait);
    parts[core_.name] += left;
    return parts;
  }

 private:
  const EngineSpec& core_;
  std::string dma_;
  Names memories_;
};

// Memories and caches that hold only code have no place in a plan's reports.
sim::Simulation totals_of(const Platform& platform, const sim::ChipRecord& chip,
                          const sim::ChipCounters& counters) {
  sim::Simulation simulation;
  simulation.engines.resize(platform.engines.size());
  sim::RunRecord& record = simulation.record;
  record.memories = counters.memories;
  record.memories.resize(platform.memories.size());
  record.caches = counters.caches;
  record.caches.resize(platform.caches.size());
  record.buses = counters.buses;
  record.traffic = chip.traffic;
  record.rtl_cycles = chip.rtl_cycles;
  record.rtl_fault = chip.rtl_fault;
  return simulation;
}

void add_parts(const sim::StallBreakdown& parts, sim::StallBreakdown& sum) {
  for (const auto& [name, time] : parts) {
    sum[name] += time;
  }
}

// Channels that work side by side count once.
sim::EngineTimes times_of_copies(std::vector<sim::CopyRecord> copies) {
  std::ranges::sort(copies, {}, &sim::CopyRecord::start);
  Duration active;
  Duration busy;
  Duration reached;
  for (const sim::CopyRecord& copy : copies) {
    active += std::max(copy.end, reached) - std::max(copy.start, reached);
    reached = std::max(reached, copy.end);
    busy += copy.busy;
  }
  busy = std::min(busy, active);
  return {busy, active - busy};
}

class FirmwareTimeline {
 public:
  FirmwareTimeline(const Image& image, const Plan& plan, const Observations& seen,
                   sim::Simulation& simulation)
      : image_{image},
        plan_{plan},
        seen_{seen},
        clock_{image.platform, image.dma},
        core_{cross::first_core(image.platform)},
        simulation_{simulation},
        records_{simulation.record.commands},
        is_timed_(plan.commands.size()) {
    simulation.latency = clock_.time_of(seen.inference.cycles);
    simulation.commands.resize(plan.commands.size());
    records_.resize(plan.commands.size());
    for (const int64_t end : seen.frame_ends) {
      simulation.record.frame_ends.push_back(clock_.time_of(end));
    }
  }

  // A copy belongs to the call in which the core queued it.
  void add_copies(const std::vector<sim::CopyRecord>& copies) {
    const Duration origin = clock_.time_of(seen_.first_cycle);
    std::vector<sim::CopyRecord> own;
    for (const sim::CopyRecord& copy : copies) {
      const auto next = std::ranges::upper_bound(
          seen_.calls, copy.queued - origin, {},
          [this](const auto& call) { return clock_.time_of(call.cycles); });
      if (next == seen_.calls.begin() || next == seen_.calls.end()) {
        continue;
      }
      const CommandId id = image_.call_commands[next - seen_.calls.begin() - 1];
      records_[id].channel = is_timed_[id] ? records_[id].channel : copy.channel;
      records_[id].busy += copy.busy;
      cover(id, copy.start - origin, std::min(copy.end - origin, simulation_.latency));
      simulation_.commands[id] = {
          {image_.platform.engines[copy.engine].name, records_[id].end - records_[id].start}};
      own.push_back(copy);
    }
    if (image_.dma) {
      simulation_.engines[*image_.dma] = times_of_copies(std::move(own));
    }
  }

  // All of the core's time is on the critical path, since one core does everything in turn.
  void add_calls() {
    const std::string& name = image_.platform.engines[core_].name;
    std::vector<sim::StallBreakdown> of_stages(plan_.stages);
    for (std::size_t call = 0; call < image_.call_commands.size(); ++call) {
      const CommandId id = image_.call_commands[call];
      const CoreProgress& from = seen_.calls[call];
      const CoreProgress& to = seen_.calls[call + 1];
      const sim::StallBreakdown parts = clock_.between(from, to);
      add_parts(parts, of_stages[plan_.commands[id].stage]);
      if (engine_in_firmware(image_.platform, plan_.commands[id], image_.dma) == core_) {
        if (!is_timed_[id]) {
          simulation_.critical_commands.push_back(id);
        }
        cover(id, clock_.time_of(from.cycles), clock_.time_of(to.cycles));
        records_[id].busy += parts.at(name);
        add_parts(parts, simulation_.commands[id]);
      }
    }
    std::ranges::reverse(simulation_.critical_commands);
    place_commands_without_calls();

    simulation_.stages = sim::stage_times(plan_, simulation_.record);
    for (int stage = 0; stage < plan_.stages; ++stage) {
      simulation_.stages[stage].critical_path = std::move(of_stages[stage]);
    }
    if (plan_.stages > 0) {
      std::ranges::max_element(simulation_.stages, {}, &sim::StageTimes::end)->end =
          simulation_.latency;
    }
    simulation_.critical_path = clock_.between({}, seen_.calls.back());
    const Duration busy = simulation_.critical_path.at(name);
    simulation_.engines[core_] = {busy, simulation_.latency - busy};
  }

 private:
  void cover(CommandId id, Duration start, Duration end) {
    sim::CommandRecord& record = records_[id];
    record.start = is_timed_[id] ? std::min(record.start, start) : start;
    record.end = std::max(record.end, end);
    is_timed_[id] = true;
  }

  // Such a command takes no time, and is put where the core's last command before it ended.
  void place_commands_without_calls() {
    Duration reached;
    for (CommandId id = 0; id < size_of(plan_.commands); ++id) {
      if (!is_timed_[id]) {
        cover(id, reached, reached);
      } else if (!plan_.commands[id].is_transfer()) {
        reached = std::max(reached, records_[id].end);
      }
    }
  }

  const Image& image_;
  const Plan& plan_;
  const Observations& seen_;
  CoreClock clock_;
  int core_;
  sim::Simulation& simulation_;
  std::vector<sim::CommandRecord>& records_;
  std::vector<bool> is_timed_;
};

}  // namespace

int engine_in_firmware(const Platform& platform, const Command& command, std::optional<int> dma) {
  return dma && command.kind == CommandKind::copy ? *dma : cross::first_core(platform);
}

sim::Simulation simulation_of_program(const Platform& platform, const sim::ChipRecord& record) {
  sim::Simulation simulation = totals_of(platform, record, record.counters);
  simulation.latency = record.time;
  std::vector<Duration> busy(platform.engines.size());
  for (const sim::CopyRecord& copy : record.copies) {
    busy[copy.engine] += copy.busy;
  }
  const int core = cross::first_core(platform);
  int64_t cycles = record.core.cycles - record.core.sleep_cycles - record.counters.dma_wait_cycles;
  for (const sim::CoreStalls& stalls : record.counters.stalls) {
    cycles -= stalls.total();
  }
  busy[core] = platform.engines[core].clock.time_of(Cycles{std::max<int64_t>(cycles, 0)});
  for (std::size_t i = 0; i < busy.size(); ++i) {
    const Duration own = std::min(busy[i], record.engines[i]);
    simulation.engines[i] = {own, record.engines[i] - own};
  }
  simulation.energy = sim::energy_of(platform, simulation);
  return simulation;
}

sim::Simulation simulation_of_firmware(const Image& image, const Plan& plan,
                                       const sim::ChipRecord& record, const Observations& seen,
                                       const sim::Simulation& formulas) {
  sim::Simulation simulation = totals_of(image.platform, record, seen.inference);
  FirmwareTimeline timeline{image, plan, seen, simulation};
  timeline.add_copies(record.copies);
  timeline.add_calls();

  simulation.lower_bound = formulas.lower_bound;
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    const double multiplies = formulas.record.commands[id].multiplies;
    simulation.record.commands[id].multiplies = multiplies;
    simulation.engines[cross::first_core(image.platform)].multiplies += multiplies;
  }
  simulation.energy = sim::energy_of(image.platform, simulation);
  return simulation;
}

}  // namespace spillway::study
