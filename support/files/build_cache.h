// The folder in which builds are kept from one run to the next, under digests of their sources.
#pragma once

#include <string>

namespace spillway {

// Returns the absolute path of the folder for one kind of build, which it makes if need be.
std::string build_cache(const std::string& kind);

}  // namespace spillway
