// A time that was measured on a board, and the simulations that predict it.
#pragma once

#include <variant>

#include "sim/probe/probe.h"
#include "sim/study/study.h"

namespace spillway::calibrate {

struct Measurement {
  std::string name;
  std::string place;  // This is the file and the line, for errors.
  // All the measurements of a family are left out of a fit together, on every platform.
  std::string family;
  // Without a family, and on one platform, all the measurements of one network are left out of a
  // fit together. If this is empty, models are told apart by their MACs, and probes by their names.
  std::string network;
  std::variant<study::Request, probe::Probe> subject;
  std::string layer_type;  // If it is set, only the layers of this type were timed.
  double seconds = 0;
  std::optional<double> watts;  // This is the average power, if the energy was measured too.
  double uncertainty = 0;       // This is a fraction of the time, and of the power.

  [[nodiscard]] const std::string& platform_name() const;
  [[nodiscard]] const PlatformOptions& platform_options() const;
  [[nodiscard]] Platform platform(const Names& more_settings) const;
};

// What a run of a model shows of the platform, beyond its time.
struct RunSummary {
  std::string runtime;
  std::string library;           // The core's kernel library, if there is a core.
  bool is_one_operator = false;  // It is also set for the layers of one type.
  Conditions conditions;
  study::TimeProfile profile;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(runtime, library, is_one_operator, conditions, profile);
  }
};

// What a meter on the board would show. A probe has no power.
struct Reading {
  double seconds = 0;
  double watts = 0;
};

struct Prediction {
  Reading reading;
  std::vector<Reading> varied;    // There is one for each of the variations.
  std::optional<RunSummary> run;  // A probe has none.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(reading, varied, run);
  }
};

struct PredictionTask {
  const Measurement* measurement = nullptr;
  Names settings;
  // Each of these settings is tried alone, on top of `settings` and with the same plan.
  Names variations;
};

// Runs the tasks in parallel. A model that does not fit is an error.
std::vector<Prediction> predict(const std::vector<PredictionTask>& tasks);

}  // namespace spillway::calibrate
