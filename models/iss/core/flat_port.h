// A port to plain memories that have no wait states.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "models/iss/core/port.h"

namespace spillway::iss {

class FlatPort : public Port {
 public:
  // Adds a memory that is full of zeros. Call it before the core is made.
  void add_memory(std::uint32_t base, std::uint32_t size, bool writable = true);

  void attach(Core& core) override;
  std::uint32_t stall(Access access, std::uint32_t address, unsigned size, Cycle now) override;
  Reply read(std::uint32_t address, unsigned size, Cycle now) override;
  Reply write(std::uint32_t address, unsigned size, std::uint32_t value, Cycle now) override;
  std::optional<std::uint8_t> peek(std::uint32_t address) override;
  bool poke(std::uint32_t address, std::uint8_t value) override;

 private:
  struct Region {
    std::uint32_t base = 0;
    bool writable = true;
    std::vector<std::uint8_t> bytes;
  };

  Region* region_of(std::uint32_t address, unsigned size);

  std::vector<Region> regions_;
  Bank bank_;
};

}  // namespace spillway::iss
