#include "planner/schedule/layout/frame_layout.h"

#include <algorithm>

namespace spillway::planner {

std::vector<Bytes> kept_sizes(const Graph& graph, const Platform& platform) {
  const std::vector<int64_t> scales = channel_scales(graph);
  const Overheads& overheads = platform.overheads;
  std::vector<Bytes> sizes;
  sizes.reserve(graph.tensors.size());
  for (const Tensor& tensor : graph.tensors) {
    sizes.push_back(tensor.bytes() + (overheads.keeps_scales_in_arena
                                          ? Bytes{}
                                          : overheads.scale_bytes * scales[sizes.size()]));
  }
  return sizes;
}

void add_kept_slots(const Graph& graph, const Platform& platform, const Schedule& schedule,
                    Layout& layout) {
  if (schedule.kept_weights.empty()) {
    return;
  }
  const std::vector<Bytes> sizes = kept_sizes(graph, platform);
  for (const auto& [id, pool] : schedule.kept_weights) {
    const Bytes offset = round_up(layout.peaks[pool], platform.pool(pool).alignment);
    layout.kept_slots[id] =
        layout.add_slot({pool, id, {0, size_of(graph.operators), sizes[id]}, offset});
    layout.peaks[pool] = offset + sizes[id];
  }
}

std::vector<Zone> zones_in(const Graph& graph, const Schedule& schedule, const Layout& layout,
                           PoolKind pool, int first_slot) {
  const bool overlaps_frames = schedule.frames_in_flight > 1;
  std::vector<int> cuts;  // The first moment of each section but the first.
  for (int stage = 1; stage < size_of(schedule.stages) && overlaps_frames; ++stage) {
    if (schedule.stages[stage].starts_section) {
      cuts.push_back(layout.stages[stage].first_moment);
    }
  }
  const auto section_at = [&cuts](int moment) {
    return std::ranges::upper_bound(cuts, moment) - cuts.begin();
  };
  std::vector<int> of_interface;
  for (const auto* tensors : {&graph.inputs, &graph.outputs}) {
    for (const TensorId id : *tensors) {
      of_interface.push_back(layout.whole_slots[layout.owners[id]]);
    }
  }
  std::vector<Zone> zones(cuts.size() + 2);
  zones.back().is_frame_room = true;
  for (int id = first_slot; id < size_of(layout.slots); ++id) {
    const Slot& slot = layout.slots[id];
    if (slot.pool != pool) {
      continue;
    }
    const auto section = section_at(slot.block.first);
    const bool is_own = overlaps_frames && (cuts.empty() || contains(of_interface, id) ||
                                            section != section_at(slot.block.last));
    (is_own ? zones.back() : zones[section]).slots.push_back(id);
  }
  std::erase_if(zones, [](const Zone& zone) { return zone.slots.empty(); });
  return zones;
}

}  // namespace spillway::planner
