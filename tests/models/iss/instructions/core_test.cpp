// What QEMU cannot judge: cycles, the port, slices, profiles and the words of refusals.
#include "models/iss/core/core.h"

#include <array>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <tuple>
#include <vector>

#include "models/iss/core/flat_port.h"
#include "tests/fixtures/catch.h"

namespace spillway::iss::trials {
namespace {

using Listing = std::initializer_list<std::uint32_t>;
using Class = InstructionClass;

constexpr Features m33_features{Architecture::v8m_main, true, Fpu::fpv5_sp};

CycleTable m4_like() {
  CycleTable table;
  table[Class::load].cycles = table[Class::store_indexed].cycles = table[Class::divide].cycles = 2;
  table[Class::fp_add].result_delay = 1;
  table.refill = table.refill_indirect = table.refill_loaded = 2;
  table.pipelined_saving = table.unaligned = table.refill_unaligned = 1;
  table.divide_bits_per_cycle = 3;
  table.divide_most = 12;
  table.folds_it = true;
  return table;
}

// One memory of 4 KiB, with a listing at its start and BKPT after that. r0 points at its middle.
struct Rig : FlatPort, CallObserver {
  using Stall = std::tuple<Access, std::uint32_t, unsigned, Cycle>;
  using Call = std::tuple<Transfer, std::uint32_t, std::uint32_t, Cycle>;

  std::array<std::uint8_t, 4096> bytes{};
  Bank bank;
  std::vector<Stall> stalls;
  std::vector<Call> calls;
  Core core;
  State& state = core.state();

  explicit Rig(Listing listing, const CycleTable& table = m4_like(), Features features = Features{},
               std::uint32_t fetch_unit = 0)
      : core{features, table, *this} {
    core.map(0, {bytes.data(), {0, 4096}, {0, 4096}, &bank, fetch_unit});
    core.set_observer(this);
    std::size_t at = 0;
    const auto put = [&](std::uint32_t half) {
      bytes[at++] = static_cast<std::uint8_t>(half);
      bytes[at++] = static_cast<std::uint8_t>(half >> 8);
    };
    for (const std::uint32_t encoding : listing) {
      if (encoding > 0xffff) {
        put(encoding >> 16);
      }
      put(encoding);
    }
    put(0xbe00);
    state.r[0] = 2048;
    state.r[sp_index] = 4096;
    state.cpacr = 15 << 20;
  }

  std::uint32_t stall(Access access, std::uint32_t address, unsigned size, Cycle now) override {
    stalls.emplace_back(access, address, size, now);
    return 10;
  }

  void transferred(Transfer kind, std::uint32_t from, std::uint32_t to, Cycle now) override {
    calls.emplace_back(kind, from, to, now);
  }

  // It leaves out the BKPT.
  Cycle cycles(Cycle slice = 1000) {
    Stop stop;
    while (stop.reason == StopReason::slice_ended && core.cycles() < 1000) {
      stop = core.run(core.cycles() + slice);
    }
    REQUIRE(stop.reason == StopReason::breakpoint);
    return core.cycles() - 1;
  }
};

constexpr std::uint32_t ldr_r1_r0 = 0x6801;
constexpr std::uint32_t ldr_r2_r0 = 0x6802;
constexpr std::uint32_t ldr_r2_r1 = 0x680a;
constexpr std::uint32_t str_r1_r0 = 0x6001;
constexpr std::uint32_t adds_r1_1 = 0x3101;
constexpr std::uint32_t adds_r2_1 = 0x3201;
constexpr std::uint32_t movs_r3_3 = 0x2303;
constexpr std::uint32_t subs_r3_1 = 0x3b01;

TEST_CASE("Loads overlap unless one gives the next its address", "[iss]") {
  CHECK(Rig{{ldr_r1_r0, ldr_r2_r0, ldr_r1_r0}}.cycles() == 2 + 1 + 1);
  CHECK(Rig{{ldr_r1_r0, ldr_r2_r1}}.cycles() == 2 + 2);
  CHECK(Rig{{ldr_r1_r0, adds_r2_1, ldr_r2_r0}}.cycles() == 2 + 1 + 2);
  // PUSH and POP of four registers.
  CHECK(Rig{{0xb40f, 0xbc0f}}.cycles() == 5 + 5);
  // LDR r1, [r0, #2] is two accesses, and LDR r1, [r0, #1] is three.
  CHECK(Rig{Listing{0xf8d01002}}.cycles() == 3);
  CHECK(Rig{Listing{0xf8d01001}}.cycles() == 4);
}

TEST_CASE("Branches refill, IT folds, and a division ends early", "[iss]") {
  // Three turns of SUBS and BNE, of which two are taken.
  CHECK(Rig{{movs_r3_3, subs_r3_1, 0xd1fd}}.cycles() == 1 + 3 * 2 + 2 * 2);
  // B to a MOVW that straddles two words.
  CHECK(Rig{{0xe001, 0xbf00, 0xbf00, 0xf2400100}}.cycles() == 3 + 1 + 1);
  // IT EQ is free, and the load that it skips takes one cycle.
  CHECK(Rig{{movs_r3_3, 0xbf08, ldr_r1_r0}}.cycles() == 1 + 0 + 1);
  // UDIV r1, r0, r3: 2048 has ten more bits than 3, so that the quotient may have 11.
  CHECK(Rig{{movs_r3_3, 0xfbb0f1f3}}.cycles() == 1 + 2 + 4);
  CHECK(Rig{{movs_r3_3, 0xfbb3f1f0}}.cycles() == 1 + 2);
  // VADD s0, s1, s2, and then VADD s3, s0, s0 or VADD s3, s1, s1.
  CHECK(Rig{{0xee300a81, 0xee701a00}}.cycles() == 3);
  CHECK(Rig{{0xee300a81, 0xee701aa0}}.cycles() == 2);
}

TEST_CASE("A load's user waits, and independent neighbours issue together", "[iss]") {
  CycleTable table;
  table[Class::load].result_delay = 1;
  CHECK(Rig{{ldr_r1_r0, adds_r1_1}, table}.cycles() == 3);
  CHECK(Rig{{ldr_r1_r0, adds_r2_1, adds_r1_1}, table}.cycles() == 3);
  table.dual_issue = DualIssue::limited;
  // Only the NOP pairs.
  CHECK(Rig{{adds_r1_1, 0xbf00, adds_r1_1, adds_r2_1}, table}.cycles() == 3);
  CHECK(Rig{{adds_r2_1, str_r1_r0}, table}.cycles() == 2);
  table.dual_issue = DualIssue::full;
  CHECK(Rig{{adds_r2_1, str_r1_r0}, table}.cycles() == 1);
  CHECK(Rig{{adds_r1_1, adds_r1_1}, table}.cycles() == 2);
  CHECK(Rig{{str_r1_r0, str_r1_r0}, table}.cycles() == 2);
}

TEST_CASE("A free bank only counts, a busy one is asked, and slices change neither", "[iss]") {
  const Cycle slice = GENERATE(1, 2, 1000);
  Rig rig{{ldr_r1_r0, ldr_r2_r0, str_r1_r0, adds_r1_1, adds_r1_1}, m4_like(), Features{}, 8};
  SECTION("free") {
    rig.bank[Access::read].wait = 3;
    rig.bank[Access::fetch].wait = 5;
    CHECK(rig.cycles(slice) == 6 + 2 * 3 + 2 * 5);
    CHECK(rig.bank[Access::read].bytes == 8);
    CHECK(rig.bank[Access::write].count == 1);
    CHECK(rig.bank[Access::fetch].count == 2);
    CHECK(rig.stalls.empty());
  }
  SECTION("busy") {
    rig.bank[Access::read].free = rig.bank[Access::fetch].free = false;
    CHECK(rig.cycles(slice) == 6 + 4 * 10);
    CHECK(rig.stalls == std::vector<Rig::Stall>{{Access::fetch, 0, 8, 0},
                                                {Access::read, 2048, 4, 10},
                                                {Access::read, 2048, 4, 22},
                                                {Access::fetch, 8, 8, 35}});
  }
  CHECK(rig.core.instructions() == 6);
  const std::vector<BlockProfile> profile = rig.core.profile();
  REQUIRE(profile.size() == 1);
  CHECK(profile[0].cycles == rig.core.cycles());
  CHECK(profile[0].stalls == rig.core.stalls());
}

TEST_CASE("Code that is written over is decoded again", "[iss]") {
  // STRH r1, [r2] turns the very next instruction from MOVS r3, #3 into MOVS r3, #7.
  Rig rig{{0x8011, movs_r3_3}};
  rig.state.r[1] = 0x2307;
  rig.state.r[2] = 2;
  rig.cycles();
  CHECK(rig.state.r[3] == 7);

  rig.bytes[2] = 9;
  rig.core.forget_code(2, 1);
  rig.state.r[pc_index] = 2;
  rig.cycles();
  CHECK(rig.state.r[3] == 9);
}

TEST_CASE("Calls, returns and the lowest stack pointer are reported", "[iss]") {
  // BL to 6; BKPT; PUSH {r4, lr}; SUB sp, #16; ADD sp, #16; POP {r4, pc}.
  Rig rig{{0xf000f801, 0xbe00, 0xb510, 0xb084, 0xb004, 0xbd10}};
  CHECK(rig.cycles() == 3 + 3 + 1 + 1 + 5);
  CHECK(rig.calls == std::vector<Rig::Call>{{Transfer::call, 0, 6, 3}, {Transfer::ret, 12, 4, 13}});
  CHECK(rig.core.lowest_sp(false) == 4096 - 24);
}

TEST_CASE("A fault leaves its instruction ready to be tried again", "[iss]") {
  // LDM r0, {r0, r1} runs off the end of memory.
  Rig rig{{adds_r2_1, 0xc803}};
  rig.state.r[0] = 4092;
  const Stop stop = rig.core.run(100);
  CHECK(stop.reason == StopReason::read_fault);
  CHECK(stop.address == 2);
  CHECK(stop.value == 4096);
  CHECK(rig.state.r[0] == 4092);
  CHECK(rig.state.r[pc_index] == 2);
  CHECK(rig.core.instructions() == 1);
}

TEST_CASE("What we cannot run is refused by name", "[iss]") {
  const auto refusal = [](std::uint32_t encoding, Features features = m33_features) {
    return Rig{Listing{encoding}, CycleTable{}, features}.core.run(100).what;
  };
  CHECK_HAS(refusal(0xef220844), "0xef220844 is a Helium (MVE) instruction");  // VADD.I32
  CHECK_HAS(refusal(0xed901f00), "Helium");                                    // VLDRW
  CHECK_HAS(refusal(0xea50010f), "Helium");                                    // LSLL
  CHECK_HAS(refusal(0xf040e001), "low-overhead loop");                         // DLS
  CHECK_HAS(refusal(0xe97fe97f), "TrustZone's SG");
  CHECK_HAS(refusal(0xf3ef8088), "TrustZone");      // MRS r0, MSP_NS
  CHECK_HAS(refusal(0xee000010), "a coprocessor");  // MCR p0
  CHECK_HAS(refusal(0xf000e800), "ARM state");
  CHECK_HAS(refusal(0xee300b00), "VADD, which needs a double-precision");
  CHECK_HAS(refusal(0xe8d00faf, Features{}), "LDA, which needs ARMv8-M");
  CHECK_HAS(refusal(0xfe000a00, Features{}), "VSEL, which needs an FPv5");
  CHECK_HAS(refusal(0xfb200000, {Architecture::v8m_main, false}), "SMLAD, which needs the DSP");
  CHECK_HAS(refusal(0xfb00ff00), "MUL that Arm leaves UNPREDICTABLE");
}

}  // namespace
}  // namespace spillway::iss::trials
