/* A pass for Helium. It lists a batch of pixels, and takes four filters at a time through that
 * list. So their records stay in registers, and each filter comes from flash once for the whole
 * batch. */
#ifndef SPW_MULTIPLY_HELIUM_H
#define SPW_MULTIPLY_HELIUM_H

#include "spw_multiply_portable.h"
#include "spw_product_helium.h"

#if SPW_HELIUM

/* The scratch of a layer that gathers has room for 7 windows, or for all the pixels of a tile. */
enum { SPW_HELIUM_LISTED = 24, SPW_HELIUM_GATHERED = 7 };

/* One instruction loads the first three members into registers. */
typedef struct {
  uint32x4_t filters;
  int32x4_t biases;
  int32_t depth;
  int32_t offset; /* The bytes from a pixel's start to these four channels. */
  uint32_t mask;
  uint32_t saved;
} spw_helium_filters_t;

/* Runs `finish` for each listed pixel, with its four sums in q0 and their place in r0. The list has
 * each pixel's inputs and then its output, and ends with 0. Loads and multiplications alternate,
 * since the core overlaps them. */
#define SPW_HELIUM_EACH_PIXEL(finish)         \
  "ldr r5, [%[list]], #4\n"                   \
  ".p2align 2\n"                              \
  "1:\n"                                      \
  "ldm %[block], {r0-r4, r8, r10, r12, lr}\n" \
  "dlstp.8 lr, lr\n"                          \
  "2:\n"                                      \
  "vldrb.8 q0, [r5], #16\n"                   \
  "vldrb.8 q1, [r0], #16\n"                   \
  "vmladava.s8 r4, q0, q1\n"                  \
  "vldrb.8 q1, [r1], #16\n"                   \
  "vmladava.s8 r8, q0, q1\n"                  \
  "vldrb.8 q1, [r2], #16\n"                   \
  "vmladava.s8 r10, q0, q1\n"                 \
  "vldrb.8 q1, [r3], #16\n"                   \
  "vmladava.s8 r12, q0, q1\n"                 \
  "letp lr, 2b\n"                             \
  "ldrd r0, r5, [%[list]], #8\n"              \
  "ldr r1, [%[block], %[offset]]\n"           \
  "vmov q0[2], q0[0], r4, r10\n"              \
  "vmov q0[3], q0[1], r8, r12\n"              \
  "add r0, r1\n" finish                       \
  "cmp r5, #0\n"                              \
  "bne 1b\n"

#define SPW_HELIUM_FILTERS(filters)                                           \
  [block] "r"(filters), [offset] "i"(offsetof(spw_helium_filters_t, offset)), \
      [mask] "i"(offsetof(spw_helium_filters_t, mask)),                       \
      [saved] "i"(offsetof(spw_helium_filters_t, saved))
#define SPW_HELIUM_FACTORS                                                            \
  [left] "w"(left), [fractions] "w"(fractions), [right] "w"(right), [zero] "w"(zero), \
      [min] "w"(min), [max] "w"(max)
#define SPW_HELIUM_BORROWED \
  "r0", "r1", "r2", "r3", "r4", "r5", "r8", "r10", "r12", "lr", "q0", "q1", "cc", "memory"

/* With fewer than four filters left, the last stands in for the missing ones. */
SPW_INLINE uint32x4_t spw_helium_choose_filters(const spw_pass_t *pass, int32_t channel,
                                                spw_helium_filters_t *block) {
  const uint32x4_t channels =
      vminq_u32(vidupq_n_u32((uint32_t)channel, 1), vdupq_n_u32((uint32_t)pass->channels - 1));
  block->filters = vaddq_n_u32(vmulq_n_u32(channels, (uint32_t)pass->call->views[2].channel_stride),
                               spw_helium_address(pass->filters));
  return channels;
}

SPW_FUNCTION void spw_helium_accumulate_list(const spw_pass_t *pass, const uint32_t *pixels) {
  spw_helium_filters_t block;
  int32_t channel;
  block.biases = vdupq_n_s32(0);
  block.depth = pass->depth;
  for (channel = 0; channel < pass->channels; channel += 4) {
    const uint32_t *list = pixels;
    spw_helium_choose_filters(pass, channel, &block);
    block.offset = 4 * (pass->first + channel);
    block.mask = vctp32q((uint32_t)(pass->channels - channel));
    /* clang-format off */
    __asm__ volatile(
        SPW_HELIUM_SET_MASK
        SPW_HELIUM_EACH_PIXEL(
            "vpsttt\n"
            "vldrbt.8 q1, [r0]\n"
            "vaddt.i32 q0, q0, q1\n"
            "vstrbt.8 q0, [r0]\n")
        SPW_HELIUM_RESTORE_MASK
        : [list] "+&r"(list) : SPW_HELIUM_FILTERS(&block) : SPW_HELIUM_BORROWED);
    /* clang-format on */
  }
}

SPW_FUNCTION void spw_helium_multiply_list(const spw_pass_t *pass, const uint32_t *pixels) {
  const spw_product_t *product = spw_product_of(pass->call);
  const spw_record_t *records = spw_records_of(pass->call) + pass->first;
  const int32_t quick = spw_helium_is_rectified(product) ? pass->channels & ~3 : 0;
  spw_helium_filters_t block;
  int32_t channel;
  block.depth = pass->depth;
  for (channel = 0; channel < pass->channels; channel += 4) {
    const uint32_t *list = pixels;
    const spw_helium_records_t four =
        spw_helium_records(records, spw_helium_choose_filters(pass, channel, &block));
    const int32x4_t fractions = four.fractions;
    const int32x4_t right = vminq_s32(four.exponents, vdupq_n_s32(0));
    const int32x4_t left = vsubq_s32(four.exponents, right);
    const int32x4_t zero = vdupq_n_s32(product->output_zero);
    const int32x4_t min = vdupq_n_s32(product->min);
    const int32x4_t max = vdupq_n_s32(product->max);
    block.biases = four.biases;
    block.offset = pass->first + channel;
    /* clang-format off */
    if (channel < quick) {
      __asm__ volatile(
          SPW_HELIUM_EACH_PIXEL(
              "vshl.s32 q0, q0, %q[left]\n"
              "vqrdmulh.s32 q0, q0, %q[fractions]\n"
              "vrshl.s32 q0, q0, %q[right]\n"
              "vqadd.s32 q0, q0, %q[zero]\n"
              "vmax.s32 q0, q0, %q[min]\n"
              "vmin.s32 q0, q0, %q[max]\n"
              "vstrb.32 q0, [r0]\n")
          : [list] "+&r"(list) : SPW_HELIUM_FILTERS(&block), SPW_HELIUM_FACTORS
          : SPW_HELIUM_BORROWED);
    } else {
      block.mask = vctp32q((uint32_t)(pass->channels - channel));
      __asm__ volatile(
          SPW_HELIUM_SET_MASK
          SPW_HELIUM_EACH_PIXEL(
              "vshl.s32 q0, q0, %q[left]\n"
              "vqrdmulh.s32 q0, q0, %q[fractions]\n"
              "vand q1, q0, %q[right]\n"
              "vshr.s32 q1, q1, #31\n"
              "vqadd.s32 q0, q0, q1\n"
              "vrshl.s32 q0, q0, %q[right]\n"
              "vqadd.s32 q0, q0, %q[zero]\n"
              "vmax.s32 q0, q0, %q[min]\n"
              "vmin.s32 q0, q0, %q[max]\n"
              "vpst\n"
              "vstrbt.32 q0, [r0]\n")
          SPW_HELIUM_RESTORE_MASK
          : [list] "+&r"(list) : SPW_HELIUM_FILTERS(&block), SPW_HELIUM_FACTORS
          : SPW_HELIUM_BORROWED);
    }
    /* clang-format on */
  }
}

/* Lists the inputs of `count` neighbouring pixels of a row, in every other word from `entry` on. If
 * it must gather them, it does so from `buffer` on, at the pass's pitch. */
typedef void (*spw_helium_finder_t)(const spw_pass_t *pass, int32_t row, int32_t column,
                                    int32_t count, uint32_t *entry, int8_t *buffer);

SPW_INLINE int32_t spw_helium_pitch(const spw_pass_t *pass) {
  return (pass->depth + 3) & ~3;
}

SPW_INLINE void spw_helium_list_evenly(uint32_t *entry, int32_t count, const int8_t *first,
                                       int32_t step) {
  uint32_t address = spw_helium_address(first);
  do {
    *entry = address;
    entry += 2;
    address += (uint32_t)step;
  } while (--count != 0);
}

SPW_FUNCTION void spw_helium_find_inputs(const spw_pass_t *pass, int32_t row, int32_t column,
                                         int32_t count, uint32_t *entry, int8_t *buffer) {
  const spw_view_t *input = &pass->call->views[1];
  if (pass->gather == NULL) {
    spw_helium_list_evenly(entry, count, spw_pixel_of(input, row, column), input->column_stride);
    return;
  }
  for (; count != 0; --count, entry += 2, buffer += spw_helium_pitch(pass)) {
    *entry = spw_helium_address(pass->gather(pass, row, column++, buffer));
  }
}

SPW_FUNCTION void spw_helium_batches(const spw_pass_t *pass, spw_helium_finder_t find,
                                     int32_t batch) {
  const spw_call_t *call = pass->call;
  const spw_view_t *output = &call->views[0];
  uint32_t list[2 * SPW_HELIUM_LISTED + 1];
  int32_t row = 0;
  int32_t column = 0;
  if (output->channel_stride > (pass->accumulates ? 4 : 1)) {
    spw_multiply_portable(pass);
    return;
  }
  do {
    int32_t listed = 0;
    do {
      const int32_t count = spw_min(batch - listed, call->columns - column);
      find(pass, row, column, count, list + 2 * listed,
           (int8_t *)call->scratch + listed * spw_helium_pitch(pass));
      spw_helium_list_evenly(list + 2 * listed + 1, count, spw_pixel_of(output, row, column),
                             output->column_stride);
      listed += count;
      column += count;
      if (column == call->columns) {
        column = 0;
        ++row;
      }
    } while (listed < batch && row < call->rows);
    list[2 * listed] = 0;
    if (pass->accumulates) {
      spw_helium_accumulate_list(pass, list);
    } else {
      spw_helium_multiply_list(pass, list);
    }
  } while (row < call->rows);
}

SPW_INLINE void spw_multiply_helium(const spw_pass_t *pass) {
  spw_helium_batches(pass, spw_helium_find_inputs,
                     pass->gather != NULL ? SPW_HELIUM_GATHERED : SPW_HELIUM_LISTED);
}

#endif
#endif
