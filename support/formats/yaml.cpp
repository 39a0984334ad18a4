#include "support/formats/yaml.h"

namespace spillway {

std::string YamlNode::place() const {
  return path.empty() ? origin : fmt::format("{}: {}", origin, path);
}

void YamlNode::complain(std::string_view cause) const {
  reject("{}: {}", place(), cause);
}

const std::vector<YamlNode>& YamlNode::entries() const {
  if (!is_map() && !is_null()) {
    complain(is_list() ? "expected keys with values, found a list"
                       : fmt::format("expected keys with values, found '{:.60}'", scalar));
  }
  return children;
}

const YamlNode* YamlNode::find(std::string_view key) const {
  const int index = index_named(entries(), key);
  return index < 0 || children[index].is_null() ? nullptr : &children[index];
}

const YamlNode& YamlNode::at(std::string_view key) const {
  const YamlNode* child = find(key);
  if (child == nullptr) {
    complain(fmt::format("'{}' needs a value", key));
  }
  return *child;
}

std::vector<YamlNode> YamlNode::section(std::string_view key) const {
  const YamlNode* map = find(key);
  std::vector<YamlNode> result = map == nullptr ? std::vector<YamlNode>{} : map->entries();
  std::erase_if(result, [](const YamlNode& entry) { return entry.is_null(); });
  return result;
}

void YamlNode::allow_only(const Names& keys) const {
  for (const YamlNode& entry : entries()) {
    if (!contains(keys, entry.name)) {
      entry.complain(fmt::format("unknown key '{}'{}", entry.name, suggestion(entry.name, keys)));
    }
  }
}

void YamlNode::erase(std::string_view key) {
  std::erase_if(children, [key](const YamlNode& child) { return child.name == key; });
}

void YamlNode::erase_blanks() {
  if (is_map()) {
    std::erase_if(children, [](const YamlNode& child) { return child.is_blank; });
  }
  for (YamlNode& child : children) {
    child.erase_blanks();
  }
}

void YamlNode::refuse_blanks() const {
  if (is_blank) {
    complain("the value is empty; give one, or write null to leave it out");
  }
  for (const YamlNode& child : children) {
    child.refuse_blanks();
  }
}

void YamlNode::merge(const YamlNode& overlay) {
  if (overlay.is_blank) {
    return;
  }
  if (!is_map() || !overlay.is_map()) {
    *this = overlay;
    return;
  }
  origin = overlay.origin;
  path = overlay.path;
  for (const YamlNode& entry : overlay.children) {
    if (const int index = index_named(children, entry.name); index >= 0) {
      children[index].merge(entry);
    } else {
      children.push_back(entry);
    }
  }
}

std::span<const YamlNode> YamlNode::items() const {
  if (is_list() || is_null()) {
    return children;
  }
  return {this, 1};
}

const std::string& YamlNode::text() const {
  if (kind != Kind::scalar) {
    complain("expected a single value");
  }
  return scalar;
}

Names YamlNode::texts() const {
  Names result;
  for (const YamlNode& item : items()) {
    result.push_back(item.text());
  }
  return result;
}

bool YamlNode::flag() const {
  return choice({"false", "true", "no", "yes", "off", "on"}) % 2 == 1;
}

int YamlNode::choice(const Names& known) const {
  return parsed([&known](const std::string& typed) { return choose(typed, known, "value"); });
}

int64_t YamlNode::integer(int64_t min, int64_t max) const {
  const int64_t value = parsed(parse_integer);
  if (value < min || value > max) {
    complain(fmt::format("{} is not between {} and {}", value, min, with_commas(max)));
  }
  return value;
}

}  // namespace spillway
