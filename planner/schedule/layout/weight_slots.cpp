// Gives slots to the constants that a schedule lists in parts.
#include "planner/schedule/layout/layout.h"
#include "planner/schedule/weight_parts.h"

namespace spillway::planner {

bool add_stored_parts(const Graph& graph, const Platform& platform, const Schedule& schedule,
                      TensorId id, Layout& layout) {
  const Range parts = parts_of(schedule, id);
  layout.parts.resize(schedule.weight_parts.size());
  for (int64_t index = parts.begin; index < parts.end; ++index) {
    const WeightPart& part = schedule.weight_parts[index];
    const Bytes size = graph.tensors[id].bytes(part.region);
    const Bytes offset = round_up(layout.peaks[part.pool], platform.pool(part.pool).alignment);
    layout.parts[index].stored =
        layout.add_slot({part.pool, id, {0, size_of(graph.operators), size}, offset});
    layout.peaks[part.pool] = offset + size;
  }
  return parts.size() > 0;
}

void add_relayed_parts(const Graph& graph, const Schedule& schedule, Layout& layout) {
  if (schedule.weight_parts.empty()) {
    return;
  }
  const WeightReaders readers{graph, schedule};
  for (std::size_t index = 0; index < layout.parts.size(); ++index) {
    const WeightPart& part = schedule.weight_parts[index];
    if (!part.via) {
      continue;
    }
    Layout::OfPart& placed = layout.parts[index];
    placed.first_stage = readers.of(part.tensor).front().stage;
    const int after = readers.of(part.tensor).back().stage + 1;
    const int end = after < size_of(layout.stages) ? layout.stages[after].first_moment
                                                   : size_of(layout.operators);
    const Block block{layout.stages[placed.first_stage - part.lead].first_moment, end - 1,
                      layout.slots[placed.stored].block.size};
    placed.relayed = layout.add_slot({*part.via, part.tensor, block});
  }
}

}  // namespace spillway::planner
