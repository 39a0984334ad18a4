// The encodings of multiplication and division.
#include <cstdint>

#include "models/iss/decode/instruction.h"
#include "models/iss/execute/alu.h"
#include "models/iss/execute/dsp.h"

namespace spillway::iss::thumb {
namespace {

void narrow_multiply(Instruction& i) {
  i.op.run = i.in_it_block() ? step<multiply_add> : step<multiply_setting_flags>;
}

void accumulates(Instruction& i) {
  i.usage.addends = i.usage.writes;
}

template <int sign, bool exchanges>
constexpr Handler dual = step<add_product<dual_product<sign, exchanges>>>;

template <int sign, bool exchanges>
constexpr Handler dual_long = step<add_product_long<dual_product<sign, exchanges>>>;

}  // namespace

void add_multiply_encodings(EncodingTable& table) {
  using Class = InstructionClass;
  using std::int32_t;
  using std::uint32_t;
  constexpr auto dsp = Class::multiply_dsp;
  constexpr auto wide = Class::multiply_long;
  // clang-format off
  table.add(Needs::base, {
    {"MUL",     "0100 0011 01mm mxxx",                     Class::multiply, nullptr, narrow_multiply},
    {"MUL",     "1111 1011 0000 nnnn 1111 dddd 0000 mmmm", Class::multiply, step<multiply_add>},
    {"MLA",     "1111 1011 0000 nnnn aaaa dddd 0000 mmmm", Class::multiply_accumulate, step<multiply_add>},
    {"MLS",     "1111 1011 0000 nnnn aaaa dddd 0001 mmmm", Class::multiply_accumulate, step<multiply_subtract>},
    {"SMULL",   "1111 1011 1000 nnnn llll hhhh 0000 mmmm", wide, step<multiply_long<int32_t, false>>},
    {"UMULL",   "1111 1011 1010 nnnn llll hhhh 0000 mmmm", wide, step<multiply_long<uint32_t, false>>},
    {"SMLAL",   "1111 1011 1100 nnnn llll hhhh 0000 mmmm", wide, step<multiply_long<int32_t, true>>, accumulates},
    {"UMLAL",   "1111 1011 1110 nnnn llll hhhh 0000 mmmm", wide, step<multiply_long<uint32_t, true>>, accumulates},
    {"SDIV",    "1111 1011 1001 nnnn ++++ dddd 1111 mmmm", Class::divide, step<divide<int32_t>>},
    {"UDIV",    "1111 1011 1011 nnnn ++++ dddd 1111 mmmm", Class::divide, step<divide<uint32_t>>},
  });
  table.add(Needs::dsp, {
    {"SMULxy",  "1111 1011 0001 nnnn 1111 dddd 00vv mmmm", dsp, step<add_product<product_of_halves>>},
    {"SMLAxy",  "1111 1011 0001 nnnn aaaa dddd 00vv mmmm", dsp, step<add_product<product_of_halves>>},
    {"SMUAD",   "1111 1011 0010 nnnn 1111 dddd 0000 mmmm", dsp, dual<1, false>},
    {"SMUADX",  "1111 1011 0010 nnnn 1111 dddd 0001 mmmm", dsp, dual<1, true>},
    {"SMLAD",   "1111 1011 0010 nnnn aaaa dddd 0000 mmmm", dsp, dual<1, false>},
    {"SMLADX",  "1111 1011 0010 nnnn aaaa dddd 0001 mmmm", dsp, dual<1, true>},
    {"SMULWy",  "1111 1011 0011 nnnn 1111 dddd 000v mmmm", dsp, step<add_product<product_of_word_and_half>>},
    {"SMLAWy",  "1111 1011 0011 nnnn aaaa dddd 000v mmmm", dsp, step<add_product<product_of_word_and_half>>},
    {"SMUSD",   "1111 1011 0100 nnnn 1111 dddd 0000 mmmm", dsp, dual<-1, false>},
    {"SMUSDX",  "1111 1011 0100 nnnn 1111 dddd 0001 mmmm", dsp, dual<-1, true>},
    {"SMLSD",   "1111 1011 0100 nnnn aaaa dddd 0000 mmmm", dsp, dual<-1, false>},
    {"SMLSDX",  "1111 1011 0100 nnnn aaaa dddd 0001 mmmm", dsp, dual<-1, true>},
    {"SMMUL",   "1111 1011 0101 nnnn 1111 dddd 000v mmmm", dsp, step<multiply_high<1>>},
    {"SMMLA",   "1111 1011 0101 nnnn aaaa dddd 000v mmmm", dsp, step<multiply_high<1>>},
    {"SMMLS",   "1111 1011 0110 nnnn aaaa dddd 000v mmmm", dsp, step<multiply_high<-1>>},
    {"USAD8",   "1111 1011 0111 nnnn 1111 dddd 0000 mmmm", dsp, step<sum_differences>},
    {"USADA8",  "1111 1011 0111 nnnn aaaa dddd 0000 mmmm", dsp, step<sum_differences>},
    {"SMLALxy", "1111 1011 1100 nnnn llll hhhh 10vv mmmm", wide, step<add_product_long<product_of_halves>>, accumulates},
    {"SMLALD",  "1111 1011 1100 nnnn llll hhhh 1100 mmmm", wide, dual_long<1, false>, accumulates},
    {"SMLALDX", "1111 1011 1100 nnnn llll hhhh 1101 mmmm", wide, dual_long<1, true>, accumulates},
    {"SMLSLD",  "1111 1011 1101 nnnn llll hhhh 1100 mmmm", wide, dual_long<-1, false>, accumulates},
    {"SMLSLDX", "1111 1011 1101 nnnn llll hhhh 1101 mmmm", wide, dual_long<-1, true>, accumulates},
    {"UMAAL",   "1111 1011 1110 nnnn llll hhhh 0110 mmmm", wide, step<multiply_add_twice>, accumulates},
  });
  // clang-format on
}

}  // namespace spillway::iss::thumb
