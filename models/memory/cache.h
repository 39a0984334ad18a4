// A blocking, write-back, write-allocate cache. CacheTags decides what hits and what is evicted;
// this module moves the lines, and the requester waits for each of them.
#pragma once

#include <unordered_map>

#include "models/memory/fifo_lock.h"
#include "models/timing/memory/cache.h"
#include "models/tlm/initiator_port.h"
#include "models/tlm/target_module.h"

namespace spillway::inline hw {

// A cache serves either plain transactions or timing-only ones, and keeps the bytes of its lines
// only for the first kind. It offers no DMI, since the tags must see every access.
class Cache : public TargetModule {
 public:
  Cache(const sc_core::sc_module_name& name, const CacheSpec& spec);

  [[nodiscard]] auto& memory_socket() { return port_.socket; }
  [[nodiscard]] const CacheCounters& counters() const { return counters_; }

  // Does the maintenance that firmware does before an initiator goes past the cache: it writes
  // back the dirty lines of the range, and drops the lines if the initiator writes. Call it from a
  // thread process.
  void prepare_for(const Bursts& bypassing, int initiator = unnumbered);

  // The instruction-set simulator uses these four. It looks its hits up in the tags itself.
  [[nodiscard]] const CacheSpec& spec() const { return spec_; }
  [[nodiscard]] CacheTags& tags() { return tags_; }
  // How long the last line that was filled went on arriving after an early restart.
  [[nodiscard]] Duration last_tail() const { return last_tail_; }
  // Starts to read a line into a buffer beside the tags, and returns when it will be there.
  Duration prefetch(Address line, int initiator);

 private:
  struct Line {
    std::string bytes;
    bool is_newer = false;  // Memory does not have these bytes yet.
  };
  // What the misses of one request share.
  struct Request {
    int initiator = unnumbered;
    bool may_coalesce = false;  // Consecutive lines go together, as the request's own bursts did.
    DelayBreakdown breakdown;
  };

  void transport(const Transaction& transaction, sc_core::sc_time& delay) override;
  unsigned debug_transport(const Transaction& transaction) override;

  void serve_timing_only(const Bursts& bursts, Request& request);
  // Adds a line to a batch of timing-only transfers, first sending the batch if it cannot grow.
  void append(Bursts& batch, Address line, Request& request);
  void flush(Bursts& batch, Request& request);

  tlm::tlm_response_status serve_plain(const Transaction& transaction, const Bursts& bursts,
                                       Request& request);
  void write_back(Address line, Request& request);

  tlm::tlm_response_status transfer(const Bursts& lines, Request& request, char* data);
  [[nodiscard]] Bursts lines_at(Address first, int64_t count, Direction direction) const;
  [[nodiscard]] Address line_of(Address address) const { return address & -spec_.line.count; }

  CacheSpec spec_;
  CacheTags tags_;
  InitiatorPort port_;
  CacheCounters counters_;
  Duration last_tail_;
  std::optional<TransactionKind> kind_;  // The first access decides it.
  std::unordered_map<Address, Line> lines_;
  FifoLock
      lock_;  // A plain request holds it through its misses, so that no other sees half a line.
};

}  // namespace spillway::inline hw
