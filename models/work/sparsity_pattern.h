// Structured sparsity, written N:M, in which at most N of each M weights are not zero.
#pragma once

#include <string_view>
#include <utility>

#include "support/arithmetic.h"

namespace spillway::inline work {

// Returns N and M.
std::pair<int64_t, int64_t> parse_sparsity_pattern(std::string_view text);

}  // namespace spillway::inline work
