// Runs one program on the SystemC models of a platform, once or for several frames.
#pragma once

#include "rtl/host/design.h"
#include "sim/engine/program.h"
#include "sim/engine/record.h"

namespace spillway::sim {

// The run starts from cold caches. With `exact`, every bus burst is a transaction.
RunRecord execute(const Platform& platform, const Program& program, bool exact,
                  const rtl::RtlBlocks* rtl = nullptr);

}  // namespace spillway::sim
