# The firmware that 'spillway compile' writes: our own plans and kernels, on one core
# [traced] its instructions in QEMU on a Cortex-M4, from GCC 12.2 at -O2; their classes are assumed
version: 1
kind: runtime
planner: fused
arena: spillway
code: 16 KiB  # assumed: the runtime with the kernels of a convolutional network
stack: 1 KiB  # assumed
kernels: {dsp: spillway-dsp, helium: spillway-helium, any: spillway-portable}
call: {load: 105, store: 70, alu: 175, branch: 50}  # [traced]: decoding one entry of the table
copy: {load: 120, store: 75, alu: 195, branch: 55}  # [traced]: the same, and the way to the hooks
build: {prior: 1.0, least: 0.4, most: 2.5}  # assumed
not_modelled:
  - reading the table of calls from flash, beyond the instructions that decode it
