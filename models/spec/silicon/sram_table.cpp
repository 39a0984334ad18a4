#include "models/spec/silicon/sram_table.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "support/error.h"

namespace spillway::inline hw {
namespace {

using LogFigures = SramTable::LogFigures;
using LogShape = SramTable::LogShape;
using Organisation = std::pair<double, double>;   // The logarithms of a width and of its banks.
using SizeSeries = std::map<double, LogFigures>;  // By the logarithm of the size.

enum SramAxis : std::size_t { size_axis, width_axis, banks_axis };
enum SramColumn : std::size_t {
  area_column,
  leakage_column,
  read_column,
  write_column,
  time_column
};

// Beyond a table's ends, each figure follows these powers of the size, which are CACTI's near the
// ends of our own. A large SRAM is all cells and wires, and a small one is much periphery.
constexpr LogFigures powers_above{1, 1, 0.5, 0.5, 0.45};
constexpr LogFigures powers_below{0.75, 0.8, 0.4, 0.4, 0.2};
// This bounds the work that a hostile table can cause.
constexpr std::size_t max_grid_points = 1 << 18;

LogFigures moved_by(LogFigures figures, const LogFigures& step, double times) {
  for (std::size_t column = 0; column < figures.size(); ++column) {
    figures.at(column) += times * step.at(column);
  }
  return figures;
}

LogFigures extrapolated(const LogFigures& end, double distance) {
  return moved_by(end, distance > 0 ? powers_above : powers_below, distance);
}

LogFigures along_series(const SizeSeries& series, double size) {
  const auto above = series.lower_bound(size);
  if (above == series.begin() || above == series.end()) {
    const auto& [end, figures] = above == series.end() ? *series.rbegin() : *above;
    return extrapolated(figures, size - end);
  }
  const auto below = std::prev(above);
  return moved_by(below->second, moved_by(above->second, below->second, -1),
                  (size - below->first) / (above->first - below->first));
}

std::map<Organisation, SizeSeries> read_series(const std::vector<CsvRow>& rows) {
  constexpr LogFigures units{1, 1e-6, 1e-12, 1e-12, 1e-9};
  std::map<Organisation, SizeSeries> all;
  for (const CsvRow& row : rows) {
    std::vector<double> logs;
    for (std::size_t cell = 0; cell < sram_table_columns.size(); ++cell) {
      at_place(fmt::format("line {}: {}", row.line, sram_table_columns[cell]), [&] {
        const std::string& text = row.cells.at(cell);
        const double value = cell <= banks_axis
                                 ? static_cast<double>(parse_size_cell(text).count)
                                 : parse_number(with_decimal_point(text, row.separator, false)) *
                                       units.at(cell - LogShape{}.size());
        if (value == 0) {
          reject("must be more than zero");
        }
        logs.push_back(std::log(value));
      });
    }
    LogFigures figures{};
    std::copy(logs.begin() + LogShape{}.size(), logs.end(), figures.begin());
    if (!all[{logs[width_axis], logs[banks_axis]}].emplace(logs[size_axis], figures).second) {
      reject("line {}: an earlier row has the same size, width and banks", row.line);
    }
  }
  if (all.empty()) {
    reject("the table has no rows");
  }
  return all;
}

// The width matters more than the banks, so a step in it counts double.
const std::pair<const Organisation, SizeSeries>& nearest_series(
    const std::map<Organisation, SizeSeries>& all, double width, double banks) {
  return *std::ranges::min_element(all, {}, [width, banks](const auto& one) {
    return 2 * std::abs(one.first.first - width) + std::abs(one.first.second - banks);
  });
}

}  // namespace

SramTable::SramTable(const std::vector<CsvRow>& rows, const SramTable* reference) {
  const std::map<Organisation, SizeSeries> all = read_series(rows);
  if (reference != nullptr) {
    axes_ = reference->axes_;
  }
  for (const auto& [organisation, series] : all) {
    axes_[width_axis].push_back(organisation.first);
    axes_[banks_axis].push_back(organisation.second);
    for (const auto& [size, figures] : series) {
      axes_[size_axis].push_back(size);
    }
  }
  for (std::vector<double>& axis : axes_) {
    std::ranges::sort(axis);
    axis.erase(std::unique(axis.begin(), axis.end()), axis.end());
  }
  if (axes_[size_axis].size() * axes_[width_axis].size() * axes_[banks_axis].size() >
      max_grid_points) {
    reject("the table has too many different sizes, widths and numbers of banks");
  }
  for (const double size : axes_[size_axis]) {
    for (const double width : axes_[width_axis]) {
      for (const double banks : axes_[banks_axis]) {
        const auto& [near, series] = nearest_series(all, width, banks);
        LogFigures figures = along_series(series, size);
        if (reference != nullptr) {
          figures = moved_by(figures, reference->interpolated({size, width, banks}), 1);
          figures = moved_by(figures, reference->interpolated({size, near.first, near.second}), -1);
        }
        grid_.push_back(figures);
      }
    }
  }
  even_out();
}

// A memory compiler lays each SRAM out anew, so a wider one can come out a little smaller, which
// would reward a sweep for luck. Each figure therefore moves halfway between the most of any
// lesser SRAM and the least of any greater one. That changes nothing where the table never falls.
void SramTable::even_out() {
  const std::size_t banks = axes_[banks_axis].size();
  const std::array<std::size_t, 3> strides{axes_[width_axis].size() * banks, banks, 1};
  std::vector<LogFigures> most = grid_;
  std::vector<LogFigures> least = grid_;
  const std::size_t last = grid_.size() - 1;
  for (std::size_t column = 0; column < LogFigures{}.size(); ++column) {
    const std::size_t rising_axes = column <= leakage_column ? strides.size() : 1;
    for (std::size_t point = 0; point <= last; ++point) {
      for (std::size_t axis = 0; axis < rising_axes; ++axis) {
        if (const std::size_t stride = strides.at(axis);
            point / stride % axes_.at(axis).size() > 0) {
          double& high = most[point].at(column);
          high = std::max(high, most[point - stride].at(column));
          double& low = least[last - point].at(column);
          low = std::min(low, least[last - point + stride].at(column));
        }
      }
    }
    for (std::size_t point = 0; point <= last; ++point) {
      grid_[point].at(column) = (most[point].at(column) + least[point].at(column)) / 2;
    }
  }
}

// Only the size is extrapolated here. The width and the banks stop at the table's ends.
LogFigures SramTable::interpolated(const LogShape& shape) const {
  std::vector<std::pair<std::size_t, double>> corners{{0, 1.0}};  // Each is a point and a weight.
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const std::vector<double>& marks = axes_.at(axis);
    const double place = std::clamp(shape.at(axis), marks.front(), marks.back());
    const auto above =
        static_cast<std::size_t>(std::ranges::lower_bound(marks, place) - marks.begin());
    const double short_by =
        above > 0 ? (marks[above] - place) / (marks[above] - marks[above - 1]) : 0;
    for (const auto& [point, weight] : std::exchange(corners, {})) {
      corners.emplace_back(point * marks.size() + above, weight * (1 - short_by));
      if (short_by > 0) {
        corners.emplace_back(point * marks.size() + above - 1, weight * short_by);
      }
    }
  }
  LogFigures figures{};
  for (const auto& [point, weight] : corners) {
    figures = moved_by(figures, grid_[point], weight);
  }
  const std::vector<double>& sizes = axes_[size_axis];
  const double size = shape[size_axis];
  return extrapolated(figures, size - std::clamp(size, sizes.front(), sizes.back()));
}

SramFigures SramTable::at(const SramShape& shape) const {
  const double width = std::log(shape.width);
  const double banks = std::log(shape.banks);
  const LogFigures logs = interpolated({std::log(shape.bytes), width, banks});
  // An SRAM that is wider than any in the table, or has more banks, is several side by side. Each
  // further one adds its periphery, which is most of what the smallest one in the table consists
  // of.
  const LogFigures periphery = interpolated({axes_[size_axis].front(), width, banks});
  const double widest = axes_[width_axis].back();
  const double further =
      std::expm1(std::max(width - widest, 0.0) + std::max(banks - axes_[banks_axis].back(), 0.0));
  const auto with_periphery = [&](SramColumn column) {
    return std::exp(logs.at(column)) + further * std::exp(periphery.at(column));
  };
  // One that is narrower than any still opens as long a row, and saves only on its wires.
  const double narrowest = axes_[width_axis].front();
  const double bytes_moved = width < narrowest ? (width + narrowest) / 2 : std::min(width, widest);
  return {.area_mm2 = with_periphery(area_column),
          .leakage_watts = with_periphery(leakage_column),
          .read_joules = std::exp(logs[read_column] - bytes_moved),
          .write_joules = std::exp(logs[write_column] - bytes_moved),
          .access_seconds = std::exp(logs[time_column])};
}

}  // namespace spillway::inline hw
