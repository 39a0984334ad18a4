"""Builds small bare-metal programs, and runs them with `exec` on the memories of QEMU's boards."""

import json
from pathlib import Path

import firmware
from program import spillway

PROGRAMS = Path(__file__).with_name("programs")
# Where each core's board has its code and its data.
MAPS = {"m4": (0, 0x20000000), "m7": (0, 0x20000000), "m33": (0x10000000, 0x38000000)}
PLATFORM = """
version: 1
memories:
  sram: {{kind: sram, base: {1:#x}, size: 4 MiB, width: 4, latency_cycles: 0}}
  flash: {{part: internal-flash, base: {0:#x}, size: 4 MiB, wait_states: 0}}
engines:
  cpu: {{part: cortex-{core}, clock: 100 MHz}}
pools:
  fast: {{memory: sram}}
  weights: {{memory: flash}}
"""


def link(elf, inputs, *flags, core="m4"):
    code, data = MAPS[core]
    places = f"-Wl,--defsym=CODE={code},--defsym=DATA={data}"
    script = ("-T", PROGRAMS / "link.ld")
    gcc = firmware.compiler_for(core)
    firmware.call(*gcc, f"-I{PROGRAMS}", places, *script, *inputs, *flags, "-o", elf)
    return elf


def build(folder, source, *flags):
    """A Cortex-M4's program with our start-up code, and no C library."""
    (folder / "main.c").write_text(f'#include "board.h"\n{source}\n')
    sources = [folder / "main.c", PROGRAMS / "startup.c"]
    return link(folder / "main.elf", sources, "-O1", "-nostdlib", *flags)


def platform(folder, core="m4"):
    path = folder / f"{core}.yaml"
    path.write_text(PLATFORM.format(*MAPS[core], core=core))
    return path


def execute(elf, *flags, core="m4"):
    return spillway("exec", elf, "-p", platform(elf.parent, core), *flags, cwd=elf.parent)


def result_of(elf, *flags, core="m4"):
    done = execute(elf, "--json", *flags, core=core)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)
