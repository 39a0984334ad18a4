# One Arm Cortex-A78 application core, working from DRAM
# Its caches are not modelled: the kernels' block sizes stand for what those keep.
version: 1
kind: mcu
pointer_bits: 64  # assumed: a 64-bit Linux
clock: 2600 MHz         # assumed
cycles: {load: 0.35, store: 0.5, mac: 0.5, alu: 0.25, branch: 0.5, divide: 8, fmac: 0.5, falu: 0.5, fdiv: 7}  # assumed: several issue at once
kernels: xnnpack        # assumed
port_width: 32          # assumed
burst: 1024             # assumed: what the prefetcher has on its way
outstanding: 1          # assumed
pools: [fast, slow, weights]  # assumed
direct: true            # assumed
instruction_set: neon
gates: 8000000  # assumed: without caches
energy: {cycle: 350 pJ, static: 50 mW}  # assumed
