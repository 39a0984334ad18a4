#include "sim/engine/frames/frames.h"

#include "planner/plan/frames/frames.h"
#include "sim/engine/dispatcher.h"
#include "support/processes/workers.h"

namespace spillway::sim {
namespace {

// Runs the first frame alone, and then starts a frame whenever there is room for one. A frame's
// number is that of its inference.
class FrameRunner final : public Dispatcher {
 public:
  FrameRunner(const sc_core::sc_module_name& name, const Platform& platform, const Program& program,
              bool exact, const rtl::RtlBlocks* rtl)
      : Dispatcher{name, platform, exact, rtl},
        program_{program},
        model_{program.functional_model},
        window_{steady_window(program.frames, program.frames_in_flight)},
        engines_(platform.engines.size()) {}

  RunRecord run() {
    begin_frame();
    hand_out({});
    simulate();
    ensure(is_over(), "the simulation stopped with commands left");
    for (const std::unique_ptr<TrafficSource>& source : chip().traffic()) {
      record_.traffic.push_back(source->counters());
    }
    if (model_ != nullptr) {
      record_.collected = model_->collect();
    }
    return std::move(record_);
  }

 private:
  // The first inference's bytes are loaded here, since sockets carry nothing before elaboration
  // ends, and an extra process for the loading could change the order in which the others run.
  void start_of_simulation() override {
    keep_any_error([this] { load_bytes(0); });
  }

  void load_bytes(int frame) {
    if (model_ != nullptr) {
      model_->load(frame, chip().engine(0).debug_port());
    }
  }

  void begin_frame() {
    const int frame = size_of(starts_);
    starts_.push_back(now());
    admit(program_.of_frame(frame), 0, frame - 1);
  }

  // Frames hand over their outputs in order, so one that overtakes another waits for it here.
  void on_end(int number, InferenceRecord inference) override {
    ended_.emplace(number, std::move(inference));
    while (ended_.contains(size_of(record_.frame_ends))) {
      end_frame(std::move(ended_.extract(size_of(record_.frame_ends)).mapped()));
    }
    while (size_of(starts_) <
           std::min(program_.frames, size_of(record_.frame_ends) + program_.frames_in_flight)) {
      load_bytes(size_of(starts_));
      begin_frame();
    }
  }

  void end_frame(InferenceRecord inference) {
    const int frame = size_of(record_.frame_ends);
    record_.frame_ends.push_back(now());
    if (model_ != nullptr) {
      model_->unload(frame, chip().engine(0).debug_port());
    }
    latencies_ += now() - starts_[frame];
    for (CommandId id = 0; id < size_of(program_.steps); ++id) {
      Totals::OfEngine& engine = engines_[program_.steps[id].engine];
      engine.busy += inference.commands[id].busy;
      engine.multiplies += inference.commands[id].multiplies;
    }
    if (frame == 0) {
      record_.commands = std::move(inference.commands);
      record_.stalls = std::move(inference.stalls);
      chip().copy_counters(record_);
    } else if (!program_.later_frames.empty() && frame <= 2 * program_.frames_in_flight) {
      record_.later_frames.push_back({.commands = std::move(inference.commands)});
    }
    if (frame == window_.from || frame == window_.to || is_over()) {
      count_so_far(frame == window_.from || frame == window_.to);
    }
  }

  void count_so_far(bool is_edge_of_window) {
    RunRecord counters;
    chip().copy_counters(counters);
    record_.rtl_fault = std::move(counters.rtl_fault);
    if (!is_edge_of_window) {
      return;
    }
    Totals& totals = record_.window.emplace_back();
    totals.frames = size_of(record_.frame_ends);
    totals.time = now();
    totals.latencies = latencies_;
    totals.engines = engines_;
    for (int engine = 0; engine < size_of(engines_); ++engine) {
      totals.engines[engine].active = active_time(engine);
    }
    totals.memories = std::move(counters.memories);
    totals.caches = std::move(counters.caches);
    totals.buses = std::move(counters.buses);
  }

  [[nodiscard]] bool is_over() const { return size_of(record_.frame_ends) == program_.frames; }

  [[nodiscard]] bool ends_before(Duration time) const override {
    return is_over() && time >= record_.frame_ends.back();
  }

  const Program& program_;
  FunctionalModel* model_;  // It is null in a run that only takes times.
  FrameWindow window_;
  std::vector<Duration> starts_;          // By frame.
  std::map<int, InferenceRecord> ended_;  // These frames wait for an earlier one to end.
  Duration latencies_;
  std::vector<Totals::OfEngine> engines_;
  RunRecord record_;
};

}  // namespace

RunRecord execute(const Platform& platform, const Program& program, bool exact,
                  const rtl::RtlBlocks* rtl) {
  return run_in_child([&] {
    // A module is complete only once its name, a temporary, is gone. So it runs in a later step.
    FrameRunner runner{"dispatcher", platform, program, exact, rtl};
    return runner.run();
  });
}

}  // namespace spillway::sim
