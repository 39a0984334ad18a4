// The tree that a YAML file is read into, with typed access, merging, and loading of `extends`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/embedded.h"
#include "support/files/inputs.h"
#include "support/text.h"
#include "support/units.h"

namespace spillway {

// A YAML value that knows where it was written, so that errors stay precise after files are merged.
struct YamlNode {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  std::string name;    // This is the node's key, if the node is in a map.
  std::string path;    // An example is memories.psram.clock.
  std::string origin;  // An example is board.yaml:12.
  std::string scalar;
  std::vector<YamlNode> children;
  // A blank node is null only because nothing follows its key, as when its value is commented out.
  bool is_blank = false;

  [[nodiscard]] bool is_null() const { return kind == Kind::null; }
  [[nodiscard]] bool is_list() const { return kind == Kind::list; }
  [[nodiscard]] bool is_map() const { return kind == Kind::map; }

  [[nodiscard]] std::string place() const;
  [[nodiscard]] std::string file() const { return origin.substr(0, origin.rfind(':')); }
  [[noreturn]] void complain(std::string_view cause) const;

  // These functions are for maps. A null value counts as an absent key, and a null node as an empty
  // map.
  [[nodiscard]] const std::vector<YamlNode>& entries() const;
  [[nodiscard]] const YamlNode* find(std::string_view key) const;
  [[nodiscard]] const YamlNode& at(std::string_view key) const;
  // Returns the entries of an optional map under `key`, without the null ones.
  [[nodiscard]] std::vector<YamlNode> section(std::string_view key) const;
  void allow_only(const Names& keys) const;
  void erase(std::string_view key);
  // These two work at every depth. A value that is commented out would otherwise pass for null.
  void erase_blanks();
  void refuse_blanks() const;
  // Maps merge key by key. A blank in `overlay` changes nothing, and anything else replaces what
  // was there.
  void merge(const YamlNode& overlay);

  // A lone value counts as a list of one.
  [[nodiscard]] std::span<const YamlNode> items() const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] Names texts() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] int choice(const Names& known) const;
  // Returns the name as `known` spells it. If `known` is empty, any name is accepted.
  [[nodiscard]] std::string name_among(const Names& known) const {
    return known.empty() ? text() : known[choice(known)];
  }
  [[nodiscard]] int64_t integer(int64_t min, int64_t max = 1'000'000'000) const;

  // Applies `parser` to the text, and puts this node's place in front of any error.
  template <class Parser>
  [[nodiscard]] auto parsed(Parser parser) const {
    const std::string& value = text();
    return at_place(place(), [&] { return parser(value); });
  }
};

// `source` names the text in errors.
YamlNode parse_yaml(std::string_view text, const std::string& source);

// Returns text that `parse_yaml` reads back. Lists and the innermost maps take one line each.
std::string to_yaml(const YamlNode& node);

std::string to_yaml_line(const YamlNode& node);  // The result is one line, with no line end.

// Reads `a.b.c=value` as the map {a: {b: {c: value}}}. `flag` names the source in errors.
YamlNode parse_assignment(const std::string& assignment, const std::string& flag);

// Reads a built-in document or a file, and the chain of documents that it `extends`. The base comes
// first. Each document's `version` must be `version`, and both keys are removed from the result.
// `what` names the kind of document in errors.
std::vector<YamlNode> load_yaml_layers(const std::string& name_or_path,
                                       std::span<const EmbeddedFile> built_ins,
                                       std::string_view what, int version, const InputFiles& files);

}  // namespace spillway
