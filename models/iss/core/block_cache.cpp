#include "models/iss/core/block_cache.h"

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace spillway::iss::thumb {
namespace {

constexpr std::uint32_t first_line(std::uint32_t address) {
  return address >> 6;
}

constexpr std::uint32_t last_line(std::uint32_t address, std::uint32_t size) {
  return static_cast<std::uint32_t>((std::uint64_t{address} + size - 1) >> 6);
}

}  // namespace

Block* BlockCache::search(std::uint64_t key) const {
  const auto found = blocks_.find(key);
  return found == blocks_.end() ? nullptr : found->second.get();
}

Block* BlockCache::add(std::unique_ptr<Block> block) {
  for (const auto& old : retired_) {
    merge(freed_, old->profile);
  }
  retired_.clear();
  Block* added = block.get();
  const BlockProfile& place = added->profile;
  for (auto line = first_line(place.address); line <= last_line(place.address, place.bytes);
       ++line) {
    lines_[line].push_back(added);
  }
  blocks_[added->key] = std::move(block);
  return added;
}

bool BlockCache::retire(std::uint32_t address, std::uint32_t size) {
  std::vector<Block*> hit;
  for (auto line = first_line(address); line <= last_line(address, size); ++line) {
    const auto found = lines_.find(line);
    if (found == lines_.end()) {
      continue;
    }
    for (Block* block : found->second) {
      const BlockProfile& place = block->profile;
      if (!block->retired &&
          (place.address - address < size || address - place.address < place.bytes)) {
        block->retired = true;
        hit.push_back(block);
      }
    }
  }
  for (Block* block : hit) {
    const BlockProfile& place = block->profile;
    for (auto line = first_line(place.address); line <= last_line(place.address, place.bytes);
         ++line) {
      std::erase(lines_[line], block);
    }
    recent_[slot_of(block->key)] = nullptr;
    retired_.push_back(std::move(blocks_[block->key]));
    blocks_.erase(block->key);
  }
  return !hit.empty();
}

void BlockCache::merge(Profiles& profiles, const BlockProfile& profile) {
  if (profile.instructions == 0 && profile.cycles == 0) {
    return;
  }
  BlockProfile& total = profiles[{profile.address, profile.bytes}];
  total.address = profile.address;
  total.bytes = profile.bytes;
  total.instructions += profile.instructions;
  total.cycles += profile.cycles;
  total.stalls += profile.stalls;
}

std::vector<BlockProfile> BlockCache::profile() const {
  Profiles profiles = freed_;
  for (const auto& block : retired_) {
    merge(profiles, block->profile);
  }
  for (const auto& [key, block] : blocks_) {
    merge(profiles, block->profile);
  }
  std::vector<BlockProfile> result;
  result.reserve(profiles.size());
  for (const auto& [place, profile] : profiles) {
    result.push_back(profile);
  }
  return result;
}

}  // namespace spillway::iss::thumb
