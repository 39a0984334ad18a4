# The firmware that 'spillway compile' writes: our own plans and kernels, on one core
# [derived] scripts/derive_kernels.py, from the instruction-set simulator and GCC 12.2 at -O2
# [source] runtime/core
version: 1
kind: runtime
planner: fused
arena: spillway
code: 16 KiB  # assumed: the runtime with the kernels of a convolutional network
stack: 1 KiB  # assumed
kernels: {dsp: spillway-dsp, helium: spillway-helium, any: spillway-portable}
call: {load: 84.4, store: 56.6, mac: 3.97, branch: 34.6, divide: 0.203, alu: 201, cortex-m4: 512, cortex-m33: 467, cortex-m7: 317}  # [derived]
copy: {load: 102, store: 65.8, mac: 6.19, branch: 41.9, divide: 0.203, alu: 254, cortex-m4: 624, cortex-m33: 562, cortex-m7: 379}  # [derived]
start: {load: 18.8, store: 8.39, mac: 0.0723, branch: 10.7, alu: 46.1, cortex-m4: 112, cortex-m33: 90.4, cortex-m7: 96.5}  # [derived]
dispatch_code: 1300  # [source]: the bytes that a call goes through
build: {prior: 1.0, least: 0.4, most: 2.5}  # assumed
