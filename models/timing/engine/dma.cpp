#include "models/timing/engine/dma.h"

namespace spillway::inline hw {

Job DmaSpec::job_for(const KernelCall& call) const {
  const std::vector<AccessPattern::Loop>& loops = call.operands.front().pattern.loops;
  int64_t descriptors = 1;
  for (int level = dimensions - 1; level < size_of(loops); ++level) {
    descriptors *= loops[level].count;
  }
  // Where either side wraps round a ring, a second descriptor takes over.
  for (const Operand& operand : call.operands) {
    for (const AccessPattern::Loop& loop : operand.pattern.loops) {
      descriptors += loop.period > 0 ? 1 : 0;
    }
  }
  return {.setup = setup_cycles + descriptor_cycles * (descriptors - 1),
          .streams = streams_of(call)};
}

DmaSpec read_dma(const Keys& keys) {
  keys.allow({"channels", "dimensions", "setup_cycles", "descriptor_cycles", "protocol",
              "registers", "interrupt"});
  DmaSpec dma{
      .channels = static_cast<int>(keys.count("channels", 64)),
      .dimensions = static_cast<int>(keys.count("dimensions", 12)),
      .setup_cycles = keys.optional_cycles("setup_cycles"),
      .descriptor_cycles = keys.optional_cycles("descriptor_cycles"),
      .is_axi = !keys.has("protocol") || keys.node().at("protocol").choice({"axi", "plain"}) == 0};
  if (keys.has("registers")) {
    constexpr Address block = 0x1000;
    constexpr Address cores_own = 0xE0000000;
    dma.registers = keys.node().at("registers").parsed(parse_size).count;
    if (*dma.registers % block != 0 || *dma.registers >= cores_own) {
      keys.node().at("registers").complain("must be a multiple of 0x1000 below 0xE0000000");
    }
  }
  if (keys.has("interrupt")) {
    constexpr int last_line = 239;
    dma.interrupt = static_cast<int>(keys.node().at("interrupt").integer(0, last_line));
  }
  return dma;
}

}  // namespace spillway::inline hw
