/* The interface between the runtime and a kernel. All of the runtime is in headers and is static,
 * so that any number of models can link into one program. */
#ifndef SPW_CALL_H
#define SPW_CALL_H

#include <string.h>

#include "spw_types.h"

#if defined(__GNUC__)
#define SPW_INLINE static inline __attribute__((always_inline, unused))
#define SPW_FUNCTION static __attribute__((noinline, unused))
#else
#define SPW_INLINE static inline
#define SPW_FUNCTION static
#endif

/* `spillway compile` finds a kernel's file by this macro, and copies it with all that it includes.
 */
#define SPW_KERNEL(name) SPW_FUNCTION void name(const spw_call_t *call)

/* A part of a tensor, seen as rows, columns and channels. Strides are in bytes, and are 0 along an
 * axis that is broadcast. Rows may lie in a ring, and so may the columns of a sliding window's
 * input. Use the functions below to reach them. */
typedef struct {
  int8_t *data;   /* The first element that the call needs. */
  int32_t offset; /* Its place in its pool. A streamed input has only this, and no `data`. */
  int32_t row_stride;
  int32_t column_stride;
  int32_t channel_stride;
  int32_t row_wrap; /* From this row or column on, elements lie `ring_bytes` lower. */
  int32_t column_wrap;
  int32_t ring_bytes;
} spw_view_t;

/* One call of a kernel, which makes a tile of its output. */
typedef struct {
  int32_t rows; /* The tile's extents, each at least 1. */
  int32_t columns;
  int32_t channels;
  int32_t depth; /* How many indices of the summed axis this call takes. */
  int32_t row;   /* Where the tile starts in the whole output, if the kernel needs to know. */
  int32_t column;
  int32_t channel;
  int32_t part; /* The first index of the summed axis. Partial sums start afresh if it is 0. */
  int layer;
  const void *parameters; /* The kernel's own structure, of 32-bit members. */
  void *scratch;          /* It is aligned to 4 bytes at least. */
  spw_state_t *state;
  /* The output or its partial sums, and then the inputs. A kernel that finishes partial sums has
   * those as its input. Sums are 32-bit, in the order of the output. */
  spw_view_t views[3];
} spw_call_t;

typedef void (*spw_kernel_t)(const spw_call_t *call);

/* Rows and columns count from the first that the call needs. */
SPW_INLINE int8_t *spw_row(const spw_view_t *view, int32_t row) {
  return view->data + (row * view->row_stride - (row >= view->row_wrap ? view->ring_bytes : 0));
}

/* How far a column lies from the start of its row. */
SPW_INLINE int32_t spw_column(const spw_view_t *view, int32_t column) {
  return column * view->column_stride - (column >= view->column_wrap ? view->ring_bytes : 0);
}

SPW_INLINE int32_t spw_min(int32_t first, int32_t second) {
  return first < second ? first : second;
}

SPW_INLINE int32_t spw_max(int32_t first, int32_t second) {
  return first > second ? first : second;
}

#endif
