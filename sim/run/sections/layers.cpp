#include "sim/run/sections/layers.h"

#include <numeric>

#include "sim/report/table.h"
#include "sim/run/iss/firmware_report.h"
#include "sim/study/findings/layers.h"
#include "sim/study/firmware/firmware_run.h"

namespace spillway::run {
namespace {

Names engines_of(const study::Result& result, OperatorId op) {
  return names_at(result.platform.engines, result.plan_facts().layers[op].engines);
}

// It is empty unless the result is that of firmware.
std::vector<study::LayerCost> formula_times(const study::Result& result) {
  return result.firmware ? study::layer_times(result, result.firmware->formulas)
                         : std::vector<study::LayerCost>{};
}

// A runtime may reorder the operators. This returns their positions in the model's own order.
std::vector<OperatorId> in_model_order(const study::Result& result) {
  std::vector<OperatorId> ids(result.graph.operators.size());
  std::iota(ids.begin(), ids.end(), 0);
  for (int position = 0; result.deployment && position < size_of(result.deployment->order);
       ++position) {
    ids[result.deployment->order[position]] = position;
  }
  return ids;
}

}  // namespace

Json layers_json(const study::Result& result) {
  const std::vector<study::LayerCost> costs =
      result.simulation ? study::layer_costs(result) : std::vector<study::LayerCost>{};
  const std::vector<study::LayerCost> formulas = formula_times(result);
  Json list = Json::array();
  for (const OperatorId id : in_model_order(result)) {
    const Operator& op = result.graph.operators[id];
    list.push_back({{"name", op.name},
                    {"type", op.type},
                    {"fused", op.is_fused},
                    {"engines", engines_of(result, id)},
                    {"macs", macs_of(result.graph, op)},
                    {"time_s", costs.empty() ? Json{} : Json(to_seconds(costs[id].time))},
                    {"utilisation", costs.empty() ? Json{} : Json(costs[id].utilisation)},
                    {"energy_j", costs.empty() ? Json{} : Json(costs[id].joules)}});
    if (!formulas.empty()) {
      list.back()["model_time_s"] = to_seconds(formulas[id].time);
    }
  }
  return list;
}

std::string layer_section(const study::Result& result, bool verbose) {
  constexpr int max_shown = 8;  // This was chosen by hand, to keep a report short.
  const std::vector<study::LayerCost> costs = study::layer_costs(result);
  const std::vector<OperatorId> shown =
      report::costliest_rows(size_of(costs), verbose ? size_of(costs) : max_shown,
                             [&costs](OperatorId id) { return costs[id].time.count; });
  std::vector<Names> rows{
      {"#", "time", "", "MACs", "engine", "utilisation", "energy", "type", "name"}};
  const std::vector<study::LayerCost> formulas = formula_times(result);
  constexpr int after_time = 3;
  if (!formulas.empty()) {
    rows.back()[1] = "firmware";
    rows.back().insert(rows.back().begin() + after_time, {"formulas", ""});
  }
  for (const OperatorId id : shown) {
    const Operator& op = result.graph.operators[id];
    const int64_t macs = macs_of(result.graph, op);
    rows.push_back({std::to_string(id), to_string(costs[id].time),
                    report::percent_text(
                        ratio(costs[id].time, std::max(result.simulation->latency, Duration{1}))),
                    with_commas(macs), join(engines_of(result, id), " + "),
                    macs > 0 ? report::percent_text(costs[id].utilisation) : "",
                    result.simulation->energy.joules > 0 ? joules_text(costs[id].joules) : "",
                    op.type + (op.is_fused ? " (fused)" : ""), op.name});
    if (!formulas.empty()) {
      rows.back().insert(
          rows.back().begin() + after_time,
          {to_string(formulas[id].time), formula_error_text(formulas[id].time, costs[id].time)});
    }
  }
  const std::string title = shown.size() < costs.size()
                                ? fmt::format("Slowest layers (-v shows all {})", costs.size())
                                : "Layers";
  const Duration overlap = study::overlap_time(result);
  return report::section(title, rows, formulas.empty() ? "rrrrlrrll" : "rrrrrrlrrll") +
         (overlap > Duration{} ? fmt::format("  Operators run side by side for {}, so their times "
                                             "add up to more than the latency.\n",
                                             to_string(overlap))
                               : "");
}

}  // namespace spillway::run
