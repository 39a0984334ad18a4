#include "models/iss/core/flat_port.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <vector>

#include "models/iss/core/core.h"

namespace spillway::iss {

void FlatPort::add_memory(std::uint32_t base, std::uint32_t size, bool writable) {
  regions_.push_back({base, writable, std::vector<std::uint8_t>(size)});
}

// Where two memories share a page, the earlier one is reached through `read` and `write`.
void FlatPort::attach(Core& core) {
  for (Region& region : regions_) {
    for (std::size_t done = 0; done < region.bytes.size();) {
      const auto address = static_cast<std::uint32_t>(region.base + done);
      const std::uint32_t begin = address % page_bytes;
      const auto size = static_cast<std::uint32_t>(
          std::min<std::size_t>(page_bytes - begin, region.bytes.size() - done));
      const Extent extent{begin, begin + size};
      core.map(address, {&region.bytes[done], extent, region.writable ? extent : Extent{}, &bank_});
      done += size;
    }
  }
}

FlatPort::Region* FlatPort::region_of(std::uint32_t address, unsigned size) {
  for (Region& region : regions_) {
    if (std::uint64_t{address - region.base} + size <= region.bytes.size()) {
      return &region;
    }
  }
  return nullptr;
}

std::uint32_t FlatPort::stall(Access /*access*/, std::uint32_t /*address*/, unsigned /*size*/,
                              Cycle /*now*/) {
  return 0;
}

Reply FlatPort::read(std::uint32_t address, unsigned size, Cycle /*now*/) {
  const Region* region = region_of(address, size);
  Reply reply{region != nullptr};
  if (region != nullptr) {
    std::memcpy(&reply.value, &region->bytes[address - region->base], size);
  }
  return reply;
}

Reply FlatPort::write(std::uint32_t address, unsigned size, std::uint32_t value, Cycle /*now*/) {
  Region* region = region_of(address, size);
  if (region == nullptr || !region->writable) {
    return {false};
  }
  std::memcpy(&region->bytes[address - region->base], &value, size);
  return {};
}

std::optional<std::uint8_t> FlatPort::peek(std::uint32_t address) {
  const Region* region = region_of(address, 1);
  return region != nullptr ? std::optional{region->bytes[address - region->base]} : std::nullopt;
}

bool FlatPort::poke(std::uint32_t address, std::uint8_t value) {
  Region* region = region_of(address, 1);
  if (region != nullptr) {
    region->bytes[address - region->base] = value;
  }
  return region != nullptr;
}

}  // namespace spillway::iss
