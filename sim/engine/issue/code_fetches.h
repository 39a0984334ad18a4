// What it costs compiled firmware to fetch its code, and to read its table.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/spec/platform.h"
#include "planner/firmware/sizes.h"

namespace spillway::sim {

// Code goes in the first memory that cannot be written, or else with the weights.
int code_memory(const Platform& platform);

// A stretch of code that a command goes through.
struct CodeUse {
  Address address = 0;
  Bytes size;
  Bytes looped;  // It goes through this much of the start again for each step of its job.
};

// Where code shares a cache with data, its fetches are streams like any other, so weights evict it
// and it contends with copies. A cache of its own is followed here instead.
class CodeFetches {
 public:
  static constexpr const char* runtime = "the runtime";
  static constexpr const char* hooks = "the hooks";

  CodeFetches(const Platform& platform, int core, const firmware::FlashSizes& sizes);

  // Gives each name a place of its own, which is at `offset` if that is known.
  CodeUse use_of(const std::string& name, Bytes size, Bytes looped,
                 std::optional<Bytes> offset = std::nullopt);
  // Takes the uses in the order in which they run, and returns what a cache of code alone adds.
  Cycles first_pass_stalls(const CodeUse& use);

  // Adds all else that the uses cost. Calls that repeat in a loop share an `entry` of the table.
  void add_to(Job& job, const std::vector<CodeUse>& uses, int64_t entry) const;

 private:
  [[nodiscard]] Cycles stalls_for(double lines) const;

  const Platform& platform_;
  int core_;
  int memory_ = 0;
  Stream table_;
  Address start_ = 0;
  Bytes taken_;
  std::map<std::string, Bytes> places_;
  bool shares_cache_ = false;
  const CacheSpec* own_cache_ = nullptr;
  std::optional<CacheTags> tags_;
  Bytes line_;
  double line_cycles_ = 0;  // What the core waits for each line that it has to fetch.
};

}  // namespace spillway::sim
