// Says what an NPU's sparsity and its weight decoder gained, and where each figure came from.
#pragma once

#include "sim/study/result.h"
#include "support/formats/json.h"

namespace spillway::run {

Names sparsity_notices(const study::Result& result);

// Returns null if no weights are encoded.
Json encoded_weights_json(const Graph& graph);

}  // namespace spillway::run
