/* Reads and writes real numbers in tensors of several types, for kernels that are too rare to have
 * a version for each. */
#ifndef SPW_STORAGE_H
#define SPW_STORAGE_H

#include <math.h>

#include "spw_call.h"

enum { SPW_STORES_FLOAT32, SPW_STORES_INT8, SPW_STORES_UINT8, SPW_STORES_INT16 };

typedef struct {
  int32_t type;
  int32_t zero;
  int32_t scale; /* The bits of a float. */
} spw_storage_t;

SPW_INLINE float spw_float_at(const void *at) {
  float value;
  memcpy(&value, at, sizeof value);
  return value;
}

SPW_INLINE float spw_load_stored(const spw_storage_t *storage, const int8_t *at) {
  int16_t value;
  if (storage->type == SPW_STORES_FLOAT32) {
    return spw_float_at(at);
  }
  if (storage->type == SPW_STORES_INT16) {
    memcpy(&value, at, sizeof value);
  } else {
    value = (int16_t)(storage->type == SPW_STORES_INT8 ? *at : *(const uint8_t *)at);
  }
  return (float)(value - storage->zero) * spw_float_at(&storage->scale);
}

/* Halves go to the even step, and a NaN becomes zero. */
SPW_INLINE void spw_store_real(const spw_storage_t *storage, int8_t *at, float value) {
  int32_t steps;
  if (storage->type == SPW_STORES_FLOAT32) {
    memcpy(at, &value, sizeof value);
    return;
  }
  value = rintf(value / spw_float_at(&storage->scale));
  /* A float that is out of an integer's range must not be converted. */
  steps = value > 65536.0f ? 65536 : value >= -65536.0f ? (int32_t)value : value < 0 ? -65536 : 0;
  steps += storage->zero;
  if (storage->type == SPW_STORES_INT16) {
    const int16_t stored = (int16_t)spw_min(spw_max(steps, INT16_MIN), INT16_MAX);
    memcpy(at, &stored, sizeof stored);
  } else {
    const int32_t min = storage->type == SPW_STORES_INT8 ? INT8_MIN : 0;
    *(uint8_t *)at = (uint8_t)spw_min(spw_max(steps, min), min + 255);
  }
}

#endif
