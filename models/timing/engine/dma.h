// The description of a DMA engine, and the cycles that software takes to set a copy up.
#pragma once

#include <optional>

#include "models/timing/engine/job.h"
#include "models/timing/keys.h"

namespace spillway::inline hw {

struct DmaSpec {
  int channels = 1;
  // One descriptor can walk this many. A deeper pattern takes a chain of descriptors.
  int dimensions = 1;
  Cycles setup_cycles;
  Cycles descriptor_cycles;  // Each further descriptor of a chain takes these.
  // An AXI engine works on clock edges, in aligned beats and within 4 KiB, and each address and
  // response takes a cycle. In any other engine, only the bytes take time.
  bool is_axi = true;
  // A program on the instruction-set simulator finds the engine at this address and this line.
  std::optional<Address> registers;
  std::optional<int> interrupt;

  // The call's two operands are the source and the destination. An input that streams in from
  // outside the chip has no source.
  [[nodiscard]] Job job_for(const KernelCall& call) const;
};

DmaSpec read_dma(const Keys& keys);

}  // namespace spillway::inline hw
