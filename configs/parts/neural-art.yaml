# ST Edge AI, running epochs on the Neural-ART accelerator
# [epochs] the generated network.c and c_info.json that docs/runtimes/others.md names
# [runtime] ST's ll_aton_runtime.c
version: 1
kind: runtime
planner: untiled
arena: neural-art
arena_error: 25%  # fitted: four published rows in five are within it
code: 64 KiB  # assumed
stack: 8 KiB  # assumed
spreads_arena: true  # [epochs]: each buffer is given one of the memory pools
preemption: commands  # [runtime]: a network owns the NPU for one block of epochs at a time
drives: neural-art
fuses:  # [epochs]. Release 2.0 leaves the product of a SiLU to epochs of its own
  [pad, relu, clip, leaky_relu, prelu, sigmoid, hard_sigmoid, tanh, hard_swish, add,
   max_pool, average_pool]
kernels: {dsp: cmsis-nn, helium: neural-art-kernels}
not_modelled:
  - the epochs that only rearrange a tensor for the next layer, and the sharing of an epoch by parallel branches
