#include "planner/firmware/calls/call_maker.h"

#include "planner/firmware/calls/block_calls.h"
#include "planner/plan/access.h"
#include "planner/plan/facts.h"
#include "planner/plan/firmware/scratch.h"

namespace spillway::firmware {

CallMaker::CallMaker(const Graph& graph, const Plan& plan)
    : graph_{graph}, plan_{plan}, served_{operators_served(plan)}, roots_{storage_roots(graph)} {}

int CallMaker::number_of(const std::string& kernel) {
  if (!contains(kernels_, kernel)) {
    kernels_.push_back(kernel);
  }
  return static_cast<int>(std::ranges::find(kernels_, kernel) - kernels_.begin());
}

int64_t CallMaker::offset_of_parameters(const KernelUse& use) {
  if (use.parameters.size == 0) {
    return 0;
  }
  const auto [entry, is_new] = parameter_offsets_.try_emplace(&use, parameter_words_);
  if (is_new) {
    parameters_.push_back(use.parameters);
    parameter_words_ += use.parameters.size;
  }
  return entry->second;
}

const Layer& CallMaker::layer(OperatorId id) {
  if (!layers_.contains(id)) {
    const Operator& op = graph_.operators[id];
    layers_.emplace(id, at_place(describe(op), [&] { return layer_of(graph_, op); }));
  }
  return layers_.at(id);
}

Bytes CallMaker::scratch_of(OperatorId op) const {
  const Reservation* room = scratch_room(plan_, op);
  return room != nullptr ? room->offset : Bytes{};
}

std::vector<Call> CallMaker::calls_of(CommandId id) {
  const Command& command = plan_.commands[id];
  Call common;
  common.fields[Call::layer] = served_[id];
  std::vector<Call> calls;
  if (command.kind == CommandKind::unpack) {
    add_unpacking(command, common, calls);
  } else if (command.is_transfer()) {
    add_transfer(command, common, calls);
  } else {
    const Layer& described = layer(command.op);
    common.fields[Call::scratch] = described.scratch ? scratch_of(command.op).count : 0;
    for (const KernelUse& use : described.uses) {
      add_use(command, use, common, calls);
    }
  }
  return calls;
}

void CallMaker::add_transfer(const Command& command, Call common, std::vector<Call>& calls) {
  const bool is_copy = command.kind == CommandKind::copy;
  common.head.kernel = number_of(is_copy ? "spw_copy" : "spw_receive");
  if (!is_copy) {
    common.fields[Call::depth] =
        std::ranges::find(graph_.inputs, roots_[command.tensor]) - graph_.inputs.begin();
  }
  Tile tile{.space = command.region, .is_transfer = true};
  for (const BufferId buffer : {command.writes[0], is_copy ? command.reads[0] : no_buffer}) {
    if (buffer != no_buffer && plan_.buffers[buffer].content != Content::values) {
      reject("firmware copies only a tensor's values, and cannot do the {}",
             describe(graph_, command));
    }
    tile.views.push_back(view_of(graph_, plan_, command.tensor, buffer));
  }
  add_tile_calls(tile, common, calls);
}

// An LZ4 block refers to the bytes that it has already made, so those must be one run.
void CallMaker::add_unpacking(const Command& command, Call common, std::vector<Call>& calls) {
  View to = view_of(graph_, plan_, command.tensor, command.writes.front());
  if (const int axis = std::exchange(to.ring_axis, no_axis); axis != no_axis) {
    const Range range = command.region[axis];
    if ((range.begin - to.held[axis].begin) % to.held[axis].size() + range.size() >
        to.held[axis].size()) {
      reject("firmware cannot unpack weights round a ring: {}", describe(graph_, command));
    }
  }
  common.head.kernel = number_of("spw_unpack");
  const Tile tile{.space = command.region,
                  .views = {to, view_of(graph_, plan_, command.tensor, command.reads.front())},
                  .is_transfer = true};
  add_tile_calls(tile, common, calls);
  if (calls.size() != 1 ||
      calls[0].fields[Call::extents] * calls[0].fields[Call::extents + 1] > 1) {
    reject("firmware unpacks weights only into one run of bytes: {}", describe(graph_, command));
  }
}

Tile CallMaker::tile_of(const Command& command, const KernelUse& use) const {
  const Operator& op = graph_.operators[command.op];
  const TensorId output = op.outputs[use.output];
  const bool accumulates = command.kind == CommandKind::accumulate;
  Tile tile{.space = graph_.output_region(op, use.output, command.region),
            .traversal = use.traversal,
            .axes = use.axes};
  for (std::size_t axis = 0; use.domain && axis < tile.space.size(); ++axis) {
    tile.space[axis] = {std::max(tile.space[axis].begin, (*use.domain)[axis].begin),
                        std::min(tile.space[axis].end, (*use.domain)[axis].end)};
  }
  tile.views.push_back(
      view_of(graph_, plan_, output, accumulates ? command.sums : command.writes[use.output]));
  if (command.kind == CommandKind::finish) {
    tile.views.push_back(view_of(graph_, plan_, output, command.sums));
    return tile;
  }

  for (const KernelInput& input : use.inputs) {
    View& view = tile.views.emplace_back(
        view_of(graph_, plan_, op.inputs[input.position], command.reads[input.position]));
    view.footprint = input.footprint;
    view.axes = input.axes;
    view.slides = input.slides;
    if (const int cut = accumulates ? op.rules.accumulation->cut_axis(input.position) : no_axis;
        cut != no_axis) {
      view.footprint[cut] = same_as(size_of(tile.space));
    }
  }
  if (accumulates) {
    tile.space.push_back(command.part);
  }
  return tile;
}

void CallMaker::add_use(const Command& command, const KernelUse& use, Call common,
                        std::vector<Call>& calls) {
  const std::string& kernel = command.kind == CommandKind::accumulate ? use.accumulate
                              : command.kind == CommandKind::finish   ? use.finish
                                                                      : use.kernel;
  if (kernel.empty() || command.uses_statistics()) {
    reject("firmware has no kernel for the {}", describe(graph_, command));
  }
  const Tile tile = tile_of(command, use);
  if (volume(tile.space) > 0) {
    common.head.kernel = number_of(kernel);
    common.fields[Call::parameters] = offset_of_parameters(use);
    common.fields[Call::depth] = use.depth;
    if (!use.blocks) {
      add_tile_calls(tile, common, calls);
      return;
    }
    for (const Block& block : use.blocks(tile.space)) {
      add_block_calls(block, tile.views[0], tile.views[1], common, calls);
    }
  }
}

}  // namespace spillway::firmware
