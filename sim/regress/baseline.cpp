#include "sim/regress/baseline.h"

#include "sim/run/report.h"
#include "sim/run/scenario/report.h"
#include "sim/sweep/results/row.h"
#include "support/digest.h"
#include "support/files/files.h"

namespace spillway::regress {
namespace {

constexpr int baseline_version = 1;
const Names stage_counts{"tiles", "executed_macs", "spill_bytes", "reload_bytes",
                         "weight_read_bytes"};

std::string short_digest(std::string_view text) {
  return content_digest(text).substr(0, 10);
}

std::map<std::string, std::string> setup_of(const study::Request& request,
                                            const study::Result& result) {
  Json graph = Json::parse(planner::problem_as_json({result.model.graph}));
  graph.erase("model");
  std::map<std::string, std::string> setup{{"the model", short_digest(json_line(graph))}};
  const Platform& platform = result.platform;
  const Json options =
      Json::parse(planner::problem_as_json({{}, &platform, request.planner_options}))["options"];
  for (const auto& option : options.items()) {
    // Options at their defaults are left out, and the default objective is latency.
    if (option.value() != false && option.value() != "latency" && !option.value().is_null()) {
      setup["--" + replace_all(option.key(), "_", "-")] = json_line(option.value());
    }
  }
  if (!request.planned_for.empty()) {
    setup["--plan-for"] = join(request.planned_for);
  }
  for (const auto& [name, fingerprint] : platform.fingerprints) {
    setup[name] = fingerprint.substr(0, 10);
  }
  for (const PoolKind kind : all_pools) {
    if (platform.has_pool(kind)) {
      const Pool& pool = platform.pool(kind);
      setup[fmt::format("the {} pool", to_string(kind))] =
          fmt::format("{} in {}, aligned to {}", to_flag(pool.size),
                      platform.memories[pool.memory].name, pool.alignment.count);
    }
  }
  return setup;
}

Json metrics_json(const Metrics& metrics) {
  Json object = Json::object();
  for (const auto& [name, value] : metrics) {
    // A count is written as an integer. Below 2^52 a double holds any integer exactly.
    object[name] = value == std::floor(value) && value < 0x1p52 ? Json(static_cast<int64_t>(value))
                                                                : Json(value);
  }
  return object;
}

Metrics metrics_in(const JsonField& object) {
  Metrics metrics;
  for (const auto& [name, value] : object.entries()) {
    metrics[name] = value.number();
  }
  return metrics;
}

// A result's stages and a baseline's have the same keys.
StageRecord stage_in(const JsonField& entry) {
  const auto texts = [&entry](const std::string& key) {
    Names names;
    for (const JsonField& name : entry[key].items()) {
      names.push_back(name.text());
    }
    return names;
  };
  StageRecord stage{texts("operators"), entry.has("time_s") ? entry["time_s"].number() : 0,
                    entry.has("bottleneck") ? entry["bottleneck"].text() : "", texts("engines")};
  for (const std::string& key : stage_counts) {
    stage.counts[key] = entry[key].integer();
  }
  return stage;
}

}  // namespace

Metrics metrics_of(const Json& result, const Names& columns) {
  const Json row = sweep::row_of(result);
  Metrics metrics;
  for (const std::string& column : columns) {
    if (const std::optional<double> value = sweep::number_in(row, column)) {
      metrics[column] = *value;
    }
  }
  return metrics;
}

CaseRecord case_record(const study::Request& request, const study::Result& result,
                       const Names& gated) {
  Names columns{"sim.latency_s",          "sim.energy_j",      "plan.peak_bytes",
                "plan.slow_peak_bytes",   "plan.spill_bytes",  "plan.reload_bytes",
                "plan.weight_read_bytes", "plan.executed_macs"};
  columns.insert(columns.end(), gated.begin(), gated.end());
  CaseRecord record{.verdict = result.passes() ? "pass" : "fail",
                    .setup = setup_of(request, result),
                    .metrics = metrics_of(run::result_json(result), columns)};
  if (auto schedule = result.analysis ? result.analysis->schedule : std::nullopt) {
    schedule->planner.clear();
    record.schedule =
        short_digest(planner::schedule_as_json(result.graph, result.platform, *schedule));
  }
  if (!result.passes()) {
    record.failure = fmt::format("{}: {}", to_string(result.failures.front().kind),
                                 result.failures.front().message);
    return record;
  }
  const Json document = run::result_json(result);
  for (const JsonField& stage : JsonField{document}["stages"].items()) {
    record.stages.push_back(stage_in(stage));
  }
  return record;
}

CaseRecord case_record(const scenario::Result& result, const Names& gated) {
  const scenario::Scenario& scenario = result.scenario;
  CaseRecord record;
  record.verdict = result.passes() ? "pass" : "fail";
  Names columns{"sim.latency_s", "sim.average_power_w", "plan.peak_bytes", "plan.slow_peak_bytes"};
  columns.insert(columns.end(), gated.begin(), gated.end());
  for (std::size_t index = 0; index < scenario.tasks.size(); ++index) {
    const scenario::Task& task = scenario.tasks[index];
    columns.push_back(fmt::format("tasks.{}.worst_latency_s", task.name));
    // A task's share of the pools is the planners' doing, so the setup has the whole pools.
    for (const auto& [part, digest] : setup_of(task.request, result.sharing.unshared[index])) {
      const bool is_of_chip = result.chip.fingerprints.contains(part);
      record.setup[is_of_chip ? part : fmt::format("{} of {}", part, task.name)] = digest;
    }
    record.setup["the timing of " + task.name] =
        fmt::format("every {:.12g} s from {:.12g} s, after {}, within {:.12g} s, at priority {}",
                    task.release.period.value(), to_seconds(task.release.offset),
                    task.release.leader ? scenario.tasks[*task.release.leader].name : "a timer",
                    to_seconds(task.deadline), task.priority);
    CaseRecord own = case_record(task.request, result.sharing.shared[index], {});
    record.schedule = short_digest(record.schedule + own.schedule);
    for (StageRecord& stage : own.stages) {
      for (std::string& name : stage.operators) {
        name = fmt::format("{}: {}", task.name, name);
      }
      record.stages.push_back(std::move(stage));
    }
  }
  record.setup["the scenario"] = fmt::format(
      "preempts between {}, lasts {:.12g} s, has {:.12g} J, and adds {:.12g} W",
      preemption_names[static_cast<std::size_t>(result.preemption)],
      to_seconds(scenario.duration.value_or(Duration{})),
      scenario.battery.value_or(scenario::Battery{}).joules, scenario.other_watts.value_or(0));
  record.metrics = metrics_of(run::result_json(result), columns);
  if (!result.passes()) {
    const planner::Failure& failure = result.failures.front().failure;
    record.failure = fmt::format("{}: {}", to_string(failure.kind), failure.message);
  }
  return record;
}

Json case_json(const CaseRecord& record) {
  Json entry{{"name", record.name}, {"verdict", record.verdict}};
  if (!record.failure.empty()) {
    entry["failure"] = record.failure;
  }
  entry.update({{"setup", record.setup},
                {"schedule", record.schedule},
                {"metrics", metrics_json(record.metrics)},
                {"exact", metrics_json(record.exact_run)},
                {"stages", Json::array()}});
  for (const StageRecord& stage : record.stages) {
    Json& line = entry["stages"].emplace_back(Json{
        {"time_s", stage.seconds}, {"bottleneck", stage.bottleneck}, {"engines", stage.engines}});
    line.update(stage.counts);
    line["operators"] = stage.operators;
  }
  return entry;
}

CaseRecord case_in(const JsonField& entry) {
  entry.allow_only(
      {"name", "verdict", "failure", "setup", "schedule", "metrics", "exact", "stages"});
  const Names verdicts{"pass", "fail"};
  CaseRecord record{.name = printable(entry["name"].text()),
                    .verdict = verdicts[entry["verdict"].choice(verdicts)],
                    .failure = entry.has("failure") ? entry["failure"].text() : "",
                    .schedule = entry["schedule"].text(),
                    .metrics = metrics_in(entry["metrics"]),
                    .exact_run = metrics_in(entry["exact"])};
  for (const auto& [part, digest] : entry["setup"].entries()) {
    record.setup[part] = digest.text();
  }
  for (const JsonField& stage : entry["stages"].items()) {
    record.stages.push_back(stage_in(stage));
  }
  return record;
}

// Each metric and each stage gets a line of its own, so that the file diffs well.
std::string baseline_text(const Baseline& baseline) {
  Json document{
      {"version", baseline_version}, {"spillway", baseline.spillway}, {"cases", Json::array()}};
  for (const CaseRecord& record : baseline.cases) {
    document["cases"].push_back(case_json(record));
  }
  return json_outline(document, 4);
}

Baseline read_baseline(const std::string& path, const InputFiles& files) {
  const std::string text = files.read_text(path, largest_baseline);
  if (has_merge_conflict(text)) {
    reject("it has a merge conflict; --update writes it afresh");
  }
  const Json document = parse_json(text);
  const JsonField top{document};
  top.check_version("baseline", baseline_version);
  top.allow_only({"version", "spillway", "cases"});
  Baseline baseline{printable(top["spillway"].text())};
  for (const JsonField& entry : top["cases"].items()) {
    baseline.cases.push_back(case_in(entry));
  }
  return baseline;
}

}  // namespace spillway::regress
