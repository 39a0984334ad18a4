// Plain-text tables, which the reports of all commands are made of.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/text.h"

namespace spillway::report {

// Each column is as wide as its widest cell. `alignment` has an 'l' or an 'r' for each column.
std::string format_table(const std::vector<Names>& rows, std::string_view alignment);

// A table under a title, after an empty line.
std::string section(std::string_view title, const std::vector<Names>& rows,
                    std::string_view alignment = "ll");

// A list under a title, after an empty line. It is empty if there are no items.
std::string bullets(const std::string& title, const Names& items);

// Chooses the rows of a long table. If there are at most `max_shown`, it returns all of their
// indices in order. Otherwise it returns those of the costliest, the costliest first.
std::vector<int> costliest_rows(int count, int max_shown, const std::function<int64_t(int)>& cost);

// Writes 0.25 as 25%, and a fraction that would round to nothing as <1%.
std::string percent_text(double fraction);

}  // namespace spillway::report
