// What compiled firmware marks on an operator, so that a kernel library can price its calls.
#pragma once

#include <array>
#include <string>

#include "workloads/graph/attributes.h"

namespace spillway::inline graph {

namespace attr {

// A library's loops are named after types of operator. Where the firmware has several kernels for
// one type, this says which loop prices it.
inline constexpr Key<std::string> kernel_name{"kernel_name"};
inline constexpr Key<Shape> kernel_form{"kernel_form"};  // It is a packed `KernelForm`.

}  // namespace attr

// The facts of a layer that decide which paths its kernel takes.
struct KernelForm {
  // The first input's axes along which a window slides down and across, and its taps along each.
  std::array<int64_t, 2> window_axes{no_axis, no_axis};
  std::array<int64_t, 2> taps{1, 1};
  int64_t channel_axis = no_axis;  // It is one of the output's.
  int64_t depth = 0;  // The extent of the summed axis, or the length of a softmax's row.
  int64_t multiplier = 1;
  int64_t listed_pixels = 0;
  bool has_records = false;  // It is one of the tuned int8 products.
  bool are_channels_apart = false;
  bool clamps = false;
  bool looks_up = false;

  [[nodiscard]] Shape packed() const {
    return {window_axes[0],
            window_axes[1],
            taps[0],
            taps[1],
            channel_axis,
            depth,
            multiplier,
            listed_pixels,
            has_records ? 1 : 0,
            are_channels_apart ? 1 : 0,
            clamps ? 1 : 0,
            looks_up ? 1 : 0};
  }

  static KernelForm of(const Attributes& attributes) {
    const Shape words = attributes.get(attr::kernel_form);
    if (words.empty()) {
      return {};
    }
    auto word = words.begin();
    return {{*word++, *word++}, {*word++, *word++}, *word++,      *word++,   *word++, *word++,
            *word++ != 0,       *word++ != 0,       *word++ != 0, *word != 0};
  }
};

}  // namespace spillway::inline graph
