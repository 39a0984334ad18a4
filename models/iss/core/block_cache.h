// The blocks of instructions that have been decoded, and what has been spent in each.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "models/iss/core/core.h"
#include "models/iss/execute/op.h"

namespace spillway::iss::thumb {

// A block that begins within an IT block, as after an exception, differs from one that does not.
constexpr std::uint64_t block_key(std::uint32_t address, std::uint8_t it) {
  return std::uint64_t{it} << 32 | address;
}

struct Block {
  std::uint64_t key = 0;
  BlockProfile profile;
  std::uint32_t cycles = 0;
  // What it costs more when a branch leads to it.
  std::uint32_t refill = 0;
  std::vector<Op> ops;

  // If its page has fetch units: the units that it covers, and its ops with a fetch for each.
  // Those run while a fetch may take time.
  Lane* fetch_lane = nullptr;
  std::uint32_t unit_bytes = 0;
  std::uint32_t units = 0;
  std::uint32_t first_unit = 0;
  std::uint32_t last_unit = 0;
  std::vector<Op> fetching_ops;

  // Its code has been written over.
  bool retired = false;

  std::uint32_t end() const { return profile.address + profile.bytes; }
};

class BlockCache {
 public:
  Block* find(std::uint64_t key) {
    Block*& recent = recent_[slot_of(key)];
    if (recent == nullptr || recent->key != key) [[unlikely]] {
      recent = search(key);
    }
    return recent;
  }

  // It also frees the retired blocks, so none of them may be running.
  Block* add(std::unique_ptr<Block> block);
  // Retires the blocks that hold any of these bytes, and says whether there were some.
  bool retire(std::uint32_t address, std::uint32_t size);
  std::vector<BlockProfile> profile() const;

 private:
  using Profiles = std::map<std::pair<std::uint32_t, std::uint32_t>, BlockProfile>;

  static constexpr std::size_t slots = 1 << 14;
  static std::size_t slot_of(std::uint64_t key) { return key / 2 % slots; }
  static void merge(Profiles& profiles, const BlockProfile& profile);
  Block* search(std::uint64_t key) const;

  std::vector<Block*> recent_ = std::vector<Block*>(slots);
  std::unordered_map<std::uint64_t, std::unique_ptr<Block>> blocks_;
  // The blocks that touch each line of memory. Data often lie between functions in RAM, and a store
  // to them must learn quickly that it has hit none.
  std::unordered_map<std::uint32_t, std::vector<Block*>> lines_;
  std::vector<std::unique_ptr<Block>> retired_;
  Profiles freed_;
};

}  // namespace spillway::iss::thumb
