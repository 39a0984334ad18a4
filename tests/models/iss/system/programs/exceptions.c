/* Exceptions, in orders that do not depend on how long an instruction takes. */
#include <stdio.h>

#include "board.h"

static char story[200];
static volatile int told;
static void (*volatile actions[4])(void);

static void tell(char letter) {
  story[told++] = letter;
}

static void print_story(const char* title) {
  SYNC();
  printf("%s: %.*s\n", title, told, story);
  told = 0;
}

static void pend(int lines) {
  ISPR = lines;
  SYNC();
}

/* Line 0 tells of its entry as A, and of its return as a. */
void on_line(void) {
  const int line = GET(ipsr) - 16;
  tell('A' + line);
  if (actions[line]) {
    actions[line]();
  }
  tell('a' + line);
}

void on_nmi(void) {
  tell('N');
}

static void pend_the_others(void) {
  pend(0xD);
}
static void pend_first(void) {
  pend(1);
}
static void tell_state(void) {
  tell('0' + IABR);
  tell('0' + (ICSR >> 11 & 1));
}

static void priorities(void) {
  IPR(0) = 0x20, IPR(1) = 0x60, IPR(2) = 0x80, IPR(3) = 0x60;
  ISER = 0xF;
  pend(0xF);
  print_story("by priority");

  actions[0] = actions[2] = tell_state, actions[1] = pend_the_others;
  STIR = 1;
  print_story("nested");

  actions[0] = actions[2] = 0, actions[1] = pend_first;
  AIRCR = 0x05FA0600; /* Only the top bit is the group's. */
  pend(2);
  AIRCR = 0x05FA0000;
  actions[1] = 0;
  print_story("grouped");

  ASM("cpsid i");
  pend(1);
  ASM("wfi"); /* It ends, although the exception is masked. */
  tell('1');
  ASM("cpsie i\n isb");
  SET(basepri, 0x60);
  pend(7);
  tell('2');
  SET(basepri_max, 0x80);
  tell('3');
  SET(basepri, 0x80);
  tell('4');
  SET(basepri, 0);
  ASM("cpsid f");
  pend(1);
  ICSR = 1u << 31;
  SYNC();
  tell('5');
  ASM("cpsie f\n isb");
  ICER = 8;
  pend(8);
  tell('0' + (ISPR >> 3 & 1));
  ICPR = 8;
  ISER = 8;
  print_story("masked");
}

static void moved_handler(void) {
  tell('M');
}

static void moved_table(void) {
  static void (*table[20])(void) __attribute__((aligned(1024)));
  const uint32_t usual = VTOR;
  table[16] = moved_handler;
  SYNC();
  VTOR = (uint32_t)table;
  pend(1);
  VTOR = usual;
  pend(1);
  print_story("moved table");
}

static volatile uint32_t last_return, last_fpccr, last_alignment;

void serve(uint32_t* frame, uint32_t exc_return) {
  last_fpccr = FPCCR & 1;
  last_return = exc_return;
  last_alignment = (uint32_t)frame % 8 + (frame[7] >> 9 & 1);
  const int number = ((uint8_t*)frame[6])[-2];
  if (number == 9) {
    SET(control, GET(control) & ~1u);
  }
  frame[0] += frame[1] * number;
  if (number == 5) {
    __asm__ volatile("vmov s0, %0\n vmsr fpscr, %0" ::"r"(0) : "s0");
  }
}

NAKED void on_svc(void) {
  ASM("tst lr, #4\n ite eq\n mrseq r0, msp\n mrsne r0, psp\n mov r1, lr\n b serve");
}

/* Each of these returns a number that shows what the exception left as it was. */
NAKED uint32_t call_unaligned(void) {
  ASM("mrs r0, control\n bic r0, #4\n msr control, r0\n isb\n"
      "push {r4}\n movs r0, #100\n movs r1, #7\n cmp r0, r0\n"
      "itte eq\n svceq 3\n addeq r0, #1000\n addne r0, #1\n pop {r4}\n bx lr");
}

NAKED uint32_t call_with_floats(void) {
  ASM("movs r1, #77\n vmov s0, r1\n mov r2, #0xC00000\n vmsr fpscr, r2\n svc 5\n"
      "vmov r0, s0\n vmrs r1, fpscr\n add r0, r0, r1, lsr #12\n movs r1, #0\n vmsr fpscr, r1\n bx "
      "lr");
}

static void print_call(const char* title, uint32_t result) {
  printf("%s: %lu %lx %lu %lu\n", title, (unsigned long)result, (unsigned long)last_return,
         (unsigned long)last_fpccr, (unsigned long)last_alignment);
}

static void supervisor(void) {
  print_call("svc", call_unaligned());
  print_call("lazy", call_with_floats());
  FPCCR &= ~(1u << 30);
  print_call("eager", call_with_floats());
  FPCCR |= 1u << 30;
  SET(control, GET(control) | 1);
  ASM("cpsid i"); /* An unprivileged thread cannot do that. */
  __asm__ volatile("svc 9" ::: "r0", "memory");
  tell('0' + GET(primask) + (GET(control) & 1));
  print_story("unprivileged");
}

void skip(uint32_t* frame) {
  tell('0' + (CFSR >> 24));
  CFSR = CFSR;
  frame[6] += 4;
}

NAKED void on_usage_fault(void) {
  ASM("mov r0, sp\n b skip");
}

static void faults(void) {
  SHCSR |= 1 << 18;
  CCR |= 0x18;
  SYNC();
  __asm__ volatile("movs r0, #0\n udiv r0, r0, r0\n ldr.w r0, [sp, #1]" ::: "r0", "cc", "memory");
  CCR &= ~0x18u;
  print_story("faults");
}

static volatile int ticks, is_switching;

void on_systick(void) {
  if (is_switching) {
    ICSR = 1 << 28;
  } else if (++ticks == 3) {
    SYST_CSR = 0;
    ICSR = 1 << 25;
  }
}

static void start_ticks(uint32_t period) {
  ticks = 0;
  SYST_RVR = period - 1;
  SYST_CVR = 0;
  SYST_CSR = 7;
}

static void timer(void) {
  start_ticks(5000);
  while (ticks < 3) {
    ASM("cpsid i");
    if (ticks < 3) {
      ASM("wfi");
    }
    ASM("cpsie i\n isb");
  }
  SYST_CVR = 0;
  SYST_CSR = 5;
  while (!(SYST_CSR >> 16 & 1)) {
  }
  SYST_CSR = 4;
  printf("ticks: %d %lu\n", ticks, (unsigned long)(SYST_CSR >> 16));
}

/* Main and two threads take turns, at each tick and whenever one yields. */
static uint32_t stacks[3][256] __attribute__((aligned(8)));
static uint32_t* saved[3];
static int running;
static volatile uint32_t answers[3], switches;

uint32_t* choose(uint32_t* sp) {
  saved[running] = sp;
  running = (running + 1) % 3;
  ++switches;
  return saved[running];
}

NAKED void on_pendsv(void) {
  ASM("mrs r0, psp\n tst lr, #16\n it eq\n vstmdbeq r0!, {s16-s31}\n stmdb r0!, {r4-r11, lr}\n"
      "bl choose\n"
      "ldmia r0!, {r4-r11, lr}\n tst lr, #16\n it eq\n vldmiaeq r0!, {s16-s31}\n msr psp, r0\n bx "
      "lr");
}

static void work(int index) {
  float real = index;
  uint32_t whole = index;
  for (int i = 0; i < 3000; ++i) {
    whole = whole % 3 ? whole * 5 + i : whole / 3 + 7;
    if (index != 1) {
      real = real * 0.75f + (whole & 0xFF);
    }
    if (i % 1000 == 0) {
      ICSR = 1 << 28;
    }
  }
  answers[index] = (whole + (uint32_t)(real * 1000)) | 1;
  while (index != 0 || !answers[1] || !answers[2]) {
    ICSR = 1 << 28;
    SYNC();
  }
}

static void threads(void) {
  for (int index = 1; index < 3; ++index) {
    uint32_t* frame = &stacks[index][256 - 8];
    frame[0] = index, frame[6] = (uint32_t)work & ~1u, frame[7] = 1 << 24;
    frame[-1] = 0xFFFFFFFD;
    saved[index] = frame - 9;
  }
  SHPR(14) = 0xE0, SHPR(15) = 0xC0;
  is_switching = 1;
  start_ticks(301);
  work(0);
  SYST_CSR = 0;
  SYNC();
}

NAKED void on_process_stack(void (*function)(void), uint32_t* top) {
  ASM("push {r4, lr}\n msr psp, r1\n mrs r1, control\n orr r1, #2\n msr control, r1\n isb\n blx "
      "r0\n"
      "mrs r1, control\n bic r1, #2\n msr control, r1\n isb\n pop {r4, pc}");
}

void try_exceptions(void) {
  priorities();
  moved_table();
  supervisor();
  timer();
  on_process_stack(threads, stacks[0] + 256);
  printf("threads: %lx %lx %lx %d\n", (unsigned long)answers[0], (unsigned long)answers[1],
         (unsigned long)answers[2], switches > 9);
  faults();
}
