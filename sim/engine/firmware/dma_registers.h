// The registers through which a program drives a DMA engine, whether that is a model or RTL.
// runtime/devices/spw_dma.h describes them.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "sim/engine/firmware/core_port.h"
#include "sim/engine/firmware/run_on_chip.h"

namespace spillway::sim {

class DmaRegisters {
 public:
  // `on_end` is called when a copy has ended.
  DmaRegisters(const Platform& platform, const DmaWindow& window, Engine& engine, CorePort& port,
               std::function<void(const CopyRecord&)> on_end);

  [[nodiscard]] const DmaWindow& window() const { return window_; }
  [[nodiscard]] bool is_busy() const { return pending_ != 0; }
  [[nodiscard]] bool may_interrupt() const { return (pending_ & enabled_) != 0; }
  [[nodiscard]] bool interrupts() const { return (done_ & enabled_) != 0; }
  [[nodiscard]] Duration active_time() const;

  // Both throw an InputError that says what is wrong with the access. Before a write, the kernel's
  // time must be the core's.
  [[nodiscard]] uint32_t read(uint32_t offset, unsigned size) const;
  void write(uint32_t offset, unsigned size, uint32_t value);

  // Waits for a channel's next copy, and makes it. Call it from that channel's thread.
  void make_next_copy(int channel);

 private:
  // These are in the order of their addresses.
  enum class Common { channels, pending, done, enable, unused };
  enum class Own { to, from, bytes, count, to_stride, from_stride, start, room };

  struct QueuedCopy {
    Job job;
    CopyRecord record;
  };
  struct Channel {
    std::array<uint32_t, 6> settings{0, 0, 0, 1, 0, 0};
    std::deque<QueuedCopy> queue;  // The first is under way.
    sc_core::sc_event queued;

    [[nodiscard]] uint32_t setting(Own name) const {
      return settings.at(static_cast<std::size_t>(name));
    }
  };

  // Returns the channel whose register this is, or nothing for a common register.
  [[nodiscard]] std::optional<int> channel_at(uint32_t offset, unsigned size) const;
  [[nodiscard]] Operand side_of(const Channel& channel, Direction direction) const;
  void start(int channel, uint32_t ticket);
  void deliver(Address from, Address to, Bytes size);

  const Platform& platform_;
  DmaWindow window_;
  Engine& engine_;
  CorePort& port_;
  std::function<void(const CopyRecord&)> on_end_;
  std::deque<Channel> channels_;
  std::array<int, 32> copies_by_ticket_{};
  uint32_t pending_ = 0;
  uint32_t done_ = 0;
  uint32_t enabled_ = 0;
  Duration active_;  // It leaves out the time since `busy_since_`.
  Duration busy_since_;
  std::string in_transit_;
};

}  // namespace spillway::sim
