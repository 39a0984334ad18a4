// Whole-number formulas from a platform's file, such as `bytes - 1` or `(data >> channel) & 1`.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "support/formats/yaml.h"

namespace spillway::rtl {

using Variables = std::map<std::string, int64_t>;

// The operators are C's, on 64 bits. As in Python, a comparison binds less tightly than `&` and
// `|`, so that `data & 1 == 0` means what it seems to.
class Formula {
 public:
  // The node's text may use only the names in `known`.
  Formula(const YamlNode& node, const Names& known);

  [[nodiscard]] int64_t value(const Variables& variables) const;
  [[nodiscard]] const std::set<std::string>& names() const { return names_; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  class Parser;
  struct Term {
    enum class Kind { number, name, unary, binary };

    Kind kind = Kind::number;
    std::string text;
    int64_t number = 0;
  };

  std::string place_;
  std::string text_;
  std::vector<Term> terms_;  // An operator follows its operands.
  std::set<std::string> names_;
};

}  // namespace spillway::rtl
