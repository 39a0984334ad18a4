#include "models/iss/watch/loop_watch.h"

#include <algorithm>

namespace spillway::iss {
namespace {

constexpr size_t longest_watched_loop = 256;
constexpr Cycle longest_rest = 1 << 21;

uint64_t digest_of_registers(const State& state) {
  uint64_t digest = 0;
  const auto add = [&digest](uint32_t word) {
    digest = (digest ^ word) * 0x9e3779b97f4a7c15;
    digest ^= digest >> 32;
  };
  std::for_each_n(state.r.begin(), 16, add);
  std::ranges::for_each(state.s, add);
  for (const uint32_t word : {state.xpsr(), state.other_sp, state.control, state.fpscr}) {
    add(word);
  }
  for (const bool flag : {state.primask, state.faultmask, state.exclusive, state.event}) {
    add(flag ? 1 : 0);
  }
  add(state.basepri);
  return digest;
}

}  // namespace

void LoopWatch::rest(Cycle now) {
  steps_.clear();
  period_ = 0;
  next_look_ = now + std::min(now, longest_rest);
}

bool LoopWatch::is_endless(const Core& core, bool is_alone) {
  const Cycle now = core.cycles();
  if (steps_.empty() && now < next_look_) {
    return false;
  }
  if (!is_alone) {
    rest(now);
    return false;
  }
  steps_.push_back(digest_of_registers(core.state()));
  const size_t last = steps_.size() - 1;
  if (period_ == 0) {
    period_ = last > 0 && steps_[last] == steps_[0] ? last : 0;
    if (period_ == 0 && last >= longest_watched_loop) {
      rest(now);
    }
    return false;
  }
  if (steps_[last] != steps_[last - period_]) {
    rest(now);
    return false;
  }
  return last >= 2 * period_;
}

}  // namespace spillway::iss
