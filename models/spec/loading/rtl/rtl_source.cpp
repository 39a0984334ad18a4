#include "models/spec/loading/rtl/rtl_source.h"

#include <filesystem>
#include <limits>

#include "support/files/files.h"

namespace spillway::inline hw {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

bool is_made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

void check_verilog_name(const YamlNode& node, const std::string& name, std::string_view what) {
  if (!is_made_of(to_lower(name), "abcdefghijklmnopqrstuvwxyz0123456789_") ||
      contains(decimal_digits, name.front())) {
    node.complain(fmt::format("expected a {}'s name, of letters, digits and underscores", what));
  }
}

// The `verilator` script hands its arguments to a shell, and quotes all but line ends properly.
const std::string& one_line_of(const YamlNode& node) {
  const std::string& text = node.text();
  if (std::any_of(text.begin(), text.end(), [](unsigned char letter) { return letter < ' '; })) {
    node.complain("expected one line of text, with no control characters");
  }
  return text;
}

// An example is 8'hff.
bool is_based_number(std::string_view text) {
  const std::size_t tick = text.find('\'');
  if (tick == std::string_view::npos || text.find_first_not_of(decimal_digits) != tick) {
    return false;
  }
  text.remove_prefix(tick + (text.substr(tick).starts_with("'s") ? 2 : 1));
  return is_made_of(text.substr(0, 1), "bodh") && is_made_of(text.substr(1), "0123456789abcdef_");
}

// What is not a number becomes a string, so that it can never be taken for Verilog code.
std::string parameter_text(const YamlNode& node) {
  std::string text = one_line_of(node);
  const std::string lower = to_lower(text);
  const std::string size = lower.substr(lower.starts_with('-') ? 1 : 0);
  if (lower == "true" || lower == "false") {
    return lower == "true" ? "1" : "0";
  }
  if (is_made_of(size, decimal_digits) || lower.starts_with("0x")) {
    return verilog_number(node.parsed(parse_integer));
  }
  const bool is_real = is_made_of(size, "0123456789.e+-") && contains(decimal_digits, size[0]) &&
                       std::count(size.begin(), size.end(), '.') == 1;
  if (is_real || is_based_number(lower)) {
    return text;
  }
  if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"')) {
    text = text.substr(1, text.size() - 2);
  }
  if (text.find_first_of("\"\\") != std::string::npos) {
    node.complain("Verilator cannot take a string with a quote or a backslash in it");
  }
  return '"' + text + '"';
}

// A define that is false is left out, since `ifdef would otherwise take it for true.
void read_defines(const YamlNode& defines, RtlSource& source) {
  if (!defines.is_map()) {
    for (const YamlNode& item : defines.items()) {
      const std::string& text = one_line_of(item);
      const std::string name = text.substr(0, text.find('='));
      check_verilog_name(item, name, "define");
      source.defines[name] = text.substr(std::min(name.size() + 1, text.size()));
    }
    return;
  }
  for (const YamlNode& entry : defines.entries()) {
    check_verilog_name(entry, entry.name, "define");
    if (!entry.is_null() && to_lower(one_line_of(entry)) != "false") {
      source.defines[entry.name] = to_lower(entry.text()) == "true" ? "1" : entry.text();
    }
  }
}

// Verilator may read any source file in the folder, for a module or by an include.
void guard_sources_in(const std::filesystem::path& folder, const InputFiles& files) {
  std::error_code ignored;
  for (const auto& file :
       std::filesystem::directory_iterator{files.located(folder / "."), ignored}) {
    if (contains(Names{".sv", ".svh", ".v", ".vh", ".inc"}, extension_of(file.path()))) {
      files.protect(folder / file.path().filename());
    }
  }
}

void read_paths(const YamlNode& rtl, RtlSource& source) {
  const YamlNode& listed = rtl.at("files");
  for (const YamlNode& file : listed.items()) {
    source.files.push_back(beside(listed.file(), one_line_of(file)));
    source.read_through.protect(source.files.back());
    guard_sources_in(std::filesystem::path{source.files.back()}.parent_path(), source.read_through);
  }
  if (source.files.empty()) {
    listed.complain("expected at least one file");
  }
  if (const YamlNode* folders = rtl.find("include_paths")) {
    for (const YamlNode& folder : folders->items()) {
      source.include_paths.push_back(beside(folders->file(), one_line_of(folder)));
      guard_sources_in(source.include_paths.back(), source.read_through);
    }
  }
}

}  // namespace

// Verilator cuts a plain number to 32 bits, and takes one with a leading zero for octal.
std::string verilog_number(int64_t value) {
  using Limits = std::numeric_limits<std::int32_t>;
  return value >= Limits::min() && value <= Limits::max()
             ? std::to_string(value)
             : fmt::format("64'sh{:x}", static_cast<std::uint64_t>(value));
}

RtlSource read_rtl_source(const YamlNode& part, const InputFiles& files) {
  const YamlNode* rtl = part.find("rtl");
  if (rtl == nullptr) {
    return {};
  }
  const std::string kind = to_lower(part.at("kind").text());
  if (!contains(Names{"dma", "npu", "psram"}, kind)) {
    rtl->complain("only a part of kind dma, npu or psram can run as RTL");
  }
  rtl->allow_only({"module", "files", "include_paths", "parameters", "defines", "ports",
                   "registers", "limits", "access_cycles", "sequence"});
  for (const std::string_view key : {"ports", "registers", "limits", "access_cycles", "sequence"}) {
    if (rtl->find(key) != nullptr && (kind != "dma" || rtl->find("sequence") == nullptr)) {
      rtl->at(key).complain("is only for a DMA engine whose register writes are in 'sequence'");
    }
  }
  RtlSource source;
  source.module = rtl->at("module").text();
  source.written = *rtl;
  source.read_through = files;
  check_verilog_name(rtl->at("module"), source.module, "module");
  read_paths(*rtl, source);
  for (const YamlNode& entry : rtl->section("parameters")) {
    check_verilog_name(entry, entry.name, "parameter");
    // A formula is worked out when the block is built.
    if (entry.is_map()) {
      entry.allow_only({"formula"});
    } else {
      source.parameters[entry.name] = parameter_text(entry);
    }
  }
  if (const YamlNode* defines = rtl->find("defines")) {
    read_defines(*defines, source);
  }
  return source;
}

}  // namespace spillway::inline hw
