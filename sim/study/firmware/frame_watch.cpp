#include "sim/study/firmware/frame_watch.h"

#include <cstdio>

#include "support/processes/serialization.h"

namespace spillway::study {
namespace {

// A compiler may specialise a static function, and then adds to its name.
uint32_t address_of_function(const iss::Program& program, const std::string& name) {
  for (const iss::Symbol& symbol : program.symbols) {
    if (symbol.name == name || symbol.name.starts_with(name + ".constprop") ||
        symbol.name.starts_with(name + ".isra")) {
      return symbol.address;
    }
  }
  reject("--iss watches the function {}, which the compiler has left out, as it may with -flto",
         name);
}

}  // namespace

void show_progress(const std::string& text) {
  std::fprintf(stderr, "\r%s\x1b[K", text.c_str());
}

FrameWatch::FrameWatch(const Image& image, const Plan& plan, const codegen::KnownValues& known,
                       int frames, bool shows_progress)
    : image_{image},
      plan_{plan},
      known_{known},
      frames_{frames},
      shows_progress_{shows_progress},
      run_{address_of_function(image.program, "net_run")},
      prepare_{address_of_function(image.program, "spw_prepare")},
      frame_ended_{address_of_function(image.program, "iss_frame_ended")},
      received_{address_of_function(image.program, "iss_received")} {}

std::vector<uint32_t> FrameWatch::watched() const {
  return {run_, prepare_, frame_ended_, received_};
}

void FrameWatch::entered(uint32_t function, sim::HaltedChip& chip) {
  if (function == prepare_) {
    begin_call(chip);
  } else if (function == run_) {
    begin_frame(chip);
  } else if (function == frame_ended_) {
    end_frame(chip);
  } else {
    const std::string_view input = inputs().at(chip.argument(0));
    chip.write_bytes(chip.argument(2), input.substr(chip.argument(1), chip.argument(3)));
  }
}

std::string FrameWatch::collect() {
  return serialized(seen_);
}

uint32_t FrameWatch::address_of(BufferId id) const {
  const Buffer& buffer = plan_.buffers[id];
  return static_cast<uint32_t>(image_.platform.pool(buffer.pool).base + buffer.offset.count);
}

const Names& FrameWatch::inputs() const {
  return known_.runs[std::min(seen_.frame_ends.size(), known_.runs.size() - 1)].inputs;
}

void FrameWatch::begin_frame(sim::HaltedChip& chip) {
  for (std::size_t i = 0; i < plan_.inputs.size(); ++i) {
    if (plan_.inputs[i] != no_buffer) {
      chip.write_bytes(address_of(plan_.inputs[i]), inputs()[i]);
    }
  }
  if (!seen_.frame_ends.empty()) {
    return;
  }
  // A state's own buffer is the first that holds it.
  for (const auto& [id, bytes] : known_.first_states) {
    const auto home = std::ranges::find(plan_.buffers, id, &Buffer::tensor);
    if (home != plan_.buffers.end()) {
      chip.write_bytes(address_of(static_cast<BufferId>(home - plan_.buffers.begin())), bytes);
    }
  }
  chip.empty_caches();
  at_start_ = chip.counters();
  seen_.first_cycle = at_start_.cycles;
}

void FrameWatch::begin_call(sim::HaltedChip& chip) {
  if (seen_.frame_ends.empty()) {
    // The little that comes before the first call counts as part of it.
    note_progress((calls_made_ == 0 ? at_start_ : chip.counters()).since(at_start_));
  }
  const auto now = std::chrono::steady_clock::now();
  if (shows_progress_ && now - last_shown_ > std::chrono::milliseconds{200}) {
    last_shown_ = now;
    show_progress(fmt::format("running the firmware: call {} of {}", with_commas(calls_made_ + 1),
                              with_commas(std::ssize(image_.call_commands) * frames_)));
  }
  ++calls_made_;
}

void FrameWatch::end_frame(sim::HaltedChip& chip) {
  const sim::ChipCounters counters = chip.counters().since(at_start_);
  if (seen_.frame_ends.empty()) {
    seen_.inference = counters;
    note_progress(counters);
  }
  seen_.frame_ends.push_back(counters.cycles);
  if (seen_.outputs.size() < known_.runs.size()) {
    Names& outputs = seen_.outputs.emplace_back();
    for (std::size_t i = 0; i < plan_.outputs.size(); ++i) {
      outputs.push_back(
          chip.read_bytes(address_of(plan_.outputs[i]), known_.runs.front().outputs[i].size()));
    }
  }
}

void FrameWatch::note_progress(const sim::ChipCounters& counters) {
  CoreProgress& progress = seen_.calls.emplace_back();
  progress.cycles = counters.cycles;
  progress.dma_wait = counters.dma_wait_cycles;
  for (const sim::CoreStalls& stalls : counters.stalls) {
    progress.stalls.push_back(stalls.total());
  }
}

}  // namespace spillway::study
