// Checks what only a real runtime's own layout has: reserved room, and results that lie over the
// inputs from which they are made.
#include <limits>

#include "planner/checker/passes.h"
#include "workloads/graph/analyses/overlap.h"

namespace spillway::checker {
namespace {

// An operator that the runtime splits into steps may be done with its input before it writes.
bool has_steps(const Plan& plan, OperatorId op) {
  return std::ranges::any_of(plan.reserved, [op](const Reservation& room) {
    return room.use == ReservedFor::intermediate && room.serves(op);
  });
}

// The parts of a concatenation or a split may lie inside the whole.
bool lies_within(const Buffer& part, const Buffer& all) {
  return all.offset <= part.offset && part.offset + part.size <= all.offset + all.size;
}

// Besides those cases, an output may start so far below its input that its writes never catch up
// with the reads.
bool may_write_over(const Subject& subject, const Command& command, BufferId from, BufferId to) {
  const Operator& op = subject.graph.operators[command.op];
  const Buffer& old = subject.plan.buffers[from];
  const Buffer& made = subject.plan.buffers[to];
  const bool only_moves = op.rules.work(command.region).kernel == KernelClass::move;
  if (has_steps(subject.plan, command.op) || (op.rules.joins && lies_within(old, made)) ||
      (only_moves && op.outputs.size() > 1 && lies_within(made, old))) {
    return true;
  }
  for (std::size_t i = 0; i < op.inputs.size(); ++i) {
    if (command.reads[i] != from ||
        (old.offset == made.offset && may_overwrite(subject.graph, op, op.inputs[i]))) {
      continue;
    }
    const std::optional<Bytes> lead =
        overlap_lead(subject.graph, std::array{command.op}, op.inputs[i]);
    if (!lead || made.offset + *lead > old.offset) {
      return false;
    }
  }
  return true;
}

// The ranks of the first and the last of some commands.
struct Span {
  int first = std::numeric_limits<int>::max();
  int last = -1;

  void add(int rank) { *this = {std::min(first, rank), std::max(last, rank)}; }
};

Span span_of(const Histories& histories, BufferId id) {
  const History& history = histories[id];
  Span span;
  for (const CommandId user : history.users) {
    span.add(histories.ordering().rank(user));
  }
  return {history.is_full_at_start ? -1 : span.first,
          history.is_needed_at_end ? std::numeric_limits<int>::max() : span.last};
}

// A reservation lasts from one operator to another, which says when it is in use only if the
// operators take turns. The commands of one operator may still run side by side.
void check_operators_take_turns(const Subject& subject, const Ordering& ordering) {
  std::vector<CommandId> before;
  std::vector<CommandId> present;
  for (const CommandId id : ordering.sorted()) {
    const Command& command = subject.plan.commands[id];
    if (command.is_transfer()) {
      continue;
    }
    if (!present.empty() && subject.plan.commands[present.back()].op != command.op) {
      before = ordering.latest(present);
      present.clear();
    }
    for (const CommandId earlier : before) {
      if (!ordering.precedes(earlier, id)) {
        fault("{} does not wait for {}, but a runtime's own arena serves one operator at a time",
              subject.command_name(id), subject.command_name(earlier));
      }
    }
    present.push_back(id);
  }
}

}  // namespace

std::vector<CommandId> safe_overwriters(const Subject& subject, const Histories& histories,
                                        BufferId from, BufferId to) {
  const std::vector<CommandId>& writers = histories[to].writers;
  const auto is_safe = [&](CommandId id) {
    const Command& command = subject.plan.commands[id];
    return command.kind == CommandKind::compute && contains(command.reads, from) &&
           command.op == subject.plan.commands[writers.front()].op &&
           may_write_over(subject, command, from, to);
  };
  return std::ranges::all_of(writers, is_safe) ? writers : std::vector<CommandId>{};
}

void check_reservations(const Subject& subject, const Histories& histories) {
  const Plan& plan = subject.plan;
  if (!plan.is_runtime_layout) {
    return;
  }
  check_operators_take_turns(subject, histories.ordering());
  std::vector<Span> operators(subject.graph.operators.size());
  for (CommandId id = 0; id < size_of(plan.commands); ++id) {
    if (!plan.commands[id].is_transfer()) {
      operators[plan.commands[id].op].add(histories.ordering().rank(id));
    }
  }
  for (BufferId id = 0; id < size_of(plan.buffers); ++id) {
    const Buffer& buffer = plan.buffers[id];
    if (!buffer.has_room_of_its_own()) {
      continue;
    }
    const Span live = span_of(histories, id);
    for (const Reservation& room : plan.reserved) {
      if (room.pool != buffer.pool ||
          std::max(room.offset, buffer.offset) >=
              std::min(room.offset + room.size, buffer.offset + buffer.size)) {
        continue;
      }
      bool clashes = room.is_permanent();
      for (OperatorId op = room.first; op <= room.last && !clashes; ++op) {
        const Span& running = operators[op];
        clashes = has_steps(plan, op) ? live.first < running.first && running.last < live.last
                                      : live.first <= running.last && running.first <= live.last;
      }
      if (clashes) {
        fault("{} and {} overlap while both are live", subject.buffer_name(id),
              name_and_place(room));
      }
    }
  }
}

}  // namespace spillway::checker
