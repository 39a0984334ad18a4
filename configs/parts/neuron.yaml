# MediaTek's Neuron compiler and runtime, with XNNPACK on the core
version: 1
kind: runtime
planner: fused
drives: mdla
joins_in_place: true
fuses:  # assumed: the MDLA's convolution feeds its activation and pooling units
  [pad, relu, clip, leaky_relu, prelu, sigmoid, hard_sigmoid, tanh, hard_swish,
   max_pool, average_pool]
kernels: {neon: xnnpack}
preemption: inferences  # assumed: priorities order the queue. Older MDLAs' drivers can also preempt, but nothing public says that this one does
keeps_arenas_apart: true  # assumed: each network's runtime allocates its own working memory
