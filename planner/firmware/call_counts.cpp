#include "planner/firmware/call_counts.h"

#include "models/timing/engine/core/counted_code.h"
#include "planner/firmware/calls/call_maker.h"
#include "planner/plan/facts.h"
#include "planner/plan/firmware/counted_call.h"
#include "planner/plan/firmware/dispatch.h"

namespace spillway::firmware {
namespace {

// It follows runtime/core/spw_copy.h.
int64_t pieces_of(const Call& call) {
  const int64_t rows = call.fields[Call::extents];
  int64_t stretches = 1;
  bool are_joined = true;
  for (const int view : {0, 1}) {
    const auto field = [&](int which) { return call.fields[Call::field_of_view(view, which)]; };
    const int64_t length = field(Call::ring_length);
    stretches += length > 0 && field(Call::ring_position) % length + rows > length ? 1 : 0;
    are_joined = are_joined && field(Call::strides) == call.fields[Call::extents + 2];
  }
  return are_joined || call.fields[Call::extents + 1] == 1 ? stretches : rows;
}

}  // namespace

std::vector<CallCount> call_counts(const Graph& graph, const Plan& plan) {
  std::vector<CallCount> counts(plan.commands.size());
  CallMaker maker{graph, plan};
  for (CommandId id = 0; id < size_of(counts); ++id) {
    const Command& command = plan.commands[id];
    const std::vector<Access> accesses = accesses_of(graph, command);
    if (command.kind == CommandKind::view || accesses.empty()) {
      continue;
    }
    CallCount& count = counts[id];
    for (const Call& call : maker.calls_of(id)) {
      ++count.calls;
      count.pieces += command.kind == CommandKind::copy ? pieces_of(call) : 0;
    }
    count.further_calls = std::max<int64_t>(count.calls - least_calls(graph, command, accesses), 0);
  }
  return counts;
}

std::vector<std::map<std::string, double>> loop_turns(const Graph& graph, const Platform& platform,
                                                      const Plan& plan) {
  std::vector<std::map<std::string, double>> turns(graph.operators.size());
  const std::vector<CallCount> counts = call_counts(graph, plan);
  const std::vector<OperatorId> served = operators_served(plan);
  for (CommandId id = 0; id < size_of(counts); ++id) {
    const Command& command = plan.commands[id];
    if (counts[id].calls == 0) {
      continue;
    }
    std::map<std::string, double>& own = turns[served[id]];
    own[command.is_transfer() ? "copy" : "call"] += static_cast<double>(counts[id].calls);
    if (platform.engines[command.engine].dma() != nullptr) {
      own["start"] += static_cast<double>(counts[id].pieces);
      continue;
    }
    CountedCall call = counted_call_of(graph, platform, plan, command);
    if (call.code == nullptr) {
      own["uncounted"] += 1;
      continue;
    }
    call.trips.set(Trip::calls, counts[id].calls);
    for (const CountedLoop& loop : call.code->loops) {
      if (const double count = loop.turns(call.trips); count > 0) {
        own[fmt::format("{}: {}", call.code->name, loop.name)] += count;
      }
    }
  }
  return turns;
}

}  // namespace spillway::firmware
