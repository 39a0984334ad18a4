// Puts commands in turn where no data forces an order. Operators' commands form chains: a single
// one, or one for each engine if the schedule overlaps. Each pool gives its weights in their order
// of use.
#pragma once

#include <map>
#include <optional>

#include "planner/plan/plan.h"
#include "planner/schedule/layout/moment_order.h"

namespace spillway::planner {

// Commands must be added in the order of the plan.
class Sequencer {
 public:
  Sequencer(const Graph& graph, const Schedule& schedule, const Plan& plan);

  [[nodiscard]] int chain_count() const { return size_of(chain_ends_); }
  // The chains that a command is on. A transfer is on none.
  [[nodiscard]] std::span<const int> chains_of(CommandId id) const;

  // These append the commands that `id` waits for. Any of those may be -1, which stands for none.
  void add_operator(CommandId id, std::vector<CommandId>& waits);
  void add_fetch(CommandId id, PoolKind from, std::vector<CommandId>& waits);

 private:
  static constexpr CommandId none = -1;

  struct OfOperator {
    int moment = 0;
    std::vector<int> chains{0};
  };

  struct OfMoment {
    int engine = 0;  // Its fetches queue with those of the other moments on this engine.
    bool is_barrier = false;
    bool is_serial = true;  // Its commands run one by one, whatever their engines.
    CommandId last = none;
  };

  void note_moments(const Schedule& schedule);
  void follow_earlier_fetches(int moment, PoolKind from, std::vector<CommandId>& waits) const;

  const Graph& graph_;
  const Plan& plan_;
  std::vector<OfOperator> operators_;
  std::vector<CommandId> chain_ends_{none};
  ByPool<std::optional<CommandId>> last_fetch_;

  // The rest serves only a schedule that overlaps.
  std::optional<MomentOrder> order_;
  std::vector<OfMoment> moments_;
  std::vector<OperatorId> served_;
  std::vector<CommandId> before_barrier_;
  std::map<TensorId, CommandId> last_writers_;
  ByPool<std::map<int, std::map<int, CommandId>>> last_fetches_;  // By engine, and then by moment.
};

}  // namespace spillway::planner
