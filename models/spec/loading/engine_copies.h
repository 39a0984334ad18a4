// Turns an engine's `count` into that many engines, once all the files and settings are merged.
#pragma once

#include <map>
#include <string>

#include "support/formats/yaml.h"

namespace spillway::inline hw {

// The second `npu` is `npu2`. The second `dma1` is `dma1_2`.
std::string name_of_copy(const std::string& engine, int64_t number);

// The names of all the copies that the engines' counts ask for.
Names names_of_copies(const YamlNode& document);

// Adds the copies after their engines, and to the caches and priorities that name those. A copy
// takes any keys that are given under its own name. Returns the count of each engine that has one.
std::map<std::string, int64_t> make_engine_copies(YamlNode& document);

}  // namespace spillway::inline hw
