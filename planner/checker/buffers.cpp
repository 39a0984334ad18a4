// The checker's first pass, which looks at each buffer alone.
#include "planner/checker/passes.h"
#include "support/formats/lz4.h"
#include "workloads/graph/analyses/constants.h"

namespace spillway::checker {
namespace {

struct BufferRules : Subject {
  void check() const {
    for (BufferId id = 0; id < size_of(plan.buffers); ++id) {
      check_buffer(id);
    }
    for (const Reservation& room : plan.reserved) {
      check_reservation(room);
    }
    check_io(graph.inputs, plan.inputs, "input");
    check_io(graph.outputs, plan.outputs, "output");
  }

  [[nodiscard]] std::string first_use_of(BufferId buffer) const {
    for (CommandId id = 0; id < size_of(plan.commands); ++id) {
      const Command& command = plan.commands[id];
      if (contains(command.reads, buffer) || contains(command.writes, buffer) ||
          command.sums == buffer || command.statistics == buffer) {
        return fmt::format("; {} uses it", command_name(id));
      }
    }
    return "";
  }

  void check_buffer(BufferId id) const {
    const Buffer& buffer = plan.buffers[id];
    const Tensor& tensor = graph.tensors[buffer.tensor];
    if (!lies_inside(buffer.region, tensor.shape)) {
      fault("{} is not inside its tensor, which is {}", buffer_name(id), to_string(tensor.shape));
    }
    if (buffer.ring.exists() &&
        (buffer.ring.axis >= tensor.rank() || buffer.ring.length < 1 || !buffer.holds_values() ||
         holds_weights(buffer.pool) || tensor.role == TensorRole::state)) {
      fault("{} cannot be a ring of {} along axis {}", buffer_name(id), buffer.ring.length,
            buffer.ring.axis);
    }
    if (buffer.content == Content::shared && !lies_in_a_reservation(buffer)) {
      fault("{} is shared, but no room is reserved for it", buffer_name(id));
    }
    if (contains(std::array{Content::values, Content::unnormalised, Content::shared},
                 buffer.content)) {
      check_size(id, tensor.room_for(volume(buffer.held())));
    }
    if (!platform.has_pool(buffer.pool) || buffer.offset < Bytes{0} ||
        buffer.offset + buffer.size > platform.pool_size(buffer.pool)) {
      fault("{} lies outside that pool, which has {} bytes{}", buffer_name(id),
            platform.pool_size(buffer.pool).count, first_use_of(id));
    }
    const bool suits_tensor = buffer.content == Content::encoded
                                  ? tensor.is_constant()
                                  : tensor.role == TensorRole::activation;
    if (buffer.content >= Content::encoded && !(plan.is_runtime_layout && suits_tensor)) {
      fault("{} cannot be '{}' here", buffer_name(id), name_of(buffer.content));
    }
    // A real runtime aligns as it sees fit.
    if (const Bytes unit = platform.pool(buffer.pool).alignment;
        !plan.is_runtime_layout && buffer.offset.count % unit.count != 0) {
      fault("{} is not aligned to {} bytes", buffer_name(id), unit.count);
    }
    if (holds_weights(buffer.pool) && !tensor.is_constant()) {
      fault("{} is not a constant", buffer_name(id));
    }
    if (buffer.content == Content::packed) {
      check_packing(id);
    }
  }

  [[nodiscard]] bool lies_in_a_reservation(const Buffer& buffer) const {
    return std::ranges::any_of(plan.reserved, [&buffer](const Reservation& room) {
      return room.use == ReservedFor::intermediate && room.pool == buffer.pool &&
             room.offset <= buffer.offset && buffer.offset + buffer.size <= room.offset + room.size;
    });
  }

  void check_reservation(const Reservation& room) const {
    // Any other plan gets its reservations after the check, above its tensors.
    if (plan.is_runtime_layout && room.offset + room.size > platform.pool_size(room.pool)) {
      fault("{} lies outside that pool, which has {} bytes", name_and_place(room),
            platform.pool_size(room.pool).count);
    }
  }

  void check_packing(BufferId id) const {
    const Buffer& buffer = plan.buffers[id];
    if (!holds_weights(buffer.pool)) {
      fault("{} is packed, but is not in the weights pool", buffer_name(id));
    }
    if (graph.tensors[buffer.tensor].encoding) {
      fault("{} is packed with LZ4, but those weights are encoded for an NPU", buffer_name(id));
    }
    const Lz4Block block = lz4_pack(constant_bytes(graph, buffer.tensor, buffer.region));
    if (buffer.size.count != static_cast<int64_t>(block.bytes.size()) ||
        buffer.sequences != block.sequences) {
      fault("{} is not what LZ4 makes of these weights: {} bytes in {}", buffer_name(id),
            block.bytes.size(), counted(block.sequences, "sequence"));
    }
  }

  void check_io(const std::vector<TensorId>& tensors, const std::vector<BufferId>& buffers,
                const char* what) const {
    if (tensors.size() != buffers.size()) {
      fault("the model has {}, but the plan places {}", counted(size_of(tensors), what),
            buffers.size());
    }
    const PoolKind pool = plan.io_pool(platform);
    for (std::size_t i = 0; i < tensors.size(); ++i) {
      const Tensor& tensor = graph.tensors[tensors[i]];
      if (&buffers == &plan.inputs && buffers[i] == no_buffer) {
        continue;
      }
      if (!exists(buffers[i]) ||
          !contains(std::array{Content::values, Content::shared},
                    plan.buffers[buffers[i]].content) ||
          !holds(buffers[i], tensors[i], whole(tensor.shape)) ||
          plan.buffers[buffers[i]].pool != pool) {
        fault("the {} '{}' must lie whole in the {} pool, which buffer {} does not give it", what,
              tensor.name, to_string(pool), buffers[i]);
      }
    }
  }
};

}  // namespace

void check_buffers(const Subject& subject) {
  BufferRules{subject}.check();
}

}  // namespace spillway::checker
