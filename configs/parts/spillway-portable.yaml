# The kernels of 'spillway compile' in portable C, for any core
# [source] runtime/kernels
# [traced] built by GCC 12.2 at -O2 for a Cortex-M4, and traced in QEMU over tiles of many shapes; each
#          count is a regression on the loops' trip counts. A load or a store of several registers
#          counts as the single ones that take as long, and a branch that is not taken counts as alu.
version: 1
kind: kernels
fallback: plain
call: {load: 25, store: 15, alu: 50, branch: 10}  # assumed

int8:
  pointwise: &pointwise
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 5, mac: 4, alu: 1, branch: 1}                                     # [traced]
    per_row: {load: 29, store: 16, mac: 5, alu: 39, branch: 2.6}                    # [traced]
    output: {load: 9.5, store: 3.5, mac: 1, alu: 30, branch: 2}                     # [traced]
  matrix: *pointwise
  convolution:
    <<: *pointwise
    repack: {load: 0.28, store: 0.25, alu: 0.43}                                    # [traced]
    per_tap: {load: 3.7, store: 1.4, mac: 0.5, alu: 9.3, branch: 2.2}               # [traced]
    per_row: {load: 44, store: 22, mac: 7.3, alu: 29, branch: 2.3}                  # [traced]
    scratch_per_depth: 1                                                            # [source]
  depthwise: &depthwise
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 8.9, mac: 4, alu: 7.4, branch: 1}                                 # [traced]
    per_tap: {load: 6, store: 1.25, mac: 1.2, alu: 12.3, branch: 1.9}               # [traced]
    per_row: {load: 48, store: 17, mac: 10, alu: 58, branch: 12.5}                  # [traced]
    output: {load: 9.5, store: 3.25, mac: 1.25, alu: 24.7, branch: 2.3}             # [traced]
  # TFLite's depthwise layer on one input channel stays with the depthwise kernel.
  depthwise_conv:
    <<: *depthwise
    when: {most_channels: 1}                                                        # [source]
    inner: {load: 7, mac: 4, alu: 5, branch: 1}                                     # [traced]
  add: &add
    - when: {broadcasts: true}                                                  # [traced]
      output: {load: 5.3, store: 1, mac: 5.1, alu: 23, branch: 0.39}            # [traced], with a value for each of 32 channels
    - output: {load: 4.8, store: 0.79, mac: 5, alu: 22, branch: 0.27}           # [traced]
  sub: *add
  mul:
    - when: {broadcasts: true}                                                  # [traced]
      output: {load: 4, store: 1, mac: 4.1, alu: 19, branch: 0.39}              # [traced], with a value for each of 32 channels
    - output: {load: 3.5, store: 0.79, mac: 4, alu: 18, branch: 0.27}           # [traced]
  maximum: &maximum
    output: {load: 4.8, store: 0.79, mac: 5, alu: 25, branch: 0.27}             # [traced]
  minimum: *maximum
  squared_difference:
    output: {load: 4.8, store: 0.79, mac: 6, alu: 23, branch: 0.27}             # [traced]
  prelu:
    output: {load: 9.5, store: 1.3, mac: 4.1, alu: 22, branch: 0.99}            # [traced], on 32 channels
  max_pool:
    simple: {load: 0.39, alu: 4.2, branch: 0.25}                                # [traced], on 32 channels
    output: {load: 5.9, store: 2.1, mac: 0.29, alu: 14, branch: 0.42}           # [traced]
  reduce_max: &reduce_max
    simple: {load: 0.25, alu: 3.8, branch: 0.25}                                # [traced], over the pixels of 128 channels
    output: {load: 4.6, store: 1.9, alu: 11, branch: 0.28}                      # [traced]
  reduce_min: *reduce_max
  global_max_pool: *reduce_max
  average_pool:
    simple: {load: 0.39, alu: 2.1, branch: 0.25}                                # [traced], on 32 channels
    output: {load: 14, store: 4.1, mac: 1.5, alu: 38, branch: 4.4, divide: 1}   # [traced]
  reduce_mean: &reduce_mean
    simple: {load: 0.25, alu: 1.7, branch: 0.25}                                # [traced], over the pixels of 128 channels
    output: {load: 14, store: 4, mac: 2.2, alu: 54, branch: 3.4, divide: 1}     # [traced]
  reduce_sum: *reduce_mean
  global_average_pool: *reduce_mean
  softmax:
    output: {load: 12, store: 1.2, mac: 1.2, alu: 40, branch: 3.3}              # [traced], on rows of 64
  log_softmax:
    output: {load: 52, store: 7.3, mac: 0.11, alu: 127, branch: 36, fmac: 6.7, falu: 38, fdiv: 2}  # [traced], in floats
  div:
    output: {load: 27, store: 4.1, mac: 1, alu: 72, branch: 15, falu: 17, fdiv: 2}  # [traced], in floats
  pow:
    output: {load: 52, store: 7.2, mac: 1, alu: 225, branch: 32, fmac: 26, falu: 53, fdiv: 3}  # [traced], in floats
  lookup: &lookup
    output: {load: 2, store: 0.28, alu: 1.8, branch: 0.26}                      # [traced]: a table
  relu: *lookup
  clip: *lookup
  leaky_relu: *lookup
  hard_swish: *lookup
  hard_sigmoid: *lookup
  quantize: *lookup
  cast: *lookup
  abs: *lookup
  neg: *lookup
  square: *lookup
  sign: *lookup
  floor: *lookup
  ceil: *lookup
  round: *lookup
  # The plain products. Their totals are fitted to QEMU's counts, and their inner loops' mixes are
  # the compiler's. The other mixes are assumed.
  plain_conv:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    run: tap                                                                        # [source]
    inner: {load: 5, mac: 4, alu: 3.2, branch: 1}                                   # fitted
    per_run: {load: 32, store: 10, mac: 5, alu: 30, branch: 3}                      # fitted
    per_row: {load: 42, store: 18, mac: 10, alu: 60, branch: 15}                    # fitted
    output: {load: 26, store: 8, mac: 5, alu: 56, branch: 7}                        # fitted
  plain_depthwise:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 17, store: 3, mac: 5, alu: 22, branch: 1.5}                       # fitted
    per_row: {load: 50, store: 20, mac: 12, alu: 74, branch: 17}                    # fitted
    output: {load: 22, store: 7, mac: 4, alu: 41, branch: 4}                        # fitted
  plain_matmul:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 5, mac: 4, alu: 3.2, branch: 1}                                   # fitted
    per_row: {load: 15, store: 5, divide: 2, alu: 18, branch: 2}                    # fitted
    output: {load: 27, store: 9, mac: 5, alu: 52, branch: 6}                        # fitted

integer:
  quantize:
    output: {load: 12, store: 1, mac: 3, alu: 35, branch: 5}                    # [traced]

float:
  plain_conv:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    run: tap                                                                        # [source]
    inner: {load: 5, falu: 8, alu: 1, branch: 1}                                    # fitted
    per_run: {load: 22, store: 3, mac: 5, alu: 21, branch: 3}                       # fitted
    per_row: {load: 42, store: 18, mac: 10, alu: 60, branch: 15}                    # fitted
    output: {load: 18, store: 5, mac: 3, falu: 4, alu: 26, branch: 5}               # fitted
  plain_depthwise:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 13, mac: 2, falu: 8, alu: 14, branch: 1.5}                        # fitted
    per_row: {load: 50, store: 20, mac: 12, alu: 74, branch: 17}                    # fitted
    output: {load: 15, store: 4, mac: 2, falu: 4, alu: 22, branch: 3}               # fitted
  plain_matmul:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 5, falu: 8, alu: 1, branch: 1}                                    # fitted
    per_row: {load: 15, store: 5, divide: 2, alu: 18, branch: 2}                    # fitted
    output: {load: 17, store: 4, mac: 2, falu: 4, alu: 25, branch: 4}               # fitted
  # Functions such as exp are newlib's. A move to or from the FPU counts as alu.
  add: &real_add
    output: {load: 2.1, store: 1.1, alu: 12, branch: 1.1, falu: 3}              # [traced]
  sub: *real_add
  mul: *real_add
  squared_difference: *real_add
  div:
    output: {load: 2.1, store: 1.1, alu: 12, branch: 1.1, falu: 2, fdiv: 1}     # [traced]
  maximum: &real_maximum
    output: {load: 2.1, store: 1.1, alu: 15, branch: 1.1, falu: 3}              # [traced]
  minimum: *real_maximum
  prelu: *real_maximum
  pow:
    output: {load: 30, store: 5.2, alu: 160, branch: 20, fmac: 26, falu: 41, fdiv: 2}  # [traced]
  relu: &real_relu
    output: {load: 1.1, store: 1.1, alu: 10, branch: 1.1, falu: 2}              # [traced]
  clip: *real_relu
  abs: *real_relu
  neg: *real_relu
  square: *real_relu
  leaky_relu:
    output: {load: 1.1, store: 1.1, alu: 12, branch: 1.1, falu: 4}              # [traced]
  hard_swish: &real_hard_swish
    output: {load: 1.1, store: 1.1, alu: 14, branch: 1.1, falu: 7}              # [traced]
  hard_sigmoid: *real_hard_swish
  elu:
    output: {load: 5.7, store: 1.1, alu: 23, branch: 4.2, fmac: 4.3, falu: 8.9, fdiv: 0.49}  # [traced]
  sigmoid: &real_sigmoid
    output: {load: 16, store: 3.1, alu: 41, branch: 8.1, fmac: 5.6, falu: 11, fdiv: 2}  # [traced]
  swish: *real_sigmoid
  tanh:
    output: {load: 14, store: 3.1, alu: 56, branch: 16, fmac: 8.9, falu: 18, fdiv: 2}  # [traced]
  gelu:
    output: {load: 17, store: 3.1, alu: 35, branch: 5.5, fmac: 12, falu: 8.6, fdiv: 1.3}  # [traced]
  softplus:
    output: {load: 27, store: 3.1, alu: 68, branch: 15, fmac: 14, falu: 24, fdiv: 2.6}  # [traced]
  mish:
    output: {load: 40, store: 5.1, alu: 114, branch: 30, fmac: 23, falu: 41, fdiv: 4.6}  # [traced]
  reciprocal: &real_reciprocal
    output: {load: 1.1, store: 1.1, alu: 10, branch: 1.1, falu: 2, fdiv: 1}     # [traced]
  softsign: *real_reciprocal
  sqrt: &real_sqrt
    output: {load: 1.1, store: 1.1, alu: 12, branch: 1.1, falu: 3, fdiv: 1}     # [traced]
  rsqrt: *real_sqrt
  exp:
    output: {load: 16, store: 3.1, alu: 40, branch: 8.1, fmac: 5.5, falu: 9.7, fdiv: 1}  # [traced]
  log:
    output: {load: 16, store: 3.1, alu: 46, branch: 8.7, fmac: 7.7, falu: 10, fdiv: 1}  # [traced]
  erf:
    output: {load: 22, store: 3.1, alu: 42, branch: 8.9, fmac: 15, falu: 7.5, fdiv: 2.1}  # [traced]
  floor: &real_floor
    output: {load: 3.1, store: 1.1, alu: 26, branch: 4.2, falu: 4}              # [traced]
  ceil: *real_floor
  round: *real_floor
  quantize:
    output: {load: 12, store: 2, mac: 1, alu: 53, branch: 8.5, falu: 9, fdiv: 1}  # [traced]
  dequantize: &real_dequantize
    output: {load: 13, store: 3, mac: 1, alu: 27, branch: 8, falu: 6}           # [traced]
  cast: *real_dequantize
  max_pool:
    simple: {load: 1.1, alu: 7.6, branch: 1, falu: 1}                           # [traced], on 32 channels
    output: {load: 20, store: 3.7, mac: 2.3, alu: 63, branch: 6.2, falu: 2}     # [traced]
  average_pool:
    simple: {load: 1.1, alu: 4.6, branch: 1, falu: 1}                           # [traced], on 32 channels
    output: {load: 21, store: 3.7, mac: 2.3, alu: 65, branch: 4.2, falu: 3, fdiv: 1}  # [traced]
  reduce_max: &real_reduce_max
    simple: {load: 1, alu: 6, branch: 1, falu: 1}                               # [traced], over the pixels of 128 channels
    output: {load: 19, store: 3.6, mac: 2, alu: 57, branch: 6.2, falu: 2}       # [traced]
  reduce_min: *real_reduce_max
  global_max_pool: *real_reduce_max
  reduce_mean: &real_reduce_mean
    simple: {load: 1, alu: 3, branch: 1, falu: 1}                               # [traced], over the pixels of 128 channels
    output: {load: 20, store: 3.6, mac: 2, alu: 59, branch: 4.2, falu: 3, fdiv: 1}  # [traced]
  reduce_sum: *real_reduce_mean
  global_average_pool: *real_reduce_mean
  softmax: &real_softmax
    output: {load: 28, store: 4.3, mac: 0.11, alu: 72, branch: 12, fmac: 6.7, falu: 17, fdiv: 1}  # [traced], on rows of 64
  log_softmax: *real_softmax
