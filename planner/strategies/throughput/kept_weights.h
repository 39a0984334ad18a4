// Chooses the weights that stay in the fast pool or the slow pool from frame to frame.
#pragma once

#include <set>

#include "planner/schedule/layout/layout.h"

namespace spillway::planner {

// For each constant, the seconds that one frame spends reading it from outside the fast pool.
using ReadCosts = std::vector<double>;

bool fits_writable_pools(const Platform& platform, const Layout& layout);

class WeightKeeper {
 public:
  // If it may not move weights, it keeps none.
  WeightKeeper(const Graph& graph, const Platform& platform, bool may_move_weights);

  // Whether the pool is quicker to read than some memory that stores weights.
  [[nodiscard]] bool is_worth_it(PoolKind pool) const;
  [[nodiscard]] Bytes room_for_all(PoolKind pool) const;
  [[nodiscard]] ReadCosts read_costs(const Plan& plan) const;

  [[nodiscard]] Schedule keeping_all(Schedule schedule, PoolKind pool) const;
  // Fills the room that the schedule leaves with the weights that save the most for their size.
  [[nodiscard]] Schedule keeping(Schedule schedule, const ReadCosts& costs) const;
  // Returns this share of the bytes that the slow pool keeps to their store, spread evenly over the
  // stages, so that both memories are read at once.
  [[nodiscard]] Schedule leaving_in_store(Schedule schedule, double share) const;

 private:
  [[nodiscard]] std::vector<TensorId> most_worth_keeping(const ReadCosts& costs) const;
  [[nodiscard]] std::set<TensorId> read_in_place(const Schedule& schedule) const;
  [[nodiscard]] Bytes room_for(TensorId id, PoolKind pool) const;
  [[nodiscard]] bool fits(const Schedule& schedule) const;
  [[nodiscard]] Schedule filled(Schedule schedule, PoolKind pool,
                                std::vector<TensorId> wanted) const;

  const Graph& graph_;
  const Platform& platform_;
  bool may_move_weights_;
  std::vector<TensorId> roots_;
  std::vector<Bytes> sizes_;
  std::vector<TensorId> constants_;  // Those with storage of their own, in order of first use.
  std::vector<double> macs_;         // By constant: those of the operators that read it.
};

}  // namespace spillway::planner
