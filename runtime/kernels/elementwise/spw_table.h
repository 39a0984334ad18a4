/* Any function of one 8-bit value. The parameters are its 256 results, by the input's byte. */
#ifndef SPW_TABLE_H
#define SPW_TABLE_H

#include "spw_call.h"
#include "spw_helium.h"

SPW_INLINE int8_t spw_entry(const void *table, int8_t byte) {
  return ((const int8_t *)table)[(uint8_t)byte];
}

SPW_KERNEL(spw_table) {
  const void *const table = call->parameters;
  const int32_t step = call->views[1].channel_stride;
  const int32_t channels = call->channels;
  const int32_t in_fours = step == 1 ? channels & ~3 : 0;
  int32_t row;
  int32_t column;
  for (row = 0; row < call->rows; ++row) {
    for (column = 0; column < call->columns; ++column) {
      int8_t *to = spw_row(&call->views[0], row) + column * call->views[0].column_stride;
      const int8_t *from = spw_row(&call->views[1], row) + column * call->views[1].column_stride;
      const int8_t *const end = from + in_fours;
      int32_t index;
#if SPW_HELIUM
      for (; end - from >= 16; from += 16, to += 16) {
        vstrbq_s8(to,
                  vldrbq_gather_offset_s8((const int8_t *)table, vldrbq_u8((const uint8_t *)from)));
      }
#endif
      for (; from != end; from += 4, to += 4) {
        /* Loads that follow each other are pipelined, so all of them come before the stores. */
        const int8_t a = spw_entry(table, from[0]);
        const int8_t b = spw_entry(table, from[1]);
        const int8_t c = spw_entry(table, from[2]);
        const int8_t d = spw_entry(table, from[3]);
        to[0] = a;
        to[1] = b;
        to[2] = c;
        to[3] = d;
      }
      for (index = 0; index < channels - in_fours; ++index) {
        to[index] = spw_entry(table, from[index * step]);
      }
    }
  }
}

#endif
