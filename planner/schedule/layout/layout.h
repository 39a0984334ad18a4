// Gives every tensor and window of a schedule a lifetime and an offset. That shows how much of each
// pool a plan needs, without spelling out its commands. Lifetimes are counted in moments, as
// residency.h defines them.
#pragma once

#include <map>
#include <memory>

#include "planner/plan/plan.h"
#include "planner/schedule/layout/residency.h"
#include "planner/schedule/tiling/loop_nest.h"

namespace spillway::planner {

// Room in a pool from one moment to another. The buffers of successive tiles take turns in it.
struct Slot {
  PoolKind pool = PoolKind::fast;
  TensorId tensor = 0;
  Block block;
  Bytes offset;
  Content content = Content::values;
  bool is_scratch =
      false;  // It holds no tensor, but the scratch of the kernels that make `tensor`.
};

struct Layout {
  static constexpr int none = -1;

  struct OfStage {
    std::unique_ptr<StageLoopNest> loops;  // This is null unless the stage is depth first.
    // The first slot of each tensor that passes through the fast pool. Any second one follows it.
    std::map<TensorId, int> slots;
    int sums = none;
    int statistics = none;  // What a softmax that is split remembers of its rows.
    int first_moment = 0;
  };

  // The slots of one of the schedule's `weight_parts`.
  struct OfPart {
    int stored = none;
    int relayed = none;
    int first_stage = 0;  // The first stage that reads a relayed part.
  };

  std::vector<TensorId> owners;  // As `buffer_owners` gives them.
  std::vector<Slot> slots;
  std::vector<int> whole_slots;  // The slot in which each owner lies whole, or `none`.
  std::vector<OfStage> stages;
  std::vector<OfPart> parts;          // A constant that has parts has no whole slot.
  std::vector<OperatorId> operators;  // The operator that a message names for each moment.
  ByPool<Bytes> peaks;                // Compressed weights are left out.
  int64_t tiles = 0;
  std::vector<Reservation> reserved;   // Only a real runtime's own layout has any.
  std::map<TensorId, int> kept_slots;  // The slot of each of the schedule's kept weights.
  std::vector<FrameRoom> frame_rooms;
  std::map<OperatorId, int> scratch_slots;  // Only compiled firmware has any.

  [[nodiscard]] bool fits(const Platform& platform, PoolKind pool) const {
    return peaks[pool] <= platform.pool_size(pool);
  }
  int add_slot(const Slot& slot) {
    slots.push_back(slot);
    return size_of(slots) - 1;
  }
  // Gives the latest stage its loops, and counts its tiles. A result is exported from the stage if
  // it has a whole slot.
  LoopNest add_loops(const Graph& graph, const Stage& stage);
};

// A layout that knows the schedule's aliases, and has no slots yet.
Layout empty_layout(const Graph& graph, const Schedule& schedule);

// The layout takes as much of each pool as it needs, and the caller judges whether that fits.
Layout lay_out(const Graph& graph, const Platform& platform, const Schedule& schedule);

// Does what `lay_out` does, but leaves out the offsets and the peaks, which take most of its time.
Layout list_slots(const Graph& graph, const Platform& platform, const Schedule& schedule);

// The layout of a real runtime's own schedule, in which every offset is that runtime's.
Layout deployed_layout(const Graph& graph, const Schedule& schedule);

// Puts a constant's parts at the ends of their pools. Returns false if the schedule lists none.
bool add_stored_parts(const Graph& graph, const Platform& platform, const Schedule& schedule,
                      TensorId id, Layout& layout);

// Adds a slot for each relayed part. The layout must have all its stages.
void add_relayed_parts(const Graph& graph, const Schedule& schedule, Layout& layout);

// The scratch that a step needs in the fast pool when it runs whole.
Bytes whole_scratch(const Graph& graph, const Step& step);

// The window of an operand of a depth-first stage that passes through the fast pool.
Window window_in(const Stage& stage, const LoopNest& nest, int operand);

}  // namespace spillway::planner
