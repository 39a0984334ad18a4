// How often each loop of a compiled kernel turns in one call. A library prices products of these
// counts, so they mirror the C in runtime/kernels, on all its paths but Helium's.
#pragma once

#include <array>
#include <string>

#include "models/timing/engine/job.h"
#include "support/text.h"

namespace spillway::inline hw {

// The order is that of `trip_names()`.
enum class Trip {
  calls,
  passes,  // A pass is one group of a convolution, or one tap of a part of its sum.
  lines,   // This and the next four are totals over the passes.
  pixels,
  triples,  // The DSP path multiplies blocks of three, two and one pixels.
  doubles,
  singles,
  widened,  // The pixels of the first two kinds of block.
  shallow,  // The pixels that have less than a word of depth, and go to the portable C.
  channels,
  pairs,  // These two are rounded up.
  quads,
  whole_quads,  // These two are the channels that go four at a time, and those that go alone.
  odd_channels,
  depth,
  words,      // The whole words of the depth.
  turns,      // Four words make a turn, and the last may be short.
  odd_words,  // The words after the last whole turn.
  tail,       // It is 1 if the depth is no multiple of four.
  unaligned,  // It is 1 if every other filter or run starts inside a word.
  results,
  sums,  // Partial sums that are added to, and those that are turned into results.
  finished,
  clamped_pixels,  // They take a second pass.
  looked_up,       // Results that then go through a table.
  taps,
  window_rows,
  tap_depth,  // The input channels of one tap, and those as whole words and the bytes left over.
  tap_words,
  tap_bytes,
  met_taps,  // These two are totals over the pixels, without what lies in the padding.
  met_rows,
  gathered,     // Pixels whose windows are gathered or listed a row of taps at a time.
  copied_runs,  // Those rows, if they are copied from the input or lie in the padding.
  padded_runs,
  run_pieces,   // The pieces of 16 bytes in such a row, if it has more than one.
  edge_pixels,  // Pixels that go a tap at a time, and their taps in the input and in the padding.
  copied_taps,
  padded_taps,
  batches,  // A depthwise kernel lists the taps of a batch of pixels, a piece of a line at a time.
  pieces,
  nine_quads,  // Its groups of four channels, by the loop that they take.
  any_quads,
  doubled_quads,
  shared_quads,
  short_groups,  // Its groups of fewer channels, and the channels of those.
  short_channels,
  tap_pairs,
  across,      // The channels of a reduction along the innermost axis.
  runs,        // Stretches of neighbouring bytes.
  ragged,      // It is 1 if a run, or a product's channels, are no multiple of four.
  spread,      // The values that are read from an operand that is broadcast along the run.
  run_blocks,  // A run's blocks of 64 bytes, then its words, and then its bytes.
  run_words,
  run_bytes,
};

const Names& trip_names();

class Trips {
 public:
  static constexpr std::size_t count = static_cast<std::size_t>(Trip::run_bytes) + 1;

  void set(Trip trip, int64_t value) { values_.at(static_cast<std::size_t>(trip)) = value; }
  int64_t operator[](Trip trip) const { return values_.at(static_cast<std::size_t>(trip)); }

 private:
  std::array<int64_t, count> values_{};
};

// What a window meets as it slides along one axis of a tile.
struct Sweep {
  int64_t positions = 1;
  int64_t taps = 1;
  int64_t met_taps = 1;  // The total over the positions, without the taps in the padding.
  int64_t edges = 0;     // The positions whose taps are not one run of the input.
  int64_t edge_met_taps = 0;
};

struct TileFacts {
  enum class Stage { whole, part, finish };

  // These two choose the kernel. The work is the tile's, as if it took its whole sum.
  std::string kernel;
  Work work;
  Stage stage = Stage::whole;
  int64_t depth = 0;  // The indices of the summed axis that the call takes, if there is one.
  int64_t channels = 1;
  bool has_window = false;
  Sweep down;
  Sweep across;
  bool splits_taps = false;         // Each tap is a pass of its own.
  bool are_channels_apart = false;  // The input's channels are not neighbours.
  int64_t multiplier = 1;           // A depthwise layer's outputs for each input channel.
  int64_t listed_pixels = 0;        // It is set only for the tuned depthwise kernel.
  bool clamps = false;
  bool looks_up = false;
};

// A call that has no `tile` is taken to have no padding.
Trips trips_of(const KernelCall& call);

}  // namespace spillway::inline hw
