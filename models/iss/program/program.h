// A bare-metal program, as read from an ELF file: the bytes to load, and the names of addresses.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files/inputs.h"

namespace spillway::iss {

// Bytes that a programmer would write to the chip, at their physical address.
struct Segment {
  uint32_t address = 0;
  std::string bytes;
};

// A section that takes memory while the program runs, at the address where it is used.
struct Section {
  std::string name;
  uint32_t address = 0;
  uint32_t size = 0;
  bool is_writable = false;
  bool is_code = false;
};

struct Symbol {
  enum class Kind { function, object, label };

  std::string name;
  uint32_t address = 0;  // A function's has no Thumb bit.
  uint32_t size = 0;
  Kind kind = Kind::label;
};

// What the file's build attributes say that it needs of a core.
struct Needs {
  bool armv8m = false;
  bool dsp = false;
  bool fpu = false;
};

struct Program {
  uint32_t entry = 0;
  std::vector<Segment> segments;  // These and the sections are in order of address.
  std::vector<Section> sections;
  std::vector<Symbol> symbols;
  // The functions again, in order of address, with one name for each and no overlaps.
  std::vector<Symbol> functions;
  Needs needs;

  // Each of these returns null if there is none.
  [[nodiscard]] const Symbol* symbol_named(std::string_view name) const;
  [[nodiscard]] const Symbol* function_at(uint32_t address) const;

  // Returns "0x08000124 (main+0x1c)", or the number alone where no symbol covers it.
  [[nodiscard]] std::string describe(uint32_t address) const;
  // The word that is loaded at this address, if there is one.
  [[nodiscard]] std::optional<uint32_t> word_at(uint32_t address) const;
};

// These reject all but a linked program for a core that we simulate. The second names the file.
Program parse_elf(std::string_view bytes);
Program read_elf(const std::string& path, const InputFiles& files);

}  // namespace spillway::iss
