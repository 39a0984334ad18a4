#include "planner/analysis/analysis.h"
#include "sim/engine/verification.h"
#include "tests/fixtures/catch.h"
#include "tests/fixtures/fixtures.h"

namespace spillway::test {

TEST_CASE("Random networks compute the same with split weights, and with fast inputs and outputs",
          "[planner][weights][property]") {
  for (int seed = 0; seed < 10; ++seed) {
    Dice dice{2000 + seed};
    const std::string network = random_network(dice);
    const Graph graph = graph_from(network);
    const reference::Evaluation expected = reference::evaluate(graph, {}, seed);
    const planner::PlannerOptions options{.stream_input = dice.between(0, 4) == 0,
                                          .compress = dice.between(0, 5) == 0,
                                          .fast_io = dice.between(0, 1) == 0};
    const Names settings{
        fmt::format("memories.mram={{part: internal-flash, base: 0x2000000, size: {}}}",
                    64 * dice.between(1, 12)),
        "pools.weights={memory: [mram, flash], split: true}",
        dice.one_of(Names{"engines.npu=null", "engines.dma=null", "engines.npu2.kind=npu",
                          "engines.npu.pools=[fast, slow, weights]", "engines.dma.channels=1"})};
    for (const planner::Planner& planner : planner::planners()) {
      CAPTURE(seed, network, settings, planner.name);
      const auto with_fast_pool = [&](Bytes size) {
        return generic_with(size, Bytes{8 << 20}, settings);
      };
      const Bytes floor =
          planner::analyze(graph, with_fast_pool(Bytes{1}), planner, options).min_sram.value();
      const Platform platform = with_fast_pool(floor * dice.one_of(std::vector{4, 5, 8, 32}) / 4);
      const planner::Analysis analysis = planner::analyze(graph, platform, planner, options);
      REQUIRE(analysis.failures.empty());
      const auto [simulation, verification] =
          sim::simulate_and_verify(expected, platform, analysis.plan);
      CHECK(verification.mismatch.empty());
      CHECK(simulation.latency >= simulation.lower_bound.time);
      CHECK(analysis.plan.buffers[analysis.plan.outputs.front()].pool ==
            (options.fast_io ? PoolKind::fast : PoolKind::slow));
    }
  }
}

}  // namespace spillway::test
