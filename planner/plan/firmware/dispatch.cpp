#include "planner/plan/firmware/dispatch.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "models/timing/engine/core/counted_code.h"
#include "planner/plan/facts.h"
#include "workloads/graph/kernel_name.h"

namespace spillway::inline plan {
namespace {

// The weights' stream among a product's, if they are a constant.
Stream* weights_stream(const Graph& graph, const std::vector<Access>& accesses, Job& job) {
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    if (accesses[i].position == 1 && graph.tensors[accesses[i].tensor].is_constant()) {
      return &job.streams[i];
    }
  }
  return nullptr;
}

// A product has a record for each output channel. It reads those of its tile as often as it reads
// their filters, and only when it makes results. A tuned one has a structure before them, in which
// a window is looked up just as often. Any other kernel reads its parameters once.
void add_parameter_streams(const Graph& graph, const Platform& platform, const Plan& plan,
                           const Command& command, int64_t passes, Job& job) {
  constexpr Bytes record{12};
  constexpr Bytes head{72};  // It is the size of an spw_product_t.
  const Operator& op = graph.operators[command.op];
  const Tensor& output = graph.tensors[op.outputs.front()];
  const KernelForm form = KernelForm::of(op.attributes);
  const Pool& pool = platform.pool(PoolKind::weights);
  const Address start = pool.base + (plan.reserved.back().offset +
                                     plan.scale_offsets[PoolKind::weights][op.outputs.front()])
                                        .count;
  const auto add = [&](Bytes offset, Bytes size, int64_t times) {
    if (size > Bytes{0}) {
      job.streams.push_back({.pattern = AccessPattern{start + offset.count, size},
                             .passes = times,
                             .memory = pool.memory});
    }
  };
  if (form.has_records) {
    const bool has_window = form.window_axes[0] != no_axis;
    add({}, has_window ? head : record * 2, has_window ? passes : 1);
  }
  if (command.kind == CommandKind::accumulate) {
    return;
  }
  const Work work = op.rules.work(command.region);
  if (output.rank() == 0 || work.macs() == 0) {
    // A small tile reads only some entries of a table.
    constexpr Bytes entry{8};
    add({}, std::min(op.parameter_bytes, head + entry * volume(command.region)), 1);
    // Without a cache, each look-up goes to the memory.
    if (work.kernel == KernelClass::lookup &&
        !platform.cache_between(command.engine, pool.memory)) {
      add({}, std::min(op.parameter_bytes, Bytes{1}), volume(command.region));
    }
    return;
  }
  const int64_t axis =
      form.channel_axis != no_axis ? form.channel_axis : output.storage_order().back();
  const Range channels = command.region[axis];
  const Bytes skipped = form.has_records ? head : Bytes{};
  const int64_t all = std::min(op.parameter_bytes - skipped, record * output.shape[axis]).count;
  const Bytes before{share(all, channels.begin, output.shape[axis])};
  add(skipped + before, Bytes{share(all, channels.end, output.shape[axis])} - before, passes);
}

// A depthwise kernel reads all the taps of four channels before it goes on to the next four. In a
// cache that cannot keep a line for each tap, every one of those words is a miss.
void read_weights_by_quads(const Platform& platform, const Command& command, int64_t taps,
                           Stream& weights) {
  constexpr Bytes quad{4};
  constexpr int64_t lines_of_records = 3;
  const std::optional<int> index = platform.cache_between(command.engine, weights.memory);
  AccessPattern& pattern = weights.pattern;
  const Bytes row = pattern.bytes() / taps;
  if (!index || row <= quad || pattern.loops.size() > 1 ||
      platform.caches[*index].size >= platform.caches[*index].line * (taps + lines_of_records)) {
    return;
  }
  const Bytes stride = pattern.segments() == taps ? pattern.loops.front().stride : row;
  if (pattern.segments() == taps || pattern.loops.empty()) {
    pattern = {pattern.base, quad, {{taps, stride}, {row.count / quad.count, quad}}};
  }
}

}  // namespace

std::optional<CopyStart> copy_start_of(const Platform& platform) {
  for (int index = 0; index < size_of(platform.engines); ++index) {
    const EngineSpec& engine = platform.engines[index];
    if (const McuSpec* core = engine.mcu(); core != nullptr && core->copy_cycles) {
      const Cycles cycles{
          std::llround(*core->copy_cycles + (core->dispatch ? core->dispatch->start_cycles : 0))};
      return CopyStart{index, cycles, engine.clock.time_of(cycles)};
    }
  }
  return std::nullopt;
}

// An operator's parameters are listed under its first output.
void place_parameters(const Graph& graph, Plan& plan) {
  std::vector<Bytes> offsets(graph.tensors.size() + 1);
  for (const Operator& op : graph.operators) {
    offsets[op.outputs.front() + 1] += op.parameter_bytes;
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  if (offsets.back() > Bytes{0}) {
    plan.reserved.push_back({.use = ReservedFor::scales,
                             .name = "the kernels' parameters",
                             .pool = PoolKind::weights,
                             .offset = round_up(peak_of(plan, PoolKind::weights), Bytes{4}),
                             .size = offsets.back()});
    plan.scale_offsets[PoolKind::weights] = std::move(offsets);
  }
}

// A tile of a concatenation has a call only for each input that it meets.
int64_t least_calls(const Graph& graph, const Command& command,
                    const std::vector<Access>& accesses) {
  if (command.is_transfer()) {
    return 1;
  }
  const Operator& op = graph.operators[command.op];
  return op.rules.joins ? std::ranges::count(accesses, Direction::read, &Access::direction)
                        : op.kernel_calls;
}

void add_firmware_costs(const Graph& graph, const Platform& platform, const Plan& plan,
                        const Command& command, const std::vector<Access>& accesses, Job& job) {
  const McuSpec* core = platform.engines[command.engine].mcu();
  if (command.is_transfer() || accesses.empty() || core == nullptr) {
    return;
  }
  const int64_t further = std::max<int64_t>(least_calls(graph, command, accesses) - 1, 0);
  job.setup += Cycles{std::llround(core->copy_cycles.value_or(0))} * further;
  Stream* weights = weights_stream(graph, accesses, job);
  const int64_t passes = weights != nullptr ? weights->passes : 1;
  const KernelForm form = KernelForm::of(graph.operators[command.op].attributes);
  if (weights != nullptr && form.listed_pixels > 0) {
    read_weights_by_quads(platform, command, form.taps[0] * form.taps[1], *weights);
  }
  if (!plan.scale_offsets[PoolKind::weights].empty()) {
    add_parameter_streams(graph, platform, plan, command, passes, job);
  }
}

}  // namespace spillway::inline plan
