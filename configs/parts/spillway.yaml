# The firmware that 'spillway compile' writes: our own plans and kernels, on one core
version: 1
kind: runtime
planner: fused
arena: spillway
code: 16 KiB  # assumed: the runtime with the kernels of a convolutional network
stack: 1 KiB  # assumed
kernels: {dsp: spillway-dsp, helium: spillway-helium, any: spillway-portable}
call: {load: 90, store: 45, alu: 135, branch: 30}  # assumed: decoding one entry of the table
copy: {load: 75, store: 40, alu: 110, branch: 25}  # assumed: the same, and the hooks
build: {prior: 1.0, least: 0.4, most: 2.5}  # assumed
not_modelled:
  - reading the table of calls from flash, beyond the instructions that decode it
