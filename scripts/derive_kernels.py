#!/usr/bin/env python3
"""Derives the figures marked [derived] in the runtime `spillway` and in its kernel libraries.

It compiles seeded layers of many shapes under several budgets, and runs them on the instruction-set
simulator with memories that never wait: once with each core's cycle table, and once for each class
of instruction. `spillway compile --json` says how often each loop of a library turns in each layer.
Non-negative least squares then gives each loop's cost. To count another loop, add its line to the
library and run this again. Build the program afterwards, since the parts are compiled into it.
"""

import argparse
import hashlib
import importlib
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parent.parent
PARTS = ROOT / "configs/parts"
Numbers = NDArray[np.float64]
Figures = dict[str, dict[str, float]]  # By loop, and then by class of instruction or by core.

CORES = {
    "cortex-m4": "fpv4-sp-d16",
    "cortex-m33": "fpv5-sp-d16",
    "cortex-m7": "fpv5-d16",
}
# Each instruction takes one cycle, and so does each word of a list.
PLAIN = {"load_pair": 2, "store_pair": 2, "load_multiple": 0, "store_multiple": 0}
# A class is counted by how much longer the run takes if its instructions each take a cycle more.
CLASSES: dict[str, dict[str, int]] = {
    "load": {"load": 2, "fp_load": 2, "load_pair": 4},
    "store": {"store": 2, "store_indexed": 2, "fp_store": 2, "store_pair": 4},
    "mac": dict.fromkeys(["multiply", "multiply_accumulate", "multiply_long", "multiply_dsp"], 2),
    "branch": {},
    "divide": {"divide": 2},
    "fmac": {"fp_multiply_accumulate": 2, "fp_fused": 2},
    "falu": {"fp_add": 2, "fp_multiply": 2, "fp_convert": 2},
}

PRODUCTS = {"pointwise": 9, "windowed": 12, "deep": 3, "matrix": 5, "separate": 22, "chain": 2}
OTHERS = {"pooled": 40, "whole_pool": 6, "reduced": 50, "paired": 50, "unary": 16}
PLAIN_PRODUCTS = {"pointwise": 4, "windowed": 10, "deep": 2, "matrix": 12, "separate": 14}
# Each is a planner, a budget, and whether there is a DMA engine.
AMPLE, TIGHT, TIGHT_DMA = ("staged", "64K", True), ("fused", "1200", False), ("fused", "2500", True)
TUNED = [
    (1, "int8", PRODUCTS, [AMPLE, TIGHT]),
    (2, "int8", PRODUCTS, [AMPLE, TIGHT_DMA]),
    (3, "int8", PRODUCTS, [AMPLE, TIGHT]),
    (4, "int8", OTHERS, [AMPLE, ("fused", "400", False)]),
]
SAMPLES = {
    "spillway-portable": [
        *TUNED,
        (7, "int8", {"wide": 16}, [AMPLE]),
        (5, "float32", PLAIN_PRODUCTS, [AMPLE, ("fused", "3000", True)]),
        (6, "offset", PLAIN_PRODUCTS, [AMPLE, ("fused", "800", True)]),
    ],
    "spillway-dsp": [
        *TUNED,
        (7, "int8", {"wide": 50, "separate": 20}, [AMPLE, ("fused", "8K", True)]),
    ],
}

PLATFORM = """version: 1
technology: none
runtime: spillway
memories:
  sram: {kind: sram, base: 0x20000000, size: 4 MiB, width: 8, latency_cycles: 0}
  far: {kind: sram, base: 0x30000000, size: 4 MiB, width: 8, latency_cycles: 0}
  flash: {kind: sram, base: 0, size: 8 MiB, width: 8, latency_cycles: 0}
engines:
  cpu: {part: %s, clock: 100 MHz, pools: [fast, weights]}
  dma: {kind: dma}
pools: {fast: {memory: sram}, slow: {memory: far}, weights: {memory: flash}}
"""

# The DMA engine's registers are plain memory here, so its hooks take their time but never wait.
MAIN = """
#include <stdint.h>
static uint32_t registers[1024];
#define SPW_DMA_BASE registers
#include "spw_dma.h"
%(includes)s
#define WORD(address) (*(volatile uint32_t *)(address))
static uint32_t cycles[512], since;
static int present;

__attribute__((noinline)) static void host(uint32_t operation, const void *argument) {
  register uint32_t r0 __asm__("r0") = operation;
  register const void *r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void profile(void *context, int layer) {
  const uint32_t now = WORD(0xE0001004);
  if (present >= 0) cycles[present] += now - since;
  present = layer;
  since = WORD(0xE0001004);
}

static void prepare(spw_hooks_t *hooks, int has_dma) {
  hooks->profile = profile;
  if (has_dma) spw_dma_set_hooks(hooks);
  present = -1;
}

static void print(int layers) {
  for (int layer = 0; layer < layers; cycles[layer++] = 0) {
    char text[10] = "         ";
    for (int i = 0; i < 8; ++i) text[i] = "0123456789abcdef"[cycles[layer] >> (28 - 4 * i) & 15];
    host(4, text);
  }
}

__attribute__((noinline)) static void run_all(void) {
  uint32_t *const fast = (uint32_t *)0x20100000, *const slow = (uint32_t *)0x30000000;
  uint32_t seed = 1;
  SPW_DMA->channel[0].room = 1;
  /* These are random bytes, and also floats of a usual size. */
  for (int i = 0; i < 65536; ++i) {
    seed = seed * 1664525 + 1013904223;
    fast[i & 16383] = slow[i] = (seed & 0x81FFFFFF) | 0x3E000000;
  }
%(runs)s
}

void _start(void) {
  static const uint32_t ended[2] = {0x20026, 0};
  WORD(0xE000ED88) |= 0xF << 20;
  WORD(0xE000EDFC) |= 1 << 24;
  WORD(0xE0001FB0) = 0xC5ACCE55;
  WORD(0xE0001000) |= 1;
  run_all();
  host(0x20, ended);
}

__attribute__((section(".vectors"), used))
static void *const vectors[] = {(void *)0x20100000, _start};
"""
RUN = """  {{
    {name}_t net;
    {name}_init(&net, fast, slow);
    prepare(&net.hooks, {has_dma});
    {name}_run(&net);
    print({layers});
  }}"""
LINKER_SCRIPT = """ENTRY(_start)
SECTIONS {
  .text 0 : { KEEP(*(.vectors)) *(.text*) *(.rodata*) }
  .bss 0x20000000 (NOLOAD) : { *(.bss*) }
  .data : { *(.data*) }
}
"""


@dataclass
class Workshop:
    program: Path
    folder: Path

    def spillway(self, *words: object) -> Any:
        command = [str(word) for word in (self.program, *words, "--json")]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr}{done.stdout[:2000]}")
        return json.loads(done.stdout)

    def platform(self, core: str) -> Path:
        path = self.folder / f"{core}.yaml"
        path.write_text(PLATFORM % core)
        return path

    def compile_samples(self, library: str) -> tuple[str, list[dict[str, float]]]:
        """Returns the C of a program that runs them all, and the turns of each layer's loops."""
        sys.path += [str(ROOT / "tests/helpers"), str(ROOT / "tests/helpers/platforms")]
        sample_model = importlib.import_module("kernel_samples").sample_model
        includes: list[str] = []
        runs: list[str] = []
        turns: list[dict[str, float]] = []
        for seed, kind, counts, plans in SAMPLES[library]:
            model = sample_model(seed, kind, **counts).save(self.folder)
            for planner, budget, has_dma in plans:
                name = f"sample{len(runs)}"
                flags = ["-p", self.platform("cortex-m4"), "-m", f"{budget}+2M"]
                flags += ["--set", f"engines.cpu.kernels={PARTS / library}.yaml"]
                flags += ["--planner", planner, "--name", name, "-o", self.folder / library]
                flags += [] if has_dma else ["--set", "engines.dma=null"]
                loops = self.spillway("compile", model, *flags, "--no-self-test")["firmware"][
                    "loops"
                ]
                includes += [f'#include "{name}.c"', f'#include "{name}_data.c"']
                runs.append(RUN.format(name=name, has_dma=int(has_dma), layers=len(loops)))
                turns += loops
        return MAIN % {"includes": "\n".join(includes), "runs": "\n".join(runs)}, turns

    def build(self, library: str, source: str, core: str) -> Path:
        folder = self.folder / library
        (folder / "main.c").write_text(source)
        (folder / "link.ld").write_text(LINKER_SCRIPT)
        # The runtime's own headers take the place of the copies, so that tuning needs no rebuild.
        for header in (ROOT / "runtime").rglob("spw_*.h"):
            (folder / header.name).write_bytes(header.read_bytes())
        text = b"".join(path.read_bytes() for path in sorted(folder.glob("*.[ch]")))
        elf = folder / f"{core}-{hashlib.sha1(text).hexdigest()[:8]}.elf"
        if not elf.exists():
            flags = ["-std=c99", "-O2", "-ffp-contract=off", "-mthumb", "-mfloat-abi=hard"]
            flags += [f"-mcpu={core}", f"-mfpu={CORES[core]}", "-ffunction-sections"]
            flags += ["-DSPW_PORTABLE"] if library == "spillway-portable" else []
            flags += ["-nostartfiles", "--specs=nosys.specs", "-T", "link.ld", "-Wl,--gc-sections"]
            command = ["arm-none-eabi-gcc", *flags, "main.c", "-lm", "-o", elf.name]
            subprocess.run(command, cwd=folder, check=True)
        return elf

    def time(self, elf: Path, core: str, table: dict[str, Any] | None = None) -> Numbers:
        """The cycles of each layer, and then the totals of decoding and of a copy's own steps."""
        flags = ["--set", f"engines.cpu.cycle_table={json.dumps(table)}"] if table else []
        result = self.spillway("exec", elf, "-p", self.platform(core), *flags)["iss"]
        if result["stall_cycles"] > 0:
            sys.exit(f"{core} has waited for a memory, so its cycles are not the kernels' alone")

        def spent_in(*names: str) -> float:
            own = [one for one in result["functions"] if one["name"].split(".")[0] in names]
            return float(sum(one["self_cycles"] for one in own))

        layers = [int(word, 16) for word in result["output"].split()]
        return np.array([*layers, spent_in("spw_prepare", "spw_run"), spent_in("spw_copy")])

    def measure(self, library: str, source: str) -> dict[str, Numbers]:
        elves = {core: self.build(library, source, core) for core in CORES}

        def with_prices(prices: dict[str, int], refill: int = 0) -> Numbers:
            table = {"pipeline": "cortex-m4", "cycles": PLAIN | prices}
            refills = dict.fromkeys(["refill", "refill_indirect", "refill_loaded"], refill)
            return self.time(elves["cortex-m4"], "cortex-m4", table | refills)

        whole = with_prices({})
        counts = {
            name: with_prices(prices, int(name == "branch")) - whole
            for name, prices in CLASSES.items()
        }
        counts["alu"] = whole - sum(counts.values())
        return counts | {core: self.time(elf, core) for core, elf in elves.items()}


def non_negative_fit(matrix: Numbers, wanted: Numbers) -> Numbers:
    """Least squares with no negative coefficient, by Lawson and Hanson's method."""
    norms = np.maximum(np.linalg.norm(matrix, axis=0), 1e-30)
    matrix = matrix / norms
    found = np.zeros(matrix.shape[1])
    is_free = np.zeros(matrix.shape[1], bool)
    for _ in range(4 * matrix.shape[1]):
        slopes = np.where(is_free, 0, matrix.T @ (wanted - matrix @ found))
        if slopes.max() < 1e-9:
            break
        is_free[slopes.argmax()] = True
        while True:
            trial = np.zeros_like(found)
            trial[is_free] = np.linalg.lstsq(matrix[:, is_free], wanted, rcond=None)[0]
            if not (blocked := is_free & (trial <= 0)).any():
                break
            steps = found[blocked] / np.maximum(found[blocked] - trial[blocked], 1e-30)
            found = found + steps.min() * (trial - found)
            is_free &= found > 1e-12
        found = trial
    return np.asarray(found / norms)


def derived_lines(lines: list[str]) -> dict[str, int]:
    """The line of each figure that is to be derived, by the name that `compile` gives its loop."""
    found, code = {}, ""
    for number, line in enumerate(lines):
        if name := re.match(r" +name: (\w+)", line):
            code = f"{name[1]}: "
        elif figure := re.match(r" *([\w ]+): \{.*\} +# \[derived\]$", line):
            found[code + figure[1]] = number
    return found


def rewrite(part: str, figures: Figures) -> None:
    path = PARTS / f"{part}.yaml"
    lines = path.read_text().splitlines()
    for name, number in derived_lines(lines).items():
        mix = figures[name]
        shown = [
            f"{key}: {float(f'{value:.3g}'):g}" for key, value in mix.items() if value >= 0.005
        ]
        shown += [f"{core}: 0" for core in CORES if mix[core] < 0.005 and shown]
        lines[number] = f"{lines[number].split(':')[0]}: {{{', '.join(shown)}}}  # [derived]"
    path.write_text("\n".join(lines) + "\n")


def fit(
    names: list[str], turns: list[dict[str, float]], times: dict[str, Numbers], known: Figures
) -> Figures:
    """Fits the named loops by relative error, to the layers whose other loops are all `known`."""
    priced = {*names, *known}
    rows = [index for index, layer in enumerate(turns) if layer and priced.issuperset(layer)]
    matrix = np.array([[turns[row].get(name, 0) for name in names] for row in rows])
    if missing := [name for name, column in zip(names, matrix.T, strict=True) if not column.any()]:
        print(f"No sample turns these loops, so they cost nothing: {', '.join(missing)}")
    weights = 1 / times["cortex-m4"][rows]
    figures: Figures = {name: {} for name in names}
    for key, cycles in times.items():
        given = [
            sum(n * known[name][key] for name, n in turns[row].items() if name not in names)
            for row in rows
        ]
        wanted = cycles[rows] - given
        found = non_negative_fit(matrix * weights[:, None], wanted * weights)
        for name, value in zip(names, found, strict=True):
            figures[name][key] = float(value)
        if key in ("cortex-m4", "cortex-m33"):
            print_errors(
                key, [turns[row] for row in rows], (matrix @ found - wanted) / cycles[rows]
            )
    return figures


def print_errors(core: str, turns: list[dict[str, float]], errors: Numbers) -> None:
    by_code: dict[str, list[float]] = {}
    for layer, error in zip(turns, errors, strict=True):
        codes = {name.split(":")[0] for name in layer if ":" in name} - {"memcpy"}
        by_code.setdefault(min(codes, default="memcpy"), []).append(abs(error))
    for code, own in sorted(by_code.items()):
        print(
            f"  {core:11}{code:22}{len(own):4} layers, "
            f"median error {np.median(own):5.1%}, worst {max(own):5.1%}"
        )


def dispatch_figures(turns: list[dict[str, float]], times: dict[str, Numbers]) -> Figures:
    """A fit could not tell decoding a call from a kernel's own start, but the profile can."""
    calls, copies = (sum(layer.get(name, 0) for layer in turns) for name in ("call", "copy"))
    call = {key: cycles[-2] / (calls + copies) for key, cycles in times.items()}
    return {"call": call, "copy": {key: call[key] + times[key][-1] / copies for key in times}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/spillway")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/derive", help="for its files")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    workshop = Workshop(arguments.program.resolve(), arguments.folder.resolve())
    figures: Figures = {}
    for library in SAMPLES:
        print(library)
        source, turns = workshop.compile_samples(library)
        times = workshop.measure(library, source)
        names = list(derived_lines((PARTS / f"{library}.yaml").read_text().splitlines()))
        if not figures:
            figures = dispatch_figures(turns, times)
            names.append("start")
        figures |= fit(names, turns, times, figures)
        rewrite(library, figures)
    rewrite("spillway", figures)


if __name__ == "__main__":
    main()
