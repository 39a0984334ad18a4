// A plan is what firmware would hold: buffers at fixed offsets, and commands that read and write
// them and wait for each other. It says nothing about time. docs/plans.md describes its file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/spec/platform.h"
#include "workloads/graph/graph.h"

namespace spillway::inline plan {

using BufferId = int;
using CommandId = int;

inline constexpr BufferId no_buffer = -1;
inline constexpr int max_commands = 2'000'000;
inline constexpr int max_frames_in_flight = 8;

inline void check_command_count(int64_t count) {
  if (count > max_commands) {
    reject("the plan is past the limit of {} commands or buffers; a larger fast pool needs fewer",
           with_commas(max_commands));
  }
}

// A ring is a line buffer, which holds only `length` indices along `axis` at a time. The region's
// first index lies at the ring's start, and each later one replaces the one `length` before it.
struct Ring {
  int axis = no_axis;
  int64_t length = 0;

  [[nodiscard]] bool exists() const { return axis != no_axis; }
};

enum class Content {
  values,
  sums,    // An operator's partial sums for this region of its output.
  packed,  // The values, compressed as one LZ4 block.
  // An online softmax's running maximum and total for each row, and the factor by which its latest
  // block rescaled the earlier ones. The region has the extent 1 along the rows.
  statistics,
  unnormalised,  // A block of an online softmax's output, not yet divided by the total.
  // The rest occur only in a real runtime's own layout.
  encoded,  // Weights as an NPU's compiler compresses them. The NPU decodes them as it reads.
  chained,  // Values that pass from one operator to the next inside the engine, and take no room.
  shared,   // Values in reserved room that other tensors use too, as a slice uses its source's.
};

inline const Names content_names{"values",       "sums",    "packed",  "statistics",
                                 "unnormalised", "encoded", "chained", "shared"};
inline const std::string& name_of(Content content) {
  return content_names[static_cast<std::size_t>(content)];
}

// A buffer holds one region of one tensor, densely, in the tensor's storage order. One that holds
// all of a tensor's values at once also holds each of that tensor's views.
struct Buffer {
  PoolKind pool = PoolKind::fast;
  Bytes offset;
  Bytes size;
  TensorId tensor = 0;
  Box region;
  Ring ring;
  Content content = Content::values;
  int64_t sequences = 0;  // How many sequences a packed buffer's LZ4 block has.

  // Whether operators can use its content as the tensor's values.
  [[nodiscard]] bool holds_values() const {
    return content == Content::values || content >= Content::encoded;
  }

  [[nodiscard]] bool has_room_of_its_own() const {
    return size > Bytes{0} && content != Content::shared;
  }

  // The extents of what it holds at any one time.
  [[nodiscard]] Shape held() const {
    Shape shape = extents(region);
    if (ring.exists()) {
      shape[ring.axis] = ring.length;
    }
    return shape;
  }
};

enum class ReservedFor {
  scratch,
  intermediate,  // A tensor that only the runtime has, such as one between an operator's steps.
  // These two last for the whole inference.
  records,
  scales,
};

inline const Names reservation_names{"scratch", "intermediate", "records", "scales"};

// Room that holds no tensor of the graph.
struct Reservation {
  static constexpr int any_engine = -1;

  ReservedFor use = ReservedFor::scratch;
  std::string name;
  PoolKind pool = PoolKind::fast;
  Bytes offset;
  Bytes size;
  OperatorId first = 0;  // A temporary reservation lasts from `first` to `last`.
  OperatorId last = 0;
  int engine = any_engine;

  [[nodiscard]] bool is_permanent() const { return use >= ReservedFor::records; }
  [[nodiscard]] bool serves(OperatorId op) const { return first <= op && op <= last; }
};

enum class CommandKind {
  // These move a region of `tensor` into the buffer written.
  copy,     // From the buffer read.
  receive,  // From outside the chip: a streamed input.
  unpack,   // From the packed buffer read, whose whole region it is.

  // These work on a region of the first output of `op`, with one buffer for each operand.
  compute,
  accumulate,  // Adds a `part` of the inputs into `sums`, and writes no output.
  finish,      // Computes from complete `sums`.
  // Takes the next block of a softmax's rows into `statistics`, and writes it unnormalised.
  exponentiate,
  view,  // The runtime's call of an operator that moves no data. It reads only parameters.
};

inline const Names command_kind_names{"copy",       "receive", "unpack",       "compute",
                                      "accumulate", "finish",  "exponentiate", "view"};
inline const std::string& name_of(CommandKind kind) {
  return command_kind_names[static_cast<std::size_t>(kind)];
}

struct Command {
  CommandKind kind = CommandKind::copy;
  int engine = 0;
  int stage = 0;
  OperatorId op = 0;    // This means nothing in a transfer.
  TensorId tensor = 0;  // This means something only in a transfer.
  Box region;
  std::vector<BufferId> reads;  // An operand of which nothing is needed has `no_buffer`.
  std::vector<BufferId> writes;
  Range part;
  BufferId sums = no_buffer;
  // This input of an `accumulate` or a `finish` comes from an online softmax, so the sums are first
  // rescaled by that softmax's `statistics`.
  std::optional<int> online_input;
  BufferId statistics = no_buffer;
  // This is the only order: commands that do not wait for each other may run at once.
  std::vector<CommandId> waits_for;
  // If the frame before is still in flight, the command also waits for these commands of it.
  std::vector<CommandId> waits_for_previous;
  // Only the first frame runs it. It loads weights that then stay for all later frames.
  bool runs_once = false;

  [[nodiscard]] bool is_transfer() const { return kind < CommandKind::compute; }
  [[nodiscard]] bool uses_sums() const {
    return kind == CommandKind::accumulate || kind == CommandKind::finish;
  }
  [[nodiscard]] bool uses_statistics() const {
    return kind == CommandKind::exponentiate || online_input.has_value();
  }
};

// The part of a pool that each frame in flight has to itself. The buffers in it have the first
// frame's offsets. The other frames' rooms follow without a gap, and the frames take them in turn.
struct FrameRoom {
  PoolKind pool = PoolKind::fast;
  Bytes offset;
  Bytes size;
};

struct Plan {
  std::string planner;
  std::string import_path;  // On a platform with imports, the import path that the plan is for.
  std::vector<Buffer> buffers;
  std::vector<Command> commands;
  int stages = 0;
  // The buffer of each of the graph's inputs and outputs. A streamed input has `no_buffer`. The
  // inputs, the weights pools and any state are full from the start.
  std::vector<BufferId> inputs;
  std::vector<BufferId> outputs;
  // The fast pool is laid out as a real runtime lays out its arena, inputs and outputs included.
  bool is_runtime_layout = false;
  std::vector<Reservation> reserved;
  // The user has asked for the inputs to start in the fast pool, and the outputs to end there.
  bool fast_io = false;
  // Where each tensor's scales start in a pool's reservation for them. A last entry says where they
  // all end. The list is empty for a pool that holds no scales.
  ByPool<std::vector<Bytes>> scale_offsets;
  // The first frame runs alone. After it, this many frames may have begun and not ended.
  int frames_in_flight = 1;
  std::vector<FrameRoom> frame_rooms;  // A pool has at most one. Frames share what lies below it.

  [[nodiscard]] bool streams_input() const { return contains(inputs, no_buffer); }
  // Where the model's inputs start and its outputs end.
  [[nodiscard]] PoolKind io_pool(const Platform& platform) const {
    return platform.io_pool(fast_io || is_runtime_layout);
  }
};

}  // namespace spillway::inline plan
