// Builds an HTML report that needs no network. A page holds its data as JSON, and a script that
// draws the data, so a user's text never becomes markup.
#pragma once

#include <span>

#include "support/embedded.h"
#include "support/formats/json.h"

namespace spillway::report {

// A page is these three in turn. `script` names the one of the `page_parts` that draws it.
std::string page_start(const std::string& title);
std::string page_data(const Json& value);
std::string page_end(std::string_view script);
std::string page_end(const Names& scripts);

// Escapes text for use in HTML or XML.
std::string as_markup(std::string_view text);

// The scripts and the style sheet that are built into the program.
std::span<const EmbeddedFile> page_parts();

}  // namespace spillway::report
