// The columns that a sweep's file derives by formula, under `derive`. muParser reads the formulas.
#pragma once

#include <map>
#include <memory>

#include "sim/sweep/space/preflight.h"
#include "support/formats/json.h"

namespace spillway::sweep {

class Formulas {
 public:
  // Rejects a formula that cannot be read, or that depends on itself.
  explicit Formulas(const YamlNode& document);
  // Rejects a name that is taken, and a formula that uses anything but numbers which points have.
  // `others` are the columns that are not results.
  void check_names(const Space& space, const Preflight& preflight, const Names& others) const;

  [[nodiscard]] const Names& names() const { return names_; }  // These are in the file's order.
  // `row` must have the varied keys too. A column is left out if the row lacks one that it needs,
  // or if its value is not finite.
  void add_columns(Json& row) const;

 private:
  struct Formula;

  void put_in_order(const std::vector<std::shared_ptr<Formula>>& formulas, int index, Names path);

  Names names_;
  std::vector<std::shared_ptr<Formula>> in_order_;  // Each follows those that it uses.
  Json settings_ = Json::object();                  // These are the plain values under `set`.
};

}  // namespace spillway::sweep
