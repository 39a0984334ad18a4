// Writes what a bare-metal program needs to start on a platform: a linker script, start-up code,
// and a header that describes the chip.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/spec/platform.h"
#include "sim/codegen/firmware.h"

namespace spillway::cross {

// A stretch of one memory.
struct Area {
  int memory = 0;
  Address begin = 0;
  Address end = 0;

  [[nodiscard]] Bytes size() const { return Bytes{end - begin}; }
};

// Data and the stack go with the fast pool if that is in SRAM.
int data_memory(const Platform& platform);

// The files for a user's own program, which has all the memories to itself.
std::vector<codegen::File> startup_files(const Platform& platform);

// The same files for a program that shares the memories with a plan's pools. It has no heap, and
// does not start the C library. `symbols` has more lines for the linker script.
std::vector<codegen::File> bare_startup_files(const Platform& platform, const Area& code,
                                              const Area& data, std::optional<int> dma,
                                              const std::string& symbols);

// Whether a file's text is that of one of these, perhaps for another platform.
bool is_startup_file(const codegen::File& file);

inline constexpr std::string_view linker_script_name = "link.ld";
inline constexpr std::string_view startup_code_name = "startup.c";

}  // namespace spillway::cross
