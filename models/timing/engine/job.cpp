#include "models/timing/engine/job.h"

#include <algorithm>

namespace spillway::inline hw {

Bytes KernelCall::bytes_as(Operand::Role role) const {
  Bytes total;
  for (const Operand& operand : operands) {
    total += operand.role == role ? operand.pattern.bytes() : Bytes{};
  }
  return total;
}

const Operand& KernelCall::first_as(Operand::Role role) const {
  const auto found = std::find_if(operands.begin(), operands.end(),
                                  [role](const Operand& operand) { return operand.role == role; });
  // A tile that lies wholly in the padding reads nothing.
  static const Operand absent{.rate = {1}};
  return found != operands.end() ? *found : absent;
}

bool KernelCall::has_4_bit_weights() const {
  return !is_float(arithmetic) && bits_of(first_as(Operand::Role::right).type) == 4;
}

std::vector<Stream> streams_of(const KernelCall& call, int64_t left_passes, int64_t right_passes) {
  std::vector<Stream> streams;
  for (const Operand& operand : call.operands) {
    streams.push_back(
        {.pattern = operand.pattern,
         .direction = operand.role == Operand::Role::result ? Direction::write : Direction::read,
         .passes = operand.role == Operand::Role::left    ? left_passes
                   : operand.role == Operand::Role::right ? right_passes
                                                          : 1,
         .memory = operand.memory});
  }
  return streams;
}

}  // namespace spillway::inline hw
