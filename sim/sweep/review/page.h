// Writes a sweep's web page. The scripts in this folder draw it.
#pragma once

#include "sim/sweep/results/table.h"

namespace spillway::sweep {

void write_sweep_page(const SweepTable& table, const std::string& path);

}  // namespace spillway::sweep
