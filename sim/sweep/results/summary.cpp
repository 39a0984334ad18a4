#include "sim/sweep/results/summary.h"

#include "sim/report/table.h"
#include "sim/run/sections/accuracy.h"
#include "sim/sweep/results/doubts.h"
#include "sim/sweep/results/row.h"
#include "sim/sweep/review/reasons.h"

namespace spillway::sweep {
namespace {

constexpr std::string_view each_alone =
    "These answers are for each workload alone. To share a chip's flash, RAM and time among "
    "networks, sweep a scenario: a YAML file with 'tasks'.";

Names requirement_texts(const Goals& goals) {
  Names texts;
  for (const Constraint& requirement : goals.requirements()) {
    texts.push_back(requirement.description());
  }
  return texts;
}

// The table shows the keys that differ between a workload's points, and then the columns that the
// file asks about.
std::string points_table(const SweepTable& table, const std::vector<int>& points) {
  Names columns;
  for (const Axis& axis : std::span{table.space().axes()}.subspan(1)) {
    columns.insert(columns.end(), axis.titles.begin(),
                   axis.values.size() > 1 ? axis.titles.end() : axis.titles.begin());
  }
  Names asked = table.goals().front_columns();
  for (const Constraint& requirement : table.goals().requirements()) {
    asked.push_back(requirement.key());
  }
  for (const std::string& column : asked) {
    if (!contains(columns, column)) {
      columns.push_back(column);
    }
  }
  std::vector<Names> rows{columns};
  for (const int point : points) {
    const Json cells = table.row(point);
    Names& row = rows.emplace_back();
    for (const std::string& column : columns) {
      const Json cell = cells.value(column, Json(""));
      row.push_back(cell.is_number()   ? readable(column, cell.get<double>())
                    : cell.is_string() ? printable(cell.get<std::string>())
                                       : json_line(cell));
      if (const auto range = range_in(cells); range && column == "sim.latency_s") {
        row.back() += ", likely " + run::range_text(*range);
      }
    }
  }
  return report::format_table(rows, std::string(columns.size(), 'r'));
}

std::string answer_text(const SweepTable& table, const SweepAnswer& answer) {
  constexpr int max_shown = 12;
  const Goals& goals = table.goals();
  std::string text =
      fmt::format("\n{}\n", answer.workload.empty() ? "Each workload alone, on one chip"
                                                    : printable(answer.workload));
  if (!answer.workload.empty()) {
    std::vector<int> shown = answer.front;
    shown.resize(std::min(size_of(shown), max_shown));
    text +=
        shown.empty()
            ? fmt::format("  No point passes and has {}.\n", join(goals.front_columns(), " and "))
            : fmt::format("  The Pareto front of {}, {}{}:\n{}",
                          join(goals.front_columns(), " and "),
                          counted(size_of(answer.front), "point"),
                          shown == answer.front ? "" : fmt::format(" (the first {})", max_shown),
                          points_table(table, shown));
  }
  if (goals.requirements().empty()) {
    return text;
  }
  const std::string asked = join(requirement_texts(goals), " and ");
  if (!answer.cheapest) {
    return text + fmt::format("  No point meets {}.\n", asked);
  }
  return text + fmt::format("  Of {} with {}, the best by {}:\n{}    spillway {}\n",
                            counted(answer.meeting, "point"), asked, goals.front_columns().front(),
                            points_table(table, {*answer.cheapest}),
                            command_line(table.space().words_of(*answer.cheapest)));
}

}  // namespace

std::string summary_text(const SweepTable& table) {
  Names counts;
  for (const char* verdict : {"pass", "fail", "error"}) {
    counts.push_back(fmt::format(
        "{} {}", with_commas(table.verdicts().contains(verdict) ? table.verdicts().at(verdict) : 0),
        verdict));
  }
  std::string text = join(counts) + "\n";
  for (const auto& [kind, points] : table.failures()) {
    text += fmt::format("  {} {}, such as {}: {}\n", with_commas(points.first), kind,
                        table.space().name_of(points.second),
                        table.row(points.second).value("failure.message", ""));
  }
  for (const SweepAnswer& answer : table.answers()) {
    text += answer_text(table, answer);
    // With no requirements, the front above says all that the reasons would.
    const Names reasons =
        table.goals().requirements().empty() ? Names{} : explain(table, answer).reasons;
    for (const Names& sentences : {reasons, doubts_about(table, answer)}) {
      for (const std::string& sentence : sentences) {
        text += fmt::format("  {}\n", sentence);
      }
    }
  }
  if (table.space().axes().front().values.size() > 1) {
    text += fmt::format("\n{}\n", each_alone);
  }
  return text + "\n";
}

Json summary_json(const SweepTable& table) {
  Json summary{{"verdicts", table.verdicts()},
               {"pareto", table.goals().front_columns()},
               {"require", requirement_texts(table.goals())},
               {"answers", Json::array()}};
  for (const SweepAnswer& answer : table.answers()) {
    Json entry{{"workload", answer.workload.empty() ? Json{} : Json(answer.workload)},
               {"front", answer.front},
               {"doubts", doubts_about(table, answer)}};
    if (answer.workload.empty()) {
      entry["note"] = each_alone;
    }
    if (!table.goals().requirements().empty()) {
      entry["meeting"] = answer.meeting;
      entry["reasons"] = explain(table, answer).reasons;
      entry["cheapest"] = answer.cheapest
                              ? Json{{"point", *answer.cheapest},
                                     {"words", table.space().words_of(*answer.cheapest)},
                                     {"row", table.row(*answer.cheapest)}}
                              : Json{};
    }
    summary["answers"].push_back(std::move(entry));
  }
  return summary;
}

}  // namespace spillway::sweep
