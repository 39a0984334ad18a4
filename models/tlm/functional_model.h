// The interface through which a run computes real values. Engines model only time, so a functional
// model reads and writes each command's bytes beside them, by debug transport.
#pragma once

#include <string>
#include <string_view>

#include "models/timing/engine/job.h"

namespace spillway::inline hw {

// Memory holds this until it is written. It is the largest int8, and four of it are nearly the
// largest float32, so a result that depends on it stands out.
inline constexpr char poison = 0x7f;

// Reaches the bytes in memory as one engine sees them. It takes no time and leaves no trace in any
// counter.
class DebugPort {
 public:
  virtual ~DebugPort() = default;

  [[nodiscard]] virtual std::string read(const AccessPattern& pattern) = 0;
  virtual void write(const AccessPattern& pattern, std::string_view bytes) = 0;
};

// What an engine in RTL does with a command's bytes itself. The functional model does the rest.
enum class DataRole { none, copies, multiplies };

class FunctionalModel {
 public:
  virtual ~FunctionalModel() = default;

  // These are called before the first command of each frame, and after its last. Frames come in
  // order, but one may be loaded before the one before it is unloaded.
  virtual void load(int frame, DebugPort& port) = 0;
  virtual void unload(int frame, DebugPort& port) = 0;
  // These are called when a command starts and ends, with the port of the command's engine. `start`
  // returns the matrices for the engine to multiply, or null if the model has computed the result
  // itself.
  virtual MatrixJob* start(int frame, int command, DebugPort& port, DataRole data_role,
                           const Job& job) = 0;
  virtual void end(int frame, int command, DebugPort& port) = 0;
  // It is called after the last frame. The run is in a process of its own, and only the returned
  // bytes come back.
  [[nodiscard]] virtual std::string collect() = 0;
};

}  // namespace spillway::inline hw
