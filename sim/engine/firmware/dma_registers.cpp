#include "sim/engine/firmware/dma_registers.h"

#include <algorithm>
#include <utility>

#include "models/engines/dma.h"

namespace spillway::sim {
namespace {

constexpr uint32_t register_bytes = 4;
// The common registers take one block of this many, and so does each channel.
constexpr uint32_t registers_in_block = 8;
// The depth stands for a list of descriptors in memory. It was chosen by hand.
constexpr uint32_t copies_in_queue = 64;

uint32_t place_in_block(uint32_t offset) {
  return offset / register_bytes % registers_in_block;
}

// The lowest address of a pattern with at most one loop, and how far the pattern reaches from
// there.
std::pair<Address, Bytes> reach_of(const AccessPattern& pattern) {
  const Address last = pattern.segment_address(pattern.segments() - 1);
  return {std::min(pattern.base, last), Bytes{std::abs(last - pattern.base)} + pattern.segment};
}

}  // namespace

DmaRegisters::DmaRegisters(const Platform& platform, const DmaWindow& window, Engine& engine,
                           CorePort& port, std::function<void(const CopyRecord&)> on_end)
    : platform_{platform},
      window_{window},
      engine_{engine},
      port_{port},
      on_end_{std::move(on_end)},
      channels_(engine.channels()) {
  // An engine in RTL moves the bytes itself, and never calls this.
  dynamic_cast<Dma&>(engine).on_written = [this](Address from, Address to, Bytes size) {
    deliver(from, to, size);
  };
}

Duration DmaRegisters::active_time() const {
  return active_ + (is_busy() ? now() - busy_since_ : Duration{});
}

std::optional<int> DmaRegisters::channel_at(uint32_t offset, unsigned size) const {
  if (size != register_bytes) {
    reject("its registers take only whole words");
  }
  const int channel = static_cast<int>(offset / register_bytes / registers_in_block) - 1;
  if (channel >= size_of(channels_)) {
    reject("it has {}, so there is no channel {}", counted(size_of(channels_), "channel"), channel);
  }
  if (channel < 0 && static_cast<Common>(place_in_block(offset)) >= Common::unused) {
    reject("it has no register there");
  }
  return channel < 0 ? std::nullopt : std::optional{channel};
}

uint32_t DmaRegisters::read(uint32_t offset, unsigned size) const {
  const std::optional<int> index = channel_at(offset, size);
  if (!index) {
    const std::array values{static_cast<uint32_t>(channels_.size()), pending_, done_, enabled_};
    return values.at(place_in_block(offset));
  }
  const Channel& channel = channels_[*index];
  const auto name = static_cast<Own>(place_in_block(offset));
  if (name == Own::room) {
    return copies_in_queue - static_cast<uint32_t>(channel.queue.size());
  }
  return name == Own::start ? 0 : channel.setting(name);
}

void DmaRegisters::write(uint32_t offset, unsigned size, uint32_t value) {
  const std::optional<int> channel = channel_at(offset, size);
  const uint32_t place = place_in_block(offset);
  if (!channel && static_cast<Common>(place) == Common::done) {
    done_ &= ~value;
  } else if (!channel && static_cast<Common>(place) == Common::enable) {
    enabled_ = value;
  } else if (!channel || static_cast<Own>(place) == Own::room) {
    reject("that register is read-only");
  } else if (static_cast<Own>(place) == Own::start) {
    start(*channel, value);
  } else {
    channels_[*channel].settings.at(place) = value;
  }
}

Operand DmaRegisters::side_of(const Channel& channel, Direction direction) const {
  const bool writes = direction == Direction::write;
  Operand side{.role = writes ? Operand::Role::result : Operand::Role::other};
  side.pattern.base = channel.setting(writes ? Own::to : Own::from);
  side.pattern.segment = Bytes{channel.setting(Own::bytes)};
  if (const uint32_t count = channel.setting(Own::count); count > 1) {
    const auto stride =
        static_cast<int32_t>(channel.setting(writes ? Own::to_stride : Own::from_stride));
    side.pattern.loops.push_back({count, Bytes{stride}});
  }
  const auto [lowest, reach] = reach_of(side.pattern);
  const MemoryWindow* window = window_holding(port_.windows(), side.pattern.base);
  const char* verb = writes ? "write to" : "read from";
  if (window == nullptr) {
    reject("the copy would {} {:#010x}, where there is no memory", verb, side.pattern.base);
  }
  const MemorySpec& memory = platform_.memories[window->memory];
  if (!window->holds(lowest, reach.count)) {
    reject("the copy would {} {:#010x} and on past the {} of {}", verb, side.pattern.base,
           lowest < window->base ? "start" : "end", memory.name);
  }
  if (writes && !memory.is_writable) {
    reject("the copy would write to {:#010x} in {}, which is read-only", side.pattern.base,
           memory.name);
  }
  side.memory = window->memory;
  side.pattern.base += memory.base - window->base;
  return side;
}

void DmaRegisters::start(int channel, uint32_t ticket) {
  // Strides of zero let a copy be far larger than any memory. The limit was chosen by hand.
  constexpr uint64_t largest_copy = 1 << 30;
  Channel& own = channels_[channel];
  const uint64_t bytes = uint64_t{own.setting(Own::bytes)} * own.setting(Own::count);
  if (ticket >= copies_by_ticket_.size()) {
    reject("a ticket is from 0 to {}, not {}", copies_by_ticket_.size() - 1, ticket);
  }
  if (own.queue.size() == copies_in_queue) {
    reject("the queue of channel {} is full; wait until its 'room' is not 0", channel);
  }
  if (bytes > largest_copy) {
    reject("the copy has {} runs of {} bytes, which is more than 1 GiB", own.setting(Own::count),
           own.setting(Own::bytes));
  }
  if (bytes == 0) {
    done_ |= ~pending_ & 1U << ticket;
    return;
  }
  KernelCall call;
  call.operands.push_back(side_of(own, Direction::read));
  call.operands.push_back(side_of(own, Direction::write));
  const Operand& from = call.operands.front();
  const Operand& to = call.operands.back();
  const DmaSpec& dma = *platform_.engines[window_.engine].dma();
  QueuedCopy& copy = own.queue.emplace_back();
  copy.job = dma.job_for(call);
  copy.job.has_bytes = true;
  // The program has really done what `setup_cycles` stands for. A copy that queues behind another
  // is one more descriptor of a chain.
  copy.job.setup -= dma.setup_cycles;
  copy.job.setup += own.queue.size() > 1 ? dma.descriptor_cycles : Cycles{};
  copy.record = {.engine = window_.engine,
                 .channel = channel,
                 .ticket = static_cast<int>(ticket),
                 .from_memory = from.memory,
                 .to_memory = to.memory,
                 .from = from.pattern.base,
                 .to = to.pattern.base,
                 .bytes = from.pattern.bytes(),
                 .queued = now()};
  port_.add_rivals(from.memory, 1);
  port_.add_rivals(to.memory, 1);
  busy_since_ = is_busy() ? busy_since_ : now();
  ++copies_by_ticket_.at(ticket);
  pending_ |= 1U << ticket;
  own.queued.notify(sc_core::SC_ZERO_TIME);
}

void DmaRegisters::deliver(Address from, Address to, Bytes size) {
  in_transit_.resize(size.count);
  port_.move_bytes(from, in_transit_, Direction::read);
  port_.move_bytes(to, in_transit_, Direction::write);
}

void DmaRegisters::make_next_copy(int channel) {
  Channel& own = channels_[channel];
  while (own.queue.empty()) {
    sc_core::wait(own.queued);
  }
  const Job& job = own.queue.front().job;
  CopyRecord record = own.queue.front().record;
  record.start = now();
  record.busy = engine_.execute(job, channel).busy;
  record.end = now();
  if (engine_.data_role_in(job) == DataRole::copies) {
    const auto [lowest, reach] = reach_of(job.streams.back().pattern);
    port_.forget_code(record.to_memory, lowest - platform_.memories[record.to_memory].base, reach);
  }
  own.queue.pop_front();
  port_.add_rivals(record.from_memory, -1);
  port_.add_rivals(record.to_memory, -1);
  if (--copies_by_ticket_.at(record.ticket) == 0) {
    pending_ &= ~(1U << record.ticket);
    done_ |= 1U << record.ticket;
  }
  active_ += is_busy() ? Duration{} : now() - busy_since_;
  on_end_(record);
}

}  // namespace spillway::sim
