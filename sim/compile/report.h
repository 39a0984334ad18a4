// The reports of `compile`, for a model that fits. Any other gets the report of `analyze`.
#pragma once

#include <string>

#include "sim/codegen/firmware.h"
#include "sim/study/result.h"

namespace spillway::compile {

struct Compiled {
  const study::Result& result;
  const codegen::Firmware& firmware;
  std::string folder;
};

// With `verbose`, the whole report of `run` comes first.
std::string text_report(const Compiled& compiled, bool verbose);
std::string json_report(const Compiled& compiled);

}  // namespace spillway::compile
