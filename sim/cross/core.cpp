#include "sim/cross/core.h"

#include <array>
#include <map>

#include "models/spec/loading/document.h"
#include "models/spec/loading/part_kinds.h"

namespace spillway::cross {
namespace {

// Only the platform's files say what a core is, since the formulas have no need to know.
std::string kind_of_core(const std::string& name_or_path, const PlatformOptions& options) {
  static const std::map<std::string, std::string> families{
      {"xtensa", "Xtensa"}, {"riscv", "RISC-V"}, {"neon", "Cortex-A"}};
  const YamlNode keys =
      platform_document(name_or_path, options.settings, options.runtime, options.files).keys;
  for (const YamlNode& own : keys.section("engines")) {
    const YamlNode engine = with_part(own, engine_kinds(), options.files).first;
    if (const YamlNode* set = engine.find("instruction_set")) {
      const auto family = families.find(set->text().substr(0, set->text().find('-')));
      return family != families.end() ? family->second : "";
    }
  }
  return "";
}

}  // namespace

int first_core(const Platform& platform) {
  for (int index = 0; index < size_of(platform.engines); ++index) {
    if (platform.engines[index].mcu() != nullptr) {
      return index;
    }
  }
  return -1;
}

void check_core(const Platform& platform, const std::string& name_or_path,
                const PlatformOptions& options) {
  const int core = first_core(platform);
  if (core < 0) {
    reject("{} has no core to run a program", platform.name);
  }
  const EngineSpec& engine = platform.engines[core];
  if (engine.mcu()->design != nullptr) {
    return;
  }
  const std::string kind = kind_of_core(name_or_path, options);
  reject(
      "the core '{}' of {} {}; the instruction-set simulator has only ARMv7E-M and ARMv8-M "
      "Mainline, as in the Cortex-M4, M7 and M33",
      engine.name, platform.name,
      kind.empty() ? "has no 'architecture' and 'cycle_table' of a Cortex-M" : "is " + kind);
}

const CoreDesign& design_of(const Platform& platform) {
  return *platform.engines[first_core(platform)].mcu()->design;
}

Names core_flags(const Platform& platform) {
  const CoreDesign& design = design_of(platform);
  const iss::Features& features = design.features;
  std::string cpu = design.pipeline == "cortex-m7" ? "cortex-m7" : "cortex-m4";
  if (features.architecture == iss::Architecture::v8m_main) {
    cpu = features.dsp ? "cortex-m33" : "cortex-m33+nodsp";
  }
  if (features.fpu == iss::Fpu::none) {
    return {"-mcpu=" + cpu, "-mthumb", "-mfloat-abi=soft"};
  }
  constexpr std::array<std::string_view, 4> fpus{"", "fpv4-sp-d16", "fpv5-sp-d16", "fpv5-d16"};
  return {"-mcpu=" + cpu, "-mthumb", "-mfloat-abi=hard",
          fmt::format("-mfpu={}", fpus.at(static_cast<std::size_t>(features.fpu)))};
}

}  // namespace spillway::cross
