#include "models/iss/program/loading.h"

#include <algorithm>
#include <array>

#include "support/error.h"
#include "support/text.h"

namespace spillway::iss {
namespace {

// These are the names of CMSIS, ST, NXP, Zephyr, the Pico SDK, picolibc, Rust, IAR and Keil.
constexpr auto vector_table_names = std::to_array<std::string_view>(
    {".isr_vector", ".vectors", ".vector_table", ".interrupts", ".intvec", "RESET", "__Vectors",
     "__VECTOR_TABLE", "g_pfnVectors", "__isr_vector", "_vector_table", "__vector_table",
     "__vectors", "__interrupt_vector", "vector_table", "vectors"});
constexpr auto stack_top_names =
    std::to_array<std::string_view>({"__StackTop", "_estack", "__stack_top", "__stack"});

const Region* region_holding(const std::vector<Region>& regions, uint32_t address) {
  const auto found = std::ranges::find_if(
      regions, [address](const Region& region) { return region.holds(address); });
  return found == regions.end() ? nullptr : &*found;
}

bool can_top_a_stack(const std::vector<Region>& regions, uint32_t address) {
  const Region* region = region_holding(regions, address - 1);
  return address % 4 == 0 && region != nullptr && region->is_writable;
}

void check_range(std::string_view what, uint32_t address, int64_t size,
                 const std::vector<Region>& regions) {
  const int64_t end = address + size;
  const Region* last = nullptr;
  for (int64_t at = address; at < end; at = last->base + last->size) {
    const Region* next =
        at <= UINT32_MAX ? region_holding(regions, static_cast<uint32_t>(at)) : nullptr;
    if (next == nullptr && last != nullptr) {
      reject("{} at {:#010x} runs {} B past the end of the memory '{}', which holds {}", what,
             address, with_commas(end - at), last->name, to_string(Bytes{last->size}));
    }
    if (next == nullptr) {
      Names memories;
      for (const Region& region : regions) {
        memories.push_back(fmt::format("{} at {:#010x} ({})", region.name, region.base,
                                       to_string(Bytes{region.size})));
      }
      reject("{} at {:#010x} is outside the platform's memories, which are {}", what, address,
             join(memories));
    }
    last = next;
  }
}

bool is_thumb_code(const Program& program, uint32_t pointer) {
  const uint32_t address = pointer - 1;
  const auto holds = [address](const Section& section) {
    return section.is_code && address - section.address < section.size;
  };
  return pointer % 2 == 1 &&
         (std::ranges::any_of(program.sections, holds) || program.word_at(address & ~3U));
}

// A table is known by its second word, which points to the reset handler.
std::optional<uint32_t> find_vector_table(const Program& program,
                                          const std::vector<Region>& regions) {
  const auto has_reset = [&](uint32_t table) {
    return table % 4 == 0 && program.word_at(table) &&
           is_thumb_code(program, program.word_at(table + 4).value_or(0));
  };
  for (const std::string_view name : vector_table_names) {
    const int section = index_named(program.sections, name);
    if (section >= 0 && has_reset(program.sections[section].address)) {
      return program.sections[section].address;
    }
    const Symbol* symbol = program.symbol_named(name);
    if (symbol != nullptr && has_reset(symbol->address)) {
      return symbol->address;
    }
  }
  for (const Segment& segment : program.segments) {
    const uint32_t table = segment.address;
    if (has_reset(table) && (can_top_a_stack(regions, *program.word_at(table)) ||
                             program.word_at(table + 4) == (program.entry | 1))) {
      return table;
    }
  }
  return std::nullopt;
}

uint32_t default_stack_top(const Program& program, const std::vector<Region>& regions) {
  for (const std::string_view name : stack_top_names) {
    const Symbol* symbol = program.symbol_named(name);
    if (symbol != nullptr && can_top_a_stack(regions, symbol->address)) {
      return symbol->address;
    }
  }
  const auto ram = std::ranges::find(regions, true, &Region::is_writable);
  if (ram == regions.end()) {
    reject("it has no vector table, and the platform has no RAM for a stack");
  }
  return static_cast<uint32_t>(ram->base + ram->size) & ~7U;
}

void write_image(const Program& program, Core& core) {
  // A loader clears these, and a program with no start-up code relies on that.
  uint32_t cleared = 0;
  for (const Section& section : program.sections) {
    if (section.is_writable && section.name.starts_with(".bss")) {
      const uint32_t end = section.address + section.size;
      for (cleared = std::max(cleared, section.address); cleared < end; ++cleared) {
        core.poke(cleared, 0);
      }
    }
  }
  for (const Segment& segment : program.segments) {
    uint32_t address = segment.address;
    for (const char byte : segment.bytes) {
      ensure(core.poke(address++, static_cast<uint8_t>(byte)), "a region cannot be loaded");
    }
  }
}

}  // namespace

void check_needs(const Program& program, const Features& features) {
  if (program.needs.armv8m && features.architecture != Architecture::v8m_main) {
    reject("it was built for ARMv8-M, but the core is ARMv7E-M; build it with -mcpu=cortex-m4");
  }
  if (program.needs.dsp && !features.dsp) {
    reject("it was built for the DSP extension, which the core lacks");
  }
  if (program.needs.fpu && features.fpu == Fpu::none) {
    reject("it was built for an FPU, which the core lacks; build it with -mfloat-abi=soft");
  }
}

void check_fits(const Program& program, const std::vector<Region>& regions) {
  for (const Section& section : program.sections) {
    check_range("its section " + section.name, section.address, section.size, regions);
  }
  for (const Segment& segment : program.segments) {
    check_range("its segment", segment.address, static_cast<int64_t>(segment.bytes.size()),
                regions);
  }
}

std::optional<uint32_t> load_and_reset(const Program& program, const std::vector<Region>& regions,
                                       Core& core) {
  check_needs(program, core.features());
  check_fits(program, regions);
  write_image(program, core);
  State& state = core.state();
  state.r[lr_index] = UINT32_MAX;
  const std::optional<uint32_t> table = find_vector_table(program, regions);
  if (table) {
    state.r[sp_index] = *program.word_at(*table) & ~3U;
    state.r[pc_index] = *program.word_at(*table + 4) & ~1U;
    return table;
  }
  if (!is_thumb_code(program, program.entry | 1)) {
    reject("it has no vector table, and its entry point {:#010x} is not in its code",
           program.entry);
  }
  state.r[sp_index] = default_stack_top(program, regions);
  state.r[pc_index] = program.entry & ~1U;
  // Such a program has no start-up code that would turn the FPU on.
  state.cpacr = core.features().fpu == Fpu::none ? 0 : 0x00f00000;
  return std::nullopt;
}

}  // namespace spillway::iss
