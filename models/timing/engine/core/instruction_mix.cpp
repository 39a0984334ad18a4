#include "models/timing/engine/core/instruction_mix.h"

#include <algorithm>

namespace spillway::inline hw {
namespace {

const Names mix_classes{"load", "store", "mac",   "alu",    "branch", "divide", "fmac",
                        "falu", "fdiv",  "vload", "vstore", "vmac",   "valu"};

// The class of a cycle table that stands for each of the scalar ones above.
constexpr std::array typical_classes{
    iss::InstructionClass::load,         iss::InstructionClass::store,
    iss::InstructionClass::multiply_dsp, iss::InstructionClass::alu,
    iss::InstructionClass::branch,       iss::InstructionClass::divide,
    iss::InstructionClass::fp_fused,     iss::InstructionClass::fp_add,
    iss::InstructionClass::fp_divide};

// A mix's branches are those that are taken.
int typical_cycles(const iss::CycleTable& table, iss::InstructionClass kind) {
  return table[kind].cycles + (kind == iss::InstructionClass::branch ? table.refill : 0);
}

}  // namespace

MixPrices::MixPrices(const Keys& core, const CoreDesign* design)
    : cycles_{core.node().at("cycles")},
      fetch_cycles_{core.optional_number("fetch_cycles")},
      design_{design} {
  cycles_.allow_only(mix_classes);
}

double MixPrices::of_class(std::string_view instruction) const {
  return cycles_.at(instruction).parsed(parse_number) + fetch_cycles_;
}

double MixPrices::of_mix(const YamlNode& mix) const {
  static const Names keys = [] {
    Names all = mix_classes;
    all.insert(all.end(), pipeline_names().begin(), pipeline_names().end());
    return all;
  }();
  mix.allow_only(keys);
  const YamlNode* measured = design_ != nullptr ? mix.find(design_->pipeline) : nullptr;
  double total = measured != nullptr ? measured->parsed(parse_number) : 0;
  for (const YamlNode& entry : mix.entries()) {
    const auto index = static_cast<std::size_t>(std::ranges::find(keys, entry.name) - keys.begin());
    if (entry.is_null() || index >= mix_classes.size()) {
      continue;
    }
    const double count = entry.parsed(parse_number);
    if (measured == nullptr || index >= typical_classes.size()) {
      total += count * of_class(entry.name);
    } else {
      total += count * (typical_cycles(design_->table, typical_classes.at(index)) -
                        typical_cycles(design_->usual_table, typical_classes.at(index)));
    }
  }
  return std::max(total, 0.0);
}

}  // namespace spillway::inline hw
