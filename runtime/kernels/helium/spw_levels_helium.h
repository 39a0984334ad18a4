/* The step from results to 8-bit outputs of either sign, for Helium. */
#ifndef SPW_LEVELS_HELIUM_H
#define SPW_LEVELS_HELIUM_H

#include "spw_helium.h"
#include "spw_levels.h"

#if SPW_HELIUM

/* Writes four outputs, given their steps from the zero point. */
SPW_INLINE void spw_helium_write_levels(int8_t *to, int32x4_t steps, const spw_levels_t *output) {
  const int32x4_t levels =
      spw_helium_clamp(vaddq_n_s32(steps, output->zero), output->min, output->max);
  vstrbq_s32(to, veorq_s32(levels, vdupq_n_s32((int32_t)output->flip)));
}

#endif
#endif
