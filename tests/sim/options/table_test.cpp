#include "sim/options/table.h"

#include <random>
#include <set>

#include "sim/options/parsing.h"
#include "support/processes/process.h"
#include "tests/fixtures/catch.h"

namespace spillway::test {
namespace {

// For each row, some ways to give its flag, each written as the row should print it. None is the
// default, which is not printed. A switch has the one value "true".
const std::map<std::string, std::vector<Names>> option_samples{
    {"--platform", {{"rp2350"}, {"my board's.yaml"}}},
    {"--runtime", {{"tflm-reference"}}},
    {"--memory", {{"64K+8M"}, {"1000+0"}, {"1025K+1G"}}},
    {"--flash", {{"2M"}, {"0"}, {"4097"}}},
    {"--reserve", {{"32K+128K"}, {"0+1M"}, {"100+0"}}},
    {"--set", {{"engines.npu=null"}, Names{"a.b={c: 1}", "a.b={d: 2}"}}},
    {"--input-shape", {{"1x3x8x8"}, Names{"a:1x4", "b:0:2x2"}}},
    {"--fix", {{"sr=16000"}, Names{"a=1", "b=[1, 2]"}}},
    {"--carry", {{"state=new_state"}}},
    {"--signature", {{"encode"}}},
    {"--stop-at", {{"y"}, Names{"z", "a;b $c"}}},
    {"--dtype", {{"int8"}, {"float16"}, {"float32"}}},
    {"--sparsity", {{"2:4"}, {"75%"}, {"0%"}}},
    {"--activation-sparsity", {{"50%"}}},
    {"--allow-custom-ops", {{"true"}}},
    {"--custom", {{"Mystery"}, Names{"softmax", "ERF"}}},
    {"--planner", {{"staged"}, {"fused"}}},
    {"--objective", {{"traffic"}, {"memory"}, {"energy"}, {"throughput"}}},
    {"--max-recompute", {{"0%"}, {"7%"}, {"12.5%"}}},
    {"--stream-input", {{"true"}}},
    {"--fast-io", {{"true"}}},
    {"--xip", {{"true"}}},
    {"--compress", {{"lz4"}}},
    {"--planner-command", {{"python3 planner.py"}, {"'my planner' -x"}}},
    {"--planner-timeout", {{"1.5"}, {"600"}}},
    {"--plan-for", {{"pools.fast.size=8K"}}},
    {"--schedule", {{"schedule.json"}}},
    {"--plan", {{"plan.json"}}},
    {"--exact", {{"true"}}},
    {"--verify", {{"true"}}},
    {"--input", {{"=x.npy"}, Names{"b=b.npy", "a=a=1.npy"}}},
    {"--save-outputs", {{"out"}}},
    {"--rounding", {{"litert"}, {"tflm"}}},
    {"--frames", {{"2"}, {"100000"}}},
    {"--iss", {{"true"}}},
    {"--cc", {{"clang"}, {"arm-none-eabi-gcc -Os"}}},
    {"--max-instructions", {{"1"}, {"5000000000"}}},
    {"--rtl", {{"dma"}, {"npu,psram"}}},
    {"--waves", {{"w.fst"}}},
    {"--waves-window", {{"1000ps..2500ps"}, {"0ps..4999999999ps"}}},
    {"--path", {{"offline"}, {"online"}}},
    {"--state", {{"a.txt"}, Names{"b.txt", "a.txt"}}},
    {"--trials", {{"1"}, {"1000000"}}},
    {"--seed", {{"0"}, {"4503599627370496"}}},
    {"--max-failure-rate", {{"0%"}, {"0.1%"}, {"100%"}}},
    {"--with", {{"mlperf-kws"}}},
    {"--reloads", {{"3"}}}};

options::Flags flags_of_table() {
  options::Flags flags;
  for (const options::Option& row : options::table()) {
    flags.push_back(row.flag);
  }
  return flags;
}

study::Request request_from(const std::string& line) {
  return options::request_of(options::parse_flags(flags_of_table(), split_command(line)));
}

// Draws flags that can stand together. Returns the words of each, in the table's order.
std::vector<Names> random_flags(std::mt19937& random) {
  const options::Flags flags = flags_of_table();
  Names chosen;
  std::vector<Names> uses;
  for (const options::Flag& flag : flags) {
    const auto has = [&chosen](const std::string& name) { return contains(chosen, name); };
    const bool is_allowed =
        (flag.needs.empty() || has(flag.needs)) && !(flag.name() == "--compress" && has("--xip")) &&
        std::none_of(flags.begin(), flags.end(), [&](const options::Flag& other) {
          return has(other.name()) && flag.conflicts_with(other);
        });
    // These two are printed exactly when they have something to act on.
    const bool is_drawn = flag.name() == "--seed"               ? has("--trials") || has("--verify")
                          : flag.name() == "--max-failure-rate" ? has("--trials")
                                                                : random() % 4 == 0;
    if (is_allowed && is_drawn) {
      chosen.push_back(flag.name());
      const std::vector<Names>& samples = option_samples.at(flag.name());
      Names& words = uses.emplace_back();
      for (const std::string& value : samples[random() % samples.size()]) {
        words.push_back(flag.short_name());
        words.resize(words.size() + (flag.is_switch() ? 0 : 1), value);
      }
    }
  }
  return uses;
}

Names flattened(const std::vector<Names>& uses) {
  Names words;
  for (const Names& use : uses) {
    words.insert(words.end(), use.begin(), use.end());
  }
  return words;
}

TEST_CASE("Flags in any order make a request that prints them again", "[options]") {
  std::mt19937 random{14};
  std::set<std::string> seen;
  for (int round = 0; round < 400; ++round) {
    std::vector<Names> uses = random_flags(random);
    const Names expected = flattened(uses);
    if (expected.empty()) {
      continue;
    }
    seen.insert(expected.begin(), expected.end());
    std::shuffle(uses.begin(), uses.end(), random);
    const std::string typed = command_line(flattened(uses));
    INFO(typed);
    const Names printed = options::flags_of(request_from(typed));
    REQUIRE(printed == expected);
    REQUIRE(options::flags_of(request_from(command_line(printed))) == expected);
  }
  for (const options::Option& row : options::table()) {
    CHECK(seen.contains(row.flag.short_name()));
  }
}

TEST_CASE("A request with only defaults prints no flags", "[options]") {
  CHECK(options::flags_of({}).empty());
  CHECK(options::flags_of(request_from("-p generic --objective latency -c none")).empty());
}

TEST_CASE("Flags set the fields that they name", "[options]") {
  const study::Request request =
      request_from("--seed 7 --verify -m 1K -m 2K+1M --reserve 3K --max-recompute 25% --xip");
  CHECK(request.verify->seed == 7);
  CHECK(request.platform_options.pool_sizes[PoolKind::fast]->size == Bytes{2048});
  CHECK(request.platform_options.pool_sizes[PoolKind::slow]->size == Bytes{1 << 20});
  CHECK(request.platform_options.reserved_ram == Bytes{3072});
  CHECK(request.planner_options.max_recompute == 0.25);
  CHECK(request.planner_options.xip);
  CHECK_FALSE(request.planner_options.stream_input);
}

TEST_CASE("A switch that is turned off does not satisfy a flag that needs it", "[options]") {
  CHECK_FALSE(request_from("--verify=false").verify);
  CHECK_THROWS_WITH(request_from("--verify=false --input x.npy"),
                    "--input requires --verify; see --help");
}

TEST_CASE("Each flag that a row needs or excludes is a row too", "[options]") {
  for (const options::Option& row : options::table()) {
    INFO(row.flag.name());
    CHECK((row.flag.needs.empty() || options::find_option(row.flag.needs) != nullptr));
    for (const std::string& excluded : row.flag.excludes) {
      CHECK(options::find_option(excluded) != nullptr);
    }
  }
}

}  // namespace
}  // namespace spillway::test
