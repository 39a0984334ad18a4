#include "sim/sweep/space/added_parts.h"

#include "models/spec/loading/document.h"

namespace spillway::sweep {
namespace {

// Returns the keys, such as engines.npu2, that are a whole part at some points and null at others.
Names optional_parts_in(const Space& space) {
  Names parts;
  for (const std::string& key : space.keys()) {
    const Names path = split(key, '.');
    if (path.size() != 2 || !contains(Names{"memories", "buses", "caches", "engines"}, path[0])) {
      continue;
    }
    const Names labels = space.values_of(key);
    if (const auto nulls = std::ranges::count(labels, "null");
        nulls > 0 && nulls < std::ssize(labels)) {
      parts.push_back(key);
    }
  }
  return parts;
}

bool describes_part(const YamlNode& platform, const std::string& key) {
  const Names path = split(key, '.');
  const YamlNode* section = platform.find(path[0]);
  return section != nullptr && section->find(path[1]) != nullptr;
}

// A whole section under `set` may describe the part too, and then the null has work to do.
bool is_part_in_a_section(const PointFlags& flags, const std::string& key) {
  return std::ranges::any_of(flags, [&key](const PointFlag& one) {
    return one.flag == "--set" && one.value.starts_with(key.substr(0, key.find('.')) + "=") &&
           describes_part(parse_assignment(one.value, one.flag), key);
  });
}

}  // namespace

void allow_added_parts(Space& space, const InputFiles& files) {
  const Names parts = optional_parts_in(space);
  const std::vector<Axis::Value>& platforms = space.axes()[1].values;
  for (int index = 0; index < size_of(platforms) && !parts.empty(); ++index) {
    const YamlNode platform = at_place(platforms[index].place, [&] {
      return platform_document(platforms[index].flags.front().value, {}, "", files).keys;
    });
    for (const std::string& part : parts) {
      if (!describes_part(platform, part) && !is_part_in_a_section(space.flags_of(0), part)) {
        space.leave_out(index, part + "=null");
      }
    }
  }
}

}  // namespace spillway::sweep
