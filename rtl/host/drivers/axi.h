// Finds the signals of a block's AXI4 port, and checks the protocol's rules on them in each cycle.
#pragma once

#include <deque>

#include "rtl/host/block.h"
#include "rtl/host/registers/named_port.h"

namespace spillway::rtl {

// One channel's handshake. What is offered must stay as it is until it is taken.
struct AxiChannel {
  std::string name;
  Signal valid;
  Signal ready;
  std::vector<Signal> payload;
  std::optional<std::string> offered;

  [[nodiscard]] bool moves() const { return valid.is_high() && ready.is_high(); }
};

struct AxiAddress : AxiChannel {
  Signal id;
  Signal address;
  Signal length;
  Signal size;
  Signal burst;
  Signal unused_bytes;

  [[nodiscard]] int64_t beats() const { return static_cast<int64_t>(length.get()) + 1; }
  [[nodiscard]] int64_t beat_bytes() const { return int64_t{1} << size.get(); }
};

struct AxiRead : AxiChannel {
  Signal id;
  Signal data;
  Signal response;
  Signal last;
};

struct AxiWrite : AxiChannel {
  Signal data;
  Signal strobes;
  Signal last;
};

struct AxiResponse : AxiChannel {
  Signal id;
  Signal response;
};

// Bursts must be incrementing. They must also be of full width, unless the port's names are the
// block's own.
class AxiPort {
  // These come first, since the channels are found through them.
  std::unique_ptr<NamedPort> own_names_;
  int64_t width_;

 public:
  enum class Role { manager, subordinate };
  static constexpr int incrementing = 1;
  static constexpr int okay = 0;
  static constexpr int decode_error = 3;
  static constexpr int64_t boundary = 4096;
  static constexpr int64_t max_beats = 256;

  AxiPort(const VerilatedBlock& block, Role role);

  [[nodiscard]] int64_t width() const { return width_; }

  // Call it once a cycle, when the block has settled. Returns whether anything moved.
  bool check();

  AxiAddress ar;
  AxiRead r;
  AxiAddress aw;
  AxiWrite w;
  AxiResponse b;

 private:
  void require(bool holds, const AxiChannel& channel, std::string_view rule) const;
  void check_stable(AxiChannel& channel) const;
  void check_address(const AxiAddress& channel) const;
  void check_reads();
  void check_writes();

  const VerilatedBlock& block_;
  std::map<std::uint64_t, std::deque<int64_t>> beats_to_read_;  // By ID.
  std::deque<std::pair<std::uint64_t, int64_t>> announced_;     // Each write's ID and beats.
  std::deque<int64_t> written_;  // The beats of each write that has ended.
  int64_t beats_written_ = 0;
  std::map<std::uint64_t, int> responses_owed_;
};

}  // namespace spillway::rtl
