// The questions that a sweep's file asks: what a point costs, what its formulas give, which points
// are on the Pareto front, and which meet the requirements.
#pragma once

#include "sim/sweep/space/formulas.h"
#include "sim/sweep/space/preflight.h"
#include "support/formats/json.h"

namespace spillway::sweep {

// The column that says how fast a point is, for the objective that a whole sweep or suite has.
std::string speed_column(const YamlNode& document);

class Goals {
 public:
  explicit Goals(const YamlNode& document);
  // Rejects a name that no point has.
  void check_names(const Space& space, const Preflight& preflight) const;

  // These columns are not saved with a point: its cost, and those that are derived by formula.
  [[nodiscard]] Names own_columns() const;
  // `row` must have the varied keys too.
  void add_own_columns(Json& row) const;

  // Returns how far the row is from each requirement, as a share of its limit. That is 0 if it is
  // met, and infinite if there is no telling.
  [[nodiscard]] std::vector<double> shortfalls_of(const Json& row) const;
  // Returns an amount to minimise for each of the front's columns. A missing one is infinite.
  [[nodiscard]] std::vector<double> objectives_of(const Json& row) const;

  [[nodiscard]] bool has_prices() const { return !prices_.is_null(); }
  [[nodiscard]] const Names& front_columns() const { return front_columns_; }
  [[nodiscard]] const std::vector<Constraint>& requirements() const { return requirements_; }
  [[nodiscard]] bool is_maximised(int front_column) const { return is_maximised_[front_column]; }
  [[nodiscard]] const YamlNode& document() const { return document_; }

 private:
  // Returns nothing if there are no prices, or if the row has no platform.
  [[nodiscard]] std::optional<double> cost_of(const Json& row) const;
  [[nodiscard]] Constraint requirement_in(const YamlNode& entry) const;

  YamlNode document_;
  YamlNode prices_;
  Formulas formulas_;
  Names front_columns_;
  std::vector<bool> is_maximised_;
  std::vector<Constraint> requirements_;
};

// Returns the positions of the points that no other dominates, in sorted order.
std::vector<int> pareto_front(const std::vector<std::vector<double>>& objectives);

}  // namespace spillway::sweep
