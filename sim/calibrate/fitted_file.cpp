#include "sim/calibrate/fitted_file.h"

#include <filesystem>
#include <set>

#include "models/spec/loading/document.h"
#include "models/spec/silicon/technology.h"
#include "support/files/files.h"

namespace spillway::calibrate {
namespace {

// Returns a document with this text under a dotted key. The text is not parsed as YAML.
YamlNode with_text(const std::string& key, const std::string& text) {
  YamlNode root = parse_assignment(key + "=text", "calibrate");
  YamlNode* leaf = &root;
  while (leaf->is_map()) {
    leaf = &leaf->children.front();
  }
  leaf->scalar = text;
  return root;
}

// Returns a path relative to the folder of `file`. A built-in's name stays as it is.
std::string as_seen_from(const std::string& file, const std::string& name_or_path,
                         std::span<const EmbeddedFile> built_ins) {
  namespace fs = std::filesystem;
  return find_embedded(built_ins, name_or_path) != nullptr || !file_exists(name_or_path)
             ? name_or_path
             : fs::proximate(name_or_path, fs::absolute(file).parent_path()).string();
}

// If all the rows were measured with one runtime, that becomes the platform's own.
void add_runtimes(const Calibration& calibration, const std::string& path, YamlNode& document) {
  std::set<std::string> runtimes;
  for (const CalibratedRow& row : calibration.rows) {
    if (row.run) {
      runtimes.insert(row.measurement.platform_options().runtime);
    }
  }
  for (const std::string& runtime : runtimes) {
    const std::string reference = as_seen_from(path, runtime, built_in_parts());
    if (runtimes.size() == 1 && !runtime.empty()) {
      document.merge(with_text("runtime", reference));
    } else if (!extension_of(runtime).empty()) {
      document.merge(with_text(fmt::format("runtimes.{}.part", runtime_name(runtime)), reference));
    }
  }
}

// --set names files from the working folder, but a platform file names them from its own.
void rebase_parts(YamlNode& node, const std::string& path) {
  if (node.kind == YamlNode::Kind::scalar &&
      contains(Names{"part", "kernels", "fallback", "runtime", "cycle_table"}, node.name)) {
    node.scalar = as_seen_from(path, node.scalar, built_in_parts());
  }
  if (node.kind == YamlNode::Kind::scalar && node.name == "technology" &&
      !extension_of(node.scalar).empty()) {
    node.scalar = as_seen_from(path, node.scalar, built_in_technologies());
  }
  for (YamlNode& child : node.children) {
    rebase_parts(child, path);
  }
}

}  // namespace

YamlNode calibration_section(const std::vector<Calibrated>& records) {
  YamlNode section{.kind = YamlNode::Kind::map, .name = "calibration"};
  for (const Calibrated& record : records) {
    section.children.push_back(as_node(record));
  }
  return {.kind = YamlNode::Kind::map, .children = {section}};
}

std::string fitted_platform(const Calibration& calibration, const PlatformOptions& common,
                            const Names& added_parameters, const std::string& path) {
  const Platform base = calibration.rows.front().measurement.platform({});
  Names settings = common.settings;
  for (const PoolKind pool : main_pools) {
    const bool has_pool = base.has_pool(pool);
    if (const std::optional<PoolSize>& asked = common.pool_sizes[pool]) {
      settings.push_back(
          has_pool ? fmt::format("pools.{}.size={}", to_string(pool), to_flag(asked->size))
                   : fmt::format("pools.{}=null", to_string(pool)));
    }
  }
  for (const FittedParameter& one : calibration.parameters) {
    for (const std::string& key : one.keys) {
      std::copy_if(added_parameters.begin(), added_parameters.end(), std::back_inserter(settings),
                   [&key](const std::string& added) { return added.starts_with(key + "="); });
      settings.push_back(fmt::format("{}.fitted={}", key, one.parameter.text_of(one.fitted)));
    }
  }
  YamlNode changes = layer_of(settings);
  rebase_parts(changes, path);

  const std::string& platform = calibration.rows.front().measurement.platform_name();
  YamlNode document = with_text("version", "1");
  document.merge(with_text("extends", as_seen_from(path, platform, built_in_platforms())));
  add_runtimes(calibration, path, document);
  if (changes.is_map()) {
    document.merge(changes);
  }
  // The records that the base platform has describe another board, so they are removed.
  for (const Calibrated& inherited : base.calibrations) {
    document.merge(
        parse_assignment(fmt::format("calibration.{}=null", inherited.name), "calibrate"));
  }
  for (const auto& [name, records] : calibration.platforms) {
    document.merge(calibration_section(records));
  }
  return fmt::format("# {}, fitted to {} by 'spillway calibrate'\n{}",
                     printable(file_name_of(platform)),
                     counted(size_of(calibration.rows), "measurement"), to_yaml(document));
}

}  // namespace spillway::calibrate
