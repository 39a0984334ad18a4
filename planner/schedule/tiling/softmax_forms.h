// Says in which forms a fusion group can run its softmax, and on which engines.
#pragma once

#include <optional>
#include <string>

#include "planner/schedule/tiling/fusion_group.h"

namespace spillway::planner {

// These are in the order of `SoftmaxForm`.
inline const Names softmax_form_names{"whole_rows", "online", "two_passes"};

// The reason why the group cannot run its softmax in this form, if it cannot.
std::optional<std::string> why_not_in_form(const FusionGroup& group, SoftmaxForm form);

// An NPU has a fixed way to run a softmax, on whole rows, and cannot rescale its sums by rows. So
// the operators that keep or use running statistics need a core.
bool needs_core(const Operator& op, bool is_root, SoftmaxForm form);

}  // namespace spillway::planner
