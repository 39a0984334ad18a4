// The dispatcher is a list scheduler that runs in simulated time. For each command it counts the
// dependencies that are unmet, and for each engine it queues the commands that have none. Each
// channel of an engine is a SystemC thread. When a command ends, the dispatcher
//  1. records the command's times,
//  2. lowers the counts of the commands that wait for it, and queues those that reach zero,
//  3. tells its subclass if that was the inference's last command, and
//  4. hands queued commands to idle channels.
#include "sim/engine/dispatcher.h"

namespace spillway::sim {

Dispatcher::Dispatcher(const sc_core::sc_module_name& name, const Platform& platform, bool exact,
                       const rtl::RtlBlocks* rtl)
    : sc_module{name},
      coalescer_{platform, exact},
      chip_{"chip", platform, coalescer_, rtl},
      ready_(platform.engines.size()),
      to_start_(platform.engines.size()),
      uses_(platform.engines.size()) {
  for (int engine = 0; engine < size_of(platform.engines); ++engine) {
    is_dma_.push_back(platform.engines[engine].dma() != nullptr);
    for (int number = 0; number < chip_.engine(engine).channels(); ++number) {
      Channel& channel = channels_.emplace_back();
      channel.engine = engine;
      channel.number = number;
      repeat([this, &channel] { carry_out(channel); });
    }
  }
  for (const std::unique_ptr<TrafficSource>& source : chip_.traffic()) {
    repeat([this, &source] { keep_moving(*source); });
  }
}

const Dispatcher::Followers& Dispatcher::followers_in(const Program& program) {
  const auto [entry, is_new] = followers_.try_emplace(&program, program.steps.size());
  for (CommandId id = 0; is_new && id < size_of(program.steps); ++id) {
    for (const CommandId earlier : program.steps[id].waits_for) {
      entry->second[earlier].push_back(id);
    }
  }
  return entry->second;
}

int Dispatcher::admit(const Program& program, int priority, int previous) {
  const int number = admitted_++;
  Inference& inference = running_[number];
  inference.program = &program;
  inference.followers = &followers_in(program);
  inference.priority = priority;
  inference.record.commands.resize(program.steps.size());
  inference.has_ended.resize(program.steps.size());
  for (CommandId id = 0; id < size_of(program.steps); ++id) {
    const Program::Step& step = program.steps[id];
    inference.unmet.push_back(size_of(step.waits_for) + (step.waits_for_start ? 1 : 0) +
                              wait_for_previous(previous, step, {number, id}));
    if (step.is_left_out) {
      ++inference.finished;
    } else if (inference.unmet.back() == 0) {
      queue({number, id});
    }
  }
  if (inference.finished == size_of(program.steps)) {
    sc_core::sc_spawn([this, number] {
      keep_any_error([&] {
        end_inference(number);
        hand_out({});
      });
    });
  }
  return number;
}

// Returns how many commands of the frame before have yet to end.
int Dispatcher::wait_for_previous(int previous, const Program::Step& step, CommandRef command) {
  int unmet = 0;
  for (const CommandId earlier : step.waits_for_previous) {
    if (const auto frame = running_.find(previous);
        frame != running_.end() && !frame->second.has_ended[earlier]) {
      frame->second.next_frame.emplace(earlier, command);
      ++unmet;
    }
  }
  return unmet;
}

void Dispatcher::release_followers(Inference& inference, CommandRef ended) {
  inference.has_ended[ended.command] = true;
  if (const auto next = inference.queued_behind.extract(ended.command)) {
    queue({ended.inference, next.mapped()}, true);
  }
  for (const CommandId follower : (*inference.followers)[ended.command]) {
    if (--inference.unmet[follower] == 0) {
      queue({ended.inference, follower});
    }
  }
  for (auto [entry, end] = inference.next_frame.equal_range(ended.command); entry != end; ++entry) {
    if (--running_.at(entry->second.inference).unmet[entry->second.command] == 0) {
      queue(entry->second);
    }
  }
}

Duration Dispatcher::active_time(int engine) const {
  const EngineUse& use = uses_[engine];
  return use.before + (use.commands > 0 ? now() - use.since : Duration{});
}

void Dispatcher::queue(CommandRef command, bool is_started) {
  const Inference& inference = running_.at(command.inference);
  const int engine = inference.program->steps[command.command].engine;
  const std::optional<int> starter = inference.program->starter;
  Turns& turns = starter && is_dma_[engine] && !is_started ? to_start_[*starter] : ready_[engine];
  turns.emplace(-inference.priority, command.inference, command.command);
}

void Dispatcher::hand_out(CommandRef cause) {
  for (Channel& channel : channels_) {
    Turns& own = ready_[channel.engine];
    Turns& copies = to_start_[channel.engine];
    const bool starts =
        !copies.empty() && (own.empty() || std::get<0>(copies.top()) <= std::get<0>(own.top()));
    Turns& turns = starts ? copies : own;
    if (channel.command || turns.empty()) {
      continue;
    }
    const auto [urgency, number, id] = turns.top();
    turns.pop();
    Inference& inference = running_.at(number);
    channel.command = CommandRef{number, id};
    channel.starts_after = starts ? std::optional{cause} : std::nullopt;
    channel.job = starts ? inference.program->start_of(id) : inference.program->job_of(id);
    coalescer_.enter(channel.job, channel.engine);
    if (EngineUse& use = uses_[channel.engine]; use.commands++ == 0) {
      use.since = now();
    }
    inference.record.commands[id] = {
        .start = now(), .channel = channel.number, .started_by = cause};
    channel.assigned.notify(sc_core::SC_ZERO_TIME);
  }
}

void Dispatcher::simulate() {
  sc_core::sc_start();
  if (error_) {
    std::rethrow_exception(error_);
  }
}

void Dispatcher::repeat(const std::function<void()>& step) {
  sc_core::sc_spawn([this, step] {
    keep_any_error([&] {
      while (!error_) {
        step();
      }
    });
  });
}

void Dispatcher::keep_any_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const sc_core::sc_unwind_exception&) {
    throw;
  } catch (const std::exception&) {
    error_ = std::current_exception();
    if (sc_core::sc_is_running()) {
      sc_core::sc_pause();
    }
  }
}

JobResult Dispatcher::run_job(Channel& channel, const Program& program) {
  const auto [number, id] = channel.command.value();
  Engine& engine = chip_.engine(channel.engine);
  if (program.functional_model != nullptr) {
    channel.job.has_bytes = true;
    channel.job.matrices = program.functional_model->start(
        number, id, engine.debug_port(), engine.data_role_in(channel.job), channel.job);
  }
  JobResult result = engine.execute(channel.job, channel.number);
  if (program.functional_model != nullptr) {
    program.functional_model->end(number, id, engine.debug_port());
  }
  return result;
}

void Dispatcher::free_channel(Channel& channel) {
  coalescer_.leave(channel.job);
  channel.command.reset();
  if (EngineUse& use = uses_[channel.engine]; --use.commands == 0) {
    use.before += now() - use.since;
  }
}

// A start has no record of its own. It shows as a gap before the commands that follow it.
void Dispatcher::start_copy(Channel& channel) {
  chip_.engine(channel.engine).execute(channel.job, channel.number);
  const CommandRef copy = channel.command.value();
  Inference& inference = running_.at(copy.inference);
  const Program::Step& step = inference.program->steps[copy.command];
  if (step.behind && !inference.has_ended[*step.behind]) {
    inference.queued_behind.emplace(*step.behind, copy.command);
  } else {
    queue(copy, true);
  }
  if (const std::optional<CommandId> next = step.next_after_start;
      next && --inference.unmet[*next] == 0) {
    queue({copy.inference, *next});
  }
  free_channel(channel);
  hand_out(channel.starts_after.value());
}

void Dispatcher::carry_out(Channel& channel) {
  while (!channel.command) {
    wait(channel.assigned);
  }
  if (channel.starts_after) {
    start_copy(channel);
    return;
  }
  const auto [number, id] = *channel.command;
  Inference& inference = running_.at(number);
  const Program& program = *inference.program;
  JobResult result = run_job(channel, program);
  const bool is_last = ++inference.finished == size_of(program.steps);
  if (is_last) {
    for (const Program::Output& output : program.outputs) {
      const Duration start = now();
      chip_.write_back(output.address, output.size);
      result.stalls[{StallCause::Kind::memory, output.memory}] += now() - start;
    }
  }
  CommandRecord& record = inference.record.commands[id];
  record.end = now();
  record.busy = result.busy;
  record.multiplies = channel.job.multiplies;
  for (const auto& [stall_cause, time] : result.stalls) {
    if (time > Duration{}) {
      inference.record.stalls.push_back({id, stall_cause, time});
    }
  }
  free_channel(channel);
  release_followers(inference, {number, id});
  traffic_since_progress_ = 0;
  if (is_last) {
    end_inference(number);
  }
  hand_out({number, id});
}

void Dispatcher::end_inference(int number) {
  InferenceRecord record = std::move(running_.at(number).record);
  running_.erase(number);
  on_end(number, std::move(record));
}

// A line that falls due before the run ends is seen through.
void Dispatcher::keep_moving(TrafficSource& source) {
  wait_until(source.next_due());
  if (ends_before(source.next_due())) {
    wait_forever();
  }
  // It was chosen by hand: a larger limit tolerates longer commands, and reports starvation later.
  constexpr int64_t patience = 20'000'000;
  const int64_t bursts = source.move_line() + 1;
  traffic_since_progress_ += running_.empty() ? 0 : bursts;
  if (traffic_since_progress_ > patience) {
    reject(
        "no command of the network ends while the traffic engines make {} bursts: they starve it",
        with_commas(patience));
  }
}

}  // namespace spillway::sim
