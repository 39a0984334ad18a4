// Writes values as C, and fills in the templates of the generated files.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "support/embedded.h"

namespace spillway::codegen {

// These are the files of templates/.
std::span<const EmbeddedFile> templates();

using Fields = std::map<std::string, std::string, std::less<>>;

// Returns a template with each @key@ replaced. The values are not searched for further keys.
std::string filled(std::string_view template_name, const Fields& fields);

// A string literal that is also safe inside a comment, whatever the text. A long text is cut.
std::string c_string(std::string_view text, std::size_t max_size = 200);

// A literal of the float that is nearest to a finite value.
std::string c_float(double value);

// The elements of an array's initialiser. The last word is padded with zeros.
std::string c_bytes(std::string_view bytes);
std::string c_words(std::string_view bytes);

std::string to_upper(std::string text);

}  // namespace spillway::codegen
