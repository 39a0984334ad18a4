// The table of the kinds of memory and engine, and the reading of the keys that they share.
#pragma once

#include "models/spec/platform.h"
#include "models/timing/keys.h"

namespace spillway::inline hw {

struct PartKind {
  std::string_view name;
  std::string_view default_part;
  // The remaining members apply only to memories.
  std::unique_ptr<MemoryTiming> (*read)(const Keys&) = nullptr;
  bool is_writable = true;
};

std::span<const PartKind> memory_kinds();
std::span<const PartKind> engine_kinds();

// Returns the node's keys merged over those of its `part`, or of its kind's default part, together
// with its kind.
std::pair<YamlNode, PartKind> with_part(const YamlNode& node, std::span<const PartKind> kinds,
                                        const InputFiles& files);

// SRAM, MRAM and parallel flash are on the chip, unless their `on_chip` says otherwise.
bool is_on_chip(const YamlNode& memory);

std::optional<Speed> speed_of(const Keys& keys);

}  // namespace spillway::inline hw
