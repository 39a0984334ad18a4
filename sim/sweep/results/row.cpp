#include "sim/sweep/results/row.h"

#include <cmath>
#include <cstdlib>
#include <map>

namespace spillway::sweep {
namespace {

void add_values(const Json& value, const std::string& key, Json& row) {
  if (value.is_object()) {
    for (const auto& member : value.items()) {
      add_values(member.value(), key + "." + member.key(), row);
    }
  } else if (value.is_primitive() && !value.is_null()) {
    row[key] = value;
  }
}

Names columns_of_part(const std::string& part) {
  const std::vector<std::pair<std::string, Names>> sections{
      {"platform.memories", {"size_bytes", "kept_bytes"}},
      {"platform.parts", {"area_mm2", "leakage_w"}},
      {"sim.parts", {"energy_j", "power_w"}},
      {"sim.memories", {"read_bytes", "write_bytes", "busy_s", "transactions"}},
      {"sim.steady.memories", {"read_bytes", "write_bytes"}},
      {"sim.caches", {"read_bytes", "write_bytes", "fill_bytes", "write_back_bytes"}},
      {"sim.buses", {"busy_s"}},
      {"sim.engines", {"busy_s", "stall_s", "mac_utilisation"}},
      {"sim.traffic",
       {"reserved_bytes", "moved_bytes", "deadlines", "missed_deadlines", "frames", "spoilt_frames",
        "longest_line_s"}}};
  Names columns{"sim.critical_path_s." + part, "sim.steady.busy_s." + part};
  for (const auto& [section, keys] : sections) {
    for (const std::string& key : keys) {
      columns.push_back(fmt::format("{}.{}.{}", section, part, key));
    }
  }
  return columns;
}

// A row has these keys of each task of a scenario.
const Names task_keys{
    "runs",          "mean_latency_s", "worst_latency_s", "missed_deadlines", "alone_latency_s",
    "alone_energy_j"};

}  // namespace

const Names& usual_columns() {
  static const Names columns = split(
      "verdict failure.kind failure.needed_bytes failure.available_bytes failure.message "
      "sim.latency_s sim.latency_range_s.low sim.latency_range_s.high "
      "sim.accuracy.unmeasured_share platform.runtime "
      "sim.energy_j sim.bottleneck sim.lower_bound_s sim.frames_per_s "
      "sim.missed_deadlines sim.average_power_w sim.battery_life_s "
      "sim.mac_utilisation platform.area_mm2 platform.leakage_w "
      "footprint.arena_bytes footprint.planned_bytes footprint.persistent_bytes "
      "footprint.flash_bytes caveats "
      "plan.planner plan.stages plan.tiles plan.commands plan.flash_bytes plan.peak_bytes "
      "plan.slow_peak_bytes "
      "plan.scratch_bytes plan.floor_bytes plan.spill_bytes plan.reload_bytes "
      "plan.weight_read_bytes plan.executed_macs "
      "model.operators model.activations model.macs model.weight_bytes "
      "model.largest_activation_bytes "
      "model.naive_peak_bytes model.uncosted "
      "imports.partitions imports.mapped_bytes imports.static_bytes imports.shared_bytes "
      "imports.input_bytes "
      "imports.output_bytes imports.code_bytes imports.l1_bytes imports.trials imports.failures "
      "imports.failure_rate "
      "imports.first_failure.bytes imports.first_failure.free_bytes "
      "imports.first_failure.largest_free_bytes "
      "imports.first_failure.largest_usable_bytes imports.first_failure.partition "
      "imports.first_failure.cause "
      "platform.pools.fast.size_bytes platform.pools.slow.size_bytes "
      "platform.pools.weights.size_bytes "
      "platform.mac_units platform.import_pool_bytes",
      ' ');
  return columns;
}

Names result_columns(const Preflight& preflight) {
  Names known = usual_columns();
  known.insert(known.end(), {"plan.tiled_stages",
                             "plan.untileable_stages",
                             "model.state_bytes",
                             "online_imports.failure_rate",
                             "plan.frames_in_flight",
                             "plan.kept_weight_bytes",
                             "plan.relayed_bytes",
                             "sim.steady.period_s",
                             "sim.steady.latency_s",
                             "sim.steady.energy_j",
                             "sim.steady.power_w",
                             "sim.steady.bottleneck",
                             "sim.steady.lower_bound_s",
                             "sim.period_s",
                             "sim.awake_share",
                             "sim.power.at_rest_w",
                             "sim.power.sourced_w",
                             "sim.energy.sourced_j",
                             "sim.overlap_s",
                             "sim.frames",
                             "iss.instructions",
                             "iss.cycles",
                             "iss.stall_cycles",
                             "iss.dma_wait_cycles",
                             "iss.stack_bytes",
                             "iss.code_bytes",
                             "iss.model_latency_s",
                             "iss.model_error",
                             "plan.encoded_weights.plain_bytes",
                             "plan.encoded_weights.stored_bytes",
                             "plan.encoded_weights.metadata_bytes",
                             "platform.technology",
                             "platform.operating_point.name",
                             "platform.operating_point.voltage_v",
                             "platform.operating_point.clock_hz"});
  for (const PoolKind pool : all_pools) {
    if (contains(middle_pools, pool) || holds_weights(pool)) {
      known.push_back(fmt::format("plan.{}_peak_bytes", to_string(pool)));
    }
  }
  for (const auto& [part, block] : preflight.blocks) {
    known.push_back(fmt::format("platform.parts.{}.blocks_mm2.{}", part, block));
  }
  for (const std::string& task : preflight.tasks) {
    for (const std::string& key : task_keys) {
      known.push_back(fmt::format("tasks.{}.{}", task, key));
    }
  }
  for (const std::string& part : preflight.parts) {
    const Names own = columns_of_part(part);
    known.insert(known.end(), own.begin(), own.end());
  }
  return known;
}

void check_column(const std::string& name, const YamlNode& place, const Preflight& preflight,
                  const Names& others) {
  Names known = result_columns(preflight);
  known.insert(known.end(), others.begin(), others.end());
  if (!contains(known, name)) {
    place.complain(fmt::format("there is no column '{}'{}", name, suggestion(name, known)));
  }
}

bool is_result_column(std::string_view key) {
  const bool is_of_task =
      key.starts_with("tasks.") && contains(task_keys, key.substr(key.rfind('.') + 1));
  return key == "cost" || contains(usual_columns(), key) || is_of_task ||
         contains(Names{"sim", "iss", "footprint", "plan", "model", "platform", "online_imports"},
                  key.substr(0, key.find('.')));
}

bool is_text_column(std::string_view column) {
  static const Names columns = split(
      "workload platform verdict failure.kind failure.message caveats platform.runtime "
      "sim.bottleneck sim.steady.bottleneck plan.planner model.uncosted "
      "imports.first_failure.cause platform.technology platform.operating_point.name",
      ' ');
  return contains(columns, column);
}

Measure measure_of(std::string_view column) {
  if (column.starts_with("sim.critical_path_s") || column.starts_with("sim.steady.busy_s") ||
      column.starts_with("sim.latency_range_s")) {
    return Measure::seconds;
  }
  if (column.find(".blocks_mm2.") != std::string_view::npos) {
    return Measure::area;
  }
  if (column.ends_with("frames_per_s") || column.ends_with(".clock_hz")) {
    return Measure::rate;
  }
  const Names words = split(column.substr(column.rfind('.') + 1), '_');
  if (words.size() < 2) {
    return column.ends_with("bytes") ? Measure::bytes : Measure::plain;
  }
  // A ratio or a product, such as frames_per_j or edp_j_s, is not in the unit that ends its name.
  if (contains(Names{"per", "s", "j", "w", "mm2"}, words[words.size() - 2])) {
    return Measure::plain;
  }
  static const std::map<std::string, Measure> endings{
      {"bytes", Measure::bytes}, {"s", Measure::seconds},        {"j", Measure::joules},
      {"w", Measure::watts},     {"mm2", Measure::area},         {"rate", Measure::share},
      {"share", Measure::share}, {"utilisation", Measure::share}};
  const auto ending = endings.find(words.back());
  return ending == endings.end() ? Measure::plain : ending->second;
}

std::string title_of(const std::string& column) {
  static const std::map<std::string, std::string> titles{
      {"sim.latency_s", "latency"},
      {"sim.energy_j", "energy"},
      {"sim.average_power_w", "average power"},
      {"sim.battery_life_s", "battery life"},
      {"sim.frames_per_s", "frame rate"},
      {"sim.mac_utilisation", "MAC utilisation"},
      {"sim.bottleneck", "bottleneck"},
      {"platform.area_mm2", "area"},
      {"platform.leakage_w", "leakage"},
      {"platform.pools.fast.size_bytes", "fast pool size"},
      {"imports.failure_rate", "import failure rate"}};
  static const std::map<std::string, std::string> titles_of_members{
      {"tasks.worst_latency_s", "worst latency"}, {"tasks.mean_latency_s", "mean latency"},
      {"sim.parts.energy_j", "energy"},           {"sim.parts.power_w", "power"},
      {"platform.parts.area_mm2", "area"},        {"platform.parts.leakage_w", "leakage"}};
  if (Names path = split(column, '.'); path.size() > 2) {
    const std::string member = path[path.size() - 2];
    path.erase(path.end() - 2);
    if (const auto title = titles_of_members.find(join(path, "."));
        title != titles_of_members.end()) {
      return fmt::format("{} of {}", title->second, member);
    }
  }
  const auto title = titles.find(column);
  return title == titles.end() ? column : title->second;
}

bool is_a_cost(std::string_view column) {
  return column != "sim.frames_per_s" && column != "sim.battery_life_s" &&
         !column.ends_with(".mac_utilisation");
}

Json row_of(const Json& result) {
  Json row{{"verdict", result["verdict"]}};
  for (const char* section : {"failure", "footprint", "model", "platform", "plan", "sim", "iss",
                              "rtl", "verify", "imports", "online_imports"}) {
    add_values(result.value(section, Json{}), section, row);
  }
  const Json tasks = result.value("tasks", Json::object());
  for (const auto& task : tasks.items()) {
    for (const std::string& key : task_keys) {
      add_values(task.value().value(key, Json{}), fmt::format("tasks.{}.{}", task.key(), key), row);
    }
  }
  row["model.uncosted"] = join(result["model"]["uncosted"].get<Names>());
  if (const Names caveats = result.value("caveats", Names{}); !caveats.empty()) {
    row["caveats"] = join(caveats, "; ");
  }
  if (const Json range = result.value("/sim/latency_range_s"_json_pointer, Json{});
      range.is_array()) {
    row["sim.latency_range_s.low"] = range[0];
    row["sim.latency_range_s.high"] = range[1];
  }
  row.erase("iss.output");
  row.erase("model.name");
  row.erase("platform.name");
  return row;
}

Json error_row(const std::string& kind, const std::string& message) {
  return {{"verdict", "error"}, {"failure.kind", kind}, {"failure.message", printable(message)}};
}

Json with_errors_as_rows(const std::function<Json()>& work) {
  try {
    return work();
  } catch (const InputError& error) {
    return {{"row", error_row("bad_input", error.what())}};
  } catch (const std::exception& error) {
    return {{"row", error_row("crash", error.what())}};
  }
}

std::optional<double> number_in(const Json& row, const std::string& column) {
  const auto found = row.find(column);
  return found != row.end() && found->is_number() ? std::optional{found->get<double>()}
                                                  : std::nullopt;
}

std::optional<study::LatencyRange> range_in(const Json& row) {
  const std::optional<double> low = number_in(row, "sim.latency_range_s.low");
  const std::optional<double> high = number_in(row, "sim.latency_range_s.high");
  return low && high ? std::optional{study::LatencyRange{*low, *high}} : std::nullopt;
}

double with_digits(double value, int digits) {
  return std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
}

std::string readable(const std::string& column, double value) {
  if (value < 0) {
    return "-" + readable(column, -value);
  }
  switch (measure_of(column)) {
    case Measure::bytes:
      return to_string(Bytes{std::llround(value)});
    case Measure::seconds:
      return seconds_text(value);
    case Measure::joules:
      return joules_text(value);
    case Measure::watts:
      return watts_text(value);
    case Measure::area:
      return fmt::format("{:.4g} mm2", value);
    case Measure::share:
      return fmt::format("{:.3g}%", 100 * value);
    default:
      return value == std::floor(value) && value < 1e15 ? with_commas(std::llround(value))
                                                        : fmt::format("{:.5g}", value);
  }
}

}  // namespace spillway::sweep
