#include "tests/fixtures/catch.h"
#include "tests/fixtures/fixtures.h"

namespace spillway::test {
namespace {

// One memory, described by `keys`.
class Device {
 public:
  explicit Device(const std::string& keys)
      : timing_{built_in_platform("generic",
                                  {fmt::format("memories.tested={{base: 0, size: 1M, {}}}", keys)})
                    .memories.back()
                    .timing->clone()} {}

  Service serve(const Bursts& bursts) { return timing_->serve({}, bursts); }
  Service read(Address address, int64_t bytes) {
    return serve({address, Bytes{bytes}, Bytes{bytes}});
  }
  Service write(Address address, int64_t bytes) {
    return serve({address, Bytes{bytes}, Bytes{bytes}, Direction::write});
  }

 private:
  std::unique_ptr<MemoryTiming> timing_;
};

Duration at_80_mhz(int64_t clocks) {
  return Duration{clocks * 12'500};
}

Duration at_100_mhz(int64_t clocks) {
  return nanoseconds(clocks * 10);
}

Device sram_device(const std::string& keys) {
  return Device{"kind: sram, clock: 100 MHz, width: 4, latency_cycles: 2, " + keys};
}

}  // namespace

TEST_CASE("SRAM charges whole beats and one latency", "[models][memory]") {
  Device memory = sram_device("banks: 1, ports: 1");
  const Service first = memory.read(0, 64);
  CHECK(first.finish == at_100_mhz(16));
  CHECK(first.latency == at_100_mhz(2));
  CHECK(memory.read(64, 65).finish == at_100_mhz(16 + 17));  // It waits for the port.
}

TEST_CASE("The beats in the slower part of an SRAM take longer", "[models][memory]") {
  Device waiting = sram_device("slower_part: {from: 1 KiB, wait_cycles: 4}");
  CHECK(waiting.read(1024 - 64, 64).busy == at_100_mhz(16));
  CHECK(waiting.read(1024, 64).busy == at_100_mhz(80));
  CHECK(waiting.write(1024 - 48, 64).busy == at_100_mhz(12 + 20));
  CHECK(sram_device("slower_part: {from: 1 KiB, clock: 80 MHz}").read(2048, 64).busy ==
        at_80_mhz(16));
  CHECK(sram_device("slower_part: {from: 1 KiB, clock: 400 MHz}").read(2048, 64).busy ==
        at_100_mhz(16));
}

TEST_CASE("Two bursts share SRAM only with two ports and different banks", "[models][memory]") {
  const auto second_ends = [](const std::string& keys, Address address) {
    Device memory = sram_device(keys);
    memory.read(0, 64);
    return memory.read(address, 64).finish;
  };
  CHECK(second_ends("banks: 2, interleave: 64, ports: 2", 64) == at_100_mhz(16));
  CHECK(second_ends("banks: 2, interleave: 64, ports: 2", 128) == at_100_mhz(32));
  CHECK(second_ends("banks: 2, interleave: 64, ports: 1", 64) == at_100_mhz(32));
  // Striped by word, the two walk the banks one behind the other.
  CHECK(second_ends("banks: 4, ports: 2", 128) == at_100_mhz(16));
}

TEST_CASE("Octal PSRAM frames", "[models][memory]") {
  Device psram{"part: aps6408l, clock: 80 MHz"};
  // Command 1 + address 2 + wait 9 or 4; two bytes a clock; 20 ns deselected is 2 clocks.
  CHECK(psram.read(0, 32).busy == at_80_mhz(12 + 16 + 2));
  CHECK(psram.write(0, 32).busy == at_80_mhz(7 + 16 + 2));
  CHECK(psram.read(1024 - 32, 32).busy == at_80_mhz(30));
  CHECK(psram.read(1024 - 30, 32).busy ==
        at_80_mhz(2 * 14 + 16));  // Two bytes are on the next page.
  // 4 us is 320 clocks, which leaves 308 for 616 bytes.
  CHECK(psram.read(0, 616).busy == at_80_mhz(14 + 308));
  CHECK(psram.read(0, 618).busy == at_80_mhz(2 * 14 + 309));
}

TEST_CASE("Quad PSRAM crosses pages only at a low clock", "[models][memory]") {
  Device slow{"part: aps6404l, clock: 80 MHz"};
  // Command 2 + address 6 + wait 6 or 0; two clocks a byte; 50 ns deselected is 4 clocks.
  CHECK(slow.read(1008, 32).busy == at_80_mhz(14 + 64 + 4));
  CHECK(slow.write(1008, 32).busy == at_80_mhz(8 + 64 + 4));
  CHECK(slow.read(0, 1024).busy == at_80_mhz(4 * 18 + 2048));  // 8 us holds 313 bytes.
  CHECK(Device{"part: aps6404l, clock: 100 MHz"}.read(1008, 32).busy ==
        at_100_mhz(2 * (14 + 5) + 64));
}

TEST_CASE("HyperRAM waits twice its latency, less the clock that overlaps", "[models][memory]") {
  CHECK(Device{"part: s27kl0642, clock: 100 MHz"}.read(1008, 32).busy ==
        at_100_mhz(2 + 14 + 16 + 1));
}

TEST_CASE("Serial flash frames", "[models][memory]") {
  CHECK(Device{"part: w25q128jv, clock: 80 MHz"}.read(0, 32).busy == at_80_mhz(20 + 64 + 1));
  CHECK(Device{"part: w25q128jv-dual, clock: 80 MHz"}.read(0, 32).busy == at_80_mhz(24 + 128 + 1));
  CHECK(Device{"part: mx25lm51245g, clock: 100 MHz"}.read(0, 32).busy == at_100_mhz(23 + 16 + 1));
}

TEST_CASE("Internal flash waits for each word that it has not latched", "[models][memory]") {
  Device flash{"part: internal-flash, clock: 100 MHz, width: 16, wait_states: 5"};
  CHECK(flash.read(0, 32).busy == at_100_mhz(2L * 6));
  CHECK(flash.read(72, 32).busy == at_100_mhz(3L * 6));
  CHECK(flash.read(104, 16).busy == at_100_mhz(6));  // Bytes 104 to 111 are latched.
}

TEST_CASE("DRAM pays for bytes, whole accesses and closed rows", "[models][memory]") {
  Device dram{
      "kind: dram, bandwidth: 1 GB/s, write_bandwidth: 500 MB/s, latency: 100 ns, row: 1K, banks: "
      "2, row_miss: 30 ns"};
  const Service first = dram.read(0, 64);
  CHECK(first.busy == nanoseconds(30 + 64));
  CHECK(first.latency == nanoseconds(100));
  CHECK(dram.read(64, 33).busy == nanoseconds(64));
  CHECK(dram.write(128, 64).busy == nanoseconds(128));
  CHECK(dram.read(1024, 2048).busy == nanoseconds(2 * 30 + 2048));
  CHECK(dram.read(0, 64).busy == nanoseconds(30 + 64));  // Rows 1 and 2 have closed row 0.
  CHECK(Device{"kind: dram, clock: 500 MHz, width: 4, row_miss: 0"}.read(0, 4000).busy ==
        nanoseconds(1000));
}

TEST_CASE("Many bursts at once take as long as they do one by one", "[models][memory][property]") {
  Dice dice{2};
  for (const char* keys :
       {"kind: sram, clock: 100 MHz", "part: aps6408l", "part: aps6404l, clock: 100 MHz",
        "part: s27kl0642, clock: 100 MHz", "part: w25q128jv",
        "part: internal-flash, clock: 100 MHz", "kind: dram, banks: 2, row: 256"}) {
    Device together{keys};
    Device apart{keys};
    for (int trial = 0; trial < 200; ++trial) {
      const Bursts all{dice.between(0, 9000), Bytes{dice.between(1, 5000)},
                       Bytes{4 << dice.between(0, 9)}, Direction::read, dice.between(1, 3)};
      const Stream stream{.pattern = {all.address, all.bytes}, .passes = all.passes};
      Duration one_by_one;
      for (BurstCursor cursor{stream, all.burst}; cursor.position() < cursor.total();) {
        one_by_one += apart.serve(cursor.next(1)).busy;
      }
      CAPTURE(keys, trial);
      REQUIRE(together.serve(all).busy == one_by_one);
    }
  }
}

TEST_CASE("A cache evicts the least recently used line, and writes it back if dirty",
          "[models][cache]") {
  CacheTags tags{
      {.size = Bytes{64}, .line = Bytes{16}, .ways = 2}};  // Lines 0, 32 and 64 share a set.
  CHECK_FALSE(tags.access(0, Direction::write).hit);
  CHECK_FALSE(tags.access(32, Direction::read).hit);
  CHECK_FALSE(tags.access(16, Direction::read).hit);
  CHECK(tags.access(0, Direction::read).hit);
  CHECK_FALSE(tags.access(64, Direction::read).victim.dirty);  // 32 goes, and is clean.
  const CacheTags::Way victim = tags.access(32, Direction::write).victim;
  CHECK((victim.line == 0 && victim.dirty));
  CHECK(tags.clean(0, 1000, false) == std::vector<Address>{32});
  CHECK(tags.access(32, Direction::read).hit);
  CHECK(tags.clean(40, 41, true).empty());
  CHECK_FALSE(tags.access(32, Direction::read).hit);
}

TEST_CASE("A frame that starts inside a word pays for all of it", "[models][memory]") {
  Device memory{"part: aps6408l, clock: 80 MHz"};
  CHECK(memory.read(0, 4).busy == at_80_mhz(12 + 2 + 2));
  CHECK(memory.read(1, 4).busy == at_80_mhz(12 + 3 + 2));
}

}  // namespace spillway::test
