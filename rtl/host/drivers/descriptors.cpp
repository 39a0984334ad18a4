#include "rtl/host/drivers/descriptors.h"

#include <algorithm>

#include "support/arithmetic.h"
#include "support/error.h"

namespace spillway::rtl {
namespace {

// Returns the steps from `step` until the loop ends or wraps round its ring.
int64_t plain_steps(const AccessPattern::Loop& loop, int64_t step) {
  return (loop.period > 0 && step < loop.before_wrap ? std::min(loop.before_wrap, loop.count)
                                                     : loop.count) -
         step;
}

int64_t room_before_boundary(Address address, const DescriptorLimits& limits) {
  return limits.boundary > 0 ? limits.boundary - address % limits.boundary
                             : std::numeric_limits<int64_t>::max();
}

// The source or the destination of a descriptor, as its loops are added.
struct DescriptorSide {
  Address start = 0;
  int64_t span = 0;  // This is from the first byte to just past the last.

  // Returns how many steps of this stride the engine can take in one loop.
  [[nodiscard]] int64_t steps_of(int64_t stride, bool has_stride,
                                 const DescriptorLimits& limits) const {
    if (has_stride ? stride < 0 || stride > limits.stride : stride != span) {
      return 1;
    }
    return limits.boundary > 0 && stride > 0
               ? (room_before_boundary(start, limits) - span) / stride + 1
               : limits.count;
  }
};

}  // namespace

bool Descriptor::is_aligned_to(int64_t alignment) const {
  return source % alignment == 0 && destination % alignment == 0 && bytes % alignment == 0 &&
         std::all_of(loops.begin(), loops.end(), [alignment](const Loop& loop) {
           return loop.count == 1 ||
                  (loop.source_stride % alignment == 0 && loop.destination_stride % alignment == 0);
         });
}

DescriptorCursor::DescriptorCursor(AccessPattern from, AccessPattern to)
    : from_{std::move(from)}, to_{std::move(to)}, segments_{from_.segments()} {
  ensure(from_.segment == to_.segment && from_.loops.size() == to_.loops.size(),
         "the two sides of a copy differ");
}

// A descriptor takes whole loops from the inside out, and then what it can of one more. Returns
// the number of runs that it then has.
int64_t DescriptorCursor::add_loops(Descriptor& descriptor, const DescriptorLimits& limits) const {
  DescriptorSide source{descriptor.source, descriptor.bytes};
  DescriptorSide destination{descriptor.destination, descriptor.bytes};
  int64_t runs = 1;
  bool is_whole = descriptor.bytes == from_.segment.count;
  for (int level = 0; level < size_of(limits.loops); ++level) {
    const DescriptorLimits::Loop& allowed = limits.loops[level];
    Descriptor::Loop loop;
    is_whole = is_whole && allowed.is_used && level < size_of(from_.loops);
    if (is_whole) {
      const AccessPattern::Loop& from = from_.loops[level];
      const AccessPattern::Loop& to = to_.loops[level];
      const int64_t step = segments_given_ / runs % from.count;
      loop = {
          std::min({plain_steps(from, step), plain_steps(to, step), limits.count,
                    source.steps_of(from.stride.count, allowed.has_source_stride, limits),
                    destination.steps_of(to.stride.count, allowed.has_destination_stride, limits)}),
          from.stride.count, to.stride.count};
      is_whole = loop.count == from.count;
    }
    if (loop.count == 1) {
      // Some engines check their strides even when they take no step.
      loop = {1, std::min(source.span, limits.stride), std::min(destination.span, limits.stride)};
    }
    source.span += (loop.count - 1) * loop.source_stride;
    destination.span += (loop.count - 1) * loop.destination_stride;
    runs *= loop.count;
    descriptor.loops.push_back(loop);
  }
  return runs;
}

Descriptor DescriptorCursor::next(const DescriptorLimits& limits) {
  Descriptor descriptor{from_.segment_address(segments_given_) + into_segment_,
                        to_.segment_address(segments_given_) + into_segment_};
  descriptor.bytes = std::min({from_.segment.count - into_segment_,
                               limits.bytes / limits.alignment * limits.alignment,
                               room_before_boundary(descriptor.source, limits),
                               room_before_boundary(descriptor.destination, limits)});
  const int64_t runs = add_loops(descriptor, limits);
  into_segment_ += descriptor.bytes;
  if (into_segment_ == from_.segment.count) {
    into_segment_ = 0;
    segments_given_ += runs;
  }
  return descriptor;
}

}  // namespace spillway::rtl
