#include "sim/sweep/results/journal.h"

#include <cstring>
#include <filesystem>
#include <fstream>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/digest.h"
#include "support/files/files.h"

namespace spillway::sweep {
namespace {

constexpr std::string_view journal_suffix = ".jsonl";
constexpr std::size_t digest_length = 32;

// Each line starts with the digest of the rest, so that damage of any kind shows.
std::string sealed(const Json& record) {
  const std::string text = json_line(record);
  return fmt::format("[\"{}\",{}]\n", content_digest(text), text);
}

std::optional<Json> unsealed(std::string_view line) {
  constexpr std::size_t start = digest_length + 4;
  const std::string_view text =
      line.size() > start ? line.substr(start, line.size() - start - 1) : "";
  if (text.empty() || line.substr(2, digest_length) != content_digest(text)) {
    return std::nullopt;
  }
  return parse_json(text);
}

}  // namespace

Journal::Journal(std::string folder, Duration timeout, InputFiles inputs)
    : folder_{std::move(folder)},
      timeout_{timeout},
      inputs_{std::move(inputs)},
      build_{file_digest("/proc/self/exe")} {
  if (build_.empty()) {
    reject("cannot read /proc/self/exe, to tell this build's results from another's");
  }
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator{folder_, no_folder}) {
    if (entry.path().extension() == journal_suffix) {
      files_.push_back(entry.path().string());
    }
  }
  std::sort(files_.begin(), files_.end());
  for (int file = 0; file < size_of(files_); ++file) {
    read_file(file);
  }
}

Journal::~Journal() {
  if (own_file_ >= 0) {
    fdatasync(own_file_);
    close(own_file_);
  }
}

Journal::Key Journal::key_of(const Names& words) const {
  Key key{};
  content_digest(build_ + json_line(words)).copy(key.data(), key.size());
  return key;
}

bool Journal::still_holds(const Json& record) {
  if (record.value("build", "") != build_ || !record.contains("inputs") ||
      record.value("timeout_s", to_seconds(timeout_)) != to_seconds(timeout_)) {
    return false;
  }
  const auto inputs = record["inputs"].get<Digests>();
  return std::all_of(inputs.begin(), inputs.end(), [this](const auto& input) {
    if (!present_inputs_.contains(input.first)) {
      present_inputs_[input.first] = inputs_.present_digest(input.first);
    }
    return present_inputs_[input.first] == input.second;
  });
}

void Journal::read_file(int file) {
  std::ifstream stream{files_[file], std::ios::binary};
  int64_t offset = 0;
  for (std::string line; std::getline(stream, line); offset += std::ssize(line) + 1) {
    if (const std::optional<Json> record = unsealed(line); record && still_holds(*record)) {
      const Key key = key_of(record->at("words").get<Names>());
      if (!record->contains("timeout_s") || !places_.contains(key)) {
        places_[key] = {file, offset};
      }
    }
  }
}

Json Journal::record_of(const Names& words) const {
  const Place place = places_.at(key_of(words));
  std::ifstream stream{files_[place.file], std::ios::binary};
  std::string line;
  std::getline(stream.seekg(place.offset), line);
  std::optional<Json> record = unsealed(line);
  if (!record) {
    reject("{}: it changed while the sweep ran; run it again", files_[place.file]);
  }
  return *std::move(record);
}

void Journal::adopt(std::string_view line) {
  if (const std::optional<Json> record = unsealed(line); record && still_holds(*record)) {
    add(record->at("words").get<Names>(), *record);
  }
}

void Journal::check(bool has_worked) const {
  if (!has_worked) {
    reject(
        "{}: cannot save a point: {}. Those that were finished are kept, and the same command does "
        "the rest",
        folder_, std::strerror(errno));
  }
}

void Journal::add(const Names& words, Json record) {
  if (own_file_ < 0) {
    std::string& path = files_.emplace_back(fmt::format("{}/XXXXXX{}", folder_, journal_suffix));
    own_file_ = mkostemps(path.data(), size_of(journal_suffix), O_CLOEXEC);
    check(own_file_ >= 0);
    const mode_t mask = umask(0);
    umask(mask);
    fchmod(own_file_, DEFFILEMODE & ~mask);
  }
  if (record["row"].value("failure.kind", "") == "timeout") {
    record["timeout_s"] = to_seconds(timeout_);
  }
  record["build"] = build_;
  record["words"] = words;
  const std::string line = sealed(record);
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t written = write(own_file_, rest.data(), rest.size());
    check(written > 0);
    rest.remove_prefix(written);
  }
  // Syncing at most once a second keeps quick points from waiting for the disk.
  if (std::exchange(last_synced_, std::time(nullptr)) != std::time(nullptr)) {
    check(fdatasync(own_file_) == 0 || errno == EINVAL);
  }
  places_[key_of(words)] = {size_of(files_) - 1, own_size_};
  own_size_ += std::ssize(line);
}

}  // namespace spillway::sweep
