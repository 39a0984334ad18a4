#include "sim/sweep/space/formulas.h"

#include <cctype>
#include <cmath>

#include <muParser.h>
#include <re2/re2.h>

#include "sim/sweep/results/row.h"

namespace spillway::sweep {
namespace {

constexpr std::string_view name_characters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";

// A hyphen would be read as a minus, so a formula has an underscore for it and for any other sign.
std::string spelt_in_formulas(std::string name) {
  std::ranges::replace_if(
      name, [](char letter) { return !contains(name_characters, letter); }, '_');
  return name;
}

// Lets muParser read an amount with its unit, such as 0.5 mW. It leaves a plain number to muParser.
int read_amount_in_formula(const char* text, int* position, double* value) {
  static const RE2 pattern{R"(^((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) *([\pL%]+(?:2|/s\b)?)?)"};
  std::string number;
  std::string unit;
  re2::StringPiece rest{text};
  if (!RE2::Consume(&rest, pattern, &number, &unit) || unit.empty()) {
    return 0;
  }
  // A lone m would be read as mebibytes, though it may be meant as a thousandth.
  const std::optional<double> amount =
      unit == "m" ? std::nullopt : amount_in(number + " " + unit, "");
  if (!amount) {
    throw mu::ParserError{fmt::format("'{}' is not a unit", unit)};
  }
  *position += static_cast<int>(rest.data() - text);
  *value = *amount;
  return 1;
}

void prepare_parser(mu::Parser& parser, const std::string& text) {
  parser.DefineNameChars(std::string{name_characters}.c_str());
  parser.AddValIdent(read_amount_in_formula);
  parser.EnableOptimizer(false);
  parser.DefineFun(
      "ceil", +[](double value) { return std::ceil(value); });
  parser.DefineFun(
      "floor", +[](double value) { return std::floor(value); });
  parser.DefineFun(
      "default", +[](double value, double other) { return std::isnan(value) ? other : value; });
  parser.SetExpr(text);
}

Names variables_in(const std::string& text) {
  mu::Parser parser;
  prepare_parser(parser, text);
  Names names;
  for (const auto& [name, address] : parser.GetUsedVar()) {
    names.push_back(name);
  }
  return names;
}

// muParser would only say that the bracket is unexpected.
void check_functions(const std::string& text, const mu::Parser& parser, const YamlNode& place) {
  Names known;
  for (const auto& [name, function] : parser.GetFunDef()) {
    known.push_back(name);
  }
  re2::StringPiece rest{text};
  for (std::string name; RE2::FindAndConsume(&rest, R"(([A-Za-z_][\w.]*)\()", &name);) {
    if (!contains(known, name)) {
      place.complain(fmt::format("there is no function '{}'{}", name, suggestion(name, known)));
    }
  }
}

// A switch counts as 1 or 0.
std::optional<double> amount_of_label(const std::string& label, const std::string& key) {
  if (contains(Names{"true", "yes", "on"}, to_lower(label))) {
    return 1;
  }
  return contains(Names{"false", "no", "off"}, to_lower(label)) ? 0 : amount_in(label, key);
}

std::optional<double> amount_of_variable(const Json& cells, const std::string& variable) {
  auto cell = cells.find(variable);
  for (auto other = cells.begin(); cell == cells.end() && other != cells.end(); ++other) {
    if (other.key().size() == variable.size() && spelt_in_formulas(other.key()) == variable) {
      cell = other;
    }
  }
  if (cell == cells.end() || cell->is_null()) {
    return std::nullopt;
  }
  return cell->is_string()    ? amount_of_label(cell->get<std::string>(), cell.key())
         : cell->is_boolean() ? (cell->get<bool>() ? 1 : 0)
                              : cell->get<double>();
}

// `labels` are the values that the key takes, and there are none for a result.
void check_is_numeric(const std::string& column, const Names& labels, const YamlNode& place) {
  if (is_text_column(column)) {
    place.complain(fmt::format("'{}' is text, and a formula needs numbers", column));
  }
  for (const std::string& label : labels) {
    if (label != "null" && !amount_of_label(label, column)) {
      place.complain(fmt::format("'{}' can be '{}', and a formula needs numbers", column, label));
    }
  }
}

}  // namespace

// The parser holds the addresses of the variables, so a formula must not move.
struct Formulas::Formula {
  YamlNode node;
  mu::Parser parser;
  std::map<std::string, double> variables;
  Names needed;  // The formula has no value without these. It gives a `default` for the others.

  explicit Formula(YamlNode entry) : node{std::move(entry)} {
    const std::string& text = node.text();
    if (!RE2::FullMatch(node.name, "[A-Za-z][A-Za-z0-9_]*")) {
      node.complain("a column's name is a letter, and then letters, digits and underscores");
    }
    if (RE2::PartialMatch(text, "(^|[^<>=!])=([^=]|$)")) {
      node.complain("a formula cannot assign; write == to compare");
    }
    if (text.find("**") != std::string::npos) {
      node.complain("write ^ for a power");
    }
    try {
      read(text);
    } catch (const mu::ParserError& error) {
      node.complain(fmt::format("cannot read '{}': {}", text, error.GetMsg()));
    }
  }

  void read(const std::string& text) {
    prepare_parser(parser, text);
    if (parser.GetFunDef().contains(node.name)) {
      node.complain(fmt::format("'{}' is a function; give the column another name", node.name));
    }
    check_functions(text, parser, node);
    for (const std::string& name : variables_in(text)) {
      parser.DefineVar(name, &variables[name]);
    }
    static_cast<void>(parser.Eval());
    if (parser.GetNumResults() != 1) {
      node.complain("expected one formula; a comma may only separate a function's arguments");
    }
    std::string without_defaults = text;
    RE2::GlobalReplace(&without_defaults, R"(\bdefault\(\s*[A-Za-z_][\w.]*\s*,)", "max(0,");
    if (RE2::PartialMatch(without_defaults, R"(\bdefault\()")) {
      node.complain("'default' takes a column's name, and then the value for a point without it");
    }
    needed = variables_in(without_defaults);
  }
};

Formulas::Formulas(const YamlNode& document) {
  std::vector<std::shared_ptr<Formula>> formulas;
  for (const YamlNode& entry : document.section("derive")) {
    formulas.push_back(std::make_shared<Formula>(entry));
    names_.push_back(entry.name);
  }
  for (int index = 0; index < size_of(formulas); ++index) {
    put_in_order(formulas, index, {});
  }
  for (const YamlNode& entry : document.section("set")) {
    if (entry.kind == YamlNode::Kind::scalar) {
      settings_[entry.name] = entry.scalar;
    }
  }
}

// `path` names the formulas that are waiting for this one.
void Formulas::put_in_order(const std::vector<std::shared_ptr<Formula>>& formulas, int index,
                            Names path) {
  const std::shared_ptr<Formula>& formula = formulas[index];
  if (contains(in_order_, formula)) {
    return;
  }
  const bool is_circular = contains(path, names_[index]);
  path.push_back(names_[index]);
  if (is_circular) {
    formula->node.complain("it depends on itself: " + join(path, " uses "));
  }
  for (int other = 0; other < size_of(formulas); ++other) {
    if (formula->variables.contains(names_[other])) {
      put_in_order(formulas, other, path);
    }
  }
  in_order_.push_back(formula);
}

void Formulas::check_names(const Space& space, const Preflight& preflight,
                           const Names& others) const {
  Names columns = result_columns(preflight);
  columns.insert(columns.end(), others.begin(), others.end());
  for (const auto& setting : settings_.items()) {
    columns.push_back(setting.key());
  }
  Names known;
  std::ranges::transform(columns, std::back_inserter(known), spelt_in_formulas);
  known.insert(known.end(), names_.begin(), names_.end());
  for (const std::shared_ptr<Formula>& formula : in_order_) {
    const YamlNode& node = formula->node;
    if (std::ranges::count(known, node.name) > 1 || contains(Names{"pareto", "meets"}, node.name)) {
      node.complain(fmt::format("there is a column or key '{}' already", node.name));
    }
    for (const auto& [name, value] : formula->variables) {
      const auto position = std::ranges::find(known, name) - known.begin();
      if (position == std::ssize(known)) {
        const bool has_hyphen = RE2::PartialMatch(
            node.text(), RE2::QuoteMeta(name) + "-[a-z]|[a-z]-" + RE2::QuoteMeta(name));
        node.complain(
            fmt::format("there is no column '{}'{}", name,
                        has_hyphen ? "; write _ for a hyphen in a name" : suggestion(name, known)));
      }
      if (position < std::ssize(columns)) {
        const std::string& column = columns[position];
        check_is_numeric(column,
                         settings_.contains(column) ? Names{settings_[column].get<std::string>()}
                                                    : space.values_of(column),
                         node);
      }
    }
  }
}

void Formulas::add_columns(Json& row) const {
  for (const std::shared_ptr<Formula>& formula : in_order_) {
    bool has_all = true;
    for (auto& [name, value] : formula->variables) {
      const std::optional<double> amount = amount_of_variable(row, name);
      value = amount ? *amount : amount_of_variable(settings_, name).value_or(NAN);
      has_all = has_all && !(std::isnan(value) && contains(formula->needed, name));
    }
    if (const double value = formula->parser.Eval(); has_all && std::isfinite(value)) {
      // Values that differ only by rounding must tie.
      row[formula->node.name] = with_digits(value, 12);
    }
  }
}

}  // namespace spillway::sweep
