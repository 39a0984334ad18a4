// All that an operation can reach: the registers, the time and the memory.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <deque>
#include <optional>
#include <vector>

#include "models/iss/core/block_cache.h"
#include "models/iss/core/core.h"
#include "models/iss/execute/op.h"

namespace spillway::iss {

static_assert(std::endian::native == std::endian::little, "Memory is read in the host's order.");

// Thrown by an instruction that faults, before it changes any register.
struct Trap {
  StopReason reason;
  std::uint32_t value;
};

// Addresses, in the form that is quickest to test.
struct AddressSpan {
  std::uint32_t begin = 0;
  std::uint32_t size = 0;

  bool holds(std::uint32_t address, unsigned bytes) const {
    return std::uint64_t{address - begin} + bytes <= size;
  }
};

struct MappedPage {
  std::uint8_t* bytes = nullptr;
  Bank* bank = nullptr;
  AddressSpan readable;
  AddressSpan writable;
  // Whole words that cover all the code that has been decoded here.
  AddressSpan code;
  std::uint32_t fetch_unit = 0;

  std::uint8_t* host(std::uint32_t address) const { return bytes + (address - readable.begin); }
};

struct Cpu : State {
  Cpu(const Features& core_features, const CycleTable& cycle_table, Port& chip);

  // While a block runs, these lack what its ops hold in `start` and `index`.
  Cycle busy = 0;
  Cycle stalls = 0;
  std::uint64_t instructions = 0;
  Cycle until = 0;
  // The op that is calling out or faulting. It is null between runs, and stale at other times.
  const thumb::Op* current = nullptr;
  Stop stop;

  // The op whose handler has been swapped for `leave`, so that no other need test for a stop.
  thumb::Op* pause = nullptr;
  thumb::Handler paused_handler = nullptr;
  // The block that ran last, and the op at which it can go on if it was left part of the way.
  thumb::Block* block = nullptr;
  const thumb::Op* resume = nullptr;
  // No unit or instruction has an odd address.
  std::uint32_t last_fetch = 1;
  std::uint32_t fall_through = 1;

  std::uint32_t previous_sp = 0;
  std::array<std::uint32_t, 2> lowest_sp{0xffffffff, 0xffffffff};

  Features features;
  CycleTable table;
  Port& port;
  Device* private_bus = nullptr;
  CallObserver* observer = nullptr;

  std::vector<MappedPage*> pages;
  std::deque<MappedPage> mapped_pages;
  // It is never free, and stands in for the bank of a page that has none.
  Bank no_bank;
  thumb::BlockCache blocks;

  Cycle now() const { return busy + stalls + (current != nullptr ? current->start : 0); }

  [[noreturn]] void trap(const thumb::Op& op, StopReason reason, std::uint32_t value = 0);
  void stop_after(const thumb::Op& op, StopReason reason, std::uint32_t value = 0);
  void end_slice();
  void pause_at(const thumb::Op* op);
  void pause_after_current();
  // Pauses at the first instruction after `first` that starts when `until` has come, if any does.
  [[gnu::noinline]] void pause_when_due(const thumb::Op* first);
  // A wait may bring the end of the slice forward into the block that is running.
  [[nodiscard]] bool may_end_slice(std::uint32_t wait) const {
    return wait != 0 && busy + stalls + wait + block->cycles > until;
  }
  void add_wait(std::uint32_t wait);
  void clear_pause();

  const MappedPage& page_of(std::uint32_t address) const { return *pages[address >> page_bits]; }
  MappedPage& own_page(std::uint32_t address);
  void map(std::uint32_t address, const Page& page);
  void note_code(std::uint32_t address, std::uint32_t size);
  void forget_code(std::uint32_t address, std::uint32_t size);
  std::optional<std::uint8_t> peek(std::uint32_t address);
  bool poke(std::uint32_t address, std::uint8_t value);

  void count(Lane& lane, unsigned bytes) {
    stalls += lane.wait;
    ++lane.count;
    lane.bytes += bytes;
  }

  // Each is one aligned access. `beat` counts the words that the instruction has moved already.
  void charge(Bank& bank, Access access, std::uint32_t address, unsigned size, unsigned beat);
  std::optional<std::uint32_t> read(std::uint32_t address, unsigned size, unsigned beat);
  bool write(std::uint32_t address, unsigned size, std::uint32_t value, unsigned beat);

  std::uint32_t load_slowly(const thumb::Op& op, std::uint32_t address, unsigned size,
                            unsigned beat);
  void store_slowly(const thumb::Op& op, std::uint32_t address, unsigned size, std::uint32_t value,
                    unsigned beat);

  void require_aligned(const thumb::Op& op, std::uint32_t address, unsigned size) {
    if (address % size != 0) {
      trap(op, StopReason::unaligned_access, address);
    }
  }

  // A signed T is extended with its sign.
  template <class T>
  [[gnu::always_inline]] std::uint32_t load(const thumb::Op& op, std::uint32_t address,
                                            unsigned beat = 0) {
    const MappedPage& page = page_of(address);
    Lane& lane = (*page.bank)[Access::read];
    T value;
    if (address % sizeof(T) == 0 && page.readable.holds(address, sizeof(T)) && lane.free &&
        !may_end_slice(lane.wait)) [[likely]] {
      std::memcpy(&value, page.host(address), sizeof(T));
      count(lane, sizeof(T));
    } else {
      value = static_cast<T>(load_slowly(op, address, sizeof(T), beat));
    }
    return static_cast<std::uint32_t>(std::int64_t{value});
  }

  template <class T>
  [[gnu::always_inline]] void store(const thumb::Op& op, std::uint32_t address, std::uint32_t value,
                                    unsigned beat = 0) {
    const MappedPage& page = page_of(address);
    Lane& lane = (*page.bank)[Access::write];
    const auto narrowed = static_cast<T>(value);
    if (address % sizeof(T) == 0 && page.writable.holds(address, sizeof(T)) && lane.free &&
        !may_end_slice(lane.wait) && !page.code.holds(address, 1)) [[likely]] {
      std::memcpy(page.host(address), &narrowed, sizeof(T));
      count(lane, sizeof(T));
    } else {
      store_slowly(op, address, sizeof(T), narrowed, beat);
    }
  }
};

}  // namespace spillway::iss
