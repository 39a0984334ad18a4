#include "planner/strategies/fused/order.h"

#include <numeric>

namespace spillway::planner::fused {
namespace {

constexpr OperatorId no_operator = -1;

std::vector<OperatorId> writers_of(const Graph& graph) {
  std::vector<OperatorId> writers(graph.tensors.size(), no_operator);
  for (OperatorId id = 0; id < size_of(graph.operators); ++id) {
    for (const TensorId output : graph.operators[id].outputs) {
      writers[output] = id;
    }
  }
  return writers;
}

// A post-order walk from the model's outputs, which finishes each branch before it begins the next.
// Of an operator's inputs, those of higher `urgency` are made first.
template <class Urgency>
Order depth_first(const Graph& graph, const std::vector<Urgency>& urgency) {
  const std::vector<OperatorId> writers = writers_of(graph);
  enum class Mark { unseen, waiting, placed };
  std::vector<Mark> marks(graph.operators.size());
  std::vector<OperatorId> stack;
  const auto push_writers = [&](std::vector<TensorId> tensors) {
    std::ranges::stable_sort(tensors, std::greater{}, [&](TensorId id) { return urgency[id]; });
    for (auto id = tensors.rbegin(); id != tensors.rend(); ++id) {
      if (writers[*id] != no_operator && marks[writers[*id]] == Mark::unseen) {
        stack.push_back(writers[*id]);
      }
    }
  };
  Order order;
  for (push_writers(graph.outputs); !stack.empty();) {
    const OperatorId id = stack.back();
    if (marks[id] == Mark::unseen) {
      marks[id] = Mark::waiting;
      push_writers(graph.operators[id].inputs);
      continue;
    }
    if (std::exchange(marks[id], Mark::placed) == Mark::waiting) {
      order.push_back(id);
    }
    stack.pop_back();
  }
  return order;
}

// The largest operand is made last, so that it can be fused with what reads it.
std::vector<Bytes> smallest_first(const Graph& graph) {
  std::vector<Bytes> urgency;
  urgency.reserve(graph.tensors.size());
  for (const Tensor& tensor : graph.tensors) {
    urgency.push_back(Bytes{} - tensor.bytes());
  }
  return urgency;
}

// This is Sethi and Ullman's rule for registers: the branch whose peak is furthest above its result
// goes first. A branch starts at the nearest tensor that others read too.
std::vector<Bytes> steepest_first(const Graph& graph) {
  const std::vector<std::vector<OperatorId>> readers = readers_of(graph);
  std::vector<Bytes> urgency(graph.tensors.size());
  for (const Operator& op : graph.operators) {
    Bytes peak;
    for (const TensorId id : op.inputs) {
      if (!graph.tensors[id].is_constant() && readers[id].size() == 1) {
        peak = std::max(peak, urgency[id] + graph.tensors[id].bytes());
      }
    }
    for (const TensorId id : op.outputs) {
      urgency[id] = std::max(peak, graph.tensors[id].bytes()) - graph.tensors[id].bytes();
    }
  }
  return urgency;
}

// The area under the curve of live activation bytes.
double bytes_times_steps(const Graph& graph, const Order& order) {
  std::vector<int> latest_use(graph.tensors.size());
  double total = 0;
  for (int step = 0; step < size_of(order); ++step) {
    const Operator& op = graph.operators[order[step]];
    for (const TensorId id : op.inputs) {
      const Bytes bytes = graph.tensors[id].is_constant() ? Bytes{} : graph.tensors[id].bytes();
      total += static_cast<double>(bytes.count) * (step - std::exchange(latest_use[id], step));
    }
    for (const TensorId id : op.outputs) {
      latest_use[id] = step;
    }
  }
  return total;
}

// State must be read and updated in the file's order, and a runtime's partitions must not mix.
bool keeps_its_order(const Graph& graph) {
  return std::ranges::any_of(graph.operators, [&graph](const Operator& op) {
    return touches_state(graph, op) || (!op.host_reason.empty() && !op.is_view);
  });
}

}  // namespace

std::optional<Order> soonest_branch_first(const Graph& graph, const std::vector<double>& ends) {
  std::vector<double> urgency(graph.tensors.size());
  for (OperatorId id = 0; id < size_of(graph.operators); ++id) {
    for (const TensorId output : graph.operators[id].outputs) {
      urgency[output] = -ends[id];
    }
  }
  return keeps_its_order(graph) ? std::nullopt : std::optional{depth_first(graph, urgency)};
}

std::vector<Order> promising_orders(const Graph& graph) {
  std::vector<Order> orders{Order(graph.operators.size())};
  std::iota(orders.front().begin(), orders.front().end(), 0);
  if (keeps_its_order(graph)) {
    return orders;
  }
  for (const std::vector<Bytes>& urgency : {smallest_first(graph), steepest_first(graph)}) {
    if (Order order = depth_first(graph, urgency); !contains(orders, order)) {
      orders.push_back(std::move(order));
    }
  }
  std::ranges::stable_sort(
      orders, {}, [&graph](const Order& order) { return bytes_times_steps(graph, order); });
  return orders;
}

}  // namespace spillway::planner::fused
