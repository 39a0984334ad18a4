# The kernels of 'spillway compile' for cores with the DSP extension (Cortex-M4, M7, M33)
# [source] runtime/kernels
# [traced] built by GCC 12.2 at -O2 for a Cortex-M4, and traced in QEMU over tiles of many shapes; each
#          count is a regression on the loops' trip counts. A load or a store of several registers
#          counts as the single ones that take as long, and a branch that is not taken counts as alu.
version: 1
kind: kernels
fallback: spillway-portable
call: {load: 65, store: 45, alu: 95, branch: 10}  # [traced]: the mean of three pointwise calls and a depthwise one

int8:
  # A block has three pixels. The two variants after it take the pixels that are left over.
  pointwise: &pointwise
    - &three
      outer: rows                                                                   # [source]
      block: [3, 2, 4]                                                              # [source]
      inner: {load: 8.25, mac: 12, alu: 4.9, branch: 0.22}                          # [traced]
      per_run: {load: 17.7, store: 6, alu: 28.6, branch: 1.4}                       # [traced]
      repack: {load: 0.28, store: 0.52, alu: 0.87, branch: 0.05}                    # [traced]: widening to 16 bits
      per_row: {load: 17, store: 11, mac: 1.3, alu: 29, branch: 7.6}                # [traced]
      scratch_per_depth: 6                                                          # [source]
      output: {store: 1, mac: 1, alu: 4}                                            # [source]
    - &two
      <<: *three
      block: [2, 2, 4]                                                              # [source]
      inner: {load: 6.25, mac: 8, alu: 4.9, branch: 0.22}                           # [traced]
      per_run: {load: 17.7, store: 5, alu: 25.6, branch: 1.4}                       # [traced]
      repack: {load: 0.25, store: 0.5, alu: 1.5, branch: 0.25}                      # [traced]
      per_row: {load: 20, store: 14, mac: 2, alu: 26, branch: 9}                    # [traced]
      scratch_per_depth: 4                                                          # [source]
    - &one
      outer: rows                                                                   # [source]
      block: [1, 2, 4]                                                              # [source]
      inner: {load: 3.25, mac: 4, alu: 6.9, branch: 0.22}                           # [traced]
      per_run: {load: 17.7, store: 4, alu: 22.4, branch: 1.4}                       # [traced]
      per_row: {load: 30, store: 26, mac: 3.5, alu: 30, branch: 8}                  # [traced]
      output: {store: 1, mac: 1, alu: 4}                                            # [source]
  matrix: *pointwise
  convolution:
    - <<: *three
      repack: {load: 0.53, store: 0.75, alu: 1.26, branch: 0.08}                    # [traced]
      per_tap: &per_tap {load: 3.8, store: 1.5, mac: 0.5, alu: 9.5, branch: 2.2}    # [traced]
      per_row: {load: 38, store: 17, mac: 4.7, alu: 24, branch: 2.6}                # [traced]
    - <<: *two
      repack: {load: 0.57, store: 0.75, alu: 1.9, branch: 0.29}                     # [traced]
      per_tap: *per_tap
      per_row: {load: 41, store: 20, mac: 5.4, alu: 21, branch: 4}                  # assumed: it differs from three pixels as in a pointwise layer
    - <<: *one
      repack: {load: 0.19, store: 0.16, alu: 0.38, branch: 0.12}                    # [traced]
      per_tap: *per_tap
      per_row: {load: 90, store: 70, mac: 16, alu: 66, branch: 8}                   # [traced], less a call
      scratch_per_depth: 1                                                          # [source]
  # The weights are widened once for each block of pixels, and once more for those left over.
  depthwise:
    - when: {taps: 9}                                                               # [source]
      outer: rows                                                                   # [source]
      block: [12, 4, 9]                                                             # [source]
      inner: {load: 456, mac: 240, alu: 312}                                        # [source]
      per_run: {load: 23, store: 31, alu: 55, branch: 1}                            # [traced]
      per_row: {load: 25, store: 15.7, mac: 5, alu: 55, branch: 6.7}                # [traced]
      output: &rounded {load: 3.3, store: 1, mac: 1, alu: 4.8, branch: 0.25}        # [traced]
    - when: {taps: 9}                                                               # [source]
      outer: rows                                                                   # [source]
      block: [1, 4, 9]                                                              # [source]
      inner: {load: 38, mac: 20, alu: 26}                                           # [source]
      per_column: {load: 5.7, store: 7.8, alu: 13.8, branch: 0.25}                  # [traced]
      per_row: {load: 30, store: 15, mac: 5, alu: 75, branch: 10}                   # [traced]
      output: *rounded
    - &any_window
      outer: rows                                                                   # [source]
      block: [12, 4, 2]                                                             # [source]
      inner: {load: 122, store: 16.5, mac: 48, alu: 150, branch: 15}                # [traced]
      per_tap: {load: 8.8, store: 2.5, mac: 1.1, alu: 20, branch: 2.6}              # [traced]
      output: {load: 5, store: 1.1, mac: 1, alu: 5.2}                               # [traced]
    - &few_pixels
      outer: rows                                                                   # [source]
      block: [1, 4, 2]                                                              # [source]
      inner: {load: 9, mac: 4, alu: 9, branch: 0.9}                                 # [source]
      per_weight: {load: 1.1, store: 1, alu: 2.1, branch: 0.19}                     # [traced]
      per_tap: {load: 3.2, mac: 0.8, alu: 11.5, branch: 1.6}                        # [traced]
      output: {load: 7.5, store: 3, mac: 1, alu: 8.9, branch: 0.4}                  # [traced]
  # TFLite's depthwise layer on one input channel stays with the depthwise kernel.
  depthwise_conv:
    - <<: *any_window
      when: {most_channels: 1}                                                      # [source]
      inner: {load: 141, store: 18, mac: 50, alu: 105, branch: 14}                  # [traced]
      per_tap: {load: 5, store: 1.6, mac: 0.8, alu: 12, branch: 1.3}                # [traced]
      output: {load: 0.8, store: 1, mac: 1}                                         # [traced]
    - <<: *few_pixels
      when: {most_channels: 1}                                                      # [source]
  add: &add
    - when: {broadcasts: true}                                                  # [traced]
      output: {load: 4, store: 0.44, mac: 5.1, alu: 14, branch: 0.39}           # [traced], with a value for each of 32 channels
    - output: {load: 3.5, store: 0.29, mac: 5, alu: 13, branch: 0.27}           # [traced]
  sub: *add
  mul:
    - when: {broadcasts: true}                                                  # [traced]
      output: {load: 3.5, store: 0.44, mac: 4.1, alu: 13, branch: 0.39}         # [traced], with a value for each of 32 channels
    - output: {load: 3, store: 0.29, mac: 4, alu: 12, branch: 0.27}             # [traced]
  maximum: &maximum
    output: {load: 3.8, store: 0.54, mac: 5, alu: 16, branch: 0.27}             # [traced]
  minimum: *maximum
  squared_difference:
    output: {load: 3.8, store: 0.54, mac: 6, alu: 14, branch: 0.27}             # [traced]
  prelu:
    output: {load: 6.8, store: 0.47, mac: 4.1, alu: 17, branch: 0.82}           # [traced], on 32 channels
  max_pool:
    simple: {load: 0.36, alu: 1.9, branch: 0.25}                                # [traced], on 32 channels
    output: {load: 5, store: 2, mac: 0.29, alu: 12, branch: 0.42}               # [traced]
  reduce_max: &reduce_max
    simple: {load: 0.25, alu: 1.5, branch: 0.25}                                # [traced], over the pixels of 128 channels
    output: {load: 3.8, store: 1.9, alu: 8.8, branch: 0.27}                     # [traced]
  reduce_min: *reduce_max
  global_max_pool: *reduce_max
