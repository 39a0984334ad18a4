// Simulates a plan with real bytes (--verify), and compares all that each command writes with the
// values of the untiled graph. Each frame has its own inputs, and the state that the last one left.
#pragma once

#include "sim/engine/simulation.h"
#include "workloads/reference/evaluation.h"

namespace spillway::sim {

struct VerifiedOutput {
  Tensor tensor;
  std::string bytes;      // The simulated memory holds these at the end of the first frame.
  int64_t differing = 0;  // In the frame in which the most elements differ.
};

struct Verification {
  int frames = 0;        // The counts below are sums over all of these.
  int64_t commands = 0;  // The results of this many commands were compared.
  Bytes compared;
  int64_t array_macs = 0;     // An NPU in RTL did this many MACs.
  int64_t array_results = 0;  // It requantised this many values.
  // The largest error of a result of an online softmax, as a share of its tensor's largest value.
  std::optional<double> online_error;
  std::vector<VerifiedOutput> outputs;
  // It names the first mismatch and the outputs that differ, and is empty if all is well.
  std::string mismatch;
};

// `expected` is the first frame. The plan's buffers must lie in their pools. Whatever else is wrong
// with the plan shows as a mismatch.
std::pair<Simulation, Verification> simulate_and_verify(const reference::Evaluation& expected,
                                                        const Platform& platform, const Plan& plan,
                                                        SimulationOptions options = {});

}  // namespace spillway::sim
