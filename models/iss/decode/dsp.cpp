// The encodings of the DSP extension, but for its multiplications.
#include "models/iss/execute/dsp.h"

#include <cstdint>

#include "models/iss/decode/instruction.h"

namespace spillway::iss::thumb {

void add_dsp_encodings(EncodingTable& table) {
  using enum Prefix;
  using enum Stem;
  constexpr auto alu = InstructionClass::alu;
  constexpr auto simd = InstructionClass::simd;
  // clang-format off
  table.add(Needs::dsp, {
    {"SADD8",   "1111 1010 1000 nnnn 1111 dddd 0000 mmmm", simd, step<parallel<s, add8>>},
    {"QADD8",   "1111 1010 1000 nnnn 1111 dddd 0001 mmmm", simd, step<parallel<q, add8>>},
    {"SHADD8",  "1111 1010 1000 nnnn 1111 dddd 0010 mmmm", simd, step<parallel<sh, add8>>},
    {"UADD8",   "1111 1010 1000 nnnn 1111 dddd 0100 mmmm", simd, step<parallel<u, add8>>},
    {"UQADD8",  "1111 1010 1000 nnnn 1111 dddd 0101 mmmm", simd, step<parallel<uq, add8>>},
    {"UHADD8",  "1111 1010 1000 nnnn 1111 dddd 0110 mmmm", simd, step<parallel<uh, add8>>},
    {"SADD16",  "1111 1010 1001 nnnn 1111 dddd 0000 mmmm", simd, step<parallel<s, add16>>},
    {"QADD16",  "1111 1010 1001 nnnn 1111 dddd 0001 mmmm", simd, step<parallel<q, add16>>},
    {"SHADD16", "1111 1010 1001 nnnn 1111 dddd 0010 mmmm", simd, step<parallel<sh, add16>>},
    {"UADD16",  "1111 1010 1001 nnnn 1111 dddd 0100 mmmm", simd, step<parallel<u, add16>>},
    {"UQADD16", "1111 1010 1001 nnnn 1111 dddd 0101 mmmm", simd, step<parallel<uq, add16>>},
    {"UHADD16", "1111 1010 1001 nnnn 1111 dddd 0110 mmmm", simd, step<parallel<uh, add16>>},
    {"SASX",    "1111 1010 1010 nnnn 1111 dddd 0000 mmmm", simd, step<parallel<s, asx>>},
    {"QASX",    "1111 1010 1010 nnnn 1111 dddd 0001 mmmm", simd, step<parallel<q, asx>>},
    {"SHASX",   "1111 1010 1010 nnnn 1111 dddd 0010 mmmm", simd, step<parallel<sh, asx>>},
    {"UASX",    "1111 1010 1010 nnnn 1111 dddd 0100 mmmm", simd, step<parallel<u, asx>>},
    {"UQASX",   "1111 1010 1010 nnnn 1111 dddd 0101 mmmm", simd, step<parallel<uq, asx>>},
    {"UHASX",   "1111 1010 1010 nnnn 1111 dddd 0110 mmmm", simd, step<parallel<uh, asx>>},
    {"SSUB8",   "1111 1010 1100 nnnn 1111 dddd 0000 mmmm", simd, step<parallel<s, sub8>>},
    {"QSUB8",   "1111 1010 1100 nnnn 1111 dddd 0001 mmmm", simd, step<parallel<q, sub8>>},
    {"SHSUB8",  "1111 1010 1100 nnnn 1111 dddd 0010 mmmm", simd, step<parallel<sh, sub8>>},
    {"USUB8",   "1111 1010 1100 nnnn 1111 dddd 0100 mmmm", simd, step<parallel<u, sub8>>},
    {"UQSUB8",  "1111 1010 1100 nnnn 1111 dddd 0101 mmmm", simd, step<parallel<uq, sub8>>},
    {"UHSUB8",  "1111 1010 1100 nnnn 1111 dddd 0110 mmmm", simd, step<parallel<uh, sub8>>},
    {"SSUB16",  "1111 1010 1101 nnnn 1111 dddd 0000 mmmm", simd, step<parallel<s, sub16>>},
    {"QSUB16",  "1111 1010 1101 nnnn 1111 dddd 0001 mmmm", simd, step<parallel<q, sub16>>},
    {"SHSUB16", "1111 1010 1101 nnnn 1111 dddd 0010 mmmm", simd, step<parallel<sh, sub16>>},
    {"USUB16",  "1111 1010 1101 nnnn 1111 dddd 0100 mmmm", simd, step<parallel<u, sub16>>},
    {"UQSUB16", "1111 1010 1101 nnnn 1111 dddd 0101 mmmm", simd, step<parallel<uq, sub16>>},
    {"UHSUB16", "1111 1010 1101 nnnn 1111 dddd 0110 mmmm", simd, step<parallel<uh, sub16>>},
    {"SSAX",    "1111 1010 1110 nnnn 1111 dddd 0000 mmmm", simd, step<parallel<s, sax>>},
    {"QSAX",    "1111 1010 1110 nnnn 1111 dddd 0001 mmmm", simd, step<parallel<q, sax>>},
    {"SHSAX",   "1111 1010 1110 nnnn 1111 dddd 0010 mmmm", simd, step<parallel<sh, sax>>},
    {"USAX",    "1111 1010 1110 nnnn 1111 dddd 0100 mmmm", simd, step<parallel<u, sax>>},
    {"UQSAX",   "1111 1010 1110 nnnn 1111 dddd 0101 mmmm", simd, step<parallel<uq, sax>>},
    {"UHSAX",   "1111 1010 1110 nnnn 1111 dddd 0110 mmmm", simd, step<parallel<uh, sax>>},

    {"QADD",    "1111 1010 1000 nnnn 1111 dddd 1000 mmmm", simd, step<saturating_sum<1, false>>},
    {"QDADD",   "1111 1010 1000 nnnn 1111 dddd 1001 mmmm", simd, step<saturating_sum<1, true>>},
    {"QSUB",    "1111 1010 1000 nnnn 1111 dddd 1010 mmmm", simd, step<saturating_sum<-1, false>>},
    {"QDSUB",   "1111 1010 1000 nnnn 1111 dddd 1011 mmmm", simd, step<saturating_sum<-1, true>>},
    {"SEL",     "1111 1010 1010 nnnn 1111 dddd 1000 mmmm", simd, step<select_bytes>},
    {"SSAT16",  "1111 0-11 0010 nnnn 0000 dddd 00-- iiii", simd, step<saturate_halves<true>>},
    {"USAT16",  "1111 0-11 1010 nnnn 0000 dddd 00-- iiii", simd, step<saturate_halves<false>>},
    {"PKHBT",   "1110 1010 1100 nnnn -kkk dddd kk00 mmmm", simd, step<pack_bottom_top>},
    {"PKHTB",   "1110 1010 1100 nnnn -kkk dddd kk10 mmmm", simd, step<pack_top_bottom>},
    {"SXTB16",  "1111 1010 0010 1111 1111 dddd 1-kk mmmm", alu,  step<extend_two_bytes<std::int8_t>>},
    {"SXTAB16", "1111 1010 0010 nnnn 1111 dddd 1-kk mmmm", simd, step<extend_two_bytes<std::int8_t>>},
    {"UXTB16",  "1111 1010 0011 1111 1111 dddd 1-kk mmmm", alu,  step<extend_two_bytes<std::uint8_t>>},
    {"UXTAB16", "1111 1010 0011 nnnn 1111 dddd 1-kk mmmm", simd, step<extend_two_bytes<std::uint8_t>>},
  });
  // clang-format on
}

}  // namespace spillway::iss::thumb
