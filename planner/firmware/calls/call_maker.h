// Turns a plan's commands into calls, and collects the kernels and parameters that those name.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "planner/firmware/calls/tile_calls.h"

namespace spillway::firmware {

class CallMaker {
 public:
  CallMaker(const Graph& graph, const Plan& plan);

  // The calls wait for nothing yet.
  std::vector<Call> calls_of(CommandId id);

  [[nodiscard]] const Names& kernels() const { return kernels_; }
  [[nodiscard]] const std::vector<Parameters>& parameters() const { return parameters_; }

 private:
  int number_of(const std::string& kernel);
  int64_t offset_of_parameters(const KernelUse& use);
  const Layer& layer(OperatorId id);
  [[nodiscard]] Bytes scratch_of(OperatorId op) const;

  void add_transfer(const Command& command, Call common, std::vector<Call>& calls);
  void add_unpacking(const Command& command, Call common, std::vector<Call>& calls);
  void add_use(const Command& command, const KernelUse& use, Call common, std::vector<Call>& calls);
  [[nodiscard]] Tile tile_of(const Command& command, const KernelUse& use) const;

  const Graph& graph_;
  const Plan& plan_;
  std::vector<OperatorId> served_;
  std::vector<TensorId> roots_;
  std::map<OperatorId, Layer> layers_;
  Names kernels_;
  std::vector<Parameters> parameters_;
  std::map<const KernelUse*, int64_t> parameter_offsets_;
  int64_t parameter_words_ = 0;
};

}  // namespace spillway::firmware
