/* Depthwise convolutions in int8. Each input channel makes `group_outputs` output channels, and the
 * input's view starts at the one that makes the tile's first. Channels are neighbours in all three
 * views, and the filter's taps lie its `column_stride` apart. */
#ifndef SPW_DEPTHWISE_S8_H
#define SPW_DEPTHWISE_S8_H

#include "spw_depthwise_dsp.h"
#include "spw_depthwise_helium.h"
#include "spw_depthwise_portable.h"

SPW_KERNEL(spw_depthwise_s8) {
#if SPW_HELIUM
  spw_depthwise_helium(call);
#elif SPW_DSP
  spw_depthwise_dsp(call);
#else
  spw_depthwise_portable(call);
#endif
  spw_end_product(call);
}

#endif
