// Offline dynamic storage allocation is NP-hard, so `pack` is a heuristic. Its state is the offsets
// given so far, and its steps are these:
//  1. Split the blocks into clusters that need not avoid each other, and pack each cluster alone.
//  2. Look for a perfect packing, one no higher than the most live bytes, by bounded backtracking.
//     Blocks are placed in order of time, against either end of a gap.
//  3. Failing that, use first fit by decreasing size. Then repeatedly move the block that ended on
//     top to the front of the order (squeaky wheel optimisation), and keep the lowest result.
// The bounds on steps 2 and 3 were chosen by hand, and trade planning time for bytes.
#include "planner/schedule/layout/offsets.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <tuple>

namespace spillway::planner {
namespace {

using Offsets = std::vector<Bytes>;

struct Gap {
  Bytes begin;
  Bytes end;
};

constexpr Bytes unbounded{int64_t{1} << 61};
constexpr Bytes unplaced{-1};

// Blocks that are linked by overlapping lifetimes, or by having to be kept apart. They are sorted
// by start, and their sizes are aligned.
class Cluster {
 public:
  Cluster(std::vector<Block> blocks, const BlockPairs& apart)
      : blocks_{std::move(blocks)}, overlapping_(blocks_.size()) {
    for (int i = 0; i < size_of(blocks_); ++i) {
      for (int j = i + 1; j < size_of(blocks_) && blocks_[j].first <= blocks_[i].last; ++j) {
        overlapping_[i].push_back(j);
        overlapping_[j].push_back(i);
      }
    }
    for (const auto& [earlier, later] : apart) {
      overlapping_[earlier].push_back(later);
      overlapping_[later].push_back(earlier);
    }
  }

  [[nodiscard]] Offsets pack() {
    const Bytes bound = max_live_bytes(blocks_);
    if (std::optional<Offsets> perfect = search(bound)) {
      return std::move(*perfect);
    }
    constexpr int rounds = 64;
    std::vector<int> order(blocks_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [this](int i) { return blocks_[i].size; });
    Offsets best;
    Bytes best_height = unbounded;
    std::set<std::vector<int>> tried;
    for (int round = 0; round < rounds && best_height > bound && tried.insert(order).second;
         ++round) {
      const Offsets offsets = lowest_fit(order);
      const auto end_of = [&](int block) { return offsets[block] + blocks_[block].size; };
      const auto top = std::ranges::max_element(order, {}, end_of);
      if (end_of(*top) < best_height) {
        best = offsets;
        best_height = end_of(*top);
      }
      std::rotate(order.begin(), top, top + 1);
    }
    return best;
  }

 private:
  // The gaps below `ceiling` that `block` fits, among the overlapping blocks that have been placed.
  const std::vector<Gap>& gaps_for(int block, const Offsets& offsets, Bytes ceiling) {
    taken_.resize(overlapping_[block].size() + 1);
    std::size_t placed = 0;
    for (const int other : overlapping_[block]) {
      // A branch here would be mispredicted half of the time.
      taken_[placed] = {offsets[other], offsets[other] + blocks_[other].size};
      placed += offsets[other] != unplaced ? 1 : 0;
    }
    taken_[placed] = {ceiling, ceiling};
    taken_.resize(placed + 1);
    std::sort(taken_.begin(), taken_.end(), [](Gap a, Gap b) { return a.begin < b.begin; });
    gaps_.clear();
    Bytes free_from;
    for (const Gap& used : taken_) {
      if (used.begin - free_from >= blocks_[block].size) {
        gaps_.push_back({free_from, used.begin});
      }
      free_from = std::max(free_from, used.end);
    }
    return gaps_;
  }

  [[nodiscard]] Offsets lowest_fit(const std::vector<int>& order) {
    Offsets offsets(blocks_.size(), unplaced);
    for (const int block : order) {
      offsets[block] = gaps_for(block, offsets, unbounded).front().begin;
    }
    return offsets;
  }

  // The offsets at either end of each gap. Those nearest an end of the pool leave the largest gaps,
  // so they come last, where the search takes them first.
  [[nodiscard]] Offsets places_for(int block, const Offsets& offsets, Bytes ceiling) {
    const Bytes size = blocks_[block].size;
    Offsets places;
    for (const Gap& gap : gaps_for(block, offsets, ceiling)) {
      if (gap.end - size != gap.begin) {
        places.push_back(gap.end - size);
      }
      places.push_back(gap.begin);
    }
    const auto from_edge = [&](Bytes at) { return std::min(at, ceiling - size - at); };
    std::ranges::stable_sort(places, std::greater{}, from_edge);
    return places;
  }

  // Backtracks to a packing below `ceiling`. `untried` has the remaining offsets of each placed
  // block.
  [[nodiscard]] std::optional<Offsets> search(Bytes ceiling) {
    Offsets offsets(blocks_.size(), unplaced);
    std::vector<Offsets> untried{places_for(0, offsets, ceiling)};
    for (int steps_left = 2000 + 8 * size_of(blocks_); steps_left > 0 && !untried.empty();
         --steps_left) {
      const int block = size_of(untried) - 1;
      if (untried.back().empty()) {
        offsets[block] = unplaced;
        untried.pop_back();
        continue;
      }
      offsets[block] = untried.back().back();
      untried.back().pop_back();
      if (block + 1 == size_of(blocks_)) {
        return offsets;
      }
      untried.push_back(places_for(block + 1, offsets, ceiling));
    }
    return std::nullopt;
  }

  std::vector<Block> blocks_;
  std::vector<std::vector<int>> overlapping_;
  std::vector<Gap> taken_;  // These two are members only to save allocations.
  std::vector<Gap> gaps_;
};

}  // namespace

Packing pack(const std::vector<Block>& blocks, Bytes alignment, const BlockPairs& apart) {
  std::vector<int> by_time(blocks.size());
  std::iota(by_time.begin(), by_time.end(), 0);
  // The order is total, so the peak does not depend on the order in which blocks are given.
  const auto key = [&blocks](int i) {
    return std::tuple{blocks[i].first, -blocks[i].last, -blocks[i].size.count, i};
  };
  std::ranges::sort(by_time, {}, key);

  std::vector<int> ranks(blocks.size());
  for (int rank = 0; rank < size_of(by_time); ++rank) {
    ranks[by_time[rank]] = rank;
  }
  std::vector<std::vector<int>> later_ones(blocks.size());  // Ranks index it, and it holds ranks.
  for (const auto& [earlier, later] : apart) {
    later_ones[ranks[earlier]].push_back(ranks[later]);
  }

  Packing packing{Offsets(blocks.size())};
  for (std::size_t begin = 0; begin < by_time.size();) {
    std::vector<Block> cluster;
    BlockPairs pairs;
    for (int last = blocks[by_time[begin]].first;
         begin + cluster.size() < by_time.size() &&
         blocks[by_time[begin + cluster.size()]].first <= last;) {
      Block block = blocks[by_time[begin + cluster.size()]];
      block.size = round_up(block.size, alignment);
      last = std::max(last, block.last);
      for (const int later : later_ones[begin + cluster.size()]) {
        last = std::max(last, blocks[by_time[later]].first);
        pairs.emplace_back(size_of(cluster), later - static_cast<int>(begin));
      }
      cluster.push_back(block);
    }
    for (const Bytes offset : Cluster{std::move(cluster), pairs}.pack()) {
      const int block = by_time[begin++];
      packing.offsets[block] = offset;
      packing.peak = std::max(packing.peak, offset + blocks[block].size);
    }
  }
  return packing;
}

Bytes max_live_bytes(const std::vector<Block>& blocks) {
  std::map<int, Bytes> changes;
  for (const Block& block : blocks) {
    changes[block.first] += block.size;
    changes[block.last + 1] -= block.size;
  }
  Bytes live;
  Bytes max;
  for (const auto& [step, change] : changes) {
    max = std::max(max, live += change);
  }
  return max;
}

}  // namespace spillway::planner
