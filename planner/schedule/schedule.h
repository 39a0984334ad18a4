// A schedule is a planner's decisions: the order of the operators, their stages and tiles, and the
// pool of each tensor. `lay_out` gives it offsets, and `lower` turns it into a plan.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "models/spec/platform.h"
#include "planner/runtimes/deployment.h"
#include "workloads/graph/graph.h"

namespace spillway::planner {

// The engines that run an operator. If there are several, each tile is cut along `axis` of the
// output and shared among them.
struct EngineSet {
  std::vector<int> engines;
  int axis = no_axis;

  bool operator==(const EngineSet&) const = default;
};

// One operator of a stage.
struct Step {
  OperatorId op = 0;
  EngineSet engine_set;
  bool is_alias = false;  // The operator is a view that shares its input's buffer, with no copy.
  std::optional<TensorId> overwrites;  // The input whose place the output takes.
  bool is_direct = false;  // The operator works in the slow pool, as a stage of its own.
  // In a schedule that overlaps, this step and all later ones wait for all the earlier ones. In a
  // depth-first stage, only the first step can be a barrier.
  bool is_barrier = false;

  bool operator==(const Step&) const = default;
};

// A loop over an axis of the output of a stage's last operator, in tiles of `step` indices. The
// axis after the output's last stands for what that operator sums over.
struct Loop {
  int axis = 0;
  int64_t step = 1;

  bool operator==(const Loop&) const = default;
};

// A halo is the rim of extra indices that a tile needs beyond its own, as for a 3x3 convolution.
// Outer loops always recompute or reload their halos. This says what the innermost loop does.
enum class Halos {
  recomputed,
  kept,                // Line buffers keep them from one tile to the next.
  kept_except_inputs,  // They are kept, but each tile loads all that it needs of the inputs.
};

// Says how a stage runs a softmax whose rows its last operator sums over, as in attention. With all
// but the first, the softmax and what leads to it follow the loop over that sum, a block at a time.
enum class SoftmaxForm {
  whole_rows,
  online,      // One pass keeps a running maximum and total, and rescales the partial sums.
  two_passes,  // The first finds the maximum and the total, and the second makes the scores again.
};

// In a depth-first stage, each tile of the last operator's output is pulled through all the steps,
// so the tensors between them are never whole.
struct DepthFirst {
  std::vector<Loop> loops;  // The outermost comes first. With none, there is one tile.
  Halos halos = Halos::recomputed;
  bool is_double_buffered = false;
  SoftmaxForm softmax = SoftmaxForm::whole_rows;

  bool operator==(const DepthFirst&) const = default;
};

enum class WeightUse {
  in_place,  // Engines read them from the weights pool.
  tiled,     // They are copied into the fast pool as each tile needs them.
  resident,  // They are copied there whole, before the stage.
};

struct Stage {
  std::vector<Step> steps;
  std::optional<DepthFirst> depth_first;  // Without this, each step runs whole in turn.
  WeightUse weights = WeightUse::in_place;
  int weights_lead = 0;  // The weights get their room this many stages early, to be prefetched.
  // A pipeline of frames is cut before this stage. The sections between cuts share no room, so
  // each can work on another frame.
  bool starts_section = false;

  bool operator==(const Stage&) const = default;
};

// A constant, or a slice of one, and the way from its store to the engines.
struct WeightPart {
  TensorId tensor = 0;
  Box region;
  PoolKind pool = PoolKind::weights;  // The weights pool that stores it.
  // If this is set, the part is relayed: it is copied to this pool ahead of its first use, and is
  // read from there.
  std::optional<PoolKind> via;
  int lead = 0;  // The copy gets its room this many stages before that use.

  [[nodiscard]] PoolKind read_from() const { return via.value_or(pool); }
  bool operator==(const WeightPart&) const = default;
};

struct Schedule {
  std::string planner;
  std::vector<Stage> stages;
  // The pool of each activation. One that lives outside the fast pool passes through it in each
  // stage that uses it. A streamed input has no pool, nor has a tensor that stays inside a
  // depth-first stage.
  std::vector<std::optional<PoolKind>> pools;
  bool packs_weights = false;
  // A constant that is not listed lies whole in the first weights pool. The parts of one that is
  // listed are neighbours here, and cut it along one axis, in order.
  std::vector<WeightPart> weight_parts;
  bool fast_io = false;  // The inputs start in the fast pool, and the outputs end there.
  // Each engine takes its own steps in order, and waits for another engine only to use its results.
  // Without this, each operator waits for the one before it.
  bool overlaps = false;
  // This is set if the schedule is a real runtime's own, and then says where everything lies.
  std::shared_ptr<const runtimes::Deployment> deployment;
  // Each frame in flight has its own inputs and outputs, and its own copy of whatever crosses from
  // one section to another. With no sections, it has its own copy of every activation.
  int frames_in_flight = 1;
  // The first frame copies each of these constants to a pool, where it then lives for good.
  std::map<TensorId, PoolKind> kept_weights;

  bool operator==(const Schedule&) const = default;
};

}  // namespace spillway::planner
