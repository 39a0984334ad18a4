// A row of the tables of encodings, and the instruction that decoding makes of one.
//
// A row's pattern has a character for each bit, from the top. The first row that matches wins.
//   0 1     must be so
//   - +     should be 0 or 1, and the instruction is UNPREDICTABLE otherwise
//   .       is ignored, or is read by the row's own function
//   d       the register that is written
//   n m     registers that are read
//   x       a register that is both Rd and Rn
//   a       the register that a product is added to
//   l h     RdLo and RdHi
//   t u     Rt and Rt2, which a load writes and a store reads
//   i k v   the op's `imm`, `shift` and `variant`
// Other letters are fields for the row's own function. A lettered register may not be the PC, so
// the forms that use the PC have rows of their own. Where the manual forbids SP we allow it, as
// cores do.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "models/iss/core/state.h"
#include "models/iss/design/cycle_table.h"
#include "models/iss/execute/op.h"

namespace spillway::iss::thumb {

// A bit for each of the core's 16 registers, and then for each of the FPU's 32.
using RegisterSet = std::uint64_t;

constexpr RegisterSet core_register(unsigned index) {
  return index < 16 ? 1ULL << index : 0;
}

constexpr RegisterSet fp_registers(unsigned first, unsigned count) {
  return ((1ULL << count) - 1) << (16 + first);
}

// What the pipeline needs to know of an instruction.
struct Usage {
  InstructionClass kind = InstructionClass::alu;
  unsigned size = 0;
  // The words that it moves, beyond those that its class's price covers.
  int words = 0;
  RegisterSet reads = 0;
  RegisterSet addends = 0;
  // These are among `reads`.
  RegisterSet addresses = 0;
  RegisterSet writes = 0;
  RegisterSet written_back = 0;
};

// What a core must have. No core has what is `unmodelled`, and such a row's name says what it is.
enum class Needs : std::uint8_t { base, dsp, v8m, fpu, fpv5, double_precision, unmodelled };

enum class Verdict : std::uint8_t { valid, unpredictable, lacking, unmodelled, undefined };

struct Instruction;

struct Row {
  const char* name = nullptr;
  const char* pattern = nullptr;
  InstructionClass kind = InstructionClass::alu;
  Handler run = nullptr;
  // It does what the letters alone cannot.
  void (*finish)(Instruction&) = nullptr;
};

struct Encoding {
  // A 16-bit instruction's top half is zero.
  std::uint32_t mask = 0;
  std::uint32_t bits = 0;
  std::uint32_t should_mask = 0;
  std::uint32_t should_bits = 0;
  unsigned size = 0;
  Needs needs = Needs::base;
  Row row;
};

struct EncodingTable {
  std::vector<Encoding> encodings;

  void add(Needs needs, std::initializer_list<Row> rows);
};

struct Instruction {
  std::uint32_t encoding = 0;
  std::uint32_t address = 0;
  std::uint8_t it = 0;
  const Encoding* source = nullptr;
  Needs needs = Needs::base;
  Verdict verdict = Verdict::valid;

  Op op;
  Usage usage;
  // What a write-back adds to Rn.
  std::uint32_t base_step = 0;
  // The state that an IT instruction sets.
  std::uint8_t next_it = 0;
  bool branches = false;
  bool loads_pc = false;
  // It runs even if an IT block's condition fails.
  bool unconditional = false;

  // The bits that the pattern marks with a letter, joined.
  std::uint32_t field(char letter) const;
  bool flag(char letter) const { return field(letter) != 0; }

  bool in_it_block() const { return it != 0; }
  bool uses_fpu() const { return needs >= Needs::fpu; }
  std::uint32_t pc() const { return address + 4; }
  std::uint32_t aligned_pc() const { return pc() & ~3U; }

  void refuse_if(bool condition, Verdict reason) {
    verdict = condition && reason > verdict ? reason : verdict;
  }
  void unpredictable_if(bool condition) { refuse_if(condition, Verdict::unpredictable); }
  void undefined_if(bool condition) { refuse_if(condition, Verdict::undefined); }

  std::uint8_t read(std::uint32_t index) {
    unpredictable_if(index == pc_index);
    usage.reads |= core_register(index);
    return static_cast<std::uint8_t>(index);
  }

  std::uint8_t written(std::uint32_t index) {
    unpredictable_if(index == pc_index);
    usage.writes |= core_register(index);
    return static_cast<std::uint8_t>(index);
  }

  void use_base(std::uint32_t index) {
    op.n = read(index);
    usage.addresses |= core_register(index);
  }

  void write_back(std::uint32_t step) {
    usage.written_back = core_register(op.n);
    base_step = step;
  }

  // Within an IT block, only the last instruction may branch.
  void mark_branch() {
    branches = true;
    unpredictable_if((it & 7) != 0);
  }
};

// Each group of encodings has a file.
void add_unmodelled_encodings(EncodingTable& table);
void add_control_encodings(EncodingTable& table);
void add_transfer_encodings(EncodingTable& table);
void add_data_encodings(EncodingTable& table);
void add_dsp_encodings(EncodingTable& table);
void add_multiply_encodings(EncodingTable& table);
void add_floating_encodings(EncodingTable& table);
void add_coprocessor_encodings(EncodingTable& table);

}  // namespace spillway::iss::thumb
