#include "rtl/host/design.h"

#include <bit>

#include "models/spec/loading/rtl/rtl_source.h"
#include "rtl/host/registers/interface.h"
#include "rtl/host/registers/named_port.h"

namespace spillway::rtl {
namespace {

// Works out the user's parameters that are formulas of the part's `figures`.
Design with_own_parameters(Design design, const Variables& figures) {
  Names known;
  known.reserve(figures.size());
  for (const auto& [name, value] : figures) {
    known.push_back(name);
  }
  for (const YamlNode& entry : design.own.written.section("parameters")) {
    // The planner and the block would otherwise disagree about the hardware.
    if (design.parameters.contains(entry.name)) {
      entry.complain("this parameter follows the part's own keys, so change those instead");
    }
    if (entry.is_map()) {
      design.own.parameters[entry.name] =
          verilog_number(Formula{entry.at("formula"), known}.value(figures));
    }
  }
  return design;
}

Design array_design(const EngineSpec& engine) {
  const NpuSpec& npu = *engine.npu();
  constexpr int64_t longest_side = 128;
  const bool is_weight_stationary = npu.dataflow == Dataflow::weight_stationary;
  if ((npu.dataflow != Dataflow::output_stationary && !is_weight_stationary) ||
      std::max(npu.rows, npu.cols) > longest_side) {
    reject(
        "the RTL of an NPU is an output-stationary or weight-stationary array of at most {0}x{0}, "
        "which '{1}' is not",
        longest_side, engine.name);
  }
  Design design{BlockKind::npu, engine.name, engine.rtl};
  design.parameters = {{"Rows", npu.rows}, {"Cols", npu.cols}};
  design.is_weight_stationary = is_weight_stationary;
  return with_own_parameters(
      design, {{"rows", npu.rows}, {"cols", npu.cols}, {"local_buffer", npu.local_buffer.count}});
}

Design dma_design(const EngineSpec& engine) {
  constexpr Bytes widest{128};
  constexpr int64_t max_outstanding = 64;
  if (engine.port.width > widest || engine.port.outstanding > max_outstanding) {
    reject(
        "the RTL of a DMA engine has a port of at most {} and {} bursts outstanding, and '{}' has "
        "more",
        to_string(widest), max_outstanding, engine.name);
  }
  const DmaSpec& dma = *engine.dma();
  Design design{BlockKind::dma, engine.name, engine.rtl};
  if (engine.rtl.written.find("sequence") != nullptr) {
    design.registers =
        std::make_shared<const RegisterInterface>(read_register_interface(engine.rtl.written));
    check_renamed_signals(*design.registers);
  } else {
    design.parameters = {{"Channels", dma.channels},
                         {"DataBytes", engine.port.width.count},
                         {"BurstBytes", engine.port.burst.count},
                         {"Outstanding", engine.port.outstanding},
                         {"Loops", std::max(dma.dimensions - 1, 1)}};
  }
  return with_own_parameters(design, {{"channels", dma.channels},
                                      {"dimensions", dma.dimensions},
                                      {"port_width", engine.port.width.count},
                                      {"burst", engine.port.burst.count},
                                      {"outstanding", engine.port.outstanding}});
}

}  // namespace

std::string Design::module() const {
  if (!own.module.empty()) {
    return own.module;
  }
  return is_weight_stationary ? "npu_ws" : block_names[static_cast<std::size_t>(kind)];
}

Design design_for(const EngineSpec& engine) {
  return engine.npu() != nullptr ? array_design(engine) : dma_design(engine);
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
  Design design{BlockKind::psram, memory.name, memory.rtl};
  design.parameters = {{"DataBytes", axi_bytes},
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
                       {"PageBytes", frames.page.count}};
  return with_own_parameters(design, {{"size", memory.size.count}});
}

}  // namespace spillway::rtl
