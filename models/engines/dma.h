// The timing of a multi-channel DMA engine, as an event-driven model of rtl/dma.
//
// Each channel cuts its copy into chunks of one burst. A chunk is read into a slot, and is written
// once the slot is full. The channels share four links, as on an AXI port: read requests, read
// data, writes and write responses. At each event, one worker thread
//  1. ends the transfers whose time is up, and frees their links,
//  2. gives the request links to the next channels that want them, by round robin,
//  3. gives the answer links to the earliest answers that are ready, and
//  4. sleeps until the next event, or until a new copy starts.
#pragma once

#include <deque>
#include <functional>

#include "models/engines/copy_worker.h"
#include "models/tlm/engine.h"

namespace spillway::inline hw {

// How long a copy's reads and its writes have kept it waiting.
class CopySides {
 public:
  void add(Direction direction, int memory, const Completion& completion, Duration issued) {
    auto& [time, stall_cause] = sides_.at(static_cast<std::size_t>(direction));
    time += completion.ready - issued;
    stall_cause = {completion.limit, completion.limit == StallCause::Kind::engine ? 0 : memory};
  }

  [[nodiscard]] StallCause slower() const {
    return sides_[sides_[0].first >= sides_[1].first ? 0 : 1].second;
  }

 private:
  std::array<std::pair<Duration, StallCause>, 2> sides_;  // By Direction.
};

class Dma : public Engine {
 public:
  Dma(const sc_core::sc_module_name& name, const EngineSpec& spec, int index = unnumbered,
      const Coalescer* coalescer = nullptr);

  // Copies between two patterns with the same segment and the same loop counts, and returns when
  // that is done. Call it from a thread process.
  JobResult copy(const AccessPattern& from, const AccessPattern& to, int channel = 0);

  // If it is set, it is called as the write of each burst is answered, to move the burst's bytes.
  std::function<void(Address from, Address to, Bytes size)> on_written;

 protected:
  JobResult run_job(const Job& job, int channel) override;
  // Ends a copy: it fetches any scales, and accounts for the time since `start`, the end of the
  // setup.
  JobResult finish(const Job& job, CopySides sides, Duration start);

 private:
  // The part of a segment that one burst reads and one burst writes.
  struct Chunk {
    Address from = 0;
    Address to = 0;
    Bytes bytes;
  };
  // A read's data or a write's response, which comes back once it is ready and its link is free.
  struct Answer {
    Duration ready;
    int64_t beats = 0;
    Chunk chunk;
  };
  struct Channel {
    const Job* job = nullptr;
    Duration first_read;
    int64_t segments_left = 0;
    Bytes into_segment;
    std::array<std::deque<Answer>, 2> answers;  // By Direction.
    std::deque<Chunk> full;
    // The bytes of the chunks that have been read and not yet written, if the engine carries data.
    std::deque<std::string> data;
    CopySides sides;
  };
  // One of the port's four links, which serves one channel at a time.
  struct Link {
    std::optional<int> channel;
    Duration until;
    int turn = 0;  // This channel is asked first.
  };

  // Returns the time some cycles later, or earlier. An AXI engine counts from the next clock edge.
  [[nodiscard]] Duration after(Duration time, int64_t cycles) const;
  [[nodiscard]] int64_t beats_of(Address address, Bytes bytes) const;
  [[nodiscard]] bool wants(const Channel& channel, Direction direction) const;
  [[nodiscard]] Chunk take_chunk(Channel& channel) const;
  std::optional<int> take_turn(Direction direction, Duration time);
  void end_transfers(Duration time);
  void start_answer(Direction direction, Duration time);
  // These two update `time`, since a bus or a target may make them wait.
  void start_write(Duration& time);
  void start_read(Duration& time);
  [[nodiscard]] std::optional<Duration> next_event() const;
  void run();

  DmaSpec dma_;
  std::vector<Channel> channels_;
  std::vector<int> active_;       // The channels that have a job, in order.
  std::array<Link, 2> requests_;  // By Direction: read requests, and writes.
  std::array<Link, 2> answers_;   // By Direction: read data, and write responses.
  CopyWorker worker_{[this] { run(); }};
};

}  // namespace spillway::inline hw
