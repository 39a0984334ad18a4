// The instructions that we know only by name, so that a refusal can say what it met.
#include "models/iss/decode/instruction.h"

namespace spillway::iss::thumb {
namespace {

constexpr const char* helium = "a Helium (MVE) instruction";
constexpr const char* low_overhead_loop = "a low-overhead loop instruction of ARMv8.1-M";

}  // namespace

// These lie within encodings that older cores leave UNPREDICTABLE, and so are tried first.
void add_unmodelled_encodings(EncodingTable& table) {
  // clang-format off
  table.add(Needs::unmodelled, {
    {"TrustZone's SG",                      "1110 1001 0111 1111 1110 1001 0111 1111"},
    {"TrustZone's BXNS",                    "0100 0111 0... .100"},
    {"TrustZone's BLXNS",                   "0100 0111 1... .100"},
    {"TrustZone's TTA or TTAT",             "1110 1000 0100 .... 1111 .... 1... ...."},
    {"TrustZone's VLLDM or VLSTM",          "1110 1100 001. .... .... 1010 .... ...."},
    {"a conditional select of ARMv8.1-M",   "1110 1010 0101 .... 1... .... .... ...."},
    {helium,                                "1110 1010 0101 .... 0... .... .... 11.1"},
    {"ARMv8.1-M's CLRM",                    "1110 1000 1001 1111 .... .... .... ...."},
    {"ARMv8.1-M's VSCCLRM",                 "1110 1100 1.01 1111 .... 101. .... ...."},
    {helium,                                "1111 0000 00.. .... 1110 1000 0000 0001"},
    {low_overhead_loop,                     "1111 0000 0... .... 11.0 .... .... ...1"},
    {"a branch future of ARMv8.1-M",        "1111 0... .... .... 1110 .... .... ...1"},
    {"a call into ARM state (BLX)",         "1111 0... .... .... 11.0 .... .... ...0"},
  });
  // clang-format on
}

// These take what the floating-point unit leaves of the coprocessors' encodings.
void add_coprocessor_encodings(EncodingTable& table) {
  // clang-format off
  table.add(Needs::unmodelled, {
    {helium,                                "111. 1111 .... .... .... .... .... ...."},
    {helium,                                "111. 11.. .... .... .... 111. .... ...."},
    {helium,                                "111. 11.. .... .... .... 1000 .... ...."},
    {helium,                                "1110 1110 .... .... .... 1011 ...1 ...."},
    {helium,                                "1110 1110 111. 110. .... 1010 ...1 ...."},
    {"half-precision arithmetic",           "111. 11.. .... .... .... 1001 .... ...."},
    {"a coprocessor instruction",           "111. 11.. .... .... .... 0... .... ...."},
    {"a coprocessor instruction",           "111. 11.. .... .... .... 110. .... ...."},
  });
  // clang-format on
}

}  // namespace spillway::iss::thumb
