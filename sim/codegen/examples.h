// The programs that go beside a model's firmware: its self-test, and its profile.
#pragma once

#include "models/spec/platform.h"
#include "sim/codegen/c_text.h"
#include "sim/codegen/known_values.h"

namespace spillway::codegen {

// `fields` has the model's name in both letter cases, and for the self-test its `checksums`.
std::string self_test_text(const KnownValues& known, Fields fields);
std::string profile_text(const Graph& graph, const Platform& platform, const Names& request,
                         Fields fields);

}  // namespace spillway::codegen
