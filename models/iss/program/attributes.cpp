#include "models/iss/program/attributes.h"

#include <array>
#include <map>

#include "support/error.h"

namespace spillway::iss {
namespace {

// The numbers are those of the addenda to the ABI for the Arm architecture.
namespace tag {
constexpr uint32_t file = 1;
constexpr uint32_t raw_cpu_name = 4;
constexpr uint32_t cpu_name = 5;
constexpr uint32_t architecture = 6;
constexpr uint32_t profile = 7;
constexpr uint32_t fp_architecture = 10;
constexpr uint32_t compatibility = 32;
constexpr uint32_t dsp_extension = 46;
constexpr uint32_t mve = 48;
}  // namespace tag

enum ArchitectureTag : uint32_t {
  pre_v4 = 0,
  v7 = 10,
  v6_m = 11,
  v6s_m = 12,
  v7e_m = 13,
  v8_m_baseline = 16,
  v8_m_mainline = 17,
};

using Attributes = std::map<uint32_t, uint32_t>;

class AttributeCursor {
 public:
  explicit AttributeCursor(std::string_view bytes) : rest_{bytes} {}

  [[nodiscard]] bool is_at_end() const { return rest_.empty(); }

  std::string_view take(size_t count) {
    if (count > rest_.size()) {
      reject("its section .ARM.attributes is damaged");
    }
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  uint32_t byte() { return static_cast<uint8_t>(take(1)[0]); }

  uint32_t word() {
    uint32_t value = 0;
    for (int shift = 0; shift < 32; shift += 8) {
      value |= byte() << shift;
    }
    return value;
  }

  uint32_t uleb128() {
    uint32_t value = 0;
    for (int shift = 0;; shift = std::min(shift + 7, 28)) {
      const uint32_t next = byte();
      value |= (next & 0x7f) << shift;
      if (next < 0x80) {
        return value;
      }
    }
  }

  std::string_view text() {
    const std::string_view taken = take(rest_.find('\0'));
    take(1);
    return taken;
  }

 private:
  std::string_view rest_;
};

void read_numbers(AttributeCursor list, Attributes& attributes) {
  while (!list.is_at_end()) {
    const uint32_t key = list.uleb128();
    const bool is_text =
        key == tag::raw_cpu_name || key == tag::cpu_name || (key > 32 && key % 2 == 1);
    if (!is_text) {
      attributes[key] = list.uleb128();
    }
    if (is_text || key == tag::compatibility) {
      list.text();
    }
  }
}

Attributes attributes_of_file(std::string_view section) {
  Attributes attributes;
  AttributeCursor vendors{section};
  if (vendors.is_at_end() || vendors.byte() != 'A') {
    return attributes;
  }
  while (!vendors.is_at_end()) {
    // Each length counts its own header.
    AttributeCursor vendor{vendors.take(size_t{vendors.word()} - 4)};
    if (vendor.text() != "aeabi") {
      continue;
    }
    while (!vendor.is_at_end()) {
      const uint32_t scope = vendor.byte();
      const AttributeCursor list{vendor.take(size_t{vendor.word()} - 5)};
      if (scope == tag::file) {
        read_numbers(list, attributes);
      }
    }
  }
  return attributes;
}

std::string architecture_name(uint32_t architecture, uint32_t profile) {
  static constexpr std::array names{"pre-ARMv4", "ARMv4",     "ARMv4T",   "ARMv5T",    "ARMv5TE",
                                    "ARMv5TEJ",  "ARMv6",     "ARMv6KZ",  "ARMv6T2",   "ARMv6K",
                                    "ARMv7",     "ARMv6-M",   "ARMv6S-M", "ARMv7E-M",  "ARMv8-A",
                                    "ARMv8-R",   "ARMv8-M",   "ARMv8-M",  "ARMv8.1-A", "ARMv8.2-A",
                                    "ARMv8.3-A", "ARMv8.1-M", "ARMv9-A"};
  if (architecture == v7) {
    return profile == 'R' ? "ARMv7-R" : "ARMv7-A";
  }
  return architecture < names.size() ? names[architecture] : "an unknown Arm architecture";
}

bool is_simulated(uint32_t architecture, uint32_t profile) {
  switch (architecture) {
    case pre_v4:  // A file that does not say gets this value.
    case v6_m:
    case v6s_m:
    case v7e_m:
    case v8_m_baseline:
    case v8_m_mainline:
      return true;
    case v7:
      return profile == 'M' || profile == 0;
    default:
      return false;
  }
}

}  // namespace

Needs needs_from_attributes(std::string_view section) {
  Attributes attributes = attributes_of_file(section);
  const uint32_t architecture = attributes[tag::architecture];
  const uint32_t profile = attributes[tag::profile];
  constexpr std::string_view advice =
      "build it for ARMv7E-M or ARMv8-M Mainline, as with -mcpu=cortex-m4 or -mcpu=cortex-m33";
  if (attributes[tag::mve] != 0) {
    reject("it was built for Helium (MVE), which is not simulated; {}", advice);
  }
  if (!is_simulated(architecture, profile)) {
    reject("it was built for {}, which is not simulated; {}",
           architecture_name(architecture, profile), advice);
  }
  return {.armv8m = architecture == v8_m_baseline || architecture == v8_m_mainline,
          .dsp = architecture == v7e_m || attributes[tag::dsp_extension] != 0,
          .fpu = attributes[tag::fp_architecture] != 0};
}

}  // namespace spillway::iss
