#include "sim/cross/startup.h"

#include <cctype>
#include <set>

#include "sim/codegen/c_text.h"
#include "sim/codegen/runtime_files.h"
#include "sim/cross/core.h"
#include "sim/engine/firmware/run_on_chip.h"
#include "sim/engine/issue/code_fetches.h"

namespace spillway::cross {
namespace {

using codegen::Fields;
using codegen::File;

constexpr std::string_view startup_signature = "/* Written by spillway exec";
constexpr Address address_space = Address{1} << 32;

// The memories' names, as C and the linker can take them.
Names identifiers_of(const Platform& whole) {
  Names names;
  for (const MemorySpec& memory : whole.memories) {
    std::string name = to_lower(memory.name);
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    names.push_back(contains(names, name) ? fmt::format("{}_{}", name, names.size()) : name);
  }
  return names;
}

std::string region_line(const std::string& name, Address begin, Address end) {
  return fmt::format("  {} : ORIGIN = {:#010x}, LENGTH = {:#x}\n", name, begin,
                     std::min(end, address_space) - begin);
}

std::string chip_header(const Platform& platform, const std::optional<sim::DmaWindow>& dma) {
  const Platform whole = sim::with_code_parts(platform);
  const Names names = identifiers_of(whole);
  Fields fields{
      {"clock", fmt::format("{:.0f}", platform.engines[first_core(platform)].clock.hertz)},
      {"memories", ""},
      {"dma", ""}};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const MemorySpec& memory = whole.memories[i];
    const std::string macro = "#define CHIP_" + codegen::to_upper(names[i]);
    fields["memories"] +=
        fmt::format("{0}_BASE {1:#010x}U\n{0}_BYTES {2}U\n", macro, memory.base, memory.size.count);
    if (memory.uncached_base) {
      fields["memories"] +=
          fmt::format("{}_UNCACHED_BASE {:#010x}U\n", macro, *memory.uncached_base);
    }
  }
  if (dma) {
    fields["dma"] = fmt::format(
        "\n#define SPW_DMA_BASE {0:#010x}U\n#define SPW_DMA_INTERRUPT {1}\n"
        "#define SPW_DMA_HANDLER IRQ{1}_Handler\n#include \"spw_dma.h\"\n",
        dma->base, dma->interrupt);
  }
  return codegen::filled("chip.h", fields);
}

std::string startup_code(const Platform& platform) {
  int lines = 32;  // This was chosen by hand, as enough for programs that pend their own.
  for (const sim::DmaWindow& window : sim::dma_windows(platform)) {
    lines = std::max(lines, window.interrupt + 1);
  }
  Fields fields{{"lines", std::to_string(lines)}};
  for (int line = 0; line < lines; ++line) {
    fields["handlers"] += fmt::format("HANDLER(IRQ{}_Handler);\n", line);
    fields["vectors"] += fmt::format("{}IRQ{}_Handler,", line % 6 == 0 ? "\n     " : " ", line);
  }
  return codegen::filled("startup.c", fields);
}

std::vector<File> files_with(const Platform& platform, const Fields& script,
                             const std::optional<sim::DmaWindow>& dma, std::string_view defines) {
  const std::string first_line = fmt::format("{}, which may replace it. */\n", startup_signature);
  std::vector<File> files{
      File{std::string{linker_script_name}, first_line + codegen::filled("link.ld", script)},
      File{std::string{startup_code_name},
           first_line + std::string{defines} + startup_code(platform)},
      File{"chip.h", first_line + chip_header(platform, dma)}};
  const auto text_of = [](const std::string& name) {
    return std::string{find_embedded(codegen::runtime_sources(), name)->text};
  };
  std::set<std::string> headers;
  codegen::add_included(files.back().text, text_of, headers);
  for (const std::string& name : headers) {
    files.push_back({name, text_of(name)});
  }
  return files;
}

}  // namespace

int data_memory(const Platform& platform) {
  const int fast = platform.pool(PoolKind::fast).memory;
  const auto is_sram = [](const MemorySpec& memory) {
    return memory.kind == "sram" && memory.is_writable;
  };
  const auto first = std::ranges::find_if(platform.memories, is_sram);
  return is_sram(platform.memories[fast]) || first == platform.memories.end()
             ? fast
             : static_cast<int>(first - platform.memories.begin());
}

std::vector<File> startup_files(const Platform& platform) {
  const Platform whole = sim::with_code_parts(platform);
  const Names names = identifiers_of(whole);
  const auto region = [&names](std::size_t memory) {
    return "IN_" + codegen::to_upper(names[memory]);
  };
  Fields script{{"code", region(sim::code_memory(platform))},
                {"data", region(data_memory(platform))},
                {"heap", "((__StackTop - end) / 16 * 8)"},
                {"sections", ""},
                {"symbols", ""}};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const MemorySpec& memory = whole.memories[i];
    if (memory.base >= address_space) {
      continue;
    }
    script["regions"] += region_line(region(i), memory.base, memory.end());
    script["sections"] +=
        fmt::format("  .in_{0} : {{ *(.{0} .{0}.*) }} > {1} AT> {1}\n", names[i], region(i));
    if (memory.is_writable) {
      script["sections"] += fmt::format(
          "  .in_{0}_noinit (NOLOAD) : {{ *(.{0}_noinit) }} > {1} AT> {1}\n", names[i], region(i));
    }
  }
  const std::vector<sim::DmaWindow> windows = sim::dma_windows(platform);
  return files_with(platform, script,
                    windows.empty() ? std::nullopt : std::optional{windows.front()}, "");
}

std::vector<File> bare_startup_files(const Platform& platform, const Area& code, const Area& data,
                                     std::optional<int> dma, const std::string& symbols) {
  const Fields script{{"regions", region_line("CODE", code.begin, code.end) +
                                      region_line("RAM", data.begin, data.end)},
                      {"code", "CODE"},
                      {"data", "RAM"},
                      {"heap", "0"},
                      {"sections", ""},
                      {"symbols", symbols}};
  std::optional<sim::DmaWindow> chosen;
  for (const sim::DmaWindow& window : sim::dma_windows(platform)) {
    chosen = window.engine == dma ? window : chosen;
  }
  return files_with(platform, script, chosen, "#define WITHOUT_LIBRARY\n");
}

bool is_startup_file(const File& file) {
  // The runtime's headers are copied unchanged, so they are known by their guards.
  const std::string guard = "#ifndef " + codegen::to_upper(replace_all(file.path, ".", "_"));
  return file.text.starts_with(startup_signature) ||
         (file.path.starts_with("spw_") && file.text.find(guard) != std::string::npos);
}

}  // namespace spillway::cross
