#include "sim/report/table.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

namespace spillway::report {

std::string format_table(const std::vector<Names>& rows, std::string_view alignment) {
  std::vector<std::size_t> widths(alignment.size());
  for (const Names& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths.at(column) = std::max(widths.at(column), row[column].size());
    }
  }
  std::string text;
  for (const Names& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += alignment[column] == 'l' ? fmt::format("  {:<{}}", row[column], widths[column])
                                       : fmt::format("  {:>{}}", row[column], widths[column]);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string section(std::string_view title, const std::vector<Names>& rows,
                    std::string_view alignment) {
  return fmt::format("\n{}\n{}", title, format_table(rows, alignment));
}

std::string bullets(const std::string& title, const Names& items) {
  return items.empty() ? "" : fmt::format("\n{}\n  - {}\n", title, join(items, "\n  - "));
}

std::vector<int> costliest_rows(int count, int max_shown, const std::function<int64_t(int)>& cost) {
  std::vector<int> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  if (count > max_shown) {
    std::stable_sort(rows.begin(), rows.end(), [&cost](int a, int b) { return cost(a) > cost(b); });
    rows.resize(max_shown);
  }
  return rows;
}

std::string percent_text(double fraction) {
  const double value = 100 * fraction;
  return value > 0 && value < 0.5 ? "<1%" : fmt::format("{:.0f}%", value);
}

}  // namespace spillway::report
