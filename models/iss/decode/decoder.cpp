#include "models/iss/decode/decoder.h"

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "support/error.h"

namespace spillway::iss::thumb {
namespace {

EncodingTable make_table() {
  EncodingTable table;
  add_unmodelled_encodings(table);
  add_control_encodings(table);
  add_transfer_encodings(table);
  add_dsp_encodings(table);
  add_data_encodings(table);
  add_multiply_encodings(table);
  add_floating_encodings(table);
  add_coprocessor_encodings(table);
  return table;
}

bool is_load(InstructionClass kind) {
  using enum InstructionClass;
  return kind == load || kind == load_pair || kind == load_multiple || kind == fp_load ||
         kind == table_branch;
}

bool is_store(InstructionClass kind) {
  using enum InstructionClass;
  return kind == store || kind == store_indexed || kind == store_pair || kind == store_multiple ||
         kind == fp_store;
}

void apply_letter(Instruction& instruction, char letter) {
  Op& op = instruction.op;
  Usage& usage = instruction.usage;
  const std::uint32_t value = instruction.field(letter);
  switch (letter) {
    case 'x':
      op.n = instruction.read(value);
      [[fallthrough]];
    case 'd':
    case 'l':
      op.d = instruction.written(value);
      break;
    case 'h':
      op.a = instruction.written(value);
      instruction.unpredictable_if(value == instruction.field('l'));
      break;
    case 'n':
    case 'm':
      (letter == 'n' ? op.n : op.m) = instruction.read(value);
      usage.addresses |= is_load(usage.kind) || is_store(usage.kind) ? core_register(value) : 0;
      break;
    case 'a':
      instruction.unpredictable_if(value == pc_index);
      op.a = static_cast<std::uint8_t>(value);
      usage.addends = core_register(value);
      break;
    case 't':
    case 'u':
      (letter == 't' ? op.d : op.a) =
          is_load(usage.kind) ? instruction.written(value) : instruction.read(value);
      break;
    case 'i':
      op.imm = value;
      break;
    case 'k':
      op.shift = static_cast<std::uint8_t>(value);
      break;
    case 'v':
      op.variant = static_cast<std::uint8_t>(value);
      break;
    default:
      break;
  }
}

void apply_row(Instruction& instruction, const Encoding& source) {
  instruction.source = &source;
  instruction.needs = source.needs;
  instruction.usage.kind = source.row.kind;
  instruction.op.run = source.row.run;
  instruction.unpredictable_if((instruction.encoding & source.should_mask) != source.should_bits);
  char previous = ' ';
  for (const char letter : std::string_view{source.row.pattern}) {
    if (letter >= 'a' && letter != previous) {
      apply_letter(instruction, letter);
      previous = letter;
    }
  }
  if (source.row.finish != nullptr) {
    source.row.finish(instruction);
  }
}

std::string_view description_of(Needs needs) {
  switch (needs) {
    case Needs::dsp:
      return "the DSP extension";
    case Needs::v8m:
      return "ARMv8-M";
    case Needs::fpu:
      return "a floating-point unit";
    case Needs::fpv5:
      return "an FPv5 floating-point unit";
    default:
      return "a double-precision floating-point unit";
  }
}

}  // namespace

void EncodingTable::add(Needs needs, std::initializer_list<Row> rows) {
  for (const Row& row : rows) {
    Encoding encoding{.needs = needs, .row = row};
    unsigned length = 0;
    for (const char mark : std::string_view{row.pattern}) {
      if (mark != ' ') {
        encoding.mask = encoding.mask << 1 | (mark == '0' || mark == '1' ? 1 : 0);
        encoding.bits = encoding.bits << 1 | (mark == '1' ? 1 : 0);
        encoding.should_mask = encoding.should_mask << 1 | (mark == '-' || mark == '+' ? 1 : 0);
        encoding.should_bits = encoding.should_bits << 1 | (mark == '+' ? 1 : 0);
        ++length;
      }
    }
    ensure(length == 16 || length == 32, row.pattern);
    encoding.size = length / 8;
    encoding.mask |= length == 16 ? 0xffff0000 : 0;
    encodings.push_back(encoding);
  }
}

std::uint32_t Instruction::field(char letter) const {
  std::uint32_t value = 0;
  unsigned position = 8 * usage.size;
  for (const char* mark = source->row.pattern; *mark != '\0'; ++mark) {
    position -= *mark != ' ' ? 1 : 0;
    if (*mark == letter) {
      value = value << 1 | (encoding >> position & 1);
    }
  }
  return value;
}

std::span<const Encoding> all_encodings() {
  static const EncodingTable table = make_table();
  return table.encodings;
}

bool provides(const Features& features, Needs needs) {
  switch (needs) {
    case Needs::base:
      return true;
    case Needs::dsp:
      return features.dsp;
    case Needs::v8m:
      return features.architecture == Architecture::v8m_main;
    case Needs::fpu:
      return features.fpu >= Fpu::fpv4_sp;
    case Needs::fpv5:
      return features.fpu >= Fpu::fpv5_sp;
    case Needs::double_precision:
      return features.fpu >= Fpu::fpv5_dp;
    default:
      return false;
  }
}

Instruction decode(std::uint32_t encoding, std::uint32_t address, std::uint8_t it,
                   const Features& features) {
  Instruction instruction;
  instruction.encoding = encoding;
  instruction.address = address;
  instruction.it = it;
  instruction.usage.size = encoding > 0xffff ? 4 : 2;
  for (const Encoding& source : all_encodings()) {
    if ((encoding & source.mask) == source.bits) {
      apply_row(instruction, source);
      break;
    }
  }
  if (instruction.needs == Needs::unmodelled) {
    instruction.verdict = Verdict::unmodelled;
  } else {
    instruction.undefined_if(instruction.op.run == nullptr);
    instruction.refuse_if(!provides(features, instruction.needs), Verdict::lacking);
  }
  return instruction;
}

Stop refusal_of(const Instruction& instruction) {
  const char* name = instruction.source != nullptr ? instruction.source->row.name : "";
  Stop stop{StopReason::unsupported_instruction, instruction.address, instruction.encoding};
  std::string what;
  if (instruction.verdict == Verdict::unmodelled) {
    const bool is_row = instruction.source->needs == Needs::unmodelled;
    what = fmt::format("{}, which is not modelled",
                       is_row ? name : "an access to a register of TrustZone's other state");
  } else if (instruction.verdict == Verdict::lacking) {
    what = fmt::format("{}, which needs {}, and this core does not have that", name,
                       description_of(instruction.needs));
  } else {
    stop.reason = StopReason::undefined_instruction;
    what = instruction.verdict == Verdict::unpredictable
               ? fmt::format("a form of {} that Arm leaves UNPREDICTABLE", name)
           : std::string_view{name} == "UDF" ? "UDF, the trap that compilers emit"
                                             : "an undefined instruction";
  }
  stop.what =
      fmt::format("0x{:0{}x} is {}", instruction.encoding, 2 * instruction.usage.size, what);
  return stop;
}

}  // namespace spillway::iss::thumb
