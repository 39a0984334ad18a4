// The encodings of loads and stores of the core's registers.
#include "models/iss/execute/transfers.h"

#include <bit>
#include <cstdint>

#include "models/iss/decode/instruction.h"
#include "models/iss/execute/special.h"

namespace spillway::iss::thumb {
namespace {

using U8 = std::uint8_t;
using S8 = std::int8_t;
using U16 = std::uint16_t;
using S16 = std::int16_t;
using U32 = std::uint32_t;

// Each of these has the handlers of one instruction, for every way of addressing.
template <class T>
struct Load {
  template <Addressing mode>
  static constexpr Handler handler = step<load_single<T, mode>>;
};

template <class T>
struct Store {
  template <Addressing mode>
  static constexpr Handler handler = step<store_single<T, mode>>;
};

struct LoadPair {
  template <Addressing mode>
  static constexpr Handler handler = step<load_pair<mode>>;
};

struct StorePair {
  template <Addressing mode>
  static constexpr Handler handler = step<store_pair<mode>>;
};

template <class Kind>
constexpr Handler at_offset = Kind::template handler<Addressing::offset>;

template <class Kind>
constexpr Handler at_index = Kind::template handler<Addressing::indexed>;

template <unsigned scale>
void scaled(Instruction& i) {
  i.op.imm *= scale;
}

void on_stack(Instruction& i) {
  i.use_base(sp_index);
  i.op.imm *= 4;
}

template <unsigned scale>
void literal(Instruction& i) {
  const bool adds = i.usage.size == 2 || i.flag('U');
  i.op.imm = i.aligned_pc() + (adds ? scale : -scale) * i.op.imm;
}

// P adds the offset first, U adds it rather than subtracts, and W writes the sum back.
template <class Kind, unsigned scale = 1>
void indexing(Instruction& i) {
  i.op.imm *= i.flag('U') ? scale : -scale;
  if (!i.flag('W')) {
    i.undefined_if(!i.flag('P'));
    i.op.run = at_offset<Kind>;
    return;
  }
  i.unpredictable_if(i.op.n == i.op.d || i.op.n == i.op.a);
  i.write_back(i.op.imm);
  i.op.run = Kind::template handler<Addressing::post_indexed>;
  if (i.flag('P')) {
    i.op.run = Kind::template handler<Addressing::pre_indexed>;
  }
}

void into_pc(Instruction& i) {
  i.loads_pc = true;
  i.mark_branch();
}

void literal_into_pc(Instruction& i) {
  literal<1>(i);
  i.unpredictable_if(i.op.imm % 4 != 0);
  into_pc(i);
}

void indexing_into_pc(Instruction& i) {
  indexing<Load<U32>>(i);
  into_pc(i);
}

void distinct_pair(Instruction& i) {
  indexing<LoadPair, 4>(i);
  i.unpredictable_if(i.op.d == i.op.a);
}

void literal_pair(Instruction& i) {
  literal<4>(i);
  i.undefined_if(!i.flag('P') && !i.flag('W'));
  i.unpredictable_if(i.op.d == i.op.a || i.flag('W'));
}

// The value's register is no part of the address, so it has a letter of its own.
void exclusive_store(Instruction& i) {
  i.op.imm *= 4;
  i.op.m = i.read(i.field('T'));
  i.unpredictable_if(i.op.d == i.op.n || i.op.d == i.op.m || i.op.d == sp_index ||
                     i.op.m == sp_index);
}

void use_list(Instruction& i, std::uint32_t list, bool decrements, bool writes) {
  const int words = std::popcount(list);
  const bool loads = i.usage.kind == InstructionClass::load_multiple;
  i.unpredictable_if(words < (i.usage.size == 2 ? 1 : 2));
  i.usage.words = words;
  (loads ? i.usage.writes : i.usage.reads) |= list & ~core_register(pc_index);
  if (bit(list, pc_index)) {
    list ^= 1U << pc_index | 1U << spare_register;
    into_pc(i);
  }
  if (writes) {
    i.write_back((decrements ? -4 : 4) * words);
  }
  i.op.run = loads ? step<load_list> : step<store_list>;
  i.op.imm = list;
  i.op.shift = static_cast<std::uint8_t>(words);
  i.op.variant = list_variant(decrements, writes);
}

void narrow_load_list(Instruction& i) {
  use_list(i, i.op.imm, false, !bit(i.op.imm, i.op.n));
}

void narrow_store_list(Instruction& i) {
  i.unpredictable_if(bit(i.op.imm, i.op.n) && std::countr_zero(i.op.imm) != i.op.n);
  use_list(i, i.op.imm, false, true);
}

void push_list(Instruction& i) {
  i.use_base(sp_index);
  use_list(i, i.op.imm | i.field('L') << lr_index, true, true);
}

void pop_list(Instruction& i) {
  i.use_base(sp_index);
  use_list(i, i.op.imm | i.field('P') << pc_index, false, true);
}

template <bool decrements>
void wide_list(Instruction& i) {
  const std::uint32_t list = i.op.imm | i.field('L') << lr_index | i.field('P') << pc_index;
  i.unpredictable_if((i.flag('W') && bit(list, i.op.n)) || (i.flag('L') && i.flag('P')));
  use_list(i, list, decrements, i.flag('W'));
}

void add_narrow_transfers(EncodingTable& table) {
  using Class = InstructionClass;
  // clang-format off
  table.add(Needs::base, {
    {"LDR",   "0100 1ttt iiii iiii", Class::load,           at_offset<Load<U32>>, literal<4>},
    {"STR",   "0101 000m mmnn nttt", Class::store_indexed,  at_index<Store<U32>>},
    {"STRH",  "0101 001m mmnn nttt", Class::store_indexed,  at_index<Store<U16>>},
    {"STRB",  "0101 010m mmnn nttt", Class::store_indexed,  at_index<Store<U8>>},
    {"LDRSB", "0101 011m mmnn nttt", Class::load,           at_index<Load<S8>>},
    {"LDR",   "0101 100m mmnn nttt", Class::load,           at_index<Load<U32>>},
    {"LDRH",  "0101 101m mmnn nttt", Class::load,           at_index<Load<U16>>},
    {"LDRB",  "0101 110m mmnn nttt", Class::load,           at_index<Load<U8>>},
    {"LDRSH", "0101 111m mmnn nttt", Class::load,           at_index<Load<S16>>},
    {"STR",   "0110 0iii iinn nttt", Class::store,          at_offset<Store<U32>>, scaled<4>},
    {"LDR",   "0110 1iii iinn nttt", Class::load,           at_offset<Load<U32>>, scaled<4>},
    {"STRB",  "0111 0iii iinn nttt", Class::store,          at_offset<Store<U8>>},
    {"LDRB",  "0111 1iii iinn nttt", Class::load,           at_offset<Load<U8>>},
    {"STRH",  "1000 0iii iinn nttt", Class::store,          at_offset<Store<U16>>, scaled<2>},
    {"LDRH",  "1000 1iii iinn nttt", Class::load,           at_offset<Load<U16>>, scaled<2>},
    {"STR",   "1001 0ttt iiii iiii", Class::store,          at_offset<Store<U32>>, on_stack},
    {"LDR",   "1001 1ttt iiii iiii", Class::load,           at_offset<Load<U32>>, on_stack},
    {"PUSH",  "1011 010L iiii iiii", Class::store_multiple, nullptr, push_list},
    {"POP",   "1011 110P iiii iiii", Class::load_multiple,  nullptr, pop_list},
    {"STM",   "1100 0nnn iiii iiii", Class::store_multiple, nullptr, narrow_store_list},
    {"LDM",   "1100 1nnn iiii iiii", Class::load_multiple,  nullptr, narrow_load_list},
  });
  // clang-format on
}

// With no MPU, the unprivileged forms such as LDRT are the same as those with an offset.
void add_wide_singles(EncodingTable& table) {
  constexpr auto load = InstructionClass::load;
  constexpr auto store = InstructionClass::store;
  constexpr auto indexed = InstructionClass::store_indexed;
  constexpr auto hint = InstructionClass::hint;
  // clang-format off
  table.add(Needs::base, {
    {"STR",   "1111 1000 ...0 1111 .... .... .... ...."},
    {"STRB",  "1111 1000 1000 nnnn tttt iiii iiii iiii", store,   at_offset<Store<U8>>},
    {"STRB",  "1111 1000 0000 nnnn tttt 1PUW iiii iiii", store,   nullptr, indexing<Store<U8>>},
    {"STRB",  "1111 1000 0000 nnnn tttt 0000 00kk mmmm", indexed, at_index<Store<U8>>},
    {"STRH",  "1111 1000 1010 nnnn tttt iiii iiii iiii", store,   at_offset<Store<U16>>},
    {"STRH",  "1111 1000 0010 nnnn tttt 1PUW iiii iiii", store,   nullptr, indexing<Store<U16>>},
    {"STRH",  "1111 1000 0010 nnnn tttt 0000 00kk mmmm", indexed, at_index<Store<U16>>},
    {"STR",   "1111 1000 1100 nnnn tttt iiii iiii iiii", store,   at_offset<Store<U32>>},
    {"STR",   "1111 1000 0100 nnnn tttt 1PUW iiii iiii", store,   nullptr, indexing<Store<U32>>},
    {"STR",   "1111 1000 0100 nnnn tttt 0000 00kk mmmm", indexed, at_index<Store<U32>>},

    // A load of a byte or a half into the PC is PLD, PLI, or a hint with no name.
    {"PLD",   "1111 100. .0-1 1111 1111 .... .... ....", hint, step<nothing>},
    {"PLD",   "1111 100. 10.1 .... 1111 .... .... ....", hint, step<nothing>},
    {"PLD",   "1111 100. 00.1 .... 1111 1100 .... ....", hint, step<nothing>},
    {"PLD",   "1111 100. 00.1 .... 1111 0000 00.. mmmm", hint, step<nothing>},

    {"LDR",   "1111 1000 U101 1111 1111 iiii iiii iiii", load, at_offset<Load<U32>>, literal_into_pc},
    {"LDRB",  "1111 1000 U001 1111 tttt iiii iiii iiii", load, at_offset<Load<U8>>, literal<1>},
    {"LDRSB", "1111 1001 U001 1111 tttt iiii iiii iiii", load, at_offset<Load<S8>>, literal<1>},
    {"LDRH",  "1111 1000 U011 1111 tttt iiii iiii iiii", load, at_offset<Load<U16>>, literal<1>},
    {"LDRSH", "1111 1001 U011 1111 tttt iiii iiii iiii", load, at_offset<Load<S16>>, literal<1>},
    {"LDR",   "1111 1000 U101 1111 tttt iiii iiii iiii", load, at_offset<Load<U32>>, literal<1>},

    {"LDR",   "1111 1000 1101 nnnn 1111 iiii iiii iiii", load, at_offset<Load<U32>>, into_pc},
    {"LDR",   "1111 1000 0101 nnnn 1111 1PUW iiii iiii", load, nullptr, indexing_into_pc},
    {"LDR",   "1111 1000 0101 nnnn 1111 0000 00kk mmmm", load, at_index<Load<U32>>, into_pc},
    {"LDRB",  "1111 1000 1001 nnnn tttt iiii iiii iiii", load, at_offset<Load<U8>>},
    {"LDRB",  "1111 1000 0001 nnnn tttt 1PUW iiii iiii", load, nullptr, indexing<Load<U8>>},
    {"LDRB",  "1111 1000 0001 nnnn tttt 0000 00kk mmmm", load, at_index<Load<U8>>},
    {"LDRSB", "1111 1001 1001 nnnn tttt iiii iiii iiii", load, at_offset<Load<S8>>},
    {"LDRSB", "1111 1001 0001 nnnn tttt 1PUW iiii iiii", load, nullptr, indexing<Load<S8>>},
    {"LDRSB", "1111 1001 0001 nnnn tttt 0000 00kk mmmm", load, at_index<Load<S8>>},
    {"LDRH",  "1111 1000 1011 nnnn tttt iiii iiii iiii", load, at_offset<Load<U16>>},
    {"LDRH",  "1111 1000 0011 nnnn tttt 1PUW iiii iiii", load, nullptr, indexing<Load<U16>>},
    {"LDRH",  "1111 1000 0011 nnnn tttt 0000 00kk mmmm", load, at_index<Load<U16>>},
    {"LDRSH", "1111 1001 1011 nnnn tttt iiii iiii iiii", load, at_offset<Load<S16>>},
    {"LDRSH", "1111 1001 0011 nnnn tttt 1PUW iiii iiii", load, nullptr, indexing<Load<S16>>},
    {"LDRSH", "1111 1001 0011 nnnn tttt 0000 00kk mmmm", load, at_index<Load<S16>>},
    {"LDR",   "1111 1000 1101 nnnn tttt iiii iiii iiii", load, at_offset<Load<U32>>},
    {"LDR",   "1111 1000 0101 nnnn tttt 1PUW iiii iiii", load, nullptr, indexing<Load<U32>>},
    {"LDR",   "1111 1000 0101 nnnn tttt 0000 00kk mmmm", load, at_index<Load<U32>>},
  });
  // clang-format on
}

void add_ordered_and_multiple(EncodingTable& table) {
  using Class = InstructionClass;
  constexpr auto load = Class::load;
  constexpr auto store = Class::store;
  // An exclusive store cannot be buffered, since it must say whether it succeeded.
  constexpr auto waits = Class::store_indexed;
  // clang-format off
  table.add(Needs::v8m, {
    {"LDAB",   "1110 1000 1101 nnnn tttt ++++ 1000 ++++", load,  step<load_acquire<U8>>},
    {"LDAH",   "1110 1000 1101 nnnn tttt ++++ 1001 ++++", load,  step<load_acquire<U16>>},
    {"LDA",    "1110 1000 1101 nnnn tttt ++++ 1010 ++++", load,  step<load_acquire<U32>>},
    {"LDAEXB", "1110 1000 1101 nnnn tttt ++++ 1100 ++++", load,  step<load_exclusive<U8>>},
    {"LDAEXH", "1110 1000 1101 nnnn tttt ++++ 1101 ++++", load,  step<load_exclusive<U16>>},
    {"LDAEX",  "1110 1000 1101 nnnn tttt ++++ 1110 ++++", load,  step<load_exclusive<U32>>},
    {"STLB",   "1110 1000 1100 nnnn tttt ++++ 1000 ++++", store, step<store_release<U8>>},
    {"STLH",   "1110 1000 1100 nnnn tttt ++++ 1001 ++++", store, step<store_release<U16>>},
    {"STL",    "1110 1000 1100 nnnn tttt ++++ 1010 ++++", store, step<store_release<U32>>},
    {"STLEXB", "1110 1000 1100 nnnn TTTT ++++ 1100 dddd", waits, step<store_exclusive<U8>>, exclusive_store},
    {"STLEXH", "1110 1000 1100 nnnn TTTT ++++ 1101 dddd", waits, step<store_exclusive<U16>>, exclusive_store},
    {"STLEX",  "1110 1000 1100 nnnn TTTT ++++ 1110 dddd", waits, step<store_exclusive<U32>>, exclusive_store},
  });
  table.add(Needs::base, {
    {"LDREX",  "1110 1000 0101 nnnn tttt ++++ iiii iiii", load,  step<load_exclusive<U32>>, scaled<4>},
    {"LDREXB", "1110 1000 1101 nnnn tttt ++++ 0100 ++++", load,  step<load_exclusive<U8>>},
    {"LDREXH", "1110 1000 1101 nnnn tttt ++++ 0101 ++++", load,  step<load_exclusive<U16>>},
    {"STREX",  "1110 1000 0100 nnnn TTTT dddd iiii iiii", waits, step<store_exclusive<U32>>, exclusive_store},
    {"STREXB", "1110 1000 1100 nnnn TTTT ++++ 0100 dddd", waits, step<store_exclusive<U8>>, exclusive_store},
    {"STREXH", "1110 1000 1100 nnnn TTTT ++++ 0101 dddd", waits, step<store_exclusive<U16>>, exclusive_store},
    {"LDRD",   "1110 100P U1W1 1111 tttt uuuu iiii iiii", Class::load_pair, at_offset<LoadPair>, literal_pair},
    {"LDRD",   "1110 100P U1W1 nnnn tttt uuuu iiii iiii", Class::load_pair, nullptr, distinct_pair},
    {"STRD",   "1110 100P U1W0 nnnn tttt uuuu iiii iiii", Class::store_pair, nullptr, indexing<StorePair, 4>},
    {"STM",    "1110 1000 10W0 nnnn -L-i iiii iiii iiii", Class::store_multiple, nullptr, wide_list<false>},
    {"LDM",    "1110 1000 10W1 nnnn PL-i iiii iiii iiii", Class::load_multiple, nullptr, wide_list<false>},
    {"STMDB",  "1110 1001 00W0 nnnn -L-i iiii iiii iiii", Class::store_multiple, nullptr, wide_list<true>},
    {"LDMDB",  "1110 1001 00W1 nnnn PL-i iiii iiii iiii", Class::load_multiple, nullptr, wide_list<true>},
  });
  // clang-format on
}

}  // namespace

void add_transfer_encodings(EncodingTable& table) {
  add_narrow_transfers(table);
  add_wide_singles(table);
  add_ordered_and_multiple(table);
}

}  // namespace spillway::iss::thumb
