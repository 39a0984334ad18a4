#include "sim/sweep/point_server.h"

#include <cmath>
#include <cstdio>
#include <iostream>
#include <set>

#include "sim/sweep/results/row.h"
#include "sim/sweep/results/table.h"
#include "sim/sweep/varied_amounts.h"
#include "support/digest.h"

namespace spillway::sweep {
namespace {

void send_message(const Json& message) {
  if (std::puts(json_line(message).c_str()) < 0 || std::fflush(stdout) != 0) {
    reject("cannot write to standard output");
  }
}

// Keeps a shortfall within 0 to 1, so that one wide or unknown miss does not hide the others.
double bounded_shortfall(double shortfall) {
  return std::isfinite(shortfall) ? shortfall / (1 + shortfall) : 1;
}

// A point that needs only a little more memory is nearer to passing than one that needs far more.
double shortfall_of_failure(const Json& row) {
  const double needed = number_in(row, "failure.needed_bytes").value_or(0);
  const double available = number_in(row, "failure.available_bytes").value_or(0);
  return available > 0 && needed > available ? needed / available - 1 : INFINITY;
}

// The objectives are to be minimised, and are null where the row lacks the column. The first
// violation is the verdict's, and one follows for each requirement. Each is 0 if it is met.
Json score_of_point(const SweepTable& table, int point) {
  const Standing& standing = table.standing(point);
  Json violations = Json::array();
  violations.push_back(standing.passes ? 0
                                       : bounded_shortfall(shortfall_of_failure(table.row(point))));
  for (const double shortfall : standing.shortfalls) {
    violations.push_back(bounded_shortfall(shortfall));
  }
  Json objectives = Json::array();
  for (const double amount : standing.objectives) {
    objectives.push_back(std::isfinite(amount) ? Json(amount) : Json{});
  }
  return Json::object({{"objectives", objectives}, {"violations", violations}});
}

std::vector<int64_t> requested_cells(const JsonField& list, const Space& space) {
  std::vector<int64_t> cells;
  for (const JsonField& cell : list.items()) {
    // A large grid's cells have more digits than a double holds.
    cells.push_back(cell.value().is_number_unsigned() ? cell.value().get<int64_t>() : -1);
    cell.expect(cells.back() >= 0 && cells.back() < space.whole_grid(), "a cell of the grid");
  }
  list.expect(!cells.empty(), "at least one cell");
  return cells;
}

Json look_at_cells(const std::vector<int64_t>& cells, Space& space, const Journal& journal) {
  Json entries = Json::array();
  for (const int64_t cell : cells) {
    if (space.is_excluded(cell)) {
      entries.push_back(nullptr);
      continue;
    }
    space.take_cells({cell});
    const Names words = space.words_of(0);
    entries.push_back(
        Json{{"id", content_digest(json_line(words))}, {"is_saved", journal.has(words)}});
  }
  return entries;
}

}  // namespace

bool serve_points(Space& space, const Goals& goals, Journal& journal, Json about,
                  const std::function<void(const std::vector<int>&)>& run) {
  about.update({{"axes", varied_keys_json(space)},
                {"objectives", goals.front_columns().size()},
                {"requirements", goals.requirements().size()}});
  send_message(about);
  std::set<int64_t> tried;
  for (std::string line; std::getline(std::cin, line);) {
    const Json message = parse_json(line);
    const JsonField request{message};
    request.allow_only({"look", "run", "lines", "finish"});
    if (request.has("finish")) {
      request.expect(!tried.empty(), "a point to have been run first");
      space.take_cells({tried.begin(), tried.end()});
      return true;
    }
    if (request.has("look")) {
      send_message(look_at_cells(requested_cells(request["look"], space), space, journal));
      continue;
    }
    if (request.has("lines")) {
      for (const JsonField& saved : request["lines"].items()) {
        journal.adopt(saved.text());
      }
    }
    const std::vector<int64_t> cells = requested_cells(request["run"], space);
    tried.insert(cells.begin(), cells.end());
    space.take_cells(cells);
    std::vector<int> pending;
    for (int point = 0; point < space.size(); ++point) {
      if (!journal.has(space.words_of(point))) {
        pending.push_back(point);
      }
    }
    run(pending);
    // The table adds the prices and the derived columns, which a saved point lacks.
    const SweepTable table{space, goals, journal};
    Json scores = Json::array();
    for (int point = 0; point < space.size(); ++point) {
      scores.push_back(score_of_point(table, point));
    }
    send_message(scores);
  }
  return false;
}

}  // namespace spillway::sweep
