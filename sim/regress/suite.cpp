#include "sim/regress/suite.h"

#include <numeric>

#include "sim/run/report.h"
#include "sim/run/scenario/report.h"
#include "sim/study/steps/execution.h"
#include "sim/sweep/results/goals.h"
#include "sim/sweep/results/row.h"
#include "sim/sweep/space/added_parts.h"
#include "support/files/file_guard.h"
#include "support/files/files.h"

namespace spillway::regress {
namespace {

std::vector<Tolerance> tolerances_of(const YamlNode& document, const sweep::Preflight& preflight) {
  if (document.find("tolerance") == nullptr) {
    return {{sweep::speed_column(document), "1%", 0.01}};
  }
  std::vector<Tolerance> tolerances;
  for (const YamlNode& entry : document.at("tolerance").entries()) {
    sweep::check_column(entry.name, entry, preflight);
    tolerances.push_back(read_tolerance(entry));
  }
  if (tolerances.empty()) {
    document.at("tolerance").complain("expected at least one metric, such as sim.latency_s: 1%");
  }
  return tolerances;
}

// Runs the cases, compares each with the baseline, and gathers the records for a new baseline.
class SuiteRun {
 public:
  SuiteRun(const SuiteOptions& options, const sweep::Space& space,
           std::vector<Tolerance> tolerances, Baseline baseline)
      : options_{options},
        space_{space},
        tolerances_{std::move(tolerances)},
        baseline_{std::move(baseline)},
        fresh_{SPILLWAY_VERSION, std::vector<CaseRecord>(space.size())},
        outcomes_(space.size()) {
    for (const CaseRecord& record : baseline_.cases) {
      if (!recorded_.emplace(record.name, &record).second) {
        reject("the baseline has the case '{}' twice; --update writes it afresh", record.name);
      }
    }
  }

  // This runs in a worker.
  [[nodiscard]] Json run_case(int point, const InputFiles& files) const {
    const study::Request request = sweep::request_of(space_.flags_of(point)).reading_through(files);
    const std::string name = space_.name_of(point);
    CaseRecord record = scenario::is_scenario(request) ? run_scenario_case(name, request)
                                                       : run_model_case(name, request);
    record.name = name;
    return {{"row", {{"verdict", record.verdict}}}, {"case", case_json(record)}};
  }

  void take(int point, const Json& answer) {
    const std::string name = space_.name_of(point);
    if (!answer.contains("case")) {
      outcomes_[point] = {
          name, CaseStatus::error, {answer["row"]["failure.message"].get<std::string>()}};
      return;
    }
    CaseRecord& record = fresh_.cases[point] = case_in(JsonField{answer["case"]});
    if (!recorded_.contains(name)) {
      outcomes_[point] = {name,
                          CaseStatus::is_new,
                          {record.verdict == "pass"
                               ? "the baseline does not have it"
                               : "the baseline does not have it, and it fails: " + record.failure}};
      return;
    }
    const std::string upgrade =
        baseline_.spillway == SPILLWAY_VERSION
            ? ""
            : fmt::format("the baseline is of spillway {}, while this is {}", baseline_.spillway,
                          SPILLWAY_VERSION);
    outcomes_[point] = compare_case(*recorded_.at(name), record, tolerances_, upgrade);
  }

  [[nodiscard]] std::vector<CaseOutcome> outcomes() const {
    std::vector<CaseOutcome> all = outcomes_;
    const Names names = names_of(outcomes_);
    const std::set<std::string> in_suite{names.begin(), names.end()};
    for (const CaseRecord& record : baseline_.cases) {
      if (!in_suite.contains(record.name)) {
        all.push_back(
            {record.name, CaseStatus::missing, {"the baseline has it, but the suite does not"}});
      }
    }
    return all;
  }

  // A tolerance that applies to no case would gate nothing.
  void check_tolerances_apply(const YamlNode& document) const {
    for (const Tolerance& tolerance : tolerances_) {
      const auto& cases = fresh_.cases;
      if (std::any_of(cases.begin(), cases.end(),
                      [](const CaseRecord& one) { return one.verdict == "pass"; }) &&
          std::none_of(cases.begin(), cases.end(), [&](const CaseRecord& one) {
            return one.metrics.contains(tolerance.metric);
          })) {
        document.at("tolerance")
            .complain(fmt::format("no case has a number for '{}'", tolerance.metric));
      }
    }
  }

  [[nodiscard]] const Baseline& fresh() const { return fresh_; }

 private:
  // Returns the metrics that have a tolerance: all of them, or only those that a simulation gives.
  [[nodiscard]] Names gated_metrics(bool only_simulated) const {
    Names metrics;
    for (const Tolerance& tolerance : tolerances_) {
      if (!only_simulated || tolerance.metric.starts_with("sim.") ||
          tolerance.metric.starts_with("tasks.")) {
        metrics.push_back(tolerance.metric);
      }
    }
    return metrics;
  }

  [[nodiscard]] bool wants_exact_run(const std::string& name, const CaseRecord& record) const {
    const auto before = recorded_.find(name);
    return !gated_metrics(true).empty() &&
           (options_.updates ||
            (before != recorded_.end() && needs_confirming(*before->second, record, tolerances_)));
  }

  // The exact run reuses the plan, since an outside planner need not give the same one twice.
  [[nodiscard]] CaseRecord run_model_case(const std::string& name,
                                          const study::Request& request) const {
    study::Result result = study::run_study(request);
    CaseRecord record = case_record(request, result, gated_metrics(false));
    // Firmware takes the same time with --exact as without it.
    if (result.simulation && !result.simulation->exact && !result.firmware &&
        wants_exact_run(name, record)) {
      sim::SimulationOptions options = study::simulation_options(request, request.frames);
      options.exact = true;
      result.simulation = sim::simulate(result.graph, result.platform, result.plan(), options);
      record.exact_run = metrics_of(run::result_json(result), gated_metrics(true));
    }
    return record;
  }

  [[nodiscard]] CaseRecord run_scenario_case(const std::string& name,
                                             const study::Request& request) const {
    scenario::Result result = scenario::run_scenario(request);
    CaseRecord record = case_record(result, gated_metrics(false));
    if (result.outcome && !request.exact && wants_exact_run(name, record)) {
      result.outcome = scenario::simulate_tasks(result, true);
      record.exact_run = metrics_of(run::result_json(result), gated_metrics(true));
    }
    return record;
  }

  const SuiteOptions& options_;
  const sweep::Space& space_;
  std::vector<Tolerance> tolerances_;
  Baseline baseline_;
  std::map<std::string, const CaseRecord*> recorded_;
  Baseline fresh_;
  std::vector<CaseOutcome> outcomes_;
};

Baseline baseline_at(const std::string& path, const std::string& shown, bool updates,
                     const InputFiles& files) {
  updates ? files.guard->will_update(files.located(path), path) : files.protect(path);
  const auto has_conflict = [&] {
    return has_merge_conflict(
        at_place(shown, [&] { return files.read_text(path, largest_baseline); }));
  };
  if (files.exists(path) && !(updates && has_conflict())) {
    return at_place(shown, [&] { return read_baseline(path, files); });
  }
  if (!updates) {
    reject("{}: there is no baseline yet; --update writes it", shown);
  }
  return {};
}

}  // namespace

SuiteOutcome run_suite(const SuiteOptions& options) {
  const YamlNode document =
      sweep::read_batch_file(options.batch.file, "suite", options.batch.files);
  sweep::Space space{document};
  const Duration timeout = sweep::timeout_of(options.batch, document);
  const std::string& path = document.at("baseline").text();
  SuiteOutcome outcome{printable(options.batch.file), printable(beside(options.batch.file, path))};
  for (const char* key : {"require", "cost", "derive", "pareto"}) {
    if (const YamlNode* node = document.find(key)) {
      outcome.notices.push_back(node->place() + ": only a sweep uses this, so it gates nothing");
    }
  }

  const InputFiles files = options.batch.named_files();
  sweep::allow_added_parts(space, files);
  std::vector<Tolerance> tolerances =
      tolerances_of(document, sweep::check_before_running(space, files));
  SuiteRun suite{options, space, std::move(tolerances),
                 baseline_at(path, outcome.baseline, options.updates, files)};
  std::vector<int> points(space.size());
  std::iota(points.begin(), points.end(), 0);
  sweep::run_points(
      points, options.batch, timeout, [&](int point) { return suite.run_case(point, files); },
      [&suite](int point, const Json& answer) { suite.take(point, answer); });
  suite.check_tolerances_apply(document);
  outcome.cases = suite.outcomes();

  if (options.updates) {
    for (const CaseOutcome& one : outcome.cases) {
      if (one.status == CaseStatus::error) {
        reject("{}: it is not updated, since {} has an error: {}", outcome.baseline, one.name,
               one.findings.front());
      }
    }
    write_atomically(files.located(path), baseline_text(suite.fresh()));
    outcome.has_updated = true;
  }
  return outcome;
}

}  // namespace spillway::regress
