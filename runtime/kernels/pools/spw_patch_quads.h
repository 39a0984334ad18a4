/* Sums the levels of an 8-bit patch, or finds the largest, for four channels at a time where they
 * are neighbours. This is the portable C, and the path for the DSP extension. */
#ifndef SPW_PATCH_QUADS_H
#define SPW_PATCH_QUADS_H

#include "spw_levels.h"
#include "spw_patch.h"

/* Sums whole words, shifted by each number of bytes. The bytes above the one that is wanted are
 * taken out at the end, which is exact even though the sums wrap round. */
SPW_FUNCTION void spw_sum_quads(const spw_patch_t *patch, const int8_t *from, int32_t taps,
                                int32_t step, uint32_t flip, int32_t *sums) {
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t c = 0;
  uint32_t d = 0;
  int32_t line;
  for (line = 0; line < patch->lines; ++line) {
    int32_t offset = spw_line_offset(patch, line);
    int32_t left = taps;
    do {
      const uint32_t quad = spw_read_quad(from + offset, flip);
      a += quad;
      b += quad >> 8;
      c += quad >> 16;
      d += quad >> 24;
      offset += step;
    } while (--left != 0);
  }
  sums[0] = (int32_t)(a - (b << 8));
  sums[1] = (int32_t)(b - (c << 8));
  sums[2] = (int32_t)(c - (d << 8));
  sums[3] = (int32_t)d;
}

/* Gives the sums of `count` channels, from `channel` on. */
SPW_FUNCTION void spw_sum_patch(const spw_patch_t *patch, int32_t channel, int32_t count,
                                uint32_t flip, int32_t *sums) {
  const int32_t end = channel + count;
  for (; patch->channel_step == 1 && channel + 4 <= end; channel += 4, sums += 4) {
    spw_sum_quads(patch, patch->data + channel, patch->taps, patch->tap_step, flip, sums);
  }
  for (; channel < end; ++channel) {
    const int8_t *const from = patch->data + channel * patch->channel_step;
    /* Along the innermost axis, a word holds four taps instead. */
    const int32_t quads = patch->tap_step == 1 ? patch->taps >> 2 : 0;
    int32_t sum = 0;
    int32_t line;
    int32_t tap;
    if (quads != 0) {
      int32_t parts[4];
      spw_sum_quads(patch, from, quads, 4, flip, parts);
      sum = parts[0] + parts[1] + parts[2] + parts[3];
    }
    for (line = 0; line < patch->lines; ++line) {
      const int8_t *const start = from + spw_line_offset(patch, line);
      for (tap = 4 * quads; tap < patch->taps; ++tap) {
        sum += spw_level(start + tap * patch->tap_step, flip);
      }
    }
    *sums++ = sum;
  }
}

/* Gives the bytes of the largest levels of `count` channels from `channel` on, within the bounds.
 */
SPW_FUNCTION void spw_max_patch(const spw_patch_t *patch, int32_t channel, int32_t count,
                                const spw_levels_t *levels, int8_t *to) {
  const int32_t end = channel + count;
  const int32_t step = patch->tap_step;
  const uint32_t flip = levels->flip;
  const uint32_t max = spw_quad_of(levels->max);
  int32_t line;
  for (; patch->channel_step == 1 && channel + 4 <= end; channel += 4, to += 4) {
    const int8_t *const from = patch->data + channel;
    uint32_t largest = spw_quad_of(levels->min);
    for (line = 0; line < patch->lines; ++line) {
      int32_t offset = spw_line_offset(patch, line);
      int32_t left = patch->taps;
      do {
        largest = spw_larger_levels(largest, spw_read_quad(from + offset, flip));
        offset += step;
      } while (--left != 0);
    }
    spw_write_quad(to, spw_pick_levels(largest, max, max, largest), flip);
  }
  for (; channel < end; ++channel) {
    int32_t largest = levels->min;
    int32_t tap;
    for (line = 0; line < patch->lines; ++line) {
      const int8_t *const start =
          patch->data + (channel * patch->channel_step + spw_line_offset(patch, line));
      for (tap = 0; tap < patch->taps; ++tap) {
        largest = spw_max(largest, spw_level(start + tap * step, flip));
      }
    }
    *to++ = spw_byte_of_level(spw_min(largest, levels->max), flip);
  }
}

/* A path for another instruction set defines these as its own versions. */
#if !defined(SPW_SUM_PATCH)
#define SPW_SUM_PATCH spw_sum_patch
#define SPW_MAX_PATCH spw_max_patch
#endif

/* This many channels' sums are held on the stack at once. */
enum { SPW_PATCH_BLOCK = 16 };

#endif
