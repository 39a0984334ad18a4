// What a user should know of a run that went on regardless.
#pragma once

#include <string>
#include <utility>

#include "support/text.h"

namespace spillway::iss {

// Each is kept once, and only the first few, since a loop may raise them without end.
class Warnings {
 public:
  [[nodiscard]] bool is_full() const { return lines_.size() >= most; }
  [[nodiscard]] const Names& lines() const { return lines_; }

  void add(std::string line) {
    if (!is_full() && !contains(lines_, line)) {
      lines_.push_back(std::move(line));
    }
  }

 private:
  static constexpr size_t most = 16;
  Names lines_;
};

}  // namespace spillway::iss
