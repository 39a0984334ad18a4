// Flattens a result into one row of a table. A column is named by the dotted key that its value has
// in the result's JSON.
#pragma once

#include <set>

#include "sim/study/study.h"
#include "sim/sweep/space/preflight.h"
#include "support/formats/json.h"
#include "support/formats/yaml.h"

namespace spillway::sweep {

// Every table has these columns, in this order. The columns of the platform's parts follow.
const Names& usual_columns();

// Returns every column that a row can have, given the names of the parts and of the tasks.
Names result_columns(const Preflight& preflight);

// Rejects a name that is neither one of those nor one of the `others`.
void check_column(const std::string& name, const YamlNode& place, const Preflight& preflight,
                  const Names& others = {});

bool is_result_column(std::string_view key);
bool is_text_column(std::string_view column);

// What a column's numbers measure. The end of its name says so, for a derived column too.
enum class Measure { plain, bytes, seconds, joules, watts, area, share, rate };
Measure measure_of(std::string_view column);

// The commonest columns have a name for use in sentences, such as "latency". Any other keeps its
// own.
std::string title_of(const std::string& column);

// Returns true if a smaller value is better.
bool is_a_cost(std::string_view column);

Json row_of(const Json& result);

// `kind` is bad_input, crash or timeout.
Json error_row(const std::string& kind, const std::string& message);

// Calls `work`, and turns what it throws into an object whose `row` gives the reason.
Json with_errors_as_rows(const std::function<Json()>& work);

std::optional<double> number_in(const Json& row, const std::string& column);
std::optional<study::LatencyRange> range_in(const Json& row);

// Rounds to this many significant digits.
double with_digits(double value, int digits);

// Returns "121.6 ms" for a column of seconds, and "63.56 KiB" for one of bytes.
std::string readable(const std::string& column, double value);

}  // namespace spillway::sweep
