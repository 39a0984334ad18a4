// Writes a plan file.
#include "planner/plan/file/file.h"
#include "support/formats/json.h"
#include "workloads/graph/analyses/sparsity.h"

namespace spillway::inline plan {
namespace {

Json region_json(const Box& region) {
  Json ranges = Json::array();
  for (const Range& range : region) {
    ranges.push_back({range.begin, range.end});
  }
  return ranges;
}

Json buffer_list(const std::vector<BufferId>& ids) {
  Json list = Json::array();
  for (const BufferId id : ids) {
    list.push_back(id == no_buffer ? Json{} : Json(id));
  }
  return list;
}

Json command_json(const Graph& graph, const Platform& platform, const Command& command) {
  const bool is_copy = command.is_transfer();
  Json entry{{"kind", name_of(command.kind)},
             {is_copy ? "tensor" : "operator",
              is_copy ? graph.tensors[command.tensor].name : graph.operators[command.op].name},
             {"region", region_json(command.region)},
             {"engine", platform.engines[command.engine].name},
             {"stage", command.stage},
             {"reads", buffer_list(command.reads)},
             {"writes", buffer_list(command.writes)}};
  if (command.kind == CommandKind::accumulate) {
    entry["part"] = {command.part.begin, command.part.end};
  }
  if (command.uses_sums()) {
    entry["sums"] = command.sums;
  }
  if (command.online_input) {
    entry["online_input"] = *command.online_input;
  }
  if (command.uses_statistics()) {
    entry["statistics"] = command.statistics;
  }
  entry["waits_for"] = command.waits_for;
  if (!command.waits_for_previous.empty()) {
    entry["waits_for_previous"] = command.waits_for_previous;
  }
  if (command.runs_once) {
    entry["once"] = true;
  }
  return entry;
}

Json buffer_json(const Graph& graph, const Buffer& buffer) {
  Json entry{{"pool", to_string(buffer.pool)},
             {"offset", buffer.offset.count},
             {"size", buffer.size.count},
             {"tensor", graph.tensors[buffer.tensor].name},
             {"region", region_json(buffer.region)}};
  if (buffer.ring.exists()) {
    entry["ring"] = {{"axis", buffer.ring.axis}, {"length", buffer.ring.length}};
  }
  if (buffer.content != Content::values) {
    entry["content"] = name_of(buffer.content);
  }
  if (buffer.content == Content::packed) {
    entry["sequences"] = buffer.sequences;
  }
  return entry;
}

// Scales are left out, since they are placed afresh from the model.
Names reservation_lines(const Graph& graph, const Plan& plan) {
  Names lines;
  for (const Reservation& room : plan.reserved) {
    Json entry{{"use", reservation_names[static_cast<std::size_t>(room.use)]},
               {"name", room.name},
               {"offset", room.offset.count},
               {"size", room.size.count}};
    if (!room.is_permanent()) {
      entry["first"] = graph.operators[room.first].name;
      entry["last"] = graph.operators[room.last].name;
    }
    if (room.use != ReservedFor::scales) {
      lines.push_back(entry.dump());
    }
  }
  return lines;
}

Names scratch_lines(const Graph& graph, const Plan& plan) {
  Names lines;
  for (const Reservation& room : plan.reserved) {
    if (room.use == ReservedFor::scratch) {
      const Json entry{{"operator", graph.operators[room.first].name},
                       {"offset", room.offset.count},
                       {"size", room.size.count}};
      lines.push_back(entry.dump());
    }
  }
  return lines;
}

Json header_json(const Graph& graph, const Platform& platform, const Plan& plan,
                 const LoadOptions& options) {
  Json shapes = Json::object();
  for (const TensorId id : graph.inputs) {
    shapes[graph.tensors[id].name] = graph.tensors[id].shape;
  }
  // An input that is carried or fixed has left the graph's list, but still needs its shape.
  for (const auto& [name, shape] : options.input_shapes) {
    if (!name.empty()) {
      shapes[name] = shape;
    } else if (graph.inputs.empty()) {
      shapes[""] = shape;
    }
  }
  Json pools = Json::object();
  for (const PoolKind pool : main_pools) {
    pools[to_string(pool)] =
        (holds_weights(pool) ? platform.room_for_weights() : platform.pool_size(pool)).count;
  }
  Json header{{"version", plan_file_version},
              {"planner", plan.planner},
              {"model", graph.name},
              {"input_shapes", shapes},
              {"dtype", options.dtype ? Json(to_string(*options.dtype)) : Json{}},
              {"stop_at", options.stop_at},
              {"allow_custom_ops", options.allow_custom_ops},
              {"platform", platform.name},
              {"runtime", platform.runtime.name},
              {"path", plan.import_path.empty() ? Json{} : Json(plan.import_path)},
              {"pools", pools},
              {"stages", plan.stages},
              {"inputs", buffer_list(plan.inputs)},
              {"outputs", plan.outputs}};
  if (plan.fast_io) {
    header["fast_io"] = true;
  }
  if (options.sparsity) {
    header["sparsity"] = pruning_text(*options.sparsity);
  }
  if (options.activation_sparsity) {
    header["activation_sparsity"] = share_of_zeros_text(*options.activation_sparsity);
  }
  if (!options.fixed_inputs.empty()) {
    header["fix"] = options.fixed_inputs;
  }
  if (!options.carried.empty()) {
    header["carry"] = options.carried;
  }
  if (!options.custom_types.empty()) {
    header["custom"] = options.custom_types;
  }
  if (!options.signature.empty()) {
    header["signature"] = options.signature;
  }
  if (plan.frames_in_flight > 1) {
    header["frames_in_flight"] = plan.frames_in_flight;
  }
  for (const FrameRoom& room : plan.frame_rooms) {
    header["frame_rooms"].push_back(
        {{"pool", to_string(room.pool)}, {"offset", room.offset.count}, {"size", room.size.count}});
  }
  return header;
}

}  // namespace

// Each buffer and each command takes one line, so that plans can be read and compared as text.
std::string plan_as_json(const Graph& graph, const Platform& platform, const Plan& plan,
                         const LoadOptions& model_options) {
  Names members;
  const Json header = header_json(graph, platform, plan, model_options);
  for (const auto& member : header.items()) {
    members.push_back(fmt::format(R"("{}": {})", member.key(), member.value().dump()));
  }
  Names buffers;
  for (const Buffer& buffer : plan.buffers) {
    buffers.push_back(buffer_json(graph, buffer).dump());
  }
  Names commands;
  for (const Command& command : plan.commands) {
    commands.push_back(command_json(graph, platform, command).dump());
  }
  const auto add_list = [&members](std::string_view key, const Names& lines) {
    members.push_back(fmt::format("\"{}\": [\n    {}\n  ]", key, join(lines, ",\n    ")));
  };
  if (plan.is_runtime_layout) {
    add_list("arena", reservation_lines(graph, plan));
  } else if (platform.runtime.is_firmware()) {
    add_list("scratch", scratch_lines(graph, plan));
  }
  add_list("buffers", buffers);
  add_list("commands", commands);
  return fmt::format("{{\n  {}\n}}\n", join(members, ",\n  "));
}

}  // namespace spillway::inline plan
