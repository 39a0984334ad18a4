// What the simulated core finds at each address, and which cache its fetches pass through.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "models/spec/platform.h"

namespace spillway::sim {

// A memory at its own address, or at its `uncached_base`.
struct MemoryWindow {
  int memory = 0;
  Address base = 0;
  Address end = 0;
  bool is_uncached = false;

  [[nodiscard]] bool holds(Address address, int64_t bytes = 1) const {
    return address >= base && address + bytes <= end;
  }
  [[nodiscard]] std::string name(const Platform& platform) const {
    return platform.memories[memory].name + (is_uncached ? " (uncached)" : "");
  }
};

// The registers of a DMA engine take this many bytes.
inline constexpr Address dma_window_size = 0x1000;

// The memories come first, in order. It leaves out what lies above 4 GiB, and rejects windows that
// overlap each other or a DMA engine's registers.
std::vector<MemoryWindow> memory_windows(const Platform& platform);

// Returns null unless one window holds all the bytes.
const MemoryWindow* window_holding(const std::vector<MemoryWindow>& windows, Address address,
                                   int64_t bytes = 1);

// Returns the first core, and rejects it if it cannot run a program.
int simulated_core(const Platform& platform);

// If no cache is said to hold the code, it shares one that does not say what it holds.
std::optional<int> cache_for_fetches(const Platform& platform, int core, int memory);

}  // namespace spillway::sim
