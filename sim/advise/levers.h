// How the advice on a model and on a scenario both print their what-ifs, which they call levers.
#pragma once

#include "sim/advise/advice.h"
#include "support/formats/json.h"

namespace spillway::advise {

const std::string& name_of(Change change);
Json what_if_json(const WhatIf& what_if);

// Whether the what-if has our own runtime only because the fused planner selects it.
bool has_selected_firmware(const WhatIf& what_if, const Platform& tried, const Platform& as_asked);

// If that runtime refuses the model, what the planner would gain is still worth knowing. This lists
// the refusal, and changes the what-if to the runtime that was asked for, on paper.
void set_aside_firmware(WhatIf& what_if, const std::string& reason, const RuntimeSpec& as_asked,
                        std::vector<RefusedWhatIf>& refused);

std::string refusals_text(const std::vector<RefusedWhatIf>& refused);
Json refusals_json(const std::vector<RefusedWhatIf>& refused);

}  // namespace spillway::advise
