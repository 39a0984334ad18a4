// A sweep checks its file, runs the points that its journal lacks, and then writes its tables.
#include "sim/sweep/command.h"

#include "sim/run/report.h"
#include "sim/run/scenario/report.h"
#include "sim/sweep/batch.h"
#include "sim/sweep/point_server.h"
#include "sim/sweep/results/row.h"
#include "sim/sweep/results/summary.h"
#include "sim/sweep/review/details.h"
#include "sim/sweep/review/page.h"
#include "sim/sweep/space/added_parts.h"
#include "sim/sweep/varied_amounts.h"
#include "support/files/file_guard.h"
#include "support/files/files.h"
#include "support/processes/workers.h"

namespace spillway::sweep {
namespace {

struct Shard {
  int index = 0;
  int count = 1;
};

struct SweepOutcome {
  Json summary;
  std::string text;
  // This is false if no point meets the requirements, or if every point is an error.
  bool is_answered = true;
};

int parse_point(const std::string& text, int max = Space::max_points) {
  return static_cast<int>(options::parse_count(text, 0, max));
}

Shard parse_shard(const std::string& text) {
  const Names numbers = split(text, '/');
  if (numbers.size() != 2) {
    reject("'{}' is not a shard and their number, such as 3/8", text);
  }
  const auto count = static_cast<int>(options::parse_count(numbers[1], 1, Space::max_points));
  return {parse_point(numbers[0], count), count};
}

// Any failed trial would otherwise fail the point, and leave it with no latency.
void allow_required_failures(const Goals& goals, Space& space) {
  for (const Constraint& requirement : goals.requirements()) {
    if (requirement.key() == "imports.failure_rate" && requirement.amount() &&
        !space.sets("max-failure-rate")) {
      space.add_to_every_point(
          {PointFlag{"--max-failure-rate", fmt::format("{}", *requirement.amount())}});
    }
  }
}

Json record_of_point(const study::Request& request, study::ProposalMemo& memo) {
  const Json result = scenario::is_scenario(request)
                          ? run::result_json(scenario::run_scenario(request, &memo))
                          : run::result_json(study::run_study(request, &memo));
  Json record{{"row", row_of(result)}, {"caveats", result["notices"]}};
  record["details"] = details_of(result);
  for (const Json& omission : result["not_modelled"]) {
    record["caveats"].push_back("not modelled: " + omission.get<std::string>());
  }
  // Only Verilator knows which files a user's RTL draws on.
  if (request.rtl.kinds.empty()) {
    record["inputs"] = *request.files().log;
  }
  return record;
}

// Returns the numbers of the points that --points or --shard selects, or else of all.
std::vector<int> points_asked_for(const options::FlagValues& given, const Space& space) {
  std::vector<int> points;
  if (const std::optional<std::string> list = given.last("--points")) {
    for (const std::string& number : split(*list, ',')) {
      points.push_back(at_place("--points", [&] { return parse_point(number); }));
    }
    if (const int last = *std::max_element(points.begin(), points.end()); last >= space.size()) {
      reject("--points: there is no point {}; the last is {}", last, space.size() - 1);
    }
    return points;
  }
  const Shard shard = given.parsed("--shard", parse_shard).value_or(Shard{});
  for (int point = shard.index % shard.count; point < space.size(); point += shard.count) {
    points.push_back(point);
  }
  return points;
}

// Another machine needs this build and these files to run the points.
Json needs_of_points(const Digests& sweep_files, const Preflight& preflight,
                     const Journal& journal) {
  Json needs{{"build", journal.build()}, {"sweep_files", Json::array()}, {"files", Json::array()}};
  for (const auto& [path, digest] : sweep_files) {
    needs["sweep_files"].push_back(path);
  }
  for (const auto& [path, digest] : preflight.files) {
    needs["files"].push_back(path);
  }
  return needs;
}

SweepOutcome dry_run(const Space& space, const std::vector<int>& pending, int asked,
                     const Json& needs) {
  Names sizes;
  for (const Axis& axis : space.axes()) {
    sizes.push_back(fmt::format("{} {}", axis.values.size(), join(axis.titles, " with ")));
  }
  Json summary{{"version", 1}, {"points", asked}, {"pending", pending}};
  summary.update(needs);
  return {summary, printable(fmt::format("{}, of a grid of {}: {}", counted(asked, "point"),
                                         with_commas(space.whole_grid()), join(sizes, " x "))) +
                       fmt::format("\n{} still to run\n", with_commas(size_of(pending)))};
}

SweepOutcome run_sweep(const options::FlagValues& given) {
  const BatchOptions batch = batch_options_of(given);
  const std::string folder = given.last("--output").value_or("");
  if (folder.empty() && !given.has("--dry-run")) {
    reject("-o is required: it names the folder for the results");
  }
  if (!folder.empty()) {
    batch.files.guard->will_write_in(folder, {"results.csv", "report.html"});
  }
  const InputFiles sweep_files = batch.files.with_new_log();
  const YamlNode document = read_batch_file(batch.file, "sweep", sweep_files);
  Space space{document, given.has("--serve")};
  const Goals goals{document};
  allow_required_failures(goals, space);
  const Duration timeout = timeout_of(batch, document);
  const std::string output = folder.empty() ? "" : absolute_path(folder);

  const InputFiles files = batch.named_files();
  allow_added_parts(space, files);
  // A search's worker is started for a few points at a time, and its client has checked the file.
  const bool is_checked_here = !space.is_searched() || !given.has("--mirror");
  Preflight preflight;
  if (is_checked_here) {
    preflight = check_before_running(space, files);
    goals.check_names(space, preflight);
  }
  const std::string records = output.empty() ? "" : output + "/points";
  Journal journal{records, timeout, files};
  Json needs = needs_of_points(*sweep_files.log, preflight, journal);
  study::ProposalMemo memo;  // Each worker fills its own copy.
  int ran = 0;
  const auto run = [&](const std::vector<int>& pending) {
    if (!pending.empty()) {
      // If this run is cut short, an earlier one's tables must not pass for its own.
      std::remove((output + "/results.csv").c_str());
      std::remove((output + "/report.html").c_str());
    }
    ran += size_of(pending);
    run_points(
        pending, batch, timeout,
        [&](int point) {
          const study::Request request = request_of(space.flags_of(point));
          return record_of_point(request.reading_through(files.with_new_log()), memo);
        },
        [&](int point, Json record) {
          if (is_checked_here && record["row"].value("failure.kind", "") == "timeout") {
            record["inputs"] = preflight.files;
          }
          journal.add(space.words_of(point), std::move(record));
        });
  };

  int asked = 0;
  if (space.is_searched()) {
    make_folder(records);
    needs["workers"] = batch.workers.value_or(usable_cores());
    if (!serve_points(space, goals, journal, std::move(needs), run)) {
      return {Json{{"version", 1}, {"ran", ran}}};
    }
    asked = space.size();
  } else {
    std::vector<int> pending = points_asked_for(given, space);
    asked = size_of(pending);
    std::erase_if(pending, [&](int point) { return journal.has(space.words_of(point)); });
    if (given.has("--dry-run")) {
      return dry_run(space, pending, asked, needs);
    }
    make_folder(records);
    run(pending);
  }

  SweepOutcome outcome{
      Json{{"version", 1}, {"points", asked}, {"ran", ran}, {"build", journal.build()}},
      fmt::format("{}: {} run now, {} kept from before\n", counted(asked, "point"),
                  with_commas(ran), with_commas(asked - ran))};
  if (given.has("--shard") || given.has("--points")) {
    outcome.text +=
        fmt::format("When all are done, the same command without {} writes the tables.\n",
                    given.has("--shard") ? "--shard" : "--points");
    return outcome;
  }
  const SweepTable table{space, goals, journal};
  table.write_csv(output + "/results.csv");
  write_sweep_page(table, output + "/report.html");
  outcome.summary.update(summary_json(table));
  outcome.summary["varied"] = varied_keys_json(space);
  outcome.text += summary_text(table) +
                  printable(fmt::format("Wrote results.csv and report.html in {}", folder)) + "\n";
  const bool has_any_result =
      table.verdicts().contains("pass") || table.verdicts().contains("fail");
  outcome.is_answered =
      goals.requirements().empty() ? has_any_result : table.answers().back().cheapest.has_value();
  outcome.summary["verdict"] = outcome.is_answered ? "pass" : "fail";
  return outcome;
}

options::Reply answer_sweep(const options::FlagValues& given) {
  const SweepOutcome outcome = run_sweep(given);
  const bool has_idle_jobs = given.has("--dry-run") && given.has("--jobs");
  return {given.has("--json") ? json_text(outcome.summary) : outcome.text, outcome.is_answered,
          has_idle_jobs ? Names{"-j has no effect with --dry-run"} : Names{}};
}

}  // namespace

options::Command sweep_command() {
  const options::Flags own{
      {"-o,--output", "DIR", "Where results.csv and report.html go", options::for_output},
      {"--dry-run", "", "Checks the file and counts the points"},
      {"--shard", "I/N", "Runs every Nth point; I counts from 0 or from 1"},
      {.spellings = "--points",
       .value_name = "0,5,6",
       .help = "Runs only these points",
       .excludes = Names{"--shard"}},
      {.spellings = "--serve",
       .help = "Runs the points that a search asks for on standard input",
       .excludes = Names{"--shard", "--points", "--dry-run"}},
      {"--relative-to", "DIR", "Where the file's paths start (default: its folder)"},
      {"--mirror", "DIR", "Looks for inputs with absolute paths under this folder"}};
  return {"sweep",
          "Runs many points; run it again, and it resumes",
          {"sweep.yaml -o results"},
          options::joined({batch_flags(), own}),
          answer_sweep};
}

}  // namespace spillway::sweep
