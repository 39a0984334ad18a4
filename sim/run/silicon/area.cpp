#include "sim/run/silicon/area.h"

#include "models/spec/silicon/silicon.h"
#include "sim/report/table.h"
#include "sim/run/report.h"

namespace spillway::run {
namespace {

std::string square_millimetres(const std::optional<double>& area) {
  return area ? fmt::format("{:.4f} mm2", *area) : "unknown";
}

std::string leakage_cell(const std::optional<double>& watts) {
  return watts ? watts_text(*watts) : "";
}

std::string make_up_of(const Platform& platform, const SiliconPart& part) {
  if (part.blocks.empty()) {
    return part.area_mm2 ? "as stated" : "";
  }
  Names words;
  if (const int memory = index_named(platform.memories, part.name); memory >= 0) {
    words.push_back(to_string(platform.memories[memory].size));
  }
  for (const SiliconBlock& block : part.blocks) {
    if (const double share = block.area_mm2 / part.area_mm2.value();
        share < 0.995 && share >= 0.005) {
      words.push_back(
          fmt::format("{} {}", replace_all(block.name, "_", " "), report::percent_text(share)));
    }
  }
  return join(words);
}

}  // namespace

Json silicon_json(const Platform& platform) {
  const Silicon& silicon = *platform.silicon;
  Json parts = Json::object();
  for (const SiliconPart& part : silicon.parts) {
    Json blocks = Json::object();
    for (const SiliconBlock& block : part.blocks) {
      blocks[block.name] = block.area_mm2;
    }
    parts[part.name] = {{"on_chip", part.is_on_chip},
                        {"area_mm2", number_or_null(part.area_mm2)},
                        {"leakage_w", number_or_null(part.leakage_watts)},
                        {"blocks_mm2", blocks}};
  }
  Json point;
  if (silicon.point) {
    point = {{"name", silicon.point->name.empty() ? Json{} : Json(silicon.point->name)},
             {"voltage_v", number_or_null(silicon.point->volts)},
             {"clock_hz", silicon.point->clock.hertz}};
  }
  return {{"technology", silicon.is_node_known ? Json(silicon.technology.name) : Json{}},
          {"operating_point", point},
          {"area_mm2", number_or_null(silicon.area_mm2())},
          {"leakage_w", number_or_null(silicon.leakage_watts())},
          {"parts", parts}};
}

std::string area_section(const Platform& platform) {
  const Silicon& silicon = *platform.silicon;
  std::string point =
      silicon.point ? fmt::format("\nOperating point\n  {}\n", silicon.point->description()) : "";
  if (std::ranges::none_of(silicon.parts,
                           [](const SiliconPart& part) { return part.area_mm2.has_value(); })) {
    return point;
  }
  const double total = silicon.area_mm2().value_or(0);
  std::vector<Names> rows{Names{"", "area", "", "leakage", ""}};
  for (const SiliconPart& part : silicon.parts) {
    if (part.is_on_chip) {
      rows.push_back({part.name, square_millimetres(part.area_mm2),
                      total > 0 ? report::percent_text(part.area_mm2.value() / total) : "",
                      leakage_cell(part.leakage_watts), make_up_of(platform, part)});
    }
  }
  rows.push_back({"in all", square_millimetres(silicon.area_mm2()), "",
                  leakage_cell(silicon.leakage_watts()),
                  "without pads, PHYs, analogue circuits and peripherals"});
  const std::string title =
      silicon.is_node_known ? fmt::format("Area ({})", silicon.technology.name) : "Area";
  return report::section(title, rows, "lrrrl") + point;
}

}  // namespace spillway::run
