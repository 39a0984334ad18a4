// Merges a platform's files and settings into one YAML document. Each file, and all the settings
// together, form one layer.
#pragma once

#include <map>

#include "support/formats/yaml.h"

namespace spillway::inline hw {

struct PlatformDocument {
  YamlNode keys;
  YamlNode usual_runtime;  // This is the value of `runtime` before the settings applied.
  // For each memory, this holds the engines as they were in the last layer that stated the memory's
  // timing. A flash's wait states are counted in cycles of the core's clock in that layer.
  std::map<std::string, std::vector<YamlNode>> engines_when_timed;
  Names notices;
  std::map<std::string, int64_t> counts;  // The `count` of each engine that had one.
};

// A platform is a built-in's name, a file's path, or a map that is written in place, such as
// "{extends: generic}". Returns the name by which reports and plans know it.
std::string platform_name_of(const std::string& name_or_path);

// Merges a platform file over everything that it extends, and then each KEY=VALUE of `settings`
// over the result. If `runtime` is not empty, it replaces the platform's runtime.
PlatformDocument platform_document(const std::string& name_or_path, const Names& settings,
                                   const std::string& runtime, const InputFiles& files);

// Combines the settings into one layer, so that setting a new `part` does not drop the keys that
// were set before it.
YamlNode layer_of(const Names& settings);

}  // namespace spillway::inline hw
