// Builds C for a platform's core with a cross-compiler. Each object and each program is cached
// under a digest of all that went into it.
#pragma once

#include <string>
#include <vector>

#include "models/spec/platform.h"
#include "sim/codegen/firmware.h"

namespace spillway::cross {

inline constexpr std::string_view usual_compiler = "arm-none-eabi-gcc";

// All the flags for compiling, and those that linking needs beside them.
Names compiler_flags(const Platform& platform);
Names linker_flags();

class Compiler {
 public:
  // `command` is GCC or Clang with any further flags. If it is empty, SPILLWAY_CC gives it, or else
  // it is the usual compiler. One that is not installed is rejected.
  Compiler(const Platform& platform, const std::string& command, const InputFiles& files);

  // Compiles each .c file, links them by the linker script among the files, and returns the ELF.
  [[nodiscard]] std::string build(const std::vector<codegen::File>& files) const;

  // The first line of its --version.
  [[nodiscard]] const std::string& version() const { return version_; }

 private:
  Names compile_;
  Names link_;
  std::string version_;
  std::string identity_;  // It covers all that a build depends on, but for the sources.
};

}  // namespace spillway::cross
