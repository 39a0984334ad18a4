#include "tests/models/iss/instructions/generator.h"

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace spillway::iss::trials {
namespace {

constexpr std::uint32_t clrex = 0xf3bf8f2f;
constexpr std::uint32_t cpsie_f = 0xb661;
constexpr std::uint32_t mrs_r0_faultmask = 0xf3ef8013;
constexpr std::uint32_t semihosting_call = 0xbeab;

// MOVW and MOVT.
void set_register(std::vector<std::uint32_t>& encodings, std::uint32_t index, std::uint32_t value) {
  for (const std::uint32_t opcode : {0xf2400000, 0xf2c00000}) {
    encodings.push_back(opcode | (value & 0xf000) << 4 | (value & 0x800) << 15 |
                        (value & 0x700) << 4 | index << 8 | (value & 0xff));
    value >>= 16;
  }
}

std::string_view name_of(const thumb::Instruction& instruction) {
  return instruction.source->row.name;
}

bool stores_exclusively(const thumb::Instruction& instruction) {
  return name_of(instruction).starts_with("STREX") || name_of(instruction).starts_with("STLEX");
}

// A core may choose whether other writes of SP heed its limit.
bool must_check_limit(const thumb::Instruction& instruction) {
  const std::string_view name = name_of(instruction);
  const bool adjusts = name.starts_with("ADD") || name.starts_with("SUB");
  return instruction.usage.written_back == thumb::core_register(sp_index) ||
         (adjusts && instruction.op.n == sp_index) ||
         (name == "MOV" && instruction.usage.size == 2);
}

bool is_general(unsigned index) {
  return index < pc_index && index != sp_index;
}

}  // namespace

Generator::Generator(const Target& target, unsigned seed)
    : target_{target}, random_{target, seed}, window_{random_window()}, bench_{target, window_} {
  for (const thumb::Encoding& source : thumb::all_encodings()) {
    const thumb::Row& row = source.row;
    if (thumb::provides(target.features, source.needs) &&
        (row.run != nullptr || row.finish != nullptr)) {
      rows_.push_back(&source);
    }
    if (row.kind == InstructionClass::if_then) {
      it_rows_.push_back(&source);
    }
  }
}

Window Generator::random_window() {
  Window window{};
  for (std::uint32_t& word : window) {
    word = random_.one_in(4) ? random_.code_address() : random_.integer();
  }
  return window;
}

void Generator::randomise_fpu(Snapshot& start) {
  const bool doubles = target_.features.fpu == Fpu::fpv5_dp && random_.one_in(2);
  for (std::size_t index = 0; index < start.s.size(); index += 2) {
    std::uint64_t pair = random_.floating(doubles ? thumb::double_format : thumb::single_format);
    if (!doubles) {
      pair |= random_.floating(thumb::single_format) << 32;
    }
    if (random_.one_in(8)) {
      pair = random_.integer();
      pair |= random_.floating(thumb::half_format) * 0x10001 << 32;
    } else if (index > 0 && random_.one_in(6)) {
      // Neighbours and opposites cancel.
      pair = std::uint64_t{start.s[index - 1]} << 32 | start.s[index - 2];
      pair ^= random_.one_of<std::uint64_t>({0, 1, 1ULL << 31, 1ULL << 63});
    }
    start.s[index] = static_cast<std::uint32_t>(pair);
    start.s[index + 1] = static_cast<std::uint32_t>(pair >> 32);
  }
  // With the inexact flag alone, the host's arithmetic takes over.
  start.fpscr =
      random_.one_of({0U, thumb::fpscr_inexact, random_.bits() & 0xf7c00000,
                      random_.bits() & thumb::fpscr_modes, random_.bits() & thumb::fpscr_writable});
}

void Generator::begin(bool wakes) {
  trial_ = Trial{};
  Snapshot& start = trial_.start;
  for (std::uint32_t& value : start.r) {
    value = random_.integer();
  }
  randomise_fpu(start);
  start.r[sp_index] = target_.window() + 640 + 4 * random_.below(64);
  start.r[pc_index] = target_.slot();
  start.other_sp = target_.window() + 1536;
  start.xpsr = (random_.bits() & 0xf80f0000) | 1U << 24;
  start.primask = wakes || random_.one_in(4) ? 1 : 0;
  start.basepri = random_.one_in(2) ? random_.below(256) : 0;
  start.control = control_spsel | (random_.one_in(8) ? control_npriv : 0);
  if (target_.features.architecture == Architecture::v8m_main && random_.one_in(3)) {
    start.psplim = (start.r[sp_index] - 40 - random_.below(24)) & ~7U;
  }
  trial_.ccr = 0x200 | (random_.one_in(8) ? ccr_unalign_trp : 0);
  trial_.ccr |= random_.one_in(2) ? ccr_div_0_trp : 0;
  trial_.wakes = wakes ? 1 : 0;
  trial_.code.fill(udf);
  length_ = 0;
  ended_ = false;
}

void Generator::put(std::uint32_t encoding) {
  if (encoding > 0xffff) {
    trial_.code.at(length_++) = static_cast<std::uint16_t>(encoding >> 16);
  }
  trial_.code.at(length_++) = static_cast<std::uint16_t>(encoding);
}

Trial Generator::alone(std::uint32_t encoding) {
  begin(false);
  put(encoding);
  return trial_;
}

std::uint32_t Generator::any_encoding_of(const thumb::Encoding& row) {
  return (random_.skewed_bits() & ~(row.mask | row.should_mask)) | row.bits | row.should_bits;
}

std::optional<thumb::Instruction> Generator::instance_of(const thumb::Encoding& row) {
  const State& state = bench_.core().state();
  for (int tries = 0; tries < 20; ++tries) {
    const thumb::Instruction instruction =
        thumb::decode(any_encoding_of(row), state.r[pc_index], state.it, target_.features);
    if (instruction.source == &row && instruction.verdict == thumb::Verdict::valid) {
      return instruction;
    }
  }
  return std::nullopt;
}

bool Generator::is_comparable(const thumb::Instruction& instruction) {
  const State& state = bench_.core().state();
  if (instruction.verdict != thumb::Verdict::valid || instruction.encoding == semihosting_call) {
    return false;
  }
  const std::string_view name = name_of(instruction);
  if (name == "MSR" && instruction.op.imm == 20) {
    // QEMU's Cortex-M33 runs in Secure state, where CONTROL has one more bit.
    return !thumb::bit(state.r[instruction.op.n], 3);
  }
  if (stores_exclusively(instruction)) {
    // Whether one that fails checks its alignment is up to the core.
    return state.it == 0 && state.r[instruction.op.n] % 4 == 0;
  }
  if (name == "BKPT") {
    return state.it == 0;
  }
  if (name.starts_with("LDREX") || name.starts_with("LDA")) {
    // This is UNPREDICTABLE, and QEMU chooses to refuse it.
    return instruction.op.d != sp_index;
  }
  if (name.starts_with("STL") || name == "TT") {
    return instruction.op.d != sp_index && state.it == 0;
  }
  return name != "WFI" || trial_.wakes != 0;
}

// The fault that ends the trial must be able to stack its frame, and must leave the FPU alone.
bool Generator::is_survivable() {
  const State& state = bench_.core().state();
  const std::uint32_t sp = state.r[sp_index];
  return !state.faultmask && (state.control & control_fpca) == 0 && sp >= target_.window() + 128 &&
         sp <= target_.window() + window_bytes && sp - frame_room >= state.stack_limit();
}

bool Generator::execute(std::uint32_t encoding) {
  Core& core = bench_.core();
  const State& state = core.state();
  const thumb::Instruction instruction =
      thumb::decode(encoding, state.r[pc_index], state.it, target_.features);
  if (ended_ || length_ + 8 > trial_.code.size() || !is_comparable(instruction)) {
    return false;
  }
  put(encoding);
  bench_.set_code(trial_.code);
  stop_ = core.run(core.cycles() + 1);
  using enum StopReason;
  if (stop_.reason == read_fault || stop_.reason == write_fault) {
    return false;
  }
  // QEMU 7.2 can lose the results of the instructions just before a division that traps.
  if ((stop_.reason == divide_by_zero && length_ > 2) ||
      (stop_.reason == stack_overflow && !must_check_limit(instruction))) {
    return false;
  }
  const bool faulted = stop_.is_fault() && stop_.reason != invalid_state;
  const std::uint32_t pc = state.r[pc_index];
  const bool branched = !faulted && pc != target_.slot() + 2 * length_;
  ended_ = branched || stop_.is_fault() || stop_.reason == supervisor_call ||
           stop_.reason == breakpoint || stop_.reason == wait_for_interrupt;
  const bool meets_trap =
      pc >= target_.traps_begin() && pc < target_.traps_end() && pc - target_.slot() >= 2 * length_;
  // Nothing can be fetched from the 16 MiB below the code, nor from where two UDFs point.
  const bool meets_nothing = target_.code - 1 - pc < 0x1000000 || pc >> 24 == udf >> 8;
  if (!state.thumb) {
    // QEMU looks at the alignment first, as if there were an ARM state.
    return meets_trap && pc % 4 == 0;
  }
  return !branched || meets_trap || meets_nothing;
}

// Adds all of them or none.
bool Generator::attempt(const Encodings& encodings) {
  State& state = bench_.core().state();
  const State old_state = state;
  const Window old_window = bench_.window();
  const Code old_code = trial_.code;
  const std::uint32_t old_length = length_;
  stop_ = Stop{};
  bool works = true;
  for (const std::uint32_t encoding : encodings) {
    works = works && execute(encoding);
  }
  if (works && state.faultmask) {
    works = execute(mrs_r0_faultmask) && execute(cpsie_f);
  }
  if (works && is_survivable()) {
    return true;
  }
  state = old_state;
  bench_.window() = old_window;
  trial_.code = old_code;
  length_ = old_length;
  ended_ = false;
  return false;
}

// The instruction, with any that must go round it.
Generator::Encodings Generator::in_context(const thumb::Instruction& instruction) {
  const thumb::Op& op = instruction.op;
  const std::uint32_t encoding = instruction.encoding;
  if (name_of(instruction) == "TT") {
    // The other bits describe the machine's TrustZone, so AND keeps only those of the MPU.
    return {encoding, 0xf4002070 | std::uint32_t{op.d} << 16 | std::uint32_t{op.d} << 8};
  }
  if (!stores_exclusively(instruction)) {
    return {encoding};
  }
  const char size = name_of(instruction).back();
  const std::uint32_t opcode = size == 'B'   ? 0xe8d00f4f
                               : size == 'H' ? 0xe8d00f5f
                                             : 0xe8500f00 | op.imm / 4;
  const std::uint32_t load = opcode | std::uint32_t{op.n} << 16 | std::uint32_t{op.d} << 12;
  return random_.one_in(4) ? Encodings{load, clrex, encoding} : Encodings{load, encoding};
}

// Random registers seldom hold a useful address, so later tries set them first.
bool Generator::add(const thumb::Encoding& row) {
  const std::optional<thumb::Instruction> instruction = instance_of(row);
  if (!instruction) {
    return false;
  }
  const State& state = bench_.core().state();
  const thumb::Op& op = instruction->op;
  const Encodings core = in_context(*instruction);
  const auto attempt_with = [&](std::uint32_t n, std::uint32_t m) {
    Encodings encodings;
    for (const auto& [index, value] : {std::pair{op.m, m}, {op.n, n}}) {
      if (is_general(index) && value != state.r[index]) {
        set_register(encodings, index, value);
      }
    }
    encodings.insert(encodings.end(), core.begin(), core.end());
    return attempt(encodings);
  };
  const bool conditional = state.it != 0;
  bool added = attempt(core);
  if (!added && !conditional) {
    const std::uint32_t n = random_.one_of({random_.data_address(), random_.below(8)});
    const std::uint32_t m = random_.one_of({random_.below(512), random_.code_address()});
    added = attempt_with(n, m);
    if (!added &&
        (stop_.reason == StopReason::read_fault || stop_.reason == StopReason::write_fault)) {
      added = attempt_with(n + random_.data_address() - stop_.value, m);
    }
  }
  const bool completed = !stop_.is_fault() || stop_.reason == StopReason::invalid_state;
  runs_[&row] += added && !conditional && completed ? 1 : 0;
  return added;
}

Trial Generator::sequence_from(const thumb::Encoding& first) {
  begin(std::string_view{first.row.name} == "WFI");
  bench_.begin(trial_);
  if (random_.one_in(2)) {
    // A 32-bit instruction may start at either half of a word, which matters to those that use PC.
    attempt({0xbf00});
  }
  for (int tries = 0; tries < 30 && !add(first); ++tries) {
  }
  for (std::uint32_t more = random_.below(12); more > 0 && !ended_ && trial_.wakes == 0; --more) {
    // Repeating the first row gives it new operands, and puts it within IT blocks.
    const auto& choices = random_.one_in(8) ? it_rows_ : rows_;
    add(random_.one_in(3) ? first : *choices[random_.below(choices.size())]);
  }
  return trial_;
}

}  // namespace spillway::iss::trials
