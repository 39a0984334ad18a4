// What is known of a program's run when it has ended. It can be sent back from a worker.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace spillway::iss {

enum class Ending {
  exited,        // The program asked to, by semihosting, or returned from its entry point.
  fault,         // This includes an unmapped address, an unknown instruction and a stack overflow.
  endless_loop,  // This includes a sleep that nothing can end.
  limit,         // It ran more instructions than `RunOptions` allows.
};

struct FunctionRecord {
  std::string name;
  uint32_t address = 0;
  int64_t calls = 0;
  int64_t self_cycles = 0;   // Over all functions, these add up to the run's cycles.
  int64_t total_cycles = 0;  // It includes the function's callees, but not interrupts.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(name, address, calls, self_cycles, total_cycles);
  }
};

// One call of a function or of an exception's handler. Calls in one context nest properly.
struct CallRecord {
  int function = 0;  // It is a position in `Record::functions`.
  int depth = 0;
  int context =
      0;  // The thread that began at reset is 0, handlers are 1, and other threads follow.
  int64_t start_cycle = 0;
  int64_t end_cycle = 0;
};

struct Record {
  Ending ending = Ending::exited;
  std::string error;  // Unless it exited, this is one line with the address and the symbol.
  int exit_code = 0;

  int64_t instructions = 0;
  int64_t cycles = 0;
  int64_t sleep_cycles = 0;  // They are part of `cycles`.
  int64_t exceptions = 0;

  std::string output;  // It is valid UTF-8, with no control characters but tabs and line ends.
  int64_t dropped_output_bytes = 0;
  std::vector<std::string> warnings;

  int64_t stack_bytes = 0;          // The main stack was this deep at most.
  int64_t process_stack_bytes = 0;  // The same for the deepest of the threads' stacks.

  std::vector<FunctionRecord> functions;  // Those that ran, with the most self cycles first.
  std::vector<CallRecord> calls;          // They are in order of their starts.
  int64_t dropped_calls = 0;              // The shortest are left out when there are too many.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(ending, error, exit_code, instructions, cycles, sleep_cycles, exceptions, output,
            dropped_output_bytes, warnings, stack_bytes, process_stack_bytes, functions, calls,
            dropped_calls);
  }
};

}  // namespace spillway::iss
