// The fused planner's cost model. It lists the ways to run each operator, remembers what tiles and
// transfers cost, and weighs a cost by the user's objective.
#pragma once

#include <span>

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include "planner/schedule/options.h"
#include "planner/strategies/fused/costs/tile_cost.h"

namespace spillway::planner::fused {

// A cost for each of an operator's assignments.
using AssignmentCosts = absl::InlinedVector<Cost, 4>;

// The engines that move data into and out of the fast pool.
struct CopyEngines {
  std::optional<int> weights;
  std::optional<int> activations;
  int channels = 1;          // The engine for activations has this many.
  bool share_a_bus = false;  // The weights pool and the slow pool are on the same bus.
};

// What the search needs to know of an operator before it has chosen any tiles.
struct OperatorProfile {
  // Those that copy the weights come first, and within each kind the fastest comes first.
  std::vector<Assignment> assignments;
  std::optional<Step> direct_step;  // Set if the operator can only run from the slow pool.
  double min_seconds = 0;           // Its best time with all its operands in the fast pool.
  Cost weights;                     // One read of its weights, at their memory's peak rate.
  int64_t max_commands = 0;         // Its share of the commands that a plan may have.
};

class CostModel {
 public:
  // Rejects a platform on which some operator cannot run.
  CostModel(const Graph& graph, const Platform& platform, const PlannerOptions& options);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  [[nodiscard]] const Platform& platform() const { return platform_; }
  [[nodiscard]] const PlannerOptions& options() const { return options_; }
  [[nodiscard]] const OperatorProfile& profile(OperatorId op) const { return profiles_[op]; }
  [[nodiscard]] const CopyEngines& copy_engines() const { return copy_engines_; }
  [[nodiscard]] bool is_streamed(TensorId tensor) const { return is_streamed_[tensor]; }
  [[nodiscard]] PoolKind io_pool() const { return platform_.io_pool(options_.fast_io); }
  [[nodiscard]] int64_t model_macs() const { return model_macs_; }
  [[nodiscard]] std::optional<double> max_extra_macs() const;

  // Keeps engines that cannot reach the pool from reading weights in place, where they could be
  // copied instead. It must be called before any tile is estimated.
  void copy_weights_unless_in_reach(PoolKind pool);

  // The search counts its steps here instead of reading a clock, so every machine gets one plan.
  [[nodiscard]] int64_t search_steps() const { return search_steps_; }
  void count_steps(int64_t steps) { search_steps_ += steps; }

  // The number that the planner minimises: seconds, bytes or joules, with small tie-breakers.
  [[nodiscard]] double objective_value(const Cost& cost) const {
    return cost.seconds * per_second_ + cost.bytes * per_byte_ + cost.joules * per_joule_ +
           cost.commands * per_command_;
  }

  // The cost of a `typical_tile` under each assignment. The span lasts until the next call.
  // `online_input` is as in a `Command`.
  std::span<const Cost> of_tile(OperatorId id, CommandKind kind, const Shape& extents,
                                std::optional<int> online_input = {});
  // The cost of loading or storing a piece of a tensor.
  Cost of_transfer(TensorId tensor, Direction direction, const Shape& extents);

 private:
  template <class Value, std::size_t Kinds>
  using ByExtents = std::array<absl::flat_hash_map<Shape, Value>, Kinds>;

  void weigh_objective();
  [[nodiscard]] CommandKind load_kind(TensorId tensor) const;
  Cost estimate_transfer(TensorId tensor, Direction direction, const Shape& extents);
  Buffer packed_guess(TensorId tensor, const Box& region);

  const Graph& graph_;
  const Platform& platform_;
  PlannerOptions options_;
  CopyEngines copy_engines_;
  std::vector<bool> is_streamed_;
  std::vector<OperatorProfile> profiles_;
  int64_t model_macs_ = 0;
  int64_t search_steps_ = 0;
  double per_second_ = 1;
  double per_byte_ = 0;
  double per_joule_ = 0;
  double per_command_ = 0;
  // Operators or tensors that are alike share the tables of the first of them.
  std::vector<OperatorId> alike_operators_;
  std::vector<TensorId> alike_tensors_;
  // For compute, accumulate, finish and exponentiate, and then accumulate and finish with each of
  // a product's two operands online.
  std::vector<ByExtents<AssignmentCosts, 8>> tiles_;
  std::vector<ByExtents<Cost, 2>> transfers_;  // For loads and stores.
  absl::flat_hash_map<TensorId, Buffer> packed_whole_;
};

}  // namespace spillway::planner::fused
