// Arm's semihosting, for a host that has a console and nothing else. It opens no file of ours, and
// runs no command.
#pragma once

#include <cstdint>
#include <string>

#include "models/iss/core/core.h"
#include "models/iss/program/program.h"
#include "models/iss/system/record.h"
#include "models/iss/system/warnings.h"

namespace spillway::iss {

constexpr uint32_t semihosting_breakpoint = 0xab;

class Semihosting {
 public:
  // Make it just after reset, while the stack is empty.
  Semihosting(const Program& program, Core& core, Warnings& warnings, int64_t max_output_bytes);

  // Answers the call at this address, whose number is in R0. It throws `RunEnded` for an exit.
  void call(uint32_t address);

  [[nodiscard]] int64_t dropped_bytes() const { return dropped_bytes_; }
  void finish(Record& record);

 private:
  uint32_t answer(uint32_t number);
  uint32_t open();
  uint32_t read();
  uint32_t write();
  uint32_t use_handle(uint32_t number);
  uint32_t refuse(uint32_t number);
  uint32_t fail(uint32_t error);
  [[noreturn]] void end_program(uint32_t reason, uint32_t code);
  void print(uint8_t byte);

  [[noreturn]] void bad_pointer(uint32_t address) const;
  uint8_t byte_at(uint32_t address);
  uint32_t argument(uint32_t index);
  void put(uint32_t address, uint32_t value, uint32_t size = 4);

  const Program& program_;
  Core& core_;
  Warnings& warnings_;
  size_t max_output_bytes_;
  uint32_t stack_top_;
  uint32_t call_address_ = 0;
  uint32_t errno_ = 0;
  uint32_t features_position_ = 0;
  std::string output_;
  int64_t dropped_bytes_ = 0;
};

}  // namespace spillway::iss
