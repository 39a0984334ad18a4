#include "planner/firmware/issue_order.h"

#include <set>

#include "planner/plan/access.h"

namespace spillway::firmware {

namespace {

bool share_bytes(const Buffer& first, const Buffer& second) {
  return first.pool == second.pool && first.offset < second.offset + second.size &&
         second.offset < first.offset + first.size;
}

// Whether two accesses to the same buffer touch the same bytes of it.
bool meet_in(const Buffer& buffer, const Access& first, const Access& second) {
  if (first.tensor != second.tensor) {
    return true;
  }
  if (!buffer.ring.exists()) {
    return overlaps(first.region, second.region);
  }
  const int64_t length = buffer.ring.length;
  const Range one = first.region[buffer.ring.axis];
  const Range other = second.region[buffer.ring.axis];
  const int64_t ahead = ((other.begin - one.begin) % length + length) % length;
  return ahead < one.size() || ahead + other.size() > length;
}

class IssueOrder {
 public:
  IssueOrder(const Graph& graph, const Plan& plan)
      : graph_{graph}, plan_{plan}, followers_(plan.commands.size()) {
    for (CommandId id = 0; id < size_of(plan.commands); ++id) {
      missing_.push_back(size_of(plan.commands[id].waits_for));
      for (const CommandId earlier : plan.commands[id].waits_for) {
        followers_[earlier].push_back(id);
      }
      if (missing_.back() == 0) {
        make_ready(id);
      }
    }
  }

  std::vector<Issue> list() {
    while (!ready_copies_.empty() || !ready_work_.empty()) {
      // A copy that is earlier in the plan may be all that the plan's next kernel still lacks.
      if (ready_work_.empty() ||
          (!ready_copies_.empty() && *ready_copies_.begin() < *ready_work_.begin())) {
        issue(*ready_copies_.begin());
      } else {
        const CommandId next = *ready_work_.begin();
        start_copies_ahead();
        issue(next);
        gap_start_ = size_of(issues_);
      }
    }
    return std::move(issues_);
  }

 private:
  struct PendingCopy {
    CommandId id = 0;
    int position = 0;  // Its place in `issues_`.
    std::vector<Access> accesses;
  };

  [[nodiscard]] bool is_copy(CommandId id) const {
    return plan_.commands[id].kind == CommandKind::copy;
  }

  void make_ready(CommandId id) { (is_copy(id) ? ready_copies_ : ready_work_).insert(id); }

  [[nodiscard]] bool conflict(const Access& first, const Access& second) const {
    const Buffer& buffer = plan_.buffers[first.buffer];
    return (first.direction == Direction::write || second.direction == Direction::write) &&
           (first.buffer == second.buffer ? meet_in(buffer, first, second)
                                          : share_bytes(buffer, plan_.buffers[second.buffer]));
  }

  [[nodiscard]] bool uses_as_scratch(const Command& command, const Buffer& buffer) const {
    return !command.is_transfer() &&
           std::ranges::any_of(plan_.reserved, [&](const Reservation& room) {
             return !room.is_permanent() && room.serves(command.op) &&
                    share_bytes({room.pool, room.offset, room.size}, buffer);
           });
  }

  [[nodiscard]] bool must_wait(const Command& command, const std::vector<Access>& accesses,
                               const PendingCopy& copy) const {
    return std::ranges::any_of(copy.accesses, [&](const Access& copied) {
      return std::ranges::any_of(accesses,
                                 [&](const Access& access) { return conflict(access, copied); }) ||
             uses_as_scratch(command, plan_.buffers[copied.buffer]);
    });
  }

  // Starts the copies that later kernels need, so that they run beside the next one. A copy that
  // must wait for another that has only just started would stall the core, so it is left for later.
  void start_copies_ahead() {
    for (auto next = ready_copies_.begin();
         next != ready_copies_.end() && size_of(issues_) - gap_start_ < CopyTickets::count / 2;) {
      const CommandId id = *next;
      const std::vector<Access> accesses = accesses_of(graph_, plan_.commands[id]);
      if (std::ranges::none_of(pending_, [&](const PendingCopy& copy) {
            return copy.position >= gap_start_ && must_wait(plan_.commands[id], accesses, copy);
          })) {
        issue(id);
      }
      next = ready_copies_.upper_bound(id);
    }
  }

  void issue(CommandId id) {
    const Command& command = plan_.commands[id];
    (is_copy(id) ? ready_copies_ : ready_work_).erase(id);
    for (const CommandId follower : followers_[id]) {
      if (--missing_[follower] == 0) {
        make_ready(follower);
      }
    }
    std::vector<Access> accesses = accesses_of(graph_, command);
    if (command.kind == CommandKind::view || accesses.empty()) {
      return;
    }

    Issue issued{id};
    std::erase_if(pending_, [&](const PendingCopy& copy) {
      const bool waits = must_wait(command, accesses, copy);
      if (waits) {
        issued.waits.push_back(copy.id);
      }
      return waits;
    });
    if (is_copy(id)) {
      // The runtime waits for a copy before it uses that copy's ticket again.
      pending_.push_back({id, size_of(issues_), std::move(accesses)});
      if (size_of(pending_) > CopyTickets::count) {
        pending_.pop_front();
      }
    }
    issues_.push_back(std::move(issued));
  }

  const Graph& graph_;
  const Plan& plan_;
  std::vector<std::vector<CommandId>> followers_;
  std::vector<int> missing_;  // How many of each command's waits have not been issued.
  std::set<CommandId> ready_copies_;
  std::set<CommandId> ready_work_;
  std::deque<PendingCopy> pending_;
  std::vector<Issue> issues_;
  int gap_start_ = 0;  // The place in `issues_` after the latest kernel.
};

}  // namespace

std::vector<Issue> issue_order(const Graph& graph, const Plan& plan) {
  return IssueOrder{graph, plan}.list();
}

void CopyTickets::start(CommandId copy) {
  latest_.emplace_front(copy);
  latest_.resize(count);
}

std::uint32_t CopyTickets::wait_for(const std::vector<CommandId>& copies) {
  std::uint32_t bits = 0;
  for (std::size_t age = 0; age < latest_.size(); ++age) {
    if (latest_[age] && contains(copies, *latest_[age])) {
      bits |= 1U << age;
      latest_[age].reset();
    }
  }
  return bits;
}

}  // namespace spillway::firmware
