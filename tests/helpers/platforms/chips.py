"""A small chip whose parts have no figures of their own, and a layer that runs on it at once."""

from program import report

CHIP = """
version: 1
memories:
  sram: {kind: sram, base: 0x20000000, size: 64 KiB, width: 16, banks: 1, ports: 1}
  mram: {kind: mram, base: 0, size: 256 KiB}
engines:
  cpu: {kind: mcu, clock: 100 MHz}
  npu: {kind: npu, clock: 200 MHz}
pools: {fast: {memory: sram}, weights: {memory: mram}}
"""
LAYER = "dtype: int8\ninputs: {x: [1, 64]}\nlayers: [{op: dense, channels: 32, bias: false}]\n"


def arguments(folder, *settings):
    (folder / "chip.yaml").write_text(CHIP)
    (folder / "layer.yaml").write_text(LAYER)
    flags = [word for setting in settings for word in ("--set", setting)]
    return [
        "run",
        folder / "layer.yaml",
        "-p",
        folder / "chip.yaml",
        "--planner",
        "untiled",
        *flags,
    ]


def run_layer(folder, *settings):
    return report(*arguments(folder, *settings))


def joules_of(result):
    return {(one["part"], one["use"]): one["energy_j"] for one in result["sim"]["energy"]["items"]}
