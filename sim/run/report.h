// The reports of `inspect`, `analyze`, `check` and `run`, in each of their formats.
#pragma once

#include <string>

#include "sim/study/result.h"
#include "support/formats/json.h"

namespace spillway::run {

inline constexpr int result_version = 1;

inline Json number_or_null(const std::optional<double>& number) {
  return number ? Json(*number) : Json{};
}

// The reports of `inspect`. With `verbose`, the text lists every operator.
std::string text_report(const study::Model& model, bool verbose);
std::string json_report(const study::Model& model);

// With `verbose`, the text lists every layer and every stage.
std::string text_report(const study::Result& result, bool verbose);

Json failure_json(const Graph& graph, const planner::Failure& failure);
Json result_json(const study::Result& result);
std::string json_report(const study::Result& result);

// A page with pictures, as one file that needs no network.
std::string html_report(const study::Result& result);

// A simulated run in the Trace Event format, which Perfetto opens.
std::string trace_report(const study::Result& result);

}  // namespace spillway::run
