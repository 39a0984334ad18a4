/* The types that an application shares with spillway's runtime. A model's own header includes it.
 */
#ifndef SPW_TYPES_H
#define SPW_TYPES_H

#include <stddef.h>
#include <stdint.h>

/* It changes whenever these types or the table's format do. */
#define SPW_VERSION 1

/* At most this many copies are under way at once. */
#define SPW_TICKETS 16

/* A custom operator may have this many inputs and outputs together. */
#define SPW_MAX_OPERANDS 8

enum {
  SPW_OK = 0,
  SPW_BAD_POOL = -1, /* A pool is missing, or is not aligned to 16 bytes. */
  SPW_NO_HOOK = -2   /* The model needs a hook that is not set. */
};

/* A copy of `count` runs, each of `bytes` bytes. The strides lead from one run to the next. */
typedef struct {
  void *to;
  const void *from;
  int32_t bytes;
  int32_t count;
  int32_t to_stride;
  int32_t from_stride;
} spw_copy_t;

/* Any hook may be null. Each is given `context` first. If `receive` or `custom` returns anything
 * but 0, the inference stops and returns that value. */
typedef struct {
  void *context;

  /* Without these two, the core copies with memcpy. `copy` lasts only for the call. Several copies
   * may start with the same ticket, and `wait_copy` returns when all of those have ended. Copies
   * may end in any order. A ticket is below SPW_TICKETS. */
  void (*start_copy)(void *context, int ticket, const spw_copy_t *copy);
  void (*wait_copy)(void *context, int ticket);

  /* Supplies bytes of a streamed input. `offset` counts from the start of that input. */
  int (*receive)(void *context, int input, int32_t offset, void *to, int32_t bytes);

  /* Runs a layer that has no kernel. `operands` holds its inputs, and then its outputs. */
  int (*custom)(void *context, int layer, void *const *operands);

  /* It is called before work on a layer begins or resumes, and with -1 when the inference ends. */
  void (*profile)(void *context, int layer);
} spw_hooks_t;

/* What the runtime remembers while it runs. An application does not touch it. */
typedef struct {
  const spw_hooks_t *hooks;
  uint32_t started; /* The number of copies that have started. */
  uint32_t pending; /* Bit n is set if the copy n before the latest has not been waited for. */
  int status;
  void *operands[SPW_MAX_OPERANDS];
} spw_state_t;

#endif
