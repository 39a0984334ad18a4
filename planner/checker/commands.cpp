// The checker's second pass, which looks at each command alone, and at each of its accesses.
#include "planner/checker/passes.h"

namespace spillway::checker {
namespace {

// What the buffer of an access must hold.
Content content_for(const Command& command, const Access& access) {
  if (!access.is_operand()) {
    return access.position == Access::of_sums ? Content::sums : Content::statistics;
  }
  if (access.direction == Direction::write) {
    return command.kind == CommandKind::exponentiate ? Content::unnormalised : Content::values;
  }
  return command.kind == CommandKind::unpack       ? Content::packed
         : command.online_input == access.position ? Content::unnormalised
                                                   : Content::values;
}

// Whether any run of a region's elements begins or ends inside a byte, if the elements of `shape`
// lie two to a byte. The last of them all may have a byte to itself.
bool splits_a_byte(const Tensor& tensor, const Shape& shape, const Box& region) {
  const std::vector<int> order = tensor.storage_order();
  int64_t first = 0;
  int64_t run = 1;
  int64_t stride = 1;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    if (run == stride) {
      run *= region[*axis].size();
    } else if (region[*axis].size() > 1 && stride % 2 != 0) {
      return true;
    }
    first += region[*axis].begin * stride;
    stride *= shape[*axis];
  }
  return first % 2 != 0 || (run % 2 != 0 && first + run != stride);
}

struct CommandRules : Subject {
  [[nodiscard]] bool is_streamed(TensorId tensor) const {
    for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
      if (graph.inputs[i] == roots[tensor] && plan.inputs[i] == no_buffer) {
        return true;
      }
    }
    return false;
  }

  void check_command(CommandId id) const {
    const Command& command = plan.commands[id];
    if (command.stage >= plan.stages) {
      fault("{} is in stage {}, but there are {}", command_name(id), command.stage, plan.stages);
    }
    for (const CommandId other : command.waits_for) {
      if (other < 0 || other >= size_of(plan.commands)) {
        fault("{} waits for command {}, which does not exist", command_name(id), other);
      }
      if (plan.commands[other].stage > command.stage) {
        fault("{} is in stage {}, but waits for command {} of the later stage {}", command_name(id),
              command.stage, other, plan.commands[other].stage);
      }
    }
    for (const auto* buffers : {&command.reads, &command.writes}) {
      for (const BufferId buffer : *buffers) {
        if (buffer != no_buffer && !exists(buffer)) {
          fault("{} names buffer {}, which does not exist", command_name(id), buffer);
        }
      }
    }
    const bool is_copy = command.is_transfer();
    const Operator* op = is_copy ? nullptr : &graph.operators[command.op];
    const std::size_t reads = command.kind == CommandKind::receive ? 0
                              : is_copy                            ? 1
                                                                   : op->inputs.size();
    const std::size_t writes = is_copy ? 1 : op->outputs.size();
    if (command.reads.size() != reads || command.writes.size() != writes) {
      fault("{} must name {} to read and {} to write", command_name(id),
            counted(static_cast<int64_t>(reads), "buffer"), writes);
    }
    const Shape& shape = graph.tensors[is_copy ? command.tensor : op->outputs.front()].shape;
    if (!lies_inside(command.region, shape)) {
      fault("{} is not inside its tensor, which is {}", command_name(id), to_string(shape));
    }
    const EngineSpec& engine = platform.engines[command.engine];
    if (command.kind == CommandKind::unpack ? engine.mcu() == nullptr
        : is_copy                           ? engine.npu() != nullptr
                                            : engine.dma() != nullptr) {
      fault("{} cannot run on '{}', which is an engine of kind {}", command_name(id), engine.name,
            engine.kind());
    }
    if (command.kind == CommandKind::receive && !is_streamed(command.tensor)) {
      fault("{} is not of a streamed input", command_name(id));
    }
    if (!is_copy) {
      check_operator(id, *op, engine);
    }
  }

  void check_operator(CommandId id, const Operator& op, const EngineSpec& engine) const {
    const Command& command = plan.commands[id];
    if (command.kind == CommandKind::view) {
      if (!op.is_view) {
        fault("{} is marked as a view, but that operator moves data", command_name(id));
      }
      return;
    }
    if (const std::optional<std::string> reason = unsupported_reason(graph, op, engine)) {
      fault("{} cannot run there: {}", command_name(id), *reason);
    }
    std::vector<int> splittable = op.rules.splittable_axes;
    if (command.uses_sums()) {
      check_sums(id, op);
    }
    if (command.uses_statistics()) {
      check_online_command(*this, id);
    }
    if (command.kind == CommandKind::finish || command.kind == CommandKind::exponentiate) {
      const std::vector<int>& shared = op.rules.accumulation->shared_axes;
      splittable.insert(splittable.end(), shared.begin(), shared.end());
    }
    const Box all = graph.whole_output(op);
    for (int axis = 0; axis < size_of(all); ++axis) {
      if (command.region[axis] != all[axis] && !contains(splittable, axis)) {
        fault("{} is split along axis {}, which that operator does not allow", command_name(id),
              axis);
      }
    }
  }

  void check_sums(CommandId id, const Operator& op) const {
    const Command& command = plan.commands[id];
    if (!op.rules.accumulation) {
      fault("{} is of an operator that cannot sum a part at a time", command_name(id));
    }
    const Range part = command.part;
    if (command.kind == CommandKind::accumulate &&
        (part.size() == 0 || part.end > op.rules.accumulation->extent)) {
      fault("{} takes the part {}:{} of {}", command_name(id), part.begin, part.end,
            op.rules.accumulation->extent);
    }
    Box region = command.region;
    for (const int axis : op.rules.accumulation->shared_axes) {
      region[axis] = graph.whole_output(op)[axis];
    }
    if (!exists(command.sums) || plan.buffers[command.sums].tensor != op.outputs.front() ||
        plan.buffers[command.sums].region != region) {
      fault("{} needs sums for just that region, which buffer {} does not hold", command_name(id),
            command.sums);
    }
    check_size(command.sums, sums_size(graph, op, region));
  }

  // Engines address bytes, so a region must be whole bytes both of its tensor and of its buffer.
  void check_whole_bytes(CommandId id, const Access& access) const {
    const Tensor& tensor = graph.tensors[access.tensor];
    const Buffer& buffer = plan.buffers[access.buffer];
    if (bits_of(tensor.type) >= 8) {
      return;
    }
    bool is_split = buffer.ring.exists() || splits_a_byte(tensor, tensor.shape, access.region);
    if (!is_split && buffer.tensor == access.tensor) {
      Box within = access.region;
      for (int axis = 0; axis < tensor.rank(); ++axis) {
        const int64_t origin = buffer.region[axis].begin;
        within[axis] = {within[axis].begin - origin, within[axis].end - origin};
      }
      is_split = splits_a_byte(tensor, buffer.held(), within);
    }
    if (is_split) {
      fault("{} takes the 4-bit '{}' {}, which does not lie on byte boundaries in {}",
            command_name(id), tensor.name, to_string(access.region), buffer_name(access.buffer));
    }
  }

  void check_access(CommandId id, const Access& access) const {
    const Command& command = plan.commands[id];
    const Tensor& tensor = graph.tensors[access.tensor];
    const bool writes = access.direction == Direction::write;
    if (!exists(access.buffer)) {
      fault("{} has no buffer for '{}'", command_name(id), tensor.name);
    }
    const Buffer& buffer = plan.buffers[access.buffer];
    // Regions of two views cannot be compared, so a view is written only as a whole.
    const bool writes_part_of_view =
        writes && buffer.tensor != access.tensor && access.region != whole(tensor.shape);
    if (!holds(access.buffer, access.tensor, access.region) || writes_part_of_view) {
      fault("{} {} '{}' {}, which {} does not hold", command_name(id), writes ? "writes" : "needs",
            tensor.name, to_string(access.region), buffer_name(access.buffer));
    }
    const Content content = content_for(command, access);
    if ((content == Content::values ? !buffer.holds_values() : buffer.content != content) ||
        (content == Content::packed && buffer.region != access.region)) {
      fault("{} cannot use {}, whose content is '{}'", command_name(id), buffer_name(access.buffer),
            name_of(buffer.content));
    }
    if (command.is_transfer() && buffer.content == Content::chained) {
      fault("{} copies {}, which is never in memory", command_name(id), buffer_name(access.buffer));
    }
    if (writes && holds_weights(buffer.pool)) {
      fault("{} writes to the {} pool", command_name(id), to_string(buffer.pool));
    }
    const EngineSpec& engine = platform.engines[command.engine];
    // A core can copy between any pools, and a gather is a copy of the elements that it picks.
    const bool is_bound_by_pools =
        command.is_transfer()
            ? engine.dma() != nullptr
            : engine.mcu() == nullptr || !only_gathers(graph.operators[command.op]);
    if (is_bound_by_pools && !engine.reaches(buffer.pool)) {
      fault("{} uses the {} pool, which '{}' cannot work from", command_name(id),
            to_string(buffer.pool), engine.name);
    }
    if (command.is_transfer() && tensor.role == TensorRole::state) {
      fault("{} copies state, which must stay in one buffer", command_name(id));
    }
  }
};

}  // namespace

void check_commands(const Subject& subject) {
  const CommandRules rules{subject};
  for (CommandId id = 0; id < size_of(subject.plan.commands); ++id) {
    rules.check_command(id);
    for (const Access& access : accesses_of(subject.graph, subject.plan.commands[id])) {
      rules.check_access(id, access);
      rules.check_whole_bytes(id, access);
    }
  }
}

}  // namespace spillway::checker
