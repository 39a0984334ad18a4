// Plans that span frames: the checker's proof of them, and what --verify makes of the same faults.
#include "planner/plan/frames/frames.h"

#include <set>

#include "planner/analysis/analysis.h"
#include "planner/checker/checker.h"
#include "planner/plan/access.h"
#include "planner/schedule/layout/residency.h"
#include "sim/engine/verification.h"
#include "tests/fixtures/catch.h"
#include "tests/fixtures/fixtures.h"

namespace spillway::test {
namespace {

// Two convolutions on the NPU, and then a softmax and a sigmoid on the core, which is the slower.
// Each is a stage, and the pipeline is cut between the engines.
struct Pipeline {
  Graph graph = graph_from(R"(
dtype: int8
inputs: {x: 1x4x8x8}
layers:
  - {op: conv, name: a, channels: 8, kernel: 3}
  - {op: conv, name: b, channels: 8, kernel: 1}
  - {op: softmax, name: c, axis: 1}
  - {op: softmax, name: d, axis: 2})");
  Platform platform = generic_with(Bytes{16 << 10}, Bytes{0});
  Plan plan;

  Pipeline() {
    planner::Schedule schedule = planner::propose_staged(graph, platform, {}).schedule;
    const std::vector<planner::Step> steps = planner::all_steps(schedule);
    schedule.stages.clear();
    for (const planner::Step& step : steps) {
      schedule.stages.push_back({.steps = {step}, .starts_section = step.op == 2});
    }
    schedule.frames_in_flight = 2;
    schedule.kept_weights[graph.operators[0].inputs[1]] = PoolKind::fast;
    plan = planner::analyze(graph, platform, schedule).plan;
  }

  [[nodiscard]] Buffer& buffer_of(const std::string& name) {
    return *std::ranges::find(plan.buffers, index_named(graph.tensors, name), &Buffer::tensor);
  }
  [[nodiscard]] Buffer& kept() { return plan.buffers[plan.commands[0].writes[0]]; }

  [[nodiscard]] std::string fault() const {
    return checker::find_fault(graph, platform, plan).value_or("none");
  }
  [[nodiscard]] std::string mismatch() const {
    return sim::simulate_and_verify(reference::evaluate(graph, {}, 0), platform, plan,
                                    {.frames = 6})
        .second.mismatch;
  }
};

// The slow and obvious way: a command of one frame and a command of the next that share a byte, one
// of them writing it, with no path of waits from the first to the second.
bool frames_race(const Graph& graph, const Plan& first_frame) {
  const std::array frames{later_frame(first_frame, 0), later_frame(first_frame, 1)};
  const int count = size_of(first_frame.commands);
  std::vector<std::set<int>> ancestors(2 * first_frame.commands.size());
  std::vector<std::vector<Access>> accesses;
  for (int id = 0; id < 2 * count; ++id) {
    const Command& command = frames[0].commands[id % count];
    accesses.push_back(command.runs_once ? std::vector<Access>{} : accesses_of(graph, command));
    std::vector<int> waits = id < count ? std::vector<int>{} : command.waits_for_previous;
    for (const CommandId earlier : command.waits_for) {
      waits.push_back(earlier + id / count * count);
    }
    for (const int earlier : waits) {
      ancestors[id].insert(earlier);
      ancestors[id].insert(ancestors[earlier].begin(), ancestors[earlier].end());
    }
  }
  const auto clash = [&frames](const Access& one, const Access& other) {
    const Buffer& a = frames[0].buffers[one.buffer];
    const Buffer& b = frames[1].buffers[other.buffer];
    return (one.direction == Direction::write || other.direction == Direction::write) &&
           a.pool == b.pool &&
           std::max(a.offset, b.offset) < std::min(a.offset + a.size, b.offset + b.size);
  };
  for (int later = count; later < 2 * count; ++later) {
    for (int earlier = 0; earlier < count; ++earlier) {
      for (const Access& one : accesses[earlier]) {
        if (!ancestors[later].contains(earlier) &&
            std::ranges::any_of(accesses[later], [&](const Access& a) { return clash(one, a); })) {
          return true;
        }
      }
    }
  }
  return false;
}

planner::Schedule with_random_frames(const Graph& graph, planner::Schedule schedule, Dice& dice) {
  schedule.frames_in_flight = dice.between(1, 4);
  for (planner::Stage& stage : schedule.stages) {
    stage.starts_section = dice.between(0, 2) == 0;
  }
  const std::vector<TensorId> roots = storage_roots(graph);
  for (TensorId id = 0; id < size_of(graph.tensors); ++id) {
    if (graph.tensors[id].is_constant() && dice.between(0, 1) == 0) {
      schedule.kept_weights[roots[id]] = PoolKind::fast;
    }
  }
  return schedule;
}

}  // namespace

TEST_CASE("A pipeline's layout and waits are as worked by hand", "[planner][frames]") {
  Pipeline good;
  REQUIRE(good.fault() == "none");
  CHECK(good.mismatch().empty());
  // From the bottom: 288 B of weights with 8 scales, 'a', 'c', and two rooms. The room has 'b'
  // beside the input and then the output, and each of 'a' to 'd' takes 512 B.
  CHECK(good.kept().offset == Bytes{0});
  CHECK(good.buffer_of("a").offset == Bytes{320});
  CHECK(good.buffer_of("c").offset == Bytes{832});
  CHECK(good.plan.frame_rooms.at(0).offset == Bytes{1344});
  CHECK(good.plan.frame_rooms.at(0).size == Bytes{512});
  // The load is command 0. Each section's first operator waits for its last of the frame before.
  const std::vector<std::vector<CommandId>> waits{{}, {2}, {}, {4}, {}};
  for (CommandId id = 0; id < size_of(waits); ++id) {
    CHECK(good.plan.commands.at(id).runs_once == (id == 0));
    CHECK(good.plan.commands.at(id).waits_for_previous == waits[id]);
  }
}

TEST_CASE("The checker finds each way of spoiling a later frame", "[planner][checker][frames]") {
  Pipeline bad;
  std::vector<Command>& commands = bad.plan.commands;
  SECTION("a section does not wait for the frame before") {
    commands[1].waits_for_previous.clear();
    CHECK_HAS(bad.fault(), "without waiting for command 2 ('b' (conv)");
  }
  SECTION("it waits for too early a command") {
    commands[3].waits_for_previous = {3};
    CHECK_HAS(bad.fault(), "without waiting for command 4");
  }
  SECTION("a later command does the waiting") {
    std::swap(commands[1].waits_for_previous, commands[2].waits_for_previous);
    CHECK_HAS(bad.fault(), "of the frame before");
  }
  SECTION("it waits for a command that there is not") {
    commands[1].waits_for_previous = {5};
    CHECK_HAS(bad.fault(), "of the frame before, which does not exist");
  }
  SECTION("it waits for a command that later frames leave out") {
    commands[1].waits_for_previous = {0, 2};
    CHECK_HAS(bad.fault(), "runs only once");
  }
  SECTION("the two sections share bytes") {
    bad.buffer_of("c").offset = bad.buffer_of("a").offset;
    CHECK_HAS(bad.fault(), "without waiting for command 4");
    CHECK_HAS(bad.mismatch(), "in frame ");
  }
  SECTION("the frames share their inputs and outputs") {
    bad.plan.frame_rooms.clear();
    CHECK_HAS(bad.fault(), "each frame in flight needs its own");
    CHECK_HAS(bad.mismatch(), "in frame 1, command 1");
  }
  SECTION("the rooms overlap") {
    bad.plan.frame_rooms[0].size -= Bytes{64};
    CHECK_HAS(bad.fault(), "must lie either below or inside the room of a frame");
  }
  SECTION("the last room is past the end of the pool") {
    bad.platform.pools[PoolKind::fast]->size = peak_of(bad.plan, PoolKind::fast) - Bytes{1};
    CHECK_HAS(bad.fault(), "does not fit 2 times");
  }
  SECTION("the kept weights are overwritten after their last use in a frame") {
    bad.plan.frames_in_flight = 1;
    bad.buffer_of("c").offset = bad.kept().offset;
    bad.buffer_of("a").offset = Bytes{832};
    CHECK_HAS(bad.fault(), "is filled only once, but");
    CHECK_HAS(bad.mismatch(), "in frame 1, command 1");
  }
  SECTION("the kept weights lie in one frame's room") {
    FrameRoom& room = bad.plan.frame_rooms[0];
    room.size += std::exchange(room.offset, Bytes{0});
    CHECK_HAS(bad.fault(), "must last from frame to frame");
    CHECK_HAS(bad.mismatch(), "in frame 1, command 1");
  }
  SECTION("an operator runs only once") {
    commands[4].runs_once = true;
    commands[3].waits_for_previous.clear();
    CHECK_HAS(bad.fault(), "which only a load of a constant may");
  }
}

TEST_CASE("Random pipelines compute every frame, and need their waits", "[frames][property]") {
  int races = 0;
  for (int seed = 0; seed < 16; ++seed) {
    Dice dice{seed};
    const std::string network = random_network(dice);
    CAPTURE(seed, network);
    const Graph graph = graph_from(network);
    const planner::Planner& planner = planner::planner_named(seed % 2 == 0 ? "staged" : "fused");
    const planner::PlannerOptions options{.stream_input = seed % 5 == 0, .compress = seed % 4 == 1};
    const Bytes floor = planner.propose(graph, generic_with(Bytes{1}), options).min_sram.value();
    const Platform small = generic_with(floor * dice.between(4, 12) + Bytes{1024});
    const planner::Schedule schedule =
        with_random_frames(graph, planner.propose(graph, small, options).schedule, dice);
    const Platform platform = generic_with(Bytes{4 << 20});
    const planner::Analysis analysis = planner::analyze(graph, platform, schedule);
    REQUIRE(analysis.failures.empty());
    const auto [simulation, verification] = sim::simulate_and_verify(
        reference::evaluate(graph, {}, seed), platform, analysis.plan, {.frames = 5});
    CHECK(verification.frames == 5);
    CHECK(verification.mismatch.empty());
    if (simulation.steady) {
      CHECK(simulation.steady->period >= simulation.steady->lower_bound.time);
    }
    if (schedule.frames_in_flight == 1 || size_of(analysis.plan.commands) > 150) {
      continue;
    }
    CHECK_FALSE(frames_race(graph, analysis.plan));
    for (CommandId id = 0; id < size_of(analysis.plan.commands); ++id) {
      if (!analysis.plan.commands[id].waits_for_previous.empty()) {
        Plan plan = analysis.plan;
        plan.commands[id].waits_for_previous.pop_back();
        const bool has_race = frames_race(graph, plan);
        races += has_race ? 1 : 0;
        CHECK((!has_race || checker::find_fault(graph, platform, plan)));
      }
    }
  }
  CHECK(races >= 3);
}

}  // namespace spillway::test
