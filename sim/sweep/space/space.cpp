#include "sim/sweep/space/space.h"

#include <random>
#include <set>

#include "models/spec/loading/document.h"

namespace spillway::sweep {
namespace {

constexpr int max_values_in_all = 5 * max_values_of_a_key;

YamlNode scalar_at(const YamlNode& place, const std::string& text) {
  return {
      .kind = YamlNode::Kind::scalar, .path = place.path, .origin = place.origin, .scalar = text};
}

// A list may hold ranges among its values.
std::vector<YamlNode> values_under(const YamlNode& node, std::string_view key) {
  std::vector<YamlNode> values;
  for (const YamlNode& item : node.items()) {
    if (!is_range(item)) {
      values.push_back(item);
      continue;
    }
    for (const std::string& text : values_of_range(item, key)) {
      values.push_back(scalar_at(item, text));
    }
    if (size_of(values) > max_values_of_a_key) {
      node.complain(fmt::format("past the limit of {} values", with_commas(max_values_of_a_key)));
    }
  }
  if (values.empty()) {
    node.complain("expected at least one value; write [null] to leave a flag out or remove a part");
  }
  return values;
}

void refuse_repeats(const Axis& axis) {
  std::set<Names> seen;
  for (const Axis::Value& value : axis.values) {
    if (!seen.insert(value.labels).second) {
      reject("{}: '{}' is there twice", value.place, join(value.labels));
    }
  }
}

Axis::Value value_named(const std::string& label, const PointFlag& flag, const YamlNode& node) {
  return {Names{label}, PointFlags{flag}, node.place()};
}

Axis axis_of_workloads(const YamlNode& names) {
  Axis axis{Names{"workload"}, Names{"workload"}};
  for (const YamlNode& name : values_under(names, "workload")) {
    axis.values.push_back(value_named(name.text(), PointFlag{"MODEL", name.text()}, name));
  }
  refuse_repeats(axis);
  return axis;
}

// A platform that is written in place goes by its name. Those that have none are numbered.
Axis axis_of_platforms(const YamlNode& platforms) {
  Axis axis{Names{"platform"}, Names{"platform"}};
  int unnamed = 0;
  for (const YamlNode& platform : values_under(platforms, "platform")) {
    const std::string text = platform.is_map() ? to_yaml_line(platform) : platform.text();
    std::string label = platform.is_map()
                            ? at_place(platform.place(), [&] { return platform_name_of(text); })
                            : text;
    if (platform.is_map() && platform.find("name") == nullptr && ++unnamed > 1) {
      label += fmt::format("-{}", unnamed);
    }
    axis.values.push_back(value_named(label, PointFlag{"--platform", text}, platform));
  }
  refuse_repeats(axis);
  return axis;
}

}  // namespace

Space::Space(const YamlNode& document, bool is_searched)
    : file_{document.file()}, is_searched_{is_searched} {
  axes_.push_back(axis_of_workloads(document.at("workloads")));
  const YamlNode* platforms = document.find("platforms");
  axes_.push_back(
      axis_of_platforms(platforms != nullptr ? *platforms : scalar_at(document, "generic")));
  const YamlNode none;
  for (const YamlNode& node :
       (document.find("set") != nullptr ? document.at("set") : none).entries()) {
    const bool is_section = node.is_map() && !contains(node.name, '.');
    const std::string key = is_section ? node.name : canonical_key(node.name, node);
    claim(key, node);
    claim_inner_keys(key, key, node);
    add_to_every_point(flags_for(key, node));
  }
  for (const YamlNode& node :
       (document.find("vary") != nullptr ? document.at("vary") : none).entries()) {
    add_axis(node, "");
  }
  for (const auto& [key, place] : places_) {
    for (const std::string& overridden : keys_overridden_by(key)) {
      if (sets(overridden)) {
        reject("{}: '{}' would override it, so give only one of them", places_.at(overridden), key);
      }
    }
  }
  for (const YamlNode& node :
       (document.find("exclude") != nullptr ? document.at("exclude") : none).items()) {
    exclusions_.push_back(read_exclusion(node));
  }
  choose_cells(document);
}

void Space::claim(const std::string& key, const YamlNode& node) {
  if (!places_.emplace(key, node.place()).second) {
    node.complain(fmt::format("'{}' is set or varied already", key));
  }
}

void Space::claim_inner_keys(const std::string& owner, const std::string& key,
                             const YamlNode& value) {
  if (value.is_map()) {
    for (const YamlNode& inner : value.children) {
      claim_inner_keys(owner, key + "." + inner.name, inner);
    }
  } else if (const std::string& first = owners_.try_emplace(key, owner).first->second;
             first != owner) {
    value.complain(fmt::format("'{}' is set or varied already, by '{}'", key, first));
  }
}

Names Space::values_of(const std::string& key) const {
  Names labels;
  for (const Axis& axis : axes_) {
    const auto title = std::find(axis.titles.begin(), axis.titles.end(), key);
    for (std::size_t value = 0; title != axis.titles.end() && value < axis.values.size(); ++value) {
      labels.push_back(axis.values[value].labels[title - axis.titles.begin()]);
    }
  }
  return labels;
}

void Space::add_to_every_point(const PointFlags& flags) {
  fixed_flags_.insert(fixed_flags_.end(), flags.begin(), flags.end());
}

void Space::add_axis(const YamlNode& node, const std::string& prefix) {
  if (node.is_map() && !is_range(node)) {
    for (const YamlNode& inner : node.children) {
      add_axis(inner, prefix + node.name + ".");
    }
    return;
  }
  Axis axis;
  for (const std::string& typed : split(node.name, ',')) {
    claim(axis.keys.emplace_back(canonical_key(prefix + std::string{trim(typed)}, node)), node);
    axis.titles.push_back(prefix + std::string{trim(typed)});
  }
  for (const YamlNode& value : values_under(node, axis.keys.front())) {
    const bool has_one_each = axis.keys.size() > 1 && value.is_list();
    if (has_one_each && value.children.size() != axis.keys.size()) {
      value.complain(
          fmt::format("expected {}, one for each key", counted(size_of(axis.keys), "value")));
    }
    Axis::Value& taken = axis.values.emplace_back(Axis::Value{.place = value.place()});
    for (std::size_t i = 0; i < axis.keys.size(); ++i) {
      const YamlNode& own = has_one_each ? value.children[i] : value;
      const PointFlags flags = flags_for(axis.keys[i], own);
      claim_inner_keys(axis.keys[i], axis.keys[i], own);
      taken.labels.push_back(typed_form(own));
      taken.flags.insert(taken.flags.end(), flags.begin(), flags.end());
    }
  }
  refuse_repeats(axis);
  axes_.push_back(std::move(axis));
  int64_t values = 0;
  for (const Axis& each : axes_) {
    values += size_of(each.values);
  }
  if (values > max_values_in_all) {
    node.complain(fmt::format("past the limit of {} values of all keys together",
                              with_commas(max_values_in_all)));
  }
}

Space::Exclusion Space::read_exclusion(const YamlNode& node) const {
  Exclusion exclusion;
  for (const YamlNode& entry : node.entries()) {
    const std::string key = contains(Names{"workload", "platform"}, entry.name)
                                ? entry.name
                                : canonical_key(entry.name, entry);
    const auto axis = std::find_if(axes_.begin(), axes_.end(),
                                   [&](const Axis& one) { return contains(one.keys, key); });
    if (axis == axes_.end()) {
      entry.complain(fmt::format("'{}' is not varied{}", key, suggestion(key, keys())));
    }
    const auto position = std::find(axis->keys.begin(), axis->keys.end(), key) - axis->keys.begin();
    std::vector<bool> matches(axis->values.size());
    for (const YamlNode& item : entry.is_null() ? std::span{&entry, 1} : entry.items()) {
      const Constraint constraint{item, key};
      bool matches_any = false;
      for (std::size_t value = 0; value < matches.size(); ++value) {
        if (constraint.holds_for(axis->values[value].labels[position])) {
          matches[value] = matches_any = true;
        }
      }
      if (!matches_any) {
        item.complain(fmt::format("'{}' matches none of its values", typed_form(item)));
      }
    }
    exclusion.emplace_back(axis - axes_.begin(), std::move(matches));
  }
  if (exclusion.empty()) {
    node.complain("expected keys with values, such as {planner: staged}");
  }
  return exclusion;
}

std::vector<int> Space::choices_in(int64_t cell) const {
  std::vector<int> choices(axes_.size());
  for (int axis = size_of(axes_) - 1; axis >= 0; --axis) {
    choices[axis] = static_cast<int>(cell % size_of(axes_[axis].values));
    cell /= size_of(axes_[axis].values);
  }
  return choices;
}

bool Space::is_excluded(int64_t cell) const {
  if (exclusions_.empty()) {
    return false;
  }
  const std::vector<int> choices = choices_in(cell);
  return std::any_of(exclusions_.begin(), exclusions_.end(), [&](const Exclusion& exclusion) {
    return std::all_of(exclusion.begin(), exclusion.end(),
                       [&](const auto& term) { return term.second[choices[term.first]]; });
  });
}

void Space::choose_cells(const YamlNode& document) {
  int64_t longest_axis = 0;
  for (const Axis& axis : axes_) {
    whole_grid_ =
        at_place(document.place(), [&] { return checked_mul(whole_grid_, size_of(axis.values)); });
    longest_axis = std::max<int64_t>(longest_axis, size_of(axis.values));
  }
  const YamlNode* sample = document.find("sample");
  if (is_searched_) {
    // Each value should be in several points, or one bad combination would pass for a bad value.
    draw_cells(std::clamp<int64_t>(10 * longest_axis, 10'000, max_points), 0, document);
  } else if (sample == nullptr) {
    if (whole_grid_ > max_points) {
      document.complain(
          fmt::format("its {} points are past the limit of {}; take a 'sample' of them, or use "
                      "spillway.search in Python",
                      with_commas(whole_grid_), with_commas(max_points)));
    }
    draw_cells(whole_grid_, std::nullopt, document);
  } else if (sample->is_map()) {
    sample->allow_only({"points", "seed"});
    const YamlNode* stated = sample->find("seed");
    const int64_t seed = stated != nullptr ? stated->integer(0, int64_t{1} << 52) : 0;
    draw_cells(sample->at("points").integer(1, max_points), seed, document);
  } else {
    draw_cells(sample->integer(1, max_points), 0, document);
  }
}

// A sample is the start of a seeded Fisher-Yates shuffle of the cells, so a larger sample contains
// a smaller one. Only the swapped cells are stored, since the grid can be huge. With no seed, the
// cells are taken in order.
void Space::draw_cells(int64_t wanted, std::optional<int64_t> seed, const YamlNode& document) {
  std::mt19937_64 random{static_cast<uint64_t>(seed.value_or(0))};
  std::map<int64_t, int64_t> swapped;
  const auto cell_at = [&swapped](int64_t place) {
    return swapped.contains(place) ? swapped[place] : place;
  };
  for (int64_t drawn = 0; drawn < whole_grid_ && size() < wanted; ++drawn) {
    if (drawn == int64_t{2} * max_points) {
      if (is_searched_ && !cells_.empty()) {
        break;
      }
      document.at("exclude").complain("too few points are left to draw the sample from");
    }
    int64_t cell = drawn;
    if (seed) {
      const int64_t place = drawn + static_cast<int64_t>(random() % (whole_grid_ - drawn));
      cell = cell_at(place);
      swapped[place] = cell_at(drawn);
    }
    if (!is_excluded(cell)) {
      cells_.push_back(cell);
    }
  }
  if (cells_.empty()) {
    document.at("exclude").complain("no point is left");
  }
  std::sort(cells_.begin(), cells_.end());
}

Names Space::keys() const {
  Names keys;
  for (const Axis& axis : axes_) {
    keys.insert(keys.end(), axis.titles.begin(), axis.titles.end());
  }
  return keys;
}

Names Space::labels_of(int point) const {
  Names labels;
  const std::vector<int> choices = choices_of(point);
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const Names& own = axes_[axis].values[choices[axis]].labels;
    labels.insert(labels.end(), own.begin(), own.end());
  }
  return labels;
}

PointFlags Space::flags_of(int point) const {
  PointFlags flags;
  const std::vector<int> choices = choices_of(point);
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const PointFlags& own = axes_[axis].values[choices[axis]].flags;
    flags.insert(flags.end(), own.begin(), own.end());
    if (axis == 1) {
      flags.insert(flags.end(), fixed_flags_.begin(), fixed_flags_.end());
    }
  }
  flags = without_keys_of_removed_parts(flags);
  if (const auto settings = left_out_.find(choices[1]); settings != left_out_.end()) {
    std::erase_if(flags, [&settings](const PointFlag& one) {
      return one.flag == "--set" && contains(settings->second, one.value);
    });
  }
  return flags;
}

std::string Space::name_of(int point) const {
  const Names all_keys = keys();
  const Names labels = labels_of(point);
  std::string name = fmt::format("{} on {}", labels[0], labels[1]);
  for (std::size_t i = 2; i < labels.size(); ++i) {
    name += fmt::format(", {}={}", all_keys[i], labels[i]);
  }
  return printable(name);
}

}  // namespace spillway::sweep
