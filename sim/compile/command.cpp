#include "sim/compile/command.h"

#include "sim/codegen/names.h"
#include "sim/compile/folder.h"
#include "sim/compile/report.h"
#include "sim/options/table.h"
#include "sim/run/report.h"
#include "sim/run/saving.h"
#include "sim/run/scenario/command.h"
#include "sim/study/firmware/requirements.h"
#include "support/files/files.h"

namespace spillway::compile {
namespace {

using options::Flag;
using options::for_output;
using options::Group;

codegen::Options options_of(const options::FlagValues& given, const study::Request& request) {
  codegen::Options chosen{.name = given.last("--name").value_or("net"),
                          .has_self_test = !given.has("--no-self-test"),
                          .request = options::flags_of(request)};
  at_place("--name", [&] { codegen::check_name(chosen.name); });
  chosen.request.insert(chosen.request.begin(), request.model);
  return chosen;
}

options::Reply answer_compile(const options::FlagValues& given) {
  study::Request request = options::request_of(given);
  run::refuse_scenario(request, "compile");
  const std::string folder = given.last("--output").value_or("");
  if (folder.empty()) {
    reject("-o: it must name a folder");
  }
  check_can_make_folder(folder);
  request = study::for_our_runtime(std::move(request), "compile writes");
  const codegen::Options chosen = options_of(given, request);

  study::Result result = study::run_study(request);
  Names& notices = result.graph.notices;
  const auto note = [&notices](const Names& more) {
    notices.insert(notices.end(), more.begin(), more.end());
  };
  note(options::notes_on_idle_flags(given));
  options::Reply reply{.passes = result.passes()};
  Names unsaved;
  if (result.passes()) {
    const codegen::Firmware firmware = at_place(request.model, [&] {
      return codegen::generate(result.graph, result.platform, result.plan(), chosen);
    });
    note(firmware.notices);
    note(save_firmware(firmware, folder, *given.files.guard));
    const Compiled compiled{result, firmware, folder};
    reply.output =
        given.has("--json") ? json_report(compiled) : text_report(compiled, given.has("--verbose"));
  } else {
    reply.output = given.has("--json") ? run::json_report(result)
                                       : run::text_report(result, given.has("--verbose"));
    unsaved.push_back(folder);
  }
  const Names others = run::save_files(given, request, result, "--emit-plan");
  unsaved.insert(unsaved.end(), others.begin(), others.end());
  reply.complaint = run::complaint_about(unsaved, result);
  return reply;
}

}  // namespace

options::Command compile_command() {
  const options::Flags own{
      {"-o,--output", "DIR", "The folder for the firmware", for_output | options::required},
      {"--name", "NAME", "Starts the names of its files and functions (default: net)", for_output},
      {"--no-self-test", "", "Leaves out the self-test, which takes an inference here", for_output},
      {"--emit-plan", "FILE", "Saves the plan", for_output}};
  return {"compile",
          "Writes a model's firmware in C, and predicts its latency",
          {"model.tflite -p stm32f446 -m 32K -o net --name net"},
          options::joined({options::model_command_flags(), own, flags_in(Group::platform),
                           flags_in(Group::saved_plan), flags_in(Group::planner),
                           flags_in(Group::plan_source), flags_in(Group::imports),
                           run::side_output_flags()}),
          answer_compile};
}

}  // namespace spillway::compile
