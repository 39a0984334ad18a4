#include "models/timing/engine/core/counted_code.h"

namespace spillway::inline hw {

double CountedLoop::turns(const Trips& trips) const {
  double product = 1;
  for (const Trip factor : factors) {
    product *= static_cast<double>(trips[factor]);
  }
  return product;
}

double CountedCode::cycles(const Trips& trips) const {
  double total = 0;
  for (const CountedLoop& loop : loops) {
    total += loop.turns(trips) * loop.cycles;
  }
  return total;
}

double CountedCode::accesses(const Trips& trips, Direction direction) const {
  double total = 0;
  for (const CountedLoop& loop : loops) {
    total += loop.turns(trips) * (direction == Direction::read ? loop.loads : loop.stores);
  }
  return total;
}

}  // namespace spillway::inline hw
