#include "planner/plan/frames/frames.h"

#include <algorithm>
#include <set>

namespace spillway::inline plan {
namespace {

const FrameRoom* room_of(const Plan& plan, const Buffer& buffer) {
  const auto room = std::ranges::find(plan.frame_rooms, buffer.pool, &FrameRoom::pool);
  return room != plan.frame_rooms.end() && buffer.offset >= room->offset ? &*room : nullptr;
}

// A wait for a command that runs once may stand for that command's own waits, so those remain.
std::vector<CommandId> waits_in_later_frames(const Plan& plan, const Command& command) {
  std::vector<CommandId> waits;
  std::set<CommandId> seen;
  for (std::vector<CommandId> pending = command.waits_for; !pending.empty();) {
    const CommandId id = pending.back();
    pending.pop_back();
    const Command& earlier = plan.commands[id];
    if (!seen.insert(id).second) {
      continue;
    }
    if (earlier.runs_once) {
      pending.insert(pending.end(), earlier.waits_for.begin(), earlier.waits_for.end());
    } else {
      waits.push_back(id);
    }
  }
  return waits;
}

}  // namespace

bool spans_frames(const Plan& plan) {
  return plan.frames_in_flight > 1 || std::ranges::any_of(plan.commands, &Command::runs_once);
}

bool lies_in_frame_room(const Plan& plan, const Buffer& buffer) {
  return room_of(plan, buffer) != nullptr;
}

std::vector<bool> kept_buffers(const Plan& plan) {
  std::vector<bool> is_filled_once(plan.buffers.size());
  for (const Command& command : plan.commands) {
    if (command.runs_once) {
      is_filled_once[command.writes.front()] = true;
    }
  }
  std::vector<bool> is_kept(plan.buffers.size());
  for (const Command& command : plan.commands) {
    for (const BufferId id : command.reads) {
      if (!command.runs_once && id != no_buffer && is_filled_once[id]) {
        is_kept[id] = true;
      }
    }
  }
  return is_kept;
}

ByPool<Bytes> kept_bytes(const Plan& plan) {
  const std::vector<bool> is_kept = kept_buffers(plan);
  ByPool<Bytes> bytes;
  for (BufferId id = 0; id < size_of(plan.buffers); ++id) {
    bytes[plan.buffers[id].pool] += is_kept[id] ? plan.buffers[id].size : Bytes{};
  }
  return bytes;
}

Plan later_frame(Plan plan, int frame) {
  for (Buffer& buffer : plan.buffers) {
    if (const FrameRoom* room = room_of(plan, buffer)) {
      buffer.offset += room->size * (frame % plan.frames_in_flight);
    }
  }
  // Going in order shortens a chain of commands that run once before its end is reached.
  const auto runs_once = [&plan](CommandId id) { return plan.commands[id].runs_once; };
  for (Command& command : plan.commands) {
    if (std::ranges::any_of(command.waits_for, runs_once)) {
      command.waits_for = waits_in_later_frames(plan, command);
    }
  }
  return plan;
}

// Frames in flight may end in bunches, so the window is a whole number of turns through the rooms.
FrameWindow steady_window(int frames, int frames_in_flight) {
  if (frames_in_flight == 1) {
    return {0, frames - 1};
  }
  const int from = std::max(frames_in_flight, frames / 4);
  const int turns = std::max(frames - frames_in_flight - from, 0) / frames_in_flight;
  return {from, from + turns * frames_in_flight};
}

int min_steady_frames(int frames_in_flight) {
  return frames_in_flight == 1 ? 3 : 4 * frames_in_flight;
}

}  // namespace spillway::inline plan
