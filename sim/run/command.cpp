#include "sim/run/command.h"

#include <unistd.h>

#include "planner/plan/file/file.h"
#include "sim/options/table.h"
#include "sim/run/report.h"
#include "sim/run/saving.h"
#include "sim/run/scenario/command.h"
#include "sim/scenario/scenario.h"
#include "sim/study/arrays/array_files.h"
#include "sim/study/request_files.h"
#include "support/files/files.h"

namespace spillway::run {
namespace {

using options::Flag;
using options::FlagValues;
using options::for_output;
using options::Group;

Flag graph_output_flag() {
  return {"--emit-graph", "FILE", "Saves what an outside planner is given", for_output};
}

options::Flags output_flags() {
  const Flag plan{"-o,--output", "FILE", "Saves the plan, if it passes", for_output};
  return options::joined({options::Flags{plan}, side_output_flags()});
}

options::Reply answer_inspect(const FlagValues& given) {
  const study::Request request = options::request_of(given);
  refuse_scenario(request, "inspect");
  const Names notices = options::notes_on_idle_flags(given);
  study::Model model = study::inspect_model(request.model, request.model_options);
  model.graph.notices.insert(model.graph.notices.begin(), notices.begin(), notices.end());
  if (const std::optional<std::string> path = given.last("--emit-graph")) {
    write_atomically(*path,
                     planner::problem_as_json({.graph = model.graph, .model = request.model}));
  }
  return {given.has("--json") ? json_report(model) : text_report(model, given.has("--verbose"))};
}

template <study::Depth depth>
options::Reply answer_to_depth(const FlagValues& given) {
  study::Request request = options::request_of(given);
  request.depth = depth;
  request.iss.shows_progress = isatty(STDERR_FILENO) != 0;
  if (scenario::is_scenario(request)) {
    return answer_scenario(given, request);
  }
  const Names notices = options::notes_on_idle_flags(given);
  study::Result result = study::run_study(request);
  result.graph.notices.insert(result.graph.notices.begin(), notices.begin(), notices.end());
  const Names unsaved = save_files(given, request, result, "--output");
  return {.output = given.has("--json") ? json_report(result)
                                        : text_report(result, given.has("--verbose")),
          .passes = result.passes(),
          .complaint = complaint_about(unsaved, result)};
}

options::Reply answer_check(const FlagValues& given) {
  if (!given.has("--plan") && !given.has("--schedule")) {
    reject("--plan or --schedule is required; see --help");
  }
  return answer_to_depth<study::Depth::analyze>(given);
}

}  // namespace

options::Flags side_output_flags() {
  return {{"--emit-schedule", "FILE", "Saves the planner's decisions", for_output},
          graph_output_flag(),
          {"--html", "FILE", "Saves a report with pictures, as one file", for_output}};
}

Names save_files(const FlagValues& given, const study::Request& request,
                 const study::Result& result, const std::string& plan_flag) {
  if (!result.simulation) {
    study::guard_all_but_the_model(request);
  }
  Names unsaved;
  const auto save = [&](const std::string& flag, bool is_possible,
                        const std::function<std::string()>& content) {
    if (const std::optional<std::string> path = given.last(flag)) {
      is_possible ? write_atomically(*path, content()) : unsaved.push_back(*path);
    }
  };
  if (const std::optional<std::string> folder = given.last("--save-outputs")) {
    result.passes() ? study::save_outputs(*folder, *result.verification)
                    : unsaved.push_back(*folder);
  }
  const bool has_plan = result.passes() && result.has_plan();
  save(plan_flag, has_plan, [&] {
    return plan_as_json(result.graph, result.platform, result.plan(), result.model.options);
  });
  save("--trace", has_plan, [&] { return trace_report(result); });
  save("--html", true, [&] { return html_report(result); });
  save("--emit-graph", true, [&] {
    return planner::problem_as_json(
        {result.graph, &result.platform, request.planner_options, request.model});
  });
  save("--emit-schedule", result.analysis && result.analysis->schedule, [&] {
    return planner::schedule_as_json(result.graph, result.platform, *result.analysis->schedule);
  });
  return unsaved;
}

std::string complaint_about(const Names& unsaved, const study::Result& result) {
  if (unsaved.empty()) {
    return "";
  }
  return fmt::format("{} is not written, since {}", join(unsaved),
                     !result.passes()              ? "the answer is no"
                     : result.graph.is_precompiled ? "a compiled model has no plan"
                                                   : "a saved plan has no schedule");
}

options::Command inspect_command() {
  return {"inspect",
          "Describes a model: operators, sizes, inputs and outputs",
          {"model.tflite -v"},
          options::joined({options::model_command_flags(), {graph_output_flag()}}),
          answer_inspect};
}

options::Command check_command() {
  return {"check",
          "Checks a saved plan or schedule",
          {"model.onnx --plan plan.json"},
          options::joined(
              {options::model_command_flags(),
               flags_in(Group::platform),
               {options::flag_named("--plan", "The plan"), options::flag_named("--schedule")}}),
          answer_check};
}

options::Command analyze_command() {
  return {"analyze",
          "Plans a model and checks the plan",
          {"model.onnx -m 256K+8M --input-shape input:1x3x160x160 -o plan.json"},
          options::joined({options::model_command_flags(), flags_in(Group::platform),
                           flags_in(Group::planner), flags_in(Group::plan_source),
                           flags_in(Group::imports), output_flags()}),
          answer_to_depth<study::Depth::analyze>};
}

options::Command run_command() {
  const Flag trace{"--trace", "FILE", "Saves a timeline that Perfetto opens", for_output};
  return {"run",
          "Plans, checks and simulates",
          {"mobilenetv2-int8 -m 64K+8M", "model.tflite -p esp32-s3 --verify --html run.html",
           "mlperf-kws -p stm32f446 --iss --verify", "doorbell.yaml -p stm32u575"},
          options::joined({options::model_command_flags(), flags_in(Group::platform),
                           flags_in(Group::saved_plan), flags_in(Group::planner),
                           flags_in(Group::plan_source), output_flags(), flags_in(Group::timing),
                           options::Flags{trace}, flags_in(Group::imports),
                           flags_in(Group::execution)}),
          answer_to_depth<study::Depth::run>};
}

}  // namespace spillway::run
