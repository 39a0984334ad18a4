#include "workloads/readers/scalesim/topology_columns.h"

#include <cmath>

namespace spillway::readers {
namespace {

constexpr int product_columns = 3;
constexpr int convolution_columns = 7;

bool is_number(const std::string& cell) {
  return !cell.empty() && std::isdigit(static_cast<unsigned char>(cell.front())) != 0 &&
         cell.find_first_not_of("0123456789.,eE+") == std::string::npos;
}

// A spreadsheet may write 32 as 32.0 or 3.2E+01. But 1.000 may mean a thousand, so it is refused.
int64_t extent_in(const std::string& cell, char separator) {
  constexpr double largest = 0x1p40;
  const double value = parse_number(with_decimal_point(cell, separator, true));
  if (value < 1 || value > largest || value != std::floor(value) || cell.ends_with(",000")) {
    reject("'{}' cannot be an extent or a stride", cell);
  }
  return static_cast<int64_t>(value);
}

// Returns the column in which SCALE-Sim's files have this title, or zero if they do not use it.
int place_of_title(const std::string& title) {
  static const std::map<std::string, int> places{{"m", 1},
                                                 {"n", 2},
                                                 {"k", 3},
                                                 {"ifmap height", 1},
                                                 {"ifmap width", 2},
                                                 {"filter height", 3},
                                                 {"filter width", 4},
                                                 {"channels", 5},
                                                 {"channel", 5},
                                                 {"num filter", 6},
                                                 {"num filters", 6},
                                                 {"strides", 7},
                                                 {"stride", 7}};
  const auto known = places.find(to_lower(title));
  return known == places.end() ? 0 : known->second;
}

bool mentions(const std::string& title, std::string_view word) {
  return to_lower(title).find(word) != std::string::npos;
}

class TopologyColumns {
 public:
  explicit TopologyColumns(GraphBuilder& builder) : builder_{builder} {}

  // As in SCALE-Sim, a column's position decides its meaning, so a known title in another position
  // is a mistake. The exception is a title that also appears in its right position, as "IFMAP
  // Width" does in many of SCALE-Sim's own files.
  void read_titles(const CsvRow& row) {
    titles_ = row.cells;
    for (int place = 0; place < size_of(titles_); ++place) {
      const int proper = place_of_title(titles_[place]);
      if (proper != 0 && proper != place && place_of_title(title(proper)) != proper) {
        reject("a topology's columns have fixed places, and '{}' must be column {}", titles_[place],
               proper + 1);
      }
    }
  }

  TopologyLayer layer_in(const CsvRow& row) {
    TopologyLayer layer{row.line,
                        row.cells.front().empty() ? "layer" : printable(row.cells.front())};
    const int end = end_of_values(row.cells);
    const int fixed = is_for_products(end - 1) ? product_columns : convolution_columns;
    for (int place = 1; place < end; ++place) {
      const std::string& cell = row.cells[place];
      const bool is_second_stride = place == convolution_columns + 1 && place > fixed &&
                                    (title(place).empty() || mentions(title(place), "stride"));
      if (place > product_columns && contains(cell, ':')) {
        if (cell != "1:1") {
          builder_.notice(
              "the file's sparsity ratios are not used; --sparsity states one for all layers");
        }
      } else if (place <= fixed || is_second_stride) {
        layer.numbers.push_back(extent_in(cell, row.separator));
        check_title(place, fixed);
      } else if (mentions(title(place), "batch")) {
        layer.batch = extent_in(cell, row.separator);
      } else if (title(place).empty()) {
        reject_count(end - 1);
      } else {
        reject("column {}, '{}', is not one that spillway can use; remove it", place + 1,
               title(place));
      }
    }
    if (size_of(layer.numbers) < fixed) {
      reject_count(size_of(layer.numbers));
    }
    return layer;
  }

 private:
  [[nodiscard]] std::string title(int place) const {
    return place < size_of(titles_) ? titles_[place] : "";
  }

  [[nodiscard]] bool is_for_products(int cells) const {
    return cells < convolution_columns &&
           (cells == product_columns || place_of_title(title(4)) == 0);
  }

  [[noreturn]] static void reject_count(int numbers) {
    reject(
        "expected a name and then M, N and K; or a name and then the input's height and width, the "
        "filter's, the channels, the filters and the stride. This row has {}",
        counted(numbers, "number"));
  }

  void check_title(int place, int fixed) {
    static const Names meanings{"the input's height", "the input's width",  "the filter's height",
                                "the filter's width", "the channels",       "the filters",
                                "the stride",         "the columns' stride"};
    const std::string meaning =
        fixed == product_columns ? std::string(1, "MNK"[place - 1]) : meanings[place - 1];
    if (mentions(title(place), "batch")) {
      reject("column {}, '{}', is in the place of {}; a batch goes after the other numbers",
             place + 1, title(place), meaning);
    }
    if (!title(place).empty() && place_of_title(title(place)) != place) {
      builder_.notice(fmt::format("column {}, '{}', is read by its place, as {}", place + 1,
                                  title(place), meaning));
    }
  }

  // Returns where the row's values end. Remarks may follow a '#' or an empty cell. A number among
  // the remarks may mean that the row's cells have shifted, which is an error.
  int end_of_values(const Names& cells) {
    int end = 1;
    while (end < size_of(cells) && !cells[end].empty() && !cells[end].starts_with('#')) {
      ++end;
    }
    for (int place = end; place < size_of(cells) && !cells[place].starts_with('#'); ++place) {
      if (is_number(cells[place]) && (!title(end).empty() || title(place).empty())) {
        reject("column {} is empty", end + 1);
      }
      if (!cells[place].empty()) {
        builder_.notice(fmt::format("column {}{} is taken for remarks, and not used", place + 1,
                                    title(place).empty() ? "" : ", '" + title(place) + "',"));
      }
    }
    return end;
  }

  GraphBuilder& builder_;
  Names titles_;
};

}  // namespace

std::vector<TopologyLayer> topology_layers(const std::vector<CsvRow>& rows, GraphBuilder& builder) {
  TopologyColumns columns{builder};
  std::vector<TopologyLayer> layers;
  for (const CsvRow& row : rows) {
    at_place(fmt::format("line {}", row.line), [&] {
      const std::span rest = std::span{row.cells}.subspan(1);
      if (std::ranges::all_of(rest, &std::string::empty)) {
        builder.notice(fmt::format("line {} is taken for a heading, and left out", row.line));
      } else if (layers.empty() && std::ranges::none_of(rest, is_number)) {
        columns.read_titles(row);
      } else if (contains(Names{"total", "totals", "total:"}, to_lower(row.cells.front()))) {
        builder.notice(fmt::format("line {} is taken for a total, and left out", row.line));
      } else {
        layers.push_back(columns.layer_in(row));
      }
    });
  }
  return layers;
}

}  // namespace spillway::readers
