// Says what a command reads and writes: first as regions of tensors, and then as addresses. The
// lowering, the checker and the simulator all take a command's meaning from here.
#pragma once

#include "planner/plan/plan.h"

namespace spillway::inline plan {

// A region of a tensor that a command reads or writes, and the buffer that holds it.
struct Access {
  static constexpr int of_sums = -1;
  static constexpr int of_statistics = -2;

  TensorId tensor = 0;
  Box region;
  BufferId buffer = no_buffer;
  Direction direction = Direction::read;
  int position = 0;  // Its place among the command's reads or its writes, or one of the two above.

  [[nodiscard]] bool is_operand() const { return position >= 0; }
};

// Returns the reads and then the writes, and leaves out the empty ones.
std::vector<Access> accesses_of(const Graph& graph, const Command& command);

// The read of the statistics of a command that uses them.
Access statistics_access(const Graph& graph, const Command& command);

// An access to a chained buffer does not reach memory, nor does one to weights that are encoded in
// no bytes.
inline bool reaches_memory(const Plan& plan, const Access& access) {
  const Buffer& buffer = plan.buffers[access.buffer];
  return buffer.content != Content::chained &&
         (buffer.content != Content::encoded || buffer.size > Bytes{0});
}

// The addresses of each of a checked command's accesses, in the tensor's storage order. The two
// sides of a copy are cut into the same segments.
std::vector<AccessPattern> patterns_of(const Graph& graph, const Platform& platform,
                                       const Plan& plan, const Command& command,
                                       const std::vector<Access>& accesses);

// The share of a tensor's encoded size that some of its elements take, rounded up.
Bytes encoded_share(Bytes encoded, int64_t elements, int64_t all_elements);

// For example: copy of 'conv1' [0:1, 0:8, 0:4, 0:32]
std::string describe(const Graph& graph, const Command& command);

}  // namespace spillway::inline plan
