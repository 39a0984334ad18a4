// Watches a model's firmware as it runs. It supplies each inference's inputs, takes its outputs,
// and notes the time at each call of the table, all without the firmware spending a cycle on that.
#pragma once

#include <chrono>
#include <vector>

#include "sim/codegen/known_values.h"
#include "sim/engine/firmware/debugger.h"
#include "sim/study/firmware/image.h"

namespace spillway::study {

// What the core has spent since the first inference began.
struct CoreProgress {
  int64_t cycles = 0;
  int64_t dma_wait = 0;
  std::vector<int64_t> stalls;  // By memory.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(cycles, dma_wait, stalls);
  }
};

struct Observations {
  int64_t first_cycle = 0;      // The first inference began then.
  sim::ChipCounters inference;  // What was counted during it.
  // There is an entry for the start of each of its calls, and one for its end.
  std::vector<CoreProgress> calls;
  std::vector<int64_t> frame_ends;  // They are in cycles after `first_cycle`.
  std::vector<Names> outputs;       // For each inference that has known ones.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(first_cycle, inference, calls, frame_ends, outputs);
  }
};

class FrameWatch final : public sim::Debugger {
 public:
  // Inferences beyond those of `known` have the inputs of its last. All three must outlive it.
  FrameWatch(const Image& image, const Plan& plan, const codegen::KnownValues& known, int frames,
             bool shows_progress);

  [[nodiscard]] std::vector<uint32_t> watched() const;
  void entered(uint32_t function, sim::HaltedChip& chip) override;
  // Returns the `Observations`, serialized.
  std::string collect() override;

 private:
  [[nodiscard]] uint32_t address_of(BufferId id) const;
  [[nodiscard]] const Names& inputs() const;
  void begin_frame(sim::HaltedChip& chip);
  void begin_call(sim::HaltedChip& chip);
  void end_frame(sim::HaltedChip& chip);
  void note_progress(const sim::ChipCounters& counters);

  const Image& image_;
  const Plan& plan_;
  const codegen::KnownValues& known_;
  int frames_;
  bool shows_progress_;
  uint32_t run_;
  uint32_t prepare_;
  uint32_t frame_ended_;
  uint32_t received_;
  sim::ChipCounters at_start_;
  int64_t calls_made_ = 0;
  std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
  Observations seen_;
};

// Replaces the terminal's last line. An empty text clears it.
void show_progress(const std::string& text);

}  // namespace spillway::study
