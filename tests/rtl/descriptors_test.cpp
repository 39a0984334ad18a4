#include "rtl/host/drivers/descriptors.h"

#include "tests/fixtures/catch.h"
#include "tests/rtl/bench.h"

namespace spillway::test {
namespace {

using BytePairs = std::vector<std::pair<Address, Address>>;

// Adds the source and the destination of each byte, in the order in which an engine moves them.
void add_bytes_of(const rtl::Descriptor& descriptor, BytePairs& pairs) {
  if (descriptor.loops.empty()) {
    for (int64_t byte = 0; byte < descriptor.bytes; ++byte) {
      pairs.emplace_back(descriptor.source + byte, descriptor.destination + byte);
    }
    return;
  }
  rtl::Descriptor inner = descriptor;
  inner.loops.pop_back();
  for (int64_t step = 0; step < descriptor.loops.back().count; ++step) {
    add_bytes_of(inner, pairs);
    inner.source += descriptor.loops.back().source_stride;
    inner.destination += descriptor.loops.back().destination_stride;
  }
}

bool is_within(const rtl::Descriptor& descriptor, const BytePairs& pairs,
               const rtl::DescriptorLimits& limits) {
  const auto block_of = [&limits](Address address) {
    return limits.boundary > 0 ? address / limits.boundary : 0;
  };
  return descriptor.bytes <= limits.bytes &&
         block_of(pairs.front().first) == block_of(pairs.back().first) &&
         block_of(pairs.front().second) == block_of(pairs.back().second) &&
         std::all_of(descriptor.loops.begin(), descriptor.loops.end(), [&](const auto& loop) {
           return loop.count <= limits.count &&
                  std::max(loop.source_stride, loop.destination_stride) <= limits.stride;
         });
}

int descriptors_for(const AccessPattern& from, const AccessPattern& to,
                    const rtl::DescriptorLimits& limits) {
  int count = 0;
  for (rtl::DescriptorCursor cursor{from, to}; !cursor.is_done(); cursor.next(limits)) {
    ++count;
  }
  return count;
}

}  // namespace

TEST_CASE("A copy takes as few descriptors as an engine's limits allow", "[rtl][descriptors]") {
  // 3 planes of 10 rows of 100 bytes are gathered into one packed block.
  const AccessPattern from{0, Bytes{100}, {{10, Bytes{128}}, {3, Bytes{4096}}}};
  const AccessPattern to{1 << 16, Bytes{100}, {{10, Bytes{100}}, {3, Bytes{1000}}}};
  using Limits = rtl::DescriptorLimits;
  const Limits::Loop strided;
  const Limits::Loop gathers{.has_destination_stride = false};
  CHECK(descriptors_for(from, to, {.loops = {strided, strided}}) == 1);
  CHECK(descriptors_for(from, to, {.loops = {strided}}) == 3);
  CHECK(descriptors_for(from, to, {}) == 30);
  CHECK(descriptors_for(from, to, {.count = 4, .loops = {strided, strided}}) == 3 * 3);
  CHECK(descriptors_for(from, to, {.stride = 2048, .loops = {strided, strided}}) == 3);
  CHECK(descriptors_for(from, to, {.bytes = 64, .loops = {strided}}) == 30 * 2);
  CHECK(descriptors_for(from, to, {.loops = {gathers, gathers}}) == 1);
  CHECK(descriptors_for(to, from, {.loops = {gathers, gathers}}) == 30);
}

TEST_CASE("Descriptors move a copy's bytes in order, within any limits", "[rtl][descriptors]") {
  for (int seed = 0; seed < 300; ++seed) {
    Dice dice{seed};
    const AccessPattern from = random_pattern(dice, 0);
    const AccessPattern to = random_pattern(dice, room_for_a_pattern, &from);
    rtl::DescriptorLimits limits{.bytes = dice.one_of(std::vector{7, 256, 65535}),
                                 .count = dice.between(1, 5),
                                 .stride = dice.one_of(std::vector{100, 65535}),
                                 .boundary = dice.one_of(std::vector{0, 64, 4096})};
    limits.loops.resize(dice.between(0, 3));
    BytePairs expected;
    for (int64_t run = 0; run < from.segments(); ++run) {
      add_bytes_of({from.segment_address(run), to.segment_address(run), from.segment.count},
                   expected);
    }
    BytePairs moved;
    bool is_allowed = true;
    for (rtl::DescriptorCursor cursor{from, to}; !cursor.is_done();) {
      const rtl::Descriptor descriptor = cursor.next(limits);
      BytePairs own;
      add_bytes_of(descriptor, own);
      is_allowed = is_allowed && is_within(descriptor, own, limits);
      moved.insert(moved.end(), own.begin(), own.end());
    }
    CAPTURE(seed);
    CHECK(is_allowed);
    CHECK((moved == expected));
  }
}

}  // namespace spillway::test
