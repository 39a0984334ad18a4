// The chip as silicon: its technology and operating point, and the area, leakage and energy that
// each part has by them. A figure that the platform or a part states wins over a derived one.
#pragma once

#include <map>
#include <optional>

#include "models/spec/silicon/operating_point.h"
#include "models/spec/silicon/sizing.h"

namespace spillway::inline hw {

struct SiliconPart {
  std::string name;
  bool is_on_chip = true;
  // These two are empty outside the chip, and where nothing says.
  std::optional<double> area_mm2;
  std::optional<double> leakage_watts;
  std::vector<SiliconBlock> blocks;  // The derived area is their sum. A stated area has none.
};

struct Silicon {
  // With `technology: none`, this is the default one, which only stands in for missing energies.
  Technology technology;
  bool is_node_known = true;
  std::optional<OperatingPoint> point;
  // The board draws this for each watt in the core, from the supply that the figures are stated
  // for.
  double regulator_factor = 1;

  // The loader fills these in as it reads the parts.
  std::map<std::string, YamlNode> keys;  // These are all the keys of each part, by its name.
  Frequency system_clock;
  std::vector<EngineSpec> undriven;  // The runtime leaves these out, but they still take room.

  // `price_parts` fills these in.
  std::vector<SiliconPart> parts;
  Names notices;

  // This is empty unless every part on the chip has an area, since a partial sum would mislead.
  [[nodiscard]] std::optional<double> area_mm2() const;
  [[nodiscard]] std::optional<double> leakage_watts() const;
  // This tells one technology or operating point from another. It is empty for a platform that has
  // the default technology and no point.
  [[nodiscard]] std::string fingerprint() const;
};

// Reads the technology and the operating point, and changes the clocks in `document` to the
// point's.
Silicon read_silicon(YamlNode& document, const std::optional<Supply>& supply,
                     const InputFiles& files);

// Gives each part its energy figures, and the platform its `silicon`. The figures follow the parts'
// present sizes, so call this again after a memory grows.
void price_parts(Platform& platform, Silicon silicon);

}  // namespace spillway::inline hw
