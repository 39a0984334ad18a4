// The --exact models against the RTL, job by job.
#include <numeric>

#include "rtl/host/blocks.h"
#include "sim/engine/frames/frames.h"
#include "tests/fixtures/catch.h"
#include "tests/rtl/bench.h"

namespace spillway::test {
namespace {

// As `generic` has them.
enum GenericMemory { sram, psram, flash };
enum GenericEngine { cpu, npu, dma };

using JobMaker = std::function<Job(const Platform&, Dice&)>;

// Each job waits for the one `abreast` before it.
void compare_timing(rtl::BlockKind kind, int engine, const std::vector<std::pair<Names, int>>& sets,
                    const JobMaker& make_job) {
  constexpr int jobs_in_each = 300;
  std::vector<double> errors;
  for (const auto& [settings, abreast] : sets) {
    const Platform platform = built_in_platform("generic", settings);
    Dice dice{size_of(errors)};
    std::vector<Job> jobs;
    sim::Program program{.job_of = [&jobs](CommandId id) { return jobs[id]; }};
    for (int id = 0; id < jobs_in_each; ++id) {
      jobs.push_back(make_job(platform, dice));
      program.steps.push_back(
          {engine, id < abreast ? std::vector<CommandId>{} : std::vector{id - abreast}});
    }
    const rtl::RtlBlocks blocks{platform, {kind}};
    const sim::RunRecord model = sim::execute(platform, program, true);
    const sim::RunRecord rtl = sim::execute(platform, program, true, &blocks);
    CHECK(*std::max_element(rtl.rtl_cycles.begin(), rtl.rtl_cycles.end()) > jobs_in_each);
    for (int id = 0; id < jobs_in_each; ++id) {
      const auto time_in = [id](const sim::RunRecord& record) {
        return record.commands[id].end - record.commands[id].start;
      };
      errors.push_back(std::abs(ratio(time_in(model), time_in(rtl)) - 1));
      CAPTURE(settings, id, time_in(model), time_in(rtl));
      CHECK(errors.back() <= 0.03);
    }
  }
  const double mean = std::accumulate(errors.begin(), errors.end(), 0.0) / size_of(errors);
  WARN(fmt::format("{} jobs: mean error {:.3f}%, worst {:.3f}%", errors.size(), 100 * mean,
                   100 * *std::max_element(errors.begin(), errors.end())));
  CHECK(errors.size() >= 1000);
  CHECK(mean <= 0.005);
}

Operand operand_in(const Platform& platform, int memory, Operand::Role role,
                   AccessPattern pattern) {
  pattern.base += platform.memories[memory].base;
  return {.role = role,
          .pattern = std::move(pattern),
          .memory = memory,
          .rate = platform.memories[memory].timing->peak_rate(Direction::read)};
}

Job random_copy(const Platform& platform, Dice& dice, int from, int to) {
  const AccessPattern source = random_pattern(dice, 0);
  return platform.engines[dma].job_for(
      {.operands = {
           operand_in(platform, from, Operand::Role::other, source),
           operand_in(platform, to, Operand::Role::result, random_pattern(dice, 0, &source))}});
}

}  // namespace

TEST_CASE("The DMA model takes the cycles that the RTL does", "[rtl][dma]") {
  compare_timing(
      rtl::BlockKind::dma, dma,
      {{{"engines.dma.setup_cycles=1"}, 1},
       {{"engines.dma.setup_cycles=5", "memories.flash.bus=psram_bus"}, 2},
       {{"engines.dma={channels: 1, port_width: 4, burst: 32, outstanding: 1, dimensions: 1, "
         "clock: 100 MHz}"},
        1},
       {{"engines.dma={channels: 4, port_width: 16, burst: 1024, outstanding: 4, setup_cycles: 10}",
         "memories.psram.kind=dram"},
        4}},
      [](const Platform& platform, Dice& dice) {
        const int from = dice.between(sram, flash);
        return random_copy(platform, dice, from, dice.between(sram, psram));
      });
}

// One transfer in each job, with nothing else in its time and on the PSRAM's own clock.
TEST_CASE("The PSRAM model takes the cycles that the RTL does", "[rtl][psram]") {
  const auto set = [](const std::string& keys, const std::string& clock, const std::string& burst) {
    return std::pair{
        Names{fmt::format("memories.psram={{{}, clock: {}}}", keys, clock),
              fmt::format("engines.cpu={{clock: {}, port_width: 8, burst: {}}}", clock, burst)},
        1};
  };
  compare_timing(
      rtl::BlockKind::psram, cpu,
      {set("part: aps6408l", "80 MHz", "256"),
       set("part: aps6408l, select_clocks: 6", "200 MHz", "2048"),
       set("part: aps6404l, page_crossing_up_to: null", "80 MHz", "1024"),
       set("part: aps6404l", "125 MHz", "32")},
      [](const Platform& platform, Dice& dice) {
        const Operand::Role role =
            dice.one_of(std::vector{Operand::Role::other, Operand::Role::result});
        return Job{.streams = streams_of(
                       {.operands = {operand_in(platform, psram, role, random_pattern(dice, 0))}})};
      });
}

TEST_CASE("The NPU model takes the cycles that the RTL does", "[rtl][npu]") {
  const auto set = [](const std::string& keys) {
    return std::pair{Names{"engines.npu={setup_cycles: 0, " + keys + "}"}, 1};
  };
  compare_timing(
      rtl::BlockKind::npu, npu,
      {set("rows: 16, cols: 16"), set("rows: 4, cols: 4"), set("rows: 3, cols: 7"),
       set("rows: 8, cols: 2, block: 256")},
      [](const Platform& platform, Dice& dice) {
        const bool is_depthwise = dice.between(0, 3) == 0;
        const int largest = dice.one_of(std::vector{8, 60});
        Work work{is_depthwise ? KernelClass::depthwise : KernelClass::matrix,
                  is_depthwise ? 1 : dice.between(1, 2), dice.between(1, largest),
                  dice.between(1, largest), dice.between(1, is_depthwise ? 9 : 2 * largest)};
        work.outputs = work.products * work.rows * work.columns;
        const auto operand = [&](Operand::Role role, int64_t bytes) {
          return operand_in(platform, sram, role, {0, Bytes{bytes}});
        };
        return platform.engines[npu].job_for(
            {.work = work,
             .operands = {operand(Operand::Role::left, work.products * work.rows * work.depth),
                          operand(Operand::Role::right, work.products * work.depth * work.columns),
                          operand(Operand::Role::result, work.outputs)}});
      });
}

}  // namespace spillway::test
