// An online softmax divides after its product, where the untiled graph divides before it. So the
// product's results are the only values that --verify cannot compare bit for bit.
#pragma once

#include <map>
#include <string_view>
#include <utility>

#include "workloads/reference/evaluation.h"

namespace spillway::reference {

// The tests allow float32 results the same error against real runtimes, for the same reason.
inline constexpr double online_tolerance = 1e-4;

class OnlineErrors {
 public:
  // The largest error in a region of a tensor, as a share of that tensor's largest finite value.
  double measure(const Evaluation& expected, TensorId id, const Box& region,
                 std::string_view bytes);

 private:
  std::map<std::pair<const Evaluation*, TensorId>, double> largest_values_;
};

}  // namespace spillway::reference
