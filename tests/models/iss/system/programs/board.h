/* The core's registers, and semihosting without the C library. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

#define WORD(address) (*(volatile uint32_t*)(address))
#define BYTE(address) (*(volatile uint8_t*)(address))
#define DWT_CTRL WORD(0xE0001000)
#define DWT_CYCCNT WORD(0xE0001004)
#define SYST_CSR WORD(0xE000E010)
#define SYST_RVR WORD(0xE000E014)
#define SYST_CVR WORD(0xE000E018)
#define ISER WORD(0xE000E100)
#define ICER WORD(0xE000E180)
#define ISPR WORD(0xE000E200)
#define ICPR WORD(0xE000E280)
#define IABR WORD(0xE000E300)
#define IPR(line) BYTE(0xE000E400 + (line))
#define ICSR WORD(0xE000ED04)
#define VTOR WORD(0xE000ED08)
#define AIRCR WORD(0xE000ED0C)
#define SCR WORD(0xE000ED10)
#define CCR WORD(0xE000ED14)
#define SHPR(exception) BYTE(0xE000ED14 + (exception))
#define SHCSR WORD(0xE000ED24)
#define CFSR WORD(0xE000ED28)
#define HFSR WORD(0xE000ED2C)
#define CPACR WORD(0xE000ED88)
#define DEMCR WORD(0xE000EDFC)
#define STIR WORD(0xE000EF00)
#define FPCCR WORD(0xE000EF34)

#define ASM(text) __asm__ volatile(text ::: "memory")
#define SYNC() ASM("dsb\n isb")
#define SET(name, value) __asm__ volatile("msr " #name ", %0\n isb" ::"r"(value) : "memory")
#define GET(name)                                   \
  __extension__({                                   \
    uint32_t got;                                   \
    __asm__ volatile("mrs %0, " #name : "=r"(got)); \
    got;                                            \
  })
#define NOINLINE __attribute__((noinline))
#define NAKED __attribute__((naked))

static inline int host(int call, const void* parameter) {
  register int r0 __asm__("r0") = call;
  register const void* r1 __asm__("r1") = parameter;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
  return r0;
}

#endif
