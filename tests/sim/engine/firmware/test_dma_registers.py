"""A program drives the DMA engine through its registers."""

import pytest

from bare_chip import build, printed, settings
from program import report

# Only the bytes take time: each word takes a cycle to read, and is written while the next is read.
PLAIN = ["rp2350", *settings("engines.dma={setup_cycles: 5000, descriptor_cycles: 100}")]

STRIDED = """
static uint8_t *const near = (uint8_t *)0x20010001, *const far = (uint8_t *)(PSRAM + 3);
static void test(void) {
  const spw_copy_t out = {far, near, 37, 9, 50, 41}, back = {near + 1000, far, 37, 9, 37, 50};
  uint32_t wrong = 0;
  for (int i = 0; i < 1400; ++i) near[i] = i < 1000 ? i * 7 : 0;
  spw_dma_start_copy(0, 3, &out);
  spw_dma_start_copy(0, 3, &back);
  print(SPW_DMA->pending);
  spw_dma_wait_copy(0, 3);
  for (int i = 0; i < 400; ++i) {
    const uint8_t expected = i < 9 * 37 ? (i / 37 * 41 + i % 37) * 7 : 0;
    wrong += near[1000 + i] != expected || (i < 9 * 37 && far[i / 37 * 50 + i % 37] != expected);
  }
  print(wrong);
  print(SPW_DMA->done);
}
"""


def test_strided_copies_of_one_channel_go_in_order(tmp_path):
    assert printed(build(tmp_path, STRIDED, "-DPSRAM=0x11000000"), "rp2350") == [8, 0, 8]


@pytest.mark.slow
def test_rtl_moves_the_bytes(tmp_path):
    program = build(tmp_path, STRIDED, "-DPSRAM=0x60000000")
    assert printed(program, "generic", "--rtl", "dma,psram") == [8, 0, 8]


def test_each_byte_arrives_when_it_is_written(tmp_path):
    source = """static void test(void) {
      WORD(0x20010000) = WORD(0x20010ffc) = 1;
      WORD(0x20020000) = WORD(0x20020ffc) = 0;
      const uint32_t start = CYCLES;
      start_copy(0, 0x20020000, 0x20010000, 4096);
      while (WORD(0x20020000) == 0) {
      }
      const uint32_t first = CYCLES - start;
      while (WORD(0x20020ffc) == 0) {
      }
      print(CYCLES - start - first);
    }"""
    # With this many banks, the loop that looks seldom gets in the copy's way.
    program = build(tmp_path, source, code=0x10000000)
    [between] = printed(program, *PLAIN, *settings("memories.sram.banks=256"))
    assert between == pytest.approx(1024, abs=250)


def test_a_copy_reads_its_source_on_time_though_the_core_looks_away(tmp_path):
    source = r"""static void test(void) {
      WORD(0x11000000) = 1;
      start_copy(0, 0x11001000, 0x11000000, 4);
      for (int i = 0; i < 1000; ++i) __asm__ volatile("");
      WORD(0x11000000) = 2;
      print(WORD(0x11001000));
      start_copy(0, 0x11002000, 0x11000000, 4);
      for (int i = 0; i < 1000; ++i) __asm__ volatile("");
      print(WORD(0x11002000));
    }"""
    assert printed(build(tmp_path, source, code=0x10000000), "rp2350") == [1, 2]


def test_a_copy_takes_its_words_and_descriptors_but_no_modelled_setup(tmp_path):
    source = """
    APART static void time_runs(int count) {
      const spw_copy_t copy = {(void *)0x20020000, (void *)0x20010000, 4096 / count, count, 0, 0};
      const uint32_t start = CYCLES;
      spw_dma_start_copy(0, 0, &copy);
      spw_dma_wait_copy(0, 0);
      print(CYCLES - start);
    }
    static void test(void) { time_runs(1), time_runs(1), time_runs(8); }"""
    program = build(tmp_path, source, code=0x10000000)
    assert printed(program, *PLAIN)[1:] == [
        pytest.approx(1024 + 25, abs=25),
        pytest.approx(1024 + 7 * 100 + 25, abs=25),
    ]
    deeper = printed(program, *PLAIN, *settings("engines.dma.dimensions=2"))
    assert deeper[2] == pytest.approx(deeper[1], abs=8)


@pytest.mark.parametrize(
    ("platform", "flash", "psram"),
    [("rp2350", 0x10000000, 0x11000000), ("generic", 0x90000000, 0x60000000)],
)
def test_a_copy_takes_as_long_as_a_plans_less_its_setup(tmp_path, platform, flash, psram):
    source = f"""static void test(void) {{
      for (int i = 0; i < 2; ++i) {{
        const uint32_t start = CYCLES;
        start_copy(0, 0x20010000, {psram}, 4096);
        spw_dma_wait_copy(0, 0);
        print(CYCLES - start);
      }}
    }}"""
    route = ["--from", "psram", "--to", "sram", "--size", "4K", "--engine", "dma"]
    planned = report("probe", "-p", platform, *route)["cycles"]
    _, warm = printed(build(tmp_path, source, code=flash), platform)
    # Both engines have 100 `setup_cycles`, and the hooks take a few dozen cycles instead.
    assert 0 < warm - (planned - 100) < 50


def test_the_core_computes_or_sleeps_until_the_interrupt_of_a_moved_engine(tmp_path):
    source = """
    static volatile uint32_t taken;
    void on_interrupt(void) {
      taken = CYCLES;
      SPW_DMA->done = 2;
    }
    static void test(void) {
      WORD(0xE000E100) = 1 << SPW_DMA_INTERRUPT;
      SPW_DMA->enable = 2;
      for (int way = 0; way < 3; ++way) {
        const uint32_t start = CYCLES;
        start_copy(1, 0x20020000, 0x15000000, 1024);
        if (way == 2) __asm__ volatile("wfi");
        else for (int i = 0; i < 3000; ++i) __asm__ volatile("");
        print(taken - start);
      }
    }"""
    flags = ["-DSPW_DMA_BASE=0x40020000", "-DSPW_DMA_INTERRUPT=11"]
    moved = settings("engines.dma={registers: 0x40020000, interrupt: 11}")
    _, computing, sleeping = printed(
        build(tmp_path, source, *flags, code=0x10000000), "rp2350", *moved
    )
    # Each word takes 16 cycles on the wires, and 5 to come back.
    assert computing == pytest.approx(256 * 21 + 100, abs=100)
    assert sleeping == pytest.approx(256 * 21 + 200, abs=200)


def test_code_that_a_copy_brings_is_run(tmp_path):
    source = """static void test(void) {
      static const uint16_t functions[] = {0x2001, 0x4770, 0x2002, 0x4770}; /* movs r0, bx lr */
      for (int i = 0; i < 2; ++i) {
        start_copy(0, 0x20010000, (uint32_t)&functions[2 * i], 4);
        spw_dma_wait_copy(0, 0);
        print(((uint32_t(*)(void))0x20010001)());
      }
    }"""
    assert printed(build(tmp_path, source), "rp2350") == [1, 2]


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("start_copy(0, 0x20010000, 0x30000000, 4)", "read from 0x30000000, where there is no"),
        ("start_copy(0, 0x10000000, 0x20010000, 4)", "in flash, which is read-only"),
        ("start_copy(0, 0x20010000, 0x11000000, 1 << 20)", "past the end of sram"),
        ("start_copy(0, 0x20010000, 0x11000000, -1)", "more than 1 GiB"),
        ("start_copy(32, 0x20010000, 0x11000000, 4)", "from 0 to 31"),
        ("SPW_DMA->channel[16].to = 0", "no channel 16"),
        ("SPW_DMA->pending = 0", "read-only"),
        ("*(volatile char *)SPW_DMA", "whole words"),
        (
            "start_copy(0, 0x20010000, 0x11000000, 4096); for (;;) SPW_DMA->channel[0].start = 0",
            "queue of channel 0 is full",
        ),
    ],
)
def test_a_bad_access_ends_with_its_cause_and_place(tmp_path, statement, words):
    program = build(tmp_path, f"APART static void test(void) {{ {statement}; }}")
    result = report("exec", program, "-p", "rp2350")
    assert result["verdict"] == "fail"
    assert words in str(result["failure"]) and "(test+" in str(result["failure"])
