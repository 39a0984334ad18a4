/* What every model's own header needs: alignment, and conversions between real numbers and stored
 * integers. */
#ifndef SPW_API_H
#define SPW_API_H

#include "spw_types.h"

/* Put it before the definition of a pool. Define it yourself for a compiler that is not here. */
#ifndef SPW_ALIGNED
#if defined(__GNUC__)
#define SPW_ALIGNED __attribute__((aligned(16)))
#elif defined(__ICCARM__)
#define SPW_ALIGNED _Pragma("data_alignment=16")
#elif defined(_MSC_VER)
#define SPW_ALIGNED __declspec(align(16))
#else
#define SPW_ALIGNED _Alignas(16)
#endif
#endif

/* Halfway between two integers, ONNX rounds to the even one and TFLite away from zero. */
enum { SPW_TIES_TO_EVEN, SPW_TIES_AWAY };

/* Rounds a number of steps, and keeps it from `min` to `max`. What is not a number gives `min`. */
static inline int32_t spw_nearest_step(float steps, int32_t min, int32_t max, int ties) {
  int32_t whole;
  float rest;
  if (!(steps > (float)min)) {
    return min;
  }
  if (steps >= (float)max) {
    return max;
  }
  whole = (int32_t)steps;
  rest = steps < 0 ? (float)whole - steps : steps - (float)whole;
  if (rest > 0.5F || (rest >= 0.5F && (ties == SPW_TIES_AWAY || whole % 2 != 0))) {
    whole += steps < 0 ? -1 : 1;
  }
  return whole;
}

/* Where an element is stored, given its row-major index. The axis of the `channels` is stored
 * innermost, though in the shape `after` elements follow each of its indices. */
static inline size_t spw_stored_index(size_t index, size_t channels, size_t after) {
  const size_t within = index % (channels * after);
  return index - within + within % after * channels + within / after;
}

static inline int spw_is_pool(const void *pool, size_t bytes) {
  return bytes == 0 || (pool != NULL && (uintptr_t)pool % 16 == 0);
}

static inline int spw_are_pools(const void *fast, size_t fast_bytes, const void *slow,
                                size_t slow_bytes) {
  const int overlap = fast_bytes != 0 && slow_bytes != 0 &&
                      (uintptr_t)fast < (uintptr_t)slow + slow_bytes &&
                      (uintptr_t)slow < (uintptr_t)fast + fast_bytes;
  return spw_is_pool(fast, fast_bytes) && spw_is_pool(slow, slow_bytes) && !overlap;
}

#endif
