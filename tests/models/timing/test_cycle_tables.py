"""The cores' cycle tables, on short sequences whose times are worked out from their sources."""

import subprocess

import pytest

from program import error, report

CHIP = """
memories:
  sram: {kind: sram, base: 0x20000000, size: 64 KiB, latency_cycles: 0}
  flash: {part: internal-flash, base: 0, size: 1 MiB, wait_states: 0}
engines: {cpu: {part: cortex-m4, clock: 100 MHz}}
pools: {fast: {memory: sram}, weights: {memory: flash}}
"""

# The cycles on a Cortex-M4, and on a Cortex-M33. r0 points to a word that points to itself.
SEQUENCES = {
    "adds r1, #1; adds r2, #1; adds r3, #1; adds r1, #1": (4, 4),
    "add r1, r2, r3, lsl #2; adds r1, #1": (2, 3),
    "ldr r1, [r0]": (2, 1),
    "ldr r1, [r0]; adds r1, #1": (3, 3),
    "ldr r1, [r0]; ldr r2, [r0, #4]; ldr r3, [r0, #8]": (4, 3),
    "ldr r1, [r0]; ldr r2, [r1]": (4, 3),
    "ldr r1, [r0]; str r1, [r0, #20]": (3, 2),
    "str r1, [r0, r4]": (2, 1),
    "adds r3, r0, #4; ldr r1, [r3]": (4, 2),
    "ldr r1, [r0, #2]": (3, 2),
    "ldr r1, [r0, #1]": (4, 3),
    "ldrd r1, r2, [r0]": (3, 2),
    "ldm r0, {r1, r2, r3, r5}": (5, 4),
    "smlad r1, r2, r3, r1; smlad r1, r2, r3, r1": (2, 2),
    "smlad r1, r2, r3, r1; adds r1, #1": (2, 3),
    "cmp r4, #0; it ne; movne r1, #1": (2, 2),
    # Nine of the ten branches are taken, at two cycles each.
    "movs r1, #10; 1: subs r1, #1; bne 1b": (30, 30),
    "vmul.f32 s0, s1, s2; vmul.f32 s3, s1, s2": (2, 2),
    "vmul.f32 s0, s1, s2; vadd.f32 s3, s0, s2": (3, 3),
    "vfma.f32 s0, s1, s2": (3, 3),
    "vdiv.f32 s0, s1, s2": (14, 14),
}
SUMS = ".rept 20; add.w r1, r1, #1; add.w r2, r2, #1; .endr"
PRODUCTS = ".rept 20; smlad r1, r3, r3, r1; smlad r2, r3, r3, r2; .endr"

PROGRAM = """
  .syntax unified
  .thumb
  .word 0x20010000, _start
  .global _start
  .thumb_func
_start:
  ldr r0, =0xE000ED88; ldr r1, =0xF00000; str r1, [r0]
  ldr r0, =0xE000EDFC; ldr r1, =0x1000000; str r1, [r0]
  ldr r7, =0xE0001000; movs r1, #1; str r1, [r7]
  ldr r0, =0x20000000; str r0, [r0]; add r6, r0, #256; movs r4, #16
  b 2f
  .ltorg
2:
%s
  add r1, r0, #256; movs r0, #4; bkpt 0xab
  movs r0, #0x18; ldr r1, =0x20026; bkpt 0xab
"""
# The moves keep the sequence apart from the counter's loads. Each time is printed as a letter.
TIMED = """
  .balign 4; ldr.w r8, [r7, #4]; mov.w r12, r12; mov.w r11, r11
  %s
  mov.w r12, r12; mov.w r11, r11; ldr.w r9, [r7, #4]
  sub r9, r9, r8; add r9, r9, #48; strb r9, [r6], #1; strb r4, [r6]; movs r1, #0; strb r1, [r6]
"""


@pytest.fixture(scope="module")
def cycles_on(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sequences")
    sequences = [*SEQUENCES, SUMS, PRODUCTS]
    (folder / "chip.yaml").write_text(CHIP)
    (folder / "main.s").write_text(PROGRAM % "".join(TIMED % one for one in ["", *sequences]))
    flags = ["-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard", "-nostdlib", "-Ttext=0"]
    subprocess.run(["arm-none-eabi-gcc", *flags, "main.s"], cwd=folder, check=True)

    def run(setting):
        result = report("exec", folder / "a.out", "-p", folder / "chip.yaml", "--set", setting)
        empty, *times = map(ord, result["iss"]["output"].strip())
        return {one: time - empty for one, time in zip(sequences, times, strict=True)}, result

    return run


@pytest.mark.parametrize(("core", "column"), [("cortex-m4", 0), ("cortex-m33", 1)])
def test_short_sequences_take_what_the_sources_say(cycles_on, core, column):
    cycles, result = cycles_on(f"engines.cpu.part={core}")
    expected = {sequence: times[column] for sequence, times in SEQUENCES.items()}
    assert cycles == expected | {SUMS: 40, PRODUCTS: 40}
    assert not result["iss"]["approximate"]


def test_the_m7_pairs_sums_but_not_products(cycles_on):
    cycles, result = cycles_on("engines.cpu.part=cortex-m7")
    assert (cycles[SUMS], cycles[PRODUCTS]) == pytest.approx((20, 40), abs=2)
    assert result["iss"]["approximate"]


@pytest.mark.parametrize("core", ["cortex-m55", "cortex-m85", "generic-mcu"])
def test_other_arm_cores_borrow_a_table_and_say_so(cycles_on, core):
    _, result = cycles_on(f"engines.cpu.part={core}")
    assert result["iss"]["approximate"]
    assert ("without Helium" in str(result)) == (core != "generic-mcu")


def test_a_platform_can_change_a_table(cycles_on):
    cycles, _ = cycles_on("engines.cpu.cycle_table={part: cortex-m4-cycles, cycles: {load: 5}}")
    assert (cycles["ldr r1, [r0]"], cycles[SUMS]) == (5, 40)


def test_the_formulas_follow_a_changed_table(write):
    """Two MACs take one multiplication, so a cycle more for each adds at least half the MACs."""
    flags = ("run", "mlperf-ad", "-p", write("chip.yaml", CHIP), "--runtime", "spillway")
    slower = "engines.cpu.cycle_table={part: cortex-m4-cycles, cycles: {multiply_dsp: 2}}"
    usual, changed = report(*flags), report(*flags, "--set", slower)
    added = (changed["sim"]["latency_s"] - usual["sim"]["latency_s"]) * 100e6
    assert added == pytest.approx(usual["model"]["macs"] / 2, rel=0.05)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("cycle_table=cortex-m4", "not a cycle_table"),
        ("cycle_table={part: cortex-m4-cycles, cycles: {lode: 2}}", "did you mean 'load'"),
        ("cycle_table={part: cortex-m4-cycles, cycles: {load: 0}}", "cycles.load"),
        ("cycle_table={cycles: {load: 2}}", "pipeline"),
        ("architecture=armv6-m", "armv7e-m"),
    ],
)
def test_a_bad_table_is_refused(setting, cause):
    assert cause in error("run", "mlperf-ad", "-p", "stm32f446", "--set", f"engines.cpu.{setting}")
