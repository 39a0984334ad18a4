"""A chip on which nothing contends, and networks for it whose times are simple multiples."""

import json

from program import report

# One core and one SRAM, so that a command takes the same time whatever else is under way.
CHIP = """
version: 1
technology: none
memories:
  sram:
    {kind: sram, base: 0x20000000, size: 1 MiB, energy: {read: 0, write: 0, static: 0}}
  rom: {part: internal-flash, base: 0, size: 1 MiB, wait_states: 0, energy: {read: 0}}
engines:
  cpu: {kind: mcu, clock: 10 MHz, energy: {cycle: 1 nJ, static: 2 mW}}
pools:
  fast: {memory: sram}
  weights: {memory: rom}
"""


def chain(folder, layers, width=64):
    """A network of equal dense layers, each of which is one command."""
    name = f"chain{layers}x{width}.yaml"
    lines = [f"  - {{op: dense, channels: {width}}}\n"] * layers
    (folder / name).write_text(
        f"dtype: int8\ninputs: {{x: [1, {width}]}}\nlayers:\n" + "".join(lines)
    )
    return name


def flags_in(folder):
    (folder / "chip.yaml").write_text(CHIP)
    return ["-p", folder / "chip.yaml", "--planner", "untiled"]


def scenario(folder, tasks, **keys):
    """JSON is YAML too."""
    (folder / "product.yaml").write_text(json.dumps({"version": 1, "tasks": tasks, **keys}))
    return folder / "product.yaml"


def layer_time(folder):
    return report("run", folder / chain(folder, 1), *flags_in(folder))["sim"]["latency_s"]


def seconds(time):
    return f"{time * 1e12:.0f} ps"
