// A roofline bound on the latency of any plan. Each weight, input and output must move once, and
// each MAC must be done once. Those amounts are charged to the memories, buses and engines at their
// peak rates, and the busiest resource gives the bound. Dependencies and latencies are left out.
#pragma once

#include "planner/plan/plan.h"

namespace spillway::planner {

struct LowerBound {
  Duration time;
  std::string resource;
};

// The fewest bytes that an operator must read of an input. A window skips what lies between its
// strides, and a gather reads no more than it writes.
Bytes min_read(const Graph& graph, const Operator& op, int position);

// The ways in which a particular plan moves other bytes than the model holds.
struct Savings {
  bool streams_input = false;
  std::optional<Bytes> packed_weights;
  Bytes by_encoding;  // What an NPU's compiler takes off the weights.
  bool has_io_in_fast_pool = false;
  Bytes scales;  // The scales in the weights pools, which add to the model's bytes.
};

Savings savings_of(const Graph& graph, const Plan& plan);

LowerBound lower_bound(const Graph& graph, const Platform& platform, const Savings& savings = {});

}  // namespace spillway::planner
