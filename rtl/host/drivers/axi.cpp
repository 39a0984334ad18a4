#include "rtl/host/drivers/axi.h"

#include <bit>

#include "rtl/host/registers/interface.h"

namespace spillway::rtl {
namespace {

// Finds the ports of one channel, by the names of dma.svh or else through `own_names`.
class ChannelPorts {
 public:
  ChannelPorts(const VerilatedBlock& block, NamedPort* own_names, std::string name, bool is_sender)
      : block_{block}, own_names_{own_names}, name_{std::move(name)}, is_sender_{is_sender} {}

  [[nodiscard]] Signal field(const std::string& field, int64_t bits) const {
    return port(field, bits, is_sender_);
  }

  // A block with its own names may have fewer bits of this field.
  [[nodiscard]] Signal address() const {
    return own_names_ != nullptr ? own_names_->required(name_ + "addr", 1, 64) : field("addr", 64);
  }

  // Such a block may leave these fields out, and they then have AXI's defaults.
  [[nodiscard]] Signal optional(const std::string& name, int64_t bits, int64_t fill) const {
    return own_names_ != nullptr
               ? own_names_->optional(name_ + name, bits, bits, static_cast<char>(fill))
               : field(name, bits);
  }
  [[nodiscard]] Signal id() const {
    return own_names_ != nullptr ? own_names_->optional(name_ + "id", 1, 32) : field("id", 8);
  }
  [[nodiscard]] Signal length() const {
    return own_names_ != nullptr ? own_names_->optional(name_ + "len", 1, 8) : field("len", 8);
  }

  // Any user signal of such a block has some other meaning.
  [[nodiscard]] Signal unused_bytes() const {
    return own_names_ != nullptr ? own_names_->stand_in(8) : field("user", 8);
  }

  [[nodiscard]] AxiChannel handshake() const {
    return {name_, field("valid", 1), port("ready", 1, !is_sender_)};
  }

 private:
  [[nodiscard]] Signal port(const std::string& field, int64_t bits, bool is_output) const {
    return own_names_ != nullptr
               ? own_names_->required(name_ + field, bits, bits)
               : block_.port(fmt::format("{}_{}_{}", name_, field, is_output ? 'o' : 'i'), bits);
  }

  const VerilatedBlock& block_;
  NamedPort* own_names_;
  std::string name_;
  bool is_sender_;
};

int64_t width_of(const VerilatedBlock& block, const NamedPort* own_names) {
  if (own_names == nullptr) {
    return block.parameter("DataBytes");
  }
  const int64_t bits = own_names->required("rdata", 8, 1024).bits();
  if (!is_power_of_two(bits)) {
    block.complain(fmt::format("has {} bits of AXI data, which is no power of two", bits));
  }
  return bits / 8;
}

AxiAddress address_channel(const ChannelPorts& ports, int64_t width) {
  const AxiChannel handshake = ports.handshake();
  AxiAddress channel{handshake,
                     ports.id(),
                     ports.address(),
                     ports.length(),
                     ports.optional("size", 3, std::countr_zero(static_cast<std::uint64_t>(width))),
                     ports.optional("burst", 2, AxiPort::incrementing),
                     ports.unused_bytes()};
  channel.payload = {channel.id,   channel.address, channel.length,
                     channel.size, channel.burst,   channel.unused_bytes};
  return channel;
}

AxiRead read_channel(const ChannelPorts& ports, int64_t width) {
  AxiRead channel{ports.handshake(), ports.id(), ports.field("data", 8 * width),
                  ports.optional("resp", 2, AxiPort::okay), ports.optional("last", 1, 1)};
  channel.payload = {channel.id, channel.data, channel.response, channel.last};
  return channel;
}

AxiWrite write_channel(const ChannelPorts& ports, int64_t width) {
  AxiWrite channel{ports.handshake(), ports.field("data", 8 * width),
                   ports.optional("strb", width, -1), ports.optional("last", 1, 1)};
  channel.payload = {channel.data, channel.strobes, channel.last};
  return channel;
}

AxiResponse response_channel(const ChannelPorts& ports) {
  AxiResponse channel{ports.handshake(), ports.id(), ports.optional("resp", 2, AxiPort::okay)};
  channel.payload = {channel.id, channel.response};
  return channel;
}

std::string payload_of(const AxiChannel& channel) {
  std::string bytes;
  for (const Signal& signal : channel.payload) {
    bytes += signal.bytes();
  }
  return bytes;
}

}  // namespace

AxiPort::AxiPort(const VerilatedBlock& block, Role role)
    : own_names_{block.design().registers
                     ? std::make_unique<NamedPort>(block, block.design().registers->ports.memory)
                     : nullptr},
      width_{width_of(block, own_names_.get())},
      ar{address_channel({block, own_names_.get(), "ar", role == Role::manager}, width_)},
      r{read_channel({block, own_names_.get(), "r", role != Role::manager}, width_)},
      aw{address_channel({block, own_names_.get(), "aw", role == Role::manager}, width_)},
      w{write_channel({block, own_names_.get(), "w", role == Role::manager}, width_)},
      b{response_channel({block, own_names_.get(), "b", role != Role::manager})},
      block_{block} {}

void AxiPort::require(bool holds, const AxiChannel& channel, std::string_view rule) const {
  if (!holds) {
    block_.complain(
        fmt::format("breaks the AXI protocol on its '{}' channel: {}", channel.name, rule));
  }
}

void AxiPort::check_stable(AxiChannel& channel) const {
  if (channel.offered) {
    require(channel.valid.is_high(), channel, "valid falls before the transfer is taken");
    require(payload_of(channel) == *channel.offered, channel,
            "the payload changes before it is taken");
    channel.offered.reset();
  }
  if (channel.valid.is_high() && !channel.ready.is_high()) {
    channel.offered = payload_of(channel);
  }
}

void AxiPort::check_address(const AxiAddress& channel) const {
  const int64_t size = channel.beat_bytes();
  const bool is_incrementing = channel.burst.get() == incrementing;
  if (own_names_) {
    require((is_incrementing || channel.beats() == 1) && size <= width_, channel,
            "a burst here must be incrementing, and no wider than the port");
  } else {
    require(is_incrementing && size == width_, channel,
            "a burst here must be incrementing and of full width");
  }
  const auto offset = static_cast<int64_t>(channel.address.get() % boundary);
  require(offset / size + channel.beats() <= boundary / size, channel,
          "a burst crosses a 4 KiB boundary");
  require(offset % size + static_cast<int64_t>(channel.unused_bytes.get()) < channel.beats() * size,
          channel, "the user signal leaves no byte of the burst");
}

void AxiPort::check_reads() {
  if (r.valid.is_high()) {
    std::deque<int64_t>& bursts = beats_to_read_[r.id.get()];
    require(!bursts.empty(), r, "data comes for no read");
    require(r.last.is_high() == (bursts.front() == 1), r,
            "last does not mark the burst's last beat");
    if (r.moves() && --bursts.front() == 0) {
      bursts.pop_front();
    }
  }
  if (ar.moves()) {
    check_address(ar);
    beats_to_read_[ar.id.get()].push_back(ar.beats());
  }
}

void AxiPort::check_writes() {
  if (b.valid.is_high()) {
    int& owed = responses_owed_[b.id.get()];
    require(owed > 0, b, "a response comes before a write's address and last beat");
    owed -= b.moves() ? 1 : 0;
  }
  if (aw.moves()) {
    check_address(aw);
    announced_.emplace_back(aw.id.get(), aw.beats());
  }
  if (w.moves()) {
    require(++beats_written_ <= max_beats, w, "last does not mark the burst's last beat");
    if (w.last.is_high()) {
      written_.push_back(std::exchange(beats_written_, 0));
    }
  }
  if (!announced_.empty() && !written_.empty()) {
    require(announced_.front().second == written_.front(), w,
            "last does not mark the burst's last beat");
    ++responses_owed_[announced_.front().first];
    announced_.pop_front();
    written_.pop_front();
  }
}

bool AxiPort::check() {
  bool has_moved = false;
  for (AxiChannel* channel : std::initializer_list<AxiChannel*>{&ar, &r, &aw, &w, &b}) {
    check_stable(*channel);
    has_moved = has_moved || channel->moves();
  }
  check_reads();
  check_writes();
  return has_moved;
}

}  // namespace spillway::rtl
