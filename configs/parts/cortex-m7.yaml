# Arm Cortex-M7, which issues two instructions a cycle where their units differ
# [timings] jnk0le/random: pipeline cycle test/README.md, measured on an STM32H743
# Each figure is the mean in a kernel: 0.5 if the instruction always pairs, and 1 if it never does.
version: 1
kind: mcu
instruction_set: dsp
architecture: armv7e-m
fpu: fpv5-dp
cycle_table: cortex-m7-cycles
kernels: cmsis-nn             # assumed
port_width: 8                 # [timings]: two loads a cycle
burst: 8                      # assumed: past the cache, each load is a transfer
outstanding: 1                # assumed
pools: [fast, slow, weights]  # assumed
cycles:
  load: 0.65  # assumed
  store: 0.8  # assumed: [timings] has one a cycle, and not beside a MAC
  mac: 0.8    # assumed: [timings] has one a cycle
  alu: {fitted: 0.6111, prior: 0.6, least: 0.4, most: 1}  # fitted; [timings] has one DSP operation a cycle
  branch: 1.2 # assumed: mostly predicted
  divide: 7   # assumed
  fmac: 3     # assumed: on one accumulator
  falu: 1     # assumed
  fdiv: 14    # assumed
gates: 400000  # assumed: without caches
energy: {cycle: 400 pJ, static: 10 mW}  # assumed
