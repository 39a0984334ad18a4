// Turns a part of a platform into a design for Verilator, which is a module and its parameters, and
// builds that into a shared library.
#pragma once

#include <map>
#include <memory>
#include <span>

#include "models/spec/platform.h"

namespace spillway::rtl {

// blocks.h defines it. Code that only passes it on is spared the SystemC headers.
class RtlBlocks;
struct RegisterInterface;

// The kinds are in the order of block_names.
enum class BlockKind { dma, psram, npu };

inline const Names block_names{"dma", "psram", "npu"};

struct Design {
  BlockKind kind = BlockKind::dma;
  std::string name;  // The name of the part that the design stands for.
  RtlSource own;     // The user's module, if there is one.
  // The platform sets these. A user's further parameters are in `own`.
  std::map<std::string, int64_t> parameters;
  bool is_weight_stationary = false;
  // It is set for a DMA engine that has its own ports, and is programmed through registers.
  std::shared_ptr<const RegisterInterface> registers;
  bool has_waves = false;
  bool has_coverage = false;
  // A testbench seeds a fault by replacing this text in the built-in sources.
  std::optional<std::pair<std::string, std::string>> mutation;

  [[nodiscard]] std::string module() const;
};

// Both reject a part that the block's ports cannot describe.
Design design_for(const EngineSpec& engine);
Design design_for(const MemorySpec& memory);

// Returns the path of the design's library, which is built now unless the cache has it.
std::string verilate(const Design& design);

std::span<const EmbeddedFile> rtl_sources();

}  // namespace spillway::rtl
