/* The geometry of a window that slides over an image, for convolutions and pools. */
#ifndef SPW_WINDOW_H
#define SPW_WINDOW_H

#include "spw_call.h"

typedef struct {
  int32_t extent; /* The whole input's. */
  int32_t taps;
  int32_t stride;
  int32_t dilation;
  int32_t pad; /* The padding before the input. */
} spw_slide_t;

typedef struct {
  spw_slide_t rows;
  spw_slide_t columns;
} spw_window_t;

/* The input index of the first tap for this index of the whole output. It is negative in the
 * padding. */
SPW_INLINE int32_t spw_first_tap(const spw_slide_t *slide, int32_t output) {
  return output * slide->stride - slide->pad;
}

/* The input index at which the view starts, for a tile that starts at this output index. */
SPW_INLINE int32_t spw_view_start(const spw_slide_t *slide, int32_t output) {
  return spw_max(spw_first_tap(slide, output), 0);
}

#endif
