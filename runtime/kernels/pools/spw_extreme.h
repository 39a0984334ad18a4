/* Max pools and the largest or smallest of 8-bit values. The smallest value has the largest level
 * once all the bits are flipped. A partial result is a level in a word. */
#ifndef SPW_EXTREME_H
#define SPW_EXTREME_H

#include "spw_patch_helium.h"
#include "spw_patch_quads.h"

typedef struct {
  spw_levels_t levels;
  int32_t has_table; /* If the output has another scale, 256 bytes follow that map to it. */
} spw_extreme_t;

SPW_INLINE int8_t spw_extreme_stored(const spw_extreme_t *extreme, int8_t byte) {
  if (extreme->has_table) {
    return ((const int8_t *)(extreme + 1))[(uint8_t)byte];
  }
  return byte;
}

SPW_FUNCTION void spw_extreme_whole(const void *parameters, const spw_patch_t *patch, int8_t *to) {
  const spw_extreme_t *extreme = (const spw_extreme_t *)parameters;
  int32_t channel;
  if (patch->to_step == 1 && !extreme->has_table) {
    SPW_MAX_PATCH(patch, 0, patch->channels, &extreme->levels, to);
    return;
  }
  for (channel = 0; channel < patch->channels; channel += SPW_PATCH_BLOCK) {
    const int32_t count = spw_min(patch->channels - channel, SPW_PATCH_BLOCK);
    int8_t bytes[SPW_PATCH_BLOCK];
    int32_t index;
    SPW_MAX_PATCH(patch, channel, count, &extreme->levels, bytes);
    for (index = 0; index < count; ++index) {
      to[(channel + index) * patch->to_step] = spw_extreme_stored(extreme, bytes[index]);
    }
  }
}

SPW_FUNCTION void spw_extreme_part(const void *parameters, const spw_patch_t *patch, int8_t *to) {
  const spw_levels_t *levels = &((const spw_extreme_t *)parameters)->levels;
  int32_t channel;
  for (channel = 0; channel < patch->channels; channel += SPW_PATCH_BLOCK) {
    const int32_t count = spw_min(patch->channels - channel, SPW_PATCH_BLOCK);
    int8_t bytes[SPW_PATCH_BLOCK];
    int32_t index;
    SPW_MAX_PATCH(patch, channel, count, levels, bytes);
    for (index = 0; index < count; ++index) {
      int8_t *const at = to + (channel + index) * patch->to_step;
      const int32_t level =
          spw_max(spw_level(&bytes[index], levels->flip), patch->is_first ? 0 : spw_read_sum(at));
      memcpy(at, &level, sizeof level);
    }
  }
}

SPW_FUNCTION void spw_extreme_end(const void *parameters, const spw_patch_t *patch, int8_t *to) {
  const spw_extreme_t *extreme = (const spw_extreme_t *)parameters;
  int32_t channel;
  for (channel = 0; channel < patch->channels; ++channel) {
    const int32_t level = spw_read_sum(patch->data + channel * patch->channel_step);
    to[channel * patch->to_step] =
        spw_extreme_stored(extreme, spw_byte_of_level(level, extreme->levels.flip));
  }
}

SPW_KERNEL(spw_max_pool) {
  spw_each_window(call, spw_extreme_whole);
}

SPW_KERNEL(spw_extreme) {
  spw_each_reduced(call, spw_extreme_whole);
}

SPW_KERNEL(spw_extreme_accumulate) {
  spw_each_reduced(call, spw_extreme_part);
}

SPW_KERNEL(spw_extreme_finish) {
  spw_each_reduced(call, spw_extreme_end);
}

#endif
