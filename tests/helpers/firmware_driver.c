/* Runs jobs on compiled models for firmware.py, on the host or in QEMU. It reads jobs.bin, and
 * writes to its standard output. Both hold 32-bit numbers and tensors' bytes:
 *
 *   a job      the model, the kind of DMA, a seed, the number of runs, and each run's inputs
 *   a result   for each run: its status, instructions, stack and copies, and then its outputs
 *
 * Anything wrong ends it with a line on its standard error. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spw_types.h"

/* firmware.py writes this, with the type model_t and the list `models`. */
#include "models.h"

#if defined(SANITIZED)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

enum { NO_DMA, LATE_DMA, RANDOM_DMA };
/* The guard's size leaves the pools aligned to 16 bytes and no more. */
enum { GUARD = 272, GUARD_BYTE = 0xC3, POISON = 0x7F, MAX_PENDING = 2048, PAINTED_WORDS = 2048 };

#if defined(SPW_QEMU) && ROOM < 3900000
#define PLACE __attribute__((section(".noinit"), aligned(32)))
#else
#define PLACE __attribute__((aligned(32)))
#endif
PLACE static uint8_t room[ROOM];

static const model_t *model;
static uint8_t *inputs[MAX_ENDS];
static uint32_t dma;
static uint32_t random_state;
static uint32_t copies;
static struct {
  int ticket;
  spw_copy_t copy;
} pending[MAX_PENDING];
static int pending_count;

static void check(int holds, const char *fault) {
  if (!holds) {
    fputs(model != NULL ? model->name : "", stderr);
    fputs(": ", stderr);
    fputs(fault, stderr);
    fputs("\n", stderr);
    _Exit(1);
  }
}

#ifdef SPW_QEMU
uint32_t spw_qemu_instructions(void);

static uintptr_t semihost(uintptr_t operation, uintptr_t first, uintptr_t second, uintptr_t third) {
  const uintptr_t arguments[] = {first, second, third};
  register uintptr_t r0 __asm__("r0") = operation;
  register const uintptr_t *r1 __asm__("r1") = arguments;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

static int read_bytes(void *to, size_t size) {
  static uintptr_t file;
  file = file != 0 ? file : semihost(1, (uintptr_t) "jobs.bin", 1, 8);
  return size == 0 || semihost(6, file, (uintptr_t)to, size) == 0;
}

/* Paints the stack below this frame, and sees how much of the paint a run wears off. */
static __attribute__((noinline)) int measured_run(uint32_t *instructions, uint32_t *stack) {
  volatile uint32_t *top;
  uint32_t start;
  int words;
  int status;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  for (words = 1; words <= PAINTED_WORDS; ++words) {
    top[-words] = 0xDEADBEEF;
  }
  start = spw_qemu_instructions();
  status = model->run();
  *instructions = spw_qemu_instructions() - start;
  for (words = PAINTED_WORDS; words > 0 && top[-words] == 0xDEADBEEF; --words) {
  }
  *stack = 4 * (uint32_t)words;
  return status;
}
#else
static int read_bytes(void *to, size_t size) {
  static FILE *file;
  file = file != NULL ? file : fopen("jobs.bin", "rb");
  return fread(to, 1, size, file) == size;
}

static int measured_run(uint32_t *instructions, uint32_t *stack) {
  *instructions = *stack = 0;
  return model->run();
}
#endif

static uint32_t random_below(uint32_t limit) {
  random_state = random_state * 1664525 + 1013904223;
  return (random_state >> 8) % limit;
}

/* The mock DMA reads its source only when a copy ends, and takes the runs from last to first. */
static void finish_copy(int index) {
  const spw_copy_t copy = pending[index].copy;
  int32_t run;
  for (run = copy.count - 1; run >= 0; --run) {
    memcpy((uint8_t *)copy.to + run * copy.to_stride,
           (const uint8_t *)copy.from + run * copy.from_stride, (size_t)copy.bytes);
  }
  pending[index] = pending[--pending_count];
}

static void let_time_pass(void) {
  while (pending_count == MAX_PENDING ||
         (dma == RANDOM_DMA && pending_count > 0 && random_below(4) == 0)) {
    finish_copy((int)random_below((uint32_t)pending_count));
  }
}

static void start_copy(void *context, int ticket, const spw_copy_t *copy) {
  int32_t run;
  check(context == &dma, "a hook is given the wrong context");
  check(ticket >= 0 && ticket < SPW_TICKETS, "a copy's ticket is out of range");
  check(copy->bytes > 0 && copy->count > 0, "a copy is empty");
  let_time_pass();
  for (run = 0; run < copy->count; ++run) {
    memset((uint8_t *)copy->to + run * copy->to_stride, POISON, (size_t)copy->bytes);
  }
  pending[pending_count].ticket = ticket;
  pending[pending_count++].copy = *copy;
  ++copies;
}

static void wait_copy(void *context, int ticket) {
  int index;
  (void)context;
  let_time_pass();
  for (index = pending_count - 1; index >= 0; --index) {
    if (pending[index].ticket == ticket) {
      finish_copy(index);
    }
  }
}

static void profile(void *context, int layer) {
  (void)context;
  check(layer >= -1 && layer < model->layers, "the hook `profile` is given no layer");
  let_time_pass();
}

static int receive(void *context, int input, int32_t offset, void *to, int32_t bytes) {
  (void)context;
  check(input >= 0 && input < model->inputs && offset >= 0 && bytes > 0 &&
            (size_t)offset + (size_t)bytes <= model->input_bytes[input],
        "the hook `receive` is asked for bytes that no input has");
  memcpy(to, inputs[input] + offset, (size_t)bytes);
  return 0;
}

/* Takes room that has a guard on each side. */
static uint8_t *take(uint8_t **next, size_t size) {
  uint8_t *const start = *next + GUARD;
  memset(*next, GUARD_BYTE, GUARD);
  memset(start, POISON, size);
  memset(start + size, GUARD_BYTE, GUARD);
  ASAN_POISON_MEMORY_REGION(*next, GUARD);
  ASAN_POISON_MEMORY_REGION(start + size, GUARD);
  *next += (size + 2 * GUARD + 31) / 32 * 32;
  return start;
}

static __attribute__((no_sanitize("address"))) void check_guards(const uint8_t *pool, size_t size) {
  int at;
  for (at = 0; at < GUARD; ++at) {
    check(pool[-1 - at] == GUARD_BYTE, "a run has written below a pool");
    check(pool[size + (size_t)at] == GUARD_BYTE, "a run has written above a pool");
  }
}

static void run_once(uint8_t *fast, uint8_t *slow) {
  uint32_t record[4];
  int index;
  for (index = 0; index < model->inputs; ++index) {
    check(read_bytes(inputs[index], model->input_bytes[index]), "the job is cut short");
    if (model->input(index) != NULL) {
      memcpy(model->input(index), inputs[index], model->input_bytes[index]);
    }
  }
  copies = 0;
  record[0] = (uint32_t)measured_run(&record[1], &record[2]);
  record[3] = copies;
  check(pending_count == 0, "a copy is still under way after the run");
  check_guards(fast, model->fast_bytes);
  check_guards(slow, model->slow_bytes);
  for (index = 0; index < model->inputs; ++index) {
    check(!model->survives[index] ||
              memcmp(model->input(index), inputs[index], model->input_bytes[index]) == 0,
          "the header says that an input survives a run, but it has changed");
  }
  fwrite(record, sizeof record, 1, stdout);
  for (index = 0; index < model->outputs; ++index) {
    fwrite(model->output(index), 1, model->output_bytes[index], stdout);
  }
  if (model->state_bytes == 0) {
    memset(fast, POISON, model->fast_bytes);
    memset(slow, POISON, model->slow_bytes);
  }
}

int main(void) {
  uint32_t job[4];
  while (read_bytes(job, sizeof job)) {
    uint8_t *next = room;
    uint8_t *fast;
    uint8_t *slow;
    int index;
    model = &models[job[0]];
    dma = job[1];
    random_state = job[2];
    ASAN_UNPOISON_MEMORY_REGION(room, sizeof room);
    fast = take(&next, model->fast_bytes);
    slow = take(&next, model->slow_bytes);
    for (index = 0; index < model->inputs; ++index) {
      inputs[index] = take(&next, model->input_bytes[index]);
    }
    check(model->init(fast, model->slow_bytes > 0 ? slow : NULL) == 0, "it refuses its pools");
    model->hooks->context = &dma;
    model->hooks->receive = receive;
    model->hooks->custom = CUSTOM_HOOK;
    if (dma != NO_DMA) {
      model->hooks->start_copy = start_copy;
      model->hooks->wait_copy = wait_copy;
      model->hooks->profile = profile;
    }
    for (; job[3] > 0; --job[3]) {
      run_once(fast, slow);
    }
  }
  return 0;
}
