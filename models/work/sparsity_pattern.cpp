#include "models/work/sparsity_pattern.h"

#include "support/text.h"
#include "support/units.h"

namespace spillway::inline work {

std::pair<int64_t, int64_t> parse_sparsity_pattern(std::string_view text) {
  constexpr int64_t max_group = 256;
  const Names parts = split(trim(text), ':');
  const auto is_count = [](const std::string& part) {
    return !part.empty() && part.size() <= 3 &&
           part.find_first_not_of("0123456789") == std::string::npos;
  };
  if (parts.size() != 2 || !is_count(parts[0]) || !is_count(parts[1])) {
    reject("'{}' is not a pattern such as 2:4, which keeps two of each four weights", text);
  }
  const int64_t kept = parse_integer(parts[0]);
  const int64_t group = parse_integer(parts[1]);
  if (kept < 1 || kept >= group || group > max_group) {
    reject("'{}' must keep at least one weight of a group but not all, in groups of up to {}", text,
           max_group);
  }
  return {kept, group};
}

}  // namespace spillway::inline work
