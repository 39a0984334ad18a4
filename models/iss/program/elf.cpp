// Reads a `Program` from an ELF file, with libelf.
#include <algorithm>
#include <cstdlib>
#include <memory>
#include <tuple>

#include <cxxabi.h>
#include <gelf.h>

#include "models/iss/program/attributes.h"
#include "models/iss/program/program.h"
#include "support/error.h"
#include "support/text.h"

namespace spillway::iss {
namespace {

constexpr Bytes largest_elf{int64_t{512} << 20};
constexpr size_t most_elf_symbols = 1'000'000;
constexpr size_t longest_symbol_name = 256;
constexpr uint64_t address_space = uint64_t{1} << 32;

[[noreturn]] void reject_damaged(std::string_view what) {
  reject("it is damaged or cut short: its {} cannot be read", what);
}

std::string machine_name(int machine) {
  switch (machine) {
    case EM_386:
      return "x86";
    case EM_X86_64:
      return "x86-64";
    case EM_AARCH64:
      return "64-bit Arm (AArch64)";
    case EM_RISCV:
      return "RISC-V";
    case EM_XTENSA:
      return "Xtensa";
    case EM_MIPS:
      return "MIPS";
    case EM_AVR:
      return "AVR";
    default:
      return fmt::format("ELF machine {}", machine);
  }
}

void check_elf_header(const GElf_Ehdr& header) {
  if (header.e_machine != EM_ARM) {
    reject("it is a program for {}, and only Arm Cortex-M cores are simulated",
           machine_name(header.e_machine));
  }
  if (header.e_ident[EI_CLASS] != ELFCLASS32) {
    reject("it is a 64-bit file, and a Cortex-M has 32 bits");
  }
  if (header.e_ident[EI_DATA] != ELFDATA2LSB) {
    reject("it is big-endian, and only little-endian cores are simulated");
  }
  if (header.e_type == ET_REL) {
    reject("it is an object file; link it first");
  }
  if (header.e_type != ET_EXEC) {
    reject("it is not a bare-metal program that is linked at fixed addresses");
  }
}

// C++ names lose their parameters, which would fill a report's lines.
std::string readable_name(std::string_view raw) {
  std::string name{raw.substr(0, longest_symbol_name)};
  if (name.starts_with("_Z")) {
    const std::unique_ptr<char, decltype(&std::free)> plain{
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free};
    if (plain) {
      name = replace_all(plain.get(), "(anonymous namespace)::", "");
      name = replace_all(name, "operator()", "operator call");
      name.resize(std::min({name.find('('), name.size(), longest_symbol_name}));
    }
  }
  return printable(name);
}

class ElfReader {
 public:
  explicit ElfReader(std::string_view bytes) : image_{bytes} {
    if (!bytes.starts_with(ELFMAG)) {
      reject("it is not an ELF file; give the linker's output, not a .bin, .hex or .uf2 file");
    }
    elf_version(EV_CURRENT);
    elf_.reset(elf_memory(image_.data(), image_.size()));
    if (!elf_ || gelf_getehdr(elf_.get(), &header_) == nullptr) {
      reject_damaged("header");
    }
    check_elf_header(header_);
  }

  Program read() {
    program_.entry = static_cast<uint32_t>(header_.e_entry);
    read_sections();
    read_segments();
    std::ranges::stable_sort(program_.sections, {}, &Section::address);
    choose_functions();
    return std::move(program_);
  }

 private:
  // Of several symbols for one function, the one with the lowest rank names it.
  struct Candidate {
    size_t symbol = 0;
    int rank = 0;
    uint64_t section_end = 0;
  };

  [[nodiscard]] std::string_view bytes_at(uint64_t offset, uint64_t size,
                                          std::string_view what) const {
    if (offset + size > image_.size()) {
      reject_damaged(what);
    }
    return std::string_view{image_}.substr(offset, size);
  }

  std::string_view text_at(size_t table, size_t offset) {
    const char* text = elf_strptr(elf_.get(), table, offset);
    return text != nullptr ? text : "";
  }

  void read_sections() {
    size_t names = 0;
    const uint64_t table_size = uint64_t{header_.e_shnum} * sizeof(Elf32_Shdr);
    if (header_.e_shoff + table_size > image_.size() ||
        elf_getshdrstrndx(elf_.get(), &names) != 0) {
      reject_damaged("sections");
    }
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
      GElf_Shdr about;
      if (gelf_getshdr(section, &about) == nullptr) {
        reject_damaged("sections");
      }
      if (about.sh_type == SHT_ARM_ATTRIBUTES) {
        program_.needs =
            needs_from_attributes(bytes_at(about.sh_offset, about.sh_size, "attributes"));
      } else if (about.sh_type == SHT_SYMTAB && program_.symbols.empty()) {
        read_symbols(section, about);
      } else if ((about.sh_flags & SHF_ALLOC) != 0 && about.sh_size > 0) {
        add_section(about, text_at(names, about.sh_name));
      }
    }
  }

  void add_section(const GElf_Shdr& about, std::string_view name) {
    if (about.sh_type != SHT_NOBITS) {
      first_content_ = std::min(first_content_, about.sh_offset);
    }
    program_.sections.push_back({.name = readable_name(name),
                                 .address = static_cast<uint32_t>(about.sh_addr),
                                 .size = static_cast<uint32_t>(about.sh_size),
                                 .is_writable = (about.sh_flags & SHF_WRITE) != 0,
                                 .is_code = (about.sh_flags & SHF_EXECINSTR) != 0});
  }

  void read_symbols(Elf_Scn* section, const GElf_Shdr& about) {
    Elf_Data* data = elf_getdata(section, nullptr);
    if (data == nullptr) {
      reject_damaged("symbols");
    }
    const size_t count = data->d_size / sizeof(Elf32_Sym);
    if (count > most_elf_symbols) {
      reject("it has {} symbols, and may have {}", with_commas(static_cast<int64_t>(count)),
             with_commas(most_elf_symbols));
    }
    for (size_t index = 0; index < count; ++index) {
      GElf_Sym symbol;
      if (gelf_getsym(data, static_cast<int>(index), &symbol) == nullptr) {
        reject_damaged("symbols");
      }
      add_symbol(symbol, text_at(about.sh_link, symbol.st_name));
    }
  }

  void add_symbol(const GElf_Sym& symbol, std::string_view name) {
    const int type = GELF_ST_TYPE(symbol.st_info);
    // Names such as $t only mark where code and data begin.
    if (name.empty() || name[0] == '$' || symbol.st_shndx == SHN_UNDEF || type > STT_FUNC) {
      return;
    }
    const bool is_function = type == STT_FUNC;
    const Symbol::Kind other = type == STT_OBJECT ? Symbol::Kind::object : Symbol::Kind::label;
    const auto value = static_cast<uint32_t>(symbol.st_value);
    program_.symbols.push_back({.name = readable_name(name),
                                .address = is_function ? value & ~1U : value,
                                .size = static_cast<uint32_t>(symbol.st_size),
                                .kind = is_function ? Symbol::Kind::function : other});

    GElf_Shdr home{};
    gelf_getshdr(elf_getscn(elf_.get(), symbol.st_shndx), &home);
    const int binding = GELF_ST_BIND(symbol.st_info);
    // Assembly often gives a function only a global label.
    const bool is_code_label =
        type == STT_NOTYPE && binding != STB_LOCAL && (home.sh_flags & SHF_EXECINSTR) != 0;
    if (is_function || is_code_label) {
      const int rank = (is_function ? 0 : 8) + (symbol.st_size > 0 ? 0 : 4) +
                       (binding == STB_WEAK ? 2 : 0) + (name[0] == '_' ? 1 : 0);
      candidates_.push_back({program_.symbols.size() - 1, rank, home.sh_addr + home.sh_size});
    }
  }

  void read_segments() {
    size_t count = 0;
    if (elf_getphdrnum(elf_.get(), &count) != 0) {
      reject_damaged("segments");
    }
    uint64_t loaded = 0;
    for (size_t index = 0; index < count; ++index) {
      GElf_Phdr about;
      if (gelf_getphdr(elf_.get(), static_cast<int>(index), &about) == nullptr) {
        reject_damaged("segments");
      }
      if (about.p_type == PT_INTERP || about.p_type == PT_DYNAMIC) {
        reject("it is a dynamically linked program for an operating system, not a bare-metal one");
      }
      if (about.p_type != PT_LOAD) {
        continue;
      }
      // Segments that shared bytes could make a small file fill the host's memory.
      loaded += about.p_filesz;
      if (loaded > image_.size() || about.p_paddr + about.p_filesz > address_space) {
        reject_damaged("segments");
      }
      add_segment(about);
    }
    if (program_.segments.empty()) {
      reject("it has nothing to load");
    }
    std::ranges::stable_sort(program_.segments, {}, &Segment::address);
  }

  // A linker may put the file's own headers in front of the first section, outside any memory.
  void add_segment(const GElf_Phdr& about) {
    if (about.p_filesz == 0) {
      return;
    }
    std::string_view bytes = bytes_at(about.p_offset, about.p_filesz, "segments");
    uint64_t skipped = 0;
    if (first_content_ != UINT64_MAX && about.p_offset < first_content_) {
      skipped = std::min<uint64_t>(first_content_ - about.p_offset, bytes.size());
    }
    bytes.remove_prefix(skipped);
    if (!bytes.empty()) {
      program_.segments.push_back(
          {static_cast<uint32_t>(about.p_paddr + skipped), std::string{bytes}});
    }
  }

  // A function with no size runs up to the next one, or to the end of its section.
  void choose_functions() {
    std::ranges::stable_sort(candidates_, {}, [this](const Candidate& candidate) {
      return std::tuple{program_.symbols[candidate.symbol].address, candidate.rank};
    });
    std::vector<Symbol>& functions = program_.functions;
    uint64_t sized_end = 0;
    for (const Candidate& candidate : candidates_) {
      Symbol symbol = program_.symbols[candidate.symbol];
      const bool is_alias = !functions.empty() && functions.back().address == symbol.address;
      const bool is_inner = symbol.kind == Symbol::Kind::label && symbol.address < sized_end;
      if (is_alias || is_inner || (symbol.size == 0 && symbol.address >= candidate.section_end)) {
        continue;
      }
      if (!functions.empty()) {
        Symbol& last = functions.back();
        last.size = std::min(last.size, symbol.address - last.address);
      }
      sized_end = std::max(sized_end, uint64_t{symbol.address} + symbol.size);
      if (symbol.size == 0) {
        symbol.size = static_cast<uint32_t>(candidate.section_end - symbol.address);
      }
      functions.push_back(std::move(symbol));
    }
  }

  std::string image_;  // libelf wants bytes that it may change.
  std::unique_ptr<Elf, decltype(&elf_end)> elf_{nullptr, &elf_end};
  GElf_Ehdr header_{};
  uint64_t first_content_ = UINT64_MAX;  // The offset in the file of the first loaded section.
  std::vector<Candidate> candidates_;
  Program program_;
};

}  // namespace

Program parse_elf(std::string_view bytes) {
  return ElfReader{bytes}.read();
}

Program read_elf(const std::string& path, const InputFiles& files) {
  return at_place(path, [&] { return parse_elf(files.read_bytes(path, largest_elf)); });
}

}  // namespace spillway::iss
