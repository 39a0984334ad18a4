// The part of the plan builder that knows where the weights lie: in parts, in several pools, on
// their way through another pool, or packed.
#include <algorithm>

#include "planner/plan/access.h"
#include "planner/schedule/engine_choice.h"
#include "planner/schedule/lowering/plan_builder.h"
#include "planner/schedule/weight_parts.h"
#include "support/formats/lz4.h"
#include "workloads/graph/analyses/constants.h"

namespace spillway::planner {
namespace {

Box intersection(Box box, const Box& other) {
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    box[axis] = {std::max(box[axis].begin, other[axis].begin),
                 std::min(box[axis].end, other[axis].end)};
  }
  return box;
}

// A copy keeps its channel until it ends. On an engine with only one, a long copy goes in chunks so
// that more urgent copies can get in between.
std::vector<Box> chunks_of(const Tensor& tensor, const Box& region, const EngineSpec& engine) {
  // The size was chosen by hand. Smaller chunks delay others less, but pay more often for set-up.
  constexpr Bytes chunk{4096};
  const std::vector<int> axes = significant_order(tensor);
  if ((engine.dma() != nullptr && engine.dma()->channels > 1) || tensor.bytes(region) <= chunk) {
    return {region};
  }
  const Range all = region[axes.front()];
  // An even number of rows is a whole number of bytes, even with 4-bit weights.
  const int64_t rows = round_up(ceil_div(all.size(), ceil_div(tensor.bytes(region), chunk)), 2);
  std::vector<Box> chunks;
  for (int64_t begin = all.begin; begin < all.end; begin += rows) {
    chunks.emplace_back(region)[axes.front()] = {begin, std::min(begin + rows, all.end)};
  }
  return chunks;
}

}  // namespace

// Relays are listed in the order of the tensors, and start in that order within a stage.
void PlanBuilder::add_weight_parts() {
  for (std::size_t index = 0; index < layout_.parts.size(); ++index) {
    const WeightPart& part = schedule_.weight_parts[index];
    const Layout::OfPart& placed = layout_.parts[index];
    const BufferId stored = add_buffer(placed.stored, part.tensor, part.region);
    const BufferId read = part.via ? add_buffer(placed.relayed, part.tensor, part.region) : stored;
    if (part.via) {
      relays_.emplace(placed.first_stage, std::pair{stored, read});
    }
    // Until a command is divided among them, the last part stands for all.
    whole_buffers_[part.tensor] = read;
    if (part.region != whole(graph_.tensors[part.tensor].shape)) {
      parts_[part.tensor].push_back(read);
    }
  }
}

void PlanBuilder::relay_weights() {
  const auto [first, last] = relays_.equal_range(plan_.stages);
  for (auto relay = first; relay != last; ++relay) {
    const auto [from, to] = relay->second;
    const Buffer& stored = plan_.buffers[from];
    const std::optional<int> engine = copy_engine(platform_, stored.pool, plan_.buffers[to].pool);
    if (!engine) {
      reject("{} has no DMA engine or core that can copy from the {} pool to the {} pool",
             platform_.name, to_string(stored.pool), to_string(plan_.buffers[to].pool));
    }
    for (Box& chunk :
         chunks_of(graph_.tensors[stored.tensor], stored.region, platform_.engines[*engine])) {
      add_command({.kind = CommandKind::copy,
                   .engine = *engine,
                   .tensor = stored.tensor,
                   .region = std::move(chunk),
                   .reads = {from},
                   .writes = {to}});
    }
  }
}

// Copies into one buffer wait for each other. The part in the slowest store goes first, so that its
// memory is kept busy.
void PlanBuilder::load_parts(BufferId buffer, const Box& region) {
  const TensorId tensor = plan_.buffers[buffer].tensor;
  std::vector<BufferId> parts = parts_.at(tensor);
  std::ranges::stable_sort(parts, std::greater{}, [this](BufferId part) {
    const PoolKind pool = plan_.buffers[part].pool;
    return holds_weights(pool) ? std::optional{pool} : std::nullopt;
  });
  for (const BufferId part : parts) {
    if (overlaps(region, plan_.buffers[part].region)) {
      add_transfer(CommandKind::copy, part, buffer, tensor,
                   intersection(region, plan_.buffers[part].region));
    }
  }
}

std::vector<Command> PlanBuilder::divide_at_cuts(Command command) const {
  const Operator& op = graph_.operators[command.op];
  std::vector<Command> commands;
  commands.push_back(std::move(command));
  for (std::size_t position = 0; position < op.inputs.size() && !parts_.empty(); ++position) {
    const TensorId tensor = op.inputs[position];
    const auto parts = parts_.find(tensor);
    if (parts == parts_.end() || commands.front().reads[position] != whole_buffers_[tensor]) {
      continue;
    }
    const int axis = cut_axis(graph_.tensors[tensor], plan_.buffers[parts->second.front()].region);
    const int output_axis = op.rules.inputs[position][axis].output_axis;
    std::vector<Command> divided;
    for (const Command& one : commands) {
      const Range all = one.region[output_axis];
      for (const BufferId part : parts->second) {
        const Range held = plan_.buffers[part].region[axis];
        if (const Range both{std::max(all.begin, held.begin), std::min(all.end, held.end)};
            both.size() > 0) {
          divided.push_back(one);
          divided.back().region[output_axis] = both;
          divided.back().reads[position] = part;
        }
      }
    }
    if (!divided.empty()) {
      commands = std::move(divided);
    }
  }
  return commands;
}

// The size of a packed block is not known until it is made. So each goes to the fastest pool that
// still has room for it and its scales.
BufferId PlanBuilder::add_to_weights_pool(Buffer buffer) {
  const Tensor& tensor = graph_.tensors[buffer.tensor];
  Bytes scales;
  if (platform_.splits_weights()) {
    if (scale_counts_.empty()) {
      scale_counts_ = channel_scales(graph_);
    }
    scales = platform_.overheads.scale_bytes *
             encoded_share(Bytes{scale_counts_[buffer.tensor]}, volume(buffer.region),
                           std::max<int64_t>(volume(tensor.shape), 1))
                 .count;
  }
  for (const PoolKind pool : platform_.pools_for_weights()) {
    buffer.pool = pool;
    buffer.offset = round_up(weights_ends_[pool], platform_.pool(pool).alignment);
    if (round_up(buffer.offset + buffer.size, Bytes{4}) + scales_sizes_[pool] + scales <=
        platform_.pool_size(pool)) {
      break;
    }
  }
  weights_ends_[buffer.pool] = buffer.offset + buffer.size;
  scales_sizes_[buffer.pool] += scales;
  plan_.buffers.push_back(std::move(buffer));
  return size_of(plan_.buffers) - 1;
}

BufferId PlanBuilder::packed_block(TensorId tensor, const Box& region) {
  const auto [entry, is_new] = packed_.try_emplace({tensor, to_string(region)});
  if (is_new) {
    const Lz4Block block = lz4_pack(constant_bytes(graph_, tensor, region));
    entry->second = add_to_weights_pool({.size = Bytes{static_cast<int64_t>(block.bytes.size())},
                                         .tensor = tensor,
                                         .region = region,
                                         .content = Content::packed,
                                         .sequences = block.sequences});
  }
  return entry->second;
}

}  // namespace spillway::planner
