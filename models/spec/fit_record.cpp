#include "models/spec/fit_record.h"

namespace spillway::inline hw {
namespace {

constexpr std::array<std::pair<std::string_view, Names Conditions::*>, 6> condition_lists{{
    {"planners", &Conditions::planners},
    {"types", &Conditions::types},
    {"paths", &Conditions::paths},
    {"clocks", &Conditions::clocks},
    {"parts", &Conditions::parts},
    {"operators", &Conditions::operators},
}};

YamlNode scalar_node(std::string_view name, std::string text) {
  return {.kind = YamlNode::Kind::scalar, .name = std::string{name}, .scalar = std::move(text)};
}

std::string canonical_text(const YamlNode& node) {
  Names entries;
  for (const YamlNode& child : node.children) {
    if (!child.is_null()) {
      entries.push_back(fmt::format("{}={}", child.name, canonical_text(child)));
    }
  }
  if (node.is_map()) {
    std::sort(entries.begin(), entries.end());
  }
  return fmt::format("{}({})", replace_all(to_lower(node.scalar), " ", ""), join(entries));
}

}  // namespace

void Conditions::add(const Conditions& other) {
  min_macs = planners.empty() ? other.min_macs : std::min(min_macs, other.min_macs);
  max_macs = std::max(max_macs, other.max_macs);
  for (const auto& [name, list] : condition_lists) {
    Names& own = this->*list;
    own.insert(own.end(), (other.*list).begin(), (other.*list).end());
    std::sort(own.begin(), own.end());
    own.erase(std::unique(own.begin(), own.end()), own.end());
  }
}

Calibrated read_calibrated(const YamlNode& node) {
  Names keys{"measurements",       "median_error",      "worst_error", "likely_error",
             "power_measurements", "worst_power_error", "fewest_macs", "most_macs"};
  for (const auto& [name, list] : condition_lists) {
    keys.emplace_back(name);
  }
  node.allow_only(keys);
  constexpr int64_t largest = int64_t{1} << 62;
  const auto percentage = [&node](std::string_view key) {
    return node.at(key).parsed(parse_percentage);
  };
  Calibrated calibrated{
      .name = node.name,
      .measurements = node.at("measurements").integer(1),
      .median_error = percentage("median_error"),
      .worst_error = percentage("worst_error"),
      .likely_error =
          percentage(node.find("likely_error") != nullptr ? "likely_error" : "worst_error"),
      .conditions = Conditions{.min_macs = node.at("fewest_macs").integer(0, largest),
                               .max_macs = node.at("most_macs").integer(0, largest)}};
  if (const YamlNode* count = node.find("power_measurements")) {
    calibrated.power_measurements = count->integer(0);
    calibrated.worst_power_error = percentage("worst_power_error");
  }
  for (const auto& [name, list] : condition_lists) {
    calibrated.conditions.*list = node.at(name).texts();
  }
  return calibrated;
}

YamlNode as_node(const Calibrated& calibrated) {
  const Conditions& conditions = calibrated.conditions;
  YamlNode node{.kind = YamlNode::Kind::map, .name = calibrated.name};
  const auto add_count = [&node](std::string_view key, int64_t count) {
    node.children.push_back(scalar_node(key, std::to_string(count)));
  };
  const auto add_error = [&node](std::string_view key, double error) {
    node.children.push_back(scalar_node(key, fmt::format("{:.1f}%", 100 * error)));
  };
  add_count("measurements", calibrated.measurements);
  add_error("median_error", calibrated.median_error);
  add_error("worst_error", calibrated.worst_error);
  add_error("likely_error", calibrated.likely_error);
  if (calibrated.power_measurements > 0) {
    add_count("power_measurements", calibrated.power_measurements);
    add_error("worst_power_error", calibrated.worst_power_error);
  }
  add_count("fewest_macs", conditions.min_macs);
  add_count("most_macs", conditions.max_macs);
  for (const auto& [name, list] : condition_lists) {
    node.children.push_back({.kind = YamlNode::Kind::list, .name = std::string{name}});
    for (const std::string& item : conditions.*list) {
      node.children.back().children.push_back(scalar_node("", item));
    }
  }
  return node;
}

std::string digest_of(const YamlNode& part) {
  YamlNode timing = part;
  for (const std::string_view key : {"part",
                                     "base",
                                     "grows",
                                     "clock",
                                     "max_clock",
                                     "energy",
                                     "area",
                                     "gates",
                                     "on_chip",
                                     "rtl",
                                     "holds",
                                     "uncached_base",
                                     "registers",
                                     "interrupt",
                                     "not_modelled",
                                     "arena",
                                     "release",
                                     "arena_error",
                                     "code",
                                     "stack",
                                     "copies_weights",
                                     "prefers_external_ram",
                                     "pointer_bits",
                                     "architecture",
                                     "fpu",
                                     "priority_bits",
                                     "cycle_table",
                                     "accelerator",
                                     "preemption",
                                     "keeps_arenas_apart",
                                     "overlaps_operators"}) {
    timing.erase(key);
  }
  // A cache's size affects its timing, but a memory's size does not. Only caches have no `kind`.
  if (part.find("kind") != nullptr) {
    timing.erase("size");
  }
  // The hash is 32-bit FNV-1a. Fitted platform files store it, so it must not change.
  std::uint32_t hash = 2166136261;
  for (const char letter : canonical_text(timing)) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619;
  }
  return fmt::format("{:06x}", hash >> 8);
}

}  // namespace spillway::inline hw
