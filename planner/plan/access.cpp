#include "planner/plan/access.h"

#include "workloads/graph/analyses/online_softmax.h"

namespace spillway::inline plan {
namespace {

// Where a region lies in a buffer.
struct Location {
  Shape held;
  Shape start;
  int wrapping_axis = no_axis;  // The axis along which the region passes the end of a ring.
};

Location location_of(const Tensor& tensor, const Access& access, const Buffer& buffer) {
  const bool is_view = buffer.tensor != access.tensor;
  Location location{is_view ? tensor.shape : buffer.held()};
  location.start.reserve(tensor.shape.size());
  for (int axis = 0; axis < tensor.rank(); ++axis) {
    const Range& range = access.region[axis];
    const int64_t start = range.begin - (is_view ? 0 : buffer.region[axis].begin);
    location.start.push_back(start < location.held[axis] ? start : start % location.held[axis]);
    if (location.start.back() + range.size() > location.held[axis]) {
      location.wrapping_axis = axis;
    }
  }
  return location;
}

// Builds the pattern from the innermost axis outwards. An axis joins the segment or the loop inside
// it for as long as the addresses stay contiguous, both here and on the `other` side of a copy.
AccessPattern pattern_in(const Tensor& tensor, const Box& region, const Location& own,
                         const Location& other, Address base) {
  const std::vector<int> order = tensor.storage_order();
  AccessPattern pattern;
  int64_t first = 0;
  int64_t segment = 1;
  int64_t stride = 1;
  bool continues_inner = true;
  for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
    const int64_t count = region[*axis].size();
    const bool wraps = *axis == own.wrapping_axis || *axis == other.wrapping_axis;
    if (continues_inner && !wraps) {
      (pattern.loops.empty() ? segment : pattern.loops.back().count) *= count;
    } else if (count > 1) {
      pattern.loops.push_back({count, bytes_of(tensor.type, stride)});
    }
    if (*axis == own.wrapping_axis) {
      pattern.loops.back().before_wrap = own.held[*axis] - own.start[*axis];
      pattern.loops.back().period = own.held[*axis];
    }
    continues_inner = (continues_inner || count > 1) && !wraps && count == own.held[*axis] &&
                      count == other.held[*axis];
    first += own.start[*axis] * stride;
    stride *= own.held[*axis];
  }
  pattern.base = base + first * bits_of(tensor.type) / 8;
  pattern.segment = bytes_of(tensor.type, segment);
  return pattern;
}

// Compression is taken to be even, so a part of the weights is the same part of their stream.
AccessPattern encoded_pattern(const Tensor& tensor, const Access& access, const Buffer& buffer,
                              Address base) {
  const Location location = location_of(tensor, access, buffer);
  const int64_t all = bytes_of(tensor.type, volume(location.held)).count;
  const int64_t start = pattern_in(tensor, access.region, location, location, 0).base;
  const Bytes segment = encoded_share(buffer.size, volume(access.region), volume(location.held));
  return {base + std::min(share(buffer.size.count, start, all), (buffer.size - segment).count),
          segment};
}

// Weights in an NPU's form are stored tile after tile, in whichever way the plan cuts them.
AccessPattern tile_pattern(const Tensor& tensor, const Access& access, const Buffer& buffer,
                           Address base) {
  const Location location = location_of(tensor, access, buffer);
  int64_t before = 0;
  int64_t outside = 1;
  int64_t inside = volume(location.held);
  for (const int axis : tensor.storage_order()) {
    inside /= location.held[axis];
    before += outside * location.start[axis] * inside;
    outside *= access.region[axis].size();
  }
  const Bytes segment = tensor.bytes(access.region);
  const Bytes last = tensor.room_for(volume(location.held)) - segment;
  return {base + std::min(tensor.room_for(before), last).count, segment};
}

// What an operator's command needs of one input, if anything. While an operator accumulates, it
// reads one part of the inputs that it sums over. When it finishes, it reads the others, though a
// normalisation reads all of them again.
std::optional<Box> region_read(const Graph& graph, const Command& command, int position) {
  const Operator& op = graph.operators[command.op];
  if ((command.kind == CommandKind::view && position == 0) ||
      contains(op.folded_inputs, position)) {
    return std::nullopt;
  }
  Box region = graph.input_region(op, position, command.region);
  if (!command.uses_sums()) {
    return region;
  }
  const Accumulation& accumulation = *op.rules.accumulation;
  const int cut = accumulation.cut_axis(position);
  if (command.kind == CommandKind::finish) {
    return cut == no_axis || !accumulation.shared_axes.empty() ? std::optional{region}
                                                               : std::nullopt;
  }
  if (cut == no_axis) {
    return std::nullopt;
  }
  region[cut] = command.part;
  return region;
}

}  // namespace

Bytes encoded_share(Bytes encoded, int64_t elements, int64_t all_elements) {
  return encoded - Bytes{share(encoded.count, all_elements - elements, all_elements)};
}

Access statistics_access(const Graph& graph, const Command& command) {
  const Operator& op = graph.operators[command.op];
  const int input = command.online_input.value_or(0);
  return {command.online_input ? op.inputs[input] : op.outputs.front(),
          statistics_region(graph.input_region(op, input, command.region),
                            op.rules.accumulation->cut_axis(input)),
          command.statistics, Direction::read, Access::of_statistics};
}

std::vector<Access> accesses_of(const Graph& graph, const Command& command) {
  std::vector<Access> accesses;
  const auto add = [&](TensorId tensor, Box region, Direction direction, int position) {
    const auto& buffers = direction == Direction::read ? command.reads : command.writes;
    if (volume(region) > 0) {
      const BufferId buffer = position == Access::of_sums ? command.sums : buffers.at(position);
      accesses.push_back({tensor, std::move(region), buffer, direction, position});
    }
  };
  if (command.is_transfer()) {
    if (command.kind != CommandKind::receive) {
      add(command.tensor, command.region, Direction::read, 0);
    }
    add(command.tensor, command.region, Direction::write, 0);
    return accesses;
  }
  const Operator& op = graph.operators[command.op];
  accesses.reserve(op.inputs.size() + op.outputs.size());
  for (int i = 0; i < size_of(op.inputs); ++i) {
    if (std::optional<Box> region = region_read(graph, command, i)) {
      add(op.inputs[i], std::move(*region), Direction::read, i);
    }
  }
  // The first block of a row starts its statistics afresh.
  const bool exponentiates = command.kind == CommandKind::exponentiate;
  if (command.online_input ||
      (exponentiates && command.region[op.rules.accumulation->cut_axis(0)].begin > 0)) {
    accesses.push_back(statistics_access(graph, command));
  }
  const bool accumulates = command.kind == CommandKind::accumulate;
  if (command.kind == CommandKind::finish || (accumulates && command.part.begin > 0)) {
    add(op.outputs.front(), command.region, Direction::read, Access::of_sums);
  }
  if (accumulates) {
    add(op.outputs.front(), command.region, Direction::write, Access::of_sums);
  } else if (command.kind != CommandKind::view) {
    for (int i = 0; i < size_of(op.outputs); ++i) {
      add(op.outputs[i], graph.output_region(op, i, command.region), Direction::write, i);
    }
  }
  if (exponentiates) {
    accesses.emplace_back(statistics_access(graph, command)).direction = Direction::write;
  }
  return accesses;
}

std::vector<AccessPattern> patterns_of(const Graph& graph, const Platform& platform,
                                       const Plan& plan, const Command& command,
                                       const std::vector<Access>& accesses) {
  std::vector<AccessPattern> patterns;
  patterns.reserve(accesses.size());
  for (const Access& access : accesses) {
    const Tensor& tensor = graph.tensors[access.tensor];
    const Buffer& buffer = plan.buffers[access.buffer];
    const Address base = platform.pool(buffer.pool).base + buffer.offset.count;
    if (buffer.content == Content::sums) {
      patterns.push_back({base, sums_size(graph, graph.operators[command.op], buffer.region)});
    } else if (buffer.content == Content::statistics) {
      patterns.push_back({base, statistics_size(buffer.region)});
    } else if (buffer.content == Content::packed) {
      patterns.push_back({base, buffer.size});
    } else if (buffer.content == Content::encoded) {
      patterns.push_back(encoded_pattern(tensor, access, buffer, base));
    } else if (tensor.encoding) {
      patterns.push_back(tile_pattern(tensor, access, buffer, base));
    } else {
      const Location own = location_of(tensor, access, buffer);
      const Access& other = &access == accesses.data() ? accesses.back() : accesses.front();
      patterns.push_back(command.kind == CommandKind::copy
                             ? pattern_in(tensor, access.region, own,
                                          location_of(tensor, other, plan.buffers[other.buffer]),
                                          base)
                             : pattern_in(tensor, access.region, own, own, base));
    }
  }
  return patterns;
}

std::string describe(const Graph& graph, const Command& command) {
  const std::string& kind = name_of(command.kind);
  const std::string region = to_string(command.region);
  if (command.is_transfer()) {
    return fmt::format("{} of '{}' {}", kind, graph.tensors[command.tensor].name, region);
  }
  const std::string op = describe(graph.operators[command.op]);
  return command.uses_sums() || command.uses_statistics()
             ? fmt::format("{} of {} {}", kind, op, region)
             : fmt::format("{} {}", op, region);
}

}  // namespace spillway::inline plan
