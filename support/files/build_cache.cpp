#include "support/files/build_cache.h"

#include <cstdlib>
#include <filesystem>

#include "support/error.h"

namespace spillway {

std::string build_cache(const std::string& kind) {
  using Path = std::filesystem::path;
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return Path{value != nullptr ? value : ""};
  };
  const Path folder = !variable("SPILLWAY_CACHE").empty() ? variable("SPILLWAY_CACHE")
                      : !variable("XDG_CACHE_HOME").empty()
                          ? variable("XDG_CACHE_HOME") / "spillway"
                          : variable("HOME") / ".cache/spillway";
  std::error_code error;
  std::filesystem::create_directories(folder / kind, error);
  if (error) {
    reject("{}: cannot keep builds there: {}; set SPILLWAY_CACHE to another folder",
           folder.string(), error.message());
  }
  return std::filesystem::absolute(folder / kind).string();
}

}  // namespace spillway
