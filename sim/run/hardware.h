// What reports say of the chip: its parts, and what each did during a simulation.
#pragma once

#include "sim/study/result.h"
#include "support/formats/json.h"

namespace spillway::run {

Json platform_json(const study::Target& target);

// The keys of `sim` that describe the memories, caches, buses, engines and traffic.
Json hardware_json(const Platform& platform, const sim::Simulation& simulation);
std::string memory_section(const Platform& platform, const sim::Simulation& simulation);
// That section, and one on the engines.
std::string hardware_sections(const Platform& platform, const sim::Simulation& simulation);
std::string traffic_section(const Platform& platform, const sim::RunRecord& record);

Json energy_json(const sim::Energy& energy);
// It is empty if the platform prices nothing. `accuracy` says how far the figures can be believed.
std::string energy_section(const Platform& platform, const sim::Simulation& simulation,
                           const std::string& accuracy);

}  // namespace spillway::run
