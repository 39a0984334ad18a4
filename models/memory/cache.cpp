#include "models/memory/cache.h"

#include <cstring>
#include <limits>
#include <mutex>

namespace spillway::inline hw {

Cache::Cache(const sc_core::sc_module_name& name, const CacheSpec& spec)
    : TargetModule{name},
      spec_{spec},
      tags_{spec},
      port_{"port",
            {.width = spec.line, .burst = spec.line},
            spec.clock,
            TransactionKind::timing_only} {}

void Cache::transport(const Transaction& transaction, sc_core::sc_time& delay) {
  tlm::tlm_generic_payload& payload = transaction.payload;
  const Bursts bursts = transaction.bursts();
  const Address max_end = line_of(std::numeric_limits<Address>::max());
  payload.set_response_status(transaction.is_streaming() ? tlm::TLM_BURST_ERROR_RESPONSE
                              : bursts.address < 0 || bursts.bytes.count > max_end - bursts.address
                                  ? tlm::TLM_ADDRESS_ERROR_RESPONSE
                                  : tlm::TLM_OK_RESPONSE);
  if (!payload.is_response_ok() || !transaction.is_access()) {
    return;
  }
  const TransactionKind kind =
      transaction.has_data() ? TransactionKind::plain : TransactionKind::timing_only;
  if (kind != kind_.value_or(kind)) {
    payload.set_response_status(tlm::TLM_GENERIC_ERROR_RESPONSE);
    report_misuse(*this, "one cache cannot serve both plain and timing-only transactions");
    return;
  }
  kind_ = kind;

  // A hit within one line waits for nothing, so its initiator may stay ahead of the kernel.
  const Address first = line_of(bursts.address);
  const bool is_quick_hit = kind == TransactionKind::plain && !lock_.is_locked() &&
                            first == line_of(bursts.address + bursts.bytes.count - 1) &&
                            lines_.contains(first);
  if (!is_quick_hit) {
    synchronise(delay);
  }
  const Duration start = now();
  Request request{transaction.initiator(), bursts.count() > 1};
  if (kind == TransactionKind::plain) {
    payload.set_response_status(serve_plain(transaction, bursts, request));
  } else {
    serve_timing_only(bursts, request);
  }

  BurstExtension* extension = transaction.extension;
  const bool knows_width = extension != nullptr && extension->port_width > Bytes{0};
  const Duration hits = spec_.hit_time(bursts, knows_width ? extension->port_width : spec_.line);
  delay += to_sc_time(hits);
  if (extension != nullptr) {
    request.breakdown.busy = now() - start + hits;
    request.breakdown.streaming = hits;
    extension->breakdown = request.breakdown;
  }
  (bursts.direction == Direction::write ? counters_.written : counters_.read) += bursts.total();
}

void Cache::serve_timing_only(const Bursts& bursts, Request& request) {
  Bursts fills = lines_at(0, 0, Direction::read);
  Bursts evictions = lines_at(0, 0, Direction::write);
  for (int64_t pass = 0; pass < bursts.passes; ++pass) {
    for (Address line = line_of(bursts.address); line < bursts.address + bursts.bytes.count;
         line += spec_.line.count) {
      const CacheTags::Lookup lookup = tags_.access(line, bursts.direction);
      if (lookup.victim.dirty) {
        append(evictions, lookup.victim.line, request);
      }
      if (!lookup.hit) {
        append(fills, line, request);
      }
    }
  }
  flush(evictions, request);
  flush(fills, request);
}

void Cache::append(Bursts& batch, Address line, Request& request) {
  if (!request.may_coalesce || batch.address + batch.bytes.count != line) {
    flush(batch, request);
    batch.address = line;
  }
  batch.bytes += spec_.line;
}

void Cache::flush(Bursts& batch, Request& request) {
  if (batch.bytes == Bytes{0}) {
    return;
  }
  if (const auto status = transfer(batch, request, nullptr); status != tlm::TLM_OK_RESPONSE) {
    report_refusal(*this, batch, status);
  }
  batch.bytes = {};
}

tlm::tlm_response_status Cache::serve_plain(const Transaction& transaction, const Bursts& bursts,
                                            Request& request) {
  const std::lock_guard guard{lock_};
  const bool writes = bursts.direction == Direction::write;
  const Address end = bursts.address + bursts.bytes.count;
  for (Address address = line_of(bursts.address); address < end; address += spec_.line.count) {
    const CacheTags::Lookup lookup = tags_.access(address, bursts.direction);
    if (!lookup.hit) {
      write_back(lookup.victim.line, request);
      lines_.erase(lookup.victim.line);
    }
    Line& line = lines_[address];
    if (line.bytes.empty()) {
      line.bytes.resize(spec_.line.count);
      const auto status =
          transfer(lines_at(address, 1, Direction::read), request, line.bytes.data());
      if (status != tlm::TLM_OK_RESPONSE) {
        tags_.clean(address, address + 1, true);
        lines_.erase(address);
        return status;
      }
    }
    const Address from = std::max(address, bursts.address);
    transaction.for_enabled_bytes(from - bursts.address,
                                  std::min(address + spec_.line.count, end) - from,
                                  [&](int64_t offset, std::span<char> bytes) {
                                    char* held = &line.bytes[bursts.address + offset - address];
                                    writes ? std::memcpy(held, bytes.data(), bytes.size())
                                           : std::memcpy(bytes.data(), held, bytes.size());
                                  });
    line.is_newer = line.is_newer || writes;
  }
  return tlm::TLM_OK_RESPONSE;
}

// The write that made the line dirty was answered long ago, so a refusal can only be reported.
void Cache::write_back(Address line, Request& request) {
  const auto found = lines_.find(line);
  if (found == lines_.end() || !found->second.is_newer) {
    return;
  }
  const Bursts bursts = lines_at(line, 1, Direction::write);
  Line& held = found->second;
  // A payload's data must not change in flight, but a debug write may change the line meanwhile.
  std::string sent = held.bytes;
  const auto status = transfer(bursts, request, sent.data());
  if (sent != held.bytes) {
    port_.write({line, spec_.line}, held.bytes);
  }
  held.is_newer = false;
  if (status != tlm::TLM_OK_RESPONSE) {
    report_refusal(*this, bursts, status);
  }
}

tlm::tlm_response_status Cache::transfer(const Bursts& lines, Request& request, char* data) {
  const bool is_fill = lines.direction == Direction::read;
  const Duration start = now();
  const Completion completion = port_.try_issue(lines, request.initiator, data);
  wait_until(completion.done + spec_.miss_time * (is_fill ? lines.count() : 0));
  if (spec_.restarts_early) {
    request.breakdown.overlapped +=
        is_fill ? spec_.after_first_word(completion.breakdown.streaming) : now() - start;
  }
  // A cache behind this one may restart early too.
  if (is_fill || !spec_.restarts_early) {
    request.breakdown.overlapped += completion.breakdown.overlapped;
  }
  if (is_fill) {
    last_tail_ =
        spec_.after_first_word(completion.breakdown.streaming) + completion.breakdown.overlapped;
    request.breakdown.is_bus_bound = completion.limit == StallCause::Kind::bus;
  }
  (is_fill ? counters_.filled : counters_.written_back) += lines.bytes;
  return completion.status;
}

Duration Cache::prefetch(Address line, int initiator) {
  counters_.filled += spec_.line;
  return port_.issue(lines_at(line, 1, Direction::read), initiator).done + spec_.miss_time;
}

Bursts Cache::lines_at(Address first, int64_t count, Direction direction) const {
  return {.address = first,
          .bytes = spec_.line * count,
          .burst = spec_.line,
          .direction = direction,
          .may_chain = spec_.chains};
}

void Cache::prepare_for(const Bursts& bypassing, int initiator) {
  Request request{initiator};
  const Address end = bypassing.address + bypassing.bytes.count;
  const bool drops = bypassing.direction == Direction::write;
  if (kind_ != TransactionKind::plain) {
    for (const Address line : tags_.clean(bypassing.address, end, drops)) {
      Bursts eviction = lines_at(line, 1, Direction::write);
      flush(eviction, request);
    }
    return;
  }
  const std::lock_guard guard{lock_};
  for (const Address line : tags_.clean(bypassing.address, end, drops)) {
    write_back(line, request);
  }
  for (Address line = line_of(bypassing.address); drops && line < end; line += spec_.line.count) {
    lines_.erase(line);
  }
}

// A debug read sees the newest bytes, and a debug write changes every copy. Neither touches a tag.
unsigned Cache::debug_transport(const Transaction& transaction) {
  const auto first = static_cast<Address>(transaction.payload.get_address());
  const unsigned count = port_.socket->transport_dbg(transaction.payload);
  if (lines_.empty() || !transaction.has_data()) {
    return count;
  }
  for (unsigned i = 0; i < count; ++i) {
    if (const auto found = lines_.find(line_of(first + i)); found != lines_.end()) {
      char& held = found->second.bytes[first + i - found->first];
      if (transaction.payload.is_write()) {
        held = transaction.data()[i];
      } else if (found->second.is_newer) {
        transaction.data()[i] = held;
      }
    }
  }
  return count;
}

}  // namespace spillway::inline hw
