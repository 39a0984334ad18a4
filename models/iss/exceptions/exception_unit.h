// Takes a core into its handlers and out of them, between slices.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "models/iss/core/core.h"
#include "models/iss/exceptions/faults.h"
#include "models/iss/exceptions/frames.h"
#include "models/iss/exceptions/nvic.h"
#include "models/iss/exceptions/system_control.h"
#include "models/iss/program/program.h"
#include "models/iss/system/warnings.h"
#include "models/iss/watch/profiler.h"
#include "models/iss/watch/stack_watch.h"

namespace spillway::iss {

// Any of its functions may end the run.
class ExceptionUnit {
 public:
  struct Neighbours {
    const Program& program;
    Core& core;
    Nvic& nvic;
    SystemControl& control;
    Profiler& profiler;
    StackWatch& stacks;
    Warnings& warnings;
  };

  ExceptionUnit(const Neighbours& neighbours, bool handles_all_faults);

  // Enters the handler of the exception that is due.
  void enter();
  // The instruction at `address` has returned with this code. Returns whether a thread now runs.
  bool leave(uint32_t address, ExcReturn code);
  void call_supervisor(uint32_t address);
  // Makes the fault's exception pending if the program is to handle it, and else ends the run.
  void raise(const Fault& fault);

  [[nodiscard]] int64_t taken() const { return taken_; }
  // The line about the fault that a handler is still dealing with, if there is one.
  [[nodiscard]] const std::optional<std::string>& open_fault() const { return open_fault_; }

 private:
  void start_handler(ExcReturn code, uint32_t origin);
  void check_return(uint32_t address, ExcReturn code) const;

  Neighbours near_;
  State& state_;
  bool handles_all_faults_;
  int64_t taken_ = 0;
  std::optional<std::string> open_fault_;
  int fault_exception_ = 0;
};

}  // namespace spillway::iss
