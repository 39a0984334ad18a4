#include "sim/sweep/review/details.h"

#include "sim/sweep/results/row.h"

namespace spillway::sweep {
namespace {

constexpr int digits_of_details = 5;

// A long network's layers are summed in runs of equal length, which keeps each record small. A
// run's utilisation is the mean over its time.
void add_layer_details(const Json& layers, const std::string& prefix, Json& list) {
  constexpr int64_t max_entries = 150;
  const int64_t count = std::ssize(layers);
  const int64_t run = ceil_div(count, max_entries);
  for (int64_t first = 0; first < count && !layers[first]["time_s"].is_null(); first += run) {
    const int64_t end = std::min(first + run, count);
    double seconds = 0;
    double joules = 0;
    double used = 0;
    for (int64_t i = first; i < end; ++i) {
      const auto time = layers[i]["time_s"].get<double>();
      seconds += time;
      joules += layers[i]["energy_j"].get<double>();
      used += time * layers[i]["utilisation"].get<double>();
    }
    const std::string name = prefix + layers[first]["name"].get<std::string>();
    const bool is_single = end - first == 1;
    list.push_back(Json::array(
        {is_single ? name : fmt::format("{} and {} more", name, end - first - 1),
         is_single ? layers[first]["type"].get<std::string>() : "several",
         with_digits(seconds, digits_of_details), with_digits(joules, digits_of_details),
         with_digits(seconds > 0 ? used / seconds : 0, digits_of_details)}));
  }
}

void add_figure_details(const Json& items, const char* amount, Json& list) {
  for (const Json& item : items) {
    list.push_back(
        Json::array({item["part"], item["use"],
                     with_digits(item[amount].get<double>(), digits_of_details), item["source"]}));
  }
}

}  // namespace

Json details_of(const Json& result) {
  Json layers = Json::array();
  add_layer_details(result.value("layers", Json::array()), "", layers);
  const Json tasks = result.value("tasks", Json::object());
  for (const auto& task : tasks.items()) {
    add_layer_details(task.value().value("layers", Json::array()), task.key() + ": ", layers);
  }
  Json figures = Json::array();
  add_figure_details(result.value("/sim/energy/items"_json_pointer, Json::array()), "energy_j",
                     figures);
  add_figure_details(result.value("/sim/power/items"_json_pointer, Json::array()), "power_w",
                     figures);
  return Json::object({{"layers", layers}, {"figures", figures}});
}

}  // namespace spillway::sweep
