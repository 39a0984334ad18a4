// What a Cortex-M core is able to do.
#pragma once

#include <cstdint>

namespace spillway::iss {

enum class Architecture : std::uint8_t { v7em, v8m_main };

// Each can do all that those before it can.
enum class Fpu : std::uint8_t { none, fpv4_sp, fpv5_sp, fpv5_dp };

struct Features {
  Architecture architecture = Architecture::v7em;
  bool dsp = true;
  Fpu fpu = Fpu::fpv4_sp;
  // How many of a priority's top bits exist. BASEPRI keeps no others.
  int priority_bits = 8;
};

}  // namespace spillway::iss
