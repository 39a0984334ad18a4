// A TLM-2.0 target for any kind of memory, addressed from zero. It stores the bytes, and asks the
// memory's timing model how long each access takes.
#pragma once

#include <memory>

#include "models/memory/sparse_storage.h"
#include "models/spec/platform.h"
#include "models/tlm/counters.h"
#include "models/tlm/target_module.h"

namespace spillway::inline hw {

class Memory : public TargetModule {
 public:
  Memory(const sc_core::sc_module_name& name, const MemorySpec& spec);

  [[nodiscard]] const MemoryCounters& counters() const { return counters_; }

  [[nodiscard]] virtual RtlAccount rtl_account() const { return {}; }

  // Reads or writes bytes that the memory holds, in no time and without counting them.
  void move_bytes(Address address, std::span<char> bytes, Direction direction) {
    access(address, bytes, direction);
  }
  // The stored bytes from an address to the end of its page. A memory in RTL offers none.
  [[nodiscard]] virtual std::span<char> bytes_from(Address address);

 protected:
  // A memory that runs as RTL overrides the timing and the storage.
  virtual Service serve(Duration now, const Bursts& bursts) { return timing_->serve(now, bursts); }
  virtual void access(Address address, std::span<char> bytes, Direction direction) {
    storage_.access(address + skew_, bytes, direction);
  }

 private:
  void transport(const Transaction& transaction, sc_core::sc_time& delay) override;
  unsigned debug_transport(const Transaction& transaction) override;
  bool grant_dmi(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) override;
  [[nodiscard]] bool holds(Address address, Bytes size) const;
  [[nodiscard]] bool offers_dmi() const;

  Bytes size_;
  Address skew_;  // It makes the pages of the storage fall on those of the chip's addresses.
  bool is_writable_;
  std::unique_ptr<MemoryTiming> timing_;
  std::array<Bandwidth, 2> peak_rates_;  // By Direction.
  int parallelism_;
  std::optional<Duration> time_per_byte_;
  MemoryCounters counters_;
  SparseStorage storage_;
};

}  // namespace spillway::inline hw
