// The timing of on-chip flash and MRAM. Each word that a burst reads takes one cycle and the wait
// states. An MRAM can be written too, and each word then takes its write time.
#include "models/timing/memory/timing.h"

namespace spillway::inline hw {
namespace {

class ParallelFlash final : public MemoryTiming {
 public:
  explicit ParallelFlash(const Keys& keys)
      : clock_{keys.clock()},
        width_{keys.power_of_two("width")},
        per_word_{keys.has("access_time") ? cycles_for(keys.optional_time("access_time"))
                                          : keys.optional_number("wait_states") + 1},
        per_written_word_{std::max(per_word_, cycles_for(keys.optional_time("write_time")))} {}

  [[nodiscard]] std::unique_ptr<MemoryTiming> clone() const override {
    return std::make_unique<ParallelFlash>(*this);
  }

  Service serve(Duration now, const Bursts& bursts) override {
    if (bursts.direction == Direction::write) {
      latched_ = -1;
      return server_.serve(now, typical_time(bursts), {});
    }
    // The word last read stays latched, so a burst that goes on inside it does not wait again.
    const int64_t first = bursts.address / width_.count;
    const int64_t last = (bursts.address + bursts.bytes.count - 1) / width_.count;
    int64_t words = (last - first + 1) * bursts.passes;
    words -= (first == latched_ ? 1 : 0) + (first == last ? bursts.passes - 1 : 0);
    latched_ = last;
    return server_.serve(now, time_for(words, Direction::read), {});
  }

  [[nodiscard]] Duration typical_time(const Bursts& bursts) const override {
    // A burst that writes a part of a word pays for all of it.
    return time_for(bursts.direction == Direction::write
                        ? bursts.beats(width_)
                        : ceil_div(bursts.bytes, width_) * bursts.passes,
                    bursts.direction);
  }

  [[nodiscard]] Bandwidth peak_rate(Direction direction) const override {
    return {clock_.hertz * static_cast<double>(width_.count) / cycles_per_word(direction)};
  }

  [[nodiscard]] Bytes alignment() const override { return width_; }

  [[nodiscard]] std::string description() const override {
    return fmt::format("{} wide at {}, {:g} wait state{}", to_string(width_), to_string(clock_),
                       per_word_ - 1, per_word_ == 2 ? "" : "s");
  }

 private:
  [[nodiscard]] double cycles_for(Duration access) const {
    return static_cast<double>(std::max<int64_t>(clock_.cycles_covering(access).count, 1));
  }

  [[nodiscard]] double cycles_per_word(Direction direction) const {
    return direction == Direction::write ? per_written_word_ : per_word_;
  }

  [[nodiscard]] Duration time_for(int64_t words, Direction direction) const {
    return from_seconds(cycles_per_word(direction) * static_cast<double>(words) / clock_.hertz);
  }

  Frequency clock_;
  Bytes width_;
  double per_word_;  // It is in cycles, and a prefetcher can make the mean a fraction.
  double per_written_word_;
  int64_t latched_ = -1;
  SingleServer server_;
};

}  // namespace

std::unique_ptr<MemoryTiming> read_parallel_flash(const Keys& keys) {
  keys.allow({"interface", "clock", "width", "wait_states", "access_time"});
  return std::make_unique<ParallelFlash>(keys);
}

std::unique_ptr<MemoryTiming> read_mram(const Keys& keys) {
  keys.allow({"interface", "clock", "width", "wait_states", "access_time", "write_time"});
  static_cast<void>(keys.node().at("interface").choice({"parallel"}));
  return std::make_unique<ParallelFlash>(keys);
}

}  // namespace spillway::inline hw
