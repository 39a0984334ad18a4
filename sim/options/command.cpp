#include "sim/options/command.h"

#include "sim/options/table.h"
#include "support/formats/yaml.h"

namespace spillway::options {
namespace {

// The values that one --set assigns, by their dotted keys. Each key ends with a dot, so that it is
// a prefix of exactly the keys under it.
using SetValues = std::map<std::string, std::string>;

void add_set_values(const YamlNode& node, const std::string& key, SetValues& values) {
  if (!node.is_map()) {
    values[key] = to_yaml_line(node);
    return;
  }
  for (const YamlNode& entry : node.children) {
    add_set_values(entry, key + entry.name + ".", values);
  }
}

bool replaces_any(const SetValues& later, const SetValues& earlier) {
  for (const auto& [key, value] : later) {
    for (const auto& [old_key, old_value] : earlier) {
      if (key == old_key ? value != old_value
                         : key.starts_with(old_key) || old_key.starts_with(key)) {
        return true;
      }
    }
  }
  return false;
}

void note_replaced_settings(const Names& settings, const std::string& flag, Names& notices) {
  std::vector<SetValues> values(settings.size());
  for (std::size_t i = 0; i < settings.size(); ++i) {
    add_set_values(parse_assignment(settings[i], flag), "", values[i]);
  }
  for (auto earlier = values.begin(); earlier != values.end(); ++earlier) {
    const auto later = std::find_if(earlier + 1, values.end(), [&earlier](const SetValues& one) {
      return replaces_any(one, *earlier);
    });
    if (later != values.end()) {
      notices.push_back(fmt::format("{0} {1} overrides {0} {2}", flag,
                                    settings[later - values.begin()],
                                    settings[earlier - values.begin()]));
    }
  }
}

void note_replaced_pools(const Names& sizes, Names& notices) {
  const auto pair = std::find_if(sizes.rbegin(), sizes.rend(),
                                 [](const std::string& size) { return contains(size, '+'); });
  if (pair == sizes.rend()) {
    return;
  }
  Names replaced{sizes.begin(), pair.base()};
  std::erase(replaced, *pair);
  if (!replaced.empty()) {
    notices.push_back(fmt::format("-m {} overrides -m {}", *pair, join(replaced, " -m ")));
  }
}

}  // namespace

Flag json_flag() {
  return {"--json", "", "Prints one JSON object", for_output};
}

Flags model_command_flags() {
  return joined(
      {{Flag{"MODEL", "",
             "An .onnx, .tflite, .yaml or SCALE-Sim .csv file, a built-in name, or a scenario",
             required}},
       flags_in(Group::model),
       {json_flag(), Flag{"-v,--verbose", "", "Lists every stage or operator", for_output}}});
}

Names notes_on_idle_flags(const FlagValues& given) {
  Names notices;
  note_replaced_pools(given.all("--memory"), notices);
  for (const char* flag : {"--set", "--plan-for"}) {
    note_replaced_settings(given.all(flag), flag, notices);
  }
  if (given.has("--max-failure-rate") && !given.has("--trials")) {
    notices.emplace_back("--max-failure-rate has no effect without --trials");
  }
  if (given.has("--verbose") && given.has("--json")) {
    notices.emplace_back("-v has no effect with --json");
  }
  std::transform(notices.begin(), notices.end(), notices.begin(), printable);
  return notices;
}

}  // namespace spillway::options
