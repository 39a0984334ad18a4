// spillway's engines, built without a chip, drive a host's targets.
#include "models/bus/bus.h"
#include "models/bus/router.h"
#include "models/engines/dma.h"
#include "models/engines/mcu.h"
#include "models/engines/npu.h"
#include "models/engines/traffic_source.h"
#include "models/memory/cache.h"
#include "models/memory/memory.h"
#include "sim/engine/frames/frames.h"
#include "tests/fixtures/catch.h"
#include "tests/models/tlm/host.h"
#include "tests/rtl/bench.h"

namespace spillway::test {
namespace {

// The nanoseconds and the accesses that a job takes on a target that answers after 1,000 ns.
template <class Model>
Names on_host_memory(const EngineSpec& spec, const Job& job, bool waits,
                     sc_core::sc_time_unit resolution = sc_core::SC_PS) {
  return Host::log_of([&](Host& host) {
    sc_core::sc_set_time_resolution(1, resolution);
    Model engine{"engine", spec};
    HostMemory memory{"memory", std::string(4096, 0)};
    memory.nanoseconds = 1000;
    memory.waits = waits;
    engine.socket().bind(host.checked(memory.socket));
    host.run({[&] {
      engine.execute(job);
      host.log.push_back(
          fmt::format("{:g} ns, {}", sc_core::sc_time_stamp() / sc_ns(1), memory.accesses));
    }});
  });
}

}  // namespace

TEST_CASE("A DMA engine copies the bytes of a host's target", "[models][tlm][dma]") {
  for (int seed = 0; seed < 8; ++seed) {
    const Platform platform =
        host_platform({seed % 2 == 0 ? "engines.dma.protocol=axi" : "engines.dma.outstanding=3"});
    const Names faults = Host::log_of([&](Host& host) {
      Dice dice{seed};
      Dma dma{"dma", platform.engines[2]};
      HostMemory memory{"memory", seeded_bytes(dice, 3 * room_for_a_pattern)};
      memory.waits = seed % 4 >= 2;
      std::string expected = memory.bytes;
      dma.socket().bind(host.checked(memory.socket));
      const auto copy_on = [&](int channel) {
        for (int i = 0; i < 20; ++i) {
          const AccessPattern from = random_pattern(dice, 0);
          const AccessPattern to = random_pattern(dice, (channel + 1) * room_for_a_pattern, &from);
          for (int64_t segment = 0; segment < from.segments(); ++segment) {
            expected.replace(to.segment_address(segment), to.segment.count, memory.bytes,
                             from.segment_address(segment), to.segment.count);
          }
          dma.copy(from, to, channel);
        }
      };
      host.run({[&] { copy_on(0); }, [&] { copy_on(1); }});
      host.expect(memory.bytes == expected, "wrong bytes");
    });
    CAPTURE(seed, faults);
    CHECK(faults.empty());
  }
}

TEST_CASE("Engines send a host's target every burst, and wait for its answers", "[models][tlm]") {
  const Platform platform = host_platform();
  // Four passes over 64 bytes: 8 bursts of the core, or 4 of the NPU.
  const Job job{.compute = Cycles{1000}, .streams = {{{0, Bytes{64}}, Direction::read, 4}}};
  for (const bool waits : {false, true}) {
    for (const auto unit : {sc_core::SC_FS, sc_core::SC_PS, sc_core::SC_NS}) {
      // The core's 1,000 cycles include 64 loads, which the bursts hide.
      CHECK(on_host_memory<Mcu>(platform.engines[0], job, waits, unit) ==
            Names{fmt::format("{} ns, 8", 8 * 1000 + (1000 - 64) * 10)});
      CHECK(on_host_memory<Npu>(platform.engines[1], job, waits, unit) ==
            Names{fmt::format("{} ns, 4", 4 * 1000 + 1000 * 10)});
    }
  }
  // With two outstanding, the bursts start 500 ns apart.
  CHECK(on_host_memory<Npu>(host_platform({"engines.npu.outstanding=2"}).engines[1], job, false) ==
        Names{fmt::format("{} ns, 4", 3 * 500 + 1000 + 1000 * 10)});
  // Each of four bursts is written while the next is read.
  const Job copy{.streams = {{{0, Bytes{256}}}, {{1024, Bytes{256}}, Direction::write}}};
  CHECK(on_host_memory<Dma>(platform.engines[2], copy, false) == Names{"5000 ns, 8"});
}

TEST_CASE("A traffic source writes its frames to a host's target", "[models][tlm]") {
  const Names log = Host::log_of([](Host& host) {
    TrafficSource camera{"camera",
                         {.clock = {100e6},
                          .port = {Bytes{4}, Bytes{16}},
                          .direction = Direction::write,
                          .frame = Bytes{64},
                          .lines = 2,
                          .period = nanoseconds(2000),
                          .active = nanoseconds(2000),
                          .deadline = nanoseconds(1000)},
                         32};
    HostMemory memory{"memory", std::string(128, 0)};
    camera.socket().bind(host.checked(memory.socket));
    host.run({[&] {
      camera.move_line();
      camera.move_line();
      host.log.push_back(sc_core::sc_time_stamp().to_string());
    }});
    host.expect(memory.bytes == std::string(32, 0) + std::string(64, poison) + std::string(32, 0),
                "wrong bytes");
  });
  CHECK(log == Names{"1200 ns"});  // The second line is due at 1,000 ns, and has two bursts.
}

TEST_CASE("An engine reports a refused burst, and misuse", "[models][tlm]") {
  const Platform platform = host_platform();
  const Job outside{.streams = {{{4096, Bytes{4}}}}};
  CHECK(on_host_memory<Mcu>(platform.engines[0], outside, false) ==
        Names{"spillway/refused: engine.port: a read of 4 B at 0x1000 was answered with "
              "TLM_GENERIC_ERROR_RESPONSE"});
  CHECK(on_host_memory<Dma>(platform.engines[0], {}, false) ==
        Names{"spillway/misuse: engine: 'cpu' does not describe a DMA engine"});
  const Job uneven{.streams = {{{0, Bytes{4}}}, {{64, Bytes{8}}, Direction::write}}};
  CHECK_HAS(join(on_host_memory<Dma>(platform.engines[2], uneven, false)), "two sides of a copy");
}

TEST_CASE("Plain transactions take as long as the chip's timing-only ones", "[models][tlm]") {
  const Platform platform = host_platform({"memories.psram.latency=70ns", "buses.bus.chain=256"});
  const auto stream = [](Address offset, Direction direction, int64_t passes) {
    return Stream{{0x100000 + offset, Bytes{1024}}, direction, passes, 1};
  };
  const Job computing{
      .compute = Cycles{9000},
      .steps = 16,
      .streams = {stream(0, Direction::read, 2), stream(8192, Direction::write, 1)}};
  const Job copying{
      .streams = {stream(16384, Direction::read, 1), stream(32768, Direction::write, 1)}};
  for (const int engine : {0, 1, 2}) {
    const Job& job = engine == 2 ? copying : computing;
    const sim::Program program{.steps = {{engine}}, .job_of = [&job](CommandId) { return job; }};
    const Duration in_chip = sim::execute(platform, program, true).commands[0].end;
    // With a coalescer the engine sends timing-only transactions, which must pass the checkers too.
    const Coalescer exact{platform, true};
    for (const Coalescer* coalescer : {&exact, static_cast<const Coalescer*>(nullptr)}) {
      CAPTURE(engine, coalescer);
      CHECK(Host::log_of([&](Host& host) {
              Mcu mcu{"mcu", platform.engines[0], 0, coalescer};
              Npu npu{"npu", platform.engines[1], 1, coalescer};
              Dma dma{"dma", platform.engines[2], 2, coalescer};
              Cache cache{"cache", platform.caches[0]};
              Bus bus{"bus", platform.buses[0]};
              Router router{"router"};
              Memory psram{"psram", platform.memories[1]};
              mcu.socket().bind(host.checked(cache.socket));
              npu.socket().bind(host.checked(bus.socket));
              dma.socket().bind(host.checked(bus.socket));
              cache.memory_socket().bind(host.checked(bus.socket));
              bus.devices.bind(host.checked(router.socket));
              router.map({0x100000, Bytes{1 << 20}}, host.checked(psram.socket));
              host.run({[&] {
                std::array<Engine*, 3>{&mcu, &npu, &dma}.at(engine)->execute(job);
                host.log.push_back(std::to_string(now().count));
              }});
            }) == Names{std::to_string(in_chip.count)});
    }
  }
}

}  // namespace spillway::test
