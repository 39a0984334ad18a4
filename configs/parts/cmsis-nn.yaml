# Arm CMSIS-NN's int4, int8 and int16 kernels for cores with the DSP extension (Cortex-M4, M7, M33)
# [source] ARM-software/CMSIS-NN of January 2024: Source
# [traced] the same, built by GCC 12.2 at -O2 and traced in QEMU over layers of many shapes; each
#          count is a regression on the loops' trip counts. IT instructions count as alu.
# [tflm] traced in the same way through TensorFlow Lite Micro of that month, which leaves the operators
#        that are not here, and sums and products that broadcast, to its reference kernels
# [2026] CMSIS-NN of July 2026, built and traced as the first
version: 1
kind: kernels
family: cmsis-nn
fallback: reference
scale:
  pointwise: {fitted: 1.096, prior: 1.0, least: 0.7, most: 1.5}  # fitted: its unrolled loop is the longest to fetch, and spills most
call: {load: 45, store: 35, alu: 110, branch: 10}  # [traced]

int8:
  convolution:
    outer: rows                                                                 # [source]
    block: [2, 2, 4]                                                            # [source]
    inner: {load: 7, store: 1, mac: 8, alu: 9, branch: 1}                       # [traced]
    tail: {load: 4.5, mac: 4, alu: 3, branch: 1.4}                              # [traced]
    repack: {load: 0.5, store: 0.75, alu: 1.25, branch: 0.25}                   # [traced]: im2col to 16 bits
    per_tap: {load: 5.4, store: 0.8, alu: 29.7, branch: 8.6}                    # [traced]: a memcpy each
    per_row: {load: 45, store: 33, mac: 1, alu: 54, branch: 4.6}                # [traced]
    scratch_per_depth: 4                                                        # [source]
    output: {load: 10.6, store: 2.9, mac: 1, alu: 32, branch: 0.4}              # [traced]
  pointwise:
    outer: columns                                                              # [source]
    block: [2, 2, 16]                                                           # [source]
    inner: {load: 20.4, store: 1.2, mac: 32, alu: 37.7, branch: 0.75}           # [traced]
    tail: {load: 1.7, store: 0.4, mac: 2, alu: 3.75}                            # [traced], from its steps of four
    per_weight: {load: 1, alu: 1.5, branch: 0.5}                                # [traced]: the filters' sums
    per_column: {load: 12, store: 9, mac: 1, alu: 14}                           # [traced]
    output: {load: 7.2, store: 2.3, mac: 1, alu: 27.2, branch: 2}               # [traced]
  depthwise:
    - when: {taps: 9}                                                           # [source]
      outer: rows                                                               # [source]
      block: [1, 4, 3]                                                          # [source]
      inner: {load: 12.3, store: 0.7, mac: 11, alu: 18.6, branch: 1.2}          # [traced], less the padding that it skips
      per_row: {load: 24, store: 12, alu: 29, branch: 1}                        # [traced]
      output: {load: 6.1, store: 1, mac: 1, alu: 31}                            # [traced]
    - outer: rows                                                               # [source]
      block: [1, 4, 2]                                                          # [source]
      inner: {load: 13, store: 6, mac: 4, alu: 33, branch: 3}                   # [traced], with its im2col
      tail: {load: 10, store: 2.2, mac: 4, alu: 9.4}                            # [traced]
      per_tap: {load: 8, store: 6, alu: 30, branch: 3}                          # [traced]
      per_row: {load: 40, store: 13, mac: 2, alu: 49, branch: 1}                # [traced]
      output: {load: 9.7, store: 3, mac: 1, alu: 31.5, branch: 0.2}             # [traced]
  # On one input channel, a depthwise layer is a filter bank.
  depthwise_conv:
    when: {most_channels: 1}                                                    # [source]
    outer: rows                                                                 # [source]
    block: [1, 4, 1]                                                            # [source]
    inner: {load: 5, mac: 4, alu: 5, branch: 1}                                 # [traced]
    run: window_row
    per_run: {load: 6.8, store: 2.8, alu: 8.7}                                  # [traced]
    per_row: {load: 39, store: 27, mac: 2, alu: 40}                             # [traced]
    output: {load: 9.8, store: 1.3, mac: 1, alu: 31.5}                          # [traced]
  matrix:
    outer: rows                                                                 # [source]
    block: [1, 2, 4]                                                            # [source]
    inner: {load: 3, mac: 4, alu: 7.75, branch: 0.25}                           # [traced]
    tail: {load: 3.3, mac: 2, alu: 4}                                           # [traced]
    output: {load: 16, store: 4, mac: 1, alu: 27.2, branch: 2.6}                # [traced]
  pooling:
    simple: {load: 2, store: 1, alu: 2.2, branch: 1}                            # [traced]
    special: {divide: 1}                                                        # [traced]
    output: {store: 1, alu: 10, branch: 1}                                      # [traced]
  max_pool:
    simple: {load: 0.65, store: 0.3, alu: 6.9, branch: 0.25}                    # [traced], at 32 channels
    output: {load: 0.5, store: 0.5, alu: 4.3, branch: 0.25}                     # [traced]
  add:
    - when: {broadcasts: true}                                                  # [tflm]
      output: {load: 17.7, store: 2.6, mac: 3, alu: 97, branch: 5.7}            # [tflm]
    - output: {load: 17.3, store: 4.75, mac: 3, alu: 53.7, branch: 2.4}         # [traced]
  mul:
    - &broadcast_product
      when: {broadcasts: true}                                                  # [tflm]
      output: {load: 12.9, store: 2.2, mac: 2, alu: 37, branch: 6}              # [tflm]
    - output: {load: 6.75, store: 1.5, mac: 2, alu: 25.5, branch: 0.4}          # [traced]
  softmax:
    output: {load: 63, store: 29, mac: 33, alu: 380, branch: 13}                # [traced]

int4:
  convolution:
    outer: rows                                                                 # [source]
    block: [2, 2, 4]                                                            # [source]
    inner: {load: 10, store: 4, mac: 8, alu: 31.1, branch: 1.1}                 # [2026]
    tail: {load: 5.75, store: 2.1, mac: 4, alu: 5.4, branch: 1.5}               # [2026]
    repack: {load: 0.18, store: 0.45, alu: 1.7, branch: 0.13}                   # [2026]
    per_tap: {load: 8.5, store: 2.2, alu: 35.5, branch: 10}                     # [2026]
    per_row: {load: 35, store: 25.7, alu: 45.4, branch: 14.6}                   # [2026]
    scratch_per_depth: 4                                                        # [source]
    output: {load: 13.2, store: 3.3, mac: 1, alu: 29.1, branch: 1.5}            # [2026]
  pointwise:
    outer: columns                                                              # [source]
    block: [2, 2, 16]                                                           # [source]
    inner: {load: 32.3, store: 10.2, mac: 32, alu: 119, branch: 0.9}            # [2026]
    tail: {load: 2.8, store: 1, mac: 2, alu: 8.6, branch: 0.15}                 # [2026]
    per_column: {load: 7.2, store: 5, alu: 6.6, branch: 0.6}                    # [2026]
    output: {load: 8, store: 2.6, mac: 1, alu: 24.9, branch: 3.6}               # [2026]
  depthwise:
    outer: rows                                                                 # [source]
    block: [1, 4, 2]                                                            # [source]
    inner: {load: 16, store: 7, mac: 4, alu: 51, branch: 3}                     # [2026], with its im2col
    tail: {load: 9.2, store: 4, mac: 4, alu: 11.3, branch: 1.1}                 # [2026]
    per_tap: {load: 3.1, store: 1.15, alu: 35.3, branch: 6.4}                   # [2026]
    per_row: {load: 47.4, store: 14.4, mac: 2.2, alu: 45.5, branch: 12.6}       # [2026]
    output: {load: 10.7, store: 3.25, mac: 1, alu: 31.2, branch: 2}             # [2026]
  matrix:
    outer: rows                                                                 # [source]
    block: [1, 2, 4]                                                            # [source]
    inner: {load: 5, mac: 4, alu: 29, branch: 1}                                # [2026]
    output: {load: 15.4, store: 4.75, mac: 1, alu: 24.3, branch: 3.3}           # [2026]

integer:
  convolution: &wide_convolution
    outer: rows                                                                 # [source]
    block: [2, 2, 4]                                                            # [source]
    inner: {load: 8.5, store: 1.6, mac: 8, alu: 11, branch: 1}                  # [tflm], with its im2col
    tail: {load: 4.5, mac: 4, alu: 3, branch: 1.4}                              # assumed, as for int8
    per_tap: {load: 4, store: 1.4, alu: 26, branch: 7.5}                        # [tflm]
    scratch_per_depth: 4                                                        # [source]
    output: {load: 11.6, store: 4.9, mac: 3.2, alu: 29, branch: 0.6}            # [tflm]
  pointwise: *wide_convolution
  depthwise:
    outer: rows                                                                 # [source]
    block: [1, 1, 1]                                                            # [source]
    inner: {load: 7.3, store: 2.3, mac: 1.5, alu: 5.2, branch: 1}               # [tflm]
    output: {load: 59, store: 23, mac: 14.3, alu: 82, branch: 4}                # [tflm]
  matrix:
    outer: rows                                                                 # [source]
    block: [1, 2, 4]                                                            # [source]
    inner: {load: 4.9, mac: 4.4, alu: 9.6, branch: 1.3}                         # [tflm]
    output: {load: 15.5, store: 6, mac: 2.3, alu: 33}                           # [tflm]
  pooling:
    simple: {load: 2, store: 1, alu: 2.2, branch: 1}                            # [tflm]
    special: {divide: 1}                                                        # [tflm]
    output: {load: 1.3, store: 1.4, alu: 13.6, branch: 1}                       # [tflm]
  max_pool:
    simple: {load: 1.1, store: 0.55, alu: 6.7, branch: 0.5}                     # [tflm]
    output: {load: 1.4, store: 1.2, alu: 5.5, branch: 0.5}                      # [tflm]
  add:
    - when: {broadcasts: true}                                                  # [tflm]
      output: {load: 30, store: 4.5, mac: 3, alu: 94, branch: 5.9}              # [tflm]
    - output: {load: 20, store: 2.5, mac: 3, alu: 48, branch: 4.8}              # [tflm]
  mul:
    - *broadcast_product
    - output: {load: 7.5, store: 1, mac: 2, alu: 21, branch: 0.75}              # [tflm]
  softmax:
    output: {load: 8, store: 2, mac: 3, alu: 33, branch: 4}                     # [tflm]
