// Seeded random operands, with far more than their share of edge cases.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <random>

#include "models/iss/execute/soft_float.h"
#include "tests/models/iss/instructions/trial.h"

namespace spillway::iss::trials {

class Operands {
 public:
  Operands(const Target& target, unsigned seed) : target_{target}, engine_{seed} {}

  std::uint32_t bits() { return static_cast<std::uint32_t>(engine_() >> 32); }
  std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(bits() % limit); }
  bool one_in(unsigned odds) { return below(odds) == 0; }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  // Few ones, few zeros, or as many of each.
  std::uint32_t skewed_bits() {
    const std::uint32_t first = bits();
    const std::uint32_t second = bits();
    return one_of({first, first, first & second, first & second & bits(), first | second});
  }

  std::uint32_t data_address() {
    const std::uint32_t offset = 128 + below(window_bytes - 256);
    return target_.window() + (one_in(4) ? offset : offset & ~3U);
  }

  std::uint32_t code_address() {
    const std::uint32_t address = target_.traps_begin() + 2 * below(0x100000 - 0x10000);
    return one_in(8) ? address : address | 1;
  }

  std::uint32_t integer() {
    switch (below(8)) {
      case 0:
        return one_of({0U, 0x7fffffffU, 0x80000000U, 0xffffffffU, 1U, 0x80000001U});
      case 1:
        return lanes(16);
      case 2:
        return lanes(8);
      case 3:
        return near_power_of_two();
      case 4:
        return below(one_in(4) ? 512 : 36);
      case 5:
        return data_address();
      default:
        return bits();
    }
  }

  std::uint64_t floating(thumb::FloatFormat format) {
    const int bias = format.bias();
    const int width = format.fraction_bits;
    // The limits of the format and of the narrower ones, and where integers end.
    const int centre =
        one_of({0,  0,        0,         0,   0,    2,    15,   -14,      -24,   width,
                31, bias / 2, -bias / 2, 127, -126, -149, bias, bias + 1, -bias, -bias});
    const int exponent =
        std::clamp(bias + centre + one_of({0, 0, 0, 1, -1, 2, -2, 7}), 0, 2 * bias + 1);
    const std::uint64_t all = format.least_normal() - 1;
    const std::uint64_t random = engine_() & all;
    const unsigned cut = below(width);
    const std::uint64_t fraction = one_of<std::uint64_t>(
        {0, 0, all, 1, random, random, random >> cut << cut, random >> cut, all >> cut << cut});
    return (one_in(2) ? format.sign() : 0) | static_cast<std::uint64_t>(exponent) << width |
           fraction;
  }

 private:
  std::uint32_t lanes(unsigned width) {
    const std::uint32_t sign = 1U << (width - 1);
    std::uint32_t word = 0;
    for (unsigned done = 0; done < 32; done += width) {
      word = word << width | one_of({0U, 1U, sign - 1, sign, sign, 2 * sign - 1, below(sign)});
    }
    return word;
  }

  std::uint32_t near_power_of_two() {
    const std::uint32_t power = 1U << below(32);
    return one_of({power, power - 1, -power, -power - 1});
  }

  Target target_;
  std::mt19937_64 engine_;
};

}  // namespace spillway::iss::trials
