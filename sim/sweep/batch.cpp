#include "sim/sweep/batch.h"

#include <chrono>

#include <unistd.h>

#include "sim/options/command.h"
#include "sim/sweep/results/row.h"
#include "support/files/files.h"
#include "support/processes/workers.h"

namespace spillway::sweep {
namespace {

class Progress {
 public:
  explicit Progress(int total) : total_{total} {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { show(""); }

  void count(bool passes) {
    ++done_;
    failed_ += passes ? 0 : 1;
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start_;
    const auto left = static_cast<int64_t>(taken.count() / done_ * (total_ - done_)) + 1;
    show(fmt::format("{} of {} points, {} not passing; about {}:{:02}:{:02} left",
                     with_commas(done_), with_commas(total_), with_commas(failed_), left / 3600,
                     left / 60 % 60, left % 60));
  }

 private:
  static void show(const std::string& line) {
    if (isatty(STDERR_FILENO) != 0) {
      std::fprintf(stderr, "\r%s\x1b[K", line.c_str());
    }
  }

  int total_;
  int done_ = 0;
  int failed_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

InputFiles BatchOptions::named_files() const {
  return files.starting_in(relative_to.value_or(beside(file, ".")));
}

options::Flags batch_flags() {
  return {{"FILE", "", "A YAML file with the workloads, the platforms and what to vary",
           options::required},
          {"-j,--jobs", "N", "Points to run at once (default: the cores)"},
          {"--timeout", "TIME", "For each point (default: the file's, or 10 min)"},
          options::json_flag()};
}

BatchOptions batch_options_of(const options::FlagValues& given) {
  BatchOptions batch{.file = *given.last("FILE"),
                     .relative_to = given.last("--relative-to"),
                     .files = given.files};
  if (const std::optional<std::string> jobs = given.last("--jobs")) {
    batch.workers =
        static_cast<int>(at_place("-j", [&] { return options::parse_count(*jobs, 1, 1024); }));
  }
  batch.timeout = given.parsed("--timeout", options::parse_time_limit);
  if (const std::optional<std::string> mirror = given.last("--mirror")) {
    batch.files.mirror = absolute_path(*mirror);
  }
  return batch;
}

// A suite can be swept, and a sweep needs only a baseline to be a suite.
YamlNode read_batch_file(const std::string& path, std::string_view what, const InputFiles& files) {
  constexpr int format_version = 1;
  if (!files.exists(path)) {
    reject("{}: there is no such file", path);
  }
  const std::vector<YamlNode> layers = load_yaml_layers(path, {}, what, format_version, files);
  YamlNode document;
  for (const YamlNode& layer : layers) {
    layer.refuse_blanks();
    document.merge(layer);
  }
  Names keys = Space::file_keys;
  keys.insert(keys.end(),
              {"timeout", "cost", "derive", "pareto", "require", "baseline", "tolerance"});
  document.allow_only(keys);
  return document;
}

Duration timeout_of(const BatchOptions& options, const YamlNode& document) {
  const YamlNode* stated = document.find("timeout");
  const Duration timeout = options.timeout.value_or(
      stated != nullptr ? stated->parsed(parse_duration) : from_seconds(600));
  if (timeout == Duration{}) {
    reject("{}: the timeout must be more than zero",
           options.timeout ? "--timeout" : stated->place());
  }
  return timeout;
}

void run_points(const std::vector<int>& points, const BatchOptions& options, Duration timeout,
                const std::function<Json(int point)>& work,
                const std::function<void(int point, Json record)>& take) {
  Progress progress{size_of(points)};
  const auto answer = [&work](int point) {
    return serialized(json_line(with_errors_as_rows([&] { return work(point); })));
  };
  run_in_workers(
      points, options.workers.value_or(usable_cores()), timeout, answer, [&](const WorkDone& done) {
        Json record;
        if (done.how == WorkDone::How::answered) {
          std::string line;
          deserialize(done.answer, line);
          record = Json::parse(line);
        } else {
          record["row"] = done.how == WorkDone::How::crashed
                              ? error_row("crash", "the worker died: " + done.crash)
                              : error_row("timeout", "not done after " + to_string(timeout));
        }
        progress.count(record["row"]["verdict"] == "pass");
        take(done.item, std::move(record));
      });
}

}  // namespace spillway::sweep
