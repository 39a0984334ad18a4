// The questions that a sweep's file asks: what a point costs, which points are on the Pareto front,
// and which meet the requirements.
#pragma once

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

  // `row` must have the varied keys too. Returns nothing if there are no prices, or if the row has
  // no platform.
  [[nodiscard]] std::optional<double> cost_of(const Json& row) const;
  [[nodiscard]] bool is_met_by(const Json& row) const;
  // Returns an amount to minimise for each of the front's columns. A missing one is infinite.
  [[nodiscard]] std::vector<double> objectives_of(const Json& row) const;

  [[nodiscard]] bool has_prices() const { return !prices_.is_null(); }
  [[nodiscard]] const Names& front_columns() const { return front_columns_; }
  [[nodiscard]] const std::vector<Constraint>& requirements() const { return requirements_; }

 private:
  YamlNode document_;
  YamlNode prices_;
  Names front_columns_;
  std::vector<bool> is_maximised_;
  std::vector<Constraint> requirements_;
};

// Returns the positions of the points that no other dominates, in sorted order.
std::vector<int> pareto_front(const std::vector<std::vector<double>>& objectives);

}  // namespace spillway::sweep
