#include "sim/engine/firmware/address_map.h"

#include <algorithm>
#include <utility>

#include "sim/engine/firmware/run_on_chip.h"

namespace spillway::sim {
namespace {

constexpr Address address_space_end = Address{1} << 32;

void check_apart(const Platform& platform, const std::vector<MemoryWindow>& windows) {
  struct Claim {
    Address base = 0;
    Address end = 0;
    std::string owner;
    std::string remedy;
  };
  std::vector<Claim> claims;
  for (const MemoryWindow& window : windows) {
    const std::string& name = platform.memories[window.memory].name;
    claims.push_back(
        {window.base, window.end, window.name(platform),
         fmt::format("memories.{}.{}base", name, window.is_uncached ? "uncached_" : "")});
  }
  for (const DmaWindow& dma : dma_windows(platform)) {
    const std::string& name = platform.engines[dma.engine].name;
    claims.push_back({dma.base, dma.base + dma_window_size, "the registers of " + name,
                      fmt::format("engines.{}.registers", name)});
  }
  for (auto later = claims.begin(); later != claims.end(); ++later) {
    for (auto earlier = claims.begin(); earlier != later; ++earlier) {
      if (earlier->base < later->end && later->base < earlier->end) {
        reject("{} at {:#x} and {} at {:#x} overlap; change {}", earlier->owner, earlier->base,
               later->owner, later->base, later->remedy);
      }
    }
  }
}

}  // namespace

std::vector<DmaWindow> dma_windows(const Platform& platform) {
  // None of the built-in chips has a memory here.
  constexpr Address usual_base = 0x4F000000;
  std::vector<DmaWindow> windows;
  for (int engine = 0; engine < size_of(platform.engines); ++engine) {
    if (const DmaSpec* dma = platform.engines[engine].dma()) {
      const int number = size_of(windows);
      windows.push_back(
          {engine,
           static_cast<uint32_t>(dma->registers.value_or(usual_base + number * dma_window_size)),
           dma->interrupt.value_or(number)});
    }
  }
  return windows;
}

Platform with_code_parts(Platform platform) {
  for (MemorySpec& memory : std::exchange(platform.code_memories, {})) {
    platform.memories.push_back(std::move(memory));
  }
  for (CacheSpec& cache : std::exchange(platform.code_caches, {})) {
    platform.caches.push_back(std::move(cache));
  }
  return platform;
}

std::vector<MemoryWindow> memory_windows(const Platform& platform) {
  std::vector<MemoryWindow> windows;
  for (const bool is_uncached : {false, true}) {
    for (int index = 0; index < size_of(platform.memories); ++index) {
      const MemorySpec& memory = platform.memories[index];
      const Address base =
          is_uncached ? memory.uncached_base.value_or(address_space_end) : memory.base;
      if (base < address_space_end) {
        windows.push_back(
            {index, base, std::min(base + memory.size.count, address_space_end), is_uncached});
      }
    }
  }
  check_apart(platform, windows);
  return windows;
}

const MemoryWindow* window_holding(const std::vector<MemoryWindow>& windows, Address address,
                                   int64_t bytes) {
  const auto found = std::ranges::find_if(
      windows, [&](const MemoryWindow& window) { return window.holds(address, bytes); });
  return found == windows.end() ? nullptr : &*found;
}

int simulated_core(const Platform& platform) {
  for (int index = 0; index < size_of(platform.engines); ++index) {
    const McuSpec* core = platform.engines[index].mcu();
    if (core != nullptr && core->design == nullptr) {
      reject("the core {} of {} has no cycle table, so it cannot run a program",
             platform.engines[index].name, platform.name);
    }
    if (core != nullptr) {
      return index;
    }
  }
  reject("{} has no core to run a program on", platform.name);
}

std::optional<int> cache_for_fetches(const Platform& platform, int core, int memory) {
  using Holds = CacheSpec::Holds;
  for (const Holds holds : {Holds::code, Holds::both, Holds::unstated}) {
    for (int index = 0; index < size_of(platform.caches); ++index) {
      const CacheSpec& cache = platform.caches[index];
      if (cache.holds == holds && contains(cache.engines, core) &&
          contains(cache.memories, memory)) {
        return index;
      }
    }
  }
  return std::nullopt;
}

}  // namespace spillway::sim
