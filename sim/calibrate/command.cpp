#include "sim/calibrate/command.h"

#include <set>

#include "sim/calibrate/calibration.h"
#include "sim/calibrate/fitted_file.h"
#include "sim/calibrate/measurements_file.h"
#include "sim/options/table.h"
#include "sim/study/request_files.h"
#include "support/files/files.h"

namespace spillway::calibrate {
namespace {

// A fit can take minutes, so all that would keep it from being saved is refused first.
void check_can_save(const std::vector<Measurement>& measurements) {
  const std::string& platform = measurements.front().platform_name();
  for (const Measurement& measurement : measurements) {
    if (measurement.platform_name() != platform) {
      reject("{}: -o saves one platform, but this is for {} and others are for {}; choose with -p",
             measurement.place, measurement.platform_name(), platform);
    }
    static_cast<void>(measurement.platform({}));
    if (const study::Request* run = std::get_if<study::Request>(&measurement.subject)) {
      study::guard_model(run->model, run->model_options);
      study::guard_all_but_the_model(*run);
    }
  }
}

// Turns the value of --fit into a setting that makes its key a parameter, and checks that the
// platform takes it.
std::string added_parameter(const std::string& range, const Measurement& first) {
  const std::string key{trim(range.substr(0, range.find('=')))};
  if (key.starts_with("pools.") || key.ends_with(".base") ||
      (key.starts_with("memories.") && key.ends_with(".size"))) {
    reject("{} decides where data lies, not how long it takes, so it cannot be fitted", key);
  }
  std::string setting = parameter_setting(range);
  static_cast<void>(first.platform({}));
  try {
    static_cast<void>(first.platform({setting}));
  } catch (const InputError& error) {
    const std::string cause =
        replace_all(replace_all(error.what(), first.place + ": ", ""), "--set: ", "");
    throw InputError{"starting within these bounds, " + cause};
  }
  return setting;
}

options::Reply answer_calibrate(const options::FlagValues& given) {
  const study::Request typed = options::request_of(given);
  study::check_planner_name(typed);
  const PlatformOptions& common = typed.platform_options;
  const std::optional<std::string> output = given.last("--output");
  Names warnings;
  CalibrationRequest request{.from_priors = given.has("--from-priors")};
  for (const std::string& path : given.all("MEASURED")) {
    std::ranges::move(read_measurements(path, given, warnings),
                      std::back_inserter(request.measurements));
  }
  std::set<std::string> keys;
  for (const std::string& range : given.all("--fit")) {
    if (const std::string key{trim(range.substr(0, range.find('=')))}; !keys.insert(key).second) {
      reject("--fit: '{}' is given twice", key);
    }
    request.added_parameters.push_back(at_place(
        "--fit " + range, [&] { return added_parameter(range, request.measurements.front()); }));
  }
  if (output) {
    check_can_save(request.measurements);
  }
  Calibration calibration = calibrate(request);
  for (const std::string& added : request.added_parameters) {
    const std::string key = added.substr(0, added.find('='));
    if (std::none_of(calibration.parameters.begin(), calibration.parameters.end(),
                     [&key](const FittedParameter& one) { return contains(one.keys, key); })) {
      warnings.push_back(fmt::format(
          "the data cannot determine {}: no measurement depends on it, so it is left as it is",
          key));
    }
  }
  calibration.warnings.insert(calibration.warnings.begin(), warnings.begin(), warnings.end());
  if (output) {
    write_atomically(*output,
                     fitted_platform(calibration, common, request.added_parameters, *output));
    calibration.saved_to = *output;
  }
  return options::reply_with(calibration, given);
}

}  // namespace

options::Command calibrate_command() {
  const options::Flag table{
      "MEASURED", "", "CSVs with the columns model and latency_ms, or logs of firmware's profiles",
      options::required | options::repeatable};
  const options::Flags own{
      {"-o,--output", "FILE", "Saves the fitted platform", options::for_output},
      {"--fit", "KEY=LEAST..MOST",
       "Fits this key too, such as memories.flash.clock=20MHz..80MHz; repeatable",
       options::repeatable},
      {"--from-priors", "", "Forgets what earlier fits have taught"},
      options::json_flag()};
  return {"calibrate",
          "Fits a platform to measured latencies",
          {"measured.csv -p stm32h753 -o my-board.yaml"},
          options::joined({options::Flags{table}, flags_in(options::Group::platform),
                           flags_in(options::Group::planner), own}),
          answer_calibrate};
}

}  // namespace spillway::calibrate
