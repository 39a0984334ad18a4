# The kernels of 'spillway compile' for cores with Helium (Cortex-M55, M85)
# [source] runtime/kernels/helium
# [traced] built by GCC 12.2 at -O2 for a Cortex-M55, and traced in QEMU over MLPerf Tiny's networks
#          and over single operators
# [listing] counted in that build's loops, and not traced
# A load of several registers counts once for each two, and a gather or a scatter of words twice. The
# ends of low-overhead loops take no time. Products are priced as they run before a ReLU; without
# one, each result takes about one more instruction.
version: 1
kind: kernels
fallback: spillway-dsp

int8:
  # A block is a batch of pixels, for which four filters' records are loaded once. The variant after
  # each takes the pixels that are left over.
  pointwise: &pointwise
    - &batch
      outer: rows                                                                   # [source]
      block: [24, 4, 16]                                                            # [source]
      inner: {vload: 120, vmac: 96}                                                 # [source]
      per_run: {load: 12, store: 1, alu: 12, branch: 2, vload: 7, vstore: 2, vmac: 2, valu: 9}  # [traced]
      per_row: {load: 1.5, store: 2.5, alu: 8, branch: 0.5}                         # [traced]
      output: &output {load: 1.75, alu: 0.75, branch: 0.25, vstore: 0.25, vmac: 0.25, valu: 1.75}  # [source]
    - &rest
      outer: rows                                                                   # [source]
      block: [1, 4, 16]                                                             # [source]
      inner: {vload: 5, vmac: 4}                                                    # [source]
      per_column: {load: 3, store: 0.25, alu: 3, branch: 0.5, vload: 1.75, vstore: 0.5, vmac: 0.5, valu: 2.25}  # [traced]
      per_row: {load: 1.5, store: 2.5, alu: 8, branch: 0.5}                         # [traced]
      output: *output
  matrix: *pointwise
  convolution:
    - &windows
      <<: *batch
      block: [7, 4, 16]                                                             # [source]
      inner: {vload: 35, vmac: 28}                                                  # [source]
      repack: &gathered {vload: 0.0625, vstore: 0.0625}                             # [source]
      per_tap: &per_tap {load: 1.2, store: 0.2, mac: 0.3, alu: 4.5, branch: 1}      # [traced], for 3x3 windows
      per_row: &per_window {load: 7, store: 5, mac: 1, alu: 14, branch: 2}          # [traced]
      scratch_per_depth: 7                                                          # [source]
    - <<: *rest
      repack: *gathered
      per_tap: *per_tap
      per_row: *per_window
      scratch_per_depth: 1                                                          # [source]
  depthwise:
    - when: {taps: 9}                                                               # [source]
      outer: rows                                                                   # [source]
      block: [12, 8, 9]                                                             # [source]
      inner: {load: 72, alu: 120, vload: 216, vmac: 216, valu: 216}                 # [source]
      per_run: {load: 10, store: 4, alu: 44, branch: 5, vload: 24, vstore: 18, vmac: 2, valu: 14}  # [traced]
      per_row: &listed {load: 9.5, store: 3, alu: 12, branch: 3.5, vload: 0.8, vstore: 6, vmac: 2.8, valu: 18.5}  # [traced]
      output: &rounded {load: 0.125, alu: 0.25, branch: 0.25, vload: 0.75, vstore: 0.125, vmac: 0.25, valu: 1}  # [source]
    - when: {taps: 9}                                                               # [source]
      outer: rows                                                                   # [source]
      block: [1, 8, 9]                                                              # [source]
      inner: {load: 6, alu: 10, vload: 18, vmac: 18, valu: 18}                      # [source]
      per_column: {load: 1.25, store: 0.5, alu: 5.5, branch: 0.6, vload: 3, vstore: 2.25, vmac: 0.25, valu: 1.75}  # [traced]
      per_row: *listed
      output: *rounded
    - &any_window
      outer: rows                                                                   # [source]
      block: [12, 8, 1]                                                             # [source]
      inner: {load: 12, alu: 24, vload: 24, vmac: 24, valu: 36}                     # [source]
      per_run: {load: 13, store: 8, alu: 38, branch: 6, vload: 15, vstore: 9, vmac: 2, valu: 16}  # [listing]
      per_tap: &listed_tap {load: 0.4, alu: 0.4, branch: 0.25, vstore: 0.5, vmac: 0.2, valu: 1.5}  # [listing]
      per_row: &listed_pixel {load: 5, store: 2, alu: 6, branch: 1.5, vstore: 1.5, vmac: 1, valu: 5}  # [listing]
      output: &looped {load: 0.5, alu: 0.5, branch: 0.25, vload: 0.75, vstore: 0.125, vmac: 0.25, valu: 1}  # [source]
    - &few_pixels
      outer: rows                                                                   # [source]
      block: [1, 8, 1]                                                              # [source]
      inner: {load: 1, alu: 2, vload: 2, vmac: 2, valu: 3}                          # [source]
      per_column: {load: 1.6, store: 1, alu: 4.75, branch: 0.75, vload: 1.9, vstore: 1.1, vmac: 0.25, valu: 2}  # [listing]
      per_tap: *listed_tap
      per_row: *listed_pixel
      output: *looped
  # TFLite's depthwise layer on one input channel stays with the depthwise kernel.
  depthwise_conv:
    - <<: *any_window
      when: {most_channels: 1}                                                      # [source]
      inner: {load: 24, alu: 12, vload: 12, vmac: 24, valu: 48}                     # [source]
    - <<: *few_pixels
      when: {most_channels: 1}                                                      # [source]
      inner: {load: 2, alu: 1, vload: 1, vmac: 2, valu: 4}                          # [source]
  add: &add
    - when: {broadcasts: true}                                                      # [traced]
      output: {load: 1, store: 0.19, mac: 0.09, alu: 1.35, branch: 0.41, vload: 1, vstore: 0.34, vmac: 1.25, valu: 4}  # [traced], with a value for each of 32 channels
    - output: &sum {alu: 0.75, branch: 0.25, vload: 1, vstore: 0.25, vmac: 1.25, valu: 3.75}  # [traced]
  sub: *add
  mul:
    - when: {broadcasts: true}                                                      # [traced]
      output: {load: 0.88, store: 0.16, mac: 0.09, alu: 1, branch: 0.41, vload: 0.78, vstore: 0.31, vmac: 1, valu: 3.2}  # [traced], likewise
    - output: {alu: 0.5, branch: 0.25, vload: 0.75, vstore: 0.25, vmac: 1, valu: 3}  # [traced]
  maximum: &maximum
    output: *sum
  minimum: *maximum
  squared_difference:
    output: {alu: 0.75, branch: 0.25, vload: 1, vstore: 0.25, vmac: 1.5, valu: 4}   # [traced]
  prelu:
    output: {load: 1.2, store: 0.28, mac: 0.09, alu: 2.7, branch: 0.41, vload: 1.8, vstore: 0.44, vmac: 1.5, valu: 5.3}  # [traced], on 32 channels
  max_pool: &max_pool
    simple: {alu: 0.15, branch: 0.02, vload: 0.0625, valu: 0.19}                    # [traced], on 32 channels
    output: {load: 1.9, store: 0.73, mac: 0.35, alu: 2.6, branch: 0.7, vstore: 0.06, valu: 0.6}  # [traced]
  reduce_max: *max_pool
  reduce_min: *max_pool
  global_max_pool: *max_pool
  average_pool:
    simple: {alu: 0.15, branch: 0.02, vload: 0.0625, valu: 0.625}                   # [traced], on 32 channels
    output: {load: 4.1, store: 0.9, mac: 0.55, alu: 6.5, branch: 2, vload: 0.4, vstore: 0.9, vmac: 0.5, valu: 6.3}  # [traced]
  reduce_mean: &reduce_mean
    simple: {alu: 0.0625, vload: 0.0625, valu: 0.625}                               # [traced], over the pixels of 128 channels
    output: {load: 3.6, store: 0.5, mac: 0.3, alu: 5.7, branch: 1.8, vload: 0.4, vstore: 0.9, vmac: 0.75, valu: 8.6}  # [traced]
  reduce_sum: *reduce_mean
  global_average_pool: *reduce_mean
  lookup: &lookup
    output: {load: 1, vload: 0.0625, vstore: 0.0625}                                # assumed: a gather of bytes takes a load for each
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
  move: &move
    word: {vload: 0.25, vstore: 0.25}                                               # [source]
  copy: *move

integer:
  move: *move
  copy: *move

float:
  move: *move
  copy: *move
