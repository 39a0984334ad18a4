#include "models/iss/execute/cpu.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>

namespace spillway::iss {
namespace {

constexpr AddressSpan private_bus_span{0xe0000000, 0x100000};

// The bus carries an unaligned word as two halves, or as a byte, a half and a byte.
unsigned aligned_piece(std::uint32_t address, unsigned left) {
  if (address % 2 != 0 || left == 1) {
    return 1;
  }
  return address % 4 == 0 && left == 4 ? 4 : 2;
}

}  // namespace

Cpu::Cpu(const Features& core_features, const CycleTable& cycle_table, Port& chip)
    : features{core_features}, table{cycle_table}, port{chip} {
  table.words_per_cycle = std::max(table.words_per_cycle, 1);
  for (Lane& lane : no_bank.lanes) {
    lane.free = false;
  }
  // All the pages that nobody has mapped share the first entry.
  mapped_pages.emplace_back().bank = &no_bank;
  pages.assign(std::size_t{1} << (32 - page_bits), &mapped_pages.front());
}

void Cpu::trap(const thumb::Op& op, StopReason reason, std::uint32_t value) {
  current = &op;
  throw Trap{reason, value};
}

void Cpu::stop_after(const thumb::Op& op, StopReason reason, std::uint32_t value) {
  stop.reason = reason;
  stop.address = op.address;
  stop.value = value;
  current = &op;
  end_slice();
}

void Cpu::end_slice() {
  until = 0;
  pause_after_current();
}

void Cpu::clear_pause() {
  if (pause != nullptr) {
    pause->run = paused_handler;
    pause = nullptr;
  }
}

void Cpu::pause_at(const thumb::Op* op) {
  clear_pause();
  // The ops belong to our own blocks, and are const only to the handlers.
  pause = const_cast<thumb::Op*>(op);
  paused_handler = pause->run;
  pause->run = thumb::leave;
}

void Cpu::pause_after_current() {
  if (current == nullptr || current->role == thumb::Role::ends_block) {
    return;
  }
  const thumb::Op* next = current + 1;
  while (next->role == thumb::Role::continues_instruction) {
    ++next;
  }
  pause_at(next);
}

void Cpu::pause_when_due(const thumb::Op* first) {
  // An earlier pause must stand, since the code after it may have been written over.
  for (const thumb::Op* op = first + 1; op->role != thumb::Role::ends_block && op != pause; ++op) {
    if (op->role == thumb::Role::begins_instruction && busy + stalls + op->start >= until) {
      pause_at(op);
      return;
    }
  }
}

void Cpu::add_wait(std::uint32_t wait) {
  const bool pauses =
      current != nullptr && may_end_slice(wait) && current->role != thumb::Role::ends_block;
  stalls += wait;
  if (pauses) {
    pause_when_due(current);
  }
}

MappedPage& Cpu::own_page(std::uint32_t address) {
  MappedPage*& page = pages[address >> page_bits];
  if (page == &mapped_pages.front()) {
    page = &mapped_pages.emplace_back(*page);
  }
  return *page;
}

void Cpu::map(std::uint32_t address, const Page& page) {
  const std::uint32_t base = address & ~(page_bytes - 1);
  MappedPage& mapped = own_page(address);
  Bank* bank = page.bank != nullptr ? page.bank : &no_bank;
  if (bank != mapped.bank || page.fetch_unit != mapped.fetch_unit) {
    forget_code(base, page_bytes);
  }
  mapped.bytes = page.bytes;
  mapped.bank = bank;
  mapped.readable = {base + page.readable.begin, page.readable.end - page.readable.begin};
  mapped.writable = {base + page.writable.begin, page.writable.end - page.writable.begin};
  mapped.fetch_unit = page.fetch_unit;
}

void Cpu::note_code(std::uint32_t address, std::uint32_t size) {
  for (std::uint32_t offset = 0; offset < size; offset += 2) {
    const std::uint32_t word = (address + offset) & ~3U;
    AddressSpan& code = own_page(word).code;
    const std::uint32_t first = code.size == 0 ? word : std::min(code.begin, word);
    const std::uint32_t last = code.size == 0 ? word : std::max(code.begin + code.size - 4, word);
    code = {first, last - first + 4};
  }
}

void Cpu::forget_code(std::uint32_t address, std::uint32_t size) {
  const std::uint64_t end = std::min(std::uint64_t{address} + size, std::uint64_t{1} << 32);
  for (std::uint64_t at = address; at < end; at = (at | (page_bytes - 1)) + 1) {
    const AddressSpan code = page_of(static_cast<std::uint32_t>(at)).code;
    const std::uint64_t from = std::max<std::uint64_t>(at, code.begin);
    const std::uint64_t to = std::min(end, std::uint64_t{code.begin} + code.size);
    if (from < to &&
        blocks.retire(static_cast<std::uint32_t>(from), static_cast<std::uint32_t>(to - from))) {
      // The block that is running may be among them.
      pause_after_current();
    }
  }
}

std::optional<std::uint8_t> Cpu::peek(std::uint32_t address) {
  const MappedPage& page = page_of(address);
  if (page.readable.holds(address, 1)) {
    return *page.host(address);
  }
  return port.peek(address);
}

bool Cpu::poke(std::uint32_t address, std::uint8_t value) {
  forget_code(address, 1);
  const MappedPage& page = page_of(address);
  if (page.writable.holds(address, 1)) {
    *page.host(address) = value;
    return true;
  }
  return port.poke(address, value);
}

void Cpu::charge(Bank& bank, Access access, std::uint32_t address, unsigned size, unsigned beat) {
  if (Lane& lane = bank[access]; lane.free) {
    ++lane.count;
    lane.bytes += size;
    add_wait(lane.wait);
    return;
  }
  const Cycle moment = now() + (beat == 0 ? 0 : beat / table.words_per_cycle);
  add_wait(port.stall(access, address, size, moment));
}

std::optional<std::uint32_t> Cpu::read(std::uint32_t address, unsigned size, unsigned beat) {
  if (page_of(address).readable.holds(address, size)) {
    // The bytes are taken once the wait is over, since another initiator may write them meanwhile.
    charge(*page_of(address).bank, Access::read, address, size, beat);
    if (const MappedPage& page = page_of(address); page.readable.holds(address, size)) {
      const std::uint8_t* bytes = page.host(address);
      std::uint32_t value = bytes[0];
      if (size == 4) {
        std::memcpy(&value, bytes, 4);
      } else if (size == 2) {
        value |= std::uint32_t{bytes[1]} << 8;
      }
      return value;
    }
  }
  const bool is_private = private_bus != nullptr && private_bus_span.holds(address, size);
  Device& device = is_private ? *private_bus : port;
  const Reply reply = device.read(address, size, now() + beat / table.words_per_cycle);
  add_wait(reply.stall);
  return reply.ok ? std::optional{reply.value & 0xffffffffU >> (32 - 8 * size)} : std::nullopt;
}

bool Cpu::write(std::uint32_t address, unsigned size, std::uint32_t value, unsigned beat) {
  const MappedPage& page = page_of(address);
  if (page.code.holds(address, 1)) {
    forget_code(address, size);
  }
  if (page.writable.holds(address, size)) {
    // The port first lets other initiators catch up, and they must not see the new bytes early.
    std::uint8_t* bytes = page.host(address);
    charge(*page.bank, Access::write, address, size, beat);
    for (unsigned index = 0; index < size; ++index) {
      bytes[index] = static_cast<std::uint8_t>(value >> 8 * index);
    }
    return true;
  }
  const bool is_private = private_bus != nullptr && private_bus_span.holds(address, size);
  Device& device = is_private ? *private_bus : port;
  const Reply reply = device.write(address, size, value & 0xffffffffU >> (32 - 8 * size),
                                   now() + beat / table.words_per_cycle);
  add_wait(reply.stall);
  return reply.ok;
}

std::uint32_t Cpu::load_slowly(const thumb::Op& op, std::uint32_t address, unsigned size,
                               unsigned beat) {
  current = &op;
  if ((address & (size - 1)) != 0 && (ccr & ccr_unalign_trp) != 0) {
    trap(op, StopReason::unaligned_access, address);
  }
  std::uint32_t value = 0;
  for (unsigned done = 0; done < size;) {
    busy += done == 0 ? 0 : table.unaligned;
    const unsigned piece = aligned_piece(address + done, size - done);
    const std::optional<std::uint32_t> part = read(address + done, piece, beat);
    if (!part) {
      trap(op, StopReason::read_fault, address + done);
    }
    value |= *part << 8 * done;
    done += piece;
  }
  return value;
}

void Cpu::store_slowly(const thumb::Op& op, std::uint32_t address, unsigned size,
                       std::uint32_t value, unsigned beat) {
  current = &op;
  if ((address & (size - 1)) != 0 && (ccr & ccr_unalign_trp) != 0) {
    trap(op, StopReason::unaligned_access, address);
  }
  for (unsigned done = 0; done < size;) {
    busy += done == 0 ? 0 : table.unaligned;
    const unsigned piece = aligned_piece(address + done, size - done);
    if (!write(address + done, piece, value >> 8 * done, beat)) {
      trap(op, StopReason::write_fault, address + done);
    }
    done += piece;
  }
}

}  // namespace spillway::iss
