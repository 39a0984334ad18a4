// The core's own registers, from 0xe0000000: the NVIC, SysTick, the SCB and the DWT.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "models/iss/core/core.h"
#include "models/iss/exceptions/nvic.h"
#include "models/iss/exceptions/timers.h"
#include "models/iss/system/warnings.h"

namespace spillway::iss {

class SystemControl : public Device {
 public:
  SystemControl(Core& core, Nvic& nvic, Warnings& warnings);

  Reply read(uint32_t address, unsigned size, Cycle now) override;
  Reply write(uint32_t address, unsigned size, uint32_t value, Cycle now) override;

  // Makes SysTick pending if it has fallen due.
  void advance(Cycle now);
  // The cycle at which SysTick next becomes pending, or `no_cycle`.
  [[nodiscard]] Cycle next_tick() const;
  // How often the program has read a register that changes with time alone.
  [[nodiscard]] uint64_t timer_reads() const { return timer_reads_; }
  [[nodiscard]] bool sleeps_on_exit() const { return (scr_ & 2) != 0; }
  [[nodiscard]] bool wants_reset() const { return wants_reset_; }

  std::optional<uint32_t> vector_table;  // VTOR. A program may start with no table.
  uint32_t cfsr = 0;
  uint32_t hfsr = 0;
  uint32_t bfar = 0;

 private:
  // A write of a byte or a halfword changes only the bits of `mask`. The others are 0 in `bits`.
  struct Written {
    uint32_t bits = 0;
    uint32_t mask = 0;

    [[nodiscard]] uint32_t over(uint32_t old) const { return (old & ~mask) | bits; }
    [[nodiscard]] bool has(int bit) const { return (bits >> bit & 1) != 0; }
    [[nodiscard]] bool covers(int bit) const { return (mask >> bit & 1) != 0; }
  };

  // Each of these takes a word's address, and fails if the register is not of its group.
  std::optional<uint32_t> read_timer(uint32_t address);
  [[nodiscard]] std::optional<uint32_t> read_nvic(uint32_t address) const;
  std::optional<uint32_t> read_scb(uint32_t address);
  [[nodiscard]] std::optional<uint32_t> read_identity(uint32_t address) const;
  bool write_timer(uint32_t address, Written written);
  bool write_nvic(uint32_t address, Written written);
  bool write_scb(uint32_t address, Written written);

  uint32_t read_word(uint32_t address);
  [[nodiscard]] uint32_t icsr() const;
  [[nodiscard]] uint32_t shcsr() const;
  void write_icsr(Written written);
  void write_shcsr(Written written);
  void write_unmodelled(uint32_t address, Written written);

  Core& core_;
  State& state_;
  Nvic& nvic_;
  Warnings& warnings_;
  SysTick sys_tick_;
  CycleCounter cycle_counter_;
  uint64_t timer_reads_ = 0;
  uint32_t scr_ = 0;
  bool wants_reset_ = false;
  std::map<uint32_t, uint32_t> inert_;  // These keep what is written, and have no effect.
};

}  // namespace spillway::iss
