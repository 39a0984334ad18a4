#include "sim/engine/frames.h"

#include "sim/engine/dispatcher.h"
#include "support/processes/workers.h"

namespace spillway::sim {
namespace {

// Starts each frame when the one before it has ended.
class FrameRunner final : public Dispatcher {
 public:
  FrameRunner(const sc_core::sc_module_name& name, const Platform& platform, const Program& program,
              bool exact, const rtl::RtlBlocks* rtl)
      : Dispatcher{name, platform, exact, rtl}, program_{program} {}

  RunRecord run() {
    admit(program_);
    hand_out({});
    simulate();
    ensure(is_over(), "the simulation stopped with commands left");
    for (const std::unique_ptr<TrafficSource>& source : chip().traffic()) {
      record_.traffic.push_back(source->counters());
    }
    if (program_.functional_model != nullptr) {
      record_.collected = program_.functional_model->collect(chip().engine(0).debug_port());
    }
    return std::move(record_);
  }

 private:
  // The first inference's bytes are loaded here, since sockets carry nothing before elaboration
  // ends, and an extra process for the loading could change the order in which the others run.
  void start_of_simulation() override {
    keep_any_error([this] { load_bytes(); });
  }

  void load_bytes() {
    if (program_.functional_model != nullptr) {
      program_.functional_model->load(chip().engine(0).debug_port());
    }
  }

  void on_end(int /*number*/, InferenceRecord inference) override {
    if (record_.frame_ends.empty()) {
      record_.commands = std::move(inference.commands);
      record_.stalls = std::move(inference.stalls);
      chip().copy_counters(record_);
    }
    record_.frame_ends.push_back(now());
    if (!is_over()) {
      load_bytes();  // The last inference has reused the memory of the inputs.
      admit(program_);
    }
  }

  [[nodiscard]] bool is_over() const { return size_of(record_.frame_ends) == program_.frames; }

  [[nodiscard]] bool ends_before(Duration time) const override {
    return is_over() && time >= record_.frame_ends.back();
  }

  const Program& program_;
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
