#include "models/timing/energy.h"

#include <functional>

#include "models/timing/keys.h"

namespace spillway::inline hw {
namespace {

// A figure is a plain value, or a map with `value` and perhaps `source`.
EnergyFigure read_figure(const YamlNode& entry,
                         const std::function<double(std::string_view)>& parse) {
  const YamlNode* source = entry.is_map() ? entry.find("source") : nullptr;
  const YamlNode& value = entry.is_map() ? entry.at("value") : entry;
  // A source does not vouch for a value that another file has put in its place.
  const bool is_sourced = source != nullptr && source->file() == value.file();
  return {value.parsed(parse), is_sourced ? printable(source->text()) : ""};
}

LowPowerState read_low_power_state(const YamlNode& entry, const EnergySpec& energy,
                                   bool holds_data) {
  const auto parse = [&energy](std::string_view text) {
    return text.ends_with('%') ? parse_percentage(text) * energy[EnergyUse::leak]
                               : parse_watts(text);
  };
  LowPowerState state{static_cast<PowerMode>(choose(entry.name, power_mode_names, "key")),
                      read_figure(entry, parse)};
  if (!entry.is_map()) {
    return state;
  }
  const Keys keys{entry, {"value", "source", "wake_time", "wake_energy"}, {}};
  keys.allow(holds_data ? Names{"retention"} : Names{});
  state.wake_time = keys.optional_time("wake_time");
  state.wake_joules = keys.has("wake_energy") ? entry.at("wake_energy").parsed(parse_joules) : 0;
  if (const YamlNode* retention = entry.find("retention")) {
    retention->allow_only({"power", "per"});
    state.retention_watts = retention->at("power").parsed(parse_watts);
    state.retention_block = Keys{*retention, {}, {}}.size("per");
  }
  return state;
}

}  // namespace

EnergySpec read_energy(const YamlNode& part, Names uses, const EnergySpec& derived) {
  const bool is_memory = contains(uses, "active");
  if (const YamlNode* section = part.find("energy")) {
    uses.emplace_back("static");
    uses.insert(uses.end(), power_mode_names.begin(), power_mode_names.end());
    section->allow_only(uses);
  }
  EnergySpec energy = derived;
  std::vector<const YamlNode*> states;
  const std::vector<YamlNode> entries = part.section("energy");
  for (const YamlNode& entry : entries) {
    if (contains(power_mode_names, to_lower(entry.name))) {
      states.push_back(&entry);
      continue;
    }
    if (entry.is_map()) {
      entry.allow_only({"value", "source"});
    }
    const int use = choose(entry.name, energy_use_names, "key");
    energy.figures.at(use) =
        read_figure(entry, use >= static_cast<int>(EnergyUse::active) ? parse_watts : parse_joules);
  }
  for (const YamlNode* entry : states) {
    // A percentage of a `static` that is not there says nothing, and must not pass for zero.
    const bool is_relative =
        trim((entry->is_map() ? entry->at("value") : *entry).text()).ends_with('%');
    if (is_relative && !energy.figures.at(static_cast<std::size_t>(EnergyUse::leak))) {
      continue;
    }
    energy.low_power.push_back(read_low_power_state(*entry, energy, is_memory));
    energy.low_power.back().is_relative = is_relative;
  }
  return energy;
}

}  // namespace spillway::inline hw
