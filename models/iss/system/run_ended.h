// How any part of a machine ends the run.
#pragma once

#include <stdexcept>
#include <string>

#include "models/iss/system/record.h"

namespace spillway::iss {

// It is thrown only between slices, never through the interpreter, and `Machine::run` catches it.
struct RunEnded : std::runtime_error {
  RunEnded(Ending how, const std::string& line, int code = 0)
      : std::runtime_error{line}, ending{how}, exit_code{code} {}

  Ending ending;
  int exit_code;
};

}  // namespace spillway::iss
