// A scenario is a whole product: several networks on one chip, each with a rate, a deadline and a
// priority. This is the reading of its file.
#pragma once

#include "sim/engine/scenario/timetable.h"
#include "sim/options/table.h"

namespace spillway::scenario {

struct Task {
  std::string name;
  std::string place;       // Errors quote this file and line.
  study::Request request;  // It asks for this task's model alone.
  sim::Release release;
  bool has_rate = false;  // The file gives its period as a `rate`.
  Duration deadline;
  int priority = 0;
};

struct Battery {
  double joules = 0;
  std::optional<double> volts;
};

struct Scenario {
  std::string path;
  std::vector<Task> tasks;
  std::optional<Preemption> preemption;  // Without it, the runtime decides.
  std::string preemption_place;
  std::optional<Duration> duration;  // This much is simulated in place of the common period.
  std::optional<Battery> battery;
  std::optional<double> other_watts;  // The rest of the board draws this all the time.
  study::Request common;              // This is the request as it was typed, less the `settings`.
  Names settings;  // These values of --set change the scenario, and not the platform.
};

// The keys at the top of a scenario's file.
const Names& scenario_keys();

// The key by which a task sets this flag for itself.
std::string key_of(const options::Option& option);

// Whether the request's model is a YAML file with `tasks`.
bool is_scenario(const study::Request& request);

// The request's flags apply to every task, unless the task has a key of the same name.
Scenario read_scenario(const study::Request& request);

}  // namespace spillway::scenario
