#include "sim/sweep/results/goals.h"

#include <cmath>
#include <numeric>

#include "sim/sweep/results/row.h"

namespace spillway::sweep {
namespace {

std::optional<double> amount_under(const Json& row, const std::string& column) {
  const auto found = row.find(column);
  return found != row.end() && found->is_string() ? amount_in(found->get<std::string>(), column)
                                                  : number_in(row, column);
}

double shortfall_of(const Constraint& requirement, const Json& row) {
  constexpr double least = 1e-9;  // A value that equals a strict limit still misses it.
  const Json cell = row.value(requirement.key(), Json{});
  if (cell.is_number()
          ? requirement.holds_for(cell.get<double>())
          : !cell.is_null() && requirement.holds_for(cell.is_string() ? cell.get<std::string>()
                                                                      : json_line(cell))) {
    return 0;
  }
  const std::optional<double> amount = amount_under(row, requirement.key());
  const std::optional<double>& limit = requirement.amount();
  return amount && limit
             ? std::max(least, std::abs(*amount - *limit) / (*limit == 0 ? 1 : std::abs(*limit)))
             : INFINITY;
}

// A part that a point lacks costs nothing.
double kib_of(const Json& row, const std::string& name) {
  const std::string column =
      name == "imports"
          ? "platform.import_pool_bytes"
          : fmt::format("platform.{}.{}.size_bytes",
                        contains(platform_pool_names(), name) ? "pools" : "memories", name);
  return number_in(row, column).value_or(0) / 1024;
}

double price_of_value(const YamlNode& prices, const std::string& label) {
  for (const YamlNode& price : prices.entries()) {
    if (Constraint{{.kind = YamlNode::Kind::scalar,
                    .path = price.path,
                    .origin = price.origin,
                    .scalar = price.name},
                   prices.name}
            .holds_for(label)) {
      return price.parsed(parse_number);
    }
  }
  prices.complain(fmt::format("'{}' has no price", label));
}

void check_prices(const YamlNode& prices, const Space& space, const Preflight& preflight) {
  prices.allow_only({"base", "per_kib", "per_mac", "per_value"});
  Names sized = platform_pool_names();
  sized.insert(sized.end(), preflight.memories.begin(), preflight.memories.end());
  if (preflight.parts.contains("imports")) {
    sized.emplace_back("imports");
  }
  for (const YamlNode& price : prices.entries()) {
    if (price.name == "base" || price.name == "per_mac") {
      static_cast<void>(price.parsed(parse_number));
    } else {
      price.allow_only(price.name == "per_kib" ? sized : space.keys());
    }
  }
  for (const YamlNode& price : prices.section("per_kib")) {
    static_cast<void>(price.parsed(parse_number));
  }
  for (const YamlNode& values : prices.section("per_value")) {
    for (const std::string& label : space.values_of(values.name)) {
      price_of_value(values, label);
    }
  }
}

}  // namespace

std::string speed_column(const YamlNode& document) {
  const YamlNode* settings = document.find("set");
  const YamlNode* objective = settings != nullptr ? settings->find("objective") : nullptr;
  return objective != nullptr && objective->scalar == "throughput" ? "sim.frames_per_s"
                                                                   : "sim.latency_s";
}

Goals::Goals(const YamlNode& document)
    : document_{document},
      prices_{document.find("cost") != nullptr ? document.at("cost") : YamlNode{}},
      formulas_{document} {
  const YamlNode* chosen = document.find("pareto");
  for (const std::string& typed :
       chosen != nullptr
           ? chosen->texts()
           : Names{contains(own_columns(), "cost") ? "cost" : "platform.pools.fast.size_bytes",
                   speed_column(document)}) {
    const bool has_sense = typed.starts_with("max ") || typed.starts_with("min ");
    front_columns_.emplace_back(trim(std::string_view{typed}.substr(has_sense ? 4 : 0)));
    is_maximised_.push_back(has_sense ? typed.starts_with("max") : !is_a_cost(typed));
  }
  if (front_columns_.empty()) {
    chosen->complain("expected at least one column");
  }
  for (const YamlNode& entry : document.section("require")) {
    requirements_.push_back(requirement_in(entry));
  }
}

// Only the front can say that more of a derived column is better.
Constraint Goals::requirement_in(const YamlNode& entry) const {
  const auto position = std::ranges::find(front_columns_, entry.name) - front_columns_.begin();
  const bool is_a_gain = contains(formulas_.names(), entry.name)
                             ? position < std::ssize(front_columns_) && is_maximised_[position]
                             : !is_a_cost(entry.name);
  return Constraint{entry, entry.name, is_a_gain ? ">=" : "<="};
}

Names Goals::own_columns() const {
  Names columns = formulas_.names();
  if (has_prices()) {
    columns.insert(columns.begin(), "cost");
  }
  return columns;
}

void Goals::add_own_columns(Json& row) const {
  if (const std::optional<double> cost = cost_of(row)) {
    row["cost"] = *cost;
  }
  formulas_.add_columns(row);
}

void Goals::check_names(const Space& space, const Preflight& preflight) const {
  Names others = space.keys();
  if (has_prices()) {
    others.emplace_back("cost");
  }
  formulas_.check_names(space, preflight, others);
  others.insert(others.end(), formulas_.names().begin(), formulas_.names().end());
  for (const std::string& column : document_.find("pareto") != nullptr ? front_columns_ : Names{}) {
    check_column(column, document_.at("pareto"), preflight, others);
  }
  for (const YamlNode& entry : document_.section("require")) {
    check_column(entry.name, entry, preflight, others);
    const Constraint constraint = requirement_in(entry);
    const Names labels = space.values_of(entry.name);
    if (!labels.empty() &&
        std::none_of(labels.begin(), labels.end(),
                     [&](const std::string& label) { return constraint.holds_for(label); })) {
      entry.complain(fmt::format("none of its values is {}",
                                 constraint.description().substr(entry.name.size() + 1)));
    }
  }
  check_prices(prices_, space, preflight);
}

std::optional<double> Goals::cost_of(const Json& row) const {
  const std::optional<double> mac_units = number_in(row, "platform.mac_units");
  if (!has_prices() || !mac_units) {
    return std::nullopt;
  }
  const auto price = [this](std::string_view key) {
    return prices_.find(key) != nullptr ? prices_.at(key).parsed(parse_number) : 0;
  };
  double cost = price("base") + price("per_mac") * *mac_units;
  for (const YamlNode& part : prices_.section("per_kib")) {
    cost += part.parsed(parse_number) * kib_of(row, part.name);
  }
  for (const YamlNode& values : prices_.section("per_value")) {
    cost += price_of_value(values, row[values.name].get<std::string>());
  }
  // Sums that differ only by rounding must tie.
  return with_digits(cost, 12);
}

std::vector<double> Goals::shortfalls_of(const Json& row) const {
  std::vector<double> shortfalls;
  shortfalls.reserve(requirements_.size());
  for (const Constraint& requirement : requirements_) {
    shortfalls.push_back(shortfall_of(requirement, row));
  }
  return shortfalls;
}

std::vector<double> Goals::objectives_of(const Json& row) const {
  std::vector<double> objectives;
  for (std::size_t i = 0; i < front_columns_.size(); ++i) {
    const std::optional<double> amount = amount_under(row, front_columns_[i]);
    objectives.push_back(!amount ? INFINITY : is_maximised_[i] ? -*amount : *amount);
  }
  return objectives;
}

// In lexicographic order, a point can be dominated only by an earlier one. So each is compared with
// the front so far.
std::vector<int> pareto_front(const std::vector<std::vector<double>>& objectives) {
  std::vector<int> order(objectives.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return objectives[a] < objectives[b]; });
  std::vector<int> front;
  for (const int candidate : order) {
    const std::vector<double>& own = objectives[candidate];
    const bool ties_with_last = !front.empty() && objectives[front.back()] == own;
    if (ties_with_last || std::none_of(front.rbegin(), front.rend(), [&](int other) {
          return std::equal(own.begin(), own.end(), objectives[other].begin(),
                            std::greater_equal<>{});
        })) {
      front.push_back(candidate);
    }
  }
  return front;
}

}  // namespace spillway::sweep
