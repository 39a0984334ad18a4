#include "sim/run/sections/verify_text.h"

#include <algorithm>

#include "sim/report/table.h"
#include "sim/study/firmware/firmware_run.h"
#include "workloads/reference/online_error.h"

namespace spillway::run {

bool rounds_as_tflm(const Graph& graph) {
  return std::ranges::any_of(graph.operators,
                             [](const Operator& op) { return op.numerics.follows_tflm; });
}

std::string verify_section(const study::Result& result) {
  const sim::Verification& verification = *result.verification;
  const Names& seeded = result.seeded_inputs;
  std::vector<Names> rows{{"inputs", seeded.empty() ? "from files"
                                                    : fmt::format("{} seeded, with --seed {}",
                                                                  join(seeded), result.seed)},
                          {"compared", fmt::format("{} written by {}, with the untiled graph",
                                                   to_string(verification.compared),
                                                   counted(verification.commands, "command"))}};
  if (result.firmware) {
    rows.back().back() = fmt::format("{} of the firmware's outputs, with the untiled graph",
                                     to_string(verification.compared));
  }
  if (rounds_as_tflm(result.graph)) {
    rows.push_back({"rounding", "as in TensorFlow Lite Micro"});
  }
  if (verification.online_error) {
    rows.push_back(
        {"online softmax", fmt::format("errs by {:.1e} of the largest result, where {:.0e} is "
                                       "allowed; the rest is compared bit for bit",
                                       *verification.online_error, reference::online_tolerance)});
  }
  if (verification.frames > 1) {
    rows.insert(
        rows.begin() + 1,
        Names{"frames", fmt::format("{}; each after the first has inputs from the next seed",
                                    verification.frames)});
  }
  for (const sim::VerifiedOutput& output : verification.outputs) {
    rows.push_back(
        {fmt::format("output {}", &output - verification.outputs.data()),
         fmt::format("{}: {}", output.tensor.name,
                     output.differing == 0
                         ? "identical"
                         : fmt::format("differs in {} of {}", with_commas(output.differing),
                                       counted(volume(output.tensor.shape), "element")))});
    if (result.firmware && output.differing > 0) {
      const study::OutputError& error =
          result.firmware->errors[&output - verification.outputs.data()];
      rows.back().back() +=
          fmt::format(", by up to {:.3g} where {:.3g} is allowed", error.largest, error.allowed);
    }
  }
  return report::section("Verify", rows);
}

}  // namespace spillway::run
