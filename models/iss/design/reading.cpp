#include "models/iss/design/reading.h"

#include <algorithm>

namespace spillway::iss {
namespace {

constexpr int64_t most_table_cycles = 1000;

struct TableCount {
  std::string_view key;
  int CycleTable::*member;
  int64_t least = 0;
};

constexpr auto table_counts = std::to_array<TableCount>({
    {"refill", &CycleTable::refill},
    {"refill_indirect", &CycleTable::refill_indirect},
    {"refill_loaded", &CycleTable::refill_loaded},
    {"refill_unaligned", &CycleTable::refill_unaligned},
    {"mispredict", &CycleTable::mispredict},
    {"pipelined_saving", &CycleTable::pipelined_saving},
    {"address_delay", &CycleTable::address_delay},
    {"unaligned", &CycleTable::unaligned},
    {"words_per_cycle", &CycleTable::words_per_cycle, 1},
    {"divide_bits_per_cycle", &CycleTable::divide_bits_per_cycle},
    {"divide_most", &CycleTable::divide_most, 1},
    {"exception_entry", &CycleTable::exception_entry},
    {"exception_return", &CycleTable::exception_return},
    {"tail_chain", &CycleTable::tail_chain},
});

void read_prices(const YamlNode& node, CycleTable& table) {
  const Names classes(instruction_class_names.begin(), instruction_class_names.end());
  const YamlNode* delays = node.find("result_delay");
  const YamlNode& cycles = node.at("cycles");
  cycles.allow_only(classes);
  if (delays != nullptr) {
    delays->allow_only(classes);
  }
  for (std::size_t index = 0; index < classes.size(); ++index) {
    const std::string& name = classes[index];
    Price& price = table.prices.at(index);
    // A list's words come on top, so it alone may cost nothing more.
    const int64_t least = name.ends_with("_multiple") ? 0 : 1;
    if (const YamlNode* given = cycles.find(name)) {
      price.cycles = static_cast<int>(given->integer(least, most_table_cycles));
    }
    if (const YamlNode* given = delays != nullptr ? delays->find(name) : nullptr) {
      price.result_delay = static_cast<int>(given->integer(0, most_table_cycles));
    }
  }
}

}  // namespace

CycleTable read_cycle_table(const YamlNode& node) {
  Names keys{"kind",         "part",     "pipeline",   "cycles",
             "result_delay", "folds_it", "dual_issue", "approximate"};
  for (const TableCount& count : table_counts) {
    keys.emplace_back(count.key);
  }
  node.allow_only(keys);

  CycleTable table;
  read_prices(node, table);
  for (const TableCount& count : table_counts) {
    if (const YamlNode* given = node.find(count.key)) {
      table.*count.member = static_cast<int>(given->integer(count.least, most_table_cycles));
    }
  }
  table.divide_most = std::max(table.divide_most, table[InstructionClass::divide].cycles);
  table.folds_it = node.find("folds_it") != nullptr && node.at("folds_it").flag();
  if (const YamlNode* given = node.find("dual_issue")) {
    table.dual_issue = static_cast<DualIssue>(given->choice({"none", "limited", "full"}));
  }
  return table;
}

}  // namespace spillway::iss
