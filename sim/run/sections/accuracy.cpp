#include "sim/run/sections/accuracy.h"

#include <cmath>

namespace spillway::run {
namespace {

std::string fit_text(const study::CalibrationCoverage& coverage) {
  const std::optional<Calibrated>& known = coverage.calibrated;
  if (!known) {
    return coverage.range ? "the platform is calibrated, but not for this runtime"
                          : "the platform is not calibrated against silicon";
  }
  // One or two errors have no median worth the name.
  const std::string median =
      known->measurements > 2 ? fmt::format("{:.0f}% at the median and ", 100 * known->median_error)
                              : "";
  return fmt::format("calibrated on {}; left out of the fit, off by {}{:.0f}% at worst",
                     counted(known->measurements, "measurement"), median, 100 * known->worst_error);
}

std::string unmeasured_text(const study::UnmeasuredTime& unmeasured) {
  constexpr double rounds_to_one_percent = 0.005;
  constexpr int max_shown = 4;
  std::vector<std::pair<double, std::string>> ranked;
  for (const auto& [cause, share] : unmeasured) {
    ranked.emplace_back(share, cause);
  }
  std::sort(ranked.rbegin(), ranked.rend());
  Names causes;
  for (const auto& [share, cause] : ranked) {
    if (share >= rounds_to_one_percent && size_of(causes) < max_shown) {
      causes.push_back(fmt::format("{} {:.0f}%", printable(cause), 100 * share));
    }
  }
  return fmt::format("{:.0f}% of this run's time lies in what nothing measured{}",
                     100 * study::total_share(unmeasured),
                     causes.empty() ? "" : ", which widens the range: " + join(causes));
}

}  // namespace

std::string range_text(const study::LatencyRange& range) {
  const std::string high = to_string(from_seconds(range.high));
  const std::string unit = high.substr(high.find(' '));
  const double per_unit = to_seconds(parse_duration("1" + unit));
  // Two digits are as many as a range deserves.
  const auto digits = [per_unit](double seconds) {
    return parse_number(fmt::format("{:.2g}", seconds / per_unit));
  };
  return fmt::format("{:g} to {:g}{}", digits(range.low), digits(range.high), unit);
}

std::string latency_text(const study::Result& result) {
  const std::optional<study::LatencyRange>& range = result.coverage.range;
  return to_string(result.simulation.value().latency) +
         (range ? ", likely " + range_text(*range) : "");
}

std::vector<Names> accuracy_rows(const study::Result& result) {
  const study::CalibrationCoverage& coverage = result.coverage;
  std::vector<Names> rows{Names{"accuracy", fit_text(coverage)}};
  if (coverage.range) {
    rows.push_back({"", "the range should hold the board's time four times in five"});
    rows.push_back({"", unmeasured_text(coverage.unmeasured)});
  }
  if (!coverage.extrapolations.empty()) {
    rows.push_back({"", "this run differs from the measured ones in:"});
  }
  for (const std::string& extrapolation : coverage.extrapolations) {
    rows.push_back({"", "- " + extrapolation});
  }
  return rows;
}

std::string power_accuracy_text(const study::Result& result) {
  const std::optional<Calibrated>& known = result.coverage.power;
  return known ? fmt::format("power calibrated on {}; left out of the fit, off by {:.0f}% at worst",
                             counted(known->power_measurements, "measurement"),
                             100 * known->worst_power_error)
               : "these figures have not been checked on a board";
}

Json range_json(const std::optional<study::LatencyRange>& range) {
  return range ? Json::array({range->low, range->high}) : Json{};
}

Json accuracy_json(const study::CalibrationCoverage& coverage) {
  const std::optional<Calibrated>& known = coverage.calibrated;
  Json unmeasured = Json::array();
  for (const auto& [cause, share] : coverage.unmeasured) {
    unmeasured.push_back({{"what", cause}, {"share", share}});
  }
  return {
      {"measurements", known ? known->measurements : 0},
      {"median_error", known ? Json(known->median_error) : Json{}},
      {"worst_error", known ? Json(known->worst_error) : Json{}},
      {"applies", coverage.holds()},
      {"departures", coverage.extrapolations},
      {"unmeasured_share", coverage.range ? Json(study::total_share(coverage.unmeasured)) : Json{}},
      {"unmeasured", unmeasured},
      {"power_measurements", coverage.power ? coverage.power->power_measurements : 0},
      {"worst_power_error", coverage.power ? Json(coverage.power->worst_power_error) : Json{}}};
}

}  // namespace spillway::run
