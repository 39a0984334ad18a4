#include "planner/plan/firmware/tile_facts.h"

#include <algorithm>

#include "workloads/graph/kernel_name.h"

namespace spillway::inline plan {
namespace {

// Only the positions near the two ends of the input can meet the padding.
Sweep sweep_of(const AxisMap& map, int64_t extent, int64_t taps, Range range) {
  const int64_t dilation = taps > 1 ? std::max<int64_t>((map.high - map.low) / (taps - 1), 1) : 1;
  Sweep sweep{range.size(), taps, range.size() * taps};
  const auto add_if_edge = [&](int64_t position) {
    const int64_t first = position * map.step + map.low;
    const auto taps_below = [&](int64_t limit) {
      return std::min(ceil_div(std::max<int64_t>(limit - first, 0), dilation), taps);
    };
    const int64_t met = taps_below(extent) - taps_below(0);
    if (met < taps) {
      ++sweep.edges;
      sweep.edge_met_taps += met;
      sweep.met_taps -= taps - met;
    }
    return met < taps;
  };
  while (range.begin < range.end && add_if_edge(range.begin)) {
    ++range.begin;
  }
  while (range.begin < range.end && add_if_edge(range.end - 1)) {
    --range.end;
  }
  return sweep;
}

// Makes edges of all but the first `runs` of the positions that were none.
void keep_runs(int64_t runs, Sweep& sweep) {
  const int64_t more = std::max<int64_t>(sweep.positions - sweep.edges - runs, 0);
  sweep.edges += more;
  sweep.edge_met_taps += more * sweep.taps;
}

const Access* read_at(const std::vector<Access>& accesses, int position) {
  const auto found = std::ranges::find_if(accesses, [position](const Access& access) {
    return access.direction == Direction::read && access.position == position;
  });
  return found != accesses.end() ? &*found : nullptr;
}

// A convolution takes a row of taps at once if those are one run of bytes, and a depthwise one if
// there are three. Neither does so beyond the end of a ring of columns.
void find_slow_columns(const Operator& op, const KernelForm& form, const Plan& plan,
                       const Access& input, TileFacts& tile) {
  const auto axis = static_cast<int>(form.window_axes[1]);
  const Buffer& buffer = plan.buffers[input.buffer];
  const AxisMap map = axis != no_axis ? op.rules.inputs.front()[axis] : AxisMap{};
  const int64_t taps = form.taps[1];
  constexpr int64_t listed_at_once = 3;
  const bool has_other_channels = taps > 1 && buffer.tensor == input.tensor &&
                                  buffer.region[form.channel_axis].size() != tile.depth;
  const bool are_apart =
      form.are_channels_apart || has_other_channels || map.high - map.low >= taps;
  if (form.listed_pixels > 0 ? taps != listed_at_once : are_apart && !tile.splits_taps) {
    keep_runs(0, tile.across);
  } else if (axis != no_axis && buffer.ring.axis == axis && buffer.tensor == input.tensor) {
    const int64_t position =
        (input.region[axis].begin - buffer.region[axis].begin) % buffer.ring.length;
    const int64_t before_end = buffer.ring.length - position - (map.high - map.low);
    keep_runs(ceil_div(std::max<int64_t>(before_end, 0), map.step), tile.across);
  }
}

void add_sweeps(const Graph& graph, const Command& command, const KernelForm& form,
                TileFacts& tile) {
  const Operator& op = graph.operators[command.op];
  const Shape& shape = graph.tensors[op.inputs.front()].shape;
  tile.has_window = true;
  for (const int role : {0, 1}) {
    const int64_t axis = form.window_axes.at(role);
    if (axis == no_axis || op.rules.inputs.front()[axis].output_axis == no_axis) {
      continue;
    }
    const AxisMap& map = op.rules.inputs.front()[axis];
    (role == 0 ? tile.down : tile.across) =
        sweep_of(map, shape[axis], form.taps.at(role), command.region[map.output_axis]);
  }
}

// Whether the weights of the sum's other parts lie between the taps of this one.
bool lies_among_other_parts(const Operator& op, const Plan& plan, const Command& command,
                            const Access* weights) {
  const int axis = op.rules.accumulation->cut_axis(1);
  if (weights == nullptr || axis == no_axis) {
    return false;
  }
  const Buffer& buffer = plan.buffers[weights->buffer];
  return buffer.tensor != weights->tensor || buffer.held()[axis] != command.part.size();
}

}  // namespace

TileFacts tile_facts_of(const Graph& graph, const Plan& plan, const Command& command,
                        const std::vector<Access>& accesses, std::string kernel) {
  using Stage = TileFacts::Stage;
  const Operator& op = graph.operators[command.op];
  const KernelForm form = KernelForm::of(op.attributes);
  const bool is_part = command.kind == CommandKind::accumulate;
  TileFacts tile;
  tile.kernel = std::move(kernel);
  tile.work = op.rules.work(command.region);
  tile.stage = is_part                               ? Stage::part
               : command.kind == CommandKind::finish ? Stage::finish
                                                     : Stage::whole;
  tile.depth = is_part ? command.part.size() : form.depth;
  tile.channels = form.channel_axis != no_axis ? command.region[form.channel_axis].size() : 1;
  tile.are_channels_apart = form.are_channels_apart;
  tile.multiplier = form.multiplier;
  tile.listed_pixels = form.listed_pixels;
  tile.clamps = form.clamps;
  tile.looks_up = form.looks_up;

  const Access* input = read_at(accesses, 0);
  const bool is_product = tile.work.macs() > 0;
  if (is_product) {
    // A transposed convolution has more columns than channels.
    const Work& work = tile.work;
    tile.channels = work.rows * work.columns * work.products == work.outputs
                        ? work.columns
                        : std::max<int64_t>(tile.channels / work.products, 1);
  }
  if (form.window_axes[0] != no_axis) {
    add_sweeps(graph, command, form, tile);
  } else if (!is_product && tile.work.kernel == KernelClass::pooling && input != nullptr) {
    tile.depth = volume(input->region) / volume(command.region);
  }
  if (form.has_records && tile.has_window && input != nullptr) {
    tile.splits_taps = is_part && tile.work.taps > 1 &&
                       lies_among_other_parts(op, plan, command, read_at(accesses, 1));
    find_slow_columns(op, form, plan, *input, tile);
  }
  return tile;
}

}  // namespace spillway::inline plan
