#include "planner/checker/checker.h"
#include "planner/plan/facts.h"
#include "planner/plan/file/file.h"
#include "planner/plan/jobs.h"
#include "planner/schedule/lowering/lowering.h"
#include "sim/engine/verification.h"
#include "tests/fixtures/catch.h"
#include "tests/fixtures/fixtures.h"

namespace spillway::test {
namespace {

constexpr int core = 0;
constexpr int rows = 2;
constexpr int columns = 3;

// All of a network as one depth-first stage on the core, from the slow pool and back to it.
struct OneStage {
  Graph graph;
  Platform platform = built_in_platform("generic");
  Plan plan;

  OneStage(const std::string& network, const planner::DepthFirst& tiling,
           planner::WeightUse weights = planner::WeightUse::in_place)
      : graph{graph_from(network)} {
    planner::Stage stage{.depth_first = tiling, .weights = weights};
    for (OperatorId op = 0; op < size_of(graph.operators); ++op) {
      stage.steps.push_back({op, {{core}}});
    }
    planner::Schedule schedule{.stages = {stage},
                               .pools = std::vector<std::optional<PoolKind>>(graph.tensors.size())};
    for (const auto* ends : {&graph.inputs, &graph.outputs}) {
      for (const TensorId id : *ends) {
        schedule.pools[id] = PoolKind::slow;
      }
    }
    plan = planner::lower(graph, platform, schedule, planner::lay_out(graph, platform, schedule));
  }

  [[nodiscard]] std::string fault() const {
    return checker::find_fault(graph, platform, plan).value_or("none");
  }

  [[nodiscard]] PlanFacts facts() const {
    REQUIRE(fault() == "none");
    return facts_of(graph, platform, plan);
  }

  // The `position`th command of this kind, counted from 0.
  Command& nth(CommandKind kind, int position) {
    return *std::find_if(plan.commands.begin(), plan.commands.end(), [&](const Command& command) {
      return command.kind == kind && position-- == 0;
    });
  }
};

// Four queries take 24 keys in three blocks.
OneStage attention(const std::string& type, planner::SoftmaxForm form) {
  return {"dtype: " + type + R"(
inputs: {q: 4x8, k: 24x8, v: 24x8}
layers:
  - {op: matmul, from: [q, k], transpose: true}
  - {op: softmax, name: weights}
  - {op: matmul, from: [weights, v]})",
          {.loops = {{2, 8}}, .softmax = form}};
}

// Rows are 64 bytes in, 128 between the two and 32 out. Each convolution has 256 pixels.
const std::string convolution_pair =
    "dtype: int8\ninputs: {x: 1x4x16x16}\nlayers: [{op: conv, channels: 8, kernel: 3}, {op: conv, "
    "channels: 2, kernel: 3}]";
constexpr int64_t first_macs = 256L * 8 * 36;
constexpr int64_t second_macs = 256L * 2 * 72;

const std::string product = "dtype: int8\ninputs: {x: 4x256}\nlayers: [{op: dense, channels: 16}]";

}  // namespace

TEST_CASE("Line buffers hold three rows each, and nothing is loaded or computed twice",
          "[planner][tiling]") {
  const PlanFacts facts =
      OneStage{convolution_pair, {.loops = {{rows, 1}}, .halos = planner::Halos::kept}}.facts();
  CHECK(facts.peak(PoolKind::fast) == Bytes{3 * 64 + 3 * 128 + 32});
  CHECK(facts.traffic.reload == Bytes{1024});
  CHECK(facts.traffic.spill == Bytes{512});
  CHECK(facts.executed_macs == first_macs + second_macs);
}

TEST_CASE("Double buffering adds one piece to what is copied, and to nothing else",
          "[planner][tiling]") {
  // The largest load is the first, of two rows.
  const PlanFacts facts =
      OneStage{convolution_pair,
               {.loops = {{rows, 1}}, .halos = planner::Halos::kept, .is_double_buffered = true}}
          .facts();
  CHECK(facts.peak(PoolKind::fast) == Bytes{(3 + 2) * 64 + 3 * 128 + 2 * 32});
}

TEST_CASE("Column strips recompute and reload their halos", "[planner][tiling]") {
  // Each half needs 9 of the 16 columns between the two, and 10 of the input's.
  const PlanFacts facts =
      OneStage{convolution_pair,
               {.loops = {{columns, 8}, {rows, 1}}, .halos = planner::Halos::kept}}
          .facts();
  CHECK(facts.executed_macs == first_macs * 18 / 16 + second_macs);
  CHECK(facts.traffic.reload == Bytes{1024 * 20 / 16});
  CHECK(facts.traffic.spill == Bytes{512});
}

TEST_CASE("A late stride does not multiply the line buffers before it", "[planner][tiling]") {
  const std::string network =
      "dtype: int8\ninputs: {x: 1x16x32x8}\nlayers: [{op: repeat, count: 3, layers: [{op: "
      "depthwise_conv, kernel: 3, stride: [2, 1]}]}]";
  CHECK(OneStage{network, {.loops = {{rows, 1}}, .halos = planner::Halos::kept}}.facts().peak(
            PoolKind::fast) == Bytes{(3 + 3 + 3 + 1) * 128L});
}

TEST_CASE("Weights in the fast pool are read once, or once for each outer tile",
          "[planner][tiling]") {
  const auto weight_reads = [](std::vector<planner::Loop> loops) {
    return OneStage{product, {.loops = std::move(loops)}, planner::WeightUse::tiled}
        .facts()
        .traffic.weight_reads;
  };
  constexpr int64_t weights = 256 * 16 + 16 * 4;
  CHECK(weight_reads({{1, 4}, {0, 1}}) == Bytes{weights});
  CHECK(weight_reads({{0, 1}, {1, 4}}) == Bytes{4 * weights});
}

TEST_CASE("A reduction takes its inputs a part at a time", "[planner][tiling]") {
  // Four rows of 32, 4 x 16 sums of four bytes, and the output.
  const PlanFacts summed = OneStage{product, {.loops = {{2, 32}}}}.facts();
  CHECK(summed.peak(PoolKind::fast) == Bytes{128 + 256 + 64});
  CHECK(summed.executed_macs == 4L * 256 * 16);
  CHECK(summed.traffic.reload == Bytes{1024});

  // A softmax reads its input twice, and keeps a maximum and a sum for each row.
  const PlanFacts softmax =
      OneStage{"inputs: {x: 2x1000}\nlayers: [{op: softmax}]", {.loops = {{1, 8}}}}.facts();
  CHECK(softmax.peak(PoolKind::fast) == Bytes{64 + 64 + 16});
  CHECK(softmax.traffic.reload == Bytes{2L * 8000});
  CHECK(softmax.traffic.spill == Bytes{8000});
}

TEST_CASE("An access that runs off the end of a ring goes on at its start", "[planner][tiling]") {
  OneStage good{convolution_pair, {.loops = {{rows, 1}}, .halos = planner::Halos::kept}};
  const auto third_row = std::find_if(
      good.plan.commands.begin(), good.plan.commands.end(), [](const Command& command) {
        return !command.is_transfer() && command.op == 0 && command.region[rows].begin == 2;
      });
  const AccessPattern read =
      job_of(good.graph, good.platform, good.plan, *third_row).streams.front().pattern;
  const Address ring = 0x20000000 + good.plan.buffers[third_row->reads.front()].offset.count;
  REQUIRE(read.segments() == 3);
  CHECK(Shape{read.segment_address(0), read.segment_address(1), read.segment_address(2)} ==
        Shape{ring + 64, ring + 128, ring});
}

TEST_CASE("The checker finds faults in rings", "[planner][checker]") {
  OneStage good{convolution_pair, {.loops = {{rows, 1}}, .halos = planner::Halos::kept}};
  Buffer& ring = good.plan.buffers[good.nth(CommandKind::copy, 0).writes.front()];
  SECTION("it is shorter than a window") {
    ring.ring.length = 2;
    CHECK_HAS(good.fault(), "does not hold");
  }
  SECTION("it is longer than its bytes") {
    ring.ring.length = 4;
    CHECK_HAS(good.fault(), "too small");
  }
  SECTION("a load overtakes the reader of the row that it replaces") {
    const auto fourth_row = std::find_if(
        good.plan.commands.begin(), good.plan.commands.end(), [](const Command& command) {
          return command.is_transfer() && command.region[rows].begin == 3;
        });
    fourth_row->waits_for = {0};
    CHECK_HAS(good.fault(), "goes round the ring");
  }
}

TEST_CASE("The checker finds faults in sums", "[planner][checker]") {
  OneStage good{product, {.loops = {{2, 32}}}};
  SECTION("a part is passed over") {
    good.nth(CommandKind::accumulate, 1).part = {40, 64};
    CHECK_HAS(good.fault(), "needs the sums of the first 40 indices, but finds those of 32");
  }
  SECTION("the last part is cut short") {
    good.nth(CommandKind::accumulate, 7).part.end = 250;
    CHECK_HAS(good.fault(), "first 256 indices, but finds those of 250");
  }
  SECTION("they are used too early") {
    good.nth(CommandKind::finish, 0).waits_for = good.nth(CommandKind::accumulate, 7).waits_for;
    CHECK_HAS(good.fault(), "both use the same sums");
  }
  SECTION("they have too little room") {
    good.plan.buffers[good.nth(CommandKind::finish, 0).sums].size = Bytes{64};
    CHECK_HAS(good.fault(), "takes 256 bytes");
  }
  SECTION("they are stored as if they were values") {
    good.plan.commands.back().reads = {good.nth(CommandKind::finish, 0).sums};
    CHECK_HAS(good.fault(), "whose content is 'sums'");
  }
}

TEST_CASE("An online softmax pays for its factors and its rescaling", "[planner][tiling]") {
  OneStage stage = attention("float32", planner::SoftmaxForm::online);
  const auto work = [&stage](CommandKind kind, int position) {
    return work_of(stage.graph, stage.nth(kind, position));
  };
  // Each of the 4 rows has 8 exponentials, and one more for its factor.
  CHECK(work(CommandKind::exponentiate, 1).special_ops == 36);
  // Each of the 32 sums is loaded and stored, and after the first block also multiplied.
  CHECK(work(CommandKind::accumulate, 0).simple_ops == 64);
  CHECK(work(CommandKind::accumulate, 1).simple_ops == 96);
  CHECK(work(CommandKind::finish, 0).simple_ops == 32);
  CHECK(work(CommandKind::finish, 0).special_ops == 4);
}

TEST_CASE("A first pass in 8 bits pays for its counts", "[planner][tiling]") {
  OneStage stage = attention("int8", planner::SoftmaxForm::two_passes);
  // Each of 32 scores takes three operations, and each of 4 rows a third of three for 256 counts.
  CHECK(work_of(stage.graph, stage.nth(CommandKind::accumulate, 0)).simple_ops == 96 + 1024);
}

TEST_CASE("Verifying finds a block that does not rescale the sums", "[planner][tiling]") {
  OneStage stage = attention("float32", planner::SoftmaxForm::online);
  const auto verify = [&stage] {
    return sim::simulate_and_verify(reference::evaluate(stage.graph, {}, 0), stage.platform,
                                    stage.plan)
        .second;
  };
  CHECK(verify().mismatch.empty());
  stage.nth(CommandKind::accumulate, 1).online_input.reset();
  const sim::Verification broken = verify();
  CHECK_HAS(broken.mismatch, "finish of");
  CHECK(broken.online_error.value_or(0) > 1e-4);
}

TEST_CASE("Rings and sums come back from a plan file", "[planner][tiling]") {
  for (const OneStage& made :
       {OneStage{product, {.loops = {{2, 32}}}},
        OneStage{convolution_pair, {.loops = {{rows, 1}}, .halos = planner::Halos::kept}}}) {
    const std::string text = plan_as_json(made.graph, made.platform, made.plan, {});
    const Plan read = std::get<Plan>(bind_plan(
        read_plan_file(TemporaryFile{"plan.json", text}.path(), {}), made.graph, made.platform));
    CHECK_FALSE(checker::find_fault(made.graph, made.platform, read));
    CHECK(plan_as_json(made.graph, made.platform, read, {}) == text);
  }
}

}  // namespace spillway::test
