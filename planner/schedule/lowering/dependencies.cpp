// Dependencies come from hazard analysis, followed by a partial transitive reduction. For each
// command in order:
//  1. Look up the bytes that it touches in an interval map of last writers and their readers, and
//     wait for those (read after write, write after read, write after write).
//  2. Also wait for the commands whose turn comes before its own (sequencer.h).
//  3. Drop the waits that other waits imply. The operators' commands form a few chains, so it is
//     enough to know, on each chain, the last command that it follows and the first that follows
//     it.
// The reduction only shortens the plan, and does not change which orders it allows.
#include "planner/schedule/lowering/dependencies.h"

#include <limits>
#include <map>

#include "planner/plan/access.h"
#include "planner/schedule/lowering/sequencer.h"

namespace spillway::planner {
namespace {

constexpr CommandId none = -1;
constexpr CommandId no_later_command = std::numeric_limits<CommandId>::max();

// Records which command last wrote each range of a pool or a ring, and which have read it since.
class Hazards {
 public:
  void touch(int64_t begin, int64_t end, Direction direction, CommandId id,
             std::vector<CommandId>& waits) {
    const auto last = split_at(end);
    const auto first = split_at(begin);
    for (auto span = first; span != last; ++span) {
      Use& use = span->second;
      waits.push_back(use.writer);
      if (direction == Direction::write) {
        waits.insert(waits.end(), use.readers.begin(), use.readers.end());
      } else {
        use.readers.push_back(id);
      }
    }
    if (direction == Direction::write) {
      first->second = {id, {}};
      spans_.erase(std::next(first), last);
    }
  }

 private:
  struct Use {
    CommandId writer = none;
    std::vector<CommandId> readers;
  };

  std::map<int64_t, Use>::iterator split_at(int64_t offset) {
    return spans_.try_emplace(offset, std::prev(spans_.upper_bound(offset))->second).first;
  }

  std::map<int64_t, Use> spans_{{0, Use{}}};
};

// Knows how each command lies to one chain of operators' commands.
class Chain {
 public:
  explicit Chain(const std::vector<Command>& commands)
      : commands_{commands},
        last_before_(commands.size(), none),
        first_after_(commands.size(), no_later_command) {}

  // The wait that is furthest along the chain implies every wait that comes before that point.
  void prune(std::vector<CommandId>& waits) const {
    const CommandId furthest = std::ranges::max(waits, {}, [this](CommandId id) {
      return std::pair{last_before_[id], id};
    });
    std::erase_if(waits, [&](CommandId id) {
      return id != furthest && first_after_[id] <= last_before_[furthest];
    });
  }

  // Updates the two tables once a command has its waits.
  void record(CommandId id, bool is_on_chain) {
    for (const CommandId earlier : commands_[id].waits_for) {
      last_before_[id] = std::max(last_before_[id], last_before_[earlier]);
    }
    if (!is_on_chain) {
      return;
    }
    last_before_[id] = id;
    for (std::vector<CommandId> pending{id}; !pending.empty();) {
      const CommandId next = pending.back();
      pending.pop_back();
      if (first_after_[next] == no_later_command) {
        first_after_[next] = id;
        pending.insert(pending.end(), commands_[next].waits_for.begin(),
                       commands_[next].waits_for.end());
      }
    }
  }

 private:
  const std::vector<Command>& commands_;
  // For each command, the last on the chain that it waits for, and the first that waits for it,
  // however indirectly. For a command on the chain, both are the command itself.
  std::vector<CommandId> last_before_;
  std::vector<CommandId> first_after_;
};

// Drops the waits that other waits imply.
void prune(const std::vector<Command>& commands, const std::vector<Chain>& chains,
           std::vector<CommandId>& waits) {
  if (waits.empty()) {
    return;
  }
  for (const Chain& chain : chains) {
    chain.prune(waits);
  }
  // Any wait also implies its own direct waits.
  std::vector<CommandId> implied;
  for (const CommandId id : waits) {
    implied.insert(implied.end(), commands[id].waits_for.begin(), commands[id].waits_for.end());
  }
  std::erase_if(waits, [&implied](CommandId id) { return contains(implied, id); });
}

// Finds the hazards of an access. A buffer counts as touched whole, so a stage's loads wait for all
// the stores of the tensor. Only inside a ring do the indices matter, since one piece is loaded
// while others are read.
class Conflicts {
 public:
  Conflicts(const Graph& graph, const Plan& plan, Sequencer& sequencer)
      : graph_{graph}, plan_{plan}, sequencer_{sequencer} {}

  void touch(const Access& access, CommandId id, std::vector<CommandId>& waits) {
    const Buffer& buffer = plan_.buffers[access.buffer];
    if (plan_.commands[id].is_transfer() && access.direction == Direction::read &&
        buffer.pool != PoolKind::fast && graph_.tensors[buffer.tensor].is_constant()) {
      sequencer_.add_fetch(id, buffer.pool, waits);
    }
    if (holds_weights(buffer.pool) || buffer.size == Bytes{0}) {
      return;
    }
    Direction to_pool = access.direction;
    if (buffer.ring.exists()) {
      // A ring's first access claims its bytes of the pool. Later ones only keep them in use.
      const auto [ring, is_new] = rings_.try_emplace(access.buffer);
      to_pool = is_new ? Direction::write : Direction::read;
      const Range& range = access.region[buffer.ring.axis];
      const int64_t begin = range.begin % buffer.ring.length;
      const int64_t end = begin + range.size();
      ring->second.touch(begin, std::min(end, buffer.ring.length), access.direction, id, waits);
      if (end > buffer.ring.length) {
        ring->second.touch(0, end - buffer.ring.length, access.direction, id, waits);
      }
    }
    pools_[buffer.pool].touch(buffer.offset.count, (buffer.offset + buffer.size).count, to_pool, id,
                              waits);
  }

  // An operator counts as writing all the room that is reserved while it runs.
  void touch_reservations(OperatorId op, CommandId id, std::vector<CommandId>& waits) {
    for (const Reservation& room : plan_.reserved) {
      if (!room.is_permanent() && room.serves(op) && room.size > Bytes{0}) {
        pools_[room.pool].touch(room.offset.count, (room.offset + room.size).count,
                                Direction::write, id, waits);
      }
    }
  }

 private:
  const Graph& graph_;
  const Plan& plan_;
  Sequencer& sequencer_;
  ByPool<Hazards> pools_;
  std::map<BufferId, Hazards> rings_;
};

// Until here, the first share of a tile has stood for all its shares. This gives the others the
// same waits, and makes whatever waits for the first wait for them too.
void spread_over_engine_sets(const std::vector<bool>& joins_previous,
                             std::vector<Command>& commands) {
  for (CommandId id = 0; id < size_of(commands); ++id) {
    if (joins_previous[id]) {
      commands[id].waits_for = commands[id - 1].waits_for;
      continue;
    }
    std::vector<CommandId>& waits = commands[id].waits_for;
    for (std::size_t i = 0; i < waits.size(); ++i) {
      if (joins_previous[waits[i] + 1]) {
        waits.push_back(waits[i] + 1);
      }
    }
  }
}

}  // namespace

void add_dependencies(const Graph& graph, const Schedule& schedule,
                      const std::vector<bool>& joins_previous, Plan& plan) {
  Sequencer sequencer{graph, schedule, plan};
  Conflicts conflicts{graph, plan, sequencer};
  std::vector<Chain> chains(sequencer.chain_count(), Chain{plan.commands});
  for (CommandId id = 0, next = 0; id < size_of(plan.commands); id = next) {
    std::vector<CommandId> waits;
    if (!plan.commands[id].is_transfer()) {
      sequencer.add_operator(id, waits);
      conflicts.touch_reservations(plan.commands[id].op, id, waits);
    }
    do {
      for (const Access& access : accesses_of(graph, plan.commands[next])) {
        conflicts.touch(access, id, waits);
      }
    } while (++next < size_of(plan.commands) && joins_previous[next]);
    std::erase_if(waits, [id](CommandId other) { return other == none || other == id; });
    std::sort(waits.begin(), waits.end());
    waits.erase(std::unique(waits.begin(), waits.end()), waits.end());
    prune(plan.commands, chains, waits);
    plan.commands[id].waits_for = std::move(waits);
    const std::span<const int> own = sequencer.chains_of(id);
    for (int chain = 0; chain < size_of(chains); ++chain) {
      chains[chain].record(id, std::ranges::find(own, chain) != own.end());
    }
  }
  spread_over_engine_sets(joins_previous, plan.commands);
}

}  // namespace spillway::planner
