#include "models/spec/silicon/sizing.h"

#include <algorithm>

namespace spillway::inline hw {
namespace {

constexpr double bits_in_byte = 8;
// A local buffer or a queue is built of banks of this width.
constexpr double buffer_bank_width = 16;
// Each byte of a 32-bit partial sum is read and written back.
constexpr double partial_sum_traffic = 8;
// A selector that skips zeros with no stated limit is priced as choosing among this many values.
constexpr double widest_selector = 16;

double as_number(int64_t count) {
  return static_cast<double>(count);
}

class PartBuilder {
 public:
  explicit PartBuilder(const Technology& technology) : technology_{technology} {}

  void add(const std::string& name, double area_mm2, double leakage_watts) {
    if (area_mm2 + leakage_watts == 0) {
      return;
    }
    const int known = index_named(part_.blocks, name);
    SiliconBlock& block =
        known >= 0 ? part_.blocks[known] : part_.blocks.emplace_back(SiliconBlock{name});
    block.area_mm2 += area_mm2;
    block.leakage_watts += leakage_watts;
  }

  void add_logic(const std::string& name, double gates) {
    const double cells = gates / technology_.gates.mac;
    add(name, cells * technology_.mac_area_mm2, cells * technology_.mac_leakage_watts);
    switching_joules_ += cells * technology_.mac_joules;
  }

  SramFigures add_sram(const std::string& name, const SramShape& shape) {
    const SramFigures figures = technology_.sram->at(shape);
    add(name, figures.area_mm2, figures.leakage_watts);
    return figures;
  }

  // A port has its wires' drivers, and a queue for the bursts that may be in flight.
  void add_port(const PortSpec& port, double bursts_queued) {
    add_logic("port", as_number(port.width.count) * technology_.gates.port_byte);
    add_sram("port", {bursts_queued * as_number(port.burst.count), buffer_bank_width, 1});
  }

  void set(EnergyUse use, double value, const std::string& source = "") {
    part_.energy.figures.at(static_cast<std::size_t>(use)) = EnergyFigure{value, source};
  }

  // This is the energy of a cycle in which all of the logic so far is as busy as a multiplier.
  [[nodiscard]] double switching_joules() const { return switching_joules_; }

  SizedPart finish(double access_seconds = 0, const std::string& leakage_source = "") {
    double watts = 0;
    for (const SiliconBlock& block : part_.blocks) {
      watts += block.leakage_watts;
    }
    set(EnergyUse::leak, watts, leakage_source);
    part_.access_seconds = access_seconds;
    return std::move(part_);
  }

 private:
  const Technology& technology_;
  SizedPart part_;
  double switching_joules_ = 0;
};

double area_of_gates(const Technology& technology, double gates) {
  return gates / technology.gates.mac * technology.mac_area_mm2;
}

// Each bank has one port of its own, and a crossbar joins the memory's ports to the banks.
SizedPart sized_sram(const Technology& technology, const MemorySpec& memory, const Keys& keys) {
  PartBuilder part{technology};
  const SramShape shape{as_number(memory.size.count), as_number(keys.size("width").count),
                        as_number(keys.count("banks"))};
  const SramFigures figures = part.add_sram("banks", shape);
  const double crosspoints =
      (as_number(keys.count("ports")) * shape.banks - 1) * shape.width * bits_in_byte;
  part.add("crossbar", area_of_gates(technology, crosspoints * technology.gates.crosspoint),
           crosspoints * technology.crosspoint_leakage_watts);
  part.set(EnergyUse::read, figures.read_joules, technology.sram_source);
  part.set(EnergyUse::write, figures.write_joules, technology.sram_source);
  return part.finish(figures.access_seconds, technology.sram_source);
}

SizedPart sized_non_volatile(const Technology& technology, const MemorySpec& memory,
                             const Keys& keys) {
  const bool is_mram = memory.kind == "mram";
  const NonVolatileCells& cells = is_mram ? technology.mram : technology.flash;
  const SramFigures sram =
      technology.sram->at({as_number(memory.size.count), as_number(keys.size("width").count), 1});
  PartBuilder part{technology};
  part.add("cells", sram.area_mm2 * cells.area_share, sram.leakage_watts * cells.leakage_share);
  part.set(EnergyUse::read, sram.read_joules + cells.read_joules);
  if (is_mram) {
    part.set(EnergyUse::write, sram.write_joules + cells.write_joules);
  }
  return part.finish();
}

// Returns the size of the array's cells, in 8-bit cells. A wide type needs a larger cell, unless it
// is given the cycles to pass through a small one piece by piece.
double cell_size_of(const Technology& technology, const NpuSpec& npu) {
  // Each wide product of a cycle, and each narrow one after the first, also needs an adder of its
  // own. That adder's share of a cell is assumed.
  constexpr double adder_size = 0.125;
  double largest = 1;
  double adders = 0;
  for (const auto& [type, cycles] : npu.cycles_per_mac) {
    const auto stated = technology.cell_sizes.find(type);
    const double size =
        stated != technology.cell_sizes.end() ? stated->second : bits_of(type) / bits_in_byte;
    largest = std::max(largest, size / cycles);
    adders += bits_of(type) > bits_in_byte ? 1 / cycles : std::max(1 / cycles - 1, 0.0);
  }
  return largest + adders * adder_size;
}

// Returns among how many values each multiplier chooses, so as to pass over the zeros.
double selector_inputs(const ZeroSkipping& sparsity) {
  const double reach =
      sparsity.max_speedup > 0 ? std::min(sparsity.max_speedup, widest_selector) : widest_selector;
  return (sparsity.group > 0 ? as_number(sparsity.group) / as_number(sparsity.kept) : 0) +
         (sparsity.of_weights ? reach : 0) + (sparsity.of_activations ? reach : 0);
}

// An array shares each value among a row or a column, so a larger one goes to its buffer less
// often. If the sums do not stay in the cells, they pass through the buffer after each fold.
double buffer_bytes_per_mac(const NpuSpec& npu) {
  const bool moves_sums =
      npu.dataflow == Dataflow::weight_stationary || npu.dataflow == Dataflow::input_stationary;
  return 1 / as_number(npu.cols) + (moves_sums ? partial_sum_traffic : 1) / as_number(npu.rows);
}

SizedPart sized_npu(const Technology& technology, const NpuSpec& npu, const PortSpec& port) {
  const GateCounts& gates = technology.gates;
  const double cells = as_number(npu.rows) * as_number(npu.cols) * as_number(npu.depth);
  const double cell_size = cell_size_of(technology, npu);
  const double most_weights = as_number(npu.cols) * as_number(npu.depth);
  const double weight_lanes =
      npu.weights_per_cycle > 0 ? std::min(npu.weights_per_cycle, most_weights) : most_weights;
  PartBuilder part{technology};
  part.add_logic("array", cells * cell_size * gates.mac + weight_lanes * gates.weight_lane);
  // The buffer has the banks to feed both edges of the array in each cycle.
  const double edges = as_number(npu.rows + npu.cols) * as_number(npu.depth);
  const SramFigures buffer =
      part.add_sram("local_buffer", {as_number(npu.local_buffer.count), buffer_bank_width,
                                     std::max(edges / buffer_bank_width, 1.0)});
  part.add_logic("depthwise_lanes", npu.depthwise_lanes * cell_size * gates.depthwise_lane);
  part.add_logic("vector_unit", npu.vector_lanes * gates.vector_lane +
                                    npu.pooling_lanes * gates.pooling_lane +
                                    npu.special_lanes * gates.special_lane);
  part.add_logic("sparsity", cells * selector_inputs(npu.sparsity) * gates.selector);
  part.add_logic("decoder", npu.decoder.bytes_per_cycle * gates.decoder_lane);
  part.add_logic("control", gates.npu_control);
  part.add_port(port, as_number(port.outstanding));

  const bool is_sourced =
      cell_size == 1 && !technology.mac_source.empty() && !technology.sram_source.empty();
  part.set(EnergyUse::mac,
           technology.mac_joules * cell_size + buffer_bytes_per_mac(npu) * buffer.read_joules,
           is_sourced ? fmt::format("{}; and for the local buffer, {}", technology.mac_source,
                                    technology.sram_source)
                      : "");
  part.set(EnergyUse::cycle,
           technology.clock_activity * part.switching_joules() +
               technology.buffer_activity * as_number(port.width.count) * buffer.write_joules);
  return part.finish(buffer.access_seconds);
}

SizedPart sized_dma(const Technology& technology, const DmaSpec& dma, const PortSpec& port) {
  const GateCounts& gates = technology.gates;
  PartBuilder part{technology};
  part.add_logic("channels",
                 dma.channels * (gates.dma_channel + dma.dimensions * gates.dma_dimension));
  part.add_port(port, dma.channels * as_number(port.outstanding + 1));
  part.set(EnergyUse::cycle, technology.clock_activity * part.switching_joules());
  return part.finish();
}

}  // namespace

SizedPart sized_memory(const Technology& technology, const MemorySpec& memory, const Keys& keys) {
  if (memory.kind == "sram") {
    return sized_sram(technology, memory, keys);
  }
  // Of the other kinds, only MRAM and parallel flash have words.
  return memory.kind != "dram" && keys.has("width") ? sized_non_volatile(technology, memory, keys)
                                                    : SizedPart{};
}

SizedPart sized_engine(const Technology& technology, const EngineSpec& engine, const Keys& keys) {
  if (const NpuSpec* npu = engine.npu()) {
    return sized_npu(technology, *npu, engine.port);
  }
  if (const DmaSpec* dma = engine.dma()) {
    return sized_dma(technology, *dma, engine.port);
  }
  PartBuilder part{technology};
  part.add_logic("core", keys.optional_number("gates", technology.gates.core));
  part.add_port(engine.port, as_number(engine.port.outstanding));
  part.set(EnergyUse::cycle, technology.core_activity * part.switching_joules());
  return part.finish();
}

SizedPart sized_cache(const Technology& technology, const CacheSpec& cache,
                      const std::vector<EngineSpec>& engines) {
  // With no width of its own, it is as wide as what asks: a port, or the line of another cache.
  Bytes asked = cache.engines.empty() ? cache.line : Bytes{};
  for (const int engine : cache.engines) {
    asked = std::max(asked, engines[engine].port.width);
  }
  const double width = as_number((cache.width > Bytes{0} ? cache.width : asked).count);
  const double bytes = as_number(cache.size.count);
  PartBuilder part{technology};
  const SramFigures data = part.add_sram("data", {bytes, width, 1});
  // Each access reads a 4-byte tag from every way.
  const SramShape tag_shape{std::max(bytes * technology.tag_share, 1.0), 4.0 * cache.ways, 1};
  const double lookup = part.add_sram("tags", tag_shape).read_joules * tag_shape.width / width;
  part.add_logic("tags", cache.ways * technology.gates.cache_way);
  part.set(EnergyUse::read, data.read_joules + lookup, technology.sram_source);
  part.set(EnergyUse::write, data.write_joules + lookup, technology.sram_source);
  return part.finish(data.access_seconds);
}

// A bus is wires, which take room but do not leak.
SizedPart sized_bus(const Technology& technology, const BusSpec& bus) {
  PartBuilder part{technology};
  const double wires = as_number(bus.width.count) * bits_in_byte;
  part.add("wires", area_of_gates(technology, wires * technology.gates.wire), 0);
  return part.finish();
}

}  // namespace spillway::inline hw
