#include "sim/sweep/review/reasons.h"

#include <cmath>
#include <numeric>
#include <set>

#include "sim/sweep/results/row.h"

namespace spillway::sweep {
namespace {

// One choice of hardware, with a point for each workload in question. It stands as its worst does.
struct Candidate {
  std::vector<int> points;
  Standing standing;

  [[nodiscard]] double shortfall() const {
    return std::accumulate(standing.shortfalls.begin(), standing.shortfalls.end(), 0.0);
  }
  [[nodiscard]] bool meets() const { return standing.passes && shortfall() == 0; }
};

using Candidates = std::vector<const Candidate*>;

void take_worse(Standing& worst, const Standing& other) {
  worst.passes = worst.passes && other.passes;
  worst.failure = std::max(worst.failure, other.failure);
  worst.objectives = std::max(worst.objectives, other.objectives);
  for (std::size_t i = 0; i < other.shortfalls.size(); ++i) {
    worst.shortfalls[i] = std::max(worst.shortfalls[i], other.shortfalls[i]);
  }
}

std::vector<Candidate> candidates_for(const SweepTable& table, const SweepAnswer& answer) {
  const Space& space = table.space();
  const std::vector<Axis::Value>& workloads = space.axes().front().values;
  std::vector<Candidate> candidates;
  std::map<std::vector<int>, std::size_t> by_hardware;
  for (int point = 0; point < space.size(); ++point) {
    const std::vector<int> choices = space.choices_of(point);
    if (!answer.workload.empty() && workloads[choices.front()].labels.front() != answer.workload) {
      continue;
    }
    const auto [entry, is_new] =
        by_hardware.try_emplace({choices.begin() + 1, choices.end()}, candidates.size());
    if (is_new) {
      candidates.emplace_back().standing = table.standing(point);
    }
    candidates[entry->second].points.push_back(point);
    take_worse(candidates[entry->second].standing, table.standing(point));
  }
  std::erase_if(candidates, [&](const Candidate& one) {
    return answer.workload.empty() && one.points.size() < workloads.size();
  });
  return candidates;
}

// Returns "1 point meets" or "2 points meet", for example.
std::string count_with_verb(std::size_t count, std::string_view noun, std::string_view singular,
                            std::string_view plural) {
  const auto number = static_cast<int64_t>(count);
  return fmt::format("{} {}", noun.empty() ? with_commas(number) : counted(number, noun),
                     count == 1 ? singular : plural);
}

class Explainer {
 public:
  Explainer(const SweepTable& table, const SweepAnswer& answer)
      : table_{table},
        goals_{table.goals()},
        answer_{answer},
        candidates_{candidates_for(table, answer)},
        noun_{answer.workload.empty() ? "chip" : "point"} {}

  Explanation take() {
    const Candidates passing = those([](const Candidate& one) { return one.standing.passes; });
    if (passing.empty()) {
      explanation_.headline = fmt::format(
          "No {} {}.", noun_, answer_.workload.empty() ? "passes with every workload" : "passes");
    } else if (!answer_.cheapest) {
      explain_the_nearest(passing);
    } else if (goals_.requirements().empty() && has_trade_off()) {
      explain_the_balance();
    } else {
      explain_the_best(with_point(*answer_.cheapest));
    }
    return std::move(explanation_);
  }

 private:
  template <class Test>
  [[nodiscard]] Candidates those(const Test& test) const {
    Candidates found;
    for (const Candidate& one : candidates_) {
      if (test(one)) {
        found.push_back(&one);
      }
    }
    return found;
  }

  [[nodiscard]] const Candidate& with_point(int point) const {
    return *those([point](const Candidate& one) { return contains(one.points, point); }).front();
  }

  [[nodiscard]] static const Candidate& nearest_among(const Candidates& some) {
    return **std::ranges::min_element(some, {}, [](const Candidate* one) {
      return std::pair{one->shortfall(), one->standing.objectives};
    });
  }

  [[nodiscard]] bool has_trade_off() const {
    return !answer_.front.empty() && table_.standing(answer_.front.front()).objectives !=
                                         table_.standing(answer_.front.back()).objectives;
  }

  [[nodiscard]] std::string best_in(int objective) const {
    return fmt::format("the {} {}", goals_.is_maximised(objective) ? "highest" : "lowest",
                       title_of(goals_.front_columns()[objective]));
  }

  [[nodiscard]] std::string requirement_text(std::size_t index) const {
    const Constraint& requirement = goals_.requirements()[index];
    return title_of(requirement.key()) + requirement.description().substr(requirement.key().size());
  }

  [[nodiscard]] std::string value_at(int point, const std::string& column) const {
    const Json cell = table_.row(point).value(column, Json("unknown"));
    return cell.is_number()   ? readable(column, cell.get<double>())
           : cell.is_string() ? printable(cell.get<std::string>())
                              : json_line(cell);
  }

  // Returns the value of a required column, for the workload that is furthest from meeting it.
  [[nodiscard]] std::string worst_value(const Candidate& one, std::size_t index) const {
    const int point = *std::ranges::max_element(
        one.points, {}, [&](int each) { return table_.standing(each).shortfalls[index]; });
    return value_at(point, goals_.requirements()[index].key()) +
           (one.points.size() > 1 ? " on " + printable(table_.space().labels_of(point).front())
                                  : "");
  }

  [[nodiscard]] std::string misses_of(const Candidate& one) const {
    Names misses;
    for (std::size_t i = 0; i < goals_.requirements().size(); ++i) {
      if (one.standing.shortfalls[i] > 0) {
        misses.push_back(fmt::format("its {} is {}", title_of(goals_.requirements()[i].key()),
                                     worst_value(one, i)));
      }
    }
    return join(misses, " and ");
  }

  [[nodiscard]] std::string differences(const Candidate& one, const Candidate& from) const {
    const Names keys = table_.space().keys();
    const Names own = table_.space().labels_of(one.points.front());
    const Names other = table_.space().labels_of(from.points.front());
    Names settings;
    for (std::size_t i = 1; i < keys.size(); ++i) {
      if (own[i] != other[i]) {
        settings.push_back(printable(keys[i] + "=" + own[i]));
      }
    }
    return join(settings);
  }

  void explain_the_best(const Candidate& best) {
    explanation_.kind = Explanation::Kind::best;
    explanation_.shown = best.points;
    const Candidates meeting = those([](const Candidate& one) { return one.meets(); });
    const double amount = best.standing.objectives.front();
    const std::string asked = answer_.workload.empty() ? " for every workload" : "";
    const std::string tally = fmt::format(
        "Of {}, {}", counted(size_of(candidates_), noun_),
        goals_.requirements().empty()
            ? count_with_verb(meeting.size(), "", "passes", "pass")
            : count_with_verb(meeting.size(), "", "meets", "meet") + " the requirements" + asked);
    if (std::isinf(amount)) {
      explanation_.headline = fmt::format("{}, but none of them has a value for {}.", tally,
                                          goals_.front_columns().front());
      return;
    }
    explanation_.headline =
        meeting.size() == 1 ? tally + "." : fmt::format("{}. This one has {}.", tally, best_in(0));
    explain_the_better(best);
    explain_the_keys(best);
    const Candidates ties = those([&](const Candidate& one) {
      return &one != &best && one.meets() && one.standing.objectives.front() == amount;
    });
    if (!ties.empty()) {
      explanation_.reasons.push_back(fmt::format(
          "{} the same {}{}.", count_with_verb(ties.size(), "other " + noun_, "has", "have"),
          title_of(goals_.front_columns().front()),
          goals_.front_columns().size() > 1
              ? fmt::format(", and no better {}", title_of(goals_.front_columns()[1]))
              : ""));
    }
    const Candidates others =
        those([&best](const Candidate& one) { return &one != &best && one.standing.passes; });
    if (explanation_.rival.empty() && !others.empty()) {
      explanation_.rival = nearest_among(others).points;
    }
  }

  // Returns clauses such as "3 miss latency <= 1 ms" and "2 do not pass (flash)".
  [[nodiscard]] Names faults_of(const Candidates& some) const {
    std::vector<std::size_t> missing(goals_.requirements().size());
    std::size_t failing = 0;
    std::set<std::string> kinds;
    for (const Candidate* one : some) {
      if (!one->standing.passes) {
        ++failing;
        kinds.insert(one->standing.failure);
      }
      for (std::size_t i = 0; i < missing.size() && one->standing.passes; ++i) {
        missing[i] += one->standing.shortfalls[i] > 0 ? 1 : 0;
      }
    }
    const auto clause = [&some](std::size_t count, const char* singular, const char* plural) {
      return count < some.size() ? count_with_verb(count, "", singular, plural)
             : count == 1        ? fmt::format("it {}", singular)
                                 : fmt::format("they {}", plural);
    };
    Names faults;
    for (std::size_t i = 0; i < missing.size(); ++i) {
      if (missing[i] > 0) {
        faults.push_back(clause(missing[i], "misses ", "miss ") + requirement_text(i));
      }
    }
    if (failing > 0) {
      faults.push_back(fmt::format("{} ({})", clause(failing, "does not pass", "do not pass"),
                                   join(Names(kinds.begin(), kinds.end()))));
    }
    return faults;
  }

  // Says what is wrong with the candidates that beat the best in the front's first column.
  void explain_the_better(const Candidate& best) {
    const std::string& column = goals_.front_columns().front();
    const std::string advantage =
        fmt::format("{} {}", goals_.is_maximised(0) ? "higher" : "lower", title_of(column));
    Candidates better = those([&best](const Candidate& one) {
      return one.standing.objectives.front() < best.standing.objectives.front();
    });
    if (better.empty()) {
      explanation_.reasons.push_back(fmt::format("No {} that was run has {}.", noun_, advantage));
      return;
    }
    explanation_.reasons.push_back(fmt::format("{} {}, but {}.",
                                               count_with_verb(better.size(), noun_, "has", "have"),
                                               advantage, join(faults_of(better), ", and ")));
    std::erase_if(better, [](const Candidate* one) { return !one->standing.passes; });
    if (!better.empty()) {
      const Candidate& nearest = nearest_among(better);
      explanation_.rival = nearest.points;
      const int worst = *std::ranges::max_element(
          nearest.points, {}, [this](int point) { return table_.standing(point).objectives; });
      explanation_.reasons.push_back(fmt::format("The nearest miss has {}. Its {} is {}, but {}.",
                                                 differences(nearest, best), title_of(column),
                                                 value_at(worst, column), misses_of(nearest)));
    }
  }

  // Says why the best needs each of its values: with another that is no dearer, it would miss.
  void explain_the_keys(const Candidate& best) {
    constexpr int max_keys = 4;
    const std::vector<int> own = table_.space().choices_of(best.points.front());
    std::map<int, Candidates> by_axis;
    for (const Candidate* other : those([&best](const Candidate& one) {
           return one.standing.passes && !one.meets() &&
                  one.standing.objectives.front() <= best.standing.objectives.front();
         })) {
      const std::vector<int> choices = table_.space().choices_of(other->points.front());
      std::vector<int> changed;
      for (int axis = 1; axis < size_of(own); ++axis) {
        if (choices[axis] != own[axis]) {
          changed.push_back(axis);
        }
      }
      if (changed.size() == 1) {
        by_axis[changed.front()].push_back(other);
      }
    }
    int told = 0;
    for (const auto& [axis, others] : by_axis) {
      const Candidate& nearest = nearest_among(others);
      if (nearest.points != explanation_.rival && ++told <= max_keys) {
        explanation_.reasons.push_back(
            fmt::format("With {}, {}.", differences(nearest, best), misses_of(nearest)));
      }
    }
  }

  void explain_the_nearest(const Candidates& passing) {
    const Candidate& nearest = nearest_among(passing);
    explanation_.kind = Explanation::Kind::nearest;
    explanation_.shown = nearest.points;
    explanation_.headline =
        fmt::format("No {} meets the requirements{}. This one comes nearest, but {}.", noun_,
                    answer_.workload.empty() ? " for every workload" : "", misses_of(nearest));
    for (std::size_t i = 0; i < goals_.requirements().size(); ++i) {
      const auto shortfall = [i](const Candidate* one) { return one->standing.shortfalls[i]; };
      const auto meeting = std::ranges::count(passing, 0.0, shortfall);
      const Candidate& best = **std::ranges::min_element(passing, {}, shortfall);
      explanation_.reasons.push_back(
          meeting > 0 ? fmt::format("{} {}.", count_with_verb(meeting, noun_, "meets", "meet"),
                                    requirement_text(i))
                      : fmt::format("None meets {}; the nearest value is {}.", requirement_text(i),
                                    worst_value(best, i)));
      if (&best != &nearest && shortfall(&nearest) > 0) {
        explanation_.rival = best.points;
      }
    }
  }

  // Each column is scaled from its best on the front to its worst. The most balanced point is the
  // one nearest to the best of them all.
  void explain_the_balance() {
    const std::vector<int>& front = answer_.front;
    std::vector<double> distances(front.size());
    std::vector<int> extremes;
    for (int i = 0; i < size_of(goals_.front_columns()); ++i) {
      const auto amount = [&](int point) { return table_.standing(point).objectives[i]; };
      const auto [best, worst] = std::ranges::minmax(front, {}, amount);
      const double span = amount(worst) - amount(best);
      for (std::size_t place = 0; place < front.size() && span > 0; ++place) {
        distances[place] += std::pow((amount(front[place]) - amount(best)) / span, 2);
      }
      extremes.push_back(best);
    }
    const int balanced = front[std::ranges::min_element(distances) - distances.begin()];
    explanation_.kind = Explanation::Kind::balanced;
    explanation_.shown = {balanced};
    explanation_.headline = fmt::format(
        "The Pareto front has {}, and there is no requirement to choose by. This one {}.",
        counted(size_of(front), "point"),
        balanced == front.front() ? "has " + best_in(0) : "is the most balanced");
    for (int i = 0; i < size_of(extremes); ++i) {
      const std::string changes = differences(with_point(extremes[i]), with_point(balanced));
      if (changes.empty() && i == 0) {
        continue;
      }
      explanation_.reasons.push_back(
          changes.empty() ? fmt::format("It has {}.", best_in(i))
                          : fmt::format("For {}, {}, take {}.", best_in(i),
                                        value_at(extremes[i], goals_.front_columns()[i]), changes));
      if (!changes.empty()) {
        explanation_.rival = {extremes[i]};
      }
    }
  }

  const SweepTable& table_;
  const Goals& goals_;
  const SweepAnswer& answer_;
  std::vector<Candidate> candidates_;
  std::string noun_;
  Explanation explanation_;
};

}  // namespace

Explanation explain(const SweepTable& table, const SweepAnswer& answer) {
  return Explainer{table, answer}.take();
}

}  // namespace spillway::sweep
