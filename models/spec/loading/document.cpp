#include "models/spec/loading/document.h"

#include "models/spec/load.h"
#include "models/spec/loading/engine_copies.h"
#include "support/files/files.h"

namespace spillway::inline hw {
namespace {

constexpr int format_version = 1;

bool is_replaced(const YamlNode& old_part, const YamlNode& new_part, const InputFiles& files) {
  const YamlNode* old_make = old_part.find("part");
  if (const YamlNode* make = new_part.find("part")) {
    return old_make == nullptr || old_make->text() != make->text();
  }
  const YamlNode* kind = new_part.find("kind");
  if (kind == nullptr || (old_make == nullptr && old_part.find("kind") == nullptr)) {
    return false;
  }
  const YamlNode described = old_make != nullptr ? load_part(*old_make, files) : old_part;
  return to_lower(described.at("kind").text()) != to_lower(kind->text());
}

// A part that is replaced by another kind or make keeps its place in the chip, but loses the old
// part's timings. A memory that is given a new size stops growing.
void forget_replaced(YamlNode& old_part, const YamlNode& new_part, Names& notices,
                     const InputFiles& files) {
  if (is_replaced(old_part, new_part, files)) {
    const bool is_engine = old_part.path.starts_with("engines");
    Names dropped;
    std::erase_if(old_part.children, [&](const YamlNode& key) {
      const bool stays = contains(Names{"base", "size", "bus", "grows"}, key.name) ||
                         (is_engine && (key.name == "clock" || key.name == "count"));
      if (!stays && key.name != "part" && key.name != "kind" &&
          index_named(new_part.entries(), key.name) < 0) {
        dropped.push_back(key.kind == YamlNode::Kind::scalar
                              ? fmt::format("{} ({})", key.name, key.scalar)
                              : key.name);
      }
      return !stays;
    });
    if (!dropped.empty() && !new_part.origin.starts_with("built-in")) {
      notices.push_back(printable(
          fmt::format("{} is now another part, so it drops what was stated for the old one: {}",
                      old_part.name, join(dropped))));
    }
  }
  if (new_part.find("size") != nullptr) {
    old_part.erase("grows");
  }
  if (new_part.find("wait_states") != nullptr) {
    old_part.erase("access_time");
  }
}

// A pool's size was chosen for its old memory, so a pool that moves loses its size and takes what
// is left of the new one. It keeps its size only if another pool already takes the rest of that
// memory.
void forget_pool_sizes(YamlNode& pools, const YamlNode& layer) {
  for (const YamlNode& moved : layer.section("pools")) {
    const int old = index_named(pools.entries(), moved.name);
    const YamlNode* memory = moved.is_map() ? moved.find("memory") : nullptr;
    if (old < 0 || memory == nullptr || pools.children[old].find("memory") == nullptr ||
        pools.children[old].at("memory").texts() == memory->texts()) {
      continue;
    }
    const auto fills_it = [&](const YamlNode& other) {
      return other.name != moved.name && other.name != "weights" && other.find("size") == nullptr &&
             other.find("memory") != nullptr && other.at("memory").texts() == memory->texts();
    };
    if (std::none_of(pools.children.begin(), pools.children.end(), fills_it)) {
      pools.children[old].erase("size");
    }
  }
}

// Rejects a new bus that no memory is on, since it is most likely a misspelling of an existing bus.
void refuse_idle_buses(const YamlNode& document, const YamlNode& layer) {
  const Names known = names_of(document.section("buses"));
  Names used = known;
  for (const YamlNode& memory : layer.section("memories")) {
    if (const YamlNode* bus = memory.find("bus")) {
      used.push_back(bus->text());
    }
  }
  for (const YamlNode& bus : layer.section("buses")) {
    if (!known.empty() && !contains(used, bus.name)) {
      bus.complain(
          fmt::format("no memory is on a bus '{}'{}", bus.name, suggestion(bus.name, known)));
    }
  }
}

// A layer that changes the runtime drops the cores' own `kernels`, so that the new runtime's apply.
void forget_kernels(YamlNode& document, const YamlNode& layer) {
  const int engines = index_named(document.children, "engines");
  if (const YamlNode* runtime = layer.find("runtime");
      runtime != nullptr && engines >= 0 && runtime->text() != document.at("runtime").text()) {
    for (YamlNode& engine : document.children[engines].children) {
      engine.erase("kernels");
    }
  }
}

// The parts that a section of a layer can change. They include the copies of engines.
Names names_to_change(const YamlNode& document, const YamlNode& section) {
  const YamlNode* old = document.find(section.name);
  Names names = old == nullptr ? Names{} : names_of(old->entries());
  if (section.name == "engines") {
    YamlNode merged = document;
    merged.merge({.kind = YamlNode::Kind::map, .children = std::vector<YamlNode>{section}});
    const Names copies = names_of_copies(merged);
    names.insert(names.end(), copies.begin(), copies.end());
  }
  return names;
}

void apply_layer(PlatformDocument& platform, YamlNode layer, const InputFiles& files) {
  YamlNode& document = platform.keys;
  const Names part_sections{"memories", "buses", "caches", "engines"};
  layer.allow_only({"memories", "buses", "caches", "engines", "pools", "imports", "runtime",
                    "runtimes", "supply", "technology", "operating_points", "operating_point",
                    "calibration", "not_modelled"});
  layer.erase_blanks();
  forget_kernels(document, layer);
  for (YamlNode& section : document.children) {
    if (section.name == "pools") {
      forget_pool_sizes(section, layer);
    }
    // Each kind of backing has its own keys, so a change of kind keeps only the base and the size.
    if (const YamlNode* imports = layer.find("imports");
        imports != nullptr && section.name == "imports" && section.is_map()) {
      const int old = index_named(section.children, "backing");
      if (const YamlNode* backing = imports->find("backing");
          backing != nullptr && old >= 0 && is_replaced(section.children[old], *backing, files)) {
        std::erase_if(section.children[old].children,
                      [](const YamlNode& key) { return key.name != "base" && key.name != "size"; });
      }
    }
    if (section.name != "memories" && section.name != "engines") {
      continue;
    }
    for (const YamlNode& part : layer.section(section.name)) {
      if (const int old = index_named(section.entries(), part.name); old >= 0) {
        forget_replaced(section.children[old], part, platform.notices, files);
      }
    }
  }
  // `null` removes a part, but not a whole section.
  YamlNode changed = layer;
  std::erase_if(changed.children, [](const YamlNode& section) { return section.is_null(); });
  for (const YamlNode& section : changed.children) {
    if (!contains(part_sections, section.name)) {
      continue;
    }
    const YamlNode* old = document.find(section.name);
    const Names known = names_to_change(document, section);
    for (const YamlNode& part : section.entries()) {
      const bool is_new = !contains(known, part.name);
      const bool needs_kind = section.name == "memories" || section.name == "engines";
      if (is_new && (part.is_null() ? old != nullptr
                                    : needs_kind && part.find("kind") == nullptr &&
                                          part.find("part") == nullptr)) {
        part.complain(fmt::format("there is no '{}' to change, and a new one needs a 'kind'{}",
                                  part.name, suggestion(part.name, known)));
      }
    }
  }
  refuse_idle_buses(document, changed);
  if (changed.is_map()) {
    document.merge(changed);
  }
  for (const YamlNode& memory : layer.section("memories")) {
    const auto states = [&memory](const char* key) { return memory.find(key) != nullptr; };
    if (states("part") || states("kind") || states("wait_states")) {
      YamlNode as_timed = document;
      make_engine_copies(as_timed);
      platform.engines_when_timed[memory.name] = as_timed.section("engines");
    }
  }
}

bool is_written_in_place(const std::string& platform) {
  return platform.starts_with('{') && trim(platform).ends_with('}');
}

// Returns the platform and all that it extends, with the base first.
std::vector<YamlNode> layers_of_platform(const std::string& platform, const InputFiles& files) {
  const auto load = [&files](const std::string& name_or_path) {
    return load_yaml_layers(name_or_path, built_in_platforms(), "platform", format_version, files);
  };
  if (!is_written_in_place(platform)) {
    return load(platform);
  }
  // The name stands where a file's path would. It has no folder, so the map's paths stay as typed.
  const std::string name = platform_name_of(platform);
  YamlNode own = parse_yaml(platform, name);
  if (own.entries().empty()) {
    reject("{}: the platform is empty", name);
  }
  if (const YamlNode* version = own.find("version");
      version != nullptr && version->parsed(parse_number) != format_version) {
    version->complain(fmt::format("this spillway reads platforms of version {}, not {}",
                                  format_version, version->text()));
  }
  const YamlNode* base = own.find("extends");
  std::vector<YamlNode> layers = base != nullptr ? base->parsed(load) : std::vector<YamlNode>{};
  for (const char* key : {"name", "version", "extends"}) {
    own.erase(key);
  }
  layers.push_back(std::move(own));
  return layers;
}

}  // namespace

std::string platform_name_of(const std::string& name_or_path) {
  constexpr const char* unnamed = "custom";
  if (!is_written_in_place(name_or_path)) {
    return file_name_of(name_or_path);
  }
  const YamlNode platform = parse_yaml(name_or_path, unnamed);
  const YamlNode* name = platform.find("name");
  if (name != nullptr && (name->text().empty() || contains(name->text(), '/'))) {
    name->complain("expected a name with no '/'");
  }
  return name != nullptr ? name->text() : unnamed;
}

Names files_of_platform(const std::string& name_or_path, const InputFiles& files) {
  Names paths;
  for (const YamlNode& layer :
       load_yaml_layers(name_or_path, built_in_platforms(), "platform", format_version, files)) {
    paths.push_back(layer.file());
  }
  return paths;
}

YamlNode layer_of(const Names& settings) {
  YamlNode layer;
  for (const std::string& setting : settings) {
    const YamlNode assignment = parse_assignment(setting, "--set");
    if (assignment.children.front().is_null()) {
      assignment.children.front().complain(
          "only single parts can be removed, as by engines.npu=null");
    }
    layer.merge(assignment);
  }
  return layer;
}

PlatformDocument platform_document(const std::string& name_or_path, const Names& settings,
                                   const std::string& runtime, const InputFiles& files) {
  PlatformDocument document{parse_assignment("runtime=ideal", "the default")};
  for (const YamlNode& layer : layers_of_platform(name_or_path, files)) {
    apply_layer(document, layer, files);
  }
  const std::string origin = document.keys.origin;
  document.usual_runtime = document.keys.at("runtime");
  if (!runtime.empty() && layer_of(settings).find("runtime") != nullptr) {
    reject("--runtime and --set runtime=... both choose the runtime; give one of them");
  }
  if (!runtime.empty()) {
    const YamlNode choice{.kind = YamlNode::Kind::scalar,
                          .name = "runtime",
                          .origin = "--runtime",
                          .scalar = runtime};
    apply_layer(document, {.kind = YamlNode::Kind::map, .children = {choice}}, files);
  }
  apply_layer(document, layer_of(settings), files);
  document.keys.origin = origin;
  document.counts = make_engine_copies(document.keys);
  return document;
}

}  // namespace spillway::inline hw
