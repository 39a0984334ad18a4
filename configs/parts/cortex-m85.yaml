# Arm Cortex-M85 with Helium, which issues two scalar instructions a cycle
# [llvm] llvm/llvm-project: llvm/lib/Target/ARM/ARMScheduleM85.td
# A vector instruction takes two cycles, but those of different pipes overlap [llvm]. So in a kernel
# each costs between one and two.
version: 1
kind: mcu
instruction_set: helium
architecture: armv8.1-m.main  # assumed: with all of its options
fpu: fpv5-dp
cycle_table: {part: cortex-m7-cycles, approximate: they are those of a Cortex-M7}
kernels: cmsis-nn-helium      # assumed
port_width: 8                 # [llvm]
burst: 8                      # assumed: past the cache, each load is a transfer
outstanding: 1                # assumed
pools: [fast, slow, weights]  # assumed
cycles:
  load: 0.6   # assumed: [llvm] has two units
  store: 0.6  # assumed
  mac: 0.8    # assumed
  alu: 0.55   # assumed
  branch: 1.2 # assumed: mostly predicted
  divide: 7   # assumed
  fmac: 3     # assumed: on one accumulator
  falu: 1     # assumed
  fdiv: 14    # assumed
  vload: 1    # assumed: beside a MAC
  vstore: 1.5 # assumed
  vmac: 1.1   # assumed: beside a load
  valu: {fitted: 1.272, prior: 1.3, least: 0.7, most: 2}  # fitted
gates: 1000000  # assumed: without caches
energy: {cycle: 450 pJ, static: 15 mW}  # assumed
