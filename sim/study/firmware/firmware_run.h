// Runs a plan as real firmware on the instruction-set simulator (--iss).
#pragma once

#include <optional>
#include <vector>

#include "sim/codegen/known_values.h"
#include "sim/engine/firmware/run_on_chip.h"
#include "sim/study/firmware/image.h"
#include "sim/study/request.h"
#include "sim/study/result.h"

namespace spillway::study {

// How far one output was from the reference's, in its stored values, over all frames.
struct OutputError {
  double largest = 0;
  double allowed = 0;
};

struct FirmwareRun {
  sim::Simulation formulas;     // The same plan, as it runs without --iss.
  sim::ChipRecord program;      // From reset to the end of the last inference.
  sim::ChipCounters inference;  // The first inference alone.
  int64_t first_cycle = 0;      // It began then.
  std::string compiler;
  std::optional<int> dma;  // The copy hooks drove this engine.
  Bytes code;
  std::string code_memory;
  std::vector<OutputError> errors;  // Only a verified run has any.
};

// The engine that ran a command. In firmware that may be another than the plan names.
int engine_that_ran(const Result& result, CommandId id);

// Builds the firmware once, to be run with or without RTL. Its arguments must outlive it.
class FirmwareRunner {
 public:
  FirmwareRunner(const Request& request, const Target& target, const Plan& plan,
                 const std::map<TensorId, Values>& inputs);
  FirmwareRunner(const FirmwareRunner&) = delete;
  FirmwareRunner& operator=(const FirmwareRunner&) = delete;

  // `rtl` may be null. Firmware that does not fit, or does not end, has no simulation.
  [[nodiscard]] Execution run(const rtl::RtlBlocks* rtl) const;

 private:
  [[nodiscard]] planner::Failure failure_of(const sim::ChipRecord& record) const;

  const Request& request_;
  const Plan& plan_;
  int frames_;
  std::string compiler_;
  codegen::KnownValues known_;
  Image image_;
  sim::Simulation formulas_;
};

}  // namespace spillway::study
