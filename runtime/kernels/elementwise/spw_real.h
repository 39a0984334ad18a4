/* Reads and writes real numbers, which may be stored as floats or as scaled integers. A model that
 * is only partly quantized mixes the two in one operator. */
#ifndef SPW_REAL_H
#define SPW_REAL_H

#include "spw_call.h"

enum { SPW_AS_FLOAT32, SPW_AS_FLOAT16, SPW_AS_INT8, SPW_AS_UINT8, SPW_AS_INT16, SPW_AS_INT32 };

/* Parameters are words, so a float among them is kept as its bits. */
typedef uint32_t spw_real_bits_t;

typedef struct {
  int32_t type;
  int32_t zero;
  spw_real_bits_t scale;
} spw_stored_t;

typedef struct {
  spw_stored_t stored;
  int32_t ties_to_even; /* Otherwise halves are rounded away from zero. */
  spw_real_bits_t min;  /* These are a fused activation's bounds. */
  spw_real_bits_t max;
  /* Unless `step` is 0, the model rounds the result to a multiple of it before the activation. */
  spw_real_bits_t step;
  int32_t min_steps;
  int32_t max_steps;
} spw_real_output_t;

SPW_INLINE float spw_real_at(const void *from) {
  float value;
  memcpy(&value, from, sizeof value);
  return value;
}

SPW_INLINE int32_t spw_read_integer(int32_t type, const int8_t *from) {
  int16_t narrow;
  int32_t wide;
  if (type == SPW_AS_INT8 || type == SPW_AS_UINT8) {
    return type == SPW_AS_INT8 ? *from : (uint8_t)*from;
  }
  if (type == SPW_AS_INT32) {
    memcpy(&wide, from, sizeof wide);
    return wide;
  }
  memcpy(&narrow, from, sizeof narrow);
  return narrow;
}

/* A value that the type cannot hold saturates. */
SPW_INLINE void spw_write_integer(int32_t type, int8_t *to, int32_t value) {
  if (type == SPW_AS_INT32) {
    memcpy(to, &value, sizeof value);
  } else if (type == SPW_AS_INT16) {
    const int16_t narrow = (int16_t)spw_min(spw_max(value, INT16_MIN), INT16_MAX);
    memcpy(to, &narrow, sizeof narrow);
  } else {
    const int32_t min = type == SPW_AS_INT8 ? INT8_MIN : 0;
    *to = (int8_t)spw_min(spw_max(value, min), min + 255);
  }
}

SPW_INLINE float spw_real_of_half(uint32_t half) {
  const uint32_t exponent = half >> 10 & 31;
  const uint32_t bits = (exponent == 31 ? 255 : exponent + 112) << 23 | (half & 1023) << 13;
  const float size = exponent == 0 ? (float)(half & 1023) * (1.0F / 16777216) : spw_real_at(&bits);
  return half & 0x8000 ? -size : size;
}

SPW_FUNCTION float spw_read_converted(const spw_stored_t *stored, const int8_t *from) {
  const int32_t value = spw_read_integer(stored->type, from);
  return stored->type == SPW_AS_FLOAT16
             ? spw_real_of_half((uint32_t)value)
             : ((float)value - (float)stored->zero) * spw_real_at(&stored->scale);
}

SPW_INLINE float spw_read_real(const spw_stored_t *stored, const int8_t *from) {
  return stored->type == SPW_AS_FLOAT32 ? spw_real_at(from) : spw_read_converted(stored, from);
}

/* It saturates beyond any 16-bit range, and takes a NaN for 0. */
SPW_FUNCTION int32_t spw_nearest_integer(float value, int32_t ties_to_even) {
  const float size = value < 0 ? -value : value;
  int32_t whole = size > 0 ? 1 << 17 : 0;
  if (size < (float)(1 << 17)) {
    float rest;
    whole = (int32_t)size;
    rest = size - (float)whole;
    whole += ties_to_even && whole % 2 == 0 ? rest > 0.5F : rest >= 0.5F;
  }
  return value < 0 ? -whole : whole;
}

SPW_INLINE void spw_store_rounded(const spw_stored_t *stored, int8_t *to, float value,
                                  int32_t ties_to_even) {
  if (stored->type == SPW_AS_FLOAT32) {
    memcpy(to, &value, sizeof value);
    return;
  }
  spw_write_integer(
      stored->type, to,
      spw_nearest_integer(value / spw_real_at(&stored->scale), ties_to_even) + stored->zero);
}

/* Halves go to the even step. */
SPW_FUNCTION void spw_store_real(const spw_stored_t *stored, int8_t *to, float value) {
  spw_store_rounded(stored, to, value, 1);
}

/* A NaN passes through. */
SPW_INLINE float spw_between(float value, float min, float max) {
  value = value < min ? min : value;
  return value > max ? max : value;
}

SPW_INLINE float spw_bounded(const spw_real_output_t *output, float value) {
  return spw_between(value, spw_real_at(&output->min), spw_real_at(&output->max));
}

/* Whether results need only be bounded. */
SPW_INLINE int spw_is_plain(const spw_real_output_t *output) {
  return output->stored.type == SPW_AS_FLOAT32 && output->step == 0;
}

SPW_FUNCTION void spw_write_converted(const spw_real_output_t *output, int8_t *to, float value) {
  if (output->step != 0) {
    const float step = spw_real_at(&output->step);
    const int32_t steps = spw_nearest_integer(value / step, 1);
    value = (float)spw_min(spw_max(steps, output->min_steps), output->max_steps) * step;
  }
  spw_store_rounded(&output->stored, to, spw_bounded(output, value), output->ties_to_even);
}

SPW_INLINE void spw_write_real(const spw_real_output_t *output, int8_t *to, float value) {
  if (!spw_is_plain(output)) {
    spw_write_converted(output, to, value);
    return;
  }
  value = spw_bounded(output, value);
  memcpy(to, &value, sizeof value);
}

#endif
