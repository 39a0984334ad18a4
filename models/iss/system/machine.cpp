#include "models/iss/system/machine.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "models/iss/core/flat_port.h"
#include "models/iss/exceptions/exception_unit.h"
#include "models/iss/system/run_ended.h"
#include "models/iss/system/semihosting.h"
#include "models/iss/watch/loop_watch.h"
#include "support/text.h"
#include "support/units.h"

namespace spillway::iss {

class Machine::Parts : public CallObserver {
 public:
  Parts(const Program& program, Core& core, Board& board, const RunOptions& options)
      : program_{program},
        core_{core},
        state_{core.state()},
        board_{board},
        options_{options},
        regions_{board.regions()},
        reset_table_{load_and_reset(program, regions_, core)},
        nvic_{state_, core.features().priority_bits},
        control_{core, nvic_, warnings_},
        semihosting_{program, core, warnings_, options.max_output_bytes},
        profiler_{program, state_, options.max_calls},
        stacks_{program, regions_, core},
        // NOLINTNEXTLINE(bugprone-throw-keyword-missing): These exceptions are the core's.
        exceptions_{{program, core, nvic_, control_, profiler_, stacks_, warnings_},
                    options.handle_faults},
        last_branch_{state_.r[pc_index]},
        last_target_{state_.r[pc_index]} {
    control_.vector_table = reset_table_;
    core.set_private_bus(&control_);
    core.set_observer(this);
  }

  void set_interrupt(int line, bool level) {
    nvic_.set_line(line, level);
    core_.end_slice();
  }

  Record run() {
    Record record;
    try {
      for (;;) {
        run_slice();
      }
    } catch (const RunEnded& ended) {
      explain(ended, record);
    }
    record.instructions = static_cast<int64_t>(core_.instructions());
    record.cycles = static_cast<int64_t>(core_.cycles());
    record.sleep_cycles = sleep_cycles_;
    record.exceptions = exceptions_.taken();
    record.warnings = warnings_.lines();
    semihosting_.finish(record);
    stacks_.finish(record);
    profiler_.finish(core_.cycles(), record);
    return record;
  }

  void transferred(Transfer kind, uint32_t from, uint32_t to, Cycle now) override {
    if (stacks_.has_grown()) {
      look_at_stacks(from);
      if (stacks_.overflow()) {
        core_.end_slice();
      }
    }
    profiler_.transferred(kind, from, to, now);
    last_branch_ = from;
    last_target_ = to;
    if (kind != Transfer::ret && contains(options_.watched, to)) {
      board_.entered(to);
    }
  }

 private:
  void look_at_stacks(uint32_t address) {
    stacks_.look(last_target_, address, profiler_.depth() == 1 && exceptions_.taken() == 0);
  }

  // Returns the cycle of the next event that is known of.
  Cycle catch_up() {
    const auto wanted = static_cast<Cycle>(board_.catch_up(static_cast<int64_t>(core_.cycles())));
    control_.advance(core_.cycles());
    return std::min(wanted, control_.next_tick());
  }

  void run_slice() {
    const Cycle next_event = catch_up();
    check_limits();
    if (nvic_.due() != 0) {
      exceptions_.enter();
      last_target_ = state_.r[pc_index];
      return;
    }
    // Two instructions may start in one cycle.
    const Cycle now = core_.cycles();
    const Cycle allowed =
        (static_cast<Cycle>(options_.max_instructions) - core_.instructions()) / 2;
    const Cycle until = std::min({next_event, loops_.next_look(now), now + allowed});
    const bool was_alone = is_alone();
    const uint64_t timer_reads = control_.timer_reads();
    const int64_t exceptions = std::exchange(exceptions_seen_, exceptions_.taken());

    const Stop stop = core_.run(std::max(until, now + 1));
    respond_to(stop);

    const bool is_undisturbed = was_alone && timer_reads == control_.timer_reads() &&
                                exceptions == exceptions_.taken() && is_alone();
    if (loops_.is_endless(core_, is_undisturbed)) {
      throw RunEnded{Ending::endless_loop,
                     fmt::format("endless loop at {}{}: it changes nothing, and no interrupt can "
                                 "end it",
                                 program_.describe(state_.r[pc_index]), whereabouts())};
    }
  }

  [[nodiscard]] bool is_alone() const {
    const bool will_tick = control_.next_tick() != no_cycle &&
                           (nvic_.pending_wakes || nvic_.preempts(vectors::sys_tick));
    return !will_tick && nvic_.due() == 0 && !board_.is_busy();
  }

  void respond_to(const Stop& stop) {
    if (stop.reason == StopReason::masks_changed) {
      stacks_.look_after_system_instruction(stop.address);
    }
    if (stacks_.has_grown()) {
      look_at_stacks(stop.reason == StopReason::slice_ended ? state_.r[pc_index] : stop.address);
    }
    if (stacks_.overflow()) {
      throw RunEnded{Ending::fault, *stacks_.overflow()};
    }
    if (control_.wants_reset()) {
      throw RunEnded{Ending::fault,
                     fmt::format("the program asked for a reset, just before {}{}",
                                 program_.describe(state_.r[pc_index]), whereabouts())};
    }
    switch (stop.reason) {
      case StopReason::slice_ended:
      case StopReason::masks_changed:
        break;
      case StopReason::supervisor_call:
        exceptions_.call_supervisor(stop.address);
        break;
      case StopReason::breakpoint:
        hit_breakpoint(stop);
        break;
      case StopReason::wait_for_interrupt:
      case StopReason::wait_for_event:
        sleep(stop.address, stop.reason == StopReason::wait_for_event);
        break;
      case StopReason::exception_return:
        return_from_exception(stop);
        break;
      default:
        hit_fault(stop);
    }
  }

  void return_from_exception(const Stop& stop) {
    catch_up();
    const bool is_in_thread = exceptions_.leave(stop.address, ExcReturn{stop.value});
    last_branch_ = stop.address;
    last_target_ = state_.r[pc_index];
    if (is_in_thread && control_.sleeps_on_exit()) {
      sleep(stop.address, false);
    }
  }

  void hit_breakpoint(const Stop& stop) {
    if (stop.value != semihosting_breakpoint) {
      throw RunEnded{Ending::fault, fmt::format("breakpoint {:#x} at {}{}", stop.value,
                                                program_.describe(stop.address), whereabouts())};
    }
    ++host_calls_;
    semihosting_.call(stop.address);
  }

  void hit_fault(const Stop& stop) {
    // LR holds all ones at reset.
    if (stop.reason == StopReason::fetch_fault && stop.address == UINT32_MAX - 1) {
      if (!reset_table_) {
        throw RunEnded{Ending::exited, "", static_cast<int>(state_.r[0])};
      }
      throw RunEnded{Ending::fault,
                     fmt::format("the reset handler returned, at {}; end a program with "
                                 "semihosting's SYS_EXIT",
                                 program_.describe(last_branch_))};
    }
    ++host_calls_;
    exceptions_.raise(
        fault_of(stop, state_, Trail{last_branch_, whereabouts()}, program_, regions_));
  }

  // WFI ends for an exception that only PRIMASK holds back, and WFE does not.
  void sleep(uint32_t address, bool waits_for_event) {
    for (;;) {
      catch_up();
      if (nvic_.due(!waits_for_event) != 0 ||
          (waits_for_event && std::exchange(state_.event, false))) {
        return;
      }
      const bool tick_wakes = nvic_.preempts(vectors::sys_tick, !waits_for_event) ||
                              (waits_for_event && nvic_.pending_wakes);
      const Cycle tick = tick_wakes ? control_.next_tick() : no_cycle;
      if (tick == no_cycle && !board_.is_busy()) {
        throw RunEnded{Ending::endless_loop,
                       fmt::format("endless sleep at {}{}: no interrupt can wake the core",
                                   program_.describe(address), whereabouts())};
      }
      const auto now = static_cast<int64_t>(core_.cycles());
      const int64_t slept =
          std::max<int64_t>(board_.sleep(now, static_cast<int64_t>(tick)) - now, 1);
      core_.spend(slept);
      sleep_cycles_ += slept;
      check_limits();
    }
  }

  // A program that mostly sleeps or prints runs few instructions, so those have limits too.
  void check_limits() const {
    const int64_t limit = std::max(options_.max_instructions, RunOptions{}.max_instructions);
    const auto stop_after = [this](int64_t count, std::string_view what) {
      throw RunEnded{
          Ending::limit,
          fmt::format("no exit after {} {}, perhaps in an endless loop at {}{}", with_commas(count),
                      what, program_.describe(state_.r[pc_index]), whereabouts())};
    };
    if (core_.instructions() >= static_cast<uint64_t>(options_.max_instructions)) {
      stop_after(options_.max_instructions, "instructions");
    }
    if (exceptions_.taken() > limit / 200) {
      stop_after(limit / 200, "exceptions");
    }
    if (host_calls_ > limit / 200) {
      stop_after(limit / 200, "semihosting calls and faults");
    }
    if (semihosting_.dropped_bytes() > limit / 10) {
      stop_after(limit / 10, "bytes of output");
    }
    if (sleep_cycles_ / 1000 > limit) {
      stop_after(limit * 1000, "cycles of sleep");
    }
  }

  // One handler, such as Default_Handler, may serve many exceptions, and a function many callers.
  [[nodiscard]] std::string whereabouts() const {
    if (state_.exception != 0) {
      return fmt::format(", in the handler of {}",
                         exception_name(static_cast<int>(state_.exception)));
    }
    const std::optional<uint32_t> caller = profiler_.return_address();
    const Symbol* function = caller ? program_.function_at(*caller - 2) : nullptr;
    return function != nullptr ? fmt::format(", called from {}", function->name) : "";
  }

  // The first mistake is the one to tell of, since the others may follow from it.
  void explain(const RunEnded& ended, Record& record) const {
    record.ending = ended.ending;
    record.error = ended.what();
    record.exit_code = ended.exit_code;
    const bool may_exit = ended.ending == Ending::exited && options_.handle_faults;
    if (stacks_.overflow()) {
      record.ending = Ending::fault;
      record.error = *stacks_.overflow();
    } else if (exceptions_.open_fault() && !may_exit) {
      record.ending = Ending::fault;
      record.error = *exceptions_.open_fault() + "; the program's handler did not return";
    }
  }

  const Program& program_;
  Core& core_;
  State& state_;
  Board& board_;
  RunOptions options_;
  std::vector<Region> regions_;
  std::optional<uint32_t> reset_table_;
  Warnings warnings_;
  Nvic nvic_;
  SystemControl control_;
  Semihosting semihosting_;
  Profiler profiler_;
  StackWatch stacks_;
  LoopWatch loops_;
  ExceptionUnit exceptions_;
  uint32_t last_branch_;
  uint32_t last_target_;
  int64_t exceptions_seen_ = 0;
  int64_t host_calls_ = 0;
  int64_t sleep_cycles_ = 0;
};

Machine::Machine(const Program& program, Core& core, Board& board, const RunOptions& options)
    : parts_{std::make_unique<Parts>(program, core, board, options)} {}

Machine::~Machine() = default;

void Machine::set_interrupt(int line, bool level) {
  parts_->set_interrupt(line, level);
}

Record Machine::run() {
  return parts_->run();
}

Record run_alone(const Program& program, const Features& features, const CycleTable& table,
                 const std::vector<Region>& regions, const RunOptions& options) {
  struct PlainBoard : Board {
    std::vector<Region> memories;
    [[nodiscard]] std::vector<Region> regions() const override { return memories; }
  };
  PlainBoard board;
  board.memories = regions;
  FlatPort port;
  for (const Region& region : regions) {
    port.add_memory(region.base, static_cast<uint32_t>(region.size), region.is_writable);
  }
  Core core{features, table, port};
  return Machine{program, core, board, options}.run();
}

}  // namespace spillway::iss
