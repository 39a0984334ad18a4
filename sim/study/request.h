// The question that a study answers: one model, on one platform, with one source of a plan.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "models/spec/load.h"
#include "planner/external/exchange.h"
#include "rtl/host/block.h"
#include "sim/imports/trials.h"
#include "workloads/graph/load_options.h"

namespace spillway::study {

// Whether a study stops at the checked plan, or simulates it too.
enum class Depth { analyze, run };

struct BuiltInPlanner {
  std::string name;  // An empty name stands for the planner that the runtime names.
};

// A saved plan. It also supplies the options that the request leaves out.
struct PlanFile {
  std::string path;
};

// A planner's saved decisions, which are lowered to a plan afresh.
struct ScheduleFile {
  std::string path;
};

using PlanSource = std::variant<BuiltInPlanner, PlanFile, ScheduleFile, planner::PlannerCommand>;

// A .npy file with the values of one of the model's inputs.
struct InputArray {
  std::string name;  // The name may be empty if the model has only one input.
  std::string path;
};

// Whose integer kernels a TFLite model's operators follow, where those differ.
enum class Rounding { litert, tflm };

struct VerifyOptions {
  std::vector<InputArray> inputs;
  std::uint64_t seed = 0;     // The inputs that have no file get random values from this seed.
  std::string output_folder;  // If it is empty, the outputs are not saved.
  std::optional<Rounding> rounding;  // By default it is the runtime's.
};

struct RtlOptions {
  std::vector<rtl::BlockKind> kinds;  // Parts of these kinds run as RTL in place of their models.
  std::optional<rtl::Waves> waves;
};

// How the plan's firmware is built, and run on the instruction-set simulator.
struct IssOptions {
  bool is_wanted = false;
  std::string compiler;  // If it is empty, the environment names one, or else it is Arm's GCC.
  std::optional<std::int64_t> max_instructions;
  bool shows_progress = false;
};

struct Request {
  Depth depth = Depth::run;
  std::string model;  // A path, or the name of a built-in network.
  LoadOptions model_options;
  std::string platform = "generic";
  PlatformOptions platform_options;
  PlanSource plan_source;
  planner::PlannerOptions planner_options;
  Names planned_for;  // Settings of the platform that only the planner sees.
  bool exact = false;
  int frames = 1;
  std::optional<VerifyOptions> verify;
  imports::ImportOptions imports;
  // The networks of a scenario's earlier tasks. A Linux driver has already imported their buffers.
  std::vector<std::shared_ptr<const Graph>> earlier_tasks;
  RtlOptions rtl;
  IssOptions iss;

  // The name of the built-in planner that was asked for. It is empty if none was.
  [[nodiscard]] std::string chosen_planner() const;

  // All of a request's files are read in one way, which its model and its platform share.
  [[nodiscard]] const InputFiles& files() const { return platform_options.files; }
  [[nodiscard]] Request reading_through(const InputFiles& files) const;
};

// Rejects a misspelt planner. This needs neither a model nor a platform, so it can come first.
void check_planner_name(const Request& request);

// The name of the planner that was asked for, or else of the runtime's.
std::string planner_name(const Request& request, const RuntimeSpec& runtime);

// Our planner of that name. Vela's planner maps to `fused`, which has the options that Vela lacks.
const planner::Planner& planner_for(const Request& request, const Platform& platform);

// Whether the plan that the request asks for is the one that the runtime makes itself.
bool plans_as_runtime(const Request& request, const RuntimeSpec& runtime);

// The request's platform options, with the settings that only the planner sees.
PlatformOptions options_to_plan_for(const Request& request);

}  // namespace spillway::study
