// Saves the files with which a user builds a program for a platform, and says how to use them.
#pragma once

#include <string>

#include "models/spec/platform.h"
#include "support/files/file_guard.h"

namespace spillway::exec {

struct StartupFolder {
  std::string platform;
  std::string folder;
  Names files;
  Names command;  // The program's own sources, and then `-lm -o FILE`, go after these words.
  Names notices;
};

// It replaces only files that it has written itself, and rejects any other before it writes.
StartupFolder save_startup(const Platform& platform, const std::string& folder, FileGuard& guard);

std::string text_report(const StartupFolder& saved);
std::string json_report(const StartupFolder& saved);

}  // namespace spillway::exec
