#include "sim/exec/startup_folder.h"

#include <filesystem>

#include "sim/cross/compiler.h"
#include "sim/cross/core.h"
#include "sim/cross/startup.h"
#include "sim/report/table.h"
#include "support/files/files.h"
#include "support/formats/json.h"

namespace spillway::exec {
namespace {

// A file that cannot be read is taken to be someone else's.
bool may_replace(const std::filesystem::path& path) {
  std::error_code ignored;
  try {
    return !std::filesystem::exists(std::filesystem::symlink_status(path, ignored)) ||
           (std::filesystem::is_regular_file(path, ignored) &&
            cross::is_startup_file({path.filename(), read_bytes(path, Bytes{1 << 20})}));
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace

StartupFolder save_startup(const Platform& platform, const std::string& folder, FileGuard& guard) {
  if (folder.empty()) {
    reject("--emit-startup: it must name a folder");
  }
  check_can_make_folder(folder);
  const auto inside = [&folder](std::string_view name) {
    return (std::filesystem::path{folder} / name).string();
  };
  StartupFolder saved{.platform = platform.name, .folder = folder};
  const std::vector<codegen::File> files = cross::startup_files(platform);
  for (const codegen::File& file : files) {
    if (!may_replace(inside(file.path))) {
      reject("{}: exec did not write this, so it will not be overwritten; choose another folder",
             inside(file.path));
    }
    saved.files.push_back(file.path);
  }
  guard.will_write_in(folder, saved.files);
  make_folder(folder);
  for (const codegen::File& file : files) {
    write_atomically(inside(file.path), file.text);
  }

  for (const Names& words : {Names{std::string{cross::usual_compiler}},
                             cross::compiler_flags(platform), cross::linker_flags(),
                             Names{"-I", folder, "-T", inside(cross::linker_script_name),
                                   inside(cross::startup_code_name)}}) {
    saved.command.insert(saved.command.end(), words.begin(), words.end());
  }
  saved.notices = cross::design_of(platform).caveats;
  return saved;
}

std::string text_report(const StartupFolder& saved) {
  return fmt::format(
             "PASS  {} now has {}, for {}\n\nBuild a program with\n  {} main.c -lm -o main.elf\n",
             printable(saved.folder), join(saved.files), saved.platform,
             printable(command_line(saved.command))) +
         report::bullets("Notes", saved.notices);
}

std::string json_report(const StartupFolder& saved) {
  Names command = saved.command;
  std::ranges::transform(command, command.begin(), printable);
  return json_text({{"version", 1},
                    {"verdict", "pass"},
                    {"folder", printable(saved.folder)},
                    {"files", saved.files},
                    {"command", command},
                    {"notices", saved.notices}});
}

}  // namespace spillway::exec
