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
call: {load: 84.3, store: 56.6, mac: 3.94, branch: 34.6, divide: 0.199, alu: 201, cortex-m4: 512, cortex-m33: 466, cortex-m7: 316}  # [derived]
copy: {load: 102, store: 65.8, mac: 6.15, branch: 41.9, divide: 0.199, alu: 254, cortex-m4: 624, cortex-m33: 561, cortex-m7: 377}  # [derived]
start: {load: 19.7, store: 8.83, mac: 0.175, branch: 11, alu: 49.7, cortex-m4: 123, cortex-m33: 99.7, cortex-m7: 97.5}  # [derived]
dispatch_code: 1300  # [source]: the bytes that a call goes through
build: {prior: 1.0, least: 0.4, most: 2.5}  # assumed
