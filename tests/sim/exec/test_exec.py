"""`spillway exec`, on programs that are built with the files and the command that it gives."""

import json
import subprocess

import pytest

from program import error, report, spillway

F446 = ("-p", "stm32f446")

EVERYTHING = r"""
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "chip.h"

#define IN_SRAM __attribute__((section(".sram"), naked, noinline))
IN_SRAM void add_1000(void) { __asm__(".rept 1000\n adds r0, #1\n .endr\n bx lr"); }
IN_SRAM void add_3000(void) { __asm__(".rept 3000\n adds r0, #1\n .endr\n bx lr"); }

volatile int first_value = 7;
volatile float half = 0.5F;
static volatile int constructed, ticks;
__attribute__((constructor)) static void construct(void) { constructed = 1; }
void SysTick_Handler(void) { ticks = 1; }

__attribute__((noinline)) int deep(void) {
  volatile char frame[6000];
  frame[0] = 1;
  return frame[0];
}

static const char text[] = "copied";
int main(void) {
  char *heap = malloc(1000);
  const spw_copy_t copy = {heap, text, sizeof text, 1, 0, 0};
  volatile uint32_t *systick = (volatile uint32_t *)0xE000E010;
  add_1000();
  add_3000();
  spw_dma_start_copy(NULL, 3, &copy);
  spw_dma_wait_copy(NULL, 3);
  systick[1] = 5000;
  systick[0] = 7;
  while (!ticks) {
    __asm__("wfi");
  }
  systick[0] = 0;
  printf("%d %d %.2f %s %u\n", first_value, constructed, half * half, heap, CHIP_CLOCK_HZ);
  printf("\033[31m\xff%s\n", malloc(CHIP_SRAM_BYTES) ? "" : "full");
  return deep() - 1;
}
"""


def build(folder, source, *platform):
    (folder / "main.c").write_text(source)
    saved = report("exec", "--emit-startup", folder / "board", *platform)
    program = folder / "main.elf"
    subprocess.run([*saved["command"], folder / "main.c", "-lm", "-o", program], check=True)
    return program


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    return build(tmp_path_factory.mktemp("everything"), EVERYTHING, *F446)


def test_the_start_up_code_gives_a_program_all_that_c_needs(everything):
    first, second = report("exec", everything, *F446)["iss"]["output"].splitlines()
    assert first == "7 1 0.25 copied 180000000"
    assert second.endswith("full") and second.isprintable()


def test_the_counts_are_those_of_theory(everything):
    result = report("exec", everything, *F446)
    core = result["iss"]
    own = {function["name"]: function["self_cycles"] for function in core["functions"]}
    # An addition takes a cycle, and SRAM has no wait states.
    assert own["add_3000"] - own["add_1000"] == 2000
    assert sum(own.values()) == core["cycles"]
    assert 6000 < core["stack_bytes"] < 6100
    assert result["sim"]["latency_s"] == pytest.approx(core["cycles"] / 180e6)
    assert core["stalls"]["flash"]["cycles"] == core["stall_cycles"] > 0
    assert (core["exit_code"], core["copies"]) == (0, 1)
    assert 4000 < core["sleep_cycles"] <= 5001
    # The platform prices a cycle of the core at 843 pJ.
    [cycles] = [
        item
        for item in result["sim"]["energy"]["items"]
        if (item["part"], item["use"]) == ("cpu", "cycle")
    ]
    assert cycles["energy_j"] == pytest.approx((core["cycles"] - core["sleep_cycles"]) * 843e-12)


def test_the_text_and_the_trace(everything, tmp_path):
    text = spillway("exec", everything, *F446, "-v", "--trace", tmp_path / "t.json").stdout
    assert text.startswith("PASS  main.elf exits with 0 on stm32f446") and "\033" not in text
    for part in ("  7 1 0.25", "deepest stack", "add_1000", "Stalls", "Caches", "Not modelled"):
        assert part in text
    events = json.loads((tmp_path / "t.json").read_text())["traceEvents"]
    slices = {event["name"]: event for event in events if event["ph"] == "X"}
    assert slices["flash to sram"]["args"]["bytes"] == len("copied") + 1
    assert slices["add_3000"]["dur"] == pytest.approx(3000 / 180, rel=0.01)


@pytest.mark.parametrize(
    ("body", "kind", "said"),
    [
        ("return 3;", "exit_code", "exits with 3"),
        ("return *(volatile int *)0x70000000;", "fault", "0x70000000"),
        ("for (;;) {}", "endless_loop", "(main"),
    ],
)
def test_any_other_end_is_a_no_in_one_line(tmp_path, body, kind, said):
    program = build(tmp_path, f"int main(void) {{ {body} }}", *F446)
    result = report("exec", program, *F446)
    assert result["failure"]["kind"] == kind
    assert result["iss"]["exit_code"] == (3 if kind == "exit_code" else None)
    line = spillway("exec", program, *F446).stdout.splitlines()[0]
    assert line.startswith("FAIL") and said in line


def test_a_limit_on_instructions(everything):
    result = report("exec", everything, *F446, "--max-instructions", 500)
    assert result["failure"]["kind"] == "limit"


@pytest.mark.parametrize(
    ("platform", "memory"),
    [
        ("generic", "psram"),
        ("rp2350", "psram"),
        ("stm32h753", "dtcm"),
        ("nrf5340", "sram"),
        ("stm32n6", "psram"),
    ],
)
def test_each_memory_has_sections(tmp_path, platform, memory):
    source = f"""#include "chip.h"
    __attribute__((section(".{memory}"))) volatile int given = 5;
    __attribute__((section(".{memory}_noinit"))) volatile int spare[1000];
    #define IS_THERE(x) ((unsigned)&x - CHIP_{memory.upper()}_BASE < CHIP_{memory.upper()}_BYTES)
    int main(void) {{
      spare[9] = given;
      return !(spare[9] == 5 && IS_THERE(given) && IS_THERE(spare));
    }}
    """
    program = build(tmp_path, source, "-p", platform)
    assert report("exec", program, "-p", platform)["verdict"] == "pass"


def test_a_memory_need_not_hold_the_platforms_pools(tmp_path):
    report("exec", "--emit-startup", tmp_path, "-p", "rp2350", "--set", "memories.sram.size=16K")
    assert "CHIP_SRAM_BYTES 16384U" in (tmp_path / "chip.h").read_text()


@pytest.mark.parametrize(
    ("platform", "name"),
    [("esp32-s3", "Xtensa"), ("esp32-p4", "RISC-V"), ("genio-720", "Cortex-A")],
)
def test_other_cores_are_refused_by_name(everything, tmp_path, platform, name):
    assert name in error("exec", everything, "-p", platform)
    assert name in error("exec", "--emit-startup", tmp_path, "-p", platform)
    assert name in error("run", "mlperf-kws", "--iss", "-p", platform)


def test_bad_input(everything, tmp_path, write):
    assert "--emit-startup" in error("exec", *F446)
    assert "not both" in error("exec", everything, "--emit-startup", tmp_path)
    assert "main.c" in error("exec", write("main.c", "int main;"), *F446)
    assert "main.elf" in error("exec", everything, "-p", "rp2350")
    assert "main.elf" in error("exec", everything, *F446, "--trace", everything)
    mine = write("startup.c", "mine")
    assert "will not be overwritten" in error("exec", "--emit-startup", tmp_path, *F446)
    assert mine.read_text() == "mine" and not (tmp_path / "link.ld").exists()
