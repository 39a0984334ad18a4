#include "sim/engine/frames/frames.h"
#include "tests/fixtures/catch.h"
#include "tests/fixtures/fixtures.h"

namespace spillway::test {
namespace {

// Everything runs at 100 MHz and is four bytes wide. A 64-byte burst takes 16 cycles in SRAM,
// 14 + 128 to read from PSRAM, 8 + 128 to write to it, and 20 + 128 to read from flash.
const std::string bench = R"(
memories:
  a: {kind: sram, base: 0x000000, size: 1M, width: 4, ports: 4, banks: 64, latency_cycles: 0}
  b: {kind: sram, base: 0x100000, size: 1M, width: 4, ports: 4, banks: 64, latency_cycles: 0}
  psram: {part: aps6404l, base: 0x200000, size: 1M, clock: 100 MHz, deselect: 0, bus: one}
  flash: {part: w25q128jv, base: 0x300000, size: 1M, clock: 100 MHz, deselect: 0, bus: two}
buses:
  one: {width: 4}
  two: {width: 4}
engines:
  dma: &dma {kind: dma, port_width: 4, burst: 64, outstanding: 1, setup_cycles: 0, protocol: plain}
  dma2: *dma
  npu: {kind: npu, clock: 100 MHz, port_width: 4, burst: 64, outstanding: 1}
  cpu: {kind: mcu, clock: 100 MHz, port_width: 4, burst: 32}
pools: {fast: {memory: a}, weights: {memory: flash}}
)";

enum BenchMemory { a, b, psram, flash };
enum BenchEngine { dma, dma2, npu, cpu };

Stream reading(int memory, int64_t bytes, int64_t passes = 1, Address offset = 0) {
  return {{(Address{memory} << 20) + offset, Bytes{bytes}}, Direction::read, passes, memory};
}

Stream writing(int memory, int64_t bytes, Address offset = 0) {
  return {{(Address{memory} << 20) + offset, Bytes{bytes}}, Direction::write, 1, memory};
}

Job copy(int from, int to, int64_t bytes, int64_t setup = 0) {
  return {.setup = Cycles{setup}, .streams = {reading(from, bytes), writing(to, bytes)}};
}

struct Task {
  int engine;
  Job job;
  std::vector<CommandId> waits_for;
};

sim::RunRecord run(const std::vector<Task>& tasks, const Names& settings, bool exact) {
  sim::Program program{.job_of = [&tasks](CommandId id) { return tasks[id].job; }};
  for (const Task& task : tasks) {
    program.steps.push_back({task.engine, task.waits_for});
  }
  return sim::execute(platform_from(bench, settings), program, exact);
}

// The cycle in which each task ends. Coalescing must not change any.
Shape ends(const std::vector<Task>& tasks, const Names& settings = {}) {
  std::array<Shape, 2> cycles;
  for (const bool exact : {false, true}) {
    for (const sim::CommandRecord& record : run(tasks, settings, exact).commands) {
      cycles.at(exact ? 1 : 0).push_back(Frequency{100e6}.cycles_covering(record.end).count);
    }
  }
  CHECK(cycles[0] == cycles[1]);
  return cycles[1];
}

const std::string with_cache =
    "caches.cache={size: 256, line: 32, ways: 2, miss_cycles: 3, memories: [flash, psram], "
    "engines: [cpu]}";

}  // namespace

TEST_CASE("A DMA channel writes one burst while it reads the next", "[sim][dma]") {
  // read   ####....####....
  // write      ####....####....
  CHECK(ends({{dma, copy(a, b, 256, 10)}}) == Shape{10 + 5 * 16});
  CHECK(ends({{dma, copy(psram, a, 256)}}) == Shape{4 * 142 + 16});
  CHECK(ends({{dma, copy(a, psram, 256)}}) == Shape{16 + 4 * 136});
  CHECK(ends({{dma, copy(psram, psram, 256)}}) == Shape{4L * (142 + 136)});
}

TEST_CASE("A strided copy pays for each run, and for each descriptor it lacks a loop for",
          "[sim][dma]") {
  KernelCall call{
      .operands = {{.pattern = {0x200000, Bytes{16}, {{4, Bytes{100}}}}, .memory = psram},
                   {.role = Operand::Role::result, .pattern = {0, Bytes{16}, {{4, Bytes{16}}}}}}};
  const auto with_dimensions = [&call](int dimensions) {
    return ends({{dma, DmaSpec{1, dimensions, Cycles{10}, Cycles{5}}.job_for(call)}});
  };
  CHECK(with_dimensions(2) == Shape{10 + 4 * (14 + 32) + 4});
  CHECK(with_dimensions(1) == Shape{10 + 3 * 5 + 4 * (14 + 32) + 4});
}

TEST_CASE("Outstanding bursts hide a memory's latency", "[sim][dma]") {
  const std::string dram =
      "memories.psram={kind: dram, bandwidth: 400 MB/s, latency: 480 ns, row_miss: 0}";
  CHECK(ends({{dma, copy(psram, a, 512)}}, {dram}) == Shape{8 * (16 + 48) + 16});
  CHECK(ends({{dma, copy(psram, a, 512)}}, {dram, "engines.dma.outstanding=4"}) ==
        Shape{48 + 8 * 16 + 16});
}

TEST_CASE("Copies queue for a channel, and overlap with computing", "[sim][dma]") {
  const std::vector<Task> tasks{{dma, copy(psram, a, 64)},
                                {dma, copy(psram, a, 64)},
                                {npu, {.compute = Cycles{200}}},
                                {npu, {.compute = Cycles{50}}, {1}}};
  CHECK(ends(tasks, {"engines.dma.channels=1"}) == Shape{158, 316, 200, 366});
  CHECK(ends(tasks, {"engines.dma.channels=2"}) == Shape{158, 300, 200, 350});
}

TEST_CASE("Two devices contend only if they are on one bus", "[sim][bus]") {
  const std::vector<Task> tasks{{dma, copy(psram, a, 128)}, {dma2, copy(flash, b, 128, 1)}};
  CHECK(ends(tasks) == Shape{2 * 142 + 16, 1 + 2 * 148 + 16});
  // psram, flash, psram, flash
  CHECK(ends(tasks, {"memories.flash.bus=one"}) ==
        Shape{2 * 142 + 148 + 16, 2 * 142 + 2 * 148 + 16});
  // psram, flash, flash, psram: a burst that has started is not cut short.
  CHECK(ends(tasks, {"memories.flash.bus=one", "buses.one.priority=[dma2]"}) ==
        Shape{2 * 142 + 2 * 148 + 16, 142 + 2 * 148 + 16});
}

TEST_CASE("A narrow or slow bus limits a quick memory, and is named for it", "[sim][bus]") {
  const Names settings{"memories.b.bus=one",
                       "buses.one={width: 2, clock: 50 MHz, address_cycles: 1}"};
  CHECK(ends({{dma, copy(b, a, 256)}}, settings) == Shape{4 * 2 * (32 + 1) + 16});
  CHECK(run({{dma, copy(b, a, 256)}}, settings, false).stalls.back().stall_cause ==
        StallCause{StallCause::Kind::bus, b});
}

TEST_CASE("The NPU fetches, computes and writes back in a pipeline", "[sim][npu]") {
  const auto with_compute = [](int64_t cycles) {
    return ends({{npu, {Cycles{10}, Cycles{cycles}, 4, {reading(flash, 256), writing(a, 256)}}}});
  };
  CHECK(with_compute(4000) == Shape{10 + 148 + 4000 + 16});  // Only the first fetch shows.
  CHECK(with_compute(40) == Shape{10 + 4 * 148 + 2 * 16});   // Only the last two writes show.
}

TEST_CASE("A core stalls for whatever memory takes beyond its loads", "[sim][mcu]") {
  const auto reading_from = [](int memory) {
    return ends({{cpu, {Cycles{10}, Cycles{1000}, 4, {reading(memory, 64, 4)}}}});
  };
  CHECK(reading_from(a) == Shape{10 + 1000});
  CHECK(reading_from(flash) == Shape{10 + 1000 + 8 * (20 + 64 - 8)});
}

TEST_CASE("Each engine counts cycles of its own clock", "[sim]") {
  const std::vector<Task> tasks{{npu, {.compute = Cycles{1'750'000}}},
                                {cpu, {.compute = Cycles{250'000}}, {0}}};
  CHECK(run(tasks, {"engines.npu.clock=175MHz", "engines.cpu.clock=250MHz"}, false)
            .commands.back()
            .end == nanoseconds(11'000'000));
}

TEST_CASE("A narrower port never makes a core quicker", "[sim][mcu]") {
  const auto with_port = [](int width) {
    return ends({{cpu, {{}, Cycles{1000}, 4, {reading(flash, 64, 4)}}}},
                {fmt::format("engines.cpu.port_width={}", width)});
  };
  CHECK(with_port(1) == Shape{1000 + 8 * (20 + 64 - 8)});
  CHECK(with_port(16) == with_port(1));
}

TEST_CASE("A cache absorbs the sweeps of what fits in it, and none of what does not",
          "[sim][cache]") {
  const auto sweeping = [](int64_t bytes) {
    return std::vector<Task>{{cpu, {{}, Cycles{5000}, 4, {reading(flash, bytes, 4)}}}};
  };
  CHECK(ends(sweeping(256), {with_cache}) == Shape{5000 + 8 * (84 + 3)});
  CHECK(ends(sweeping(512), {with_cache}) == Shape{5000 + 4 * 16 * (84 + 3)});
  const sim::RunRecord record = run(sweeping(256), {with_cache}, false);
  CHECK(record.caches[0].read == Bytes{1024});
  CHECK(record.memories[flash].read == Bytes{256});
}

TEST_CASE("Dirty lines are written back before DMA reads past the cache", "[sim][cache]") {
  const std::vector<Task> tasks{{cpu, {.streams = {writing(psram, 64)}}},
                                {dma, copy(psram, a, 64), {0}}};
  const int written = 2 * (14 + 64 + 3) + 16;  // Two lines are filled first.
  CHECK(ends(tasks, {with_cache}) == Shape{written, written + 2 * (8 + 64) + 142 + 16});
}

TEST_CASE("Under heavy contention, the default stays within 2% of exact", "[sim][property]") {
  for (int seed = 0; seed < 150; ++seed) {
    Dice dice{seed};
    const Names settings{
        dice.one_of(Names{"memories.flash.bus=one", "memories.flash.bus=two"}),
        dice.one_of(Names{"buses.one.arbitration=round_robin", "buses.one.priority=[npu, dma]"}),
        dice.one_of(Names{"memories.psram.part=aps6408l", "memories.psram.kind=dram"}),
        dice.one_of(Names{with_cache, replace_all(with_cache, "[cpu]", "[dma, npu]"),
                          "engines.dma.channels=3"}),
        fmt::format("memories.a.ports={}", dice.between(1, 3)),
        fmt::format("engines.cpu.outstanding={}", dice.between(1, 2)),
        fmt::format("engines.dma.outstanding={}", dice.between(1, 4))};
    std::vector<Task> tasks;
    for (int id = 0; id < 12; ++id) {
      const int engine = dice.between(dma, cpu);
      const int64_t bytes = int64_t{dice.between(1, 200)} << dice.between(5, 10);
      const int source = dice.between(a, flash);
      Job job = copy(source, dice.between(a, psram), bytes, dice.between(0, 100));
      if (engine >= npu) {
        job.compute = Cycles{bytes * dice.between(0, 4)};
        job.steps = ceil_div(bytes, 2048);
        job.streams.insert(job.streams.begin(), reading(a, bytes / 4, dice.between(1, 3)));
      }
      tasks.push_back(
          {engine, job, id < 3 ? std::vector<CommandId>{} : std::vector{dice.between(0, id - 1)}});
    }
    std::array<Duration, 2> latency;
    for (const bool exact : {false, true}) {
      for (const sim::CommandRecord& record : run(tasks, settings, exact).commands) {
        latency.at(exact ? 1 : 0) = std::max(latency.at(exact ? 1 : 0), record.end);
      }
    }
    CAPTURE(seed, settings);
    CHECK(std::abs(ratio(latency[0], latency[1]) - 1) < 0.02);
  }
}

TEST_CASE("A bus that chains sends consecutive words in one frame", "[sim][bus]") {
  const Names words{"engines.dma.burst=4", "buses.one.chain=256"};
  // Two frames of 14 clocks, 8 clocks for each of 128 words, and the last word's write.
  CHECK(ends({{dma, copy(psram, a, 512)}}, words) == Shape{2 * 14 + 128 * 8 + 1});
  CHECK(
      ends({{dma, copy(psram, a, 512)}}, {words[0], words[1], "buses.one.read_latency_cycles=3"}) ==
      Shape{2 * 14 + 128 * (8 + 3) + 1});
  // Reads and writes take turns, so each needs a frame of its own.
  const Job within{.streams = {reading(psram, 16), writing(psram, 16, 4096)}};
  CHECK(ends({{dma, within}}, words) == Shape{4L * (14 + 8 + 8 + 8)});
}

TEST_CASE("An engine's bus cycles lengthen each of its bursts on a bus", "[sim][bus]") {
  CHECK(ends({{dma, copy(psram, a, 128)}}, {"engines.dma.bus_cycles=10"}) ==
        Shape{2 * (142 + 10) + 16});
}

TEST_CASE("A core that restarts early computes while the rest of a line arrives", "[sim][cache]") {
  // Each of two lines: 20 + 64 clocks, 3 for the miss and 8 loads; then 92 cycles of arithmetic.
  const Job job{.compute = Cycles{200}, .steps = 2, .streams = {reading(flash, 64)}};
  CHECK(ends({{cpu, job}}, {with_cache}) == Shape{2L * (95 + 92)});
  // Seven of the line's eight words come in the arithmetic's shadow.
  CHECK(ends({{cpu, job}}, {with_cache, "caches.cache.early_restart=true"}) ==
        Shape{2L * (95 + 92 - 56)});
  // So do the loads of a vector kernel, whose 64 cycles are all counted as loads: 8 of the line and
  // 56 of an operand that its port delivers at once.
  const Job vectors{.compute = Cycles{64}, .streams = {reading(flash, 32), reading(a, 32, 7)}};
  CHECK(ends({{cpu, vectors}}, {with_cache, "engines.cpu.port_width=32", "memories.a.width=32"})
                .front() -
            ends({{cpu, vectors}}, {with_cache, "engines.cpu.port_width=32", "memories.a.width=32",
                                    "caches.cache.early_restart=true"})
                .front() ==
        56 - 7);
  // The second line needs no command, if it may chain.
  CHECK(ends({{cpu, job}}, {with_cache, "buses.two.chain=256"}) == Shape{2L * (95 + 92)});
  CHECK(ends({{cpu, job}}, {with_cache, "buses.two.chain=256", "caches.cache.chains=true"}) ==
        Shape{2L * (95 + 92) - 20});
}

TEST_CASE("An AXI DMA engine pays for handshakes, ragged edges and 4 KiB boundaries",
          "[sim][dma]") {
  const auto ends_of = [](Address from, Address to) {
    return ends({{dma, {.streams = {reading(a, 64, 1, from), writing(b, 64, to)}}}},
                {"engines.dma.protocol=axi"});
  };
  // The descriptor, the address, 16 beats each way, and the response.
  CHECK(ends_of(0, 0) == Shape{1 + 1 + 16 + 16 + 1});
  CHECK(ends_of(1, 2) == Shape{1 + 1 + 17 + 17 + 1});
  // Two bursts of 8 beats. The second is read while the first is written.
  CHECK(ends_of(0, 4096 - 32) == Shape{1 + (1 + 8) + (1 + 8) + 8 + 1});
}

}  // namespace spillway::test
