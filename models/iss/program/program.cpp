#include "models/iss/program/program.h"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

namespace spillway::iss {

const Symbol* Program::symbol_named(std::string_view name) const {
  const auto found = std::ranges::find(symbols, name, &Symbol::name);
  return found == symbols.end() ? nullptr : &*found;
}

const Symbol* Program::function_at(uint32_t address) const {
  const auto after = std::ranges::upper_bound(functions, address, {}, &Symbol::address);
  if (after == functions.begin()) {
    return nullptr;
  }
  const Symbol& before = *std::prev(after);
  return address - before.address < before.size ? &before : nullptr;
}

std::string Program::describe(uint32_t address) const {
  const auto object = std::ranges::find_if(symbols, [address](const Symbol& symbol) {
    return symbol.kind == Symbol::Kind::object && address - symbol.address < symbol.size;
  });
  const Symbol* symbol = object != symbols.end() ? &*object : function_at(address);
  if (symbol == nullptr) {
    return fmt::format("{:#010x}", address);
  }
  if (symbol->address == address) {
    return fmt::format("{:#010x} ({})", address, symbol->name);
  }
  return fmt::format("{:#010x} ({}+{:#x})", address, symbol->name, address - symbol->address);
}

std::optional<uint32_t> Program::word_at(uint32_t address) const {
  for (const Segment& segment : segments) {
    const size_t offset = address - segment.address;
    if (address >= segment.address && offset + 4 <= segment.bytes.size()) {
      uint32_t word = 0;
      std::memcpy(&word, segment.bytes.data() + offset, 4);
      return word;
    }
  }
  return std::nullopt;
}

}  // namespace spillway::iss
