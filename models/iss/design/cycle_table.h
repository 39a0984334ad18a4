// What instructions cost on one core, when memory has no wait states. The defaults are one cycle
// for each instruction, and a core's part file has the real figures.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace spillway::iss {

enum class InstructionClass : std::uint8_t {
  alu,                  // Moves, sums, logic, shifts, comparisons, extensions and bit fields.
  alu_shifted,          // Sums and logic whose second operand is a shifted register.
  simd,                 // Parallel and saturating sums, packing, SEL, and extensions that add.
  multiply,             // MUL.
  multiply_accumulate,  // MLA and MLS.
  multiply_long,        // SMULL, UMLAL, SMLALD and the others with 64-bit results.
  multiply_dsp,         // SMLAD, SMULBB, SMMLA, USAD8 and their kin.
  divide,               // The least that one takes; see `divide_bits_per_cycle`.
  load,
  store,           // With an immediate offset.
  store_indexed,   // With a register offset.
  load_pair,       // LDRD.
  store_pair,      // STRD.
  load_multiple,   // Also POP and VLDM. The words come on top; see `words_per_cycle`.
  store_multiple,  // Also PUSH and VSTM, likewise.
  branch,          // Not taken. A taken one adds a refill.
  table_branch,    // TBB and TBH, before the refill.
  if_then,         // Unless it folds.
  hint,            // NOP, PLD, WFI and the like.
  barrier,         // DMB, DSB and ISB. ISB adds a refill.
  system,          // MRS, MSR, CPS, SVC, BKPT and TT.
  fp_move,         // VMOV of one word, VABS, VNEG, VSEL, VCMP, VMRS and VMSR.
  fp_move_pair,    // VMOV of two core registers.
  fp_add,          // Also VMAXNM and VMINNM.
  fp_multiply,
  fp_multiply_accumulate,  // The chained VMLA and its kin.
  fp_fused,                // VFMA and its kin.
  fp_convert,              // VCVT and VRINT.
  fp_divide,
  fp_square_root,
  fp_load,             // VLDR. A double adds its second word.
  fp_store,            // VSTR, likewise.
  fp_double,           // Sums and conversions in double precision.
  fp_double_multiply,  // Products in double precision, with or without a sum.
  fp_double_divide,    // Also the square root.
};

// The names that part files use, in the same order.
constexpr auto instruction_class_names = std::to_array<std::string_view>({"alu",
                                                                          "alu_shifted",
                                                                          "simd",
                                                                          "multiply",
                                                                          "multiply_accumulate",
                                                                          "multiply_long",
                                                                          "multiply_dsp",
                                                                          "divide",
                                                                          "load",
                                                                          "store",
                                                                          "store_indexed",
                                                                          "load_pair",
                                                                          "store_pair",
                                                                          "load_multiple",
                                                                          "store_multiple",
                                                                          "branch",
                                                                          "table_branch",
                                                                          "if_then",
                                                                          "hint",
                                                                          "barrier",
                                                                          "system",
                                                                          "fp_move",
                                                                          "fp_move_pair",
                                                                          "fp_add",
                                                                          "fp_multiply",
                                                                          "fp_multiply_accumulate",
                                                                          "fp_fused",
                                                                          "fp_convert",
                                                                          "fp_divide",
                                                                          "fp_square_root",
                                                                          "fp_load",
                                                                          "fp_store",
                                                                          "fp_double",
                                                                          "fp_double_multiply",
                                                                          "fp_double_divide"});

struct Price {
  // Until the next instruction can start, if it does not need the result.
  int cycles = 1;
  // How much longer an instruction that needs the result must wait. A product or a loaded value
  // that the next multiplication only adds to does not wait, nor does an integer that is stored.
  int result_delay = 0;
};

enum class DualIssue : std::uint8_t {
  none,
  // As on the Cortex-M33: a 16-bit hint starts together with a 16-bit instruction before it. So
  // does a 16-bit branch, but not after an `alu` instruction, which is taken to set its flags.
  limited,
  // As on the Cortex-M7: two independent neighbours of one cycle each start together, unless both
  // multiply, both store, both are `simd` or `alu_shifted`, or both are floating-point arithmetic.
  full,
};

struct CycleTable {
  std::array<Price, instruction_class_names.size()> prices{};

  // What a taken branch adds, if the instruction holds its target.
  int refill = 0;
  // The same if the target comes from a register, and if it comes from memory.
  int refill_indirect = 0;
  int refill_loaded = 0;
  // What a taken branch adds if its target is a 32-bit instruction that straddles two words.
  int refill_unaligned = 0;
  // If this is not 0, a conditional branch is predicted to go as it last went twice running, and
  // costs this much more when it does not.
  int mispredict = 0;

  // What a single load or store saves directly after a single load, unless its address needs that
  // load's result. It still takes a cycle.
  int pipelined_saving = 0;
  // What a load or store adds if the instruction just before it computed its address.
  int address_delay = 0;
  // What each further bus access of an unaligned load or store adds.
  int unaligned = 0;
  // A list of N words adds N divided by this, rounded up.
  int words_per_cycle = 1;

  // A division adds a cycle for each so many bits of its quotient, or nothing if this is 0.
  int divide_bits_per_cycle = 0;
  // The most that a division takes in all.
  int divide_most = 1;

  // IT costs nothing after a 16-bit instruction.
  bool folds_it = false;
  DualIssue dual_issue = DualIssue::none;

  // From an exception's request to its handler's first instruction, from the handler's return to
  // the next instruction, and from one handler straight to the next.
  int exception_entry = 0;
  int exception_return = 0;
  int tail_chain = 0;

  Price& operator[](InstructionClass kind) { return prices[static_cast<std::size_t>(kind)]; }
  const Price& operator[](InstructionClass kind) const {
    return prices[static_cast<std::size_t>(kind)];
  }
};

}  // namespace spillway::iss
