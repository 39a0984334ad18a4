#include "models/spec/loading/part_kinds.h"

#include <limits>

namespace spillway::inline hw {
namespace {

std::unique_ptr<MemoryTiming> read_flash(const Keys& keys) {
  const YamlNode& interface = keys.node().at("interface");
  const bool is_serial = interface.choice({"serial", "parallel"}) == 0;
  if (keys.has(is_serial ? "wait_states" : "data_lines")) {
    interface.complain(fmt::format("its part has the other interface; start from 'part: {}'",
                                   is_serial ? "w25q128jv" : "internal-flash"));
  }
  return is_serial ? read_serial_memory(keys) : read_parallel_flash(keys);
}

}  // namespace

std::span<const PartKind> memory_kinds() {
  static constexpr auto all = std::to_array<PartKind>({
      {"sram", "generic-sram", read_sram},
      {"psram", "aps6408l", read_serial_memory},
      {"flash", "w25q128jv", read_flash, false},
      {"mram", "generic-mram", read_mram},
      {"dram", "generic-dram", read_dram},
  });
  return all;
}

std::span<const PartKind> engine_kinds() {
  static constexpr auto all = std::to_array<PartKind>({
      {"mcu", "generic-mcu"},
      {"npu", "generic-npu"},
      {"dma", "generic-dma"},
      {"traffic", "generic-traffic"},
  });
  return all;
}

std::pair<YamlNode, PartKind> with_part(const YamlNode& node, std::span<const PartKind> kinds,
                                        const InputFiles& files) {
  YamlNode reference = node.find("part") != nullptr ? node.at("part") : node.at("kind");
  if (node.find("part") == nullptr) {
    reference.scalar = kinds[reference.choice(names_of(kinds))].default_part;
  }
  YamlNode whole = load_part(reference, files);
  const std::string parts_kind = to_lower(whole.at("kind").text());
  // Wait states and an access time say the same thing, so the platform's replace the part's.
  if (node.find("wait_states") != nullptr) {
    whole.erase("access_time");
  }
  whole.merge(node);
  whole.name = node.name;
  if (to_lower(whole.at("kind").text()) != parts_kind || index_named(kinds, parts_kind) < 0) {
    reference.complain(fmt::format("'{}' is a part of kind {}, which does not go here",
                                   reference.text(), parts_kind));
  }
  return {whole, kinds[index_named(kinds, parts_kind)]};
}

bool is_on_chip(const YamlNode& memory) {
  if (const YamlNode* stated = memory.find("on_chip")) {
    return stated->flag();
  }
  const YamlNode* interface = memory.find("interface");
  return to_lower(memory.at("kind").text()) == "sram" ||
         (interface != nullptr && to_lower(interface->text()) == "parallel");
}

std::optional<Speed> speed_of(const Keys& keys) {
  constexpr double unlimited = std::numeric_limits<double>::infinity();
  const YamlNode& node = keys.node();
  if (keys.has("bandwidth")) {
    return Speed{"bandwidth", "B/s", node.at("bandwidth").parsed(parse_bandwidth).bytes_per_second,
                 unlimited};
  }
  if (keys.has("clock")) {
    return Speed{
        "clock", "Hz", keys.clock().hertz,
        keys.has("max_clock") ? node.at("max_clock").parsed(parse_frequency).hertz : unlimited};
  }
  return std::nullopt;
}

}  // namespace spillway::inline hw
