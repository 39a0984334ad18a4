#include "models/timing/engine/core/design.h"

#include "models/iss/design/reading.h"
#include "models/timing/keys.h"

namespace spillway::inline hw {
namespace {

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
  design.table = iss::read_cycle_table(table);
  design.pipeline = table.at("pipeline").name_among(pipeline_names());
  YamlNode usual = table.at("pipeline");
  usual.scalar = design.pipeline + "-cycles";
  design.usual_table = iss::read_cycle_table(table_at(usual, files));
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
