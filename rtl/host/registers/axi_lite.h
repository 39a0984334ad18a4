// Plays the core's side of a block's AXI-Lite port, one access at a time.
#pragma once

#include "rtl/host/registers/named_port.h"

namespace spillway::rtl {

class AxiLiteManager {
 public:
  struct Answer {
    int response = 0;  // Zero is OKAY.
    int64_t data = 0;
  };

  AxiLiteManager(const VerilatedBlock& block, const std::string& prefix);

  [[nodiscard]] int64_t data_bits() const { return write_data_.bits(); }
  [[nodiscard]] int64_t address_bits() const { return write_address_.bits(); }

  // Call one of these before the block settles, and only when the access before is answered.
  void start_write(int64_t address, std::uint64_t data);
  void start_read(int64_t address);

  // In each cycle, call `drive` before the block settles, and `sample` after.
  void drive() const;
  std::optional<Answer> sample();

  // Says what the block has not yet done in the present access.
  [[nodiscard]] std::string awaited() const;

 private:
  struct Handshake {
    Signal valid;
    Signal ready;
    bool is_pending = false;
  };

  Handshake handshake(const std::string& channel);
  bool takes_answer(Handshake& answer, bool is_request_taken) const;

  const VerilatedBlock& block_;
  NamedPort names_;
  Handshake aw_, w_, b_, ar_, r_;
  Signal write_address_;
  Signal write_data_;
  Signal write_response_;
  Signal read_address_;
  Signal read_data_;
  Signal read_response_;
};

}  // namespace spillway::rtl
