// Encodes loops and calls as bytes. runtime/core/spw_run.h describes the format, and reads it.
#pragma once

#include <string>
#include <vector>

#include "planner/firmware/table/loops.h"

namespace spillway::firmware {

struct EncodedTable {
  std::string bytes;
  int64_t first_item = 0;  // The templates come before this offset.
};

// Rejects an address or a stride that does not fit the runtime's 32-bit numbers.
EncodedTable encode_table(const std::vector<Item>& items);

}  // namespace spillway::firmware
