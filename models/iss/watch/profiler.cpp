#include "models/iss/watch/profiler.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/core.h>

namespace spillway::iss {
namespace {

constexpr uint32_t never_returns = 1;  // No instruction has an odd address.
constexpr int handlers_context = 1;
// These bound the memory that a program can make us take, as by calls that never return.
constexpr size_t deepest_calls = 1 << 16;
constexpr size_t most_nameless_functions = 1 << 14;
constexpr size_t most_interrupted_contexts = 256;
constexpr int last_thread_context = 255;

int64_t length_of(const CallRecord& call) {
  return call.end_cycle - call.start_cycle;
}

}  // namespace

Profiler::Profiler(const Program& program, const State& state, int64_t max_calls)
    : program_{program}, state_{state}, max_calls_{static_cast<size_t>(max_calls)} {
  for (const Symbol& symbol : program.functions) {
    functions_.push_back({FunctionRecord{symbol.name, symbol.address}, symbol.size});
  }
  open(state.r[pc_index], never_returns, false);
}

int Profiler::function_for(uint32_t address) {
  Lookup& lookup = lookups_[address / 2 % lookups_.size()];
  if (lookup.address != address) {
    lookup = {address, find_function(address)};
  }
  return lookup.function;
}

int Profiler::find_function(uint32_t address) {
  if (const Symbol* symbol = program_.function_at(address)) {
    return static_cast<int>(symbol - program_.functions.data());
  }
  if (!nameless_.contains(address) && nameless_.size() >= most_nameless_functions) {
    return static_cast<int>(functions_.size()) - 1;
  }
  const auto [place, is_new] = nameless_.emplace(address, static_cast<int>(functions_.size()));
  if (is_new) {
    functions_.push_back({FunctionRecord{fmt::format("{:#010x}", address), address}});
  }
  return place->second;
}

void Profiler::charge(Cycle now) {
  if (now > charged_) {
    functions_[context_.frames.back().function].record.self_cycles +=
        static_cast<int64_t>(now - charged_);
    context_.clock += now - charged_;
    charged_ = now;
  }
}

void Profiler::open(uint32_t address, uint32_t return_address, bool is_tail) {
  if (context_.frames.size() >= deepest_calls) {
    close();
  }
  const int index = function_for(address);
  Function& function = functions_[index];
  // A branch into the middle of a function that is running, as in libgcc, is no call of it.
  function.record.calls += address == function.record.address || function.open_frames == 0 ? 1 : 0;
  function.has_run = true;
  ++function.open_frames;
  context_.frames.push_back(
      {index, return_address, state_.r[sp_index], is_tail, charged_, context_.clock});
}

void Profiler::close() {
  const Frame frame = context_.frames.back();
  context_.frames.pop_back();
  Function& function = functions_[frame.function];
  // Only the outermost call of a recursion counts towards the total.
  if (--function.open_frames == 0) {
    function.record.total_cycles += static_cast<int64_t>(context_.clock - frame.start_on_clock);
  }
  keep({.function = frame.function,
        .depth = context_.base_depth + static_cast<int>(context_.frames.size()),
        .context = context_.id,
        .start_cycle = static_cast<int64_t>(frame.start),
        .end_cycle = static_cast<int64_t>(charged_)});
}

void Profiler::close_all() {
  while (!context_.frames.empty()) {
    close();
  }
}

void Profiler::close_call() {
  while (context_.frames.back().is_tail) {
    close();
  }
  if (depth() > 1) {
    close();
  }
}

void Profiler::transferred(Transfer kind, uint32_t from, uint32_t to, Cycle now) {
  const Function& running = functions_[context_.frames.back().function];
  const bool returns = kind != Transfer::call && to == context_.frames.back().return_address;
  if (kind == Transfer::jump && running.holds(to) && (!returns || running.holds(from))) {
    return;
  }
  // It came here by a conditional branch, or by falling through from the function before.
  if (!running.holds(from)) {
    jump(from);
  }
  charge(now);
  if (kind == Transfer::call) {
    open(to, state_.r[lr_index] & ~1U, false);
  } else if (returns) {
    close_call();
  } else if (kind == Transfer::ret) {
    unwind(to);
  } else {
    jump(to);
  }
}

// A return to anywhere but the caller, as by longjmp, ends the calls whose stack is gone.
void Profiler::unwind(uint32_t to) {
  while (depth() > 1 && context_.frames.back().sp <= state_.r[sp_index]) {
    const Frame& frame = context_.frames.back();
    if (functions_[frame.function].holds(to) && frame.sp == state_.r[sp_index]) {
      break;
    }
    close();
  }
  jump(to);
}

void Profiler::jump(uint32_t to) {
  if (program_.functions.empty() || program_.function_at(to) == nullptr) {
    return;
  }
  // Functions that jump to each other in a ring must not pile up.
  const int function = function_for(to);
  for (size_t level = depth(); level-- > 0;) {
    if (context_.frames[level].function == function) {
      const bool is_call = level + 1 < depth() && to == functions_[function].record.address;
      functions_[function].record.calls += is_call ? 1 : 0;
      while (depth() > level + 1) {
        close();
      }
      return;
    }
    if (!context_.frames[level].is_tail) {
      break;
    }
  }
  open(to, context_.frames.back().return_address, true);
}

void Profiler::switch_to(Context context) {
  for (const Frame& frame : context.frames) {
    ++functions_[frame.function].open_frames;
  }
  context_ = std::move(context);
}

void Profiler::interrupt(uint32_t frame, Cycle now) {
  charge(now);
  for (const Frame& open_frame : context_.frames) {
    --functions_[open_frame.function].open_frames;
  }
  const bool is_nested = context_.id == handlers_context;
  handler_depth_ = is_nested ? context_.base_depth + static_cast<int>(depth()) : 0;
  Context running = std::exchange(context_, {});
  auto dead = interrupted_.find(frame);
  if (dead == interrupted_.end() && interrupted_.size() >= most_interrupted_contexts) {
    dead = interrupted_.begin();
  }
  if (dead != interrupted_.end()) {
    switch_to(std::move(interrupted_.extract(dead).mapped()));
    close_all();
  }
  interrupted_.emplace(frame, std::move(running));
}

void Profiler::begin_handler(uint32_t address) {
  context_.id = handlers_context;
  context_.base_depth = handler_depth_;
  open(address, never_returns, false);
}

void Profiler::end_handler(Cycle now) {
  charge(now);
  handler_depth_ = context_.base_depth;
  close_all();
}

void Profiler::resume(uint32_t frame, uint32_t address) {
  if (auto found = interrupted_.extract(frame)) {
    switch_to(std::move(found.mapped()));
    return;
  }
  context_ = Context{.id = next_thread_};
  next_thread_ = std::min(next_thread_ + 1, last_thread_context);
  open(address, never_returns, false);
}

std::optional<uint32_t> Profiler::return_address() const {
  if (context_.frames.empty() || context_.frames.back().return_address == never_returns) {
    return std::nullopt;
  }
  return context_.frames.back().return_address;
}

void Profiler::keep(const CallRecord& call) {
  ++ended_calls_;
  if (max_calls_ > 0 && length_of(call) >= shortest_kept_) {
    calls_.push_back(call);
    if (calls_.size() >= 2 * max_calls_) {
      keep_longest_calls();
    }
  }
}

// A caller lasts at least as long as its callee, so those that are kept still nest.
void Profiler::keep_longest_calls() {
  if (calls_.size() > max_calls_) {
    const auto last = calls_.begin() + static_cast<ptrdiff_t>(max_calls_) - 1;
    std::nth_element(calls_.begin(), last, calls_.end(), [](const auto& one, const auto& other) {
      return std::tuple{-length_of(one), one.depth, one.start_cycle} <
             std::tuple{-length_of(other), other.depth, other.start_cycle};
    });
    shortest_kept_ = length_of(*last) + 1;
    calls_.resize(max_calls_);
  }
}

void Profiler::finish(Cycle now, Record& record) {
  if (context_.frames.empty()) {
    begin_handler(state_.r[pc_index]);  // It ended on its way into or out of a handler.
  }
  charge(now);
  close_all();
  for (auto& [frame, context] : interrupted_) {
    switch_to(std::move(context));
    close_all();
  }
  keep_longest_calls();

  std::vector<int> order;
  for (size_t index = 0; index < functions_.size(); ++index) {
    if (functions_[index].has_run) {
      order.push_back(static_cast<int>(index));
    }
  }
  std::ranges::stable_sort(order, {},
                           [this](int index) { return -functions_[index].record.self_cycles; });
  std::vector<int> position(functions_.size());
  for (const int index : order) {
    position[index] = static_cast<int>(record.functions.size());
    record.functions.push_back(functions_[index].record);
  }
  for (CallRecord& call : calls_) {
    call.function = position[call.function];
  }
  std::ranges::stable_sort(calls_, {}, [](const CallRecord& call) {
    return std::pair{call.start_cycle, call.depth};
  });
  record.dropped_calls = ended_calls_ - static_cast<int64_t>(calls_.size());
  record.calls = std::move(calls_);
}

}  // namespace spillway::iss
