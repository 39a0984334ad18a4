// A technology: the figures of one process node, from which parts get their area, leakage and
// energy. It is a built-in node or a user's file.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "models/spec/silicon/sram_table.h"
#include "models/work/data_type.h"
#include "support/formats/yaml.h"

namespace spillway::inline hw {

// Every figure of a technology is stated for the `nominal` voltage.
struct VoltageRange {
  double nominal = 0;
  double min = 0;
  double max = 0;
  double threshold = 0;
  double speed_exponent = 1;
  double leakage_exponent = 1;

  // Returns how quick a gate is, as a share of its speed at the nominal voltage. This is the
  // alpha-power law.
  [[nodiscard]] double speed_at(double volts) const;
  // Returns the lowest voltage in the range that reaches this speed, or else the highest.
  [[nodiscard]] double volts_for(double speed) const;
};

// A flash or an MRAM is described by how it differs from an SRAM of the same size and width.
struct NonVolatileCells {
  double area_share = 1;
  double leakage_share = 1;
  double read_joules = 0;  // These two are for each byte, on top of the SRAM's wires.
  double write_joules = 0;
};

// Logic is counted in gates. Each has a `mac`th of the area, leakage and energy of one MAC cell.
struct GateCounts {
  double mac = 1;
  double depthwise_lane = 0;
  double vector_lane = 0;
  double pooling_lane = 0;
  double special_lane = 0;
  double weight_lane = 0;
  double selector = 0;
  double decoder_lane = 0;
  double npu_control = 0;
  double core = 0;
  double dma_channel = 0;
  double dma_dimension = 0;
  double port_byte = 0;
  double cache_way = 0;
  double wire = 0;
  double crosspoint = 0;
};

struct Technology {
  std::string name;
  std::string digest;  // It covers every figure.
  VoltageRange voltage;
  std::shared_ptr<const SramTable> sram;
  std::string sram_source;
  double tag_share = 0;  // A cache's tags are an SRAM of this share of its size.
  double crosspoint_leakage_watts = 0;
  NonVolatileCells flash;
  NonVolatileCells mram;

  // A MAC cell is an 8-bit multiplier with a 32-bit adder.
  double mac_area_mm2 = 0;
  double mac_leakage_watts = 0;
  double mac_joules = 0;
  std::string mac_source;
  // A cell that does one MAC of this type a cycle is as large as this many 8-bit cells.
  std::map<DataType, double> cell_sizes;
  GateCounts gates;

  // In each cycle with a command, these shares of a core's gates and of another engine's switch,
  // and an NPU's port writes to its local buffer for this share of the time.
  double core_activity = 0;
  double clock_activity = 0;
  double buffer_activity = 0;
};

inline constexpr std::string_view default_technology = "22 nm";

// `reference` names a built-in node, or a file beside the one that holds the reference.
Technology load_technology(const YamlNode& reference, const InputFiles& files);

double parse_square_millimetres(std::string_view text);  // It reads 0.5 mm2 and 247 um2.

std::span<const EmbeddedFile> built_in_technologies();
std::span<const EmbeddedFile> built_in_sram_tables();

}  // namespace spillway::inline hw
