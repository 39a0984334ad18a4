#include "sim/compile/folder.h"

#include <deque>
#include <filesystem>

#include "sim/codegen/c_text.h"
#include "sim/codegen/runtime_files.h"
#include "support/files/files.h"

namespace spillway::compile {
namespace {

namespace fs = std::filesystem;

// A file that cannot be read is taken to be empty, and so to be someone else's.
std::string text_at(const fs::path& path) {
  constexpr Bytes limit{int64_t{4} << 30};
  std::error_code ignored;
  try {
    return fs::is_regular_file(path, ignored) ? read_bytes(path, limit) : "";
  } catch (const InputError&) {
    return "";
  }
}

bool is_signed(std::string_view text, const std::string& owner) {
  return text.substr(0, text.find('\n')).find(codegen::signature(owner)) != std::string_view::npos;
}

// The runtime's headers are copied unchanged, so they are known by their names and their guards.
bool is_runtime_header(const fs::path& path, std::string_view text) {
  const std::string stem = path.stem();
  return stem.starts_with("spw_") && path.extension() == ".h" &&
         text.find("#ifndef " + codegen::to_upper(stem) + "_H") != std::string_view::npos;
}

// The names of the folder's own C files and headers, in order.
Names sources_in(const fs::path& folder) {
  Names names;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder, ignored}) {
    if (contains(Names{".c", ".h", ".cpp"}, entry.path().extension().string())) {
      names.push_back(entry.path().filename());
    }
  }
  std::ranges::sort(names);
  return names;
}

Names other_models_in(const fs::path& folder, const std::string& name) {
  Names models;
  for (const std::string& file : sources_in(folder)) {
    const std::string model = fs::path{file}.stem();
    if (file.ends_with(".h") && model != name && is_signed(text_at(folder / file), model)) {
      models.push_back(model);
    }
  }
  return models;
}

// Returns whether the file must be written. One that is the same keeps its time, for make's sake.
bool check_replaceable(const fs::path& path, const std::string& text, const std::string& name) {
  std::error_code ignored;
  if (!fs::exists(fs::symlink_status(path, ignored))) {
    return true;
  }
  const std::string old = text_at(path);
  if (!is_signed(old, name) && !is_signed(old, "") && !is_runtime_header(path, old)) {
    reject(
        "{}: compile did not write this for '{}', so it will not be overwritten; move it, or "
        "choose another -o or --name",
        path.string(), name);
  }
  return old != text;
}

void remove_stale_files(const codegen::Firmware& firmware, const fs::path& folder) {
  std::error_code ignored;
  const std::string self_test = codegen::self_test_path(firmware.name);
  if (std::ranges::count(firmware.files, self_test, &codegen::File::path) == 0 &&
      is_signed(text_at(folder / self_test), firmware.name)) {
    fs::remove(folder / self_test, ignored);
  }

  const auto text_of = [&folder](const std::string& name) { return text_at(folder / name); };
  std::set<std::string> needed;
  Names headers;
  for (const std::string& name : sources_in(folder)) {
    const std::string text = text_of(name);
    if (is_runtime_header(name, text)) {
      headers.push_back(name);
    } else {
      codegen::add_included(text, text_of, needed);
    }
  }
  for (const std::string& name : headers) {
    if (!needed.contains(name)) {
      fs::remove(folder / name, ignored);
    }
  }
}

}  // namespace

Names save_firmware(const codegen::Firmware& firmware, const std::string& folder,
                    FileGuard& guard) {
  Names notices;
  for (const std::string& other : other_models_in(folder, firmware.name)) {
    if (to_lower(other) == to_lower(firmware.name)) {
      reject("{}: it holds the model '{}', whose macros would clash with those of '{}'", folder,
             other, firmware.name);
    }
    if (text_at(fs::path{folder} / (other + ".c")).find(codegen::runtime_release()) ==
        std::string::npos) {
      notices.push_back(fmt::format(
          "the model '{}' in this folder has another release of the runtime; compile it again",
          other));
    }
  }

  std::vector<const codegen::File*> changed;
  for (const codegen::File& file : firmware.files) {
    const fs::path path = fs::path{folder} / file.path;
    guard.will_write_in(path.parent_path(), {path.filename()});
    if (check_replaceable(path, file.text, firmware.name)) {
      changed.push_back(&file);
    }
  }
  // All are written before any is renamed, so that a failure is unlikely to mix old files with new.
  std::deque<AtomicFile> written;
  for (const codegen::File* file : changed) {
    const fs::path path = fs::path{folder} / file->path;
    make_folder(path.parent_path());
    written.emplace_back(path).append(file->text);
  }
  for (AtomicFile& file : written) {
    file.commit();
  }
  remove_stale_files(firmware, folder);
  return notices;
}

}  // namespace spillway::compile
