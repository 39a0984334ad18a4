// What a layout adds for a run of frames. From the bottom up, a pool holds the model's state, the
// kept weights, a zone for each section of the pipeline, and then a room for each frame in flight.
#pragma once

#include "planner/schedule/layout/layout.h"

namespace spillway::planner {

// The room that each constant takes if it is kept, together with its scales.
std::vector<Bytes> kept_sizes(const Graph& graph, const Platform& platform);

// Gives each kept constant a slot above all that the layout has placed so far.
void add_kept_slots(const Graph& graph, const Platform& platform, const Schedule& schedule,
                    Layout& layout);

// Slots of one pool that may take turns in the same bytes.
struct Zone {
  std::vector<int> slots;
  bool is_frame_room = false;
};

// Sorts a pool's slots from `first_slot` on into zones, the lowest first. None is empty. With one
// frame in flight there is only one.
std::vector<Zone> zones_in(const Graph& graph, const Schedule& schedule, const Layout& layout,
                           PoolKind pool, int first_slot);

}  // namespace spillway::planner
