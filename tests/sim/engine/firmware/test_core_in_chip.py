"""The simulated core's accesses take the time that the platform's parts give them."""

import pytest

from bare_chip import SRAM, build, printed, settings
from program import error, report, spillway

FLASH = 0x08000000
CHIP = """
memories:
  sram:  {kind: sram, base: 0x20000000, size: 256 KiB, width: 4, banks: 1, latency_cycles: 0}
  far:   {kind: sram, base: 0x30001000, size: 128 KiB, width: 4, banks: 1, latency_cycles: 3}
  flash: {part: internal-flash, base: 0x08000000, size: 1 MiB, width: 16, wait_states: 5}
  psram: {part: aps6404l, base: 0x60000000, clock: 50 MHz, deselect: 0, bus: serial,
          uncached_base: 0x70000000}
buses:
  serial: {width: 4}
caches:
  data: {size: 1 KiB, line: 32, ways: 1, memories: [flash, psram], engines: [cpu]}
engines:
  cpu: {part: cortex-m4, clock: 100 MHz}
  dma: {kind: dma, port_width: 4, burst: 32, dimensions: 2}
pools:
  fast: {memory: sram}
  weights: {memory: flash}
"""


@pytest.fixture
def chip(write):
    return write("chip.yaml", CHIP)


WAITS = """
APART static uint32_t wait_at(uint32_t address) { return time_load(address); }
static void show(uint32_t address) { print(wait_at(address) - wait_at(0x20010000)); }
static void test(void) {
  print(wait_at(0x20010000));
  show(0x30010000);
  show(0x08010000);
  show(0x08010004);
  show(0x70000000);
  show(0x60000000);
  WORD(0x60000000) = 1;
  for (int i = 0; i < 100; ++i) __asm__ volatile(""); /* The rest of that line arrives. */
  show(0x60000400);
}
"""
# A frame of the PSRAM has 14 clocks before a read's data and 8 before a write's. A byte takes 2
# clocks, and a clock takes 2 of the core's cycles.
WORD_READ, LINE_READ, LINE_WRITE = 2 * (14 + 8), 2 * (14 + 64), 2 * (8 + 64)


@pytest.mark.parametrize(
    ("changes", "flash_miss", "psram_miss", "eviction"),
    [
        ([], 12, LINE_READ, LINE_WRITE),
        (["caches.data.miss_cycles=7"], 12 + 7, LINE_READ + 7, LINE_WRITE),
        # The core waits for the first of eight words, and not for the write-back.
        (["caches.data.early_restart=true"], pytest.approx(1.5, abs=0.5), 2 * (14 + 8), 0),
        # The second level fills a line of 64 bytes, hands over half in a cycle, and keeps the
        # first level's write-back, which takes another.
        (
            ["caches.data.next=l2", "caches.l2={size: 4K, line: 64, ways: 4, memories: [psram]}"],
            12,
            2 * (14 + 128) + 1,
            1,
        ),
    ],
)
def test_a_load_waits_for_what_its_way_takes_beyond_one_cycle(
    tmp_path, chip, changes, flash_miss, psram_miss, eviction
):
    sram, far, flash, hit, uncached, psram, evicting = printed(
        build(tmp_path, WAITS), chip, *settings(*changes)
    )
    # A load that follows another takes one cycle on the Cortex-M4, and the SRAM adds nothing.
    assert (sram, far, hit, uncached) == (1, 3, 0, WORD_READ - 1)
    assert flash == flash_miss
    assert (psram, evicting) == (psram_miss, pytest.approx(psram_miss + eviction, abs=1))


def test_the_rest_of_a_line_is_not_there_early(tmp_path, chip):
    source = """static void test(void) {
      const uint32_t start = CYCLES;
      WORD(0x60000000);
      WORD(0x6000001c);
      print(CYCLES - start);
    }"""
    program = build(tmp_path, source)
    [early] = printed(program, chip, *settings("caches.data.early_restart=true"))
    assert LINE_READ <= early <= printed(program, chip)[0]


def test_every_byte_is_counted_where_it_goes(tmp_path, chip):
    source = """static void test(void) {
      for (uint32_t at = 0; at < 2048; at += 4) {
        WORD(0x60000000 + at) = WORD(0x30010000 + at);
        *(volatile uint8_t *)(0x30012000 + at) = 1;
      }
    }"""
    result = report("exec", build(tmp_path, source), "-p", chip)
    far, psram = (result["sim"]["memories"][name] for name in ("far", "psram"))
    assert (far["read_bytes"], far["write_bytes"]) == (2048, 512)
    assert result["iss"]["stalls"]["far"]["cycles"] == 3 * 1024
    # The cache fills all 64 lines, and the second 32 push the first out.
    assert (psram["read_bytes"], psram["write_bytes"]) == (2048, 1024)
    assert result["sim"]["caches"]["data"]["write_bytes"] == 2048
    assert result["iss"]["caches"]["data"]["data_misses"] == 64


def test_the_core_and_a_camera_take_a_bus_from_each_other(tmp_path, chip):
    source = "static void test(void) { for (int i = 0; i < 2000; ++i) WORD(0x70100000); }"
    program = build(tmp_path, source)
    camera = CAMERA.format("psram"), "engines.camera={frame: 12K, burst: 32, outstanding: 1}"

    def run(*changes):
        return report("exec", program, "-p", chip, *settings(*changes))

    alone, first = run(), run(*camera, "buses.serial.priority=[camera]")
    # The camera's 384 bursts of each millisecond leave the core the rest of the bus's time.
    slowdown = first["iss"]["cycles"] / alone["iss"]["cycles"]
    assert slowdown == pytest.approx(1 / (1 - 384 * LINE_WRITE / 100_000), rel=0.1)
    assert first["sim"]["missed_deadlines"] == 0
    # Alone, a line takes 69 us. Taking turns with the core, it takes 90.
    assert run(*camera, "engines.camera.deadline=75us")["sim"]["missed_deadlines"] > 0


STRAIGHT = r"""
APART __attribute__((aligned(32))) static void straight(void) {
  __asm__ volatile(".rept 200\n add.w r0, r0, #1\n .endr" ::: "r0");
}
static void test(void) {
  for (int i = 0; i < 2; ++i) {
    const uint32_t start = CYCLES;
    straight();
    print(CYCLES - start);
  }
}
"""
CODE_CACHE = "caches.code={holds: code, size: 2K, line: 16, ways: 4, memories: flash, engines: cpu}"


@pytest.mark.parametrize(
    ("changes", "cold", "warm", "notice"),
    [
        # There are 50 words of flash, each of which holds 4 instructions and takes 6 cycles.
        (["caches.data.holds=data"], 4 + 5, 4 + 5, "every fetch goes to flash"),
        ([CODE_CACHE], 4 + 6, 4, None),
        ([CODE_CACHE, "caches.code.prefetch=true"], 6, 4, None),
        (["caches.data.size=4K"], 4 + 6, 4, "shares the cache data"),
        (["caches.data.size=4K", "caches.data.holds=both"], 4 + 6, 4, None),
    ],
)
def test_code_comes_by_its_own_way(tmp_path, chip, changes, cold, warm, notice):
    program = build(tmp_path, STRAIGHT, code=FLASH)
    times = printed(program, chip, *settings(*changes))
    assert times == [pytest.approx(50 * cold + 25, abs=25), pytest.approx(50 * warm + 15, abs=15)]
    text = spillway("exec", program, "-p", chip, *settings(*changes)).stdout
    assert notice in text if notice else "'holds" not in text


def test_a_memory_that_holds_only_code_runs_it(tmp_path):
    program = build(tmp_path, STRAIGHT, code=0, core="cortex-m7")
    assert printed(program, "stm32h753") == [pytest.approx(210, abs=10)] * 2


def test_the_formulas_know_nothing_of_the_ways_of_code():
    def simulated(*changes):
        return report("run", "mlperf-ad", "-p", "stm32h753", *settings(*changes))["sim"]

    changes = ["caches.code_cache=null", "memories.itcm=null", "caches.dcache.holds=both"]
    assert simulated(*changes, "engines.dma={registers: 0x40000000, interrupt: 9}") == simulated()


# Random loads, stores and copies, some of which interrupt, in all the memories at once.
MIXTURE = """
static volatile uint32_t interrupts;
void on_interrupt(void) {
  SPW_DMA->done = ~0U;
  interrupts = interrupts * 3 + CYCLES;
}
static uint32_t state = SEED;
static uint32_t random_below(uint32_t limit) {
  state = state * 1664525 + 1013904223;
  return (state >> 8) % limit;
}
static uint32_t anywhere(uint32_t memories) {
  static const uint32_t bases[] = {0x20010000, 0x3000f800, 0x60000000, 0x70000000, 0x08010000};
  const uint32_t base = bases[random_below(memories)];
  return base + random_below(3000);
}
static void test(void) {
  uint32_t sum = 0;
  WORD(0xE000E100) = 1;
  SPW_DMA->enable = 1;
  for (int i = 0; i < 4000; ++i) {
    const uint32_t kind = random_below(100);
    if (kind < 2) {
      const uint32_t to = anywhere(4), from = anywhere(5);
      start_copy(random_below(4), to, from, 1 + random_below(400));
    } else if (kind < 3) {
      spw_dma_wait_copy(0, random_below(4));
    } else if (kind < 35) {
      WORD(anywhere(4)) = CYCLES;
    } else {
      sum = sum * 5 + WORD(anywhere(5));
    }
  }
  while (SPW_DMA->pending != 0) {
  }
  print(sum);
  print(interrupts);
}
"""
CAMERA = (
    "engines.camera={{kind: traffic, memory: {}, direction: write, frame: 4K, lines: 8, "
    "rate: 1kHz}}"
)


@pytest.mark.parametrize(
    ("seed", "code", "changes"),
    [
        (1, FLASH, []),
        (2, SRAM, ["caches.data={ways: 2, replacement: random, miss_cycles: 0.3}"]),
        (3, FLASH, [CODE_CACHE, "caches.code.prefetch=true", "caches.data.early_restart=true"]),
        (4, FLASH, [CAMERA.format("psram"), "buses.serial.priority=[camera, cpu]"]),
        (5, FLASH, [CAMERA.format("far"), "buses.serial.chain=1024", "caches.data.chains=true"]),
        (6, FLASH, ["engines.cpu.clock=173MHz", "memories.far.clock=70MHz", "caches.data.width=2"]),
        (7, FLASH, ["engines.dma={protocol: plain, burst: 4}", "memories.sram.banks=4"]),
        (8, FLASH, ["memories.far.slower_part={from: 60K, wait_cycles: 2}"]),
    ],
)
def test_the_short_cuts_change_no_time_count_or_value(tmp_path, chip, seed, code, changes):
    program = build(tmp_path, MIXTURE, f"-DSEED={seed}", code=code)
    fast, exact = (
        report("exec", program, "-p", chip, *settings(*changes), *flags)
        for flags in ([], ["--exact"])
    )
    assert fast["verdict"] == "pass"
    for result in (fast, exact):
        result["sim"].pop("exact", None)
    assert (fast["iss"], fast["sim"]) == (exact["iss"], exact["sim"])


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (["caches.data.prefetch=true"], "only for a cache with 'holds: code'"),
        ([CODE_CACHE, "caches.data.holds=both"], "stands between"),
        ([CODE_CACHE, "caches.data.next=code"], "holds only code"),
        (["memories.psram.holds=code"], "'psram' holds only code"),
        (["memories.psram.uncached_base=0x20000000"], "change memories.psram.uncached_base"),
        (["engines.dma.registers=0x20000000"], "change engines.dma.registers"),
        (["engines.dma.registers=0x40000004"], "multiple of 0x1000"),
    ],
)
def test_a_bad_platform_is_refused(tmp_path, chip, changes, words):
    program = build(tmp_path, "static void test(void) {}")
    assert words in error("exec", program, "-p", chip, *settings(*changes))
