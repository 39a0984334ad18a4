// How a core reaches the rest of its chip.
//
// The core looks each address up in a table of pages, which the port fills. An access is then one
// of three sorts:
//  - Within a page's extent, and its bank is free: the core moves the bytes, and only counts it.
//  - Within the extent, and the bank is not free: the core moves the bytes, and calls `stall`.
//  - Anything else: the core calls `read` or `write`, which may also map the page for next time.
// The port sees only aligned accesses of 1, 2 or 4 bytes, since the core splits the others.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace spillway::iss {

class Core;

using Cycle = std::uint64_t;

constexpr unsigned page_bits = 16;
constexpr std::uint32_t page_bytes = 1U << page_bits;

enum class Access : std::uint8_t { read, write, fetch };

// One kind of access to one bank.
struct Lane {
  // While this is set, each access costs `wait` cycles, and is added to `count` and `bytes`.
  bool free = true;
  std::uint32_t wait = 0;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
};

// What the pages of one memory share. The port owns it, and may change it at any time.
struct Bank {
  std::array<Lane, 3> lanes{};

  Lane& operator[](Access access) { return lanes[static_cast<std::size_t>(access)]; }
  const Lane& operator[](Access access) const { return lanes[static_cast<std::size_t>(access)]; }
};

// Offsets within a page.
struct Extent {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct Page {
  // Where the host keeps the byte at `readable.begin`. A page without bytes has empty extents.
  std::uint8_t* bytes = nullptr;
  Extent readable;
  // It lies within `readable`.
  Extent writable;
  Bank* bank = nullptr;
  // Code is fetched in aligned units of this many bytes, a power of two. There is a fetch whenever
  // execution enters another unit than the last. With 0 there are none, and code costs nothing.
  std::uint32_t fetch_unit = 0;
};

struct Reply {
  // False is a bus fault: nothing is there, or it cannot be written.
  bool ok = true;
  std::uint32_t value = 0;
  // The cycles that the core waits, beyond those of a memory with no wait states.
  std::uint32_t stall = 0;
};

// Registers or memory that the core reaches by a call. `now` is the cycle of the access.
class Device {
 public:
  virtual ~Device() = default;
  virtual Reply read(std::uint32_t address, unsigned size, Cycle now) = 0;
  virtual Reply write(std::uint32_t address, unsigned size, std::uint32_t value, Cycle now) = 0;
};

// Within any call, a port may use Core::map, Core::end_slice and Core::forget_code.
class Port : public Device {
 public:
  // The core's constructor calls this, and the port maps its pages.
  virtual void attach(Core& core) = 0;

  // The cycles that an access to a bank that is not free must wait. A fetch is of a whole unit.
  virtual std::uint32_t stall(Access access, std::uint32_t address, unsigned size, Cycle now) = 0;

  // These take no time, and serve decoding, loading and semihosting outside the pages' extents.
  // They fail where there is no memory.
  virtual std::optional<std::uint8_t> peek(std::uint32_t address) = 0;
  virtual bool poke(std::uint32_t address, std::uint8_t value) = 0;
};

}  // namespace spillway::iss
