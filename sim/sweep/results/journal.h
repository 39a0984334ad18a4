// An append-only log of a sweep's finished points, from which an interrupted sweep resumes.
#pragma once

#include <array>
#include <ctime>

#include "support/files/inputs.h"
#include "support/formats/json.h"
#include "support/units.h"

namespace spillway::sweep {

// Each point is one line of JSON, keyed by its command line. Each run appends to a file of its own,
// so shards need no lock, and a line that was cut short spoils no other. Only the lines' offsets
// are held in memory.
class Journal {
 public:
  // Reads the journals in `folder`. It skips records that are stale, and those whose points are
  // worth another try.
  Journal(std::string folder, Duration timeout, InputFiles inputs);
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;
  ~Journal();

  // Returns the digest of this program, whose results alone are reused.
  [[nodiscard]] const std::string& build() const { return build_; }

  [[nodiscard]] bool has(const Names& words) const { return places_.contains(key_of(words)); }
  [[nodiscard]] Json record_of(const Names& words) const;
  // The record's `inputs` are the digests of the files that it was made from. A record without them
  // is not reused.
  void add(const Names& words, Json record);
  // Adds a line of another machine's journal, unless it is one that would be skipped in a file.
  void adopt(std::string_view line);

 private:
  using Key = std::array<char, 32>;
  struct Place {
    int file = 0;
    int64_t offset = 0;
  };

  [[nodiscard]] Key key_of(const Names& words) const;
  [[nodiscard]] bool still_holds(const Json& record);
  void read_file(int file);
  void check(bool has_worked) const;

  std::string folder_;
  Duration timeout_;
  InputFiles inputs_;
  std::string build_;
  Names files_;
  std::map<Key, Place> places_;
  Digests present_inputs_;
  int own_file_ = -1;  // This is the descriptor of the last file, once this run has created it.
  int64_t own_size_ = 0;
  std::time_t last_synced_ = 0;
};

}  // namespace spillway::sweep
