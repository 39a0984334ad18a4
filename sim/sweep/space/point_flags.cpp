#include "sim/sweep/space/point_flags.h"

#include "sim/options/parsing.h"
#include "sim/options/table.h"
#include "sim/run/command.h"
#include "sim/scenario/scenario.h"

namespace spillway::sweep {
namespace {

const options::Flags& flags_of_run() {
  static const options::Flags flags = run::run_command().flags;
  return flags;
}

}  // namespace

std::string canonical_key(const std::string& typed, const YamlNode& place) {
  if (contains(typed, '.') || contains(Names{"technology", "operating_point"}, typed) ||
      contains(scenario::scenario_keys(), typed)) {
    return typed;
  }
  std::string name = replace_all(to_lower(typed), "_", "-");
  name.erase(0, name.find_first_not_of('-'));
  Names known;
  for (const options::Flag& flag : flags_of_run()) {
    const bool is_meant = flag.name() == "--" + name || flag.short_name() == "-" + name;
    const bool goes_elsewhere = flag.name() == "--platform" || flag.name() == "--set";
    if (name == "help" || (is_meant && flag.is(options::for_output))) {
      place.complain("a point prints and saves nothing of its own");
    }
    if (is_meant && goes_elsewhere) {
      place.complain(
          "platforms go under 'platforms', and their keys stand as they are, such as "
          "memories.psram.clock");
    }
    if (is_meant) {
      return flag.name().substr(2);
    }
    if (!flag.is(options::for_output) && !goes_elsewhere && !flag.is_positional()) {
      known.push_back(flag.name().substr(2));
    }
  }
  std::sort(known.begin(), known.end());
  place.complain(fmt::format("'{}' is neither a flag nor a platform key such as pools.fast.size{}",
                             typed, suggestion(name, known)));
}

PointFlags flags_for(const std::string& key, const YamlNode& value) {
  const options::Option* option = options::find_option("--" + key);
  if (option == nullptr) {
    return {PointFlag{"--set", key + "=" + to_yaml_line(value)}};
  }
  const Names texts = !option->flag.is_switch()          ? value.texts()
                      : !value.is_null() && value.flag() ? Names{"true"}
                                                         : Names{};
  PointFlags flags;
  for (const std::string& text : texts) {
    flags.push_back({option->flag.name(), text});
  }
  return flags;
}

PointFlags without_keys_of_removed_parts(PointFlags flags) {
  constexpr std::string_view suffix = "=null";
  for (const PointFlag& removal : PointFlags{flags}) {
    if (removal.value.ends_with(suffix)) {
      const std::string part = removal.value.substr(0, removal.value.size() - suffix.size()) + ".";
      std::erase_if(flags, [&part](const PointFlag& other) {
        return other.flag == "--set" && other.value.starts_with(part);
      });
    }
  }
  return flags;
}

Names keys_overridden_by(const std::string& key) {
  return key == "memory"  ? Names{"pools.fast.size", "pools.slow.size"}
         : key == "flash" ? Names{"pools.weights.size"}
                          : Names{};
}

study::Request request_of(const PointFlags& flags) {
  options::FlagValues given;
  for (const auto& [flag, value] : flags) {
    given.by_name[flag].push_back(value);
  }
  options::check_values(flags_of_run(), given);
  return options::request_of(given);
}

Names words_of(const PointFlags& flags) {
  Names words;
  for (const auto& [flag, value] : flags) {
    const options::Option* option = options::find_option(flag);
    words.push_back(flag == "MODEL" ? "run" : flag == "--platform" ? "-p" : flag);
    if (option == nullptr || !option->flag.is_switch()) {
      words.push_back(value);
    }
  }
  return words;
}

}  // namespace spillway::sweep
