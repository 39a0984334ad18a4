// The core, each channel of a DMA engine and each traffic engine is a SystemC thread. The core's
// thread runs the whole program, and waits for the others from within its calls to the port.
#include "sim/engine/firmware/run_on_chip.h"

#include <algorithm>
#include <deque>
#include <exception>
#include <functional>
#include <limits>
#include <map>

#include "models/iss/system/machine.h"
#include "models/timing/engine/core/design.h"
#include "sim/engine/firmware/core_port.h"
#include "sim/engine/firmware/debugger.h"
#include "sim/engine/firmware/dma_registers.h"
#include "sim/engine/part_counts.h"
#include "support/processes/workers.h"

namespace spillway::sim {
namespace {

std::vector<iss::Region> regions_of(const Platform& platform) {
  std::vector<iss::Region> regions;
  for (const MemoryWindow& window : memory_windows(platform)) {
    regions.push_back({window.name(platform), static_cast<uint32_t>(window.base),
                       window.end - window.base, platform.memories[window.memory].is_writable});
  }
  return regions;
}

// The core's short cuts rely on its having its caches to itself, and on no other's holding a line.
bool has_cached_dma(const Platform& platform) {
  return std::ranges::any_of(platform.caches, [&platform](const CacheSpec& cache) {
    return std::ranges::any_of(cache.engines, [&platform](int engine) {
      return platform.engines[engine].dma() != nullptr;
    });
  });
}

class ProgramRunner final : public sc_core::sc_module,
                            private iss::Board,
                            private iss::Device,
                            private HaltedChip {
 public:
  ProgramRunner(const sc_core::sc_module_name& name, const Platform& platform,
                const iss::Program& program, const ChipOptions& options)
      : sc_module{name},
        platform_{platform},
        program_{program},
        options_{options},
        core_index_{simulated_core(platform)},
        coalescer_{platform, true},
        chip_{"chip", platform, coalescer_, options.rtl},
        clock_{platform.engines[core_index_].clock, options.exact || has_cached_dma(platform)},
        port_{platform, core_index_, chip_, clock_, *this} {
    for (const DmaWindow& window : dma_windows(platform)) {
      Engine& engine = chip_.engine(window.engine);
      DmaRegisters& dma = dmas_.emplace_back(platform, window, engine, port_,
                                             [this](const CopyRecord& copy) { end_copy(copy); });
      for (int channel = 0; channel < engine.channels(); ++channel) {
        repeat([&dma, channel] { dma.make_next_copy(channel); });
      }
    }
    for (const std::unique_ptr<TrafficSource>& source : chip_.traffic()) {
      repeat([this, &source] { move_line(*source); });
    }
    // The interpreter and a verilated block both run on this stack.
    constexpr int core_stack = 8 << 20;
    spawn([this] { run_program(); }, core_stack);
  }

  ChipRecord run() {
    sc_core::sc_start();
    if (error_) {
      std::rethrow_exception(error_);
    }
    ensure(has_ended_, "the simulation stopped before the program did");
    return std::move(record_);
  }

 private:
  // An access that a DMA engine refused.
  struct Refusal {
    std::string what;
    std::string why;
    uint64_t instructions = 0;
  };

  // An exception loses its type when it leaves a thread process, so `run` throws it again.
  void spawn(const std::function<void()>& work, int stack = 0) {
    sc_core::sc_spawn_options with;
    with.set_stack_size(stack);
    const auto guarded = [this, work] {
      try {
        work();
      } catch (const sc_core::sc_unwind_exception&) {
        throw;
      } catch (const std::exception&) {
        error_ = std::current_exception();
        sc_core::sc_pause();
      }
    };
    sc_core::sc_spawn(guarded, nullptr, &with);
  }

  void repeat(const std::function<void()>& step) {
    spawn([this, step] {
      while (!error_) {
        step();
      }
    });
  }

  void run_program() {
    const CoreDesign& design = *platform_.engines[core_index_].mcu()->design;
    core_.emplace(design.features, design.table, port_);
    iss::Board& board = *this;
    machine_.emplace(program_, *core_, board, options_.run);
    for (iss::Segment segment : options_.put) {
      move_bytes(segment.address, segment.bytes, Direction::write);
    }
    record_.core = machine_->run();
    clock_.meet_kernel(core_->cycles());
    has_ended_ = true;
    take_record();
    // A line that falls due before the run ends is seen through.
    for (const std::unique_ptr<TrafficSource>& source : chip_.traffic()) {
      while (source->next_due() < record_.time) {
        wait(line_moved_);
      }
      record_.traffic.push_back(source->counters());
    }
    sc_core::sc_pause();
  }

  void take_record() {
    const Frequency clock = platform_.engines[core_index_].clock;
    record_.time = clock.time_of(Cycles{record_.core.cycles});
    record_.counters = counters();
    RunRecord modules;
    chip_.copy_counters(modules);
    record_.rtl_cycles = std::move(modules.rtl_cycles);
    record_.rtl_fault = std::move(modules.rtl_fault);
    record_.notices = port_.notices();
    record_.engines.resize(platform_.engines.size());
    record_.engines[core_index_] =
        clock.time_of(Cycles{record_.core.cycles - record_.core.sleep_cycles});
    for (const DmaRegisters& dma : dmas_) {
      record_.engines[dma.window().engine] = dma.active_time();
      if (dma.is_busy() && record_.core.ending == iss::Ending::exited) {
        record_.notices.push_back(fmt::format("the program ended while {} was still copying",
                                              platform_.engines[dma.window().engine].name));
      }
    }
    for (const ChipOptions::Range& range : options_.take) {
      move_bytes(range.address, record_.taken.emplace_back(range.size, '\0'), Direction::read);
    }
    record_.collected = options_.debugger != nullptr ? options_.debugger->collect() : "";
    explain_refusal();
  }

  // The machine knows only that there was a bus fault.
  void explain_refusal() {
    if (!refusal_) {
      return;
    }
    if (record_.core.ending == iss::Ending::fault &&
        core_->instructions() <= refusal_->instructions + 1) {
      record_.core.error =
          fmt::format("{}, at {}: {}", refusal_->what,
                      program_.describe(core_->state().r[iss::pc_index]), refusal_->why);
    } else {
      record_.core.warnings.push_back(fmt::format("{}: {}", refusal_->what, refusal_->why));
    }
  }

  [[nodiscard]] ChipCounters counters() const override {
    RunRecord modules;
    chip_.copy_counters(modules);
    ChipCounters all{.cycles = static_cast<int64_t>(core_->cycles()),
                     .instructions = static_cast<int64_t>(core_->instructions()),
                     .dma_wait_cycles = dma_wait_cycles_};
    all.memories = std::move(modules.memories);
    all.caches = std::move(modules.caches);
    all.buses = std::move(modules.buses);
    port_.add_counts(all);
    return all;
  }

  void move_bytes(Address address, std::span<char> bytes, Direction direction) {
    if (!bytes.empty() && !port_.move_bytes(address, bytes, direction)) {
      reject("no memory of {} holds the {} at {:#010x}", platform_.name,
             counted(std::ssize(bytes), "byte"), address);
    }
  }

  void entered(uint32_t address) override {
    clock_.let_others_act(core_->cycles());
    options_.debugger->entered(address, *this);
  }

  uint32_t argument(int position) override { return core_->state().r.at(position); }

  void write_bytes(uint32_t address, std::string_view bytes) override {
    std::string copy{bytes};
    move_bytes(address, copy, Direction::write);
  }

  std::string read_bytes(uint32_t address, std::size_t size) override {
    std::string bytes(size, '\0');
    move_bytes(address, bytes, Direction::read);
    return bytes;
  }

  void empty_caches() override { chip_.empty_caches(); }

  void move_line(TrafficSource& source) {
    wait_until(source.next_due());
    if (has_ended_ && source.next_due() >= record_.time) {
      wait(never_);
    }
    // It was chosen by hand: a larger limit tolerates longer waits, and reports starvation later.
    constexpr int64_t patience = 20'000'000;
    const int64_t bursts = source.move_line() + 1;
    clock_.bursts_while_blocked += clock_.is_blocked ? bursts : 0;
    if (clock_.bursts_while_blocked > patience) {
      reject("the core waits while the traffic engines make {} bursts: they starve it",
             with_commas(patience));
    }
    line_moved_.notify();
  }

  void end_copy(const CopyRecord& copy) {
    if (has_ended_) {
      return;
    }
    if (std::ssize(record_.copies) < options_.max_copies) {
      record_.copies.push_back(copy);
    } else {
      ++record_.dropped_copies;
    }
    ++ended_copies_;
    copy_ended_.notify();
  }

  // Engines may share a line.
  void drive_interrupts() {
    for (const DmaRegisters& dma : dmas_) {
      const int line = dma.window().interrupt;
      const bool level = std::ranges::any_of(dmas_, [line](const DmaRegisters& one) {
        return one.window().interrupt == line && one.interrupts();
      });
      if (std::exchange(levels_[line], level) != level) {
        machine_->set_interrupt(line, level);
      }
    }
  }

  [[nodiscard]] DmaRegisters* dma_at(uint32_t address) {
    const auto found = std::ranges::find_if(dmas_, [address](const DmaRegisters& dma) {
      return address - dma.window().base < dma_window_size;
    });
    return found == dmas_.end() ? nullptr : &*found;
  }

  iss::Reply refuse(const DmaRegisters& dma, std::string_view access, uint32_t address,
                    const InputError& error) {
    refusal_ = Refusal{fmt::format("the DMA engine {} refuses {} {:#010x}",
                                   platform_.engines[dma.window().engine].name, access, address),
                       error.what(), core_->instructions()};
    return {.ok = false};
  }

  iss::Reply read(uint32_t address, unsigned size, iss::Cycle cycle) override {
    const DmaRegisters* dma = dma_at(address);
    if (dma == nullptr) {
      return {.ok = false};
    }
    // Reads of one register this close together are taken for a loop that waits.
    constexpr iss::Cycle longest_poll = 16;
    if (address == polled_ && cycle - polled_at_ <= longest_poll) {
      dma_wait_cycles_ += static_cast<int64_t>(cycle - polled_at_);
    }
    clock_.let_others_act(cycle);
    polled_ = dma->is_busy() ? std::optional{address} : std::nullopt;
    polled_at_ = cycle;
    try {
      return {.value = dma->read(address - dma->window().base, size)};
    } catch (const InputError& error) {
      return refuse(*dma, "a read of", address, error);
    }
  }

  iss::Reply write(uint32_t address, unsigned size, uint32_t value, iss::Cycle cycle) override {
    if (options_.takes_marks && address == marker_address) {
      clock_.let_others_act(cycle);
      record_.marks.push_back(Mark{value, counters()});
      return {};
    }
    DmaRegisters* dma = dma_at(address);
    if (dma == nullptr) {
      return {.ok = false};
    }
    clock_.meet_kernel(cycle);
    try {
      dma->write(address - dma->window().base, size, value);
    } catch (const InputError& error) {
      return refuse(*dma, "a write to", address, error);
    }
    clock_.look_ahead();
    drive_interrupts();
    if (dma->may_interrupt()) {
      core_->end_slice();
    }
    return {};
  }

  [[nodiscard]] std::vector<iss::Region> regions() const override { return regions_of(platform_); }

  [[nodiscard]] bool is_busy() const override {
    return std::ranges::any_of(dmas_, &DmaRegisters::is_busy);
  }

  int64_t sleep(int64_t from, int64_t until) override {
    const int64_t ended = ended_copies_;
    clock_.meet_kernel(from);
    if (ended_copies_ != ended) {
      return from;
    }
    if (!is_busy()) {
      return until;
    }
    if (until == std::numeric_limits<int64_t>::max()) {
      clock_.is_blocked = true;
      clock_.bursts_while_blocked = 0;
      wait(copy_ended_);
      clock_.is_blocked = false;
    } else if (const Duration alarm = clock_.time_of(until); alarm > now()) {
      wait(to_sc_time(alarm - now()), copy_ended_);
    }
    clock_.look_ahead();
    return std::clamp(static_cast<int64_t>(clock_.first_cycle_from(now())), from, until);
  }

  // While an interrupt may come, the core stops at each event, so that it is never taken late. The
  // lines rise only here, so that the instruction does not depend on when the kernel last caught
  // up.
  int64_t catch_up(int64_t cycle) override {
    clock_.let_others_act(cycle);
    drive_interrupts();
    return std::ranges::any_of(dmas_, &DmaRegisters::may_interrupt)
               ? std::max(static_cast<int64_t>(clock_.quiet_until()), cycle + 1)
               : std::numeric_limits<int64_t>::max();
  }

  const Platform& platform_;
  const iss::Program& program_;
  const ChipOptions& options_;
  int core_index_;
  Coalescer coalescer_;
  Chip chip_;
  CoreClock clock_;
  CorePort port_;
  std::deque<DmaRegisters> dmas_;
  std::optional<iss::Core> core_;
  std::optional<iss::Machine> machine_;
  std::map<int, bool> levels_;  // By interrupt line.
  std::optional<uint32_t> polled_;
  iss::Cycle polled_at_ = 0;
  int64_t dma_wait_cycles_ = 0;
  int64_t ended_copies_ = 0;
  std::optional<Refusal> refusal_;
  sc_core::sc_event copy_ended_;
  sc_core::sc_event line_moved_;
  sc_core::sc_event never_;
  bool has_ended_ = false;
  std::exception_ptr error_;
  ChipRecord record_;
};

}  // namespace

ChipCounters ChipCounters::since(const ChipCounters& earlier) const {
  ChipCounters rest = part_counts_between(earlier, *this);
  rest.cycles -= earlier.cycles;
  rest.instructions -= earlier.instructions;
  rest.dma_wait_cycles -= earlier.dma_wait_cycles;
  for (std::size_t i = 0; i < earlier.memories.size(); ++i) {
    rest.stalls[i].fetch -= earlier.stalls[i].fetch;
    rest.stalls[i].load -= earlier.stalls[i].load;
    rest.stalls[i].store -= earlier.stalls[i].store;
  }
  for (std::size_t i = 0; i < earlier.caches.size(); ++i) {
    rest.lookups[i].fetches -= earlier.lookups[i].fetches;
    rest.lookups[i].fetch_misses -= earlier.lookups[i].fetch_misses;
    rest.lookups[i].data -= earlier.lookups[i].data;
    rest.lookups[i].data_misses -= earlier.lookups[i].data_misses;
  }
  return rest;
}

ChipRecord run_on_chip(const Platform& platform, const iss::Program& program,
                       const ChipOptions& options) {
  const Platform whole = with_code_parts(platform);
  iss::check_needs(program, whole.engines[simulated_core(whole)].mcu()->design->features);
  iss::check_fits(program, regions_of(whole));
  return run_in_child([&] {
    // A module is complete only once its name, a temporary, is gone. So it runs in a later step.
    ProgramRunner runner{"runner", whole, program, options};
    return runner.run();
  });
}

}  // namespace spillway::sim
