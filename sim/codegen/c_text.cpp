#include "sim/codegen/c_text.h"

#include <cctype>

#include "support/error.h"

namespace spillway::codegen {
namespace {

// Weights take megabytes, so this avoids a formatting call for each element.
std::string hexadecimal_elements(std::string_view bytes, std::size_t width, std::size_t per_line) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  text.reserve(bytes.size() / width * (2 * width + 4));
  for (std::size_t first = 0; first < bytes.size(); first += width) {
    text += first % (width * per_line) == 0 ? "\n0x" : "0x";
    for (std::size_t at = first + width; at-- > first;) {
      const unsigned byte = at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0U;
      text += digits[byte >> 4];
      text += digits[byte & 15];
    }
    text += ',';
  }
  return text + "\n";
}

}  // namespace

std::string filled(std::string_view template_name, const Fields& fields) {
  const EmbeddedFile* file = find_embedded(templates(), std::string{template_name} + ".in");
  ensure(file != nullptr, "a template of firmware is missing");
  std::string text;
  std::string_view left = file->text;
  for (std::size_t at = left.find('@'); at != std::string_view::npos; at = left.find('@')) {
    text += left.substr(0, at);
    left.remove_prefix(at + 1);
    const auto field = fields.find(left.substr(0, left.find('@')));
    if (field == fields.end()) {
      text += '@';
    } else {
      text += field->second;
      left.remove_prefix(field->first.size() + 1);
    }
  }
  text += left;
  // A last line that is a field brings its own line end.
  while (text.ends_with("\n\n")) {
    text.pop_back();
  }
  return text;
}

std::string c_string(std::string_view text, std::size_t max_size) {
  std::string literal = "\"";
  for (const char letter : text.substr(0, max_size)) {
    // A star could start or end a comment, and question marks could form a trigraph.
    const bool is_plain =
        letter >= ' ' && letter <= '~' && !contains(std::string_view{"\"\\*?"}, letter);
    literal += is_plain ? std::string(1, letter)
                        : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
  }
  return literal + (text.size() > max_size ? "...\"" : "\"");
}

std::string c_float(double value) {
  const std::string digits = fmt::format("{}", static_cast<float>(value));
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0F" : "F");
}

std::string c_bytes(std::string_view bytes) {
  return hexadecimal_elements(bytes, 1, 20);
}

std::string c_words(std::string_view bytes) {
  return hexadecimal_elements(bytes, 4, 9);
}

std::string to_upper(std::string text) {
  for (char& letter : text) {
    letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  return text;
}

}  // namespace spillway::codegen
