# Arm Cortex-M4 with the DSP extension and a single-precision FPU
# [gcc] gcc-mirror/gcc: gcc/config/arm/cortex-m4.md and cortex-m4-fpu.md, a scheduling model
version: 1
kind: mcu
instruction_set: dsp
architecture: armv7e-m
fpu: fpv4-sp
cycle_table: cortex-m4-cycles
kernels: cmsis-nn             # assumed
port_width: 4                 # assumed: a 32-bit AHB port
burst: 32                     # assumed: loads from a cache or from SRAM are pipelined
outstanding: 1                # assumed
pools: [fast, slow, weights]  # assumed
fetch_cycles: {fitted: 0.1097, prior: 0.1, least: 0, most: 0.6}  # fitted: code comes from flash, through a small cache
cycles:
  load: 1.5   # assumed: [gcc] gives 2, or 1 after another load
  store: 1.2  # assumed: [gcc] gives 1, or 2 with a register offset
  mac: 1      # [gcc]
  alu: 1      # [gcc]
  branch: {fitted: 2.373, prior: 2.5, least: 2, most: 4}  # fitted: when taken, it refills the pipeline in 1 to 3 cycles
  divide: 7   # assumed: 2 to 12
  fmac: {fitted: 1.297, prior: 2.0, least: 1, most: 3}    # fitted: 3 cycles, which integer instructions can overlap
  falu: 1     # assumed
  fdiv: 14    # assumed
gates: 100000  # assumed: without caches
energy: {cycle: 150 pJ, static: 1 mW}  # assumed
