// A kernel library's loops are named after types of operator. Where compiled firmware has several
// kernels for one type, it gives an operator this attribute to say which loop prices it.
#pragma once

#include <string>

#include "workloads/graph/attributes.h"

namespace spillway::inline graph::attr {

inline constexpr Key<std::string> kernel_name{"kernel_name"};

}  // namespace spillway::inline graph::attr
