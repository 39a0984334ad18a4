// The timing of a banked, multi-ported SRAM. A burst holds one port for all its beats, and each
// bank for the beats that fall on that bank. Consecutive stripes of `interleave` bytes lie in
// consecutive banks. The addresses from some offset up may be slower than the rest.
#include "models/timing/memory/timing.h"

namespace spillway::inline hw {
namespace {

// The upper addresses of an SRAM whose blocks are not all as quick as each other.
struct SlowerPart {
  Address from = 0;
  Frequency clock;
  Cycles wait;  // Each beat takes this many more cycles.
};

std::optional<SlowerPart> read_slower_part(const Keys& sram) {
  if (!sram.has("slower_part")) {
    return std::nullopt;
  }
  const Keys keys{sram.node().at("slower_part"), {}, sram.clock()};
  keys.allow({"from", "clock", "wait_cycles"});
  // A part's own clock is only a limit, so that slowing the whole memory cannot leave it quicker.
  return SlowerPart{keys.size("from").count,
                    Frequency{std::min(keys.clock().hertz, sram.clock().hertz)},
                    keys.optional_cycles("wait_cycles")};
}

class Sram final : public MemoryTiming {
 public:
  explicit Sram(const Keys& keys)
      : clock_{keys.clock()},
        width_{keys.power_of_two("width")},
        interleave_{keys.has("interleave") ? keys.size("interleave") : width_},
        latency_{keys.optional_cycles("latency_cycles")},
        slower_{read_slower_part(keys)},
        ports_(keys.count("ports", 64)),
        banks_(keys.count("banks", 1024)) {
    if (interleave_.count % width_.count != 0) {
      keys.node().at("interleave").complain("must be a multiple of the width");
    }
  }

  [[nodiscard]] std::unique_ptr<MemoryTiming> clone() const override {
    return std::make_unique<Sram>(*this);
  }

  Service serve(Duration now, const Bursts& bursts) override {
    const Duration busy = typical_time(bursts);
    Duration& port = *std::min_element(ports_.begin(), ports_.end());
    const Duration start = std::max(now, port);
    port = start + busy;

    if (banks_.size() == 1) {
      port = banks_[0] = std::max(banks_[0], start) + busy;
      return {busy, port, latency()};
    }
    const int64_t first_stripe = bursts.address / interleave_.count;
    const Address end = bursts.address + bursts.bytes.count;
    const int64_t stripes = ceil_div(end, interleave_.count) - first_stripe;
    for (int64_t i = 0; i < std::min<int64_t>(stripes, size_of(banks_)); ++i) {
      const int64_t bank = (first_stripe + i) % size_of(banks_);
      const int64_t before = std::max((first_stripe + i) * interleave_.count - bursts.address, {});
      // A bank has just one stripe of the range, unless the range comes round to the bank again.
      const int64_t inside =
          stripes <= size_of(banks_)
              ? std::min((first_stripe + i + 1) * interleave_.count, end) - bursts.address - before
              : bytes_below(end, bank) - bytes_below(bursts.address, bank);
      const Duration reached = start + Duration{share(busy.count, before, bursts.total().count)};
      banks_[bank] =
          std::max(banks_[bank], reached) + Duration{share(busy.count, inside, bursts.bytes.count)};
      port = std::max(port, banks_[bank]);
    }
    return {busy, port, latency()};
  }

  [[nodiscard]] Duration typical_time(const Bursts& bursts) const override {
    const int64_t beats = bursts.beats(width_);
    const Address end = bursts.address + bursts.bytes.count;
    if (!slower_ || end <= std::max(slower_->from, bursts.address)) {
      return clock_.time_of(Cycles{beats});
    }
    const int64_t slow =
        share(beats, end - std::max(slower_->from, bursts.address), bursts.bytes.count);
    return clock_.time_of(Cycles{beats - slow}) +
           slower_->clock.time_of((Cycles{1} + slower_->wait) * slow);
  }

  [[nodiscard]] Duration latency() const override { return clock_.time_of(latency_); }

  [[nodiscard]] Bandwidth peak_rate(Direction /*direction*/) const override {
    return {clock_.hertz * static_cast<double>(width_.count * parallelism())};
  }

  [[nodiscard]] int parallelism() const override {
    return std::min(size_of(ports_), size_of(banks_));
  }

  [[nodiscard]] std::optional<Duration> fixed_time_per_byte() const override {
    if (slower_) {
      return std::nullopt;
    }
    return clock_.time_of(Cycles{1} + latency_) / width_.count;
  }

  [[nodiscard]] Bytes alignment() const override { return width_; }

  [[nodiscard]] std::string description() const override {
    return fmt::format("{} wide at {}, {}, {}{}", to_string(width_), to_string(clock_),
                       counted(size_of(banks_), "bank"), counted(size_of(ports_), "port"),
                       slower_ ? ", slower from " + to_string(Bytes{slower_->from}) : "");
  }

 private:
  // How many of the bytes below `address` belong to `bank`.
  [[nodiscard]] int64_t bytes_below(Address address, int64_t bank) const {
    const int64_t stripe = interleave_.count;
    const int64_t round = stripe * size_of(banks_);
    return address / round * stripe +
           std::clamp<int64_t>(address % round - bank * stripe, 0, stripe);
  }

  Frequency clock_;
  Bytes width_;
  Bytes interleave_;
  Cycles latency_;
  std::optional<SlowerPart> slower_;
  std::vector<Duration> ports_;  // These two hold the time at which each is next free.
  std::vector<Duration> banks_;
};

}  // namespace

std::unique_ptr<MemoryTiming> read_sram(const Keys& keys) {
  keys.allow({"clock", "width", "banks", "interleave", "ports", "latency_cycles", "slower_part"});
  return std::make_unique<Sram>(keys);
}

}  // namespace spillway::inline hw
