#include "sim/calibrate/measurement.h"

#include <cereal/types/optional.hpp>

#include "sim/study/findings/coverage.h"
#include "sim/study/findings/layers.h"
#include "sim/study/steps/execution.h"
#include "support/processes/workers.h"

namespace spillway::calibrate {
namespace {

template <class Subject>
Subject with_settings(Subject subject, const Names& settings) {
  Names& own = subject.platform_options.settings;
  own.insert(own.end(), settings.begin(), settings.end());
  return subject;
}

Prediction answer_for(const probe::Probe& probe, const PredictionTask& task) {
  Prediction answer{Reading{to_seconds(probe::run_probe(probe).time)}};
  for (const std::string& variation : task.variations) {
    answer.varied.push_back({to_seconds(probe::run_probe(with_settings(probe, {variation})).time)});
  }
  return answer;
}

Reading reading_of(const study::Result& result, const std::string& layer_type) {
  const sim::Simulation& simulation = result.simulation.value();
  const double watts = simulation.energy.joules / to_seconds(simulation.latency);
  if (layer_type.empty()) {
    return {to_seconds(simulation.latency), watts};
  }
  Duration time;
  const std::vector<study::LayerCost> costs = study::layer_costs(result);
  for (std::size_t op = 0; op < costs.size(); ++op) {
    time += result.graph.operators[op].type == layer_type ? costs[op].time : Duration{};
  }
  if (time == Duration{}) {
    reject("the profile has layers of the type '{}', but {} has none that take time", layer_type,
           result.graph.name);
  }
  return {to_seconds(time), watts};
}

RunSummary summary_of(const study::Result& result) {
  RunSummary run{.runtime = result.platform.runtime.name,
                 .is_one_operator = result.model.facts.operators == 1,
                 .conditions = study::conditions_of(result),
                 .profile = study::time_profile_of(result)};
  for (const EngineSpec& engine : result.platform.engines) {
    if (const McuSpec* core = engine.mcu()) {
      run.library = core->library;
      break;
    }
  }
  return run;
}

Prediction answer_for(const study::Request& request, const PredictionTask& task) {
  const std::string& layer_type = task.measurement->layer_type;
  study::Result result = study::run_study(request);
  study::require_layers(result);
  if (!result.passes()) {
    reject(
        "{} does not fit {}, so there is nothing to compare; give the board's pools with -m and "
        "-f: {}",
        result.graph.name, result.platform.name, result.failures.front().message);
  }
  Prediction answer{.reading = reading_of(result, layer_type), .run = summary_of(result)};
  answer.run->is_one_operator = answer.run->is_one_operator || !layer_type.empty();
  for (const std::string& variation : task.variations) {
    study::Request varied = with_settings(request, {variation});
    varied.platform_options.stays_in_first_memory = result.stays_in_first_memory;
    // The times of a driver's calls are in the graph, not in the platform.
    result.simulation = variation.starts_with("imports.")
                            ? study::run_study(varied).simulation.value()
                            : sim::simulate(result.graph, study::platform_for(result.model, varied),
                                            result.plan(), study::simulation_options(request, 1));
    answer.varied.push_back(reading_of(result, layer_type));
  }
  return answer;
}

}  // namespace

const std::string& Measurement::platform_name() const {
  return std::visit([](const auto& one) -> const std::string& { return one.platform; }, subject);
}

const PlatformOptions& Measurement::platform_options() const {
  return std::visit([](const auto& one) -> const PlatformOptions& { return one.platform_options; },
                    subject);
}

Platform Measurement::platform(const Names& more_settings) const {
  PlatformOptions options = platform_options();
  options.settings.insert(options.settings.end(), more_settings.begin(), more_settings.end());
  return at_place(place, [&] { return study::platform_for(Graph{}, platform_name(), options); });
}

std::vector<Prediction> predict(const std::vector<PredictionTask>& tasks) {
  return run_in_children(size_of(tasks), [&tasks](int index) {
    const PredictionTask& task = tasks[index];
    return at_place(task.measurement->place, [&] {
      return std::visit(
          [&](const auto& subject) {
            return answer_for(with_settings(subject, task.settings), task);
          },
          task.measurement->subject);
    });
  });
}

}  // namespace spillway::calibrate
