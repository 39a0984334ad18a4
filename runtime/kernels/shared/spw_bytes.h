/* Copies a run of bytes. Few C libraries' memcpy uses Helium, and short runs gain the most. */
#ifndef SPW_BYTES_H
#define SPW_BYTES_H

#include "spw_helium.h"

/* `bytes` is at least 1. */
SPW_INLINE void spw_copy_bytes(int8_t *to, const int8_t *from, int32_t bytes) {
#if SPW_HELIUM
  spw_helium_copy(to, from, bytes);
#else
  memcpy(to, from, (size_t)bytes);
#endif
}

#endif
