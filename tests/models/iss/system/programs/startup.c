#include "board.h"

extern uint32_t data_image[], data_start[], data_end[], stack_top[];
extern uint32_t __bss_start__[], __bss_end__[];
int main(void);

void unexpected(void) {
  for (;;) {
  }
}

#define HANDLER(name) void name(void) __attribute__((weak, alias("unexpected")))
HANDLER(on_nmi);
HANDLER(on_hard_fault);
HANDLER(on_usage_fault);
HANDLER(on_svc);
HANDLER(on_pendsv);
HANDLER(on_systick);
HANDLER(on_line);

void reset(void) {
  CPACR |= 0xF << 20;
  SYNC();
  for (volatile uint32_t *to = data_start, *from = data_image; to < data_end;) {
    *to++ = *from++;
  }
#ifdef WITH_LIBC
  void _start(void);
  _start();
#else
  for (volatile uint32_t* to = __bss_start__; to < __bss_end__;) {
    *to++ = 0;
  }
  const uint32_t status[] = {0x20026, main()};
  host(0x20, status);
#endif
}

__attribute__((section(".isr_vector"), used)) void (*const table[20])(void) = {
    (void (*)(void))stack_top,
    reset,
    on_nmi,
    on_hard_fault,
    [6] = on_usage_fault,
    [11] = on_svc,
    [14] = on_pendsv,
    on_systick,
    on_line,
    on_line,
    on_line,
    on_line};
