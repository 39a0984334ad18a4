#include "models/spec/silicon/technology.h"

#include <cmath>

#include "models/timing/keys.h"
#include "support/digest.h"
#include "support/files/files.h"

namespace spillway::inline hw {
namespace {

constexpr int technology_version = 1;
constexpr int max_table_rows = 4096;
constexpr std::string_view reference_table = "22nm-sram.csv";

// People write a node as "22 nm", and its file is named 22nm. Both spellings lead to it.
std::span<const EmbeddedFile> nodes_in_both_spellings() {
  static const Names spaced = [] {
    Names names;
    for (const EmbeddedFile& file : built_in_technologies()) {
      names.push_back(replace_all(file.name, "nm", " nm"));
    }
    return names;
  }();
  static const std::vector<EmbeddedFile> all = [] {
    std::vector<EmbeddedFile> files;
    for (const EmbeddedFile& file : built_in_technologies()) {
      files.push_back({spaced[files.size() / 2], file.text});
      files.push_back(file);
    }
    return files;
  }();
  return all;
}

std::shared_ptr<const SramTable> built_in_table(const EmbeddedFile& file,
                                                const SramTable* reference) {
  static std::map<std::string_view, std::shared_ptr<const SramTable>> known;
  std::shared_ptr<const SramTable>& table = known[file.name];
  if (!table) {
    std::vector<CsvRow> rows;
    for (const std::string& line : split(file.text, '\n')) {
      if (line.find_first_of("0123456789") == 0) {
        rows.push_back({.cells = split(line, ',')});
      }
    }
    table = std::make_shared<const SramTable>(rows, reference);
  }
  return table;
}

void read_sram_table(const YamlNode& name, const InputFiles& files, Technology& technology) {
  const SramTable* reference =
      built_in_table(*find_embedded(built_in_sram_tables(), reference_table), nullptr).get();
  if (const EmbeddedFile* file = find_embedded(built_in_sram_tables(), name.text())) {
    technology.sram = built_in_table(*file, reference);
    return;
  }
  const std::string path = beside(name.file(), name.text());
  at_place(path, [&] {
    const std::vector<CsvRow> rows = read_csv(path, files, sram_table_columns, max_table_rows);
    technology.sram = std::make_shared<const SramTable>(rows, reference);
    for (const CsvRow& row : rows) {
      technology.digest += csv_line(row.cells);
    }
  });
}

// A source does not vouch for a figure that another file has put in its place.
std::string source_of_figure(const YamlNode& section, std::string_view key) {
  const YamlNode* source = section.find("source");
  return source != nullptr && source->file() == section.at(key).file() ? printable(source->text())
                                                                       : "";
}

// Returns a number that must be there.
double stated_number(const YamlNode& section, std::string_view key) {
  static_cast<void>(section.at(key));
  return Keys{section, {}, {}}.optional_number(key);
}

VoltageRange read_voltage_range(const YamlNode& node) {
  node.allow_only({"nominal", "least", "most", "threshold", "speed_exponent", "leakage_exponent"});
  const VoltageRange range{.nominal = node.at("nominal").parsed(parse_volts),
                           .min = node.at("least").parsed(parse_volts),
                           .max = node.at("most").parsed(parse_volts),
                           .threshold = node.at("threshold").parsed(parse_volts),
                           .speed_exponent = stated_number(node, "speed_exponent"),
                           .leakage_exponent = stated_number(node, "leakage_exponent")};
  if (range.threshold >= range.min || range.min > range.nominal || range.nominal > range.max) {
    node.complain("'threshold', 'least', 'nominal' and 'most' must rise in that order");
  }
  if (range.speed_exponent < 1 || range.speed_exponent > 2) {
    node.at("speed_exponent").complain("must be between 1 and 2");
  }
  if (range.leakage_exponent > 10) {
    node.at("leakage_exponent").complain("must be at most 10");
  }
  return range;
}

NonVolatileCells read_cells(const YamlNode& node, bool is_writable) {
  node.allow_only(is_writable ? Names{"area", "leakage", "read", "write"}
                              : Names{"area", "leakage", "read"});
  return {node.at("area").parsed(parse_percentage), node.at("leakage").parsed(parse_percentage),
          node.at("read").parsed(parse_joules),
          is_writable ? node.at("write").parsed(parse_joules) : 0};
}

GateCounts read_gate_counts(const YamlNode& node) {
  node.allow_only({"mac", "depthwise_lane", "vector_lane", "pooling_lane", "special_lane",
                   "weight_lane", "selector", "decoder_lane", "npu_control", "core", "dma_channel",
                   "dma_dimension", "port_byte", "cache_way", "wire", "crosspoint"});
  const auto count = [&node](std::string_view key) { return stated_number(node, key); };
  if (count("mac") < 1) {
    node.at("mac").complain("must be at least 1");
  }
  return {.mac = count("mac"),
          .depthwise_lane = count("depthwise_lane"),
          .vector_lane = count("vector_lane"),
          .pooling_lane = count("pooling_lane"),
          .special_lane = count("special_lane"),
          .weight_lane = count("weight_lane"),
          .selector = count("selector"),
          .decoder_lane = count("decoder_lane"),
          .npu_control = count("npu_control"),
          .core = count("core"),
          .dma_channel = count("dma_channel"),
          .dma_dimension = count("dma_dimension"),
          .port_byte = count("port_byte"),
          .cache_way = count("cache_way"),
          .wire = count("wire"),
          .crosspoint = count("crosspoint")};
}

void read_logic(const YamlNode& document, Technology& technology) {
  const YamlNode& mac = document.at("mac");
  mac.allow_only({"area", "leakage", "energy", "source", "sizes"});
  technology.mac_area_mm2 = mac.at("area").parsed(parse_square_millimetres);
  technology.mac_leakage_watts = mac.at("leakage").parsed(parse_watts);
  technology.mac_joules = mac.at("energy").parsed(parse_joules);
  technology.mac_source = source_of_figure(mac, "energy");
  for (const YamlNode& entry : mac.section("sizes")) {
    const DataType type = at_place(entry.place(), [&] { return parse_data_type(entry.name); });
    technology.cell_sizes[type] = stated_number(mac.at("sizes"), entry.name);
  }
  technology.gates = read_gate_counts(document.at("gates"));
  const YamlNode& activity = document.at("activity");
  activity.allow_only({"core", "clock", "buffer"});
  technology.core_activity = activity.at("core").parsed(parse_percentage);
  technology.clock_activity = activity.at("clock").parsed(parse_percentage);
  technology.buffer_activity = activity.at("buffer").parsed(parse_percentage);
}

void read_memory_cells(const YamlNode& document, const InputFiles& files, Technology& technology) {
  const YamlNode& sram = document.at("sram");
  sram.allow_only({"table", "source", "tags", "crosspoint_leakage"});
  read_sram_table(sram.at("table"), files, technology);
  technology.sram_source = source_of_figure(sram, "table");
  technology.tag_share = sram.at("tags").parsed(parse_percentage);
  technology.crosspoint_leakage_watts = sram.at("crosspoint_leakage").parsed(parse_watts);
  technology.flash = read_cells(document.at("flash"), false);
  technology.mram = read_cells(document.at("mram"), true);
}

}  // namespace

double VoltageRange::speed_at(double volts) const {
  return std::pow((volts - threshold) / (nominal - threshold), speed_exponent) * nominal / volts;
}

double VoltageRange::volts_for(double speed) const {
  // The speed rises with the voltage, so halving the range finds it to the last digit.
  double low = min;
  double high = max;
  for (int step = 0; step < 64; ++step) {
    const double middle = (low + high) / 2;
    (speed_at(middle) < speed ? low : high) = middle;
  }
  return high;
}

double parse_square_millimetres(std::string_view text) {
  std::string plain = to_lower(trim(with_plain_spaces(text)));
  for (const auto& [from, to] :
       {std::pair{"\u00b2", "2"}, {"^2", "2"}, {"\u00b5", "u"}, {"\u03bc", "u"}}) {
    plain = replace_all(plain, from, to);
  }
  for (const auto& [unit, factor] : {std::pair{std::string_view{"mm2"}, 1.0}, {"um2", 1e-6}}) {
    if (plain.ends_with(unit)) {
      return parse_number(plain.substr(0, plain.size() - unit.size())) * factor;
    }
  }
  if (plain != "0") {
    reject("'{}' is not an area such as 0.5 mm2 or 247 um2", text);
  }
  return 0;
}

Technology load_technology(const YamlNode& reference, const InputFiles& files) {
  const std::string& written = reference.text();
  const std::string node = replace_all(replace_all(to_lower(written), " ", ""), "nm", "") + " nm";
  const bool is_built_in = find_embedded(nodes_in_both_spellings(), node) != nullptr;
  if (!is_built_in && (extension_of(written).empty() || to_lower(written).ends_with("nm"))) {
    reference.complain(
        fmt::format("there are no figures for '{}'; choose {} or none, or name a file of your own",
                    written, replace_all(join(names_of(built_in_technologies())), "nm", " nm")));
  }
  YamlNode document;
  at_place(reference.place(), [&] {
    for (const YamlNode& layer :
         load_yaml_layers(is_built_in ? node : beside(reference.file(), written),
                          nodes_in_both_spellings(), "technology", technology_version, files)) {
      document.merge(layer);
    }
  });
  document.allow_only({"voltage", "sram", "flash", "mram", "mac", "gates", "activity"});
  Technology technology;
  technology.name = is_built_in ? node : printable(file_name_of(written));
  technology.voltage = read_voltage_range(document.at("voltage"));
  read_memory_cells(document, files, technology);
  read_logic(document, technology);
  technology.digest = content_digest(to_yaml_line(document) + technology.digest);
  return technology;
}

}  // namespace spillway::inline hw
