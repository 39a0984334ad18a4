// The form in which instructions are kept once they have been decoded.
#pragma once

#include <cstdint>

namespace spillway::iss {
struct Cpu;
}  // namespace spillway::iss

namespace spillway::iss::thumb {

// Registers beyond the architecture's. With them MOV is an ORR, and CMP is a SUBS.
constexpr std::uint8_t zero_register = 16;
constexpr std::uint8_t spare_register = 17;

struct Op;

// It does its own work and that of the ops after it, and returns the op at which they left off.
using Handler = const Op* (*)(Cpu&, const Op*);

// An instruction is one op, and sometimes others round it, such as a test of its condition.
enum class Role : std::uint8_t { begins_instruction, continues_instruction, ends_block };

struct Op {
  Handler run = nullptr;
  std::uint32_t imm = 0;
  // The registers have the letters of Arm's manual. A load or a store keeps Rt in `d`, and Rt2 in
  // `a`. A long multiplication keeps RdLo in `d`, and RdHi in `a`.
  std::uint8_t d = spare_register;
  std::uint8_t n = zero_register;
  std::uint8_t m = zero_register;
  std::uint8_t a = zero_register;
  std::uint8_t shift = 0;
  // Each operation says what it keeps here.
  std::uint8_t variant = 0;
  // A floating-point operand is a double.
  bool wide = false;
  // A conditional branch's two-bit counter.
  mutable std::uint8_t history = 1;

  // The rest describes the moment before the instruction, so that a block can be left at any op.
  std::uint32_t address = 0;
  // The cycles and instructions since the block began, but for cycles that depend on values.
  std::uint32_t start = 0;
  std::uint8_t index = 0;
  std::uint8_t it = 0;
  Role role = Role::continues_instruction;
};

// Makes a handler of an operation. Each handler jumps straight to the next, which the host predicts
// far better than one shared jump. Unoptimised, it recurses no deeper than a block is long.
template <void (*operation)(Cpu&, const Op&)>
const Op* step(Cpu& cpu, const Op* op) {
  operation(cpu, *op);
  return op[1].run(cpu, op + 1);
}

inline const Op* leave(Cpu& /*cpu*/, const Op* op) {
  return op;
}

constexpr bool bit(std::uint32_t value, unsigned position) {
  return (value >> position & 1) != 0;
}

constexpr std::int32_t sign_extend(std::uint32_t value, unsigned width) {
  return static_cast<std::int32_t>(value << (32 - width)) >> (32 - width);
}

}  // namespace spillway::iss::thumb
