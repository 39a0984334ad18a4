// Spreads the weights pool over all the memories of its list, as `pools.weights.split` asks.
#pragma once

#include "models/spec/load.h"
#include "models/spec/loading/pool_request.h"

namespace spillway::inline hw {

// Whether the weights are to be split. If the platform asks for that but its runtime cannot do it,
// this adds a notice.
bool settle_split(Platform& platform, const YamlNode& document);

// Replaces the request for one weights pool by one for each memory with room, the fastest first.
// The memories must already have their `kept` room.
// `others` are the requests for all the other pools. One of those with no size is left `wanted`.
std::vector<PoolRequest> split_request(const Platform& platform, const YamlNode& document,
                                       const PlatformOptions& options, const PoolRequest& weights,
                                       const std::vector<PoolRequest>& others, Bytes wanted);

}  // namespace spillway::inline hw
