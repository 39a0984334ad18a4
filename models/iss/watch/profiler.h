// Follows a program's calls, returns and exceptions, and gives each cycle to a function.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "models/iss/core/core.h"
#include "models/iss/program/program.h"
#include "models/iss/system/record.h"

namespace spillway::iss {

class Profiler {
 public:
  Profiler(const Program& program, const State& state, int64_t max_calls);

  void transferred(Transfer kind, uint32_t from, uint32_t to, Cycle now);

  // The code that was running is set aside under the address of its exception frame. A return to
  // any other frame begins a new thread, which is how an RTOS starts one.
  void interrupt(uint32_t frame, Cycle now);
  void begin_handler(uint32_t address);
  void end_handler(Cycle now);
  void resume(uint32_t frame, uint32_t address);

  // Where the running function will return to, if it was called.
  [[nodiscard]] std::optional<uint32_t> return_address() const;
  [[nodiscard]] size_t depth() const { return context_.frames.size(); }

  void finish(Cycle now, Record& record);

 private:
  struct Function {
    FunctionRecord record;
    uint32_t size = 0;    // It is 0 for code with no symbol, which is known by where it was called.
    int open_frames = 0;  // In the running context.
    bool has_run = false;

    [[nodiscard]] bool holds(uint32_t address) const { return address - record.address < size; }
  };

  struct Frame {
    int function = 0;
    uint32_t return_address = 0;
    uint32_t sp = 0;
    bool is_tail = false;  // It was jumped to, and returns together with the frame below.
    Cycle start = 0;
    Cycle start_on_clock = 0;
  };

  // A thread, or one run of a handler.
  struct Context {
    int id = 0;
    int base_depth = 0;
    Cycle clock = 0;  // It has run for this long.
    std::vector<Frame> frames;
  };

  struct Lookup {
    uint32_t address = 1;
    int function = 0;
  };

  int function_for(uint32_t address);
  int find_function(uint32_t address);
  void charge(Cycle now);
  void open(uint32_t address, uint32_t return_address, bool is_tail);
  void close();
  void close_all();
  void close_call();
  void unwind(uint32_t to);
  void jump(uint32_t to);
  void switch_to(Context context);
  void keep(const CallRecord& call);
  void keep_longest_calls();

  const Program& program_;
  const State& state_;
  size_t max_calls_;
  std::vector<Function> functions_;  // The program's own come first, in its order.
  std::map<uint32_t, int> nameless_;
  std::array<Lookup, 1024> lookups_{};
  Context context_;
  std::map<uint32_t, Context> interrupted_;
  int handler_depth_ = 0;
  int next_thread_ = 2;
  Cycle charged_ = 0;
  std::vector<CallRecord> calls_;
  int64_t ended_calls_ = 0;
  int64_t shortest_kept_ = 0;
};

}  // namespace spillway::iss
