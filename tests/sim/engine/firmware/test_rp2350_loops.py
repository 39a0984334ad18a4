"""The loops that harston/PicoBench timed on an RP2350, written anew and run on the simulated one.

The board's figures are from its docs/board-comparison.md at 78afd95. `pytest -s` prints each error.
"""

import functools

import pytest

from bare_chip import build, printed, settings

LOOPS = r"""
enum { FLASH = 0x10000000, PSRAM = 0x11000000, UNCACHED = 0x15000000, BUFFER = 0x20010000 };

APART static uint32_t sum(uint32_t address, uint32_t bytes) {
  uint32_t total = 0;
  for (const volatile uint32_t *p = &WORD(address); p != &WORD(address + bytes); p += 8) {
    total += p[0] + p[1] + p[2] + p[3] + p[4] + p[5] + p[6] + p[7];
  }
  return total;
}

APART static uint32_t fill(uint32_t address, uint32_t bytes) {
  for (volatile uint32_t *p = &WORD(address); p != &WORD(address + bytes); p += 8) {
    p[0] = bytes, p[1] = bytes, p[2] = bytes, p[3] = bytes;
    p[4] = bytes, p[5] = bytes, p[6] = bytes, p[7] = bytes;
  }
  return 0;
}

APART static uint32_t one(uint32_t address, uint32_t bytes) { return WORD(address); }

APART static uint32_t copy(uint32_t address, uint32_t bytes) {
  const volatile uint32_t *from = &WORD(address);
  for (volatile uint32_t *to = &WORD(address + 0x8000); bytes >= 16; bytes -= 16) {
    to[0] = from[0], to[1] = from[1], to[2] = from[2], to[3] = from[3];
    to += 4, from += 4;
  }
  return 0;
}

APART static uint32_t newlib_copy(uint32_t address, uint32_t bytes) {
  memcpy((void *)(address + 0x8000), (void *)address, bytes);
  return 0;
}

/* As on the board, a call warms the loop up, and the time includes the call. */
APART static uint32_t time_call(uint32_t (*loop)(uint32_t, uint32_t), uint32_t at, uint32_t bytes) {
  loop(at, bytes);
  register uint32_t r0 __asm__("r0") = at, r1 __asm__("r1") = bytes;
  uint32_t idle, start, end;
  __asm__ volatile("ldr %0, [%5]\n ldr %1, [%5]\n blx %6\n ldr %2, [%5]"
                   : "=&r"(idle), "=&r"(start), "=&r"(end), "+r"(r0), "+r"(r1)
                   : "r"(&CYCLES), "r"(loop) : "r2", "r3", "r12", "lr", "cc", "memory");
  return end - start - (start - idle);
}

APART static uint32_t time_copy(uint32_t to, uint32_t from) {
  const uint32_t start = CYCLES;
  start_copy(0, to, from, 16384);
  spw_dma_wait_copy(0, 0);
  return CYCLES - start;
}

/* The median over many moments after the start of a copy. Each miss is of a fresh line. */
APART static uint32_t time_miss_beside(uint32_t to, uint32_t from, uint32_t lines) {
  uint32_t sorted[63];
  for (uint32_t i = 0; i < 63; ++i) {
    start_copy(0, to, from, 512);
    for (const uint32_t start = CYCLES; CYCLES - start < 24 * i + 8;) {
    }
    const uint32_t cycles = time_load(lines + 64 * i);
    spw_dma_wait_copy(0, 0);
    uint32_t at = i;
    for (; at > 0 && sorted[at - 1] > cycles; --at) sorted[at] = sorted[at - 1];
    sorted[at] = cycles;
  }
  return sorted[31];
}

static void test(void) {
#ifdef IN_FLASH
  time_copy(BUFFER + 0x8000, BUFFER);
  print(time_copy(BUFFER + 0x8000, BUFFER));
  return;
#endif
  print(time_load(FLASH + 64));
  print(time_load(PSRAM + 64));
  print(time_call(one, FLASH, 4));
  print(time_call(one, UNCACHED, 4));
  print(time_call(sum, UNCACHED, 4096));
  print(time_call(fill, UNCACHED, 4096));
  print(time_call(sum, FLASH, 65536));
  print(time_copy(BUFFER, UNCACHED));
  print(time_copy(UNCACHED, BUFFER));
  print(time_copy(UNCACHED + 0x100000, UNCACHED));
  print(time_miss_beside(BUFFER, UNCACHED, FLASH + 0x20000));
  print(time_miss_beside(UNCACHED, BUFFER, FLASH + 0x30000));
  print(time_miss_beside(UNCACHED + 0x80000, UNCACHED, FLASH + 0x40000));
  print(time_call(copy, BUFFER, 4096));
  print(time_call(newlib_copy, BUFFER, 4096));
}
"""
ORDER = [
    *("flash miss", "psram miss", "hit", "single read", "read", "write", "cached stream"),
    *("dma read", "dma write", "dma copy"),
    *("miss beside read", "miss beside write", "miss beside copy", "memcpy", "newlib's memcpy"),
]


def cycles(size, megabytes_a_second, megahertz=150):
    return size * megahertz / megabytes_a_second


def flash(megahertz, *others):
    return (f"memories.flash.clock={megahertz}MHz", *others)


def both_at(megahertz):
    return (f"engines.cpu.clock={megahertz}MHz", f"memories.psram.clock={megahertz}MHz")


DUAL = "memories.flash.part=w25q128jv-dual"
CONTINUOUS = "memories.flash.command_clocks=0"
BOARD = [
    ("flash miss", flash(50, DUAL), 173),
    ("flash miss", flash(50, DUAL, CONTINUOUS), 149),
    ("flash miss", flash(75, DUAL, CONTINUOUS), 102),
    ("flash miss", flash(37.5), 149),
    ("flash miss", (), 113),
    ("flash miss", flash(75), 78),
    ("flash miss", flash(50, CONTINUOUS), 89),
    ("flash miss", flash(75, CONTINUOUS), 62),
    ("psram miss", (), 66),
    ("hit", (), 4),
    ("single read", (), 55),
    ("read", (), 22479),
    ("read", both_at(48), cycles(4096, 14.9, 48)),
    ("read", both_at(96), cycles(4096, 28.1, 96)),
    ("read", both_at(120), cycles(4096, 35.3, 120)),
    ("read", both_at(133), cycles(4096, 39.1, 133)),
    ("write", (), cycles(4096, 33.7)),
    ("cached stream", (), cycles(65536, 11.3)),
    ("dma read", (), cycles(16384, 29.1)),
    ("dma write", (), cycles(16384, 34.7)),
    ("dma copy", (), cycles(16384, 8.0)),
    ("miss beside read", (), 129),
    ("miss beside write", (), 129),
    ("miss beside copy", (), 207),
    ("memcpy", (), 0.89 * 4096),
    ("newlib's memcpy", (), 0.89 * 4096),
]
# The manual owns up to these, and gives their errors.
MISSES = {
    ("hit", ()): 0.25,
    ("read", both_at(48)): 0.17,
    ("miss beside copy", ()): 0.3,
    ("memcpy", ()): 0.17,
    ("newlib's memcpy", ()): 0.36,
}


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    program = build(tmp_path_factory.mktemp("loops"), LOOPS, "-fno-builtin", core="cortex-m33")

    @functools.cache
    def run(changes):
        return dict(zip(ORDER, printed(program, "rp2350", *settings(*changes)), strict=True))

    return run


def test_each_loop_is_within_a_tenth_of_the_board(simulated):
    beyond = []
    for loop, changes, board in BOARD:
        ours = simulated(changes)[loop]
        print(f"| {loop} {' '.join(changes)} | {board:.0f} | {ours} | {ours / board - 1:+.1%} |")
        if abs(ours / board - 1) > MISSES.get((loop, changes), 0.1):
            beyond.append((loop, changes, board, ours))
    assert beyond == []


def test_a_copy_within_the_sram_is_as_quick_as_the_boards(tmp_path):
    """The board runs this loop from flash, and the others from SRAM."""
    program = build(tmp_path, LOOPS, "-DIN_FLASH", code=0x10000000, core="cortex-m33")
    [ours] = printed(program, "rp2350")
    print(f"| dma in sram | {cycles(16384, 597):.0f} | {ours} |")
    assert ours == pytest.approx(cycles(16384, 597), rel=0.1)
