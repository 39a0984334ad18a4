#include "sim/advise/levers.h"

#include "sim/options/table.h"

namespace spillway::advise {

const std::string& name_of(Change change) {
  static const Names names{"software", "system", "hardware", "structure", "model", "product"};
  return names[static_cast<std::size_t>(change)];
}

Json what_if_json(const WhatIf& what_if) {
  return {
      {"name", what_if.name},
      {"flags", options::flags_of(what_if.request)},
      {"change", name_of(what_if.change)},
      {"changes_model", what_if.change == Change::model},
      {"needs_reexport", what_if.change == Change::structure || what_if.change == Change::model},
      {"on_board", what_if.on_board ? Json(what_if.on_board->what) : Json{}},
      {"on_board_source", what_if.on_board ? Json(what_if.on_board->source) : Json{}}};
}

bool has_selected_firmware(const WhatIf& what_if, const Platform& tried, const Platform& as_asked) {
  return tried.runtime.is_firmware() && !as_asked.runtime.is_firmware() &&
         what_if.request.platform_options.runtime.empty();
}

void set_aside_firmware(WhatIf& what_if, const std::string& reason, const RuntimeSpec& as_asked,
                        std::vector<RefusedWhatIf>& refused) {
  refused.push_back({what_if, reason});
  refused.back().what_if.name += ", as firmware";
  what_if.request.platform_options.runtime = as_asked.name;
}

std::string refusals_text(const std::vector<RefusedWhatIf>& refused) {
  std::string text = refused.empty() ? "" : "\nThese cannot be tried\n";
  for (const RefusedWhatIf& one : refused) {
    text += fmt::format("  {}: {}\n", one.what_if.name, one.reason);
  }
  return text;
}

Json refusals_json(const std::vector<RefusedWhatIf>& refused) {
  Json list = Json::array();
  for (const RefusedWhatIf& one : refused) {
    list.emplace_back(what_if_json(one.what_if))["reason"] = one.reason;
  }
  return list;
}

}  // namespace spillway::advise
