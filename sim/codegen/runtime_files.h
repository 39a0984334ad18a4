// The C runtime of runtime/, which is compiled into the program and copied out unchanged.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "support/embedded.h"

namespace spillway::codegen {

std::span<const EmbeddedFile> runtime_sources();

// The name of the header that defines this kernel.
std::string header_of_kernel(const std::string& kernel);

// Adds the names of the runtime's headers that `text` includes, however indirectly. `text_of`
// returns a header's text.
void add_included(std::string_view text,
                  const std::function<std::string(const std::string&)>& text_of,
                  std::set<std::string>& names);

// Groups the kernels that share functions, so that compiling each group alone repeats no code.
std::vector<std::set<std::string>> kernel_families(const Names& kernels);

// A C literal that changes whenever any of the runtime does.
std::string runtime_release();

}  // namespace spillway::codegen
