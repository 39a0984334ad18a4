"""A platform on which a latency in microseconds is a count of instructions."""

CLASSES = ["load", "store", "mac", "alu", "branch", "divide", "fmac", "falu", "fdiv"]
# A core of 1 MHz on which every instruction takes one cycle, and no memory makes it wait.
COUNTER = f"""
memories:
  sram: {{kind: sram, base: 0x20000000, size: 4 MiB, latency_cycles: 0}}
  flash: {{part: internal-flash, base: 0, size: 4 MiB, wait_states: 0}}
engines:
  cpu:
    part: cortex-m33
    clock: 1 MHz
    cycle_table: null
    fetch_cycles: 0
    cycles: {{{", ".join(f"{name}: 1" for name in CLASSES)}}}
pools: {{fast: {{memory: sram}}, weights: {{memory: flash}}}}
"""
