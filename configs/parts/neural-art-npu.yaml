# ST's Neural-ART accelerator, as in the STM32N6
# [st] ST's "Neural-ART NPU concepts", and chapter 20 of RM0486
# [epochs] the generated network.c and c_info.json that docs/runtimes/others.md names
version: 1
kind: npu
family: neural-art
clock: 1000 MHz        # assumed
dataflow: streaming
rows: 9                # [epochs]: a unit has 72 multipliers, for a 3x3 window
cols: 8                # [epochs]: of 8 kernels
depth: 4               # [st]: the convolution units
utilisation: {fitted: 0.8359, prior: 0.8, least: 0.45, most: 1}  # fitted: streams wait for the bus, and lines for their padding
setup_cycles: {fitted: 2761, prior: 4000, least: 1000, most: 16000}  # fitted: each epoch's units are programmed anew
cycles_per_mac: {int4: 1, int8: 1, uint8: 1}  # [st]; 4-bit weights are assumed to take as long as 8-bit ones
local_buffer: 512 KiB  # assumed: half of it stands for the 256 KiB cache in front of flash
block: 4 KiB           # assumed
port_width: 16         # assumed: [st] has two AXI masters
burst: 1024            # assumed
outstanding: 4         # assumed
pools: [fast, slow, weights]
operators:             # assumed, after [st]; softmax is left to the core
  [conv, depthwise_conv, conv_transpose, dense,
   max_pool, average_pool, global_max_pool, global_average_pool, reduce_mean,
   add, sub, mul, minimum, maximum, abs, quantize,
   relu, clip, leaky_relu, prelu, sigmoid, tanh, swish, hard_swish, hard_sigmoid,
   resize, concat, split, slice, pad, copy, reshape, transpose]
energy: {mac: 0.4 pJ, cycle: 80 pJ, static: 10 mW}  # assumed
