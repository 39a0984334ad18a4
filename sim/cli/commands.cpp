#include "sim/cli/commands.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "models/spec/load.h"
#include "models/spec/silicon/technology.h"
#include "sim/advise/command.h"
#include "sim/calibrate/command.h"
#include "sim/compile/command.h"
#include "sim/exec/command.h"
#include "sim/imports/diagnose/command.h"
#include "sim/imports/replay/command.h"
#include "sim/probe/command.h"
#include "sim/regress/command.h"
#include "sim/report/table.h"
#include "sim/run/command.h"
#include "sim/sweep/command.h"
#include "support/files/file_guard.h"
#include "workloads/readers/load.h"

namespace spillway::cli {
namespace {

void print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    reject("cannot write to standard output: {}", std::strerror(errno));
  }
}

void tell(const std::string& message) {
  std::fprintf(stderr, "spillway: %s\n", printable(message).c_str());
}

options::Reply answer_list(const options::FlagValues& given) {
  const std::string name = given.last("NAME").value_or("");
  std::string text;
  Names known;
  for (const auto& [title, files] : {std::pair{"Platforms", built_in_platforms()},
                                     {"Workloads", readers::built_in_workloads()},
                                     {"Runtimes", built_in_parts()},
                                     {"Parts", built_in_parts()},
                                     {"Technologies", built_in_technologies()}}) {
    if (const EmbeddedFile* file = find_embedded(files, name)) {
      return {std::string{file->text}};
    }
    std::vector<Names> rows;
    for (const EmbeddedFile& file : files) {
      if (contains(built_in_runtimes(), file.name) == (title == std::string_view{"Runtimes"})) {
        rows.push_back({known.emplace_back(file.name), std::string{file.summary()}});
      }
    }
    text += fmt::format("{}\n{}\n", title, report::format_table(rows, "ll"));
  }
  if (!name.empty()) {
    reject("there is no built-in '{}'{}", name, suggestion(name, known));
  }
  return {text + "'spillway list NAME' prints one as YAML to start from.\n"};
}

options::Command list_command() {
  return {"list",
          "Lists the built-in platforms, workloads, runtimes, parts and technologies, or prints "
          "one as YAML",
          {"esp32-s3 > my-board.yaml"},
          {options::Flag{"NAME", "", "The one to print"}},
          answer_list};
}

}  // namespace

const std::vector<options::Command>& commands() {
  static const std::vector<options::Command> all{
      list_command(),
      run::inspect_command(),
      run::analyze_command(),
      run::run_command(),
      advise::advise_command(),
      compile::compile_command(),
      exec::exec_command(),
      run::check_command(),
      sweep::sweep_command(),
      regress::regress_command(),
      imports::diagnose_command(),
      imports::replay_command(),
      calibrate::calibrate_command(),
      probe::probe_command(),
  };
  return all;
}

ExitStatus invoke(options::Invocation invocation) {
  // Outputs are declared before any work, so that a clash with an input leaves every file as it
  // was. The files in an output folder are declared later, where their names are known.
  invocation.given.files.guard = std::make_shared<FileGuard>();
  for (const options::Flag& flag : invocation.command->flags) {
    if (const auto path = invocation.given.last(flag.name()); path && flag.names_output_file()) {
      invocation.given.files.guard->will_write(*path);
    }
  }
  const options::Reply reply = invocation.command->run(invocation.given);
  print(reply.output);
  for (const std::string& note : reply.notes) {
    tell("note: " + note);
  }
  if (!reply.complaint.empty()) {
    tell(reply.complaint);
  }
  return reply.passes ? ExitStatus::yes : ExitStatus::no;
}

ExitStatus run_words(const Names& words) {
  try {
    const auto invocation = options::parse_command_line(commands(), words);
    return invocation ? invoke(*invocation) : ExitStatus::yes;
  } catch (const InputError& error) {
    tell(error.what());
    return ExitStatus::bad_input;
  } catch (const FileClash& clash) {
    tell(clash.what());
    return ExitStatus::bad_input;
  } catch (const std::bad_alloc&) {
    tell("out of memory: the model or its plan is too large for this machine");
    return ExitStatus::bad_input;
  } catch (const std::exception& error) {
    tell(fmt::format("internal error, please report it: {}", error.what()));
    return ExitStatus::bug;
  }
}

}  // namespace spillway::cli
