#include "models/timing/engine/core/design.h"

#include "models/timing/keys.h"

namespace spillway::inline hw {
namespace {

constexpr int64_t most_table_cycles = 1000;

struct TableCount {
  std::string_view key;
  int iss::CycleTable::*member;
  int64_t least = 0;
};

constexpr auto table_counts = std::to_array<TableCount>({
    {"refill", &iss::CycleTable::refill},
    {"refill_indirect", &iss::CycleTable::refill_indirect},
    {"refill_loaded", &iss::CycleTable::refill_loaded},
    {"refill_unaligned", &iss::CycleTable::refill_unaligned},
    {"mispredict", &iss::CycleTable::mispredict},
    {"pipelined_saving", &iss::CycleTable::pipelined_saving},
    {"address_delay", &iss::CycleTable::address_delay},
    {"unaligned", &iss::CycleTable::unaligned},
    {"words_per_cycle", &iss::CycleTable::words_per_cycle, 1},
    {"divide_bits_per_cycle", &iss::CycleTable::divide_bits_per_cycle},
    {"divide_most", &iss::CycleTable::divide_most, 1},
    {"exception_entry", &iss::CycleTable::exception_entry},
    {"exception_return", &iss::CycleTable::exception_return},
    {"tail_chain", &iss::CycleTable::tail_chain},
});

// A map may start from a `part`, and change some of its figures.
YamlNode table_at(const YamlNode& reference, const InputFiles& files) {
  const YamlNode* name = reference.is_map() ? reference.find("part") : &reference;
  YamlNode table = name != nullptr ? load_part(*name, files) : reference;
  if (name != nullptr && to_lower(table.at("kind").text()) != "cycle_table") {
    name->complain(fmt::format("'{}' is a part of kind {}, not a cycle_table", name->text(),
                               table.at("kind").text()));
  }
  if (reference.is_map()) {
    table.merge(reference);
  }
  Names keys{"kind",         "part",     "pipeline",   "cycles",
             "result_delay", "folds_it", "dual_issue", "approximate"};
  for (const TableCount& count : table_counts) {
    keys.emplace_back(count.key);
  }
  table.allow_only(keys);
  return table;
}

void read_prices(const YamlNode& node, iss::CycleTable& table) {
  const Names classes(iss::instruction_class_names.begin(), iss::instruction_class_names.end());
  const YamlNode* delays = node.find("result_delay");
  const YamlNode& cycles = node.at("cycles");
  cycles.allow_only(classes);
  if (delays != nullptr) {
    delays->allow_only(classes);
  }
  for (std::size_t index = 0; index < classes.size(); ++index) {
    const std::string& name = classes[index];
    iss::Price& price = table.prices.at(index);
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

iss::CycleTable read_table(const YamlNode& node) {
  iss::CycleTable table;
  read_prices(node, table);
  for (const TableCount& count : table_counts) {
    if (const YamlNode* given = node.find(count.key)) {
      table.*count.member = static_cast<int>(given->integer(count.least, most_table_cycles));
    }
  }
  table.divide_most = std::max(table.divide_most, table[iss::InstructionClass::divide].cycles);
  table.folds_it = Keys{node, {}, {}}.optional_flag("folds_it");
  if (const YamlNode* given = node.find("dual_issue")) {
    table.dual_issue = static_cast<iss::DualIssue>(given->choice({"none", "limited", "full"}));
  }
  return table;
}

iss::Features read_features(const YamlNode& core) {
  constexpr int64_t least_priority_bits = 3;
  constexpr int64_t most_priority_bits = 8;
  iss::Features features;
  const int architecture =
      core.at("architecture").choice({"armv7e-m", "armv8-m.main", "armv8.1-m.main"});
  features.architecture = architecture == 0 ? iss::Architecture::v7em : iss::Architecture::v8m_main;
  const YamlNode* fpu = core.find("fpu");
  features.fpu = fpu != nullptr
                     ? static_cast<iss::Fpu>(fpu->choice({"none", "fpv4-sp", "fpv5-sp", "fpv5-dp"}))
                     : iss::Fpu::none;
  // ARMv7E-M always has the DSP extension, and so does any core with Helium.
  const YamlNode* set = core.find("instruction_set");
  features.dsp =
      architecture == 0 || (set != nullptr && contains(Names{"dsp", "helium"}, set->text()));
  if (const YamlNode* bits = core.find("priority_bits")) {
    features.priority_bits =
        static_cast<int>(bits->integer(least_priority_bits, most_priority_bits));
  }
  return features;
}

}  // namespace

const Names& pipeline_names() {
  static const Names names{"cortex-m4", "cortex-m33", "cortex-m7"};
  return names;
}

const Names& core_design_keys() {
  static const Names keys{"architecture", "fpu", "priority_bits", "cycle_table"};
  return keys;
}

std::shared_ptr<const CoreDesign> read_core_design(const YamlNode& core, const InputFiles& files) {
  const YamlNode* reference = core.find("cycle_table");
  const YamlNode* set = core.find("instruction_set");
  // A core of another make may have started from one of Arm's parts.
  if (reference == nullptr ||
      (set != nullptr && !contains(Names{"dsp", "helium", "thumb", "any"}, set->text()))) {
    return nullptr;
  }
  const YamlNode table = table_at(*reference, files);
  CoreDesign design;
  design.features = read_features(core);
  design.table = read_table(table);
  design.pipeline = table.at("pipeline").name_among(pipeline_names());
  YamlNode usual = table.at("pipeline");
  usual.scalar = design.pipeline + "-cycles";
  design.usual_table = read_table(table_at(usual, files));
  if (const YamlNode* reason = table.find("approximate")) {
    design.is_approximate = true;
    design.caveats.push_back(
        printable(fmt::format("the cycles of {} are approximate: {}", core.name, reason->text())));
  }
  if (to_lower(core.at("architecture").text()) == "armv8.1-m.main") {
    design.caveats.push_back(printable(
        fmt::format("{} is simulated as ARMv8-M Mainline, without Helium or the other additions of "
                    "ARMv8.1-M",
                    core.name)));
  }
  return std::make_shared<const CoreDesign>(std::move(design));
}

}  // namespace spillway::inline hw
