// What a plan means over several frames. The first frame runs alone, and runs every command. Each
// later frame leaves out the commands that run once, works in its own room, and may begin while
// earlier frames are still in flight.
#pragma once

#include "planner/plan/plan.h"

namespace spillway::inline plan {

// Whether later frames differ from the first, by overlapping or by finding weights in place.
bool spans_frames(const Plan& plan);

// Whether each frame in flight has its own copy of the buffer.
bool lies_in_frame_room(const Plan& plan, const Buffer& buffer);

// For each buffer, whether the first frame fills it for all the later ones to read.
std::vector<bool> kept_buffers(const Plan& plan);

// The room that those buffers take in each pool.
ByPool<Bytes> kept_bytes(const Plan& plan);

// A checked plan as a later frame runs it, with its buffers in that frame's room. The commands that
// run once keep their numbers, but whatever waited for one now waits for what that one did.
Plan later_frame(Plan plan, int frame);

// The frames between whose ends a steady rate is measured. Earlier frames fill the pipeline, and
// later ones keep it full.
struct FrameWindow {
  int from = 0;
  int to = 0;

  [[nodiscard]] int frames() const { return to - from; }
};

FrameWindow steady_window(int frames, int frames_in_flight);

// The fewest frames whose window is long enough to measure.
int min_steady_frames(int frames_in_flight);

}  // namespace spillway::inline plan
