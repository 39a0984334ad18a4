#include "planner/plan/jobs.h"

#include "models/spec/single_loads.h"
#include "planner/plan/firmware/counted_call.h"
#include "planner/plan/firmware/sram_waits.h"
#include "planner/plan/firmware/tile_facts.h"
#include "planner/plan/fused_jobs.h"
#include "planner/plan/overheads.h"
#include "planner/plan/sparsity/savings.h"
#include "workloads/graph/analyses/precision.h"
#include "workloads/graph/kernel_name.h"

namespace spillway::inline plan {
namespace {

Operand::Role role_of(const Tensor& tensor, const Access& access, const Work& work) {
  if (access.direction == Direction::write) {
    return Operand::Role::result;
  }
  if (work.macs() == 0) {
    return Operand::Role::other;
  }
  const bool is_more_weights = work.weight_uses > 1 && tensor.is_constant() && tensor.rank() > 1;
  return access.position == 0                      ? Operand::Role::left
         : access.position == 1 || is_more_weights ? Operand::Role::right
                                                   : Operand::Role::other;
}

// The work of accumulating one part. The sums are loaded, added to and stored, and no results are
// rounded or stored.
Work accumulating(Work work, const Accumulation& accumulation, Range part) {
  const auto share_of = [&](int64_t all) { return share(all, part.size(), accumulation.extent); };
  const bool normalises = !accumulation.shared_axes.empty();
  work.depth = share_of(work.depth);
  work.simple_ops = normalises ? share_of(work.outputs) * (accumulation.words + 1)
                               : share_of(work.simple_ops) + 2 * work.outputs;
  work.special_ops = normalises ? share_of(work.special_ops) : 0;
  work.kernel = normalises ? KernelClass::pooling : work.kernel;
  work.outputs = 0;
  return work;
}

// The work that an online softmax adds to its product. Each part but the first multiplies every sum
// by its row's factor. The last step does the same with the reciprocal of each row's total.
Work with_rescaling(Work work, const Graph& graph, const Command& command) {
  const bool is_last = command.kind == CommandKind::finish;
  if (command.online_input && (is_last || command.part.begin > 0)) {
    work.simple_ops += volume(command.region);
    work.special_ops += is_last ? volume(statistics_access(graph, command).region) : 0;
  }
  return work;
}

// Counts of 8-bit values must be cleared, and at the end each is multiplied by its exponential and
// added to the total. That work is spread evenly over the parts.
Work with_counting(Work work, const Graph& graph, const Command& command) {
  constexpr int64_t ops_per_row = int64_t{3} * 256;
  const Operator& op = graph.operators[command.op];
  const Accumulation& sums = *op.rules.accumulation;
  if (sums.counts_values && bits_of(arithmetic_type(graph, op)) <= 8) {
    Box rows = command.region;
    for (const int axis : sums.shared_axes) {
      rows[axis] = {0, 1};
    }
    work.simple_ops += share(volume(rows) * ops_per_row, command.part.size(), sums.extent);
  }
  return work;
}

// Converters turn ONNX's global average pool into a MEAN, which some libraries run many times more
// slowly than they do a pool.
std::string kernel_name_of(const Operator& op) {
  const bool becomes_mean =
      !op.sources.empty() && op.sources.front().type.ends_with("GlobalAveragePool");
  return becomes_mean ? "reduce_mean" : op.attributes.get(attr::kernel_name, op.type);
}

// The kernel call of a command, without its operands.
KernelCall bare_call(const Graph& graph, const Plan& plan, const Command& command) {
  if (command.kind == CommandKind::unpack) {
    return {"unpack",
            DataType::uint8,
            {.kernel = KernelClass::unpack,
             .simple_ops = plan.buffers[command.reads.front()].sequences}};
  }
  if (command.is_transfer()) {
    return {"copy", graph.tensors[command.tensor].type, {.outputs = volume(command.region)}};
  }
  const Operator& op = graph.operators[command.op];
  const Work work = work_of(graph, command);
  // A library has no special kernel for a pass that is not the operator's usual kind of loop.
  const bool is_own = !command.uses_sums() || work.kernel == op.rules.work(command.region).kernel;
  return {
      is_own ? kernel_name_of(op) : "", arithmetic_type(graph, op), work, {}, op.input_has_offset};
}

// Some runtimes write the parts of a concatenation straight into the whole. The plan still has the
// parts' buffers and the copy, but that copy takes no time.
bool is_joined_in_place(const Platform& platform, const Plan& plan, const Operator& op,
                        const std::vector<Access>& accesses) {
  return platform.runtime.joins_in_place && op.rules.joins &&
         std::ranges::all_of(accesses, [&plan](const Access& access) {
           return plan.buffers[access.buffer].pool == PoolKind::fast;
         });
}

// Our own compiler, like an NPU's, leaves no trace of a view in its commands.
bool is_compiled_away(const Platform& platform, const Plan& plan, const Command& command) {
  return command.kind == CommandKind::view &&
         (platform.runtime.is_firmware() ||
          (plan.is_runtime_layout && platform.engines[command.engine].npu() != nullptr));
}

// Moves the streams that lie wholly within the inner part of a runtime's arena to that memory.
void use_inner_memory(const Platform& platform, Job& job) {
  const Pool& pool = platform.pool(PoolKind::fast);
  const Overheads::InnerPart& inner = platform.overheads.inner_part.value();
  for (Stream& stream : job.streams) {
    AccessPattern& pattern = stream.pattern;
    const Address end = pattern.segment_address(pattern.segments() - 1) + pattern.segment.count;
    if (stream.memory == pool.memory && pattern.base >= pool.base &&
        end <= pool.base + inner.size.count) {
      pattern.base = pattern.base - pool.base + platform.memories[inner.memory].base;
      stream.memory = inner.memory;
    }
  }
}

// Under compiled firmware the call points to `tile`, which is filled in.
KernelCall call_of(const Graph& graph, const Platform& platform, const Plan& plan,
                   const Command& command, const std::vector<Access>& accesses,
                   std::optional<TileFacts>& tile) {
  KernelCall call = bare_call(graph, plan, command);
  std::vector<AccessPattern> patterns = patterns_of(graph, platform, plan, command, accesses);
  call.operands.reserve(accesses.size());
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    const Access& access = accesses[i];
    const Tensor& tensor = graph.tensors[access.tensor];
    const Pool& pool = platform.pool(plan.buffers[access.buffer].pool);
    AccessPattern& pattern = patterns[i];
    if (command.kind == CommandKind::compute && graph.operators[command.op].rules.picks_elements &&
        access.direction == Direction::read && access.position == 0) {
      // Which elements are picked is not known here; as many from the buffer's start stand in.
      const Bytes picked = bytes_of(tensor.type, call.work.outputs);
      const Address start = pool.base + plan.buffers[access.buffer].offset.count;
      pattern = picked < pattern.bytes() ? AccessPattern{start, picked} : pattern;
    }
    const std::optional<int> cache = platform.cache_between(command.engine, pool.memory);
    call.operands.push_back(
        {.role = role_of(tensor, access, call.work),
         .pattern = std::move(pattern),
         .type = tensor.type,
         .memory = pool.memory,
         .rate = platform.memories[pool.memory].timing->peak_rate(access.direction),
         .cache = cache ? platform.caches[*cache].size : Bytes{}});
  }
  if (platform.runtime.is_firmware() && !command.is_transfer() &&
      call.work.kernel != KernelClass::view && !graph.operators[command.op].is_custom) {
    call.tile = &tile.emplace(
        tile_facts_of(graph, plan, command, accesses, kernel_name_of(graph.operators[command.op])));
  }
  return call;
}

CountedCall as_counted(const McuSpec& core, const KernelCall& call) {
  const CountedCode* code = counted_code_for(core, call);
  return {code, code != nullptr ? trips_of(call) : Trips{}};
}

}  // namespace

CountedCall counted_call_of(const Graph& graph, const Platform& platform, const Plan& plan,
                            const Command& command) {
  const McuSpec* core = platform.engines[command.engine].mcu();
  if (core == nullptr) {
    return {};
  }
  std::optional<TileFacts> tile;
  return as_counted(*core,
                    call_of(graph, platform, plan, command, accesses_of(graph, command), tile));
}

Work work_of(const Graph& graph, const Command& command) {
  if (command.kind == CommandKind::view || volume(command.region) == 0) {
    return {.kernel = KernelClass::view};
  }
  const OperatorRules& rules = graph.operators[command.op].rules;
  const Work work = rules.work(command.region);
  if (command.kind == CommandKind::accumulate) {
    const Work of_part = accumulating(work, *rules.accumulation, command.part);
    return with_rescaling(with_counting(of_part, graph, command), graph, command);
  }
  if (command.kind == CommandKind::exponentiate) {
    // A row's factor is one more exponential, which libraries price only as one more element.
    Box with_factors = command.region;
    ++with_factors[rules.accumulation->cut_axis(0)].end;
    return rules.work(with_factors);
  }
  if (command.kind == CommandKind::finish && rules.accumulation->shared_axes.empty()) {
    return with_rescaling({.kernel = KernelClass::elementwise,
                           .special_ops = work.special_ops,
                           .outputs = work.outputs},
                          graph, command);
  }
  return work;
}

std::optional<std::string> unsupported_reason(const Graph& graph, const Operator& op,
                                              const EngineSpec& engine) {
  if (engine.npu() != nullptr && !op.host_reason.empty()) {
    return op.host_reason;
  }
  if (std::optional<std::string> reason = unreadable_reason(graph, op, engine)) {
    return reason;
  }
  if (engine.npu() != nullptr && op.is_for_npu) {
    return std::nullopt;
  }
  std::vector<DataType> types{arithmetic_type(graph, op)};
  for (int position = 0; position < op.data_inputs; ++position) {
    const Tensor& input = graph.tensors[op.inputs[position]];
    if (!input.is_constant() || (position == 1 && is_float(input.type))) {
      types.push_back(input.type);
    }
  }
  for (const TensorId output : op.outputs) {
    types.push_back(graph.tensors[output].type);
  }
  if (has_4_bit_weights(graph, op)) {
    types.push_back(DataType::int4);
  }
  return engine.unsupported_reason(op.type, types);
}

Job job_of(const Graph& graph, const Platform& platform, const Plan& plan, const Command& command) {
  return job_of(graph, platform, plan, command, accesses_of(graph, command));
}

Job job_of(const Graph& graph, const Platform& platform, const Plan& plan, const Command& command,
           const std::vector<Access>& accesses) {
  std::optional<TileFacts> tile;
  KernelCall call = call_of(graph, platform, plan, command, accesses, tile);
  const EngineSpec& engine = platform.engines[command.engine];
  if (call.operands.empty() && engine.dma() != nullptr) {
    return {};
  }
  if (is_compiled_away(platform, plan, command) ||
      (!command.is_transfer() &&
       is_joined_in_place(platform, plan, graph.operators[command.op], accesses))) {
    return {};
  }
  if (call.work.macs() > 0) {
    call.savings = savings_on(graph, graph.operators[command.op], engine);
  }
  Job job = engine.job_for(call);
  if (command.kind == CommandKind::view) {
    job.compute += engine.clock.cycles_covering(
        graph.operators[command.op].driver_call_time.value_or(Duration{}));
  }
  apply_fusions(graph, platform, plan, command, accesses, job);
  add_overhead_streams(graph, platform, plan, command, accesses, job);
  if (plan.is_runtime_layout && platform.overheads.inner_part) {
    use_inner_memory(platform, job);
  }
  limit_to_single_loads(platform, command.engine, job);
  if (call.tile != nullptr && engine.mcu() != nullptr &&
      waits_for_fast_pool(platform, command.engine, {})) {
    wait_for_each_access(platform, as_counted(*engine.mcu(), call), {}, job);
  }
  return job;
}

}  // namespace spillway::inline plan
