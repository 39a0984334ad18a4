// A reason for the verdict `fail`, with the sizes and the place that reports show.
#pragma once

#include <optional>

#include "planner/plan/plan.h"

namespace spillway::planner {

enum class FailureKind {
  fast_arena,
  reservation,
  slow_pool,
  flash,
  import,
  invalid_plan,
  mismatch,
  unsupported,
  deadline
};

inline const std::string& to_string(FailureKind kind) {
  static const Names names{"fast_arena",   "reservation", "slow_pool",   "flash",   "import",
                           "invalid_plan", "mismatch",    "unsupported", "deadline"};
  return names[static_cast<std::size_t>(kind)];
}

struct Failure {
  FailureKind kind = FailureKind::invalid_plan;
  std::string message;
  std::optional<Bytes> needed;
  std::optional<Bytes> available;
  std::optional<OperatorId> op;
  std::optional<TensorId> tensor;  // The largest one in the pool while that operator runs.
  std::optional<PoolKind> pool;    // The pool that overflows.
};

}  // namespace spillway::planner
