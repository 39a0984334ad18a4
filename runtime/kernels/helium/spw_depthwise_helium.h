/* A depthwise convolution for Helium. It takes eight channels at a time through a list of a few
 * pixels' taps. Helium cannot add products to a vector of sums in one step, so
 * each tap has two widening multiplications, for the even and the odd channels, and two additions.
 * Loads, multiplications and additions use different units, and alternate so that they overlap. */
#ifndef SPW_DEPTHWISE_HELIUM_H
#define SPW_DEPTHWISE_HELIUM_H

#include "spw_product_helium.h"
#include "spw_taps_helium.h"

#if SPW_HELIUM

typedef struct {
  int16x8_t nine_weights[9];
  /* Each pair is for the even channels, and then for the odd ones. */
  int32x4_t biases[2];
  int32x4_t fractions[2];
  int32x4_t right[2];
  int32x4_t left[2];
  /* One instruction loads these four. */
  uint32_t weights;
  int32_t input; /* The first input channel. */
  int32_t stride;
  int32_t taps;
  /* One more loads these two. */
  int32_t zero;
  uint32_t is_plain; /* The layer is rectified, and none of these channels shifts left. */
  uint32_t mask;
  uint32_t saved;
} spw_helium_group_t;

/* clang-format off */

/* Adds the products of q2 and q3 to the sums. */
#define SPW_HELIUM_ADD_PRODUCTS \
  "vmullb.s16 q4, q2, q3\n"     \
  "vadd.i32 q0, q0, q4\n"       \
  "vmullt.s16 q4, q2, q3\n"     \
  "vadd.i32 q1, q1, q4\n"

#define SPW_HELIUM_TAP(from, tap)                                \
  "add " #from ", %[channel]\n"                                  \
  "vldrb.s16 q2, [" #from "]\n"                                  \
  "vldrh.16 q3, [%[block], %[nine_weights] + 16 * " #tap "]\n"   \
  SPW_HELIUM_ADD_PRODUCTS

#define SPW_HELIUM_NINE_TAPS                                                                  \
  "ldm %[list]!, {r0-r3, r12}\n"                                                              \
  SPW_HELIUM_TAP(r0, 0) "mov r0, r12\n" SPW_HELIUM_TAP(r1, 1) SPW_HELIUM_TAP(r2, 2)           \
  SPW_HELIUM_TAP(r3, 3) SPW_HELIUM_TAP(r0, 4)                                                 \
  "ldm %[list]!, {r0-r3, r12}\n"                                                              \
  SPW_HELIUM_TAP(r0, 5) SPW_HELIUM_TAP(r1, 6) SPW_HELIUM_TAP(r2, 7) SPW_HELIUM_TAP(r3, 8)

/* `load` reads a tap's inputs into q2, given its address in r0 and the input channel in r2. */
#define SPW_HELIUM_ANY_TAPS(load)          \
  "add r0, %[block], %[weights]\n"         \
  "ldm r0, {r1-r3, lr}\n"                  \
  "dls lr, lr\n"                           \
  "2:\n"                                   \
  "ldr r0, [%[list]], #4\n"                \
  load                                     \
  "vldrbt.s16 q3, [r1]\n"                  \
  "add r1, r3\n"                           \
  SPW_HELIUM_ADD_PRODUCTS                  \
  "le lr, 2b\n"                            \
  "ldr r12, [%[list]], #4\n"

/* Rescales sums as spw_helium_times does. `half` is 0 for the even channels, and 16 for the odd. */
#define SPW_HELIUM_RESCALE(sums, half)                      \
  "vldrw.32 q2, [%[block], %[left] + " #half "]\n"          \
  "vshl.s32 " #sums ", " #sums ", q2\n"                     \
  "vldrw.32 q2, [%[block], %[fractions] + " #half "]\n"     \
  "vqrdmulh.s32 " #sums ", " #sums ", q2\n"                 \
  "vldrw.32 q2, [%[block], %[right] + " #half "]\n"         \
  "vand q3, " #sums ", q2\n"                                \
  "vshr.s32 q3, q3, #31\n"                                  \
  "vqadd.s32 " #sums ", " #sums ", q3\n"                    \
  "vrshl.s32 " #sums ", " #sums ", q2\n"

#define SPW_HELIUM_RESCALE_PLAINLY(sums, half)              \
  "vldrw.32 q2, [%[block], %[fractions] + " #half "]\n"     \
  "vqrdmulh.s32 " #sums ", " #sums ", q2\n"                 \
  "vldrw.32 q3, [%[block], %[right] + " #half "]\n"         \
  "vrshl.s32 " #sums ", " #sums ", q3\n"

#define SPW_HELIUM_WIDEN(tap)        \
  "vldrb.s16 q0, [%[weights]]\n"     \
  "add %[weights], %[stride]\n"      \
  "vstrh.16 q0, [%[to], #16 * (" #tap ")]\n"

#define SPW_HELIUM_WIDEN_THREE(tap) \
  SPW_HELIUM_WIDEN(tap) SPW_HELIUM_WIDEN(tap + 1) SPW_HELIUM_WIDEN(tap + 2)

#define SPW_HELIUM_MEMBER(name) [name] "i"(offsetof(spw_helium_group_t, name))

/* `taps` adds a pixel's products to q0 and q1, and leaves the address of its output in r12. */
#define SPW_HELIUM_FILTER_PIXELS(taps)                                                       \
  __asm__ volatile(                                                                          \
      SPW_HELIUM_SET_MASK                                                                    \
      "1:\n"                                                                                 \
      "vldrw.32 q0, [%[block], %[biases]]\n"                                                 \
      "vldrw.32 q1, [%[block], %[biases] + 16]\n"                                            \
      taps                                                                                   \
      "ldrd r1, r2, [%[block], %[zero]]\n"                                                   \
      "add r0, r12, %[channel]\n"                                                            \
      "cbnz r2, 3f\n"                                                                        \
      SPW_HELIUM_RESCALE(q0, 0) SPW_HELIUM_RESCALE(q1, 16)                                   \
      "b 4f\n"                                                                               \
      "3:\n"                                                                                 \
      SPW_HELIUM_RESCALE_PLAINLY(q0, 0) SPW_HELIUM_RESCALE_PLAINLY(q1, 16)                   \
      "4:\n"                                                                                 \
      "vqmovnb.s32 q0, q0\n"                                                                 \
      "vqmovnt.s32 q0, q1\n"                                                                 \
      "vqadd.s16 q0, q0, r1\n"                                                               \
      "vmax.s16 q0, q0, %q[min]\n"                                                           \
      "vmin.s16 q0, q0, %q[max]\n"                                                           \
      "vpst\n"                                                                               \
      "vstrbt.16 q0, [r0]\n"                                                                 \
      "cmp %[list], %[end]\n"                                                                \
      "bne 1b\n"                                                                             \
      SPW_HELIUM_RESTORE_MASK                                                                \
      : [list] "+&r"(list)                                                                   \
      : [end] "r"(end), [block] "r"(&group), [channel] "r"(channel), [min] "w"(min),         \
        [max] "w"(max), [inputs] "w"(inputs), SPW_HELIUM_MEMBER(biases),                     \
        SPW_HELIUM_MEMBER(fractions), SPW_HELIUM_MEMBER(right), SPW_HELIUM_MEMBER(left),     \
        SPW_HELIUM_MEMBER(nine_weights), SPW_HELIUM_MEMBER(weights), SPW_HELIUM_MEMBER(zero),\
        SPW_HELIUM_MEMBER(mask), SPW_HELIUM_MEMBER(saved)                                    \
      : "r0", "r1", "r2", "r3", "r12", "lr", "q0", "q1", "q2", "q3", "q4", "cc", "memory")

/* clang-format on */

SPW_INLINE void spw_helium_widen_nine(const int8_t *weights, int32_t stride,
                                      spw_helium_group_t *group) {
  __asm__ volatile(SPW_HELIUM_WIDEN_THREE(0) SPW_HELIUM_WIDEN_THREE(3) SPW_HELIUM_WIDEN_THREE(6)
                   : [weights] "+&l"(weights)
                   : [stride] "r"(stride), [to] "r"(group->nine_weights)
                   : "q0", "memory");
}

/* Returns the shifts to the left. */
SPW_INLINE int32x4_t spw_helium_prepare_half(const spw_call_t *call, int32_t channel, int half,
                                             spw_helium_group_t *group) {
  const spw_helium_records_t four = spw_helium_records(
      spw_records_of(call), vminq_u32(vidupq_n_u32((uint32_t)(channel + half), 2),
                                      vdupq_n_u32((uint32_t)call->channels - 1)));
  const int32x4_t right = vminq_s32(four.exponents, vdupq_n_s32(0));
  group->biases[half] = four.biases;
  group->fractions[half] = four.fractions;
  group->right[half] = right;
  group->left[half] = vsubq_s32(four.exponents, right);
  return vsubq_s32(four.exponents, right);
}

/* Each lane's input channel, counted from the first lane's. `place` is that lane's place among the
 * channels that share its input. */
SPW_INLINE uint16x8_t spw_helium_shared_inputs(int32_t place, int32_t multiplier) {
  const uint16x8_t lanes = vidupq_n_u16(0, 1);
  uint16x8_t inputs = vdupq_n_u16(0);
  int32_t next;
  for (next = multiplier - place; next < 8; next += multiplier) {
    inputs = vaddq_m_n_u16(inputs, inputs, 1, vcmpcsq_n_u16(lanes, (uint16_t)next));
  }
  return inputs;
}

/* Makes every channel of the listed pixels. Each has the addresses of its taps, and then that of
 * its output. */
SPW_FUNCTION void spw_helium_filter_list(const spw_call_t *call, uint32_t first, uint32_t end,
                                         int32_t taps) {
  const spw_product_t *product = spw_product_of(call);
  const int32_t multiplier = product->group_outputs;
  const int32_t stride = call->views[2].column_stride;
  const int16x8_t min = vdupq_n_s16((int16_t)product->min);
  const int16x8_t max = vdupq_n_s16((int16_t)product->max);
  const uint32_t is_rectified = (uint32_t)spw_helium_is_rectified(product);
  spw_helium_group_t group;
  int32_t channel;
  group.stride = stride;
  group.taps = taps;
  group.zero = product->output_zero;
  for (channel = 0; channel < call->channels; channel += 8) {
    const int32_t count = call->channels - channel;
    const int8_t *weights = call->views[2].data + channel;
    const int32x4_t left = vorrq_s32(spw_helium_prepare_half(call, channel, 0, &group),
                                     spw_helium_prepare_half(call, channel, 1, &group));
    uint16x8_t inputs = vreinterpretq_u16_s16(min);
    uint32_t list = first;
    group.is_plain = vaddvq_s32(left) == 0 ? is_rectified : 0;
    group.mask = vctp16q((uint32_t)count);
    if (multiplier == 1 && taps == 9 && count >= 8) {
      spw_helium_widen_nine(weights, stride, &group);
      SPW_HELIUM_FILTER_PIXELS(SPW_HELIUM_NINE_TAPS);
      continue;
    }
    group.weights = spw_helium_address(weights);
    group.input = channel;
    if (multiplier == 1) {
      SPW_HELIUM_FILTER_PIXELS(SPW_HELIUM_ANY_TAPS("add r0, r2\n vpstt\n vldrbt.s16 q2, [r0]\n"));
    } else {
      const int32_t index = call->channel % multiplier + channel;
      const int32_t place = index % multiplier;
      group.input = index / multiplier;
      if (place + spw_min(count, 8) <= multiplier) {
        SPW_HELIUM_FILTER_PIXELS(
            SPW_HELIUM_ANY_TAPS("ldrsb r0, [r0, r2]\n vdup.16 q2, r0\n vpst\n"));
      } else {
        inputs = spw_helium_shared_inputs(place, multiplier);
        SPW_HELIUM_FILTER_PIXELS(
            SPW_HELIUM_ANY_TAPS("add r0, r2\n vpstt\n vldrbt.s16 q2, [r0, %q[inputs]]\n"));
      }
    }
  }
}

/* The scratch holds the list, and then the input's zero point once for each channel. */
SPW_FUNCTION void spw_depthwise_helium(const spw_call_t *call) {
  const spw_product_t *product = spw_product_of(call);
  const int32_t words = product->window.rows.taps * product->window.columns.taps + 1;
  const uint32_t list = spw_helium_address(call->scratch);
  int32_t left = call->rows * call->columns;
  int8_t *const padding = (int8_t *)call->scratch + 4 * words * spw_min(left, product->pixels);
  int32_t row = 0;
  int32_t column = 0;
  spw_helium_fill(padding, product->input_zero, call->channels);
  do {
    const int32_t count = spw_min(left, product->pixels);
    spw_helium_list_pixels(call, padding, count, words, list, &row, &column);
    spw_helium_filter_list(call, list, list + (uint32_t)(4 * words * count), words - 1);
    left -= count;
  } while (left != 0);
}

#endif
#endif
