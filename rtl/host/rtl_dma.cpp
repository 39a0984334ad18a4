// A DMA engine that runs as RTL. The block is clocked cycle by cycle, and each of its AXI bursts
// becomes a transaction on the engine's socket, whose delay decides when the burst is answered.
#include <random>

#include "models/engines/dma.h"
#include "rtl/host/blocks.h"
#include "rtl/host/drivers/dma_driver.h"
#include "rtl/host/registers/register_driver.h"

namespace spillway::rtl {
namespace {

// Which bytes of a job's destination have been written.
class Destination {
 public:
  Destination() = default;
  explicit Destination(const AccessPattern& pattern)
      : segment_{pattern.segment.count}, is_written_(pattern.bytes().count) {
    for (int64_t segment = 0; segment < pattern.segments(); ++segment) {
      starts_.push_back(pattern.segment_address(segment));
    }
    std::sort(starts_.begin(), starts_.end());
  }

  // Marks a byte as written. Returns whether the byte belongs to the destination.
  bool take(Address address) {
    const int64_t segment =
        std::upper_bound(starts_.begin(), starts_.end(), address) - starts_.begin() - 1;
    if (segment < 0 || address >= starts_[segment] + segment_) {
      return false;
    }
    is_written_[segment * segment_ + address - starts_[segment]] = true;
    return true;
  }

  [[nodiscard]] int64_t unwritten() const {
    return std::count(is_written_.begin(), is_written_.end(), false);
  }

 private:
  int64_t segment_ = 0;
  std::vector<Address> starts_;
  std::vector<bool> is_written_;
};

// A streamed input has no address to read from, so the model receives it.
class RtlDma final : public Dma, private Fabric {
 public:
  RtlDma(const sc_core::sc_module_name& name, const Platform& platform, int index,
         const Coalescer* coalescer, std::unique_ptr<VerilatedBlock> block)
      : Dma{name, platform.engines[index], index, coalescer},
        platform_{platform},
        block_{std::move(block)},
        driver_{make_driver()},
        copies_(channels()) {}

  [[nodiscard]] DataRole data_role_in(const Job& job) const override {
    return job.streams.size() == 2 && job.streams.front().bytes() > Bytes{0} ? DataRole::copies
                                                                             : DataRole::none;
  }

  [[nodiscard]] RtlAccount rtl_account() const override {
    return {block_->cycles(), block_->fault()};
  }

  JobResult run_job(const Job& job, int channel) override {
    if (data_role_in(job) == DataRole::none) {
      return Dma::run_job(job, channel);
    }
    Job timed = job;
    timed.setup -= is_programmed() ? std::min(job.setup, modelled_setup(job)) : Cycles{};
    const Duration start = now() + spec().clock.time_of(timed.setup);
    Copy& copy = copies_[channel] = {&job, {}, Destination{job.streams.back().pattern}};
    moves_bytes_ = job.has_bytes;
    // This budget catches a block that sends bursts for ever. It was chosen by hand, far above the
    // two bursts for each byte that any copy can need.
    constexpr int64_t slack = 1000;
    bursts_left_ += 16 * job.streams.front().bytes().count + slack;
    driver_->start(channel, job.streams.front().pattern, job.streams.back().pattern,
                   edge_from(spec().clock, start).count);
    ++running_;
    worker_.await(copy.job);
    timed.setup += copy.programming;
    return finish(timed, copy.sides, start + spec().clock.time_of(copy.programming));
  }

 private:
  struct Copy {
    const Job* job = nullptr;
    CopySides sides;
    Destination destination;
    Cycles programming;
  };

  [[nodiscard]] bool is_programmed() const { return block_->design().registers != nullptr; }

  std::unique_ptr<CopyDriver> make_driver() {
    Fabric& fabric = *this;
    if (is_programmed()) {
      return std::make_unique<RegisterDriver>(*block_, spec(), fabric);
    }
    return std::make_unique<DmaDriver>(*block_, spec().dma()->dimensions - 1, fabric);
  }

  // `setup_cycles` and `descriptor_cycles` stand for programming the engine. Where that is really
  // done, it takes their place.
  [[nodiscard]] Cycles modelled_setup(const Job& job) const {
    KernelCall call;
    for (const Stream& stream : job.streams) {
      call.operands.emplace_back().pattern = stream.pattern;
    }
    return spec().dma()->job_for(call).setup;
  }

  void run_clock() {
    for (int64_t cycle = 0;; ++cycle) {
      while (running_ == 0) {
        wait(worker_.copy_started);
      }
      const int64_t due = std::max(cycle, edge_from(spec().clock, now()).count);
      // The built-in block does nothing while it is idle, but another may count the cycles.
      for (cycle = block_->is_users() ? cycle : due; cycle < due; ++cycle) {
        block_->run_from(spec().clock.time_of(Cycles{cycle}), spec().clock);
        driver_->run_cycle(cycle);
      }
      wait_until(spec().clock.time_of(Cycles{cycle}));
      block_->run_from(now(), spec().clock);
      for (const CopyDriver::Done& done : driver_->run_cycle(cycle)) {
        end_copy(done);
      }
    }
  }

  void end_copy(const CopyDriver::Done& done) {
    if (done.has_failed) {
      block_->complain("reports an error, though every burst was answered");
    }
    if (const int64_t unwritten = copies_[done.channel].destination.unwritten(); unwritten > 0) {
      block_->note_fault(fmt::format("ends a job with {} of its destination unwritten",
                                     counted(unwritten, "byte")));
    }
    Copy& copy = copies_[done.channel];
    copy = {nullptr, copy.sides, {}, Cycles{done.setup_cycles}};
    bursts_left_ = --running_ == 0 ? 0 : bursts_left_;
    worker_.copy_ended.notify();
  }

  std::optional<int64_t> start(const Bursts& burst, int id) override {
    const bool writes = burst.direction == Direction::write;
    const auto memory = std::find_if(
        platform_.memories.begin(), platform_.memories.end(), [&](const MemorySpec& one) {
          return burst.address >= one.base && burst.address <= one.end() - burst.bytes.count &&
                 (one.is_writable || !writes);
        });
    if (memory == platform_.memories.end()) {
      block_->complain(fmt::format("{} {} at {:#x}, where no memory allows it",
                                   writes ? "writes" : "reads", to_string(burst.bytes),
                                   static_cast<std::uint64_t>(burst.address)));
    }
    if (--bursts_left_ < 0) {
      block_->complain("hangs: it goes on with far more bursts than its jobs have bytes");
    }
    const Duration issued = now();
    const Completion completion = issue(burst);
    const auto index = static_cast<int>(memory - platform_.memories.begin());
    // A block need not use its channels' numbers as IDs.
    for (int channel = 0; channel < size_of(copies_); ++channel) {
      const Job* job = copies_[channel].job;
      if (job != nullptr && (is_programmed() ? job->streams[writes ? 1 : 0].memory == index
                                             : channel == id || running_ == 1)) {
        copies_[channel].sides.add(burst.direction, index, completion, issued);
      }
    }
    return edge_from(spec().clock, completion.answered).count;
  }

  void read(Address address, std::span<char> into) override {
    if (moves_bytes_) {
      debug_port().read({address, Bytes{std::ssize(into)}}).copy(into.data(), into.size());
    } else {
      std::ranges::generate(into, [this] { return static_cast<char>(noise_() >> 8); });
    }
  }

  void write(Address address, std::string_view from) override {
    for (Address byte = address; byte < address + std::ssize(from); ++byte) {
      if (std::none_of(copies_.begin(), copies_.end(),
                       [byte](Copy& copy) { return copy.destination.take(byte); })) {
        block_->note_fault(
            fmt::format("writes to {:#x}, which is outside its jobs' destinations", byte));
      }
    }
    if (moves_bytes_) {
      debug_port().write({address, Bytes{std::ssize(from)}}, from);
    }
  }

  const Platform& platform_;
  std::unique_ptr<VerilatedBlock> block_;
  std::unique_ptr<CopyDriver> driver_;
  std::vector<Copy> copies_;
  int running_ = 0;
  int64_t bursts_left_ = 0;
  bool moves_bytes_ = false;
  std::minstd_rand noise_{1};  // It stands in for a network whose own bytes cannot be computed.
  CopyWorker worker_{[this] { run_clock(); }};
};

}  // namespace

std::unique_ptr<Engine> make_rtl_dma(const sc_core::sc_module_name& name, const Platform& platform,
                                     int index, const Coalescer* coalescer,
                                     std::unique_ptr<VerilatedBlock> block) {
  return std::make_unique<RtlDma>(name, platform, index, coalescer, std::move(block));
}

}  // namespace spillway::rtl
