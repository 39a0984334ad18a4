// A plan says only what each command waits for. Firmware has one core, which runs the kernels in
// turn and can start copies only between them. This puts the commands in that core's order.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "planner/plan/plan.h"

namespace spillway::firmware {

struct Issue {
  CommandId command = 0;
  std::vector<CommandId> waits;  // These copies must end first, and may still be under way.
};

// Each command comes after all that it waits for, and each copy comes as early as that allows. Of
// the copies that are under way, a command waits only for those that touch its bytes.
std::vector<Issue> issue_order(const Graph& graph, const Plan& plan);

// Follows the runtime's `pending`, in which a copy is known by how many have started since.
class CopyTickets {
 public:
  static constexpr int count = 16;  // This is SPW_TICKETS.

  void start(CommandId copy);
  // Returns the bits of those of the copies that are still pending, which they then no longer are.
  std::uint32_t wait_for(const std::vector<CommandId>& copies);

 private:
  std::deque<std::optional<CommandId>> latest_;  // The most recent comes first.
};

}  // namespace spillway::firmware
