#include "sim/run/scenario/command.h"

#include "sim/run/scenario/report.h"
#include "sim/study/request_files.h"
#include "support/files/files.h"

namespace spillway::run {

options::Reply answer_scenario(const options::FlagValues& given, const study::Request& request) {
  for (const char* flag : {"--output", "--emit-schedule", "--emit-graph", "--save-outputs"}) {
    if (given.has(flag)) {
      refuse_scenario(request, flag);
    }
  }
  const scenario::Result result = scenario::run_scenario(request);
  if (!result.outcome) {
    study::guard_all_but_the_model(result.scenario.common);
  }
  options::Reply reply;
  if (const std::optional<std::string> path = given.last("--trace")) {
    if (result.outcome) {
      write_atomically(*path, trace_report(result));
    } else {
      reply.complaint = fmt::format("{} is not written, since the answer is no", *path);
    }
  }
  if (const std::optional<std::string> path = given.last("--html")) {
    write_atomically(*path, html_report(result));
  }
  reply.output = given.has("--json") ? json_text(result_json(result))
                                     : text_report(result, given.has("--verbose"));
  reply.passes = result.passes();
  reply.notes = options::notes_on_idle_flags(given);
  return reply;
}

void refuse_scenario(const study::Request& request, std::string_view command) {
  if (scenario::is_scenario(request)) {
    reject("{} is for a single model, and {} is a scenario; name the model of one of its tasks",
           command, request.model);
  }
}

}  // namespace spillway::run
