#include "rtl/host/design.h"

#include <bit>

namespace spillway::rtl {

std::string Design::module() const {
  if (!own.module.empty()) {
    return own.module;
  }
  return is_weight_stationary ? "npu_ws" : block_names[static_cast<std::size_t>(kind)];
}

Design design_for(const EngineSpec& engine) {
  if (const NpuSpec* npu = engine.npu()) {
    constexpr int64_t longest_side = 128;
    if (npu->dataflow != Dataflow::output_stationary ||
        std::max(npu->rows, npu->cols) > longest_side) {
      reject(
          "the RTL of an NPU is an output-stationary array of at most {0}x{0}, which '{1}' is not",
          longest_side, engine.name);
    }
    return {BlockKind::npu, engine.name, engine.rtl, {{"Rows", npu->rows}, {"Cols", npu->cols}}};
  }
  constexpr Bytes widest{128};
  constexpr int64_t max_outstanding = 64;
  if (engine.port.width > widest || engine.port.outstanding > max_outstanding) {
    reject(
        "the RTL of a DMA engine has a port of at most {} and {} bursts outstanding, and '{}' has "
        "more",
        to_string(widest), max_outstanding, engine.name);
  }
  return {BlockKind::dma,
          engine.name,
          engine.rtl,
          {{"Channels", engine.dma()->channels},
           {"DataBytes", engine.port.width.count},
           {"BurstBytes", engine.port.burst.count},
           {"Outstanding", engine.port.outstanding},
           {"Loops", std::max(engine.dma()->dimensions - 1, 1)}}};
}

Design design_for(const MemorySpec& memory) {
  const SerialFrames& frames = *memory.timing->frames();
  const int64_t bits = frames.lines * frames.edges;
  const auto address_bits =
      static_cast<int64_t>(std::bit_width(static_cast<std::uint64_t>(memory.size.count - 1)));
  constexpr int64_t longest_field = 64;
  if (!is_power_of_two(bits) || frames.command.count * bits < 8 ||
      frames.address.count * bits < address_bits ||
      std::max(frames.command, frames.address).count > longest_field) {
    reject(
        "the RTL of a PSRAM needs a power of two of data lines, and up to {} clocks each for a "
        "command of 8 bits and "
        "an address of {}; '{}' has other figures",
        longest_field, address_bits, memory.name);
  }
  constexpr int64_t axi_bytes = 8;
  constexpr int64_t min_address_bits = 12;
  return {BlockKind::psram,
          memory.name,
          memory.rtl,
          {{"DataBytes", axi_bytes},
           {"AddressBits", std::max(address_bits, min_address_bits)},
           {"Lines", frames.lines},
           {"Edges", frames.edges},
           {"SelectClocks", frames.select.count},
           {"CommandClocks", frames.command.count},
           {"AddressClocks", frames.address.count},
           {"ReadWaitClocks", frames.read_wait.count},
           {"WriteWaitClocks", frames.write_wait.count},
           {"DeselectClocks", frames.deselect.count},
           {"LongestSelect", std::min<int64_t>(frames.longest_select.count, 1 << 30)},
           {"PageBytes", frames.page.count}}};
}

}  // namespace spillway::rtl
