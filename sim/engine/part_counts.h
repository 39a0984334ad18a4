// Finds what a chip's memories, caches and buses have counted between two moments.
#pragma once

#include <cstddef>

namespace spillway::sim {

// `Counts` is any record with the lists `memories`, `caches` and `buses`.
template <class Counts>
Counts part_counts_between(const Counts& first, Counts last) {
  for (std::size_t i = 0; i < first.memories.size(); ++i) {
    last.memories[i].read -= first.memories[i].read;
    last.memories[i].written -= first.memories[i].written;
    last.memories[i].busy -= first.memories[i].busy;
    last.memories[i].transactions -= first.memories[i].transactions;
  }
  for (std::size_t i = 0; i < first.caches.size(); ++i) {
    last.caches[i].read -= first.caches[i].read;
    last.caches[i].written -= first.caches[i].written;
    last.caches[i].filled -= first.caches[i].filled;
    last.caches[i].written_back -= first.caches[i].written_back;
  }
  for (std::size_t i = 0; i < first.buses.size(); ++i) {
    last.buses[i] -= first.buses[i];
  }
  return last;
}

}  // namespace spillway::sim
