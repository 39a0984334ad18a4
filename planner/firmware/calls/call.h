// One call of a kernel, as the numbers from which the runtime builds it. runtime/core/spw_run.h
// has the same constants.
#pragma once

#include <array>
#include <compare>
#include <cstdint>

namespace spillway::firmware {

using std::int64_t;

struct Call {
  // Where each field lies. `extents`, `origin` and `strides` are for rows, columns and channels.
  static constexpr int layer = 0;
  static constexpr int parameters = 1;  // An offset in words.
  static constexpr int scratch = 2;
  static constexpr int waits = 3;
  static constexpr int extents = 4;
  static constexpr int depth = 7;
  static constexpr int origin = 8;
  static constexpr int part = 11;
  static constexpr int views = 12;
  // These count from the start of a view's fields.
  static constexpr int offset = 0;
  static constexpr int strides = 1;
  static constexpr int ring_position = 4;
  static constexpr int ring_length = 5;
  static constexpr int view_fields = 6;

  static constexpr int max_views = 3;
  static constexpr int field_count = views + max_views * view_fields;

  // A view's place is one of these pools, plus at most one kind of ring.
  static constexpr int fast = 1;
  static constexpr int slow = 2;
  static constexpr int weights = 3;
  static constexpr int outside = 4;
  static constexpr int row_ring = 8;
  static constexpr int column_ring = 16;

  // Calls can share a template only if they have the same head.
  struct Head {
    int kernel = 0;
    std::array<int, max_views> places{};  // They are zero after the last view.

    bool operator==(const Head&) const = default;
    std::strong_ordering operator<=>(const Head&) const = default;
  };
  using Fields = std::array<int64_t, field_count>;

  Head head;
  Fields fields{};

  static constexpr int field_of_view(int view, int field) {
    return views + view * view_fields + field;
  }
};

}  // namespace spillway::firmware
