/* Unpacks weights from an LZ4 block. The block comes from the compiler, so it is not checked. */
#ifndef SPW_UNPACK_H
#define SPW_UNPACK_H

#include "spw_call.h"

/* A length of 15 goes on in the bytes that follow, up to the first that is not 255. */
SPW_INLINE size_t spw_lz4_length(const uint8_t **at, size_t length) {
  size_t more = length == 15 ? 255 : 0;
  while (more == 255) {
    more = *(*at)++;
    length += more;
  }
  return length;
}

/* The call's `channels` is the size of the result. */
SPW_KERNEL(spw_unpack) {
  uint8_t *to = (uint8_t *)call->views[0].data;
  const uint8_t *const end = to + call->channels;
  const uint8_t *at = (const uint8_t *)call->views[1].data;
  for (;;) {
    const size_t token = *at++;
    size_t length = spw_lz4_length(&at, token >> 4);
    const uint8_t *match;
    memcpy(to, at, length);
    to += length;
    at += length;
    if (to == end) {
      return;
    }
    match = to - (at[0] | at[1] << 8);
    at += 2;
    /* A match may overlap what it writes, so it goes a byte at a time. */
    for (length = spw_lz4_length(&at, token & 15) + 4; length != 0; --length) {
      *to++ = *match++;
    }
  }
}

#endif
