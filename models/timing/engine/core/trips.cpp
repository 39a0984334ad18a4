#include "models/timing/engine/core/trips.h"

#include <algorithm>
#include <numeric>

namespace spillway::inline hw {
namespace {

constexpr int64_t quad_size = 4;  // The bytes in a word, and so the channels that go together.

TileFacts facts_from_work(const KernelCall& call) {
  const Work& work = call.work;
  TileFacts tile{.work = work};
  tile.depth = work.macs() > 0 ? work.depth / work.taps : work.simple_ops;
  tile.channels = work.macs() > 0 ? work.columns : work.outputs;
  if (work.macs() == 0) {
    tile.depth = work.kernel == KernelClass::pooling
                     ? tile.depth / std::max<int64_t>(work.outputs, 1)
                     : work.outputs;
  } else if (work.taps > 1) {
    const int64_t width = std::clamp<int64_t>(work.width, 1, work.rows);
    const int64_t taps = work.taps / work.window_rows;
    tile.has_window = true;
    tile.down = {work.rows / width, work.window_rows, work.rows / width * work.window_rows};
    tile.across = {width, taps, width * taps};
  }
  return tile;
}

void count_channels(int64_t channels, bool go_alone, Trips& trips) {
  trips.set(Trip::channels, channels);
  trips.set(Trip::pairs, ceil_div(channels, 2));
  trips.set(Trip::quads, ceil_div(channels, quad_size));
  trips.set(Trip::whole_quads, go_alone ? 0 : channels / quad_size);
  trips.set(Trip::odd_channels, go_alone ? channels : channels % quad_size);
}

void count_depth(int64_t depth, Trips& trips) {
  const int64_t words = depth / quad_size;
  trips.set(Trip::depth, depth);
  trips.set(Trip::words, words);
  trips.set(Trip::turns, ceil_div(words, quad_size));
  trips.set(Trip::odd_words, words % quad_size);
  trips.set(Trip::tail, depth % quad_size != 0 ? 1 : 0);
  trips.set(Trip::unaligned, depth % quad_size != 0 ? 1 : 0);
}

// Four pixels that are left go as two and two.
void count_blocks(int64_t pixels, int64_t passes, Trips& trips) {
  if (trips[Trip::words] == 0) {
    trips.set(Trip::shallow, pixels * passes);
    return;
  }
  const int64_t singles = pixels == 1 ? 1 : 0;
  const int64_t doubles = pixels == 1 ? 0 : (3 - pixels % 3) % 3;
  trips.set(Trip::triples, (pixels - singles - 2 * doubles) / 3 * passes);
  trips.set(Trip::doubles, doubles * passes);
  trips.set(Trip::singles, singles * passes);
  trips.set(Trip::widened, (pixels - singles) * passes);
}

// The window's counts are for one image, and `images` is how often it goes over that.
void count_window(const TileFacts& tile, int64_t images, Trips& trips) {
  const Sweep& down = tile.down;
  const Sweep& across = tile.across;
  const int64_t inner = across.positions - across.edges;
  const int64_t edge_pixels = images * down.positions * across.edges;
  const int64_t copied_taps = images * down.met_taps * across.edge_met_taps;
  const int64_t run = across.taps * tile.depth;
  constexpr int64_t piece = 16;
  trips.set(Trip::lines, images * down.positions);
  trips.set(Trip::taps, down.taps * across.taps);
  trips.set(Trip::window_rows, down.taps);
  trips.set(Trip::met_taps, images * down.met_taps * across.met_taps);
  trips.set(Trip::met_rows, images * down.met_taps * across.positions);
  trips.set(Trip::gathered, images * down.positions * inner);
  // A window of one row is used where it lies.
  trips.set(Trip::copied_runs, down.taps > 1 ? images * down.met_taps * inner : 0);
  trips.set(Trip::padded_runs, images * (down.positions * down.taps - down.met_taps) * inner);
  trips.set(Trip::run_pieces, run > piece ? ceil_div(run, piece) : 0);
  trips.set(Trip::edge_pixels, edge_pixels);
  trips.set(Trip::copied_taps, copied_taps);
  trips.set(Trip::padded_taps, edge_pixels * trips[Trip::taps] - copied_taps);
}

// The channels of a depthwise tile that share one input channel go together.
void count_shared_inputs(const TileFacts& tile, Trips& trips) {
  const int64_t sharing = std::min(tile.multiplier, tile.channels);
  const int64_t inputs = ceil_div(tile.channels, sharing);
  if (tile.multiplier > 1) {
    trips.set(Trip::whole_quads, inputs * (sharing / quad_size));
    trips.set(Trip::odd_channels, inputs * (sharing % quad_size));
  }
  if (tile.channels >= quad_size && tile.multiplier == 1) {
    constexpr int64_t usual_taps = 9;
    trips.set(trips[Trip::taps] == usual_taps ? Trip::nine_quads : Trip::any_quads,
              trips[Trip::quads]);
  } else if (tile.channels >= quad_size && tile.multiplier == 2 && tile.channels % 2 == 0) {
    trips.set(Trip::doubled_quads, trips[Trip::quads]);
  } else if (sharing >= quad_size) {
    trips.set(Trip::shared_quads, inputs * ceil_div(sharing, quad_size));
  } else {
    trips.set(Trip::short_groups, inputs);
    trips.set(Trip::short_channels, tile.channels);
  }
}

void count_lists(const TileFacts& tile, Trips& trips) {
  constexpr int64_t usual_batch = 12;
  const int64_t batch = tile.listed_pixels > 0 ? tile.listed_pixels : usual_batch;
  const int64_t width = tile.across.positions;
  const int64_t pixels = tile.down.positions * width;
  const int64_t images = std::max<int64_t>(trips[Trip::pixels] / pixels, 1);
  // A piece ends with a batch or with a line, or with both.
  const int64_t cuts = (pixels - 1) / batch - (pixels - 1) / std::lcm(batch, width);
  trips.set(Trip::batches, images * ceil_div(pixels, batch));
  trips.set(Trip::pieces, images * (tile.down.positions + cuts));
  trips.set(Trip::tap_pairs, ceil_div(trips[Trip::taps], 2));
  count_shared_inputs(tile, trips);
}

// A pass over one tap takes each pixel where it lies, or else fills it with the padding.
void split_taps(Trips& trips) {
  const int64_t taps = trips[Trip::taps];
  const int64_t pixels = trips[Trip::pixels];
  trips.set(Trip::gathered, pixels);
  trips.set(Trip::padded_taps, std::max<int64_t>(pixels - trips[Trip::met_taps], 0));
  trips.set(Trip::lines, trips[Trip::lines] * taps);
  trips.set(Trip::sums, trips[Trip::sums] * taps);
  for (const Trip trip :
       {Trip::copied_runs, Trip::padded_runs, Trip::edge_pixels, Trip::copied_taps}) {
    trips.set(trip, 0);
  }
}

void count_product(const TileFacts& tile, Trips& trips) {
  const Work& work = tile.work;
  const int64_t pixels = work.outputs / std::max<int64_t>(tile.channels * work.products, 1);
  const int64_t taps = tile.down.taps * tile.across.taps;
  const int64_t passes = work.products * (tile.splits_taps ? taps : 1);
  const int64_t tap_words = tile.are_channels_apart ? 0 : tile.depth / quad_size;
  trips.set(Trip::passes, passes);
  trips.set(Trip::pixels, pixels * passes);
  trips.set(Trip::tap_depth, tile.depth);
  trips.set(Trip::tap_words, tap_words);
  trips.set(Trip::tap_bytes, tile.depth - quad_size * tap_words);
  trips.set(Trip::ragged, tile.channels % quad_size != 0 ? 1 : 0);
  count_channels(tile.channels, false, trips);
  count_depth(tile.depth * (tile.splits_taps ? 1 : taps), trips);
  count_blocks(pixels, passes, trips);
  if (tile.has_window) {
    const int64_t image = std::max<int64_t>(tile.down.positions * tile.across.positions, 1);
    count_window(tile, std::max<int64_t>(pixels / image, 1) * work.products, trips);
  } else {
    // A transposed convolution's pixels differ in their taps, but the MACs give the total.
    const int64_t whole_depth = std::max<int64_t>(work.depth * tile.channels, 1);
    trips.set(Trip::taps, 1);
    trips.set(Trip::met_taps, work.macs() / whole_depth);
  }
  if (tile.splits_taps) {
    split_taps(trips);
  }
  if (tile.listed_pixels > 0 || work.kernel == KernelClass::depthwise) {
    count_lists(tile, trips);
  }
  trips.set(Trip::clamped_pixels, tile.clamps && trips[Trip::results] > 0 ? pixels * passes : 0);
}

// A reduction's patch is one line of `depth` values.
void count_pool(const TileFacts& tile, Trips& trips) {
  const int64_t pixels = tile.work.outputs / std::max<int64_t>(tile.channels, 1);
  trips.set(Trip::pixels, pixels);
  count_channels(tile.channels, tile.are_channels_apart, trips);
  if (tile.has_window) {
    const int64_t image = std::max<int64_t>(tile.down.positions * tile.across.positions, 1);
    count_window(tile, std::max<int64_t>(pixels / image, 1), trips);
    return;
  }
  trips.set(Trip::met_taps, pixels * tile.depth);
  trips.set(Trip::met_rows, pixels);
  if (tile.are_channels_apart) {
    trips.set(Trip::odd_channels, 0);
    trips.set(Trip::across, tile.channels);
  }
}

// The operand with the shortest runs sets those of the whole call.
void count_runs(const KernelCall& call, const TileFacts& tile, Trips& trips) {
  const Bytes bytes = call.bytes_as(Operand::Role::result);
  const int64_t outputs = std::max<int64_t>(call.work.outputs, 1);
  int64_t runs = 1;
  int64_t spread = 0;
  bool is_unaligned = false;
  for (const Operand& operand : call.operands) {
    const int64_t elements = operand.elements();
    const bool is_repeated = operand.role != Operand::Role::result && elements < outputs;
    const bool is_spread = is_repeated && tile.channels > 1 && elements % tile.channels != 0;
    runs =
        std::max(runs, is_repeated && elements > 1 ? outputs / std::max<int64_t>(tile.channels, 1)
                                                   : operand.pattern.segments());
    spread += is_spread ? outputs : 0;
    is_unaligned = is_unaligned || operand.pattern.base % quad_size != 0;
  }
  constexpr int64_t block = 64;
  const int64_t run = bytes.count / runs;
  trips.set(Trip::runs, runs);
  trips.set(Trip::spread, spread);
  trips.set(Trip::ragged, run % quad_size != 0 ? 1 : 0);
  trips.set(Trip::unaligned, is_unaligned || (runs > 1 && run % quad_size != 0) ? 1 : 0);
  trips.set(Trip::run_blocks, run / block);
  trips.set(Trip::run_words, run % block / quad_size);
  trips.set(Trip::run_bytes, run % quad_size);
  trips.set(Trip::pixels, outputs / std::max<int64_t>(tile.depth, 1));
}

}  // namespace

const Names& trip_names() {
  static const Names names = split(
      "calls passes lines pixels triples doubles singles widened shallow channels pairs quads "
      "whole_quads odd_channels depth words turns odd_words tail unaligned results sums "
      "finished clamped_pixels looked_up taps window_rows tap_depth tap_words tap_bytes met_taps "
      "met_rows gathered copied_runs padded_runs run_pieces edge_pixels copied_taps padded_taps "
      "batches pieces nine_quads any_quads doubled_quads shared_quads short_groups short_channels "
      "tap_pairs across runs ragged spread run_blocks run_words run_bytes",
      ' ');
  return names;
}

Trips trips_of(const KernelCall& call) {
  using Stage = TileFacts::Stage;
  const TileFacts assumed = call.tile == nullptr ? facts_from_work(call) : TileFacts{};
  const TileFacts& tile = call.tile != nullptr ? *call.tile : assumed;
  const int64_t outputs = tile.work.outputs;
  const bool is_part = tile.stage == Stage::part;
  Trips trips;
  trips.set(Trip::calls, 1);
  trips.set(Trip::results, tile.stage == Stage::whole ? outputs : 0);
  trips.set(Trip::sums, is_part ? outputs : 0);
  trips.set(Trip::finished, tile.stage == Stage::finish ? outputs : 0);
  trips.set(Trip::looked_up, tile.looks_up && !is_part ? outputs : 0);
  if (tile.stage == Stage::finish) {
    return trips;
  }
  if (tile.work.macs() > 0) {
    count_product(tile, trips);
  } else if (tile.work.kernel == KernelClass::pooling) {
    count_pool(tile, trips);
  } else {
    count_runs(call, tile, trips);
  }
  return trips;
}

}  // namespace spillway::inline hw
