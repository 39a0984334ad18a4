// Cuts a strided copy into descriptors that a given DMA engine can do.
#pragma once

#include <limits>
#include <vector>

#include "models/timing/access.h"

namespace spillway::rtl {

// A run of bytes, repeated in nested loops.
struct Descriptor {
  struct Loop {
    int64_t count = 1;
    int64_t source_stride = 0;
    int64_t destination_stride = 0;
  };

  Address source = 0;
  Address destination = 0;
  int64_t bytes = 0;
  std::vector<Loop> loops;  // The innermost loop comes first.

  [[nodiscard]] bool is_aligned_to(int64_t alignment) const;
};

struct DescriptorLimits {
  // A side that has no stride of its own goes on from where it stopped.
  struct Loop {
    bool has_source_stride = true;
    bool has_destination_stride = true;
    bool is_used = true;  // If not, its count is always 1.
  };

  int64_t bytes = std::numeric_limits<int64_t>::max();
  int64_t count = int64_t{1} << 31;
  int64_t stride = std::numeric_limits<int64_t>::max();
  int64_t boundary = 0;  // Unless this is zero, no descriptor crosses a multiple of it.
  int64_t alignment = 1;
  std::vector<Loop> loops;
};

class DescriptorCursor {
 public:
  DescriptorCursor() = default;
  // The two patterns must have the same segment and loop counts.
  DescriptorCursor(AccessPattern from, AccessPattern to);

  [[nodiscard]] bool is_done() const { return segments_given_ == segments_; }
  // The descriptor has as many loops as `limits`, and those that it does not need count to 1.
  Descriptor next(const DescriptorLimits& limits);

 private:
  int64_t add_loops(Descriptor& descriptor, const DescriptorLimits& limits) const;

  AccessPattern from_;
  AccessPattern to_;
  int64_t segments_ = 0;
  int64_t segments_given_ = 0;
  int64_t into_segment_ = 0;
};

}  // namespace spillway::rtl
