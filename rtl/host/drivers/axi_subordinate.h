// Plays the memory side of an AXI4 port, for a block that is a manager.
#pragma once

#include "rtl/host/drivers/axi.h"

namespace spillway::rtl {

// The memories behind an AXI port.
class Fabric {
 public:
  virtual ~Fabric() = default;

  // Starts a burst in the present cycle. Returns the cycle before which it is answered, or nothing
  // if it is refused.
  virtual std::optional<int64_t> start(const Bursts& burst, int id) = 0;
  virtual void read(Address address, std::span<char> bytes) = 0;
  virtual void write(Address address, std::string_view bytes) = 0;
};

// Each ID's bursts are answered in order, and answers are not interleaved. Among the IDs, the
// answer that was ready first goes first.
class AxiSubordinate {
 public:
  AxiSubordinate(const VerilatedBlock& block, Fabric& fabric, Stalls stalls);

  // Call `drive` before the block settles, and `sample` after. `sample` returns whether the block
  // has moved something or is waiting for the fabric.
  void drive(int64_t cycle);
  bool sample(int64_t cycle);

  [[nodiscard]] int64_t width() const { return port_.width(); }
  // Whether a burst has been offered, and its data has not all moved.
  [[nodiscard]] bool is_busy() const;

 private:
  struct Answer {
    int64_t from = 0;  // The answer may be sent from this cycle on.
    bool is_refused = false;
    std::string data;
  };
  // The R or the B channel.
  struct Sender {
    std::map<int, std::deque<Answer>> by_id;
    std::optional<int> id;  // The answer of this ID is being sent.
    int64_t beat = 0;
    bool is_offering = false;

    const Answer* next(int64_t cycle);
    void end_answer();
  };
  struct Write {
    int id = 0;
    Bursts burst;
    int64_t beat_bytes = 0;
    std::optional<int64_t> answered;
  };
  struct Beats {
    std::string data;
    std::vector<bool> strobes;
  };

  [[nodiscard]] static Bursts burst_on(const AxiAddress& channel, Direction direction);
  [[nodiscard]] int64_t place_of(Address address, Address start, int64_t beat_bytes) const;
  void take_read(int64_t cycle);
  void store(const Write& write, const Beats& beats);
  void end_write(int64_t cycle);

  const VerilatedBlock& block_;
  AxiPort port_;
  Fabric& fabric_;
  Stalls stalls_;
  Sender reads_;
  Sender responses_;
  std::deque<Write> writes_;
  std::deque<Beats> beats_ = std::deque<Beats>(1);  // The last entry is still arriving.
  int64_t waits_until_ = 0;
};

}  // namespace spillway::rtl
