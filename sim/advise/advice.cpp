#include "sim/advise/advice.h"

#include "sim/advise/levers.h"
#include "sim/run/larger_pools.h"
#include "sim/study/findings/caveats.h"

namespace spillway::advise {
namespace {

Bytes lacking(const study::Result& result) {
  Bytes total;
  for (const planner::Failure& failure : result.failures) {
    total += failure.needed.value_or(Bytes{}) - failure.available.value_or(Bytes{});
  }
  return total;
}

bool is_unsupported(const study::Result& result) {
  return result.fails_by(planner::FailureKind::unsupported);
}

// Returns 0 if the what-if runs on the board as it is, 1 if it needs another board, and 2 if the
// runtime cannot run its plan.
int distance_from_board(const TriedWhatIf& tried, const Platform& board) {
  const bool is_real = !board.memories[board.pool(PoolKind::fast).memory].grows;
  return study::plan_caveat(tried.result)                      ? 2
         : is_real && tried.what_if.change == Change::hardware ? 1
                                                               : 0;
}

// What a lever should shorten: the latency, or the time between frames if throughput was asked for.
Duration time_of(const study::Result& result) {
  const sim::Simulation& simulation = result.simulation.value();
  return simulation.steady ? simulation.steady->period : simulation.latency;
}

Effect effect_of(const study::Result& before, const study::Result& after) {
  if (before.passes() != after.passes()) {
    return after.passes() ? Effect::fits : Effect::fails;
  }
  if (!before.passes() && before.imports && after.imports && before.imports->outcome.failure &&
      after.imports->outcome.failure) {
    const auto progress = [](const imports::ImportStudy& study) {
      return std::pair{
          -study.failures,
          static_cast<double>(study.outcome.failure->buffer.partition) / study.partitions};
    };
    return progress(*after.imports) > progress(*before.imports)    ? Effect::closer
           : progress(*after.imports) == progress(*before.imports) ? Effect::none
                                                                   : Effect::fails;
  }
  if (!before.passes() && (is_unsupported(before) || is_unsupported(after))) {
    return !is_unsupported(after)   ? Effect::closer
           : is_unsupported(before) ? Effect::none
                                    : Effect::fails;
  }
  const double change = before.passes() ? ratio(time_of(after), time_of(before)) - 1
                                        : ratio(lacking(after), lacking(before)) - 1;
  if (std::abs(change) < noticeable_change) {
    return Effect::none;
  }
  if (before.passes()) {
    return change < 0 ? Effect::faster : Effect::slower;
  }
  return change < 0 ? Effect::closer : Effect::fails;
}

void try_what_if(WhatIf what_if, Advice& advice) {
  try {
    study::Result result = study::run_study(what_if.request);
    if (is_unsupported(result) &&
        has_selected_firmware(what_if, result.platform, advice.as_asked.platform)) {
      set_aside_firmware(what_if, result.failures.front().message, advice.as_asked.platform.runtime,
                         advice.refused);
      result = study::run_study(what_if.request);
    }
    const Effect effect = effect_of(advice.as_asked, result);
    advice.tried.push_back({std::move(what_if), std::move(result), effect});
  } catch (const InputError& error) {
    advice.refused.push_back({std::move(what_if), printable(error.what())});
  }
}

bool fits_by(const Advice& advice, Change largest) {
  return advice.as_asked.passes() ||
         std::any_of(advice.tried.begin(), advice.tried.end(), [largest](const TriedWhatIf& one) {
           return one.result.passes() && one.what_if.change <= largest;
         });
}

// If several pools are too small, no what-if for a single pool is enough. Enlarging one pool can
// reveal that the next is too small, so there is a round for each of the three main pools.
void try_all_pools(Advice& advice) {
  constexpr int max_rounds = 3;
  std::optional<run::LargerPools> larger = run::enlarge_pools(advice.request, advice.as_asked);
  bool is_other_chip = false;
  for (int round = 0; larger && round < max_rounds; ++round) {
    is_other_chip |= larger->is_other_chip;
    const std::size_t known = advice.tried.size();
    try_what_if(
        {"larger pools", is_other_chip ? Change::hardware : Change::software, larger->request},
        advice);
    if (advice.tried.size() == known || advice.tried.back().result.passes()) {
      return;
    }
    larger = run::enlarge_pools(larger->request, advice.tried.back().result);
    advice.tried.pop_back();
  }
}

}  // namespace

bool Advice::passes() const {
  return fits_by(*this, Change::model);
}

bool Advice::is_stuck() const {
  return !fits_by(*this, Change::software);
}

Advice advise(const study::Request& request) {
  Advice advice{request, study::run_study(request)};
  study::require_layers(advice.as_asked);
  for (WhatIf& what_if : what_ifs_for(request, advice.as_asked)) {
    try_what_if(std::move(what_if), advice);
  }
  if (!fits_by(advice, Change::hardware)) {
    try_all_pools(advice);
  }
  const auto rank = [&advice](const TriedWhatIf& one) {
    const Duration latency = one.effect == Effect::faster ? time_of(one.result) : Duration{};
    return std::tuple{one.effect, distance_from_board(one, advice.as_asked.platform),
                      one.what_if.change, latency};
  };
  std::stable_sort(
      advice.tried.begin(), advice.tried.end(),
      [&rank](const TriedWhatIf& a, const TriedWhatIf& b) { return rank(a) < rank(b); });
  return advice;
}

}  // namespace spillway::advise
