#include "sim/probe/probe.h"

#include <cmath>

#include "models/spec/single_loads.h"
#include "sim/engine/frames/frames.h"
#include "sim/study/study.h"

namespace spillway::probe {
namespace {

int first_of_kind(const Platform& platform, const std::string& kind, std::string_view flag) {
  for (int index = 0; index < size_of(platform.engines); ++index) {
    if (platform.engines[index].kind() == kind) {
      return index;
    }
  }
  reject("{}: {} has no engine of kind {}", flag, platform.name, kind);
}

template <class Parts>
int part_named(const Parts& parts, const std::string& name, std::string_view flag) {
  const int index = index_named(parts, name);
  if (index < 0) {
    reject("{}: the platform has no '{}'{}", flag, name, suggestion(name, names_of(parts)));
  }
  return index;
}

// Hands out ranges of the memories that do not overlap.
class ProbeSpace {
 public:
  explicit ProbeSpace(const Platform& platform)
      : platform_{platform}, used_(platform.memories.size()) {}

  Operand take(const std::string& name, Direction direction, Bytes size, std::string_view flag) {
    const int index = part_named(platform_.memories, name, flag);
    const MemorySpec& memory = platform_.memories[index];
    if (direction == Direction::write && !memory.is_writable) {
      reject("{}: '{}' is read-only", flag, name);
    }
    // Ranges are aligned so that no two share a cache line.
    constexpr Bytes apart{256};
    const Bytes offset = std::exchange(used_[index], round_up(used_[index] + size, apart));
    if (offset + size > memory.size) {
      reject("{}: '{}' has {}, too little for this transfer", flag, name, to_string(memory.size));
    }
    return {.role = direction == Direction::read ? Operand::Role::other : Operand::Role::result,
            .pattern = {memory.base + offset.count, size},
            .memory = index};
  }

 private:
  const Platform& platform_;
  std::vector<Bytes> used_;
};

Job transfer_job(const Probe& probe, const EngineSpec& engine, ProbeSpace& space) {
  KernelCall call{.operator_type = "copy"};
  if (!probe.from.empty()) {
    call.operands.push_back(space.take(probe.from, Direction::read, probe.size, "--from"));
  }
  if (!probe.to.empty()) {
    call.operands.push_back(space.take(probe.to, Direction::write, probe.size, "--to"));
  }
  if (engine.dma() != nullptr) {
    if (call.operands.size() < 2 || probe.loop_cycles) {
      reject("a DMA engine needs both --from and --to, and takes no --loop-cycles");
    }
    return engine.job_for(call);
  }
  if (engine.npu() != nullptr) {
    reject("--engine: '{}' is an NPU; a probe needs a core or a DMA engine", engine.name);
  }
  // By default the loop takes one cycle to load or store each 4-byte word.
  constexpr double one_word = 0.25;
  const double per_byte =
      probe.loop_cycles.value_or(one_word * static_cast<double>(call.operands.size()));
  return {.compute = Cycles{std::llround(per_byte * static_cast<double>(probe.size.count))},
          .steps = ceil_div(probe.size, engine.port.burst),
          .streams = streams_of(call)};
}

Duration time_alone(const Platform& platform, int engine, const Job& job) {
  sim::Program program{.steps = {{engine}}, .job_of = [&job](CommandId /*id*/) { return job; }};
  if (const Stream& last = job.streams.back(); last.direction == Direction::write) {
    program.outputs.push_back({last.memory, last.pattern.base, last.pattern.segment});
  }
  return sim::execute(platform, program, true).commands.front().end;
}

// How long a transfer waits depends on where in the DMA engine's burst it arrives. So this starts
// it at many different times, and returns the median.
Duration median_time_beside(const Probe& probe, const Platform& platform, int engine,
                            const Job& job, ProbeSpace& space) {
  const int dma = first_of_kind(platform, "dma", "--beside");
  if (dma == engine) {
    reject("--beside: the probe itself must be a core's");
  }
  const Bytes size = std::max(probe.size * 32, Bytes{16 << 10});
  const Job other = platform.engines[dma].job_for(
      {.operands = {space.take(probe.beside->first, Direction::read, size, "--beside"),
                    space.take(probe.beside->second, Direction::write, size, "--beside")}});
  // These are chosen by hand. The copy is well under way at the first moment, and a prime spacing
  // does not fall in step with its bursts.
  constexpr int moments = 31;
  constexpr int64_t first_moment = 500;
  constexpr int64_t spacing = 13;
  std::vector<Duration> times;
  for (int moment = 0; moment < moments; ++moment) {
    const Duration delay =
        platform.engines[dma].clock.time_of(other.setup + Cycles{first_moment + moment * spacing});
    const std::array jobs{other,
                          Job{.setup = platform.engines[engine].clock.cycles_covering(delay)}, job};
    const sim::RunRecord record =
        sim::execute(platform,
                     {.steps = {{dma}, {engine}, {engine, {1}}},
                      .job_of = [&jobs](CommandId id) { return jobs.at(id); }},
                     true);
    if (record.commands[0].end < record.commands[2].end) {
      reject("--beside: the copy ends before the probe does, so they hardly compete");
    }
    times.push_back(record.commands[2].end - record.commands[2].start);
  }
  std::sort(times.begin(), times.end());
  return times[moments / 2];
}

}  // namespace

ProbeResult run_probe(Probe probe) {
  constexpr Bytes largest{16 << 20};
  if (probe.size == Bytes{0} || probe.size > (probe.beside ? largest / 1024 : largest)) {
    reject("--size: must be from 1 byte to 16 MiB, or to 16 KiB with --beside");
  }
  if (probe.from.empty() && probe.to.empty()) {
    reject("a probe needs --from, --to or both");
  }
  Platform platform = study::platform_for(Graph{}, probe.platform, probe.platform_options);
  const int engine = probe.engine.empty() ? first_of_kind(platform, "mcu", "--engine")
                                          : part_named(platform.engines, probe.engine, "--engine");
  const EngineSpec spec = platform.engines[engine];
  probe.engine = spec.name;
  ProbeSpace space{platform};
  Job job = transfer_job(probe, spec, space);
  limit_to_single_loads(platform, engine, job);
  const Duration time = probe.beside ? median_time_beside(probe, platform, engine, job, space)
                                     : time_alone(platform, engine, job);
  return {std::move(probe), std::move(platform), time, spec.clock};
}

}  // namespace spillway::probe
