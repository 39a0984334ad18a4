#include "sim/study/firmware/requirements.h"

#include "models/spec/loading/document.h"
#include "planner/plan/file/file.h"
#include "sim/cross/core.h"
#include "sim/study/steps/target.h"

namespace spillway::study {
namespace {

[[noreturn]] void refuse_runtime(std::string_view doing, const std::string& runtime) {
  reject("{} firmware for the runtime {}, and not for {}", doing, firmware_runtime, runtime);
}

void choose_our_runtime(PlatformOptions& options, std::string_view doing) {
  std::string& runtime = options.runtime;
  if (runtime.empty()) {
    if (layer_of(options.settings).find("runtime") == nullptr) {
      runtime = firmware_runtime;
    }
  } else if (to_lower(runtime) != firmware_runtime &&
             contains(built_in_runtimes(), to_lower(runtime))) {
    at_place("--runtime", [&] { refuse_runtime(doing, runtime); });
  }
}

// A file may describe a variant of our runtime, which only loading it shows.
Platform platform_with_our_runtime(const Request& request, std::string_view doing) {
  Platform platform = platform_for({}, request.platform, request.platform_options);
  if (!platform.runtime.is_firmware()) {
    refuse_runtime(doing, platform.runtime.name);
  }
  if (const auto* file = std::get_if<PlanFile>(&request.plan_source)) {
    const std::string saved = read_plan_file(file->path, request.files()).runtime;
    if (!saved.empty() && saved != platform.runtime.name) {
      reject("{}: the plan was made for the runtime {}; make it again with --runtime {}",
             file->path, saved, firmware_runtime);
    }
  }
  return platform;
}

}  // namespace

Request for_our_runtime(Request request, std::string_view doing) {
  choose_our_runtime(request.platform_options, doing);
  platform_with_our_runtime(request, doing);
  return request;
}

Request for_the_simulator(Request request) {
  constexpr std::string_view doing = "--iss runs";
  if (!request.model_options.custom_types.empty()) {
    reject(
        "--iss has no code for the layers that --custom leaves to you; build them with the "
        "firmware from 'spillway compile', and run that with 'spillway exec'");
  }
  if (request.verify && request.verify->rounding == Rounding::litert) {
    reject("--rounding litert: the firmware that --iss runs rounds as TensorFlow Lite Micro does");
  }
  choose_our_runtime(request.platform_options, doing);
  const Platform platform = platform_with_our_runtime(request, doing);
  at_place("--iss",
           [&] { cross::check_core(platform, request.platform, request.platform_options); });
  const EngineSpec& core = platform.engines[cross::first_core(platform)];
  if (core.mcu()->library.find("helium") != std::string::npos) {
    reject(
        "--iss: the firmware for {} uses Helium, which the instruction-set simulator lacks; --set "
        "engines.{}.instruction_set=dsp plans and builds it without Helium",
        platform.name, core.name);
  }
  if (platform.imports) {
    reject("--iss does not work on a platform with 'imports', as {} is", platform.name);
  }
  return request;
}

}  // namespace spillway::study
