#include "sim/scenario/common_period.h"

#include <numeric>

namespace spillway::scenario {
namespace {

// The limits were chosen by hand, to keep a simulation within a few minutes and a gigabyte.
constexpr double max_inferences = 20'000;
constexpr double max_commands_in_all = 3'000'000;
constexpr double max_transactions = 1e9;

[[noreturn]] void refuse_round(const Scenario& scenario, const std::string& cause) {
  if (scenario.duration) {
    reject("{}: its 'duration' {}; give a shorter one", scenario.path, cause);
  }
  reject(
      "{}: the common period of its rates {}; choose rates that divide each other, or simulate a "
      "shorter stretch, as with --set duration=1s",
      scenario.path, cause);
}

}  // namespace

sim::Fraction in_seconds(Duration time) {
  return quotient({time.count, 1}, {static_cast<int64_t>(picoseconds_per_second), 1});
}

sim::Fraction quotient(sim::Fraction dividend, sim::Fraction divisor) {
  const int64_t above = std::gcd(dividend.numerator, divisor.numerator);
  const int64_t below = std::gcd(dividend.denominator, divisor.denominator);
  return {checked_mul(dividend.numerator / above, divisor.denominator / below),
          checked_mul(dividend.denominator / below, divisor.numerator / above)};
}

// Each step gives the next convergent of the value's continued fraction.
sim::Fraction as_fraction(double value, double rounding) {
  const double tolerance = rounding + value * 1e-14;
  sim::Fraction before{0, 1};
  sim::Fraction fraction{1, 0};
  for (double rest = value;
       fraction.denominator == 0 || std::abs(fraction.value() - value) > tolerance;) {
    const auto whole = static_cast<int64_t>(rest);
    const sim::Fraction next{
        checked_add(checked_mul(whole, fraction.numerator), before.numerator),
        checked_add(checked_mul(whole, fraction.denominator), before.denominator)};
    before = std::exchange(fraction, next);
    rest = 1 / (rest - static_cast<double>(whole));
  }
  return fraction;
}

sim::Fraction round_of(const Scenario& scenario, const Platform& platform) {
  if (scenario.duration) {
    return in_seconds(*scenario.duration);
  }
  std::vector<sim::Fraction> periods;
  periods.reserve(scenario.tasks.size() + platform.traffic.size());
  for (const Task& task : scenario.tasks) {
    periods.push_back(task.release.period);
  }
  for (const TrafficSpec& traffic : platform.traffic) {
    // A period that is no whole number of nanoseconds comes from a rate, and has been rounded.
    const bool is_exact = traffic.period.count % 1000 == 0;
    periods.push_back(is_exact
                          ? in_seconds(traffic.period)
                          : as_fraction(to_seconds(traffic.period), 1 / picoseconds_per_second));
  }
  sim::Fraction round = periods.front();
  for (const sim::Fraction& period : periods) {
    const int64_t factor = period.numerator / std::gcd(round.numerator, period.numerator);
    round.denominator = std::gcd(round.denominator, period.denominator);
    if (round.value() * static_cast<double>(factor) > longest_period_s) {
      refuse_round(scenario, "is past the limit of " + seconds_text(longest_period_s));
    }
    round.numerator = checked_mul(round.numerator, factor);
  }
  return round;
}

void check_effort(const Scenario& scenario, const Platform& platform, sim::Fraction round,
                  const std::vector<Effort>& efforts) {
  double inferences = 0;
  double commands = 0;
  double transactions = 0;
  for (std::size_t i = 0; i < scenario.tasks.size(); ++i) {
    const double runs = std::max(round.value() / scenario.tasks[i].release.period.value(), 1.0);
    inferences += runs;
    // Whatever can be simulated alone may run once.
    const Effort effort = efforts.empty() ? Effort{} : efforts[i];
    commands += (runs - 1) * static_cast<double>(effort.commands);
    transactions += (runs - 1) * static_cast<double>(effort.transactions);
  }
  for (const TrafficSpec& traffic : platform.traffic) {
    transactions += round.value() / to_seconds(traffic.period) *
                    (ratio(traffic.frame, traffic.port.burst) + static_cast<double>(traffic.lines));
  }
  const auto check = [&](double count, double limit, const char* what) {
    if (count > limit) {
      refuse_round(
          scenario,
          fmt::format("is {}, with {} {}, past the limit of {}", seconds_text(round.value()),
                      with_commas(std::llround(count)), what, with_commas(std::llround(limit))));
    }
  };
  check(inferences, max_inferences, "inferences");
  check(commands, max_commands_in_all, "commands");
  check(transactions, max_transactions, "bus transactions");
}

}  // namespace spillway::scenario
