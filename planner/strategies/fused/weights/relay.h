// Chooses which weights of a schedule to relay: to copy from their slow store to a quicker pool
// while that store would be idle, and to read from there.
#pragma once

#include "planner/schedule/layout/layout.h"
#include "planner/strategies/fused/costs/cost_model.h"

namespace spillway::planner::fused {

// The seconds for which a long copy of one byte occupies the pool's memory and its bus.
double seconds_per_byte(const Platform& platform, PoolKind pool);

// The weights pools that a DMA engine can copy to `via`, and that are slow enough for that to help.
std::vector<PoolKind> stores_behind(const Platform& platform, PoolKind via);

// The most bytes of a pool that are live during each stage.
std::vector<Bytes> live_by_stage(const Platform& platform, const Layout& layout, PoolKind pool);

class RelayPlanner {
 public:
  // Estimates the schedule's stages twice: as they are, and with their weights in `via`.
  RelayPlanner(const CostModel& costs, const Schedule& schedule, PoolKind via);

  // The largest share of the schedule's time that relaying could save.
  [[nodiscard]] double max_saving() const;

  // Returns the schedule with the relays that pay, if any do, within `room` bytes of the pool.
  [[nodiscard]] std::optional<Schedule> relayed_within(Bytes room) const;

  // What one stage asks of the slow stores. All times are in seconds.
  struct StageNeeds {
    double as_stored = 0;   // How long the stage takes as it is.
    double as_relayed = 0;  // How long it takes if its weights are already in the quicker pool.
    double fetching = 0;    // How long its own reads occupy the stores.
    // The parts that it is the first to read, and that can be relayed. The smallest comes first.
    std::vector<WeightPart> parts;
    std::vector<double> fetching_parts;  // What each of those adds to `fetching`.
    int last_stage = 0;                  // The last stage that reads any of them.
  };

 private:
  void add_needs(const Layout& layout, const Plan& plan);

  const Graph& graph_;
  const Platform& platform_;
  const Schedule& schedule_;
  PoolKind via_;
  std::vector<PoolKind> stores_;
  std::vector<Bytes> live_;
  std::vector<StageNeeds> needs_;
};

}  // namespace spillway::planner::fused
