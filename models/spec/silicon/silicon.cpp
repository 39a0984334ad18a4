#include "models/spec/silicon/silicon.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/digest.h"

namespace spillway::inline hw {
namespace {

bool has_figure(const EnergySpec& energy, EnergyUse use) {
  return energy.figures.at(static_cast<std::size_t>(use)).has_value();
}

class PartPricer {
 public:
  PartPricer(Platform& platform, Silicon& silicon) : platform_{platform}, silicon_{silicon} {}

  void price_all() {
    const Technology& technology = silicon_.technology;
    for (MemorySpec& memory : platform_.memories) {
      price_memory(memory);
    }
    for (CacheSpec& cache : platform_.caches) {
      const SizedPart sized = sized_cache(technology, cache, platform_.engines);
      cache.energy = price(cache.name, sized, {"read", "write"});
      check_clock(cache.name, cache.size, sized, cache.clock, Cycles{1});
    }
    for (std::vector<EngineSpec>* engines : {&platform_.engines, &silicon_.undriven}) {
      for (EngineSpec& engine : *engines) {
        const SizedPart sized = sized_engine(technology, engine, keys_of(engine.name));
        engine.energy = price(engine.name, sized, {"mac", "cycle"});
        if (const NpuSpec* npu = engine.npu()) {
          check_clock("the local buffer of " + engine.name, npu->local_buffer, sized, engine.clock,
                      Cycles{1});
        }
      }
    }
    for (const BusSpec& bus : platform_.buses) {
      const SizedPart sized = sized_bus(technology, bus);
      list(bus.name, sized, silicon_.is_node_known ? sized.energy : EnergySpec{});
    }
    if (!borrowers_.empty()) {
      silicon_.notices.push_back(fmt::format(
          "the chip has no technology, so the energy that {} {} not state is that of {}",
          join(borrowers_, " and "), borrowers_.size() == 1 ? "does" : "do", technology.name));
    }
  }

 private:
  [[nodiscard]] Keys keys_of(const std::string& name) const {
    return Keys{silicon_.keys.at(name), {}, silicon_.system_clock};
  }

  void price_memory(MemorySpec& memory) {
    const Keys keys = keys_of(memory.name);
    const Names uses{"read", "write", "active"};
    // A memory outside the chip has a supply of its own.
    if (!memory.is_on_chip) {
      if (const YamlNode* area = keys.node().find("area")) {
        area->complain("has no effect on a memory outside the chip");
      }
      memory.energy = read_energy(keys.node(), uses);
      silicon_.parts.push_back({.name = memory.name, .is_on_chip = false});
      return;
    }
    const SizedPart sized = sized_memory(silicon_.technology, memory, keys);
    // The cells of a flash or an MRAM need a voltage of their own.
    const bool is_sram = memory.kind == "sram";
    memory.energy = price(memory.name, sized, uses, is_sram);
    if (is_sram) {
      check_clock(memory.name, memory.size, sized, keys.clock(),
                  std::max(keys.optional_cycles("latency_cycles"), Cycles{1}), true);
    }
  }

  // On a chip with no technology, a part that was added with no figures must not work for free.
  [[nodiscard]] bool borrows(const std::string& name, const SizedPart& sized,
                             const Names& uses) const {
    const EnergySpec stated = read_energy(silicon_.keys.at(name), uses);
    return !has_figure(stated, EnergyUse::active) &&
           std::ranges::any_of(
               std::array{EnergyUse::read, EnergyUse::write, EnergyUse::mac, EnergyUse::cycle},
               [&](EnergyUse use) {
                 return has_figure(sized.energy, use) && !has_figure(stated, use);
               });
  }

  // A built-in part's figure with no source is a guess for an unknown node, and follows neither the
  // node nor the part's size. So it gives way to a known technology's.
  [[nodiscard]] YamlNode without_guesses(YamlNode part, const EnergySpec& derived) const {
    const int section = index_named(part.children, "energy");
    if (!silicon_.is_node_known || section < 0) {
      return part;
    }
    std::erase_if(part.children[section].children, [&derived](const YamlNode& figure) {
      const auto use = std::ranges::find(energy_use_names, figure.name);
      return use != energy_use_names.end() && !figure.is_map() &&
             figure.origin.starts_with("built-in") &&
             has_figure(derived, static_cast<EnergyUse>(use - energy_use_names.begin()));
    });
    return part;
  }

  EnergySpec price(const std::string& name, const SizedPart& sized, const Names& uses,
                   bool follows_voltage = true) {
    const bool is_borrower = !silicon_.is_node_known && borrows(name, sized, uses);
    if (is_borrower) {
      borrowers_.push_back(name);
    }
    EnergySpec derived = silicon_.is_node_known || is_borrower ? sized.energy : EnergySpec{};
    for (std::optional<EnergyFigure>& figure : derived.figures) {
      if (figure) {
        figure->value *= silicon_.regulator_factor;
        figure->source = is_borrower ? "" : figure->source;
      }
    }
    EnergySpec energy =
        read_energy(without_guesses(silicon_.keys.at(name), derived), uses, derived);
    if (silicon_.point && follows_voltage) {
      silicon_.point->scale(energy);
    }
    if (platform_.supply) {
      platform_.supply->scale(energy);
    }
    list(name, sized, energy);
    return energy;
  }

  void list(const std::string& name, const SizedPart& sized, const EnergySpec& energy) {
    SiliconPart& part = silicon_.parts.emplace_back(SiliconPart{name});
    if (has_figure(energy, EnergyUse::leak)) {
      part.leakage_watts = energy[EnergyUse::leak];
    }
    if (const YamlNode* area = silicon_.keys.at(name).find("area")) {
      part.area_mm2 = area->parsed(parse_square_millimetres);
    } else if (silicon_.is_node_known && has_figure(sized.energy, EnergyUse::leak)) {
      part.blocks = sized.blocks;
      part.area_mm2 = 0;
      for (const SiliconBlock& block : part.blocks) {
        *part.area_mm2 += block.area_mm2;
      }
    }
  }

  void check_clock(const std::string& what, Bytes size, const SizedPart& sized, Frequency clock,
                   Cycles allowed, bool has_latency = false) {
    const double speed = silicon_.point ? silicon_.point->speed_factor : 1;
    const double seconds = sized.access_seconds / speed;
    const auto cycles = static_cast<double>(allowed.count);
    if (!silicon_.is_node_known || seconds * clock.hertz <= cycles) {
      return;
    }
    silicon_.notices.push_back(
        fmt::format("{} cannot reach its clock of {}: in {}, an access to {} takes {:.3g} ns, "
                    "which allows {}{}",
                    what, to_string(clock), silicon_.technology.name, to_string(size),
                    seconds * 1e9, to_string(Frequency{std::floor(cycles / seconds / 1e3) * 1e3}),
                    has_latency ? fmt::format("; or pipeline it with 'latency_cycles: {:.0f}'",
                                              std::ceil(seconds * clock.hertz))
                                : ""));
  }

  Platform& platform_;
  Silicon& silicon_;
  Names borrowers_;
};

// A technology's figures are for the core, and a platform's are for the board, behind a regulator.
double regulator_factor_of(const Supply& supply, YamlNode keys) {
  std::vector<Parameter> unused;
  settle_parameters(keys, "", unused);
  const double drawn = supply.regulator == Supply::Regulator::ldo
                           ? supply.volts / supply.core_volts
                           : 1 / keys.at("efficiency").parsed(parse_percentage);
  return drawn / supply.factor;
}

}  // namespace

std::optional<double> Silicon::area_mm2() const {
  double sum = 0;
  for (const SiliconPart& part : parts) {
    if (part.is_on_chip && !part.area_mm2) {
      return std::nullopt;
    }
    sum += part.area_mm2.value_or(0);
  }
  return sum;
}

std::optional<double> Silicon::leakage_watts() const {
  std::optional<double> sum;
  for (const SiliconPart& part : parts) {
    if (part.leakage_watts) {
      sum = sum.value_or(0) + *part.leakage_watts;
    }
  }
  return sum;
}

std::string Silicon::fingerprint() const {
  if (is_node_known && technology.name == default_technology && !point) {
    return "";
  }
  return content_digest(fmt::format("{} {}", is_node_known ? technology.digest : "none",
                                    point ? point->volts.value_or(0) : 0));
}

Silicon read_silicon(YamlNode& document, const std::optional<Supply>& supply,
                     const InputFiles& files) {
  const YamlNode usual{.kind = YamlNode::Kind::scalar, .scalar = std::string{default_technology}};
  const YamlNode* named = document.find("technology");
  Silicon silicon;
  silicon.is_node_known = named == nullptr || to_lower(named->text()) != "none";
  silicon.technology =
      load_technology(named != nullptr && silicon.is_node_known ? *named : usual, files);
  if (supply) {
    silicon.regulator_factor = regulator_factor_of(*supply, document.at("supply"));
  }
  silicon.point = adopt_operating_point(document, silicon.technology.voltage, silicon.is_node_known,
                                        supply, files);
  return silicon;
}

void price_parts(Platform& platform, Silicon silicon) {
  std::erase_if(platform.notices, [&silicon](const std::string& notice) {
    return contains(silicon.notices, notice);
  });
  silicon.parts.clear();
  silicon.notices = silicon.point ? silicon.point->notices : Names{};
  PartPricer{platform, silicon}.price_all();
  platform.notices.insert(platform.notices.end(), silicon.notices.begin(), silicon.notices.end());
  platform.silicon = std::make_shared<const Silicon>(std::move(silicon));
}

}  // namespace spillway::inline hw
