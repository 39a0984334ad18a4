// The checker's pass over online softmaxes. A product's sums are right only if they are rescaled by
// each block's factor exactly once, just before that block is added, and are divided by the total
// of the whole row. The statistics hold only the latest factor, so the commands must take turns:
//
//   exponentiate block 0, accumulate block 0, exponentiate block 1, accumulate block 1, ... finish
//
// The pass over the flow of data has already shown that the sums take every part once, in order.
#include "workloads/graph/analyses/online_softmax.h"

#include "planner/checker/passes.h"

namespace spillway::checker {
namespace {

struct TurnRules : Subject {
  const Histories& histories;

  void check() const {
    for (BufferId id = 0; id < size_of(plan.buffers); ++id) {
      if (plan.buffers[id].content == Content::statistics) {
        check_turns(histories[id]);
      } else if (plan.buffers[id].content == Content::sums) {
        check_one_scale(histories[id]);
      }
    }
  }

  [[nodiscard]] int row_axis(CommandId block) const {
    return graph.operators[plan.commands[block].op].rules.accumulation->cut_axis(0);
  }
  [[nodiscard]] Range range_of(CommandId block) const {
    return plan.commands[block].region[row_axis(block)];
  }

  void check_wait(CommandId earlier, CommandId later) const {
    if (!histories.ordering().precedes(earlier, later)) {
      fault("{} does not wait for {}, though both use the same statistics", command_name(later),
            command_name(earlier));
    }
  }

  void check_turns(const History& history) const {
    std::vector<CommandId> turn;  // The latest block, and then the commands that have used it.
    for (const CommandId id : history.users) {
      if (!turn.empty() && turn.back() == id) {
        continue;
      }
      if (plan.commands[id].kind != CommandKind::exponentiate) {
        if (turn.empty()) {
          fault("{} reads statistics that no softmax has written", command_name(id));
        }
        check_use(turn.front(), id);
        turn.push_back(id);
        continue;
      }
      if (const int64_t seen = turn.empty() ? 0 : range_of(turn.front()).end;
          seen != range_of(id).begin) {
        fault("{} needs the statistics of the first {} indices, but finds those of {}",
              command_name(id), range_of(id).begin, seen);
      }
      for (const CommandId earlier : turn) {
        check_wait(earlier, id);
      }
      turn = {id};
    }
  }

  void check_use(CommandId block, CommandId id) const {
    const Command& command = plan.commands[id];
    const Accumulation& sums = *graph.operators[command.op].rules.accumulation;
    const int input = command.online_input.value();
    if (sums.cut_axis(input) != row_axis(block)) {
      fault("{} does not sum along the rows of {}", command_name(id), command_name(block));
    }
    check_wait(block, id);
    const Range latest = range_of(block);
    if (command.kind == CommandKind::finish) {
      if (latest.end != sums.extent) {
        fault("{} needs the total of all {} indices, but finds that of {}", command_name(id),
              sums.extent, latest.end);
      }
    } else if (command.part != latest) {
      fault("{} adds the part {}:{}, but the statistics are those of the block {}:{}",
            command_name(id), command.part.begin, command.part.end, latest.begin, latest.end);
    } else if (histories[command.reads[input]].writers != std::vector{block}) {
      fault("{} needs {} to be written by {} alone", command_name(id),
            buffer_name(command.reads[input]), command_name(block));
    }
  }

  void check_one_scale(const History& history) const {
    for (const CommandId id : history.users) {
      const Command& command = plan.commands[id];
      const Command& first = plan.commands[history.users.front()];
      if (command.online_input != first.online_input ||
          (command.online_input && command.statistics != first.statistics)) {
        fault("{} does not rescale its sums by the same statistics as {}", command_name(id),
              command_name(history.users.front()));
      }
    }
  }
};

}  // namespace

void check_online_command(const Subject& subject, CommandId id) {
  const Command& command = subject.plan.commands[id];
  const Operator& op = subject.graph.operators[command.op];
  if (command.online_input && !command.uses_sums()) {
    fault("{} has no sums to rescale", subject.command_name(id));
  }
  if (const std::optional<std::string> reason =
          command.online_input ? why_not_rescaled(subject.graph, op, *command.online_input)
                               : why_not_online(subject.graph, op)) {
    fault("{} cannot be part of an online softmax: {}", subject.command_name(id), *reason);
  }
  if (const EngineSpec& engine = subject.platform.engines[command.engine];
      engine.mcu() == nullptr) {
    fault("{} is part of an online softmax, which needs a core, not '{}'", subject.command_name(id),
          engine.name);
  }
  if (volume(command.region) == 0) {
    fault("{} is part of an online softmax, but has an empty region", subject.command_name(id));
  }
  const Access access = statistics_access(subject.graph, command);
  if (!subject.exists(access.buffer) ||
      subject.plan.buffers[access.buffer].tensor != access.tensor ||
      subject.plan.buffers[access.buffer].region != access.region) {
    fault("{} needs statistics for just its rows, which buffer {} does not hold",
          subject.command_name(id), access.buffer);
  }
  subject.check_size(access.buffer, statistics_size(access.region));
}

void check_online_turns(const Subject& subject, const Histories& histories) {
  TurnRules{subject, histories}.check();
}

}  // namespace spillway::checker
