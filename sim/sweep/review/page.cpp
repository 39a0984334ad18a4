#include "sim/sweep/review/page.h"

#include <random>

#include "sim/report/html.h"
#include "sim/sweep/results/doubts.h"
#include "sim/sweep/results/row.h"
#include "sim/sweep/review/reasons.h"
#include "support/files/files.h"

namespace spillway::sweep {
namespace {

// These two keep a page to about 15 MB, which a browser opens in a few seconds.
constexpr int max_rows_of_page = 10'000;
constexpr int max_details_of_page = 60'000;  // This counts the layers and figures of all points.

// Returns the points in the order in which they get room on the page: those that the answers name,
// those of the fronts, and then the rest in a seeded shuffle, so that they are a fair sample.
std::vector<int> points_by_interest(const SweepTable& table, std::vector<int> named) {
  for (const SweepAnswer& answer : table.answers()) {
    named.insert(named.end(), answer.front.begin(), answer.front.end());
  }
  std::vector<int> all(table.space().size());
  std::mt19937_64 random{0};
  for (int point = 0; point < size_of(all); ++point) {
    all[point] = point;
    std::swap(all[point], all[random() % (point + 1)]);
  }
  named.insert(named.end(), all.begin(), all.end());
  std::vector<bool> is_taken(all.size());
  std::vector<int> points;
  for (const int point : named) {
    if (!is_taken[point] && size_of(points) < max_rows_of_page) {
      is_taken[point] = true;
      points.push_back(point);
    }
  }
  return points;
}

// The same names and sources recur at every point, so the page lists each text once.
class TextList {
 public:
  int number_of(const std::string& text) {
    const auto [entry, is_new] = numbers_.try_emplace(text, size_of(texts_));
    if (is_new) {
      texts_.push_back(text);
    }
    return entry->second;
  }

  // Replaces each text in a list, and in the lists within it, by its number.
  void number_texts(Json& list) {
    for (Json& item : list) {
      if (item.is_string()) {
        item = number_of(item.get<std::string>());
      } else if (item.is_array()) {
        number_texts(item);
      }
    }
  }

  [[nodiscard]] const Names& texts() const { return texts_; }

 private:
  std::map<std::string, int> numbers_;
  Names texts_;
};

Json page_details(const SweepTable& table, const std::vector<int>& points) {
  TextList texts;
  Json by_point = Json::array();
  std::size_t entries = 0;
  for (auto point = points.begin(); point != points.end() && entries < max_details_of_page;
       ++point) {
    const Json record = table.record(*point);
    if (!record.contains("details")) {
      continue;
    }
    Json details = record["details"];
    details["caveats"] = record["caveats"];
    for (Json& list : details) {
      texts.number_texts(list);
      entries += list.size();
    }
    details["point"] = *point;
    by_point.push_back(std::move(details));
  }
  return Json::object({{"texts", texts.texts()}, {"points", by_point}});
}

// Each row is the point's number, its position along each axis, and its cells. The varied keys are
// left out, and so is a column that no point has.
Json page_rows(const SweepTable& table, std::vector<int> points) {
  constexpr int digits = 6;
  std::ranges::sort(points);
  Names columns;
  for (const std::string& column :
       std::span{table.columns()}.subspan(table.space().keys().size())) {
    if (table.is_filled(column)) {
      columns.push_back(column);
    }
  }
  Json rows = Json::array();
  for (const int point : points) {
    const Json cells = table.row(point);
    Json& row = rows.emplace_back(Json::array({point, table.space().choices_of(point)}));
    for (const std::string& column : columns) {
      const Json cell = cells.value(column, Json{});
      row.push_back(cell.is_number_float() ? Json(with_digits(cell.get<double>(), digits)) : cell);
    }
  }
  return Json::object({{"columns", columns}, {"rows", rows}});
}

Json page_axes(const Space& space) {
  Json axes = Json::array();
  for (const Axis& axis : space.axes()) {
    Json& entry = axes.emplace_back(Json::object({{"keys", axis.titles}}));
    for (const Axis::Value& value : axis.values) {
      std::vector<double> amounts;
      amounts.reserve(axis.keys.size());
      for (std::size_t key = 0; key < axis.keys.size(); ++key) {
        amounts.push_back(amount_in(value.labels[key], axis.keys[key]).value_or(NAN));
      }
      entry["labels"].push_back(value.labels);
      entry["amounts"].push_back(amounts);
    }
  }
  return axes;
}

// Returns what the file asks, and what it states for every point.
Json page_question(const Goals& goals) {
  Json question;
  for (const char* key : {"pareto", "require", "set", "derive", "cost"}) {
    question[key] = Json::array();
  }
  for (int i = 0; i < size_of(goals.front_columns()); ++i) {
    question["pareto"].push_back(
        Json::object({{"column", goals.front_columns()[i]}, {"isMost", goals.is_maximised(i)}}));
  }
  for (const Constraint& requirement : goals.requirements()) {
    question["require"].push_back(
        Json::object({{"column", requirement.key()},
                      {"text", requirement.description().substr(requirement.key().size() + 1)},
                      {"amount", requirement.amount().value_or(NAN)}}));
  }
  for (const char* key : {"set", "derive", "cost"}) {
    for (const YamlNode& entry : goals.document().section(key)) {
      question[key].push_back(Json::array({entry.name, typed_form(entry)}));
    }
  }
  return question;
}

Json page_answer(const SweepTable& table, const SweepAnswer& answer,
                 const Explanation& explanation) {
  const Names kinds{"none", "best", "nearest", "balanced"};
  Names commands;
  commands.reserve(explanation.shown.size());
  for (const int point : explanation.shown) {
    commands.push_back("spillway " + command_line(table.space().words_of(point)));
  }
  return Json::object({{"workload", answer.workload},
                       {"kind", kinds[static_cast<std::size_t>(explanation.kind)]},
                       {"shown", explanation.shown},
                       {"rival", explanation.rival},
                       {"headline", explanation.headline},
                       {"reasons", explanation.reasons},
                       {"doubts", doubts_about(table, answer)},
                       {"commands", commands}});
}

}  // namespace

void write_sweep_page(const SweepTable& table, const std::string& path) {
  const Space& space = table.space();
  Json page = page_question(table.goals());
  page["points"] = space.size();
  page["grid"] = space.whole_grid();
  page["isSample"] = space.is_searched() || table.goals().document().find("sample") != nullptr;
  page["verdicts"] = table.verdicts();
  page["caveats"] = table.caveats();
  page["axes"] = page_axes(space);
  for (const std::string& column : table.columns()) {
    if (const std::string title = title_of(column); title != column) {
      page["titles"][column] = title;
    }
  }
  std::vector<int> named;
  for (const SweepAnswer& answer : table.answers()) {
    const Explanation explanation = explain(table, answer);
    page["answers"].push_back(page_answer(table, answer, explanation));
    named.insert(named.end(), explanation.shown.begin(), explanation.shown.end());
    named.insert(named.end(), explanation.rival.begin(), explanation.rival.end());
  }
  page["failures"] = Json::array();
  for (const auto& [kind, points] : table.failures()) {
    page["failures"].push_back(Json::array({kind, points.first, points.second}));
    named.push_back(points.second);
  }
  const std::vector<int> points = points_by_interest(table, named);
  page["details"] = page_details(table, points);
  page["table"] = page_rows(table, points);

  AtomicFile file{path};
  file.append(report::page_start(file_name_of(space.file())));
  file.append(report::page_data(page));
  file.append(report::page_end(
      Names{"rows.js", "answer.js", "plot.js", "effects.js", "compare.js", "heat.js", "sweep.js"}));
  file.commit();
}

}  // namespace spillway::sweep
