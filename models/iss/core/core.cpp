#include "models/iss/core/core.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "models/iss/core/translate.h"
#include "models/iss/execute/cpu.h"

namespace spillway::iss {
namespace thumb {
namespace {

// The counters as they stood when a block was entered, or taken up again.
struct Tally {
  Cycle cycles = 0;
  Cycle stalls = 0;
  std::uint64_t instructions = 0;
};

Tally tally_of(const Cpu& cpu) {
  return {cpu.busy + cpu.stalls, cpu.stalls, cpu.instructions};
}

[[gnu::noinline]] Block* decode_block(Cpu& cpu) {
  cpu.current = nullptr;
  cpu.block = nullptr;
  const std::uint32_t address = cpu.r[pc_index];
  std::unique_ptr<Block> block = translate(cpu, address, cpu.it);
  if (block == nullptr) {
    cpu.stop = Stop{StopReason::fetch_fault, address, cpu.peek(address) ? address + 2 : address};
    return nullptr;
  }
  return cpu.blocks.add(std::move(block));
}

// Gives the first op, and counts all of the block's fetches at once if they take no time.
inline const Op* enter(Cpu& cpu, const Block& block) {
  cpu.busy += block.profile.address != cpu.fall_through ? block.refill : 0;
  cpu.fall_through = block.end();
  if (block.fetch_lane == nullptr) {
    return block.ops.data();
  }
  Lane& lane = *block.fetch_lane;
  if (!lane.free || lane.wait != 0) {
    return block.fetching_ops.data();
  }
  const std::uint64_t units = block.units - (block.first_unit == cpu.last_fetch ? 1 : 0);
  cpu.last_fetch = block.last_unit;
  lane.count += units;
  lane.bytes += units * block.unit_bytes;
  return block.ops.data();
}

inline void settle(Cpu& cpu, Block& block, const Op& exit, const Tally& before) {
  cpu.busy += exit.start;
  cpu.instructions += exit.index;
  cpu.it = exit.it;
  block.profile.cycles += cpu.busy + cpu.stalls - before.cycles;
  block.profile.stalls += cpu.stalls - before.stalls;
  block.profile.instructions += cpu.instructions - before.instructions;
  if (cpu.pause != nullptr) [[unlikely]] {
    cpu.clear_pause();
  }
  if (exit.role != Role::ends_block) [[unlikely]] {
    cpu.r[pc_index] = exit.address;
    cpu.fall_through = exit.address;
  }
}

// Gives the op at which the block was left.
[[gnu::always_inline]] inline const Op* run_block(Cpu& cpu, Block& block, const Op* first,
                                                  const Tally& before) {
  if (cpu.busy + cpu.stalls + block.cycles > cpu.until) [[unlikely]] {
    cpu.pause_when_due(first);
  }
  cpu.r[pc_index] = block.end();
  const Op* exit = nullptr;
  try {
    exit = first->run(cpu, first);
  } catch (const Trap& trap) {
    exit = cpu.current;
    cpu.stop = Stop{trap.reason, exit->address, trap.value};
    cpu.until = 0;
  }
  settle(cpu, block, *exit, before);
  return exit;
}

bool can_resume(const Cpu& cpu, const Op* op) {
  return op != nullptr && op->role == Role::begins_instruction && !cpu.block->retired &&
         op->address == cpu.r[pc_index] && op->it == cpu.it;
}

void run_blocks(Cpu& cpu) {
  const Op* exit = cpu.resume;
  while (cpu.busy + cpu.stalls < cpu.until) {
    const Tally before = tally_of(cpu);
    const Op* first = exit;
    if (can_resume(cpu, exit)) [[unlikely]] {
      // Going on within the same block keeps the overlap of instructions across the pause.
      cpu.busy -= exit->start;
      cpu.instructions -= exit->index;
      cpu.fall_through = cpu.block->end();
    } else {
      cpu.block = cpu.blocks.find(block_key(cpu.r[pc_index], cpu.it));
      if (cpu.block == nullptr && (cpu.block = decode_block(cpu)) == nullptr) [[unlikely]] {
        break;
      }
      first = enter(cpu, *cpu.block);
    }
    exit = run_block(cpu, *cpu.block, first, before);
  }
  cpu.resume = cpu.stop.is_fault() ? nullptr : exit;
  cpu.current = nullptr;
}

}  // namespace
}  // namespace thumb

Core::Core(const Features& features, const CycleTable& table, Port& port)
    : cpu_{std::make_unique<Cpu>(features, table, port)} {
  port.attach(*this);
}

Core::~Core() = default;

Stop Core::run(Cycle until) {
  Cpu& cpu = *cpu_;
  cpu.stop.reason = StopReason::slice_ended;
  cpu.stop.value = 0;
  cpu.until = until;
  cpu.r[pc_index] &= ~1U;
  if (cpu.thumb) {
    thumb::run_blocks(cpu);
  }
  if (cpu.stop.reason == StopReason::slice_ended) {
    return Stop{cpu.thumb ? StopReason::slice_ended : StopReason::invalid_state, cpu.r[pc_index]};
  }
  return std::exchange(cpu.stop, Stop{});
}

State& Core::state() {
  return *cpu_;
}
const State& Core::state() const {
  return *cpu_;
}
const Features& Core::features() const {
  return cpu_->features;
}
const CycleTable& Core::cycle_table() const {
  return cpu_->table;
}
void Core::end_slice() {
  cpu_->end_slice();
}
Cycle Core::cycles() const {
  return cpu_->now();
}
Cycle Core::stalls() const {
  return cpu_->stalls;
}
void Core::spend(Cycle cycles) {
  cpu_->busy += cycles;
}

std::uint64_t Core::instructions() const {
  return cpu_->instructions + (cpu_->current != nullptr ? cpu_->current->index : 0);
}

void Core::map(std::uint32_t address, const Page& page) {
  cpu_->map(address, page);
}
void Core::set_private_bus(Device* device) {
  cpu_->private_bus = device;
}

void Core::forget_code(std::uint32_t address, std::uint32_t size) {
  cpu_->forget_code(address, size);
}

std::optional<std::uint32_t> Core::load(std::uint32_t address, unsigned size) {
  return cpu_->read(address, size, 0);
}

bool Core::store(std::uint32_t address, std::uint32_t value, unsigned size) {
  return cpu_->write(address, size, value, 0);
}

std::optional<std::uint8_t> Core::peek(std::uint32_t address) {
  return cpu_->peek(address);
}
bool Core::poke(std::uint32_t address, std::uint8_t value) {
  return cpu_->poke(address, value);
}
void Core::set_observer(CallObserver* observer) {
  cpu_->observer = observer;
}
std::vector<BlockProfile> Core::profile() const {
  return cpu_->blocks.profile();
}
std::uint32_t& Core::lowest_sp(bool process) {
  return cpu_->lowest_sp[process ? 1 : 0];
}

}  // namespace spillway::iss
