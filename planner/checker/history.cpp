#include "planner/checker/history.h"

namespace spillway::checker {
namespace {

// Subtracts `cut` from each box, which leaves at most two boxes for each axis.
std::vector<Box> without(const std::vector<Box>& boxes, const Box& cut) {
  std::vector<Box> rest;
  for (Box box : boxes) {
    if (!overlaps(box, cut)) {
      rest.push_back(box);
      continue;
    }
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      for (const Range outside :
           {Range{box[axis].begin, cut[axis].begin}, Range{cut[axis].end, box[axis].end}}) {
        if (outside.size() > 0) {
          rest.push_back(box);
          rest.back()[axis] = outside;
        }
      }
      box[axis] = {std::max(box[axis].begin, cut[axis].begin),
                   std::min(box[axis].end, cut[axis].end)};
    }
  }
  return rest;
}

}  // namespace

Histories::Histories(const Subject& subject)
    : plan_{subject.plan}, ordering_{subject}, histories_(plan_.buffers.size()) {
  for (BufferId id = 0; id < size_of(plan_.buffers); ++id) {
    const Buffer& buffer = plan_.buffers[id];
    const bool is_permanent = holds_weights(buffer.pool) ||
                              subject.graph.tensors[buffer.tensor].role == TensorRole::state;
    histories_[id].is_full_at_start = is_permanent || contains(plan_.inputs, id);
    histories_[id].is_needed_at_end = is_permanent || contains(plan_.outputs, id);
  }
  for (const CommandId id : ordering_.sorted()) {
    for (const Access& access : accesses_of(subject.graph, plan_.commands[id])) {
      History& history = histories_[access.buffer];
      history.users.push_back(id);
      if (access.direction == Direction::write) {
        history.writers.push_back(id);
        history.written.push_back(in_buffer(access));
      } else if (plan_.buffers[access.buffer].ring.exists()) {
        history.ring_reads.push_back({id, access.region});
      }
    }
  }
  for (BufferId id = 0; id < size_of(plan_.buffers); ++id) {
    if (!unwritten(id, plan_.buffers[id].region, std::nullopt)) {
      histories_[id].filled_after = ordering_.latest(histories_[id].writers);
    }
  }
}

Box Histories::in_buffer(const Access& access) const {
  const Buffer& buffer = plan_.buffers[access.buffer];
  return buffer.tensor == access.tensor ? access.region : buffer.region;
}

std::optional<Box> Histories::unwritten(BufferId id, const Box& region,
                                        std::optional<CommandId> reader) const {
  const History& history = histories_[id];
  const auto is_done = [&](CommandId writer) {
    return !reader || ordering_.precedes(writer, *reader);
  };
  if (history.is_full_at_start || volume(region) == 0 ||
      (!history.filled_after.empty() && std::ranges::all_of(history.filled_after, is_done))) {
    return std::nullopt;
  }
  // What a command reads was mostly written just before it, so the search goes backwards from
  // there.
  const auto after_reader =
      std::partition_point(history.writers.begin(), history.writers.end(), [&](CommandId writer) {
        return !reader || ordering_.rank(writer) < ordering_.rank(*reader);
      });
  std::vector<Box> missing{region};
  for (auto i = after_reader - history.writers.begin() - 1; i >= 0 && !missing.empty(); --i) {
    if (overlaps(history.written[i], region) && is_done(history.writers[i])) {
      missing = without(missing, history.written[i]);
    }
  }
  return missing.empty() ? std::nullopt : std::optional{missing.front()};
}

}  // namespace spillway::checker
