// Each branch gives up a share of the overflow. The steps are these:
//  1. Try a few sets of shares, until one of them gives a schedule.
//  2. Let the branch that takes longest give up nothing. If it is still the longest, that is best.
//  3. Otherwise lower the share of whichever takes longest, and raise the others. Halve the step
//  each
//     time, as in a bisection, until that branch is as quick as with the whole pool.
// The limits on the attempts were chosen by hand, and trade planning time for latency.
#include "planner/strategies/fused/branches/room_sharing.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace spillway::planner::fused {
namespace {

using Shares = ByEngine<double>;  // They add up to one.

// Moves a branch's share by `change`, and the others' in proportion the other way.
Shares shifted(Shares shares, int engine, double change) {
  const double before = shares.at(engine);
  const double after = std::clamp(before + change, 0.0, 1.0);
  const auto others = static_cast<double>(shares.size() - 1);
  for (auto& [other, share] : shares) {
    share =
        other == engine ? after : (1 - after) * (before < 1 ? share / (1 - before) : 1 / others);
  }
  return shares;
}

// The branches may give up room in proportion to their needs. If some branch cannot, then one of
// the others must give up all of it, or most.
std::vector<Shares> first_guesses(const ByEngine<Bytes>& needs) {
  double total = 0;
  for (const auto& [engine, bytes] : needs) {
    total += static_cast<double>(bytes.count + 1);
  }
  Shares in_proportion;
  for (const auto& [engine, bytes] : needs) {
    in_proportion[engine] = static_cast<double>(bytes.count + 1) / total;
  }
  std::vector<Shares> guesses{in_proportion};
  for (const double of_the_rest : {1.0, 0.5}) {
    for (const auto& [engine, share] : in_proportion) {
      if (needs.size() > 1) {
        guesses.push_back(shifted(in_proportion, engine, of_the_rest * (1 - share)));
      }
    }
  }
  return guesses;
}

// Takes the overflow from the branches, and does so again if the new schedule still has some.
std::optional<BranchNeeds> search_with(const Shares& shares, BranchNeeds needs,
                                       const SearchUnder& search) {
  constexpr int max_rounds = 3;
  for (int round = 0; round < max_rounds && needs.overflow > Bytes{0}; ++round) {
    ByEngine<Bytes> ceilings = needs.bytes;
    for (const auto& [engine, share] : shares) {
      ceilings[engine] -=
          Bytes{std::llround(std::ceil(share * static_cast<double>(needs.overflow.count)))};
    }
    std::optional<BranchNeeds> found = search(ceilings);
    if (!found) {
      return std::nullopt;
    }
    needs = std::move(*found);
  }
  return needs;
}

int longest_of(const BranchNeeds& needs) {
  return std::ranges::max_element(needs.scores, {}, &Shares::value_type::second)->first;
}

void favour_the_longest(Shares shares, BranchNeeds needs, const BranchNeeds& roomy,
                        const SearchUnder& search) {
  constexpr double as_quick = 1.01;
  for (const double step : {1.0, 0.25, 0.125, 0.0625, 0.03125}) {
    if (needs.scores.size() < 2) {
      return;
    }
    const int longest = longest_of(needs);
    if (!shares.contains(longest) || shares.at(longest) == 0 ||
        needs.scores.at(longest) <= as_quick * roomy.scores.at(longest)) {
      return;
    }
    Shares next = shifted(shares, longest, -step);
    std::optional<BranchNeeds> found = search_with(next, roomy, search);
    if (found && (step < 1 || (found->scores.size() > 1 && longest_of(*found) == longest))) {
      shares = std::move(next);
      needs = std::move(*found);
    }
  }
}

}  // namespace

void share_out_room(const SearchUnder& search) {
  const std::optional<BranchNeeds> roomy = search({});
  if (!roomy || roomy->overflow <= Bytes{0} || roomy->bytes.empty()) {
    return;
  }
  for (const Shares& shares : first_guesses(roomy->bytes)) {
    if (const std::optional<BranchNeeds> found = search_with(shares, *roomy, search)) {
      favour_the_longest(shares, *found, *roomy, search);
      return;
    }
  }
}

}  // namespace spillway::planner::fused
