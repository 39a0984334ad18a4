/* The inner loop of the kernels that only copy. */
#ifndef SPW_ELEMENTS_H
#define SPW_ELEMENTS_H

#include "spw_bytes.h"

/* Copies the call's channels of one pixel. */
SPW_INLINE void spw_copy_elements(const spw_call_t *call, int32_t size, int8_t *to,
                                  const int8_t *from) {
  const int32_t to_stride = call->views[0].channel_stride;
  const int32_t from_stride = call->views[1].channel_stride;
  const int32_t count = call->channels;
  int32_t i;
  if (to_stride == size && from_stride == size) {
    spw_copy_bytes(to, from, count * size);
  } else if (size == 1) {
    for (i = 0; i < count; ++i) {
      to[i * to_stride] = from[i * from_stride];
    }
  } else if (size == 4) {
    /* A compiler turns a copy of a known size into one load and one store. */
    for (i = 0; i < count; ++i) {
      memcpy(to + i * to_stride, from + i * from_stride, 4);
    }
  } else {
    for (i = 0; i < count; ++i) {
      memcpy(to + i * to_stride, from + i * from_stride, (size_t)size);
    }
  }
}

#endif
