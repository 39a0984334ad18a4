#include "models/memory/memory.h"

#include "models/tlm/functional_model.h"

namespace spillway::inline hw {

Memory::Memory(const sc_core::sc_module_name& name, const MemorySpec& spec)
    : TargetModule{name},
      size_{spec.size},
      skew_{spec.base % SparseStorage::page_size},
      is_writable_{spec.is_writable},
      timing_{spec.timing->clone()},
      peak_rates_{timing_->peak_rate(Direction::read), timing_->peak_rate(Direction::write)},
      parallelism_{timing_->parallelism()},
      time_per_byte_{timing_->fixed_time_per_byte()},
      storage_{[](Address) { return poison; }} {}

bool Memory::holds(Address address, Bytes size) const {
  return address >= 0 && size.count <= size_.count - address;
}

std::span<char> Memory::bytes_from(Address address) {
  const int64_t offset = (address + skew_) % SparseStorage::page_size;
  const int64_t count = std::min(SparseStorage::page_size - offset, size_.count - address);
  return {storage_.page_of(address + skew_) + offset, static_cast<std::size_t>(count)};
}

void Memory::transport(const Transaction& transaction, sc_core::sc_time& delay) {
  tlm::tlm_generic_payload& payload = transaction.payload;
  const Bursts bursts = transaction.bursts();
  const bool writes = bursts.direction == Direction::write;
  payload.set_response_status(transaction.is_streaming() ? tlm::TLM_BURST_ERROR_RESPONSE
                              : !holds(bursts.address, bursts.bytes)
                                  ? tlm::TLM_ADDRESS_ERROR_RESPONSE
                              : writes && !is_writable_ ? tlm::TLM_COMMAND_ERROR_RESPONSE
                                                        : tlm::TLM_OK_RESPONSE);
  if (!payload.is_response_ok() || !transaction.is_access()) {
    return;
  }
  if (transaction.has_data()) {
    transaction.for_enabled_bytes(0, bursts.bytes.count,
                                  [&](int64_t offset, std::span<char> bytes) {
                                    access(bursts.address + offset, bytes, bursts.direction);
                                  });
    payload.set_dmi_allowed(offers_dmi());
  }

  const Duration called = now();
  const Service service = serve(called + to_duration(delay), bursts);
  delay = to_sc_time(service.finish + service.latency - called);
  if (transaction.extension != nullptr) {
    transaction.extension->breakdown = DelayBreakdown{
        .busy = service.busy,
        .latency = service.latency,
        .streaming =
            peak_rates_[static_cast<std::size_t>(bursts.direction)].time_of(bursts.total())};
  }
  (writes ? counters_.written : counters_.read) += bursts.total();
  counters_.busy += parallelism_ > 1 ? service.busy / parallelism_ : service.busy;
  ++counters_.transactions;
}

// A debug write succeeds even in a read-only memory, since that is how a program is loaded.
unsigned Memory::debug_transport(const Transaction& transaction) {
  const auto address = static_cast<Address>(transaction.payload.get_address());
  if (!transaction.has_data() || !holds(address, Bytes{std::ssize(transaction.data())})) {
    return 0;
  }
  access(address, transaction.data(),
         transaction.payload.is_write() ? Direction::write : Direction::read);
  return transaction.payload.get_data_length();
}

// DMI has one constant for the time of a byte, which is untrue of a memory with frames or rows.
bool Memory::offers_dmi() const {
  return time_per_byte_ && time_per_byte_->count % time_scale().picoseconds_per_tick == 0;
}

bool Memory::grant_dmi(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
  const auto address = static_cast<Address>(payload.get_address());
  if (!holds(address, Bytes{1})) {
    dmi.set_start_address(size_.count);
    return false;
  }
  if (!offers_dmi()) {
    return false;
  }
  const Address first =
      std::max<Address>(address - (address + skew_) % SparseStorage::page_size, 0);
  const std::span<char> page = bytes_from(first);
  dmi.set_dmi_ptr(reinterpret_cast<unsigned char*>(page.data()));
  dmi.set_start_address(first);
  dmi.set_end_address(first + std::ssize(page) - 1);
  dmi.set_read_latency(to_sc_time(*time_per_byte_));
  dmi.set_write_latency(dmi.get_read_latency());
  if (is_writable_) {
    return true;
  }
  if (payload.is_write()) {
    dmi.allow_write();  // In a denial, this names the access that is denied.
    return false;
  }
  dmi.allow_read();
  return true;
}

}  // namespace spillway::inline hw
