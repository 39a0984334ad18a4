#include "sim/sweep/results/table.h"

#include "sim/sweep/results/row.h"
#include "support/files/files.h"
#include "support/formats/csv.h"

namespace spillway::sweep {

SweepTable::SweepTable(const Space& space, const Goals& goals, const Journal& journal)
    : space_{space},
      goals_{goals},
      journal_{journal},
      columns_{space.keys()},
      is_on_front_(space.size()),
      meets_(space.size()) {
  columns_.insert(columns_.end(), usual_columns().begin(), usual_columns().end());
  const Names own = goals.own_columns();
  columns_.insert(columns_.end(), own.begin(), own.end());
  columns_.emplace_back("pareto");
  if (!goals.requirements().empty()) {
    columns_.emplace_back("meets");
  }

  std::set<std::string> known{columns_.begin(), columns_.end()};
  std::vector<TimedPoint> timed;
  for (int point = 0; point < space.size(); ++point) {
    const Json record = journal.record_of(space.words_of(point));
    const Json cells = priced_row(point, record);
    for (const auto& cell : cells.items()) {
      filled_.insert(cell.key());
      if (known.insert(cell.key()).second) {
        columns_.push_back(cell.key());
      }
    }
    tally(point, record);
    Standing& standing = standings_.emplace_back();
    standing.passes = cells["verdict"] == "pass";
    standing.failure = cells.value("failure.kind", "");
    standing.objectives = goals.objectives_of(cells);
    standing.shortfalls = goals.shortfalls_of(cells);
    meets_[point] =
        standing.passes && std::ranges::all_of(standing.shortfalls, std::logical_not<>{});
    if (const std::optional<double> seconds = number_in(cells, "sim.latency_s");
        seconds && cells["verdict"] == "pass") {
      timed.push_back({point, *seconds, range_in(cells), cells.value("platform.runtime", "")});
    }
  }
  add_answers();
  rank_by_latency(std::move(timed));
}

void SweepTable::rank_by_latency(std::vector<TimedPoint> timed) {
  std::ranges::stable_sort(timed, {}, &TimedPoint::seconds);
  for (TimedPoint& one : timed) {
    answers_[space_.choices_of(one.point).front()].by_latency.push_back(std::move(one));
  }
}

Json SweepTable::priced_row(int point, const Json& record) const {
  Json cells = record["row"];
  const Names labels = space_.labels_of(point);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    cells[columns_[i]] = labels[i];
  }
  goals_.add_own_columns(cells);
  return cells;
}

Json SweepTable::row(int point) const {
  Json cells = priced_row(point, record(point));
  cells["pareto"] = static_cast<bool>(is_on_front_[point]);
  if (!goals_.requirements().empty()) {
    cells["meets"] = static_cast<bool>(meets_[point]);
  }
  return cells;
}

void SweepTable::tally(int point, const Json& record) {
  constexpr int max_caveats = 60;
  const Json& cells = record["row"];
  ++verdicts_[cells["verdict"]];
  if (cells.contains("failure.kind")) {
    ++failures_.try_emplace(cells["failure.kind"], 0, point).first->second.first;
  }
  for (const std::string& caveat : record.value("caveats", Names{})) {
    if (size_of(caveats_) < max_caveats || caveats_.contains(caveat)) {
      ++caveats_[caveat];
    }
  }
}

void SweepTable::add_answers() {
  const auto objectives = [this](int point) -> const std::vector<double>& {
    return standings_[point].objectives;
  };
  const std::vector<Axis::Value>& workloads = space_.axes().front().values;
  std::vector<std::vector<int>> ranked(workloads.size());
  std::map<std::vector<int>, std::vector<int>> meeting_by_hardware;
  for (int point = 0; point < space_.size(); ++point) {
    const std::vector<int> choices = space_.choices_of(point);
    if (standings_[point].passes) {
      ranked[choices.front()].push_back(point);
    }
    if (meets_[point] && workloads.size() > 1) {
      meeting_by_hardware[{choices.begin() + 1, choices.end()}].push_back(point);
    }
  }
  const auto offer = [&objectives](SweepAnswer& answer, int point) {
    ++answer.meeting;
    if (!answer.cheapest || objectives(point) < objectives(*answer.cheapest)) {
      answer.cheapest = point;
    }
  };
  for (std::size_t workload = 0; workload < workloads.size(); ++workload) {
    SweepAnswer& answer = answers_.emplace_back(SweepAnswer{workloads[workload].labels.front()});
    std::vector<std::vector<double>> own;
    for (const int point : ranked[workload]) {
      if (meets_[point]) {
        offer(answer, point);
      }
    }
    std::erase_if(ranked[workload],
                  [&](int point) { return contains(objectives(point), INFINITY); });
    for (const int point : ranked[workload]) {
      own.push_back(objectives(point));
    }
    for (const int position : pareto_front(own)) {
      is_on_front_[answer.front.emplace_back(ranked[workload][position])] = true;
    }
  }
  if (workloads.size() > 1 && !goals_.requirements().empty()) {
    SweepAnswer& all = answers_.emplace_back();
    for (const auto& [hardware, points] : meeting_by_hardware) {
      if (points.size() == workloads.size()) {
        offer(all, *std::max_element(points.begin(), points.end(),
                                     [&](int a, int b) { return objectives(a) < objectives(b); }));
      }
    }
  }
}

void SweepTable::write_csv(const std::string& path) const {
  AtomicFile file{path};
  file.append(csv_line(columns_));
  for (int point = 0; point < space_.size(); ++point) {
    const Json cells = row(point);
    Names texts;
    for (const std::string& column : columns_) {
      const auto cell = cells.find(column);
      texts.push_back(cell == cells.end() ? ""
                      : cell->is_string() ? cell->get<std::string>()
                                          : json_line(*cell));
    }
    file.append(csv_line(texts));
  }
  file.commit();
}

}  // namespace spillway::sweep
