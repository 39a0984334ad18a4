#include "rtl/host/registers/formula.h"

#include "tests/fixtures/catch.h"
#include "tests/fixtures/fixtures.h"

namespace spillway::test {
namespace {

int64_t register_formula(const std::string& text) {
  return rtl::Formula{parse_yaml("value: '" + text + "'", "chip.yaml").at("value"), {"bytes"}}
      .value({{"bytes", 300}});
}

}  // namespace

TEST_CASE("A register's formula is worked out as in C, but compares last", "[rtl][formula]") {
  CHECK(register_formula("3 << 16 | bytes - 1") == 0x3012b);
  CHECK(register_formula("100 - 10 - 2 * 3") == 84);
  CHECK(register_formula("(bytes + 7) / 8 % 5") == 3);
  CHECK(register_formula("~bytes & 0xff ^ 1") == 0xd2);
  CHECK(register_formula("0x1_0000_0000 >> 32") == 1);
  CHECK(register_formula("bytes & 1 == 0") == 1);
  CHECK(register_formula("!bytes || bytes >= 300 && -1 < 0") == 1);
  CHECK(register_formula("1 << 64") == 0);
}

TEST_CASE("A bad formula is refused with its place", "[rtl][formula]") {
  const auto error_in = [](const std::string& text) {
    return error_of([&] { register_formula(text); });
  };
  CHECK_HAS(error_in("byte - 1"), "chip.yaml:1: value: 'byte' has no value here; did you mean");
  CHECK_HAS(error_in("(bytes"), "expected ')' at the end of");
  CHECK_HAS(error_in("bytes 1"), "expected an operator in place of '1'");
  CHECK_HAS(error_in(""), "expected a number or a name");
  CHECK_HAS(error_in("1 / (bytes - 300)"), "divides by 0");
  CHECK_HAS(error_in(std::string(5000, '(')), "too long");
}

}  // namespace spillway::test
