# No real runtime: the core's own kernels, any NPU, and all that the fused planner asks
version: 1
kind: runtime
planner: fused
drives: any
overlaps_operators: true
build: {prior: 1.0, least: 0.3, most: 3.3}  # assumed
invoke_time: {prior: 0 us, least: 0 us, most: 2000 us}  # assumed
