// Measures how deep each stack gets, and notices when one grows into the program's data.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/iss/core/core.h"
#include "models/iss/program/program.h"
#include "models/iss/system/board.h"
#include "models/iss/system/record.h"

namespace spillway::iss {

class StackWatch {
 public:
  StackWatch(const Program& program, const std::vector<Region>& regions, Core& core);

  // This is cheap, and tells whether `look` has anything to see.
  [[nodiscard]] bool has_grown() const {
    return *lowest_[0] < stacks_[0].lowest || *lowest_[1] < stacks_[1].lowest;
  }

  // The code from `first` to `last` has just run. Start-up code may put the stack anywhere, and
  // other code only by way of a switch of stacks.
  void look(uint32_t first, uint32_t last, bool is_starting);
  // Call it after an MSR or a CPS at this address, which may have moved a stack.
  void look_after_system_instruction(uint32_t address);

  // A thread's stack is set aside with it, under the address of its exception frame.
  void leave_thread(uint32_t frame);
  void enter_thread(uint32_t frame);

  // A line about the first overflow, if there has been one.
  [[nodiscard]] const std::optional<std::string>& overflow() const { return overflow_; }
  void finish(Record& record) const;

 private:
  // A stack with no top is not watched.
  struct Stack {
    uint32_t top = 0;
    uint32_t floor = 0;
    uint32_t lowest = 0;
  };

  void move(bool is_process, uint32_t top);
  uint32_t floor_under(uint32_t top);
  [[nodiscard]] bool sets_sp(uint32_t first, uint32_t last) const;
  [[nodiscard]] uint32_t halfword_at(uint32_t address) const;
  [[nodiscard]] std::string what_lies_under(uint32_t floor) const;

  const Program& program_;
  const std::vector<Region>& regions_;
  Core& core_;
  // Each of these has the main stack, and then the process stack.
  std::array<uint32_t*, 2> lowest_;
  std::array<Stack, 2> stacks_{};
  std::array<uint32_t, 2> deepest_{};
  std::map<uint32_t, Stack> waiting_;
  std::map<uint32_t, uint32_t> floors_;
  std::optional<std::string> overflow_;
};

}  // namespace spillway::iss
