# A small int8 systolic NPU with a vector unit
version: 1
kind: npu
clock: 240 MHz                       # assumed
rows: 16                             # assumed
cols: 16                             # assumed; the vector unit has as many lanes
dataflow: output_stationary          # assumed
cycles_per_mac: {int4: 1, int8: 1, uint8: 1}  # assumed: it widens 4-bit weights as it reads them
local_buffer: 64 KiB                 # assumed
block: 2 KiB                         # assumed
setup_cycles: {prior: 200, least: 0, most: 40000}  # assumed
utilisation: {prior: 1.0, least: 0.1, most: 1}  # assumed
port_width: 16                       # assumed
burst: 256                           # assumed
outstanding: 4                       # assumed
pools: [fast, weights]               # assumed
operators:                           # assumed
  [conv, depthwise_conv, conv_transpose, dense, matmul,
   max_pool, average_pool, global_max_pool, global_average_pool, reduce_mean,
   add, sub, mul, minimum, maximum, quantize,
   relu, clip, leaky_relu, prelu, sigmoid, tanh, hard_swish, hard_sigmoid,
   resize, concat, split, slice, pad, copy, reshape]
