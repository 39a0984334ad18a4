#include "planner/checker/checker.h"

#include "planner/checker/passes.h"

namespace spillway::checker {

std::optional<std::string> find_fault(const Graph& graph, const Platform& platform,
                                      const Plan& plan) {
  const Subject subject{graph, platform, plan};
  try {
    check_buffers(subject);
    check_commands(subject);
    const Histories histories{subject};
    check_data_flow(subject, histories);
    check_online_turns(subject, histories);
    check_reuse(subject, histories);
    check_reservations(subject, histories);
    check_scratch(subject, histories);
    check_frames(subject, histories);
  } catch (const Fault& found) {
    return found.what();
  }
  return std::nullopt;
}

}  // namespace spillway::checker
