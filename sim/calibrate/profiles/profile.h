// Finds the profiles of compiled firmware in a board's log, among whatever else is there. The
// template sim/codegen/templates/profile.c.in prints them.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace spillway::calibrate {

struct Profile {
  int line = 0;
  std::string timed_on;  // It is "board", "qemu" or "host".
  bool core_copies = false;
  std::string request;  // The model and the flags, as a line for a shell.
  double seconds = 0;
  std::map<std::string, double> seconds_by_type;  // It is empty if some layer's line was lost.
};

bool has_profiles(std::string_view log);

// Of the runs of each firmware, it returns the one with the median time. Damaged runs are left out.
std::vector<Profile> profiles_in(std::string_view log, Names& warnings);

}  // namespace spillway::calibrate
