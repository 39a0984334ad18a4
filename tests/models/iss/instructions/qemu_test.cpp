// Holds the interpreter to QEMU. For a longer search, set SPILLWAY_SEEDS to a range such as 1:50.
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "models/iss/decode/decoder.h"
#include "tests/fixtures/catch.h"
#include "tests/models/iss/instructions/generator.h"
#include "tests/models/iss/instructions/trial.h"

namespace spillway::iss::trials {
namespace {

constexpr std::array<Target, 3> targets{{
    {"mps2-an386", "cortex-m4", {Architecture::v7em, true, Fpu::fpv4_sp}, 0, 0x20000000},
    {"mps2-an500", "cortex-m7", {Architecture::v7em, true, Fpu::fpv5_dp}, 0, 0x20000000},
    {"mps2-an505",
     "cortex-m33",
     {Architecture::v8m_main, true, Fpu::fpv5_sp},
     0x10000000,
     0x38000000},
}};

template <class Action>
void for_each_target_and_seed(const Action& action) {
  unsigned first = 0;
  unsigned end = 1;
  if (const char* range = std::getenv("SPILLWAY_SEEDS")) {
    REQUIRE(std::sscanf(range, "%u:%u", &first, &end) == 2);
  }
  for (unsigned seed = first; seed < end; ++seed) {
    for (unsigned index = 0; index < targets.size(); ++index) {
      CAPTURE(seed, targets[index].cpu);
      Generator generator{targets[index], 3 * seed + index};
      action(targets[index], generator);
    }
  }
}

void check_against_qemu(const Target& target, Generator& generator,
                        const std::vector<Trial>& trials) {
  const std::vector<Snapshot> theirs = run_in_qemu(target, generator.window(), trials);
  REQUIRE(theirs.size() == trials.size());
  int wrong = 0;
  for (std::size_t index = 0; index < trials.size(); ++index) {
    const auto slice = generator.random().one_of<Cycle>({1, 2, 3, 1000, 1000, 1001});
    const Snapshot ours = generator.bench().run(trials[index], slice);
    if (ours != theirs[index] && ++wrong <= 10) {
      FAIL_CHECK(difference(target, trials[index], ours, theirs[index]));
    }
  }
  CHECK(wrong == 0);
}

// No M-profile core has these, yet QEMU 7.2 runs them.
bool qemu_is_lax(std::uint32_t encoding) {
  const bool is_setend = (encoding & ~8U) == 0xb650;
  const bool is_semihosting_halt = encoding == 0xbabc;
  const bool is_vmrs_or_vmsr_but_for_bit_28 = (encoding & 0xffef0fff) == 0xfee10a10;
  const bool is_exclusive_pair = (encoding & 0xffe00070) == 0xe8c00070;
  const bool is_subs_pc_lr = (encoding & 0xffffff00) == 0xf3de8f00;
  return is_setend || is_subs_pc_lr || is_exclusive_pair || is_semihosting_halt ||
         is_vmrs_or_vmsr_but_for_bit_28;
}

// The other refusals name an instruction that QEMU may have, or that it is free to run.
bool qemu_must_refuse(std::uint32_t encoding, const Target& target) {
  const bool is_wide = encoding > 0xffff;
  if (thumb::begins_wide_instruction(is_wide ? encoding >> 16 : encoding) != is_wide ||
      qemu_is_lax(encoding)) {
    return false;
  }
  const thumb::Instruction instruction = thumb::decode(encoding, target.slot(), 0, target.features);
  // It is also free to ignore a special register that the core lacks.
  const bool names_register = instruction.source != nullptr &&
                              instruction.source->needs == thumb::Needs::base &&
                              instruction.usage.kind == InstructionClass::system;
  return instruction.verdict == thumb::Verdict::undefined ||
         (instruction.verdict == thumb::Verdict::lacking && !names_register);
}

TEST_CASE("Random sequences of every encoding end as they do in QEMU", "[iss][slow]") {
  for_each_target_and_seed([](const Target& target, Generator& generator) {
    std::vector<Trial> trials;
    for (const thumb::Encoding* row : generator.rows()) {
      // Floating point has the most edge cases.
      for (int count = row->needs >= thumb::Needs::fpu ? 100 : 30; count > 0; --count) {
        trials.push_back(generator.sequence_from(*row));
      }
    }
    for (const thumb::Encoding* row : generator.rows()) {
      CAPTURE(row->row.name, row->row.pattern);
      CHECK(generator.runs_of(row) >= 10);
    }
    check_against_qemu(target, generator, trials);
  });
}

TEST_CASE("What is undefined or lacking on a core is so in QEMU too", "[iss][slow]") {
  for_each_target_and_seed([](const Target& target, Generator& generator) {
    std::vector<Trial> trials;
    const auto consider = [&](std::uint32_t encoding) {
      if (qemu_must_refuse(encoding, target)) {
        trials.push_back(generator.alone(encoding));
      }
    };
    for (std::uint32_t encoding = 0; encoding <= 0xffff; ++encoding) {
      consider(encoding);
    }
    for (int count = 0; count < 10000; ++count) {
      consider(generator.random().skewed_bits() | 0xe0000000);
    }
    // A forgotten encoding would most likely lie next to one that we have.
    for (const thumb::Encoding& row : thumb::all_encodings()) {
      for (unsigned flipped = 0; row.size == 4 && flipped < 40; ++flipped) {
        consider(generator.any_encoding_of(row) ^ (flipped < 29 ? 1U << flipped : 0));
      }
    }
    CHECK(trials.size() > 3000);
    check_against_qemu(target, generator, trials);
  });
}

}  // namespace
}  // namespace spillway::iss::trials
