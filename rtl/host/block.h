// Loads a verilated design, and lets a driver set its ports and clock it.
#pragma once

#include <cstring>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "rtl/harness/harness.h"
#include "rtl/host/design.h"

namespace spillway::rtl {

// A port of a verilated block. An element of a packed array must be whole bytes.
class Signal {
 public:
  Signal(void* data, std::size_t size, int64_t bits)
      : data_{static_cast<char*>(data)}, size_{size}, bits_{bits} {}

  [[nodiscard]] std::string_view bytes() const { return {data_, size_}; }
  [[nodiscard]] char* data() const { return data_; }
  [[nodiscard]] int64_t bits() const { return bits_; }

  // These two handle a port of at most 64 bits.
  [[nodiscard]] std::uint64_t get() const {
    std::uint64_t value = size_ == 1 ? static_cast<unsigned char>(*data_) : 0;
    if (size_ > 1) {
      std::memcpy(&value, data_, std::min(size_, sizeof value));
    }
    return value;
  }
  void set(std::uint64_t value) const { std::memcpy(data_, &value, std::min(size_, sizeof value)); }
  [[nodiscard]] bool is_high() const { return *data_ != 0; }
  void set_high(bool is_high) const { *data_ = is_high ? 1 : 0; }
  [[nodiscard]] bool bit(int64_t index) const { return (data_[index / 8] >> (index % 8) & 1) != 0; }

  template <class Element>
  void set_element(int64_t index, Element value) const {
    std::memcpy(data_ + index * sizeof value, &value, sizeof value);
  }

 private:
  char* data_;
  std::size_t size_;
  int64_t bits_;
};

struct Waves {
  std::string path;
  Duration from;
  Duration to;
};

// A testbench says through this whether to hold back a valid or a ready in the present cycle.
using Stalls = std::function<bool()>;
inline const Stalls never_stalls = [] { return false; };

// A block starts out of reset. In each cycle, a driver sets the inputs, calls `settle`, reads the
// outputs and calls `clock`. The RTL may be the user's, so any fault in it is an InputError.
class VerilatedBlock {
 public:
  VerilatedBlock(Design design, const std::string& library, Waves waves = {});
  VerilatedBlock(const VerilatedBlock&) = delete;
  VerilatedBlock& operator=(const VerilatedBlock&) = delete;
  ~VerilatedBlock() { harness_.destroy(instance_); }

  [[nodiscard]] int64_t parameter(const std::string& name) const {
    return design_.parameters.at(name);
  }
  [[nodiscard]] const Design& design() const { return design_; }
  [[nodiscard]] std::optional<Signal> find_port(const std::string& name) const;
  [[nodiscard]] Signal port(const std::string& name, int64_t bits) const;
  [[nodiscard]] int64_t cycles() const { return cycles_; }
  [[nodiscard]] bool is_users() const { return !design_.own.files.empty(); }

  // Sets the simulated time of the next cycle, for waves and messages.
  void run_from(Duration start, Frequency clock);
  void settle();
  void clock();

  [[noreturn]] void complain(std::string_view cause) const;
  // Wrong bytes do not end the run. The first such fault is kept.
  void note_fault(std::string_view cause);
  [[nodiscard]] const std::string& fault() const { return fault_; }
  // Detects a hang. Call it in each cycle in which the block has work left. `awaited` ends the
  // message.
  void expect_progress(bool has_progressed, const std::function<std::string()>& awaited = {});

  void write_coverage(const std::string& path) const {
    harness_.write_coverage(instance_, path.c_str());
  }

 private:
  [[nodiscard]] std::string described(std::string_view cause) const;
  void reset();
  void evaluate();
  void dump(int64_t half_cycles);

  Design design_;
  Waves waves_;
  const SpillwayHarness& harness_;
  void* instance_;
  std::vector<Signal> clocks_;
  int64_t cycles_ = 0;
  int64_t idle_cycles_ = 0;
  Duration start_;
  Frequency frequency_;
  int64_t cycles_at_start_ = 0;
  Duration last_dump_{-1};
  std::string fault_;
};

// Returns whether any of the parts has a signal in it. `library` is of a design that has waves.
bool merge_wave_files(const std::string& library, const Names& paths, const Names& names,
                      const std::string& whole);

}  // namespace spillway::rtl
