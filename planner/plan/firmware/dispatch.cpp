#include "planner/plan/firmware/dispatch.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "planner/plan/facts.h"

namespace spillway::inline plan {
namespace {

// A product has a record for each output channel. It reads those of its tile as often as it reads
// their filters, and only when it makes results. Any other kernel reads all its parameters once.
Stream parameter_stream(const Graph& graph, const Platform& platform, const Plan& plan,
                        const Command& command, const std::vector<Access>& accesses,
                        const Job& job) {
  const Operator& op = graph.operators[command.op];
  const Tensor& output = graph.tensors[op.outputs.front()];
  const Pool& pool = platform.pool(PoolKind::weights);
  const Bytes start =
      plan.reserved.back().offset + plan.scale_offsets[PoolKind::weights][op.outputs.front()];
  Stream stream{.pattern = {pool.base + start.count, op.parameter_bytes}, .memory = pool.memory};
  if (output.rank() == 0 || op.rules.work(command.region).macs() == 0) {
    return stream;
  }
  const int axis = output.storage_order().back();
  const Range channels = command.region[axis];
  const int64_t before = share(op.parameter_bytes.count, channels.begin, output.shape[axis]);
  const int64_t until = share(op.parameter_bytes.count, channels.end, output.shape[axis]);
  stream.pattern = {stream.pattern.base + before, Bytes{until - before}};
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    if (accesses[i].position == 1 && graph.tensors[accesses[i].tensor].is_constant()) {
      stream.passes = job.streams[i].passes;
    }
  }
  return stream;
}

}  // namespace

std::optional<CopyStart> copy_start_of(const Platform& platform) {
  for (int index = 0; index < size_of(platform.engines); ++index) {
    const EngineSpec& engine = platform.engines[index];
    if (const McuSpec* core = engine.mcu(); core != nullptr && core->copy_cycles) {
      const Cycles cycles{std::llround(*core->copy_cycles)};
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

void add_firmware_costs(const Graph& graph, const Platform& platform, const Plan& plan,
                        const Command& command, const std::vector<Access>& accesses, Job& job) {
  if (command.is_transfer() || accesses.empty()) {
    return;
  }
  const Operator& op = graph.operators[command.op];
  // A tile of a concatenation has a call only for each input that it meets.
  const int64_t calls = op.rules.joins
                            ? std::ranges::count(accesses, Direction::read, &Access::direction)
                            : op.kernel_calls;
  if (const std::optional<CopyStart> start = calls > 1 ? copy_start_of(platform) : std::nullopt) {
    job.setup += start->cycles * (calls - 1);
  }
  if (!plan.scale_offsets[PoolKind::weights].empty() && command.kind != CommandKind::accumulate) {
    Stream stream = parameter_stream(graph, platform, plan, command, accesses, job);
    if (stream.bytes() > Bytes{0}) {
      job.streams.push_back(std::move(stream));
    }
  }
}

}  // namespace spillway::inline plan
