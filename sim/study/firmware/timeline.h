// Puts what was counted while a program ran into the form that a plan's simulation has, so that the
// same reports serve both.
#pragma once

#include "sim/engine/simulation.h"
#include "sim/study/firmware/frame_watch.h"

namespace spillway::study {

// The totals of a whole program, which has no plan.
sim::Simulation simulation_of_program(const Platform& platform, const sim::ChipRecord& record);

// The first inference of a plan's firmware. Only the lower bound and the counts of multiplies come
// from `formulas`, which is the plan's own simulation.
sim::Simulation simulation_of_firmware(const Image& image, const Plan& plan,
                                       const sim::ChipRecord& record, const Observations& seen,
                                       const sim::Simulation& formulas);

// The firmware's core runs every command but the copies that its hooks hand on.
int engine_in_firmware(const Platform& platform, const Command& command, std::optional<int> dma);

}  // namespace spillway::study
