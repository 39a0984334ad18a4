/* A pass multiplies each pixel of a tile by some filters. Convolutions and dense layers are made of
 * passes, so each kind of core needs only one function for them all. */
#ifndef SPW_PASS_H
#define SPW_PASS_H

#include "spw_product.h"

typedef struct spw_pass spw_pass_t;

/* Returns a pixel's `depth` inputs as one run, which it builds in `buffer` if it must. */
typedef const int8_t *(*spw_gather_t)(const spw_pass_t *pass, int32_t row, int32_t column,
                                      int8_t *buffer);

struct spw_pass {
  const spw_call_t *call;
  const int8_t *filters; /* Each is one run, and they lie the view's `channel_stride` apart. */
  int32_t depth;         /* The bytes in a filter. */
  int32_t first;         /* The first channel, counted from the tile's. */
  int32_t channels;
  int accumulates;     /* The pass adds to partial sums, and uses no records. */
  spw_gather_t gather; /* It is null if the inputs can be used where they lie. */

  /* Only `gather` uses the rest: the part of the window, and where its channels start. */
  int32_t first_row;
  int32_t rows;
  int32_t first_column;
  int32_t columns;
  int32_t input_offset;
  /* These follow from those. Rows and columns count from the start of the input's view. */
  int32_t top; /* The first tap of the tile's first pixel. */
  int32_t left;
  int32_t height; /* The padding starts here. */
  int32_t width;
  int32_t runs; /* A row of taps that starts before this column is one run of bytes. */
};

SPW_INLINE const int8_t *spw_inputs_of(const spw_pass_t *pass, int32_t row, int32_t column,
                                       int8_t *buffer) {
  return pass->gather != NULL ? pass->gather(pass, row, column, buffer)
                              : spw_pixel_of(&pass->call->views[1], row, column);
}

#endif
