#include "sim/sweep/varied_amounts.h"

namespace spillway::sweep {
namespace {

struct AmountKind {
  std::string_view unit;
  double (*read)(std::string_view);
};

// A text can be of several kinds, as 80M and 4096 are, so the key decides which are tried first.
std::vector<AmountKind> amount_kinds_for(std::string_view key) {
  const AmountKind size{
      "bytes", [](std::string_view text) { return static_cast<double>(parse_size(text).count); }};
  const AmountKind clock{"hz", [](std::string_view text) { return parse_frequency(text).hertz; }};
  if (key.ends_with("clock")) {
    return {clock};
  }
  if (key.ends_with("size") || key.ends_with("buffer") || key == "memory" || key == "flash") {
    return {size};
  }
  return {
      {"", parse_number},
      {"", parse_percentage},
      size,
      clock,
      {"hz", parse_rate},
      {"bytes_per_s", [](std::string_view text) { return parse_bandwidth(text).bytes_per_second; }},
      {"s", parse_seconds},
      {"j", parse_joules},
      {"w", parse_watts},
      {"v", parse_volts}};
}

std::optional<Json> amounts_of_kind(const Names& labels, const AmountKind& kind) {
  Json amounts = Json::array();
  try {
    for (const std::string& label : labels) {
      amounts.push_back(label == "null" ? Json{} : Json(kind.read(label)));
    }
  } catch (const InputError&) {
    return std::nullopt;
  }
  return amounts;
}

Json varied_key_json(const Axis& axis, std::size_t key) {
  Names labels;
  for (const Axis::Value& value : axis.values) {
    labels.push_back(value.labels[key]);
  }
  Json entry{{"name", axis.titles[key]}, {"labels", labels}};
  if (axis.keys[key] == "workload" || axis.keys[key] == "platform") {
    return entry;
  }
  for (const AmountKind& kind : amount_kinds_for(axis.keys[key])) {
    if (std::optional<Json> amounts = amounts_of_kind(labels, kind)) {
      entry["amounts"] = *std::move(amounts);
      entry["unit"] = kind.unit;
      break;
    }
  }
  return entry;
}

}  // namespace

Json varied_keys_json(const Space& space) {
  Json axes = Json::array();
  for (const Axis& axis : space.axes()) {
    Json keys = Json::array();
    for (std::size_t key = 0; key < axis.keys.size(); ++key) {
      keys.push_back(varied_key_json(axis, key));
    }
    axes.push_back(std::move(keys));
  }
  return axes;
}

}  // namespace spillway::sweep
