// What a technology makes of each sort of part: its blocks, their area and leakage, and the energy
// of its work. All of it is for the nominal voltage.
#pragma once

#include "models/spec/platform.h"
#include "models/spec/silicon/technology.h"

namespace spillway::inline hw {

struct SiliconBlock {
  std::string name;
  double area_mm2 = 0;
  double leakage_watts = 0;
};

struct SizedPart {
  std::vector<SiliconBlock> blocks;  // It is empty if the technology knows nothing of the part.
  EnergySpec energy;
  double access_seconds =
      0;  // This is the time of the part's SRAM, if it has to keep up with a clock.
};

// `keys` are the part's own, which hold the sizes that its timing does not keep.
SizedPart sized_memory(const Technology& technology, const MemorySpec& memory, const Keys& keys);
SizedPart sized_engine(const Technology& technology, const EngineSpec& engine, const Keys& keys);
SizedPart sized_cache(const Technology& technology, const CacheSpec& cache,
                      const std::vector<EngineSpec>& engines);
SizedPart sized_bus(const Technology& technology, const BusSpec& bus);

}  // namespace spillway::inline hw
