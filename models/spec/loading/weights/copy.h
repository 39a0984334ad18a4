// Places the weights for a runtime that copies them from flash to RAM when it loads a model.
#pragma once

#include "models/spec/load.h"
#include "models/spec/loading/pool_request.h"

namespace spillway::inline hw {

// Moves the weights pool to RAM, and adds a request for the flash that still holds the model.
// `requests` must be in the order of `all_pools`. On a chip with no flash, this does nothing.
void request_weights_copy(Platform& platform, const PlatformOptions& options,
                          std::vector<PoolRequest>& requests);

}  // namespace spillway::inline hw
