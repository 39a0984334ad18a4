// A core with the system round it: reset, exceptions, timers, semihosting and a profiler.
#pragma once

#include <memory>
#include <vector>

#include "models/iss/core/core.h"
#include "models/iss/program/loading.h"
#include "models/iss/program/program.h"
#include "models/iss/system/board.h"
#include "models/iss/system/record.h"
#include "models/iss/system/run_options.h"

namespace spillway::iss {

class Machine {
 public:
  // Loads the program and resets the core, which must be new. All but the options must outlive it.
  Machine(const Program& program, Core& core, Board& board, const RunOptions& options);
  ~Machine();

  // Sets the level of one of the NVIC's lines, which are numbered from 0. It may be called within
  // a call to the port or the board.
  void set_interrupt(int line, bool level);

  // Runs the program to its end. The program's own mistakes are in the record, and do not throw.
  Record run();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

// Runs a program on plain memories that have no wait states.
Record run_alone(const Program& program, const Features& features, const CycleTable& table,
                 const std::vector<Region>& regions, const RunOptions& options);

}  // namespace spillway::iss
