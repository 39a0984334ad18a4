/* The registers of a DMA engine on spillway's simulated chip, and the copy hooks that drive them.
 * No real chip has this map. */
#ifndef SPW_DMA_H
#define SPW_DMA_H

#include "spw_types.h"

/* The first engine is here, unless the platform's `registers` and `interrupt` keys move it. */
#ifndef SPW_DMA_BASE
#define SPW_DMA_BASE 0x4F000000U
#endif
#ifndef SPW_DMA_INTERRUPT
#define SPW_DMA_INTERRUPT 0
#endif

/* A channel makes its copies in order. The first six registers keep their values. */
typedef struct {
  volatile uint32_t to;
  volatile uint32_t from;
  volatile uint32_t bytes; /* The length of each run. */
  volatile uint32_t count; /* The number of runs. It is 1 after reset. */
  volatile int32_t to_stride;
  volatile int32_t from_stride;
  volatile uint32_t start; /* Writing a ticket, from 0 to 31, queues the copy. */
  volatile uint32_t room;  /* The queue can take this many more copies. */
} spw_dma_channel_t;

/* In the last three registers, bit n stands for ticket n. */
typedef struct {
  volatile uint32_t channels;
  volatile uint32_t pending; /* A copy with the ticket has yet to end. */
  volatile uint32_t done;    /* The ticket has stopped being pending. Writing 1 clears a bit. */
  volatile uint32_t enable;  /* The interrupt's line is high while `done & enable` is not 0. */
  uint32_t reserved[4];
  spw_dma_channel_t channel[64];
} spw_dma_t;

#define SPW_DMA ((spw_dma_t *)(uintptr_t)SPW_DMA_BASE)

/* A compiler does not know that the engine reads and writes memory. */
#if defined(__GNUC__)
#define SPW_DMA_BARRIER() __asm__ volatile("" : : : "memory")
#else
#define SPW_DMA_BARRIER() ((void)0)
#endif

/* All copies share one channel. Side by side they would break up each other's bursts, which can
 * make a serial memory several times slower. */
static inline void spw_dma_start_copy(void *context, int ticket, const spw_copy_t *copy) {
  spw_dma_channel_t *channel = &SPW_DMA->channel[0];
  (void)context;
  channel->to = (uint32_t)(uintptr_t)copy->to;
  channel->from = (uint32_t)(uintptr_t)copy->from;
  channel->bytes = (uint32_t)copy->bytes;
  channel->count = (uint32_t)copy->count;
  channel->to_stride = copy->to_stride;
  channel->from_stride = copy->from_stride;
  while (channel->room == 0) {
  }
  SPW_DMA_BARRIER();
  channel->start = (uint32_t)ticket;
}

static inline void spw_dma_wait_copy(void *context, int ticket) {
  (void)context;
  while ((SPW_DMA->pending >> ticket & 1U) != 0) {
  }
  SPW_DMA_BARRIER();
}

static inline void spw_dma_set_hooks(spw_hooks_t *hooks) {
  hooks->start_copy = spw_dma_start_copy;
  hooks->wait_copy = spw_dma_wait_copy;
}

#endif
