#include "sim/engine/simulation.h"

#include "planner/analysis/analysis.h"
#include "tests/fixtures/catch.h"
#include "tests/fixtures/fixtures.h"

namespace spillway::test {
namespace {

sim::Simulation run(const Graph& graph, const Platform& platform, bool exact = false) {
  const planner::Analysis analysis =
      planner::analyze(graph, platform, planner::planner_named("staged"));
  REQUIRE(analysis.failures.empty());
  return sim::simulate(graph, platform, analysis.plan, {.exact = exact});
}

}  // namespace

TEST_CASE("On random networks, memories count the plan's bytes and time adds up",
          "[sim][property]") {
  for (int seed = 0; seed < 60; ++seed) {
    Dice dice{seed};
    const std::string network = random_network(dice);
    CAPTURE(seed, network);
    const Graph graph = graph_from(network);
    const Names settings{
        dice.one_of(Names{"engines.npu=null", "engines.dma=null", "engines.npu.local_buffer=1K",
                          "memories.flash.bus=psram_bus"})};
    const Bytes floor = planner::analyze(graph, generic_with(Bytes{1}), planner::planners().front())
                            .min_sram.value();
    const Platform platform = generic_with(floor * dice.between(1, 4), Bytes{8 << 20}, settings);
    const planner::Analysis analysis =
        planner::analyze(graph, platform, planner::planners().front());
    const sim::Simulation simulation = sim::simulate(graph, platform, analysis.plan);

    const Traffic& traffic = analysis.facts->traffic;
    const std::vector<MemoryCounters>& memories = simulation.record.memories;
    // Weights that are relayed are written to the slow pool, and read from there.
    CHECK(memories[1].written == traffic.spill + traffic.relayed);
    CHECK(memories[1].read + memories[2].read == traffic.reload + traffic.weight_reads);
    CHECK(memories[1].read >= traffic.reload + traffic.relayed);
    CHECK((memories[1].read == traffic.reload) == (traffic.relayed == Bytes{0}));
    CHECK(memories[0].read >= traffic.spill);
    CHECK(memories[0].written >= traffic.reload);

    CHECK(simulation.latency >= simulation.lower_bound.time);
    CHECK(std::abs(ratio(simulation.latency,
                         sim::simulate(graph, platform, analysis.plan, {.exact = true}).latency) -
                   1) < 0.02);
    Duration on_path;
    for (const auto& [resource, time] : simulation.critical_path) {
      on_path += time;
    }
    CHECK(on_path == simulation.latency);
    CHECK(simulation.stages.back().end == simulation.latency);
    for (const sim::EngineTimes& engine : simulation.engines) {
      CHECK(engine.busy + engine.stall <= simulation.latency);
    }
  }
}

TEST_CASE("The lower bound is the busiest resource at its peak rate", "[sim]") {
  const Graph graph = graph_from(
      "dtype: int8\ninputs: {x: 400x100}\nlayers: [{op: dense, channels: 80, bias: false}]");
  const auto bound = [&graph](const Names& settings) {
    const planner::LowerBound found =
        planner::lower_bound(graph, built_in_platform("generic", settings));
    return std::pair{found.resource, found.time};
  };
  // 40,000 bytes in and 32,000 out at 160 MB/s; 8,000 of weights at 40 MB/s.
  CHECK(bound({}) == std::pair{std::string{"psram"}, nanoseconds(450'000)});
  CHECK(bound({"memories.flash.clock=20MHz"}) ==
        std::pair{std::string{"flash"}, nanoseconds(800'000)});
  CHECK(bound({"memories.flash.bus=psram_bus"}) ==
        std::pair{std::string{"psram_bus"}, nanoseconds(650'000)});
  // 3,200,000 MACs at four a cycle.
  CHECK(bound({"engines.cpu=null", "engines.npu={rows: 2, cols: 2, clock: 100 MHz}"}) ==
        std::pair{std::string{"npu"}, nanoseconds(8'000'000)});
}

TEST_CASE("The bottleneck moves to whatever is made slow", "[sim]") {
  const Graph graph = readers::load_model("mlperf-resnet8");
  const auto bottleneck = [&graph](const std::string& setting) {
    return sim::largest_of(
        run(graph, generic_with(Bytes{16 << 10}, Bytes{8 << 20}, {setting})).critical_path);
  };
  CHECK(bottleneck("memories.psram.clock=10MHz") == "psram");
  CHECK(bottleneck("memories.flash.clock=10MHz") == "flash");
  CHECK(bottleneck("engines.npu.clock=2MHz") == "npu");
  CHECK(bottleneck("engines.dma.clock=1MHz") == "dma");
  CHECK(bottleneck("buses.psram_bus.clock=1MHz") == "psram_bus");
  CHECK(bottleneck("engines.npu=null") == "cpu");
}

TEST_CASE("An operator that the NPU lacks runs on the core, with the reason", "[sim][slow]") {
  const Graph graph = graph_from(
      "dtype: int8\ninputs: {x: 1x3x16x16}\nlayers: [{op: conv, channels: 8, kernel: 3}, {op: "
      "max_pool, kernel: 2}, {op: softmax, axis: 1}]");
  const planner::Analysis analysis =
      planner::analyze(graph, built_in_platform("generic"), planner::planners().front());
  REQUIRE(analysis.fallbacks.size() == 1);
  CHECK(analysis.fallbacks[0].reason == "npu has no softmax operator");
  CHECK(analysis.fallbacks[0].operators == std::vector{2});
  CHECK(run(graph, built_in_platform("generic", {"engines.cpu.clock=120MHz"})).latency >
        run(graph, built_in_platform("generic")).latency);
  CHECK_HAS(error_of([&] { run(graph, built_in_platform("generic", {"engines.cpu=null"})); }),
            "no engine of generic can run 'softmax1'");
}

TEST_CASE("Outputs reach memory even when a cache stands before it", "[sim]") {
  const Graph graph = graph_from("dtype: int8\ninputs: {x: 1x64}\nlayers: [{op: relu}]");
  const sim::Simulation simulation =
      run(graph, built_in_platform("rp2350", {"engines.dma=null", "pools.slow.size=1M"}));
  CHECK(simulation.record.memories[2].written == Bytes{64});
}

}  // namespace spillway::test
