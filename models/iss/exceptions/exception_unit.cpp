#include "models/iss/exceptions/exception_unit.h"

#include <fmt/core.h>

#include "models/iss/system/run_ended.h"

namespace spillway::iss {
namespace {

constexpr uint32_t ccr_nonbasethrdena = 1U << 0;
constexpr uint32_t hfsr_forced = 1U << 30;

}  // namespace

ExceptionUnit::ExceptionUnit(const Neighbours& neighbours, bool handles_all_faults)
    : near_{neighbours}, state_{neighbours.core.state()}, handles_all_faults_{handles_all_faults} {}

void ExceptionUnit::enter() {
  Core& core = near_.core;
  const uint32_t origin = state_.r[pc_index];
  const uint32_t frame = next_frame_address(state_);
  const Cycle start = core.cycles();
  const bool is_over_limit = frame < state_.stack_limit();
  std::optional<ExcReturn> code;
  if (is_over_limit && open_fault_ && state_.on_process_stack()) {
    // The frame is not written, and the fault's handler has a stack of its own to run on.
    state_.r[sp_index] = state_.stack_limit();
    code = ExcReturn{(state_.control & control_fpca) != 0 ? 0xffffffed : 0xfffffffd};
  } else if (!is_over_limit) {
    code = push_frame(core);
  }
  near_.stacks.look(origin, origin, false);
  if (!code) {
    throw RunEnded{Ending::fault,
                   fmt::format("the stack overflowed at {}: there is no room at {:#010x} for the "
                               "frame of {}",
                               near_.program.describe(origin), frame,
                               exception_name(near_.nvic.most_urgent()))};
  }
  near_.stacks.leave_thread(frame);
  near_.profiler.interrupt(frame, start);
  core.spend(core.cycle_table().exception_entry);
  start_handler(*code, origin);
}

void ExceptionUnit::start_handler(ExcReturn code, uint32_t origin) {
  // A more urgent exception that arrives during the entry goes first.
  near_.control.advance(near_.core.cycles());
  const int number = near_.nvic.most_urgent();
  const auto no_handler = [&](const std::string& cause) {
    return RunEnded{Ending::fault,
                    fmt::format("{} was taken at {}, but has no handler: {}",
                                exception_name(number), near_.program.describe(origin), cause)};
  };
  if (!near_.control.vector_table) {
    throw no_handler("the program has no vector table");
  }
  const uint32_t place = *near_.control.vector_table + 4 * number;
  const std::optional<uint32_t> vector = near_.core.load(place);
  if (!vector) {
    throw no_handler(fmt::format("its vector is at the unmapped address {:#010x}", place));
  }
  if (*vector % 2 == 0 || !near_.core.peek(*vector)) {
    throw no_handler(fmt::format("its vector at {:#010x} is {:#010x}", place, *vector));
  }
  near_.nvic.activate(number);
  state_.select_stack(false);
  state_.control &= ~control_fpca;
  state_.exception = number;
  state_.it = 0;
  state_.thumb = true;
  state_.exclusive = false;
  state_.event = true;
  state_.r[lr_index] = code.bits;
  state_.r[pc_index] = *vector - 1;
  near_.profiler.begin_handler(*vector - 1);
  ++taken_;
}

void ExceptionUnit::check_return(uint32_t address, ExcReturn code) const {
  const char* mistake = nullptr;
  if (!code.is_valid(near_.core.features())) {
    mistake = "is no EXC_RETURN value";
  } else if (!near_.nvic.active.has(static_cast<int>(state_.exception))) {
    mistake = "ends an exception that is not active";
  } else if (code.to_thread() && near_.nvic.active.size() > 1 &&
             (state_.ccr & ccr_nonbasethrdena) == 0) {
    mistake = "goes to a thread while another exception is active";
  }
  if (mistake != nullptr) {
    throw RunEnded{Ending::fault, fmt::format("bad return from an exception at {}: {:#010x} {}",
                                              near_.program.describe(address), code.bits, mistake)};
  }
}

bool ExceptionUnit::leave(uint32_t address, ExcReturn code) {
  Core& core = near_.core;
  check_return(address, code);
  const auto number = static_cast<int>(state_.exception);
  near_.nvic.deactivate(number);
  state_.faultmask = state_.faultmask && number == vectors::nmi;
  if (number == fault_exception_) {
    open_fault_.reset();
  }

  // With tail-chaining, the frame stays where it is for the next handler.
  near_.control.advance(core.cycles());
  if (near_.nvic.due() != 0) {
    near_.profiler.end_handler(core.cycles());
    core.spend(core.cycle_table().tail_chain);
    start_handler(code, address);
    return false;
  }

  const uint32_t frame = code.to_process_stack() ? state_.psp() : state_.msp();
  if (!pop_frame(core, code) || (state_.exception == 0) != code.to_thread() ||
      state_.exception >= vectors::count) {
    throw RunEnded{Ending::fault,
                   fmt::format("bad return from an exception at {}: the stack has no frame at "
                               "{:#010x} that fits {:#010x}",
                               near_.program.describe(address), frame, code.bits)};
  }
  state_.exclusive = false;
  state_.event = true;
  core.spend(core.cycle_table().exception_return);
  near_.profiler.end_handler(core.cycles());
  near_.profiler.resume(frame, state_.r[pc_index]);
  near_.stacks.enter_thread(frame);
  return code.to_thread();
}

void ExceptionUnit::call_supervisor(uint32_t address) {
  if (near_.nvic.preempts(vectors::sv_call)) {
    near_.nvic.set_pending(vectors::sv_call);
    return;
  }
  raise({vectors::hard_fault, 0, 0,
         fmt::format("SVC at {} while its exception is masked, or a handler as urgent is running",
                     near_.program.describe(address))});
}

// Nearly every program has a HardFault handler that only spins, and hides the cause. A program that
// enables a fault's own exception means to handle it.
void ExceptionUnit::raise(const Fault& fault) {
  Nvic& nvic = near_.nvic;
  const bool has_own_handler = fault.exception > vectors::hard_fault &&
                               nvic.enabled.has(fault.exception) && nvic.preempts(fault.exception);
  const bool can_escalate =
      handles_all_faults_ && fault.exception != 0 && nvic.preempts(vectors::hard_fault);
  if (!has_own_handler && !can_escalate) {
    throw RunEnded{Ending::fault, fault.text};
  }
  const int number = has_own_handler ? fault.exception : vectors::hard_fault;
  near_.control.cfsr |= fault.status;
  near_.control.hfsr |= has_own_handler ? 0 : hfsr_forced;
  if ((fault.status & fault_status::has_address) != 0) {
    near_.control.bfar = fault.address;
  }
  nvic.set_pending(number);
  near_.warnings.add(fmt::format("a fault went to the program's {} handler: {}",
                                 exception_name(number), fault.text));
  if (!open_fault_) {
    open_fault_ = fault.text;
    fault_exception_ = number;
  }
}

}  // namespace spillway::iss
