// Builds a design into a shared library with Verilator and make, and caches the library under a
// digest of all that went into it.
#include <filesystem>
#include <regex>
#include <set>
#include <thread>

#include "rtl/host/design.h"
#include "support/digest.h"
#include "support/files/build_cache.h"
#include "support/files/files.h"
#include "support/processes/process.h"

namespace spillway::rtl {
namespace {

namespace fs = std::filesystem;

constexpr Bytes largest_build_product{1 << 30};

fs::path cache_folder() {
  return build_cache("rtl");
}

std::string first_error_in(const std::string& output) {
  const Names lines = split(output, '\n');
  const auto found = std::find_if(lines.begin(), lines.end(), [](const std::string& line) {
    return line.starts_with("%Error") || line.find("error") != std::string::npos ||
           line.find("***") != std::string::npos;
  });
  return replace_all(found != lines.end() ? *found : lines.front(), "%Error: ", "");
}

class Build {
 public:
  explicit Build(const Design& design)
      : design_{design}, kind_{block_names[static_cast<std::size_t>(design.kind)]} {}

  std::string library() {
    const std::string tools =
        run({"verilator", "--version"}) + run({"g++", "--version"}) + run({"make", "--version"});
    write_sources();
    // Only Verilator knows which files a user's module draws on, so what it makes of them is the
    // key.
    const Names options = verilator_options();
    const Names translation =
        with({"verilator", "--cc", "--exe", "harness.cpp", "merge_waves.cpp"}, options);
    const bool is_built_in = design_.own.files.empty();
    if (!is_built_in) {
      check_connections(run(translation));
      guard_files_read();
    }
    const fs::path cached =
        cache_folder() /
        fmt::format("{}-{}.so", kind_,
                    content_digest(tools + join(options) + sources_and_translation()));
    if (!fs::exists(cached)) {
      if (is_built_in) {
        run(translation);
      }
      list_ports();
      compile(cache_folder() /
              ("runtime-" + content_digest(tools + harness_ + join(compiler_options()))));
      write_atomically(cached.string(), read_bytes(inside("block.so"), largest_build_product));
    }
    return cached.string();
  }

 private:
  static Names with(Names words, const Names& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  [[nodiscard]] std::string inside(std::string_view name) const {
    return fmt::format("{}/{}", folder_.path(), name);
  }

  std::string run(const Names& words) {
    const Duration limit = from_seconds(15 * 60);
    const Finished finished = run_program(words, folder_.path(), limit);
    if (finished.how == Finished::How::not_found) {
      reject(
          "this needs Verilator 5, g++ and make, and there is no {}. On Debian or Ubuntu: sudo apt "
          "install verilator g++ make zlib1g-dev",
          words.front());
    }
    if (finished.how == Finished::How::timed_out) {
      reject("the RTL of '{}' is not built after {}", design_.name, to_string(limit));
    }
    if (finished.how == Finished::How::failed) {
      const std::string log = (cache_folder() / "last-failure.log").string();
      write_atomically(log, finished.errors + finished.output);
      reject("the RTL of '{}' does not compile: {}; the rest is in {}", design_.name,
             first_error_in(finished.errors), log);
    }
    return finished.errors + finished.output;
  }

  // A PSRAM controller is not the top module, so only Verilator sees the widths of its ports.
  void check_connections(const std::string& warnings) const {
    std::smatch match;
    if (std::regex_search(
            warnings, match,
            std::regex{
                R"(psram_system\.sv\S* \w+ port connection '(\w+)'[^\n]* generates (\d+) bits)"})) {
      reject("the RTL of '{}' needs a port '{}' of {}", design_.name, match[1].str(),
             counted(std::stoi(match[2].str()), "bit"));
    }
  }

  // An include can reach a file of any name, in any folder. Verilator lists those that it has read.
  void guard_files_read() const {
    const InputFiles files{.guard = design_.own.read_through.guard};
    for (const std::string& line :
         split(read_bytes(inside("Vblock__verFiles.dat"), largest_build_product), '\n')) {
      if (const std::size_t quote = line.find('"'); line.starts_with("S ")) {
        files.protect(fs::path{folder_.path()} / line.substr(quote + 1, line.size() - quote - 2));
      }
    }
  }

  void write_sources() {
    bool is_mutated = false;
    for (const EmbeddedFile& file : rtl_sources()) {
      std::string text{file.text};
      if (design_.mutation && file.name.starts_with(kind_)) {
        text = replace_all(text, design_.mutation->first, design_.mutation->second);
        is_mutated = is_mutated || text != file.text;
      }
      harness_ += file.name.ends_with(".cpp") || file.name.ends_with(".h") ? text : "";
      write_atomically(inside(file.name), text);
    }
    ensure(is_mutated == design_.mutation.has_value(), "a mutation matches nothing");
  }

  [[nodiscard]] std::string sources_and_translation() const {
    std::set<fs::path> files;
    for (const fs::directory_entry& file : fs::directory_iterator{folder_.path()}) {
      if (contains(Names{".sv", ".svh", ".cpp", ".h"}, file.path().extension().string())) {
        files.insert(file.path());
      }
    }
    std::string text;
    for (const fs::path& file : files) {
      text += read_bytes(file.string(), largest_build_product);
    }
    return text;
  }

  // These are all the options that affect Verilator's own run-time library.
  [[nodiscard]] Names compiler_options() const {
    Names options{
        "-CFLAGS",
        "-fPIC -fvisibility=hidden -fno-gnu-unique -include harness.h -DVL_PRINTF=spillway_print "
        "-DVL_USER_STOP -DVL_USER_FINISH -DVL_USER_FATAL",
        "-LDFLAGS", "-shared"};
    if (design_.has_waves) {
      options.emplace_back("--trace-fst");
    }
    if (design_.has_coverage) {
      options.emplace_back("--coverage-line");
    }
    return options;
  }

  // Verilator takes a `$` in a path for an environment variable, so such a path gets a link.
  std::string path_for_verilator(const fs::path& path) {
    if (!contains(path.string(), '$')) {
      return path.string();
    }
    const fs::path link =
        fmt::format("links/{}{}", links_++, replace_all(path.extension().string(), "$", "_"));
    fs::create_directories(inside("links"));
    fs::create_symlink(path, inside(link.string()));
    return link.string();
  }

  // Modules are found by their files' names. They and included files are looked for beside the
  // user's files, then in the include paths, and then among the built-in ones.
  Names source_options() {
    const InputFiles& files = design_.own.read_through;
    Names options;
    for (const std::string& file : design_.own.files) {
      if (!files.exists(file)) {
        reject("{}: the RTL of '{}' names this file, but it is not there", file, design_.name);
      }
      const fs::path path = fs::absolute(files.located(file));
      options =
          with(options, {"-y", path_for_verilator(path.parent_path()), path_for_verilator(path)});
    }
    for (const std::string& folder : design_.own.include_paths) {
      const fs::path path = fs::absolute(files.located(folder.empty() ? "." : folder));
      if (!fs::is_directory(path)) {
        reject("{}: the RTL of '{}' names this include path, but there is no such folder", folder,
               design_.name);
      }
      options = with(options, {"-y", path_for_verilator(path)});
    }
    return with(options, {"-y", "."});
  }

  // Each setting is one word that starts with its flag and has an `=`, so no value can pass for a
  // flag. A PSRAM controller is not the top module, so its own parameters go through a define.
  [[nodiscard]] Names setting_options() const {
    Names options;
    for (const auto& [name, value] : design_.own.defines) {
      options.push_back(fmt::format("-D{}={}", name, value));
    }
    for (const auto& [name, value] : design_.parameters) {
      options.push_back(fmt::format("-G{}={}", name, value));
    }
    std::string connections;
    for (const auto& [name, value] : design_.own.parameters) {
      if (design_.kind == BlockKind::psram) {
        connections += fmt::format(", .{}({})", name, value);
      } else {
        options.push_back(fmt::format("-G{}={}", name, value));
      }
    }
    if (!connections.empty()) {
      options.push_back("-DPSRAM_OWN_PARAMETERS=" + connections);
    }
    return options;
  }

  Names verilator_options() {
    Names options =
        with(compiler_options(),
             {"--prefix", "Vblock", "--Mdir", ".", "-o", "block.so", "--assert", "--no-timing",
              "-Wno-fatal", "-Wno-lint", "-Wno-style", "-Wwarn-WIDTH", "--timescale-override",
              "1ps/1ps", "--output-split", "0", "--no-MMD", "--skip-identical"});
    options = with(options, setting_options());
    const std::string module = design_.module();
    const bool is_psram = design_.kind == BlockKind::psram;
    options = with(options, {"--top-module", is_psram ? "psram_system" : module});
    if (is_psram) {
      options = with(options, {"-DPSRAM_CONTROLLER=" + module, "psram_pkg.sv"});
    }
    options = with(options, source_options());
    if (is_psram || design_.own.files.empty()) {
      options.push_back(is_psram ? "psram_system.sv" : module + ".sv");
    }
    return options;
  }

  void list_ports() const {
    const std::string header = read_bytes(inside("Vblock.h"), largest_build_product);
    const std::regex port{R"(VL_(IN|OUT)\w*\(\(?&?(\w+)\)?,(\d+),(\d+))"};
    std::string list;
    for (std::sregex_iterator match{header.begin(), header.end(), port};
         match != std::sregex_iterator{}; ++match) {
      list += fmt::format("{}PUT({}, {})\n", (*match)[1].str(), (*match)[2].str(),
                          std::stoi((*match)[3].str()) - std::stoi((*match)[4].str()) + 1);
    }
    write_atomically(inside("ports.h"), list);
  }

  // The run-time library takes longer to compile than most blocks, so its objects are kept too.
  void compile(const fs::path& runtime) {
    fs::create_directories(runtime);
    for (const fs::directory_entry& object : fs::directory_iterator{runtime}) {
      if (object.path().extension() == ".o") {
        fs::copy_file(object, inside(object.path().filename().string()));
      }
    }
    run({"make", "-f", "Vblock.mk", "-j",
         std::to_string(std::max(std::thread::hardware_concurrency(), 1U)), "OPT_FAST=-O1",
         "OPT_GLOBAL=-O1"});
    for (const fs::directory_entry& object : fs::directory_iterator{folder_.path()}) {
      const fs::path name = object.path().filename();
      if (name.string().starts_with("verilated") && name.extension() == ".o" &&
          !fs::exists(runtime / name)) {
        write_atomically((runtime / name).string(),
                         read_bytes(object.path().string(), largest_build_product));
      }
    }
  }

  const Design& design_;
  std::string kind_;
  TemporaryFolder folder_;
  std::string harness_;
  int links_ = 0;
};

}  // namespace

std::string verilate(const Design& design) {
  try {
    return Build{design}.library();
  } catch (const fs::filesystem_error& error) {
    reject("cannot build the RTL of '{}': {}", design.name, error.what());
  }
}

}  // namespace spillway::rtl
