// Reads a plan file, and binds its names to a graph and a platform.
#include "planner/plan/file/file.h"
#include "support/files/files.h"
#include "support/formats/json.h"
#include "workloads/graph/analyses/sparsity.h"

namespace spillway::inline plan {
namespace {

constexpr Bytes largest_file{int64_t{2} << 30};
static_assert(max_commands == longest_json_list);

std::vector<int> ids_in(const JsonField& list) {
  std::vector<int> ids;
  for (const JsonField& item : list.items()) {
    ids.push_back(item.value().is_null() ? no_buffer : static_cast<int>(item.integer(1 << 30)));
  }
  return ids;
}

Range range_in(const JsonField& pair) {
  const std::vector<JsonField> ends = pair.items();
  pair.expect(ends.size() == 2, "[begin, end]");
  return {ends[0].integer(), ends[1].integer()};
}

Box region_in(const JsonField& list) {
  Box box;
  for (const JsonField& item : list.items()) {
    box.push_back(range_in(item));
  }
  return box;
}

// Numbers names in the order in which they first occur.
class NameTable {
 public:
  explicit NameTable(Names& names) : names_{names} {}

  int id_of(const JsonField& field) {
    const auto [entry, is_new] = ids_.try_emplace(field.text(), size_of(names_));
    if (is_new) {
      names_.push_back(entry->first);
    }
    return entry->second;
  }

 private:
  Names& names_;
  std::map<std::string, int> ids_;
};

void read_header(const JsonField& top, SavedPlan& saved) {
  top.check_version("plan", plan_file_version);
  if (top.has("stages") && top["stages"].value().is_array()) {
    reject("this is a schedule, not a plan; give it with --schedule");
  }
  top.allow_only(
      {"version",          "planner",     "model",   "input_shapes", "dtype",
       "stop_at",          "fix",         "carry",   "signature",    "allow_custom_ops",
       "platform",         "runtime",     "path",    "pools",        "stages",
       "inputs",           "outputs",     "arena",   "buffers",      "commands",
       "frames_in_flight", "frame_rooms", "fast_io", "sparsity",     "activation_sparsity",
       "custom",           "scratch"});
  saved.plan.planner = top.has("planner") ? printable(top["planner"].text()) : "unnamed";
  saved.platform = top.has("platform") ? printable(top["platform"].text()) : "";
  saved.runtime = top.has("runtime") ? printable(top["runtime"].text()) : "";
  saved.plan.import_path = top.has("path") ? top["path"].text() : "";
  LoadOptions& options = saved.model_options;
  if (top.has("input_shapes")) {
    for (const auto& [name, extents] : top["input_shapes"].entries()) {
      Shape& shape = options.input_shapes[name];
      for (const JsonField& extent : extents.items()) {
        shape.push_back(extent.integer());
      }
    }
  }
  for (const auto& [key, assignments] :
       {std::pair{"fix", &options.fixed_inputs}, {"carry", &options.carried}}) {
    if (top.has(key)) {
      for (const auto& [name, value] : top[key].entries()) {
        (*assignments)[name] = value.text();
      }
    }
  }
  options.signature = top.has("signature") ? top["signature"].text() : "";
  if (top.has("dtype")) {
    options.dtype = parse_data_type(top["dtype"].text());
  }
  if (top.has("sparsity")) {
    options.sparsity = at_place("sparsity", [&] { return parse_pruning(top["sparsity"].text()); });
  }
  if (top.has("activation_sparsity")) {
    options.activation_sparsity = at_place("activation_sparsity", [&] {
      return parse_share_of_zeros(top["activation_sparsity"].text());
    });
  }
  for (const JsonField& name :
       top.has("stop_at") ? top["stop_at"].items() : std::vector<JsonField>{}) {
    options.stop_at.push_back(name.text());
  }
  for (const JsonField& type :
       top.has("custom") ? top["custom"].items() : std::vector<JsonField>{}) {
    options.custom_types.push_back(type.text());
  }
  options.allow_custom_ops = top.has("allow_custom_ops") && top["allow_custom_ops"].flag();
  top["pools"].allow_only({"fast", "slow", "weights"});
  for (const PoolKind pool : main_pools) {
    saved.pool_sizes[pool] = Bytes{top["pools"][to_string(pool)].integer()};
  }
}

Buffer read_buffer(const JsonField& entry, NameTable& tensors) {
  entry.allow_only({"pool", "offset", "size", "tensor", "region", "ring", "content", "sequences"});
  Buffer buffer{static_cast<PoolKind>(entry["pool"].choice(pool_names())),
                Bytes{entry["offset"].integer()}, Bytes{entry["size"].integer()},
                tensors.id_of(entry["tensor"]), region_in(entry["region"])};
  if (entry.has("ring")) {
    entry["ring"].allow_only({"axis", "length"});
    buffer.ring = {static_cast<int>(entry["ring"]["axis"].integer(64)),
                   entry["ring"]["length"].integer()};
  }
  if (entry.has("content")) {
    buffer.content = static_cast<Content>(entry["content"].choice(content_names));
  }
  buffer.sequences = buffer.content == Content::packed ? entry["sequences"].integer() : 0;
  return buffer;
}

Command read_command(const JsonField& entry, NameTable& tensors, NameTable& operators,
                     NameTable& engines) {
  Command command{.kind = static_cast<CommandKind>(entry["kind"].choice(command_kind_names))};
  Names keys{"kind",   command.is_transfer() ? "tensor" : "operator",
             "region", "engine",
             "stage",  "reads",
             "writes", "waits_for"};
  if (command.uses_sums()) {
    command.sums = static_cast<BufferId>(entry[keys.emplace_back("sums")].integer(1 << 30));
  }
  if (command.kind == CommandKind::accumulate) {
    command.part = range_in(entry[keys.emplace_back("part")]);
  }
  if (command.uses_sums() && (entry.has("online_input") || entry.has("statistics"))) {
    command.online_input = static_cast<int>(entry[keys.emplace_back("online_input")].integer(64));
  }
  if (command.uses_statistics()) {
    command.statistics =
        static_cast<BufferId>(entry[keys.emplace_back("statistics")].integer(1 << 30));
  }
  if (entry.has(keys.emplace_back("waits_for_previous"))) {
    command.waits_for_previous = ids_in(entry[keys.back()]);
  }
  command.runs_once = entry.has(keys.emplace_back("once")) && entry["once"].flag();
  entry.allow_only(keys);
  if (command.is_transfer()) {
    command.tensor = tensors.id_of(entry["tensor"]);
  } else {
    command.op = operators.id_of(entry["operator"]);
  }
  command.engine = engines.id_of(entry["engine"]);
  command.stage = static_cast<int>(entry["stage"].integer(max_commands));
  command.region = region_in(entry["region"]);
  command.reads = ids_in(entry["reads"]);
  command.writes = ids_in(entry["writes"]);
  command.waits_for = ids_in(entry["waits_for"]);
  return command;
}

Reservation read_reservation(const JsonField& entry, NameTable& operators) {
  const Names stored(reservation_names.begin(), reservation_names.end() - 1);
  Reservation room{.use = static_cast<ReservedFor>(entry["use"].choice(stored)),
                   .name = printable(entry["name"].text()),
                   .offset = Bytes{entry["offset"].integer()},
                   .size = Bytes{entry["size"].integer()}};
  Names keys{"use", "name", "offset", "size"};
  if (!room.is_permanent()) {
    room.first = operators.id_of(entry[keys.emplace_back("first")]);
    room.last = operators.id_of(entry[keys.emplace_back("last")]);
  }
  entry.allow_only(keys);
  return room;
}

Reservation read_scratch(const JsonField& entry, NameTable& operators) {
  entry.allow_only({"operator", "offset", "size"});
  const OperatorId op = operators.id_of(entry["operator"]);
  return {.name = "the scratch of " + printable(entry["operator"].text()),
          .offset = Bytes{entry["offset"].integer()},
          .size = Bytes{entry["size"].integer()},
          .first = op,
          .last = op};
}

void read_frames(const JsonField& top, Plan& plan) {
  if (top.has("frames_in_flight")) {
    plan.frames_in_flight = static_cast<int>(top["frames_in_flight"].integer(max_frames_in_flight));
    top["frames_in_flight"].expect(plan.frames_in_flight > 0, "at least 1");
  }
  for (const JsonField& entry :
       top.has("frame_rooms") ? top["frame_rooms"].items() : std::vector<JsonField>{}) {
    entry.allow_only({"pool", "offset", "size"});
    plan.frame_rooms.push_back({static_cast<PoolKind>(entry["pool"].choice(pool_names())),
                                Bytes{entry["offset"].integer()}, Bytes{entry["size"].integer()}});
  }
}

void read_body(const JsonField& top, SavedPlan& saved) {
  Plan& plan = saved.plan;
  NameTable tensors{saved.tensors};
  NameTable operators{saved.operators};
  NameTable engines{saved.engines};
  plan.stages = static_cast<int>(top["stages"].integer(max_commands));
  plan.inputs = ids_in(top["inputs"]);
  plan.outputs = ids_in(top["outputs"]);
  read_frames(top, plan);
  plan.fast_io = top.has("fast_io") && top["fast_io"].flag();
  plan.is_runtime_layout = top.has("arena");
  for (const JsonField& entry :
       plan.is_runtime_layout ? top["arena"].items() : std::vector<JsonField>{}) {
    plan.reserved.push_back(read_reservation(entry, operators));
  }
  for (const JsonField& entry :
       top.has("scratch") ? top["scratch"].items() : std::vector<JsonField>{}) {
    plan.reserved.push_back(read_scratch(entry, operators));
  }
  for (const JsonField& entry : top["buffers"].items()) {
    plan.buffers.push_back(read_buffer(entry, tensors));
  }
  for (const JsonField& entry : top["commands"].items()) {
    plan.commands.push_back(read_command(entry, tensors, operators, engines));
  }
}

// Returns the position in `known` of each name, and sets `missing` for the first that is not there.
std::vector<int> positions(const Names& names, const Names& known, std::string_view lack,
                           std::string& missing) {
  std::map<std::string_view, int> ids;
  for (const std::string& name : known) {
    ids.emplace(name, size_of(ids));
  }
  std::vector<int> result;
  for (const std::string& name : names) {
    if (!ids.contains(name) && missing.empty()) {
      missing = fmt::format("{} '{}', which the plan uses", lack, printable(name));
    }
    result.push_back(ids[name]);
  }
  return result;
}

}  // namespace

SavedPlan read_plan_file(const std::string& path, const InputFiles& files) {
  return at_place(path, [&] {
    const Json document = parse_json(files.read_text(path, largest_file));
    SavedPlan saved;
    read_header(JsonField{document}, saved);
    read_body(JsonField{document}, saved);
    return saved;
  });
}

std::variant<Plan, std::string> bind_plan(const SavedPlan& saved, const Graph& graph,
                                          const Platform& platform) {
  std::string missing;
  const auto tensors =
      positions(saved.tensors, names_of(graph.tensors), "the model has no tensor", missing);
  const auto operators =
      positions(saved.operators, names_of(graph.operators), "the model has no operator", missing);
  const auto engines =
      positions(saved.engines, names_of(platform.engines), "the platform has no engine", missing);
  if (!missing.empty()) {
    return missing;
  }
  Plan plan = saved.plan;
  for (Buffer& buffer : plan.buffers) {
    buffer.tensor = tensors[buffer.tensor];
  }
  if (!plan.is_runtime_layout && !platform.runtime.is_firmware()) {
    plan.reserved.clear();  // Any other runtime gets its scratch after the check.
  }
  for (Reservation& room : plan.reserved) {
    if (!room.is_permanent()) {
      room.first = operators[room.first];
      room.last = operators[room.last];
    }
  }
  for (Command& command : plan.commands) {
    command.engine = engines[command.engine];
    if (command.is_transfer()) {
      command.tensor = tensors[command.tensor];
    } else {
      command.op = operators[command.op];
    }
  }
  return plan;
}

}  // namespace spillway::inline plan
