#include "sim/study/steps/loading.h"

#include <algorithm>
#include <filesystem>

#include "models/spec/loading/document.h"
#include "support/formats/json.h"
#include "workloads/readers/load.h"

namespace spillway::study {
namespace {

LoadOptions completed(LoadOptions options, const LoadOptions& saved) {
  const auto fill = [&](auto member) {
    if ((options.*member).empty()) {
      options.*member = saved.*member;
    }
  };
  fill(&LoadOptions::input_shapes);
  fill(&LoadOptions::stop_at);
  fill(&LoadOptions::fixed_inputs);
  fill(&LoadOptions::carried);
  fill(&LoadOptions::signature);
  fill(&LoadOptions::custom_types);
  options.dtype = options.dtype ? options.dtype : saved.dtype;
  options.sparsity = options.sparsity ? options.sparsity : saved.sparsity;
  options.activation_sparsity =
      options.activation_sparsity ? options.activation_sparsity : saved.activation_sparsity;
  options.allow_custom_ops = options.allow_custom_ops || saved.allow_custom_ops;
  return options;
}

bool names_runtime(const PlatformOptions& options) {
  return !options.runtime.empty() || layer_of(options.settings).find("runtime") != nullptr;
}

// Returns the built-in runtime that a schedule was made for, if it names one.
std::string runtime_of_schedule(const std::string& path, const InputFiles& files) {
  constexpr Bytes largest_schedule{64 << 20};
  // A pipe can be read only once, and the schedule itself is needed later.
  if (std::error_code ignored; std::filesystem::is_fifo(path, ignored)) {
    return "";
  }
  return at_place(path, [&] {
    const Json document = parse_json(files.read_text(path, largest_schedule));
    const std::string name = document.contains("runtime") && !document.contains("commands")
                                 ? JsonField{document}["runtime"].text()
                                 : "";
    return contains(built_in_runtimes(), name) ? name : std::string{};
  });
}

// Whatever the user has typed wins over the file.
Request completed(Request request, const SavedPlan& saved, const std::string& path) {
  request.model_options = completed(request.model_options, saved.model_options);
  if (!request.imports.path && !saved.plan.import_path.empty()) {
    request.imports.path = static_cast<imports::DelegatePath>(at_place(
        path, [&] { return choose(saved.plan.import_path, imports::path_names, "path"); }));
  }

  PlatformOptions& platform = request.platform_options;
  if (!names_runtime(platform) && saved.platform == platform_name_of(request.platform) &&
      contains(built_in_runtimes(), saved.runtime)) {
    platform.runtime = saved.runtime;
  }
  for (const PoolKind pool : main_pools) {
    const std::string key = "pools." + to_string(pool);
    const bool is_set = std::any_of(
        platform.settings.begin(), platform.settings.end(), [&key](const std::string& setting) {
          return setting.starts_with(key + "=") || setting.starts_with(key + ".size");
        });
    if (!platform.pool_sizes[pool] && !is_set) {
      platform.pool_sizes[pool] = {saved.pool_sizes[pool], path, true};
    }
  }
  return request;
}

Model with_facts(Graph graph, const std::string& name_or_path, const LoadOptions& options) {
  ModelFacts facts = at_place(name_or_path, [&] { return facts_of(graph); });
  return {std::move(graph), options, std::move(facts)};
}

}  // namespace

Model inspect_model(const std::string& name_or_path, const LoadOptions& options) {
  return with_facts(readers::load_model(name_or_path, options), name_or_path, options);
}

std::pair<Request, Loaded> load_request(Request request) {
  request.model_options.allow_precompiled = !request.verify;
  const LoadOptions as_typed = request.model_options;
  Loaded loaded;
  if (const auto* file = std::get_if<PlanFile>(&request.plan_source)) {
    loaded.saved_plan = read_plan_file(file->path, request.files());
    request = completed(request, *loaded.saved_plan, file->path);
  }
  if (const auto* file = std::get_if<ScheduleFile>(&request.plan_source);
      file != nullptr && !names_runtime(request.platform_options)) {
    request.platform_options.runtime = runtime_of_schedule(file->path, request.files());
  }
  Graph graph;
  try {
    graph = readers::load_model(request.model, request.model_options);
  } catch (const InputError& error) {
    if (!loaded.saved_plan) {
      throw;
    }
    // If the model loads without the plan's options, the fault is the plan's.
    graph = readers::load_model(request.model, as_typed);
    loaded.saved_plan_fault =
        printable(fmt::format("the plan was made for another model: {}", error.what()));
  }
  loaded.model = with_facts(std::move(graph), request.model, request.model_options);
  return {std::move(request), std::move(loaded)};
}

}  // namespace spillway::study
