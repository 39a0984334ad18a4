#include <regex>

#include "models/spec/load.h"
#include "models/spec/silicon/technology.h"
#include "tests/fixtures/catch.h"
#include "tests/fixtures/fixtures.h"

namespace spillway::test {
namespace {

std::string error_with(const Names& settings, const std::string& platform = "generic") {
  return error_of([&] { built_in_platform(platform, settings); });
}

}  // namespace

TEST_CASE("A platform needs only kinds, places and clocks", "[models][platform]") {
  const Platform platform = platform_from(R"(
memories:
  tcm: {kind: sram, base: 0, size: 64 KiB}
  ddr: {kind: dram, base: 0x1_0000_0000, size: 2 GiB}
  rom: {kind: flash, base: 0x10000, size: 1 MiB}
engines:
  core: {kind: mcu, clock: 100 MHz}
pools:
  fast: {memory: tcm}
  slow: {memory: ddr}
  weights: {memory: rom, size: 512K}
)");
  CHECK(platform.pool(PoolKind::fast).size == Bytes{65'536});
  CHECK(platform.pool(PoolKind::slow).base == int64_t{1} << 32);
  CHECK(platform.pool(PoolKind::weights).size == Bytes{524'288});
  CHECK(platform.memories[0].timing->peak_rate(Direction::read).bytes_per_second == 100e6 * 16 * 3);
}

TEST_CASE("Overlapping and misaligned maps name both parts", "[models][platform]") {
  CHECK_HAS(error_with({"memories.psram.base=0x2007FC00"}),
            "'sram' (0x20000000 to 0x2007ffff) and 'psram' (0x2007fc00 to");
  CHECK(error_with({"memories.psram.base=0x20080000"}) == "no error");
  CHECK_HAS(error_with({"memories.psram.base=0x60000004"}),
            "memory 'psram' at 0x60000004 is misaligned for the 8-byte width of bus 'psram_bus'");
  CHECK_HAS(error_with({"memories.sram.base=0x20000008"}),
            "memory 'sram' at 0x20000008 is misaligned for the 16-byte alignment of pool 'fast'");
  CHECK_HAS(error_with({"memories.flash.base=0x3B000010"}, "esp32-s3"), "lines of cache 'dcache'");
}

TEST_CASE("Generic memories grow and move; a real chip's do not", "[models][platform]") {
  const Platform grown = built_in_platform("generic", {"pools.slow.size=1G"});
  const MemorySpec& psram = grown.memories[1];
  CHECK(psram.size == Bytes{1 << 30});
  CHECK(psram.base >= grown.memories[2].end());
  CHECK_HAS(join(grown.notices), "psram grows from 16 MiB to 1 GiB to hold its pools, and moves");
  CHECK_HAS(error_with({"pools.fast.size=1M"}, "rp2350"), "--set memories.sram.size=");
  CHECK_HAS(error_with({"memories.sram.size=128K"}), "too little for 256 KiB");
}

TEST_CASE("Parts can be swapped, added and removed", "[models][platform]") {
  const auto psram_rate = [](const Names& settings) {
    return built_in_platform("generic", settings)
        .memories[1]
        .timing->peak_rate(Direction::read)
        .bytes_per_second;
  };
  CHECK(psram_rate({}) == 160e6);
  CHECK(psram_rate({"memories.psram.part=aps6404l"}) == 40e6);
  CHECK(psram_rate({"memories.psram={kind: dram, bandwidth: 2 GB/s}"}) == 2e9);
  CHECK(built_in_platform("generic", {"engines.npu=null"}).engines.size() == 2);
  CHECK_FALSE(built_in_platform("rp2350", {"memories.psram=null"}).has_pool(PoolKind::slow));
}

TEST_CASE("No setting is dropped or ignored in silence", "[models][platform]") {
  CHECK(built_in_platform("generic", {"memories.psram.clock=20MHz", "memories.psram.part=aps6404l"})
            .memories[1]
            .timing->peak_rate(Direction::read)
            .bytes_per_second == 10e6);
  CHECK_HAS(error_with({"buses.flash_buss.width=4"}), "did you mean 'flash_bus'");
  CHECK_HAS(error_with({"caches=null"}, "rp2350"), "only single parts can be removed");
  CHECK_HAS(error_with({"memories.flash.interface=parallel"}), "part: internal-flash");
  CHECK_HAS(error_with({"memories.psram={kind: dram, bandwidth: 1 GB/s, clock: fast}"}),
            "psram.clock");
}

TEST_CASE("Mistakes in a platform are named", "[models][platform]") {
  for (const auto& [setting, message] : std::vector<std::pair<std::string, std::string>>{
           {"memories.psram.clok=40MHz",
            "memories.psram.clok: unknown key 'clok'; did you mean 'clock'?"},
           {"memorys.psram.clock=40MHz", "did you mean 'memories'?"},
           {"memories.psrm.clock=40MHz", "did you mean 'psram'?"},
           {"engines.npuu=null", "did you mean 'npu'?"},
           {"memories.psram.size=25x", "memories.psram.size: '25x' is not a size"},
           {"memories.psram.clock=1MHz", "outlast longest_select"},
           {"memories.psram.part=w25q128", "did you mean 'w25q128jv'?"},
           {"memories.psram.part=cortex-m33", "a part of kind mcu"},
           {"memories.psram.bus=qspi", "'qspi' is not among the buses"},
           {"engines.npu.rows=0", "0 is not between 1 and"},
           {"engines.npu.operators=[conv, sofmax]", "did you mean 'softmax'?"},
           {"engines.cpu.cycles.load=-1", "not a number"},
           {"pools.fast.memory=flash", "read-only"},
           {"pools.fast=null", "'fast' needs a value"},
           {"memories.psram", "expected KEY=VALUE"}}) {
    CHECK_HAS(error_with({setting}), message);
  }
  CHECK_HAS(error_of([] { platform_from("version: 2\nextends: generic\n"); }),
            "board.yaml:1: version: this spillway reads platform files of version 1, not 2");
}

TEST_CASE("Every built-in figure is sourced, fitted or assumed", "[models][platform]") {
  const std::regex has_figure{R"(^[^#]*:\s.*\b\d)"};
  const std::regex is_marked{R"(#.*(assumed|fitted|\[\w+\]))"};
  const std::regex is_a_name{"^(version|release|extends|accelerator|runtime|kernels| *source):"};
  int figures = 0;
  for (const auto files : {built_in_platforms(), built_in_parts(), built_in_technologies()}) {
    for (const EmbeddedFile& file : files) {
      // The record of a calibration holds results, not figures of the hardware.
      for (const std::string& line :
           split(file.text.substr(0, file.text.find("\ncalibration:\n")), '\n')) {
        if (std::regex_search(line, has_figure) && !std::regex_search(line, is_a_name)) {
          CAPTURE(file.name, line);
          CHECK(std::regex_search(line, is_marked));
          ++figures;
        }
      }
    }
  }
  CHECK(figures > 200);
}

}  // namespace spillway::test
