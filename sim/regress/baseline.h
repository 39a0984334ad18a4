// The baseline of a suite, which records how each case did, and its JSON file.
#pragma once

#include <map>

#include "sim/scenario/study.h"
#include "support/formats/json.h"

namespace spillway::regress {

struct StageRecord {
  Names operators;
  double seconds = 0;
  std::string bottleneck;
  Names engines;
  // These are tiles, MACs and bytes, under the keys that a result gives them.
  std::map<std::string, int64_t> counts;
};

using Metrics = std::map<std::string, double>;

// What a baseline keeps of one case.
struct CaseRecord {
  std::string name;
  std::string verdict;
  std::string failure;
  // This has digests of the model and of each part of the platform, and the options and the pools.
  std::map<std::string, std::string> setup;
  std::string schedule;  // This is the schedule's digest.
  Metrics metrics;
  Metrics exact_run;  // The metrics of a run with --exact, if there was one.
  std::vector<StageRecord> stages;
};

struct Baseline {
  std::string spillway;  // This is the version that wrote the baseline.
  std::vector<CaseRecord> cases;
};

// The record has the usual metrics, and those that are `gated` by a tolerance.
CaseRecord case_record(const study::Request& request, const study::Result& result,
                       const Names& gated);
// The setup and the stages are those of each task alone, under the task's name.
CaseRecord case_record(const scenario::Result& result, const Names& gated);

// `result` is as `--json` prints it.
Metrics metrics_of(const Json& result, const Names& columns);

Json case_json(const CaseRecord& record);
CaseRecord case_in(const JsonField& entry);

inline constexpr Bytes largest_baseline{256 << 20};

inline bool has_merge_conflict(const std::string& text) {
  return text.find("\n<<<<<<< ") != std::string::npos;
}

std::string baseline_text(const Baseline& baseline);
Baseline read_baseline(const std::string& path, const InputFiles& files);

}  // namespace spillway::regress
