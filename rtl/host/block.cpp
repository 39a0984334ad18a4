#include "rtl/host/block.h"

#include <csetjmp>
#include <csignal>

#include <dlfcn.h>
#include <sys/time.h>

#include "rtl/host/registers/interface.h"

namespace spillway::rtl {
namespace {

// A loop in the RTL may never end within one evaluation. A timer of processor time jumps out of it.
constexpr int max_seconds_in_one_evaluation = 5;
sigjmp_buf out_of_evaluation;
volatile std::sig_atomic_t seconds_in_evaluation = -1;

void count_a_second(int /*signal*/) {
  if (seconds_in_evaluation >= 0) {
    seconds_in_evaluation = seconds_in_evaluation + 1;
  }
  if (seconds_in_evaluation > max_seconds_in_one_evaluation) {
    seconds_in_evaluation = -1;
    siglongjmp(out_of_evaluation, 1);
  }
}

void start_watchdog() {
  struct sigaction action {};
  action.sa_handler = count_a_second;
  action.sa_flags = SA_NODEFER | SA_RESTART;
  sigaction(SIGVTALRM, &action, nullptr);
  const itimerval each_second{{1, 0}, {1, 0}};
  setitimer(ITIMER_VIRTUAL, &each_second, nullptr);
}

const SpillwayHarness& harness_in(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = handle != nullptr ? dlsym(handle, "spillway_harness") : nullptr;
  if (entry == nullptr) {
    reject("cannot load a verilated block: {}; if the file is damaged, delete it", dlerror());
  }
  return *reinterpret_cast<decltype(&spillway_harness)>(entry)();
}

std::vector<const char*> pointers_to(const Names& texts) {
  std::vector<const char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) {
    pointers.push_back(text.c_str());
  }
  return pointers;
}

}  // namespace

VerilatedBlock::VerilatedBlock(Design design, const std::string& library, Waves waves)
    : design_{std::move(design)},
      waves_{std::move(waves)},
      harness_{harness_in(library)},
      instance_{harness_.create(waves_.path.c_str())} {
  start_watchdog();
  reset();
}

void VerilatedBlock::reset() {
  const PortNames names =
      design_.registers ? design_.registers->ports : PortNames{{"clk_i"}, {}, {"rst_ni"}};
  for (const std::string& name : names.clocks) {
    clocks_.push_back(port(name, 1));
  }
  for (const YamlNode& tied : names.tied) {
    const std::optional<Signal> input = find_port(tied.name);
    if (!input) {
      tied.complain("the module has no such port");
    }
    constexpr int64_t max_bits = 62;
    input->set(tied.integer(0, (int64_t{1} << std::min(input->bits(), max_bits)) - 1));
  }
  const auto hold_in_reset = [&](bool is_held) {
    for (const std::string& name : names.high_resets) {
      port(name, 1).set_high(is_held);
    }
    for (const std::string& name : names.low_resets) {
      port(name, 1).set_high(!is_held);
    }
    settle();
  };
  hold_in_reset(false);
  // Other people's blocks often have a synchronous reset that must pass through several registers.
  // The count was chosen by hand.
  for (int cycle = 0; cycle < (design_.registers ? 32 : 1); ++cycle) {
    hold_in_reset(true);
    clock();
  }
  hold_in_reset(false);
  cycles_ = 0;
}

std::optional<Signal> VerilatedBlock::find_port(const std::string& name) const {
  // Verilator respells a name that C++ reserves, such as `interrupt` or one with two underscores.
  for (const std::string& spelt : {replace_all(name, "__", "___05F"), "__SYM__" + name}) {
    std::size_t size = 0;
    int bits = 0;
    if (void* data = harness_.port(instance_, spelt.c_str(), &size, &bits)) {
      return Signal{data, size, bits};
    }
  }
  return std::nullopt;
}

Signal VerilatedBlock::port(const std::string& name, int64_t bits) const {
  const std::optional<Signal> found = find_port(name);
  if (!found || found->bits() != bits) {
    complain(fmt::format("needs a port '{}' of {}", name, counted(bits, "bit")));
  }
  return *found;
}

void VerilatedBlock::run_from(Duration start, Frequency clock) {
  start_ = start;
  frequency_ = clock;
  cycles_at_start_ = cycles_;
}

void VerilatedBlock::evaluate() {
  if (sigsetjmp(out_of_evaluation, 0) != 0) {
    complain(
        fmt::format("hangs: one cycle is not done after {} seconds, so a loop in it never ends",
                    max_seconds_in_one_evaluation));
  }
  seconds_in_evaluation = 0;
  const char* failure = harness_.evaluate(instance_);
  seconds_in_evaluation = -1;
  if (failure != nullptr) {
    complain(fmt::format("stops: {}", failure));
  }
}

void VerilatedBlock::dump(int64_t half_cycles) {
  if (waves_.path.empty() || frequency_.hertz == 0) {
    return;
  }
  const Duration time =
      start_ + frequency_.time_of(Cycles{2 * (cycles_ - cycles_at_start_) + half_cycles}) / 2;
  if (time >= waves_.from && time <= waves_.to && time > last_dump_) {
    harness_.dump(instance_, time.count);
    last_dump_ = time;
  }
}

void VerilatedBlock::settle() {
  for (const Signal& clock : clocks_) {
    clock.set_high(false);
  }
  evaluate();
}

void VerilatedBlock::clock() {
  dump(0);
  for (const Signal& clock : clocks_) {
    clock.set_high(true);
  }
  evaluate();
  dump(1);
  ++cycles_;
}

std::string VerilatedBlock::described(std::string_view cause) const {
  const std::string when =
      frequency_.hertz == 0
          ? ""
          : fmt::format(", at {},",
                        to_string(start_ + frequency_.time_of(Cycles{cycles_ - cycles_at_start_})));
  return fmt::format("the RTL of '{}'{} {}", design_.name, when, cause);
}

void VerilatedBlock::complain(std::string_view cause) const {
  throw InputError{described(cause) + (fault_.empty() ? "" : "; before that, " + fault_)};
}

void VerilatedBlock::note_fault(std::string_view cause) {
  if (fault_.empty()) {
    fault_ = described(cause);
  }
}

void VerilatedBlock::expect_progress(bool has_progressed,
                                     const std::function<std::string()>& awaited) {
  // It was chosen by hand, to lie far beyond any latency and still be reached within a second.
  constexpr int64_t patience = 100'000;
  idle_cycles_ = has_progressed ? 0 : idle_cycles_ + 1;
  if (idle_cycles_ > patience) {
    complain(fmt::format("hangs: it has work, but has done nothing for {} cycles{}",
                         with_commas(patience), awaited ? awaited() : ""));
  }
}

bool merge_wave_files(const std::string& library, const Names& paths, const Names& names,
                      const std::string& whole) {
  return harness_in(library).merge_waves(pointers_to(paths).data(), pointers_to(names).data(),
                                         size_of(paths), whole.c_str());
}

}  // namespace spillway::rtl
