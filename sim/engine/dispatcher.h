// Runs the commands of inferences on the SystemC models of a platform. The dispatcher stands for
// the firmware that starts each command when its turn has come. A subclass says when inferences
// begin.
#pragma once

#include <deque>
#include <queue>

#include "sim/engine/chip.h"
#include "sim/engine/program.h"

namespace spillway::sim {

// A command starts as soon as those that it waits for are done and its engine has a channel free.
// The higher priority goes first, then the earlier inference, and then the earlier command.
// Where a core must start a copy, it does so between its own commands, ahead of the next.
class Dispatcher : public sc_core::sc_module {
 protected:
  // With `exact`, every bus burst is a transaction. `rtl` may be null.
  Dispatcher(const sc_core::sc_module_name& name, const Platform& platform, bool exact,
             const rtl::RtlBlocks* rtl);

  // Begins an inference, and returns its number. Its first commands start at the next `hand_out`.
  // `previous` is the inference whose commands `waits_for_previous` names, if there is one.
  int admit(const Program& program, int priority = 0, int previous = -1);
  // Gives ready commands to idle channels. `cause` is the command whose end allows that, if any.
  void hand_out(CommandRef cause);
  // Returns when no process has anything left to do, or throws what one of them threw.
  void simulate();
  // Spawns a thread that repeats `step`.
  void repeat(const std::function<void()>& step);
  // An exception would lose its type in leaving SystemC's kernel, so it is kept for `simulate`.
  void keep_any_error(const std::function<void()>& action);
  void wait_forever() { wait(never_); }
  [[nodiscard]] Chip& chip() { return chip_; }
  // For how long the engine has had a command so far. Channels that work side by side count once.
  [[nodiscard]] Duration active_time(int engine) const;

  // It is called when an inference's last command has ended, and a `hand_out` follows.
  virtual void on_end(int number, InferenceRecord inference) = 0;
  // Whether the run is known to be over by this time, so that traffic due then can be left out.
  [[nodiscard]] virtual bool ends_before(Duration time) const = 0;

 private:
  using Followers = std::vector<std::vector<CommandId>>;  // By command: those that wait for it.

  struct Inference {
    const Program* program = nullptr;
    const Followers* followers = nullptr;
    int priority = 0;
    std::vector<int> unmet;  // By command: how many of its dependencies have not ended.
    std::vector<bool> has_ended;
    std::multimap<CommandId, CommandRef> next_frame;  // The commands of it that wait for each.
    std::map<CommandId, CommandId> queued_behind;     // For a copy, the started one that is next.
    int finished = 0;
    InferenceRecord record;
  };

  struct Channel {
    int engine = 0;
    int number = 0;
    std::optional<CommandRef> command;
    Job job;
    // It is set while the channel only starts the command for a DMA engine, to the command whose
    // end allowed that.
    std::optional<CommandRef> starts_after;
    sc_core::sc_event assigned;
  };

  struct EngineUse {
    int commands = 0;  // It is running this many.
    Duration since;    // It has had a command since then.
    Duration before;   // It had one for this long before then.
  };

  // The negated priority, the inference and the command. The least goes first.
  using Turn = std::tuple<int, int, CommandId>;
  using Turns = std::priority_queue<Turn, std::vector<Turn>, std::greater<>>;

  const Followers& followers_in(const Program& program);
  int wait_for_previous(int previous, const Program::Step& step, CommandRef command);
  void queue(CommandRef command, bool is_started = false);
  void start_copy(Channel& channel);
  void free_channel(Channel& channel);
  void release_followers(Inference& inference, CommandRef ended);
  void carry_out(Channel& channel);
  JobResult run_job(Channel& channel, const Program& program);
  void end_inference(int number);
  void keep_moving(TrafficSource& source);

  Coalescer coalescer_;
  Chip chip_;
  std::deque<Channel> channels_;
  // These four are indexed by engine.
  std::vector<Turns> ready_;
  std::vector<Turns> to_start_;  // A core has yet to start these copies.
  std::vector<bool> is_dma_;
  std::vector<EngineUse> uses_;
  std::map<const Program*, Followers> followers_;
  std::map<int, Inference> running_;  // By number.
  int admitted_ = 0;
  int64_t traffic_since_progress_ = 0;
  sc_core::sc_event never_;
  std::exception_ptr error_;
};

}  // namespace spillway::sim
