// The section of the text report that says what --verify compared, and how each output came out.
#pragma once

#include "sim/study/result.h"

namespace spillway::run {

// The result must have a verification.
bool rounds_as_tflm(const Graph& graph);

std::string verify_section(const study::Result& result);

}  // namespace spillway::run
