# Arm Cortex-M55 with Helium, which issues one instruction a cycle
# [llvm] llvm/llvm-project: llvm/lib/Target/ARM/ARMScheduleM55.td
version: 1
extends: cortex-m85
cycle_table: {part: cortex-m33-cycles, approximate: they are those of a Cortex-M33}
cycles: {load: 1.25, store: 1, mac: 1, alu: 1, branch: 2, vmac: 1.1, valu: 1.4}  # assumed, after [llvm]
gates: 450000  # assumed: without caches
energy: {cycle: 150 pJ, static: 10 mW}  # assumed
