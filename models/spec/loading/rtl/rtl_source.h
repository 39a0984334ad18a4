// Reads a part's `rtl` key, which names a user's own Verilog module and says how to build it.
#pragma once

#include "models/spec/platform.h"

namespace spillway::inline hw {

RtlSource read_rtl_source(const YamlNode& part, const InputFiles& files);

// Returns a whole number as Verilog text that keeps its value on Verilator's command line.
std::string verilog_number(int64_t value);

}  // namespace spillway::inline hw
