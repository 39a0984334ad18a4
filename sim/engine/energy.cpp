#include "sim/engine/energy.h"

#include "sim/engine/simulation.h"

namespace spillway::sim {
namespace {

using Amounts = std::vector<std::pair<EnergyUse, double>>;

double bytes_as_amount(Bytes bytes) {
  return static_cast<double>(bytes.count);
}

class EnergyAccount {
 public:
  explicit EnergyAccount(Duration latency) : seconds_{to_seconds(latency)} {}

  template <class Part>
  void charge(const Part& part, const Amounts& work) {
    bool has_worked = false;
    bool is_priced = false;
    for (const auto& [use, amount] : work) {
      has_worked = has_worked || amount > 0;
      is_priced = add(part.name, part.energy, use, amount) || is_priced;
    }
    add(part.name, part.energy, EnergyUse::leak, seconds_);
    if (has_worked && !is_priced) {
      energy_.unpriced.push_back(part.name);
    }
  }

  Energy take() { return std::move(energy_); }

 private:
  bool add(const std::string& part, const EnergySpec& spec, EnergyUse use, double amount) {
    const std::optional<EnergyFigure>& figure = spec.figures.at(static_cast<std::size_t>(use));
    if (!figure || amount == 0) {
      return false;
    }
    energy_.items.push_back({part, use, amount * figure->value, figure->source});
    energy_.joules += energy_.items.back().joules;
    return true;
  }

  double seconds_;
  Energy energy_;
};

}  // namespace

double Energy::sourced_joules() const {
  double sum = 0;
  for (const EnergyItem& item : items) {
    sum += item.source.empty() ? 0 : item.joules;
  }
  return sum;
}

Energy energy_of(const Platform& platform, const Activity& activity) {
  EnergyAccount account{activity.awake};
  for (std::size_t i = 0; i < platform.engines.size(); ++i) {
    const Activity::OfEngine& work = activity.engines[i];
    const double cycles = to_seconds(work.time) * platform.engines[i].clock.hertz;
    account.charge(platform.engines[i],
                   {{EnergyUse::mac, work.multiplies}, {EnergyUse::cycle, cycles}});
  }
  for (std::size_t i = 0; i < platform.memories.size(); ++i) {
    const MemoryCounters& counters = activity.memories[i];
    account.charge(platform.memories[i], {{EnergyUse::read, bytes_as_amount(counters.read)},
                                          {EnergyUse::write, bytes_as_amount(counters.written)},
                                          {EnergyUse::active, to_seconds(counters.busy)}});
  }
  for (std::size_t i = 0; i < platform.caches.size(); ++i) {
    const CacheCounters& counters = activity.caches[i];
    account.charge(platform.caches[i], {{EnergyUse::read, bytes_as_amount(counters.read)},
                                        {EnergyUse::write, bytes_as_amount(counters.written)}});
  }
  return account.take();
}

Energy energy_of(const Platform& platform, const Simulation& simulation) {
  Activity activity{.awake = simulation.latency};
  activity.memories = simulation.record.memories;
  activity.caches = simulation.record.caches;
  for (const EngineTimes& times : simulation.engines) {
    activity.engines.push_back({times.busy + times.stall, times.multiplies});
  }
  return energy_of(platform, activity);
}

}  // namespace spillway::sim
