"""Builds small programs with no start-up code or library between them and the simulated chip."""

import subprocess

from program import ROOT, report

SRAM = 0x20000000

# Data is loaded where it is used, so nothing is copied before `test` begins.
LINKER_SCRIPT = """ENTRY(reset)
SECTIONS {{
  .isr_vector {code:#x} : {{ KEEP(*(.isr_vector)) }}
  .text : {{ *(.text*) *(.rodata*) }}
  .data {data:#x} : {{ *(.data*) *(.bss*) }}
  stack_top = {data:#x} + 0xc000;
}}
"""

PRELUDE = r"""
#include <stdint.h>
#include <string.h>
#include "spw_dma.h"

#define WORD(address) (*(volatile uint32_t *)(address))
#define CYCLES WORD(0xE0001004)
#define APART __attribute__((noinline, noclone))

static void host(int call, const void *with) {
  register int r0 __asm__("r0") = call;
  register const void *r1 __asm__("r1") = with;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

APART static void print(uint32_t number) {
  char text[12], *at = text + 10;
  text[10] = '\n';
  text[11] = 0;
  do *--at = '0' + number % 10; while (number /= 10);
  host(4, at);
}

/* The cycles of one load, with the timer's own taken off. */
static inline uint32_t time_load(uint32_t address) {
  uint32_t first, second, third, value;
  __asm__ volatile("ldr %0, [%4]\n ldr %0, [%4]\n ldr %1, [%4]\n ldr %3, [%5]\n ldr %2, [%4]"
                   : "=&l"(first), "=&l"(second), "=&l"(third), "=&l"(value)
                   : "l"(&CYCLES), "l"(address) : "memory");
  return third - second - (second - first);
}

static inline void start_copy(int ticket, uint32_t to, uint32_t from, int32_t bytes) {
  const spw_copy_t copy = {(void *)to, (const void *)from, bytes, 1, 0, 0};
  spw_dma_start_copy(0, ticket, &copy);
}

static void test(void);
__attribute__((weak)) void on_interrupt(void);

void reset(void) {
  WORD(0xE000EDFC) = 1 << 24;
  WORD(0xE0001000) = 1;
  test();
  host(0x18, (void *)0x20026);
}

extern char stack_top[];
__attribute__((section(".isr_vector"), used)) static void *const vectors[32] = {
    stack_top, reset, [16 + SPW_DMA_INTERRUPT] = on_interrupt};
"""


def build(folder, source, *flags, code=SRAM, core="cortex-m4"):
    """The source defines `test`. The program keeps within the first 64 KiB of the SRAM."""
    (folder / "bare.c").write_text(PRELUDE + source)
    (folder / "bare.ld").write_text(LINKER_SCRIPT.format(code=code, data=SRAM + 0x4000))
    command = ["arm-none-eabi-gcc", f"-mcpu={core}", "-mthumb", "-O2", "-nostartfiles", *flags]
    command += [f"-I{ROOT}/runtime/devices", f"-I{ROOT}/runtime/core", "-Tbare.ld", "bare.c"]
    done = subprocess.run([*command, "-o", "bare.elf"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return folder / "bare.elf"


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def printed(program, platform, *flags):
    result = report("exec", program, "-p", platform, *flags)
    assert result["verdict"] == "pass", result["failure"]
    return [int(word) for word in result["iss"]["output"].split()]
