#include "sim/cross/compiler.h"

#include <cstdlib>
#include <map>
#include <set>

#include "sim/cross/core.h"
#include "sim/cross/startup.h"
#include "support/digest.h"
#include "support/files/build_cache.h"
#include "support/files/files.h"
#include "support/processes/process.h"
#include "support/processes/workers.h"

namespace spillway::cross {
namespace {

using Texts = std::map<std::string, std::string_view>;

constexpr Bytes largest_product{64 << 20};
constexpr std::string_view what_to_install =
    "On Debian or Ubuntu: sudo apt install --no-install-recommends gcc-arm-none-eabi "
    "libnewlib-arm-none-eabi";

Names followed_by(Names words, const Names& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

// Builds run in a folder of their own, so the path must not be relative.
std::string installed(const std::string& name, const InputFiles& files) {
  const std::string path = find_program(contains(name, '/') ? files.located(name) : name);
  if (path.empty()) {
    reject(
        "--iss needs a compiler for Arm's cores, and there is no {}. {}. --cc or SPILLWAY_CC names "
        "another",
        name, what_to_install);
  }
  files.note_program(contains(name, '/') ? absolute_path(path) : name);
  return absolute_path(path);
}

std::string output_of(const Names& words, const std::string& folder, std::string_view input = "") {
  const Duration limit = from_seconds(10 * 60);
  const Finished finished = run_program(words, folder, limit, input);
  if (finished.how == Finished::How::succeeded) {
    return finished.output;
  }
  const std::string log = build_cache("firmware") + "/last-failure.log";
  write_atomically(log, command_line(words) + "\n" + finished.errors + finished.output);
  const Names lines = split(finished.errors, '\n');
  const auto has = [](std::string_view part) {
    return [part](const std::string& line) { return line.find(part) != std::string::npos; };
  };
  // The linker's own complaints do not have the word "error".
  const auto error = std::min(std::ranges::find_if(lines, has("error")),
                              std::ranges::find_if(lines, has("undefined reference")));
  const bool lacks_library = std::ranges::any_of(lines, has("string.h: No such")) ||
                             std::ranges::any_of(lines, has("nosys.specs"));
  reject("{} cannot build the firmware: {}; the rest is in {}{}", file_name_of(words.front()),
         finished.how == Finished::How::timed_out ? "it has not ended after " + to_string(limit)
         : error != lines.end()                   ? *error
                                : fmt::format("its status is {}", finished.status),
         log, lacks_library ? fmt::format(". It needs newlib. {}", what_to_install) : "");
}

// Clang has no C library of its own, so it borrows the headers of GCC's.
std::string library_headers(const std::string& gcc) {
  const std::string lines = output_of({gcc, "-E", "-x", "c", "-"}, "/", "#include <string.h>\n");
  const std::size_t end = lines.find("/string.h\"");
  if (end == std::string::npos) {
    reject("{} has no C library. {}", gcc, what_to_install);
  }
  const std::size_t begin = lines.rfind('"', end) + 1;
  return lines.substr(begin, end - begin);
}

// Adds a file's text, and that of all the others that it includes, however indirectly.
void add_with_headers(const std::string& name, const Texts& texts, std::set<std::string>& seen,
                      std::string& all) {
  const auto file = texts.find(name);
  if (file == texts.end() || !seen.insert(name).second) {
    return;
  }
  constexpr std::string_view directive = "#include \"";
  const std::string_view text = file->second;
  all += text;
  for (std::size_t at = text.find(directive); at != std::string_view::npos;
       at = text.find(directive, at)) {
    at += directive.size();
    add_with_headers(std::string{text.substr(at, text.find('"', at) - at)}, texts, seen, all);
  }
}

}  // namespace

Names compiler_flags(const Platform& platform) {
  return followed_by(core_flags(platform), {"-O2", "-ffunction-sections", "-fdata-sections"});
}

Names linker_flags() {
  return {"-Wl,--gc-sections", "-nostartfiles", "--specs=nosys.specs"};
}

Compiler::Compiler(const Platform& platform, const std::string& command, const InputFiles& files) {
  const char* variable = std::getenv("SPILLWAY_CC");
  Names words{std::string{usual_compiler}};
  if (!command.empty()) {
    words = at_place("--cc", [&] { return split_command(command); });
  } else if (variable != nullptr && !trim(variable).empty()) {
    words = at_place("SPILLWAY_CC", [&] { return split_command(variable); });
  }
  const std::string program = installed(words.front(), files);
  const Names own_flags{words.begin() + 1, words.end()};
  identity_ = output_of({program, "--version"}, "/");
  version_ = printable(identity_.substr(0, identity_.find('\n')));

  // In strict C99 a compiler fuses no multiplication with an addition, which would round otherwise.
  Names flags = followed_by(compiler_flags(platform), {"-std=c99", "-ffp-contract=off"});
  if (version_.find("clang") == std::string::npos) {
    link_ = followed_by(followed_by({program}, flags), own_flags);
  } else {
    const std::string gcc = installed(std::string{usual_compiler}, files);
    identity_ += output_of({gcc, "--version"}, "/");
    link_ = followed_by({gcc}, flags);
    // GCC allows unaligned accesses by default, and the DSP kernels need them.
    flags = followed_by(flags, {"--target=arm-none-eabi", "-fshort-enums", "-munaligned-access",
                                "-fomit-frame-pointer", "-isystem", library_headers(gcc)});
  }
  compile_ = followed_by(followed_by({program}, flags), own_flags);
  link_ = followed_by(link_, linker_flags());
  identity_ += command_line(compile_) + command_line(link_);
}

std::string Compiler::build(const std::vector<codegen::File>& files) const {
  Texts texts;
  for (const codegen::File& file : files) {
    texts[file.path] = file.text;
  }
  const std::string cache = build_cache("firmware");
  Names objects;
  std::vector<std::pair<std::string, std::string>> missing;  // Each is a source and its object.
  std::string digests{texts.at(std::string{linker_script_name})};
  for (const auto& [name, text] : texts) {
    if (name.ends_with(".c")) {
      std::set<std::string> seen;
      std::string all = identity_;
      add_with_headers(name, texts, seen, all);
      const std::string digest = content_digest(all);
      digests += digest;
      objects.push_back(fmt::format("{}/{}-{}.o", cache, name, digest));
      if (!file_exists(objects.back())) {
        missing.emplace_back(name, objects.back());
      }
    }
  }

  const std::string program = fmt::format("{}/{}.elf", cache, content_digest(digests));
  if (!file_exists(program)) {
    const TemporaryFolder folder;
    for (const auto& [name, text] : texts) {
      write_atomically(folder.path() + "/" + name, text);
    }
    // Other runs may share the cache, so a file appears there only when it is whole.
    const auto make = [&folder](const Names& words, const std::string& product) {
      output_of(followed_by(words, {"-o", file_name_of(product)}), folder.path());
      const std::string made = folder.path() + "/" + file_name_of(product);
      if (!file_exists(made)) {
        reject("{} writes no output, so it is no compiler", words.front());
      }
      write_atomically(product, read_bytes(made, largest_product));
      return true;
    };
    run_in_children(size_of(missing), [&](int item) {
      return int{make(followed_by(compile_, {"-c", missing[item].first}), missing[item].second)};
    });
    make(followed_by(followed_by(link_, objects), {"-T", std::string{linker_script_name}, "-lm"}),
         program);
  }
  return at_place(program, [&] { return read_bytes(program, largest_product); });
}

}  // namespace spillway::cross
