#include "workloads/reference/online_error.h"

#include <cmath>
#include <limits>

namespace spillway::reference {

double OnlineErrors::measure(const Evaluation& expected, TensorId id, const Box& region,
                             std::string_view bytes) {
  const Tensor& tensor = expected.graph.tensors[id];
  const auto [entry, is_new] = largest_values_.try_emplace({&expected, id}, 0);
  double& largest = entry->second;
  if (is_new) {
    for (const double value :
         decode_values(expected.bytes(id), tensor.type, volume(tensor.shape))) {
      largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
    }
  }
  const Values got = decode_values(bytes, tensor.type, volume(region));
  const Values wanted =
      decode_values(crop(tensor, expected.bytes(id), region), tensor.type, volume(region));
  double worst = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    if (got[i] != wanted[i] && !(std::isnan(got[i]) && std::isnan(wanted[i]))) {
      const double error = std::abs(got[i] - wanted[i]) / largest;
      worst = std::isnan(error) ? std::numeric_limits<double>::infinity() : std::max(worst, error);
    }
  }
  return worst;
}

}  // namespace spillway::reference
