#include "models/iss/core/translate.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "models/iss/core/pipeline.h"
#include "models/iss/decode/decoder.h"
#include "models/iss/execute/branches.h"
#include "models/iss/execute/floating.h"
#include "models/iss/execute/transfers.h"

namespace spillway::iss::thumb {
namespace {

// Pricing starts afresh in each block, so they should be long. An op counts them in a byte.
constexpr int most_instructions = 200;

std::optional<std::uint32_t> halfword_at(Cpu& cpu, std::uint32_t address) {
  const std::optional<std::uint8_t> low = cpu.peek(address);
  const std::optional<std::uint8_t> high = cpu.peek(address + 1);
  if (!low || !high) {
    return std::nullopt;
  }
  return std::uint32_t{*high} << 8 | *low;
}

std::optional<std::uint32_t> encoding_at(Cpu& cpu, std::uint32_t address) {
  const std::optional<std::uint32_t> first = halfword_at(cpu, address);
  if (!first || !begins_wide_instruction(*first)) {
    return first;
  }
  const std::optional<std::uint32_t> second = halfword_at(cpu, address + 2);
  return second ? std::optional{*first << 16 | *second} : std::nullopt;
}

std::uint8_t advanced(std::uint8_t it) {
  return (it & 7) == 0 ? 0 : static_cast<std::uint8_t>((it & 0xe0) | (it << 1 & 0x1f));
}

// `imm` is the encoding.
const Op* refuse(Cpu& cpu, const Op* op) {
  cpu.stop = refusal_of(decode(op->imm, op->address, op->it, cpu.features));
  cpu.until = 0;
  return op;
}

// `imm` is the unit's address.
void fetch(Cpu& cpu, const Op& op) {
  if (op.imm != cpu.last_fetch) {
    cpu.last_fetch = op.imm;
    cpu.current = &op;
    cpu.charge(*cpu.page_of(op.address).bank, Access::fetch, op.imm, cpu.block->unit_bytes, 0);
  }
}

class Translator {
 public:
  Translator(Cpu& cpu, Block& block, std::uint8_t it)
      : cpu_{cpu}, block_{block}, pipeline_{cpu.table}, it_{it} {}

  // Says whether the block can go on.
  bool add_instruction() {
    const std::optional<std::uint32_t> encoding = encoding_at(cpu_, block_.end());
    if (!encoding) {
      return false;
    }
    const Instruction instruction = decode(*encoding, block_.end(), it_, cpu_.features);
    const Pipeline::Slot slot = pipeline_.issue(instruction.usage);
    start_ = slot.start;
    add_ops(instruction, slot.cycles);
    if (count_ == 0 && instruction.usage.size == 4 && block_.end() % 4 != 0) {
      block_.refill = cpu_.table.refill_unaligned;
    }
    block_.profile.bytes += instruction.usage.size;
    it_ = instruction.next_it != 0 ? instruction.next_it : advanced(it_);
    ++count_;
    return instruction.verdict == Verdict::valid && !instruction.branches &&
           count_ < most_instructions &&
           block_.end() >> page_bits == block_.profile.address >> page_bits;
  }

  void finish() {
    start_ = pipeline_.clock();
    block_.cycles = start_;
    add(leave).role = Role::ends_block;
  }

 private:
  Op& add(Handler run, Op op = Op{}) {
    op.run = run;
    op.address = block_.end();
    op.start = start_;
    op.index = static_cast<std::uint8_t>(count_);
    op.it = it_;
    return block_.ops.emplace_back(op);
  }

  void add_ops(const Instruction& instruction, int cycles) {
    const std::size_t first = block_.ops.size();
    const bool guarded = it_ != 0 && it_ >> 4 < always && !instruction.unconditional;
    if (guarded) {
      add(guard).imm = std::max(cycles - 1, 0);
    }
    if (instruction.verdict == Verdict::valid) {
      add_work(instruction, guarded);
    } else {
      add(refuse).imm = instruction.encoding;
    }
    if (guarded) {
      block_.ops[first].shift = static_cast<std::uint8_t>(block_.ops.size() - first - 1);
    }
    block_.ops[first].role = Role::begins_instruction;
  }

  void add_work(const Instruction& instruction, bool guarded) {
    const Usage& usage = instruction.usage;
    if (instruction.uses_fpu() && !entered_fpu_) {
      add(step<enter_fpu>);
      entered_fpu_ = !guarded;
    }
    // A write of CONTROL can change what the check finds.
    entered_fpu_ = entered_fpu_ && usage.kind != InstructionClass::system;
    const bool moves_sp = ((usage.writes | usage.written_back) & core_register(sp_index)) != 0;
    if (moves_sp && cpu_.features.architecture == Architecture::v8m_main) {
      add(step<check_stack>).imm =
          usage.written_back == core_register(sp_index) ? instruction.base_step : 0;
    }
    add(instruction.op.run, instruction.op);
    if (moves_sp) {
      add(step<settle_stack>);
    }
    if (instruction.loads_pc) {
      const Transfer kind = instruction.op.n == sp_index ? Transfer::ret : Transfer::jump;
      add(step<branch_to_loaded>).variant = static_cast<std::uint8_t>(kind);
    }
  }

  Cpu& cpu_;
  Block& block_;
  Pipeline pipeline_;
  std::uint8_t it_;
  int start_ = 0;
  int count_ = 0;
  bool entered_fpu_ = false;
};

void add_fetches(Block& block, const MappedPage& page) {
  const std::uint32_t unit = page.fetch_unit;
  block.fetch_lane = &(*page.bank)[Access::fetch];
  block.unit_bytes = unit;
  block.first_unit = block.profile.address & ~(unit - 1);
  block.last_unit = (block.end() - 1) & ~(unit - 1);
  block.units = (block.last_unit - block.first_unit) / unit + 1;
  std::uint32_t fetched = 0;
  for (auto op = block.ops.begin(); op != block.ops.end(); ++op) {
    Op copy = *op;
    if (op->role == Role::begins_instruction) {
      const auto next = std::find_if(op + 1, block.ops.end(), [](const Op& later) {
        return later.role != Role::continues_instruction;
      });
      for (; fetched * unit < next->address - block.first_unit; ++fetched) {
        Op& added = block.fetching_ops.emplace_back(copy);
        added.run = step<fetch>;
        added.imm = block.first_unit + fetched * unit;
        copy.role = Role::continues_instruction;
      }
    }
    block.fetching_ops.push_back(copy);
  }
}

}  // namespace

std::unique_ptr<Block> translate(Cpu& cpu, std::uint32_t address, std::uint8_t it) {
  auto block = std::make_unique<Block>();
  block->key = block_key(address, it);
  block->profile.address = address;
  block->ops.reserve(16);
  Translator translator{cpu, *block, it};
  while (translator.add_instruction()) {
  }
  if (block->ops.empty()) {
    return nullptr;
  }
  translator.finish();
  if (const MappedPage& page = cpu.page_of(address); page.fetch_unit != 0) {
    add_fetches(*block, page);
  }
  cpu.note_code(address, block->profile.bytes);
  return block;
}

}  // namespace spillway::iss::thumb
