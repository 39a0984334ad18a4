// Runs a program for the STM32F446 on the interpreter alone, and prints how many instructions it
// ran. scripts/benchmark times it.
#include <cstdio>
#include <exception>

#include <fmt/core.h>

#include "models/iss/system/machine.h"
#include "support/files/files.h"

int main(int count, char** words) try {
  using namespace spillway;
  if (count != 2) {
    fmt::print(stderr, "usage: spillway_alone PROGRAM.elf\n");
    return 2;
  }
  const std::vector<iss::Region> regions{{"sram", 0x20000000, 128 << 10, true},
                                         {"flash", 0x08000000, 512 << 10, false}};
  const iss::Program program = iss::parse_elf(read_bytes(words[1], Bytes{64 << 20}));
  const iss::Record record = iss::run_alone(program, {}, {}, regions, {});
  fmt::print("{}\n", record.instructions);
  return record.ending == iss::Ending::exited ? record.exit_code : 1;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
