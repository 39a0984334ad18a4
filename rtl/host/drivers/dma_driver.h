// Drives a DMA block: it cuts copies into descriptors, and serves the block's bursts.
#pragma once

#include "rtl/host/drivers/axi_subordinate.h"
#include "rtl/host/drivers/descriptors.h"

namespace spillway::rtl {

// What the drivers of all DMA blocks offer.
class CopyDriver {
 public:
  struct Done {
    int channel = 0;
    bool has_failed = false;
    int64_t setup_cycles = 0;  // The job spent these on programming the block.
  };

  virtual ~CopyDriver() = default;

  // The two patterns must have the same segment and loop counts, and the channel must be idle.
  virtual void start(int channel, const AccessPattern& from, const AccessPattern& to,
                     int64_t first_cycle) = 0;
  // Returns the jobs that were done before this cycle.
  virtual std::vector<Done> run_cycle(int64_t cycle) = 0;
};

// This one is for a block with the ports of dma.svh.
class DmaDriver final : public CopyDriver {
 public:
  // A descriptor is given at most `loops` loops.
  DmaDriver(VerilatedBlock& block, int loops, Fabric& fabric, const Stalls& stalls = never_stalls);

  void start(int channel, const AccessPattern& from, const AccessPattern& to,
             int64_t first_cycle) override;
  std::vector<Done> run_cycle(int64_t cycle) override;

 private:
  struct Channel {
    DescriptorCursor cursor;
    int64_t first_cycle = 0;
    bool is_busy = false;
    bool is_offering = false;  // A descriptor is on the ports.
  };

  void offer(int index);

  VerilatedBlock& block_;
  DescriptorLimits limits_;
  Stalls stalls_;
  AxiSubordinate memory_;
  std::vector<Channel> channels_;
  Signal valid_;
  Signal ready_;
  Signal last_;
  Signal source_;
  Signal destination_;
  Signal bytes_;
  Signal counts_;
  Signal source_strides_;
  Signal destination_strides_;
  Signal done_;
  Signal error_;
};

}  // namespace spillway::rtl
