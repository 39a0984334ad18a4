// The energy of a stretch of work: the platform's figures, times what the simulation counted.
#pragma once

#include "models/spec/platform.h"
#include "models/tlm/counters.h"

namespace spillway::sim {

struct Simulation;

struct EnergyItem {
  std::string part;
  EnergyUse use = EnergyUse::read;
  double joules = 0;
  std::string source;  // The source of the figure, which is empty if the figure is assumed.
};

struct Energy {
  double joules = 0;
  std::vector<EnergyItem> items;
  Names unpriced;  // These parts did work for which the platform gives no figure.

  [[nodiscard]] double sourced_joules() const;
};

// What the parts did in a stretch of time. Each list is in the order of the platform's.
struct Activity {
  struct OfEngine {
    Duration time;  // The engine had a command for this long.
    double multiplies = 0;
  };

  Duration awake;  // Every part draws its `static` power for this long.
  std::vector<OfEngine> engines;
  std::vector<MemoryCounters> memories;
  std::vector<CacheCounters> caches;
};

Energy energy_of(const Platform& platform, const Activity& activity);
Energy energy_of(const Platform& platform, const Simulation& simulation);

}  // namespace spillway::sim
