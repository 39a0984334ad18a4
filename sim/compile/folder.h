// Saves firmware in a folder that may hold other models, and the user's own files.
#pragma once

#include <string>

#include "sim/codegen/firmware.h"
#include "support/files/file_guard.h"

namespace spillway::compile {

// It replaces only files that `compile` wrote, and no other model's. If it must refuse one, it
// changes nothing. It removes what no model in the folder needs any more. Returns any notices.
Names save_firmware(const codegen::Firmware& firmware, const std::string& folder, FileGuard& guard);

}  // namespace spillway::compile
