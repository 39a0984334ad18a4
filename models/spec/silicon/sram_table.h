// The area, leakage, energy and access time of an SRAM of any size, width and number of banks, from
// a table of some. Area and leakage never fall as any of the three grows, and energy and time never
// fall as the size grows.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "support/formats/csv.h"

namespace spillway::inline hw {

struct SramShape {
  double bytes = 0;
  double width = 0;  // One access moves this many bytes.
  double banks = 1;
};

struct SramFigures {
  double area_mm2 = 0;
  double leakage_watts = 0;
  double read_joules = 0;  // These two are for each byte.
  double write_joules = 0;
  double access_seconds = 0;
};

// The columns of a table, in the order in which `SramTable` expects each row's cells.
inline const Names sram_table_columns{"size",       "width",   "banks",    "area_mm2",
                                      "leakage_uw", "read_pj", "write_pj", "access_ns"};

class SramTable {
 public:
  // A width and number of banks that has no rows takes the figures of the nearest that has, times
  // the ratio between the two in `reference`. Without a reference, every pair must have rows.
  SramTable(const std::vector<CsvRow>& rows, const SramTable* reference);

  [[nodiscard]] SramFigures at(const SramShape& shape) const;

  // These are the logarithms of a row's five figures, and of its size, width and banks. Each figure
  // is nearly a power of the size, so that straight lines join the rows.
  using LogFigures = std::array<double, 5>;
  using LogShape = std::array<double, 3>;

 private:
  [[nodiscard]] LogFigures interpolated(const LogShape& shape) const;
  void even_out();

  std::array<std::vector<double>, 3> axes_;
  std::vector<LogFigures> grid_;  // The size varies slowest, and the banks fastest.
};

}  // namespace spillway::inline hw
