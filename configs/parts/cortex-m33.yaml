# Arm Cortex-M33 with the DSP extension and a single-precision FPU
# [timings] jnk0le/random: pipeline cycle test/doc/cortex_m33.md, measured on an RP2350
version: 1
kind: mcu
instruction_set: dsp
architecture: armv8-m.main
fpu: fpv5-sp
cycle_table: cortex-m33-cycles
kernels: cmsis-nn             # assumed
port_width: 4                 # assumed: a 32-bit AHB port
burst: 32                     # assumed: loads from a cache or from SRAM are pipelined
outstanding: 1                # assumed
pools: [fast, slow, weights]  # assumed
fetch_cycles: 0.03            # assumed: a cache of 8 KiB or more holds a kernel's loops
cycles:
  load: 1.25  # assumed: [timings] gives 1, or 2 if the next instruction needs the result
  store: 1    # assumed
  mac: 1      # [timings]
  alu: 1      # [timings]
  branch: 2   # [timings], when taken
  divide: 7   # assumed: 2 to 12
  fmac: 3     # [timings]
  falu: 1     # assumed
  fdiv: 14    # assumed
gates: 120000  # assumed: without caches
energy: {cycle: 100 pJ, static: 1 mW}  # assumed
