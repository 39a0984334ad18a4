#include "rtl/host/drivers/dma_driver.h"

namespace spillway::rtl {
namespace {

Signal channel_port(const VerilatedBlock& block, const std::string& name, int64_t bits) {
  return block.port(name, block.parameter("Channels") * bits);
}

void set_bit(const Signal& signal, int index, bool is_high) {
  const std::uint64_t bit = std::uint64_t{1} << index;
  signal.set((signal.get() & ~bit) | (is_high ? bit : 0));
}

}  // namespace

DmaDriver::DmaDriver(VerilatedBlock& block, int loops, Fabric& fabric, const Stalls& stalls)
    : block_{block},
      stalls_{stalls},
      memory_{block, fabric, stalls},
      channels_(block.parameter("Channels")),
      valid_{channel_port(block, "desc_valid_i", 1)},
      ready_{channel_port(block, "desc_ready_o", 1)},
      last_{channel_port(block, "desc_last_i", 1)},
      source_{channel_port(block, "desc_src_i", 64)},
      destination_{channel_port(block, "desc_dst_i", 64)},
      bytes_{channel_port(block, "desc_bytes_i", 64)},
      counts_{channel_port(block, "desc_count_i", 32 * block.parameter("Loops"))},
      source_strides_{channel_port(block, "desc_src_stride_i", 64 * block.parameter("Loops"))},
      destination_strides_{channel_port(block, "desc_dst_stride_i", 64 * block.parameter("Loops"))},
      done_{channel_port(block, "done_o", 1)},
      error_{channel_port(block, "error_o", 1)} {
  for (int level = 0; level < block.parameter("Loops"); ++level) {
    limits_.loops.push_back({.is_used = level < loops});
  }
}

void DmaDriver::start(int channel, const AccessPattern& from, const AccessPattern& to,
                      int64_t first_cycle) {
  ensure(!channels_.at(channel).is_busy, "a DMA job cannot start");
  channels_[channel] = {DescriptorCursor{from, to}, first_cycle, true};
}

void DmaDriver::offer(int index) {
  Channel& channel = channels_[index];
  const Descriptor descriptor = channel.cursor.next(limits_);
  source_.set_element(index, descriptor.source);
  destination_.set_element(index, descriptor.destination);
  bytes_.set_element(index, descriptor.bytes);
  int64_t element = std::ssize(descriptor.loops) * index;
  for (const Descriptor::Loop& loop : descriptor.loops) {
    counts_.set_element(element, static_cast<std::uint32_t>(loop.count));
    source_strides_.set_element(element, loop.source_stride);
    destination_strides_.set_element(element, loop.destination_stride);
    ++element;
  }
  set_bit(last_, index, channel.cursor.is_done());
  channel.is_offering = true;
}

std::vector<DmaDriver::Done> DmaDriver::run_cycle(int64_t cycle) {
  std::uint64_t offered = 0;
  bool has_progressed = true;
  for (int index = 0; index < size_of(channels_); ++index) {
    const Channel& channel = channels_[index];
    if (!channel.is_busy || cycle < channel.first_cycle) {
      continue;
    }
    has_progressed = false;
    if (!channel.is_offering && !channel.cursor.is_done() && !stalls_()) {
      offer(index);
    }
    offered |= channel.is_offering ? std::uint64_t{1} << index : 0;
  }
  valid_.set(offered);
  memory_.drive(cycle);
  block_.settle();

  block_.expect_progress(memory_.sample(cycle) || has_progressed);
  std::vector<Done> done;
  for (int index = 0; index < size_of(channels_); ++index) {
    Channel& channel = channels_[index];
    if (done_.bit(index)) {
      if (!channel.is_busy || channel.is_offering || !channel.cursor.is_done()) {
        block_.complain(
            fmt::format("says that channel {} is done before it has a whole job", index));
      }
      channel.is_busy = false;
      done.push_back({index, error_.bit(index)});
    } else if (ready_.bit(index)) {
      channel.is_offering = false;
    }
  }
  block_.clock();
  return done;
}

}  // namespace spillway::rtl
