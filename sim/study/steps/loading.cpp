#include "sim/study/steps/loading.h"

#include <algorithm>

#include "models/spec/loading/document.h"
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
  options.dtype = options.dtype ? options.dtype : saved.dtype;
  options.sparsity = options.sparsity ? options.sparsity : saved.sparsity;
  options.activation_sparsity =
      options.activation_sparsity ? options.activation_sparsity : saved.activation_sparsity;
  options.allow_custom_ops = options.allow_custom_ops || saved.allow_custom_ops;
  return options;
}

// Whatever the user has typed wins over the file.
Request completed(Request request, const SavedPlan& saved, const std::string& path) {
  request.model_options = completed(request.model_options, saved.model_options);
  if (!request.imports.path && !saved.plan.import_path.empty()) {
    request.imports.path = static_cast<imports::DelegatePath>(at_place(
        path, [&] { return choose(saved.plan.import_path, imports::path_names, "path"); }));
  }

  PlatformOptions& platform = request.platform_options;
  if (platform.runtime.empty() && layer_of(platform.settings).find("runtime") == nullptr &&
      saved.platform == platform_name_of(request.platform) &&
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
