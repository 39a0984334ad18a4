#include "sim/run/sections/footprint.h"

#include "models/spec/loading/kept_memory.h"
#include "sim/report/table.h"

namespace spillway::run {
namespace {

std::string parts_of(const std::vector<Portion>& portions) {
  Names parts;
  for (const Portion& portion : portions) {
    if (portion.size > Bytes{0}) {
      parts.push_back(fmt::format("{} {}", printable(portion.name), to_string(portion.size)));
    }
  }
  return join(parts);
}

std::string total_and_parts(Bytes total, const Platform& platform, const std::vector<Pool>& pools,
                            const std::vector<Portion>& portions) {
  Names rooms;
  rooms.reserve(pools.size());
  for (const Pool& pool : pools) {
    rooms.push_back(
        fmt::format("{} in {}", to_string(pool.size), platform.memories[pool.memory].name));
  }
  const std::string parts = parts_of(portions);
  return fmt::format("{} of {}{}{}", to_exact_string(total), join(rooms, " and "),
                     parts.empty() ? "" : ": ", parts);
}

std::vector<Pool> stores_of(const Platform& platform) {
  std::vector<Pool> stores;
  for (const PoolKind pool : platform.pools_for_weights()) {
    stores.push_back(platform.model_store.value_or(platform.pool(pool)));
  }
  return stores;
}

Json as_object(const std::vector<Portion>& portions) {
  Json object = Json::object();
  for (const Portion& portion : portions) {
    object[portion.name] = object.value(portion.name, int64_t{0}) + portion.size.count;
  }
  return object;
}

}  // namespace

std::string footprint_lines(const study::Result& result) {
  const Platform& platform = result.platform;
  const planner::Analysis& analysis = *result.analysis;
  const planner::MemoryUse& use = *analysis.footprint;
  const Bytes persistent = total_of(use.persistent);
  std::vector<Names> rows;
  if (platform.runtime.arena) {
    rows.push_back(
        {"arena", total_and_parts(use.arena, platform, {platform.pool(PoolKind::fast)},
                                  {{"tensors and scratch", use.planned},
                                   {"persistent", persistent},
                                   {"for starting up", use.arena - use.planned - persistent}})});
    if (persistent > Bytes{0} && use.persistent.size() > 1) {
      rows.push_back({"", "persistent are " + parts_of(use.persistent)});
    }
  } else {
    const Bytes scratch = analysis.facts ? analysis.facts->scratch : platform.overheads.all_scratch;
    rows.push_back({"arena", fmt::format("{} at the least{}{}", to_exact_string(use.arena),
                                         use.arena > Bytes{0} ? ": " : "",
                                         parts_of({{"tensors", use.planned - scratch},
                                                   {"state", persistent},
                                                   {"scratch beside the pool", scratch}}))});
  }
  rows.push_back({"flash", (use.is_flash_estimated ? "an estimated " : "") +
                               total_and_parts(total_of(use.flash), platform, stores_of(platform),
                                               use.flash)});
  if (platform.model_store) {
    rows.push_back({"copy", total_and_parts(platform.weights_copy(), platform,
                                            {platform.pool(PoolKind::weights)}, {}) +
                                ": the weights, which are read from there"});
  }
  for (const MemorySpec& memory : platform.memories) {
    if (!memory.kept.empty()) {
      rows.push_back({"kept", fmt::format("in {}, {}", memory.name, describe_kept(memory))});
    }
  }
  return report::format_table(rows, "ll");
}

Json footprint_json(const planner::MemoryUse& footprint, const Platform& platform) {
  return {{"planned_bytes", footprint.planned.count},
          {"persistent_bytes", total_of(footprint.persistent).count},
          {"arena_bytes", footprint.arena.count},
          {"flash_bytes", total_of(footprint.flash).count},
          {"weights_copy_bytes", platform.weights_copy().count},
          {"flash_is_estimated", footprint.is_flash_estimated},
          {"persistent", as_object(footprint.persistent)},
          {"flash", as_object(footprint.flash)}};
}

}  // namespace spillway::run
