#include "sim/engine/firmware/memory_way.h"

#include <algorithm>

namespace spillway::sim {
namespace {

constexpr int64_t core_word = 4;

Bursts one_access(Address address, unsigned size, Direction direction) {
  return {address, Bytes{size}, Bytes{size}, direction};
}

}  // namespace

CoreSocket::CoreSocket(const sc_core::sc_module_name& name, const PortSpec& port, int initiator,
                       TargetModule& target)
    : sc_module{name} {
  socket_.bind(target.socket);
  extension_->is_timing_only = true;
  extension_->initiator = initiator;
  extension_->port_width = std::max(port.width, Bytes{core_word});
  extension_->bus_hold = port.bus_hold;
  payload_.set_extension(extension_);
  payload_.set_command(tlm::TLM_IGNORE_COMMAND);
  payload_.set_data_ptr(&filler_);
  payload_.set_data_length(1);
  payload_.set_streaming_width(1);
}

CoreSocket::Answer CoreSocket::send(const Bursts& bursts, Duration time) {
  extension_->bursts = bursts;
  extension_->breakdown.reset();
  payload_.set_address(static_cast<sc_dt::uint64>(bursts.address));
  payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
  sc_core::sc_time delay = to_sc_time(time - now());
  socket_->b_transport(payload_, delay);
  if (!payload_.is_response_ok()) {
    report_refusal(*this, bursts, payload_.get_response_status());
  }
  return {now() + to_duration(delay), extension_->breakdown.value().overlapped};
}

MemoryWay::MemoryWay(const Route& route, CoreClock& clock)
    : route_{route},
      clock_{clock},
      direction_{route.access == iss::Access::write ? Direction::write : Direction::read},
      is_writable_{route.memory->is_writable} {
  // An access could span several of the lines of a cache that are shorter than a word.
  if (route.cache != nullptr && !clock.is_exact() && route.cache->spec().line.count >= core_word) {
    tags_ = &route.cache->tags();
    hits_wait_ = hit_wait(widest_access()) > 0;
  }
}

void MemoryWay::set_constant_time(Duration busy, uint32_t wait) {
  constant_busy_ = busy / route_.memory->timing->parallelism();
  constant_wait_ = wait;
}

uint32_t MemoryWay::widest_access() const {
  if (route_.access != iss::Access::fetch) {
    return core_word;
  }
  // The limit keeps a unit within a page.
  constexpr int64_t longest_unit = 1024;
  const Bytes unit = route_.cache != nullptr ? route_.cache->spec().line : route_.core->port.width;
  return static_cast<uint32_t>(std::clamp(unit.count, core_word, longest_unit));
}

int64_t MemoryWay::wait_of(Duration taken, unsigned size) const {
  const int64_t beats =
      size <= core_word
          ? 1
          : ceil_div(int64_t{size}, std::max(route_.core->port.width.count, core_word));
  return std::max<int64_t>(clock_.parts_in(taken) - beats * CoreClock::parts_per_cycle, 0);
}

int64_t MemoryWay::hit_wait(unsigned size) const {
  const Bytes port = std::max(route_.core->port.width, Bytes{core_word});
  return wait_of(route_.cache->spec().hit_time(one_access(0, size, direction_), port), size);
}

CoreSocket::Answer MemoryWay::send(Address address, unsigned size, Duration time) {
  // A unit of code can be wider than the memory's own words, and so reach past either end.
  const Address first = std::max(address, route_.memory->base);
  const Address end = std::min(address + size, route_.memory->end());
  clock_.is_blocked = true;
  clock_.bursts_while_blocked = 0;
  const CoreSocket::Answer answer =
      route_.socket->send(one_access(first, static_cast<unsigned>(end - first), direction_), time);
  clock_.is_blocked = false;
  clock_.look_ahead();
  return answer;
}

uint32_t MemoryWay::stall_in_order(Address address, unsigned size, iss::Cycle cycle) {
  clock_.let_others_act(cycle);
  const Duration time = clock_.time_of(cycle);
  if (route_.cache == nullptr) {
    return spend(wait_past_caches(address, size, time));
  }
  if (!route_.cache->tags().holds(address)) {
    return spend(wait_for_miss(address, size, cycle));
  }
  const int64_t for_word = wait_for_word(address, size, time);
  if (tags_ != nullptr) {
    tags_->access_if_hit(address, direction_);
    counts_.unseen.count += size;
    return spend(std::max(for_word, hits_wait_ ? hit_wait(size) : 0));
  }
  const Duration issued = std::max(time, now());
  return spend(std::max(for_word, wait_of(send(address, size, issued).done - issued, size)));
}

int64_t MemoryWay::wait_past_caches(Address address, unsigned size, Duration time) {
  // After an early restart the kernel is ahead of the core, and it is too late to contend for an
  // SRAM.
  const MemorySpec& memory = *route_.memory;
  if (time < now() && clock_.parts_in(now() - time) > 0 && memory.kind == "sram" && !memory.bus) {
    const Duration busy =
        memory.timing->typical_time(one_access(address - memory.base, size, direction_));
    count_unseen(size, busy / memory.timing->parallelism());
    return wait_of(busy + memory.timing->latency(), size);
  }
  Duration& done = route_.memory_use->own_done;
  const Duration issued = std::max({time, now(), done});
  done = send(address, size, issued).done;
  return wait_of(done - issued, size);
}

// The words of a line follow the one that was wanted, and wrap round.
int64_t MemoryWay::wait_for_word(Address address, unsigned size, Duration time) const {
  const CacheUse& use = *route_.cache_use;
  const int64_t line = route_.cache->spec().line.count;
  if (use.tail == Duration{} || (address ^ use.wanted) >= line) {
    return 0;
  }
  const int64_t words = std::max<int64_t>(line / core_word, 2);
  const int64_t later = (address / core_word - use.wanted / core_word + words) % words;
  return wait_of(use.restarted + use.tail * later / (words - 1) - time, size);
}

int64_t MemoryWay::wait_for_miss(Address address, unsigned size, iss::Cycle cycle) {
  ++counts_.misses;
  Cache& cache = *route_.cache;
  CacheUse& use = *route_.cache_use;
  const Duration time = clock_.time_of(cycle);
  const Address line = address & -cache.spec().line.count;
  if (line < route_.memory->base || line + cache.spec().line.count > route_.memory->end()) {
    reject("{}: memory '{}' does not start and end with the {}-byte lines of cache '{}'",
           route_.memory->place, route_.memory->name, cache.spec().line.count, cache.spec().name);
  }
  int64_t wait = 0;
  if (line == use.prefetched) {
    cache.tags().access(line, direction_);
    counts_.unseen.count += size;
    wait = std::max<int64_t>(clock_.parts_in(use.prefetch_done - time), 0) + hit_wait(size);
    clock_.meet_kernel(std::max(cycle, clock_.first_cycle_from(use.prefetch_done)));
  } else {
    const CoreSocket::Answer answer = send(address, size, std::max(time, now()));
    use.wanted = address;
    use.restarted = answer.done - answer.overlapped;
    use.tail = cache.last_tail();
    use.settled = use.tail > Duration{} ? clock_.first_cycle_from(use.restarted + use.tail) + 1 : 0;
    wait = wait_of(use.restarted - time, size);
  }
  if (cache.spec().prefetches) {
    prefetch_after(line);
  }
  return wait;
}

void MemoryWay::prefetch_after(Address line) {
  Cache& cache = *route_.cache;
  CacheUse& use = *route_.cache_use;
  const Address next = line + cache.spec().line.count;
  use.prefetched = -1;
  if (next + cache.spec().line.count <= route_.memory->end() && !cache.tags().holds(next)) {
    use.prefetched = next;
    clock_.is_blocked = true;
    use.prefetch_done = cache.prefetch(next, route_.initiator);
    clock_.is_blocked = false;
    clock_.look_ahead();
  }
}

}  // namespace spillway::sim
