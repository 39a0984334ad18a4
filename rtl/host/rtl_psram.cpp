// A PSRAM that runs as RTL. Each burst goes through the controller and the device model, and takes
// as many clocks as they do.
#include <random>

#include "rtl/host/blocks.h"
#include "rtl/host/drivers/psram_driver.h"

namespace spillway::rtl {
namespace {

// Timing-only transactions carry no data, so they move seeded bytes in cells of their own, against
// a scoreboard. The network's bytes come in debug transactions. They pass through a second instance
// of the RTL, so that they cannot use up the timed instance's waits or warm its buffers.
class RtlPsram final : public Memory {
 public:
  RtlPsram(const sc_core::sc_module_name& name, const MemorySpec& spec,
           std::unique_ptr<VerilatedBlock> timed, std::unique_ptr<VerilatedBlock> untimed)
      : Memory{name, spec},
        clock_{spec.timing->frames()->clock},
        latency_{spec.timing->latency()},
        deselect_{spec.timing->frames()->deselect},
        timed_{std::move(timed)},
        untimed_{std::move(untimed)},
        timed_driver_{*timed_,
                      [this](Address address, std::span<char> bytes, Direction direction) {
                        timed_cells_.access(address, bytes, direction);
                      }},
        untimed_driver_{*untimed_,
                        [this](Address address, std::span<char> bytes, Direction direction) {
                          Memory::access(address, bytes, direction);
                        }} {}

  [[nodiscard]] RtlAccount rtl_account() const override { return {timed_cycles_, timed_->fault()}; }
  [[nodiscard]] std::span<char> bytes_from(Address /*address*/) override { return {}; }

 private:
  Service serve(Duration now, const Bursts& bursts) override {
    const Cycles start = std::max(edge_from(clock_, now), free_at_);
    // The built-in controller does nothing once it has deselected; another may refresh or prefetch.
    const Cycles idle =
        timed_->is_users() ? start - free_at_ : std::min(start - free_at_, deselect_);
    timed_->run_from(clock_.time_of(start - idle), clock_);
    timed_driver_.idle(idle.count);
    const int64_t before = timed_->cycles();
    for (int64_t pass = 0; pass < bursts.passes; ++pass) {
      for (Bytes done; done < bursts.bytes; done += bursts.burst) {
        run_burst(bursts.address + done.count, std::min(bursts.burst, bursts.bytes - done),
                  bursts.direction);
      }
    }
    const Cycles taken{timed_->cycles() - before};
    timed_cycles_ += taken.count;
    free_at_ = start + taken;
    return {clock_.time_of(taken), clock_.time_of(free_at_), latency_};
  }

  void run_burst(Address address, Bytes size, Direction direction) {
    std::string expected(size.count, 0);
    std::generate(expected.begin(), expected.end(),
                  [this] { return static_cast<char>(random_()); });
    scoreboard_.access(address, expected, direction);
    std::string bytes = direction == Direction::write ? expected : std::string(size.count, 0);
    transfer(*timed_, timed_driver_, address, bytes, direction);
    if (const auto wrong = std::mismatch(bytes.begin(), bytes.end(), expected.begin()).first;
        wrong != bytes.end()) {
      timed_->note_fault(fmt::format("returns a wrong byte at offset {:#x}, in a read of {}",
                                     address + (wrong - bytes.begin()), to_string(size)));
    }
  }

  void access(Address address, std::span<char> bytes, Direction direction) override {
    transfer(*untimed_, untimed_driver_, address, bytes, direction);
  }

  static void transfer(const VerilatedBlock& block, PsramDriver& driver, Address address,
                       std::span<char> bytes, Direction direction) {
    if (!driver.transfer(address, bytes, direction)) {
      block.complain(fmt::format("answers a burst at offset {:#x} with an error", address));
    }
  }

  static char first_content(Address address) {
    return static_cast<char>(static_cast<std::uint64_t>(address) * 0x9E3779B97F4A7C15 >> 56);
  }

  Frequency clock_;
  Duration latency_;
  Cycles deselect_;
  Cycles free_at_;
  int64_t timed_cycles_ = 0;
  std::minstd_rand random_;
  SparseStorage timed_cells_{first_content};
  SparseStorage scoreboard_{first_content};
  std::unique_ptr<VerilatedBlock> timed_;
  std::unique_ptr<VerilatedBlock> untimed_;
  PsramDriver timed_driver_;
  PsramDriver untimed_driver_;
};

}  // namespace

std::unique_ptr<Memory> make_rtl_psram(const sc_core::sc_module_name& name, const MemorySpec& spec,
                                       std::unique_ptr<VerilatedBlock> timed,
                                       std::unique_ptr<VerilatedBlock> untimed) {
  return std::make_unique<RtlPsram>(name, spec, std::move(timed), std::move(untimed));
}

}  // namespace spillway::rtl
