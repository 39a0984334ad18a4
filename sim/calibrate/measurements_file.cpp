#include "sim/calibrate/measurements_file.h"

#include <filesystem>
#include <set>
#include <variant>

#include "sim/calibrate/profiles/profile.h"
#include "sim/options/parsing.h"
#include "sim/options/table.h"
#include "sim/probe/command.h"
#include "sim/run/command.h"
#include "support/files/decoding.h"
#include "support/files/files.h"
#include "support/formats/csv.h"
#include "support/processes/process.h"

namespace spillway::calibrate {
namespace {

// The cells of a row are in the order in which `read_table` asks for the columns.
enum MeasuredColumn {
  model_cell,
  latency_cell,
  platform_cell,
  runtime_cell,
  flags_cell,
  network_cell,
  id_cell,
  uncertainty_cell,
  family_cell,
  energy_cell
};

// Rebuilding the same firmware moves a latency by about this much.
constexpr double usual_uncertainty = 0.04;

// Looks for a file beside the table. Any other name is a built-in's, or a path from the working
// folder.
std::string resolved(const std::string& table, const std::string& name) {
  const std::string path = beside(table, name);
  return !extension_of(name).empty() && (file_exists(path) || !file_exists(name)) ? path : name;
}

double seconds_in(const CsvRow& row, bool has_decimal_commas) {
  const std::string& written = row.cells[latency_cell];
  if (written.empty()) {
    reject("it is empty");
  }
  const std::string text = with_decimal_point(written, row.separator, has_decimal_commas);
  const bool has_unit = to_lower(text).ends_with('s');
  const double seconds = has_unit ? to_seconds(parse_duration(text)) : parse_number(text) / 1e3;
  if (seconds < 1e-9 || seconds > to_seconds(longest_duration)) {
    reject("'{}' is not between a nanosecond and 30 days", written);
  }
  return seconds;
}

double joules_in(const CsvRow& row) {
  const std::string text = with_decimal_point(row.cells[energy_cell], row.separator, false);
  const double joules =
      to_lower(text).ends_with('j') ? parse_joules(text) : parse_number(text) / 1e6;
  if (joules <= 0) {
    reject("it must be more than zero");
  }
  if (to_lower(row.cells[model_cell]) == "probe") {
    reject("a probe has no energy");
  }
  return joules;
}

options::FlagValues flags_in_cell(const std::string& cell, options::Flags flags) {
  // The model has a column of its own.
  std::erase_if(flags, [](const options::Flag& flag) { return flag.is_positional(); });
  options::FlagValues own =
      options::parse_flags(flags, trim(cell).empty() ? Names{} : split_command(cell));
  const auto is_output = [&own](const options::Flag& flag) {
    return flag.names_output_file() && own.has(flag.name());
  };
  if (own.has("--json") || own.has("--verify") || own.has("--rtl") || own.has("--iss") ||
      std::any_of(flags.begin(), flags.end(), is_output)) {
    reject("outputs, --iss, --verify and --rtl have no place here");
  }
  return own;
}

// `given` starts as the flags that are common to all rows.
std::variant<study::Request, probe::Probe> subject_of(const std::string& table, const CsvRow& row,
                                                      options::FlagValues given) {
  const std::string& model = row.cells[model_cell];
  if (model.empty()) {
    reject("model: it is empty");
  }
  given.by_name["MODEL"] = {resolved(table, model)};
  if (!row.cells[platform_cell].empty() && !given.has("--platform")) {
    given.by_name["--platform"] = {resolved(table, row.cells[platform_cell])};
  }
  if (!row.cells[runtime_cell].empty()) {
    given.by_name["--runtime"] = {resolved(table, row.cells[runtime_cell])};
  }
  const bool is_probe = to_lower(model) == "probe";
  const options::FlagValues own = at_place("flags", [&] {
    return flags_in_cell(row.cells[flags_cell],
                         (is_probe ? probe::probe_command() : run::run_command()).flags);
  });
  // A row's settings add to the common ones. Any other flag of the row replaces the common one.
  for (const auto& [flag, values] : own.by_name) {
    Names& merged = given.by_name[flag];
    if (flag != "--set") {
      merged.clear();
    }
    merged.insert(merged.end(), values.begin(), values.end());
  }
  if (!given.has("--platform")) {
    reject("it names no platform; give -p, or a column 'platform'");
  }
  if (is_probe) {
    return probe::probe_of(given);
  }
  return options::request_of(given);
}

Measurement measurement_of(const std::string& table, const CsvRow& row,
                           const options::FlagValues& common, bool has_decimal_commas) {
  Measurement measurement{
      .subject = subject_of(table, row, common),
      .seconds = at_place("latency_ms", [&] { return seconds_in(row, has_decimal_commas); }),
      .uncertainty = usual_uncertainty};
  const std::string& flags = row.cells[flags_cell];
  const std::string label =
      file_name_of(row.cells[model_cell]) + (flags.empty() ? "" : " " + flags);
  measurement.name = printable(row.cells[id_cell].empty() ? label : row.cells[id_cell]);
  measurement.network = row.cells[network_cell];
  measurement.family = to_lower(row.cells[family_cell]);
  if (!row.cells[energy_cell].empty()) {
    measurement.watts = at_place("energy_uj", [&] { return joules_in(row); }) / measurement.seconds;
  }
  if (const std::string& cell = row.cells[uncertainty_cell]; !cell.empty()) {
    measurement.uncertainty = at_place("uncertainty", [&] {
      return parse_percentage(with_decimal_point(cell, row.separator, false));
    });
    if (measurement.uncertainty < 0.001) {
      reject("uncertainty: '{}' is less than 0.1%", cell);
    }
  }
  return measurement;
}

// In a table of several boards, -p chooses one.
void keep_one_platform(std::vector<CsvRow>& rows, const std::string& platform, Names& warnings) {
  std::set<std::string> named;
  for (const CsvRow& row : rows) {
    named.insert(to_lower(row.cells[platform_cell]));
  }
  named.erase("");
  if (named.size() == 1 && find_embedded(built_in_platforms(), *named.begin()) != nullptr &&
      *named.begin() != to_lower(platform)) {
    warnings.push_back(
        fmt::format("the rows name {}, but are taken to be of {}", *named.begin(), platform));
  }
  if (named.size() < 2) {
    return;
  }
  const std::size_t others = std::erase_if(rows, [&platform](const CsvRow& row) {
    return to_lower(file_name_of(row.cells[platform_cell])) != to_lower(file_name_of(platform));
  });
  if (rows.empty()) {
    reject("the column 'platform' names several, but not {}", platform);
  }
  warnings.push_back(fmt::format("{} left out, for not naming {}",
                                 others == 1 ? "1 row is" : fmt::format("{} rows are", others),
                                 platform));
}

// A row's own runtime wins over that of --runtime.
void warn_of_other_runtimes(const std::string& runtime,
                            const std::vector<Measurement>& measurements, Names& warnings) {
  const auto others = std::count_if(
      measurements.begin(), measurements.end(),
      [&runtime](const Measurement& one) { return one.platform_options().runtime != runtime; });
  if (others > 0) {
    warnings.push_back(fmt::format("--runtime does not apply to {}: probes, or with their own",
                                   counted(others, "row")));
  }
}

// A profile names its files as they were typed for `compile`, perhaps in another folder.
std::string found_again(const std::string& log, const std::string& path) {
  return file_exists(resolved(log, path)) || !file_exists(resolved(log, file_name_of(path)))
             ? path
             : file_name_of(path);
}

// The row that a table would have for this profile.
CsvRow row_of(const std::string& log, const Profile& profile) {
  Names words = split_command(profile.request);
  if (contains(words, "--planner-command")) {
    reject("a log may not start a planner; compile with a --schedule that the planner has made");
  }
  CsvRow row{.line = profile.line, .cells = Names(energy_cell + 1)};
  row.cells[model_cell] = found_again(log, words.front());
  row.cells[latency_cell] = fmt::format("{:.9f}", profile.seconds * 1e3);
  row.cells[platform_cell] = "generic";
  words.erase(words.begin());
  if (const auto flag = std::ranges::find(words, "-p"); words.end() - flag > 1) {
    row.cells[platform_cell] = found_again(log, flag[1]);
    words.erase(flag, flag + 2);
  }
  row.cells[flags_cell] = command_line(words);
  row.cells[id_cell] = file_name_of(row.cells[model_cell]);
  if (const auto flag = std::ranges::find(words, "-m"); words.end() - flag > 1) {
    row.cells[id_cell] += " -m " + flag[1];
  }
  return row;
}

// Firmware that ran without its copy hooks gained nothing from the platform's DMA engines.
void leave_out_dma(Measurement& measurement, Names& warnings) {
  Names flags;
  const Platform platform = measurement.platform({});
  for (const EngineSpec& engine : platform.engines) {
    if (engine.dma() != nullptr) {
      flags.insert(flags.end(), {"--set", "engines." + engine.name + "=null"});
      std::get<study::Request>(measurement.subject)
          .platform_options.settings.push_back(flags.back());
    }
  }
  if (!flags.empty()) {
    warnings.push_back(fmt::format(
        "{}: the firmware was planned for a DMA engine but had no copy hooks, so it is compared "
        "with a plan for none; compile with {} to time that very plan",
        measurement.place, command_line(flags)));
  }
}

// Adds the whole inference, and then the layers of each type that takes a good share of it.
void add_profile(const std::string& log, const Profile& profile, const CsvRow& row,
                 const options::FlagValues& common, std::vector<Measurement>& measurements,
                 Names& warnings) {
  // Both are chosen by hand. A board and the simulation draw the line between layers a little
  // differently, which matters more to a short layer.
  constexpr double least_share = 0.05;
  constexpr double layers_uncertainty = 2 * usual_uncertainty;
  const std::string place = fmt::format("{}: line {}", log, profile.line);
  Measurement whole = at_place(place, [&] { return measurement_of(log, row, common, false); });
  whole.place = place;
  if (profile.timed_on != "board") {
    warnings.push_back(fmt::format(
        "{}: this profile was timed on {}, so the fit describes no board", place,
        profile.timed_on == "qemu" ? "QEMU, which counts instructions and not cycles" : "a host"));
  }
  if (profile.core_copies && std::holds_alternative<study::Request>(whole.subject)) {
    leave_out_dma(whole, warnings);
  }
  measurements.push_back(whole);
  for (const auto& [type, seconds] : profile.seconds_by_type) {
    if (const double share = seconds / whole.seconds;
        share >= least_share && share <= 1 - least_share) {
      Measurement& part = measurements.emplace_back(whole);
      part.name += ": " + printable(type);
      part.layer_type = type;
      part.seconds = seconds;
      part.uncertainty = layers_uncertainty;
    }
  }
}

std::vector<Measurement> read_profiles(const std::string& log, const std::string& text,
                                       const options::FlagValues& common, Names& warnings) {
  Names damage;
  const std::vector<Profile> profiles = at_place(log, [&] { return profiles_in(text, damage); });
  for (const std::string& warning : damage) {
    warnings.push_back(fmt::format("{}: {}", log, warning));
  }
  std::vector<CsvRow> rows;
  rows.reserve(profiles.size());
  for (const Profile& profile : profiles) {
    rows.push_back(at_place(fmt::format("{}: line {}", log, profile.line),
                            [&] { return row_of(log, profile); }));
  }
  if (const std::optional<std::string> platform = common.last("--platform")) {
    at_place(log, [&] { keep_one_platform(rows, *platform, warnings); });
  }
  std::vector<Measurement> measurements;
  for (const CsvRow& row : rows) {
    const Profile& profile = *std::ranges::find(profiles, row.line, &Profile::line);
    add_profile(log, profile, row, common, measurements, warnings);
  }
  return measurements;
}

std::vector<Measurement> read_table(const std::string& table, const options::FlagValues& common,
                                    Names& warnings) {
  constexpr int max_rows = 1000;
  Names ignored;
  std::vector<CsvRow> rows = at_place(table, [&] {
    return read_csv(
        table, common.files, {"model", "latency_ms"}, max_rows,
        {"platform", "runtime", "flags", "network", "id", "uncertainty", "family", "energy_uj"},
        &ignored);
  });
  if (rows.empty()) {
    reject("{}: there are no measurements below the header", table);
  }
  if (!ignored.empty()) {
    warnings.push_back(fmt::format("these columns are ignored: {}", join(ignored)));
  }
  // The models of rows that are left out are the user's inputs too.
  for (const CsvRow& row : rows) {
    if (const std::string model = resolved(table, row.cells[model_cell]); file_exists(model)) {
      common.files.protect(model);
    }
  }
  if (const std::optional<std::string> platform = common.last("--platform")) {
    at_place(table, [&] { keep_one_platform(rows, *platform, warnings); });
  }
  const bool has_decimal_commas = std::any_of(rows.begin(), rows.end(), [](const CsvRow& row) {
    return contains(row.cells[latency_cell], ',');
  });
  std::vector<Measurement> measurements;
  for (const CsvRow& row : rows) {
    const std::string place = fmt::format("{}: line {}", table, row.line);
    measurements.push_back(
        at_place(place, [&] { return measurement_of(table, row, common, has_decimal_commas); }));
    measurements.back().place = place;
  }
  if (const std::optional<std::string> runtime = common.last("--runtime")) {
    warn_of_other_runtimes(*runtime, measurements, warnings);
  }
  return measurements;
}

}  // namespace

std::vector<Measurement> read_measurements(const std::string& path,
                                           const options::FlagValues& common, Names& warnings) {
  constexpr Bytes max_log{int64_t{256} << 20};
  // A pipe can be read only once, so it is taken for a table.
  std::error_code ignored;
  if (std::filesystem::is_regular_file(common.files.located(path), ignored)) {
    const std::string text =
        at_place(path, [&] { return decoded_text(common.files.read_bytes(path, max_log)); });
    if (has_profiles(text)) {
      return read_profiles(path, text, common, warnings);
    }
  }
  return read_table(path, common, warnings);
}

}  // namespace spillway::calibrate
