# Espressif ESP-NN's int8 kernels for the ESP32-S3
# esp-tflite-micro calls only those below. It leaves all else to TFLM's reference kernels, including
# a mean, a hard swish, a logistic, and a sum or product that broadcasts.
# Loops and instructions are counted from espressif/esp-nn: src. A load that is fused with a
# vector MAC is not an instruction of its own, and the inner loops need no branch.
# [conv] convolution/esp_nn_conv_s8_filter_aligned_input_padded_esp32s3.S
# [im2col] convolution/esp_nn_conv_esp32s3.c, for windows whose rows are shorter than a vector
# [1x1] convolution/esp_nn_conv_s8_mult8_1x1_esp32s3.S
# [ragged] convolution/esp_nn_conv_s8_1x1_esp32s3.c
# [dw] convolution/esp_nn_depthwise_conv_s8_mult1_3x3_padded_esp32s3.S
# [wide] convolution/esp_nn_depthwise_conv_s8_esp32s3.c, which widens other shapes to 16 bits, and
#        esp_nn_depthwise_conv_s16_mult1_esp32s3.S
# [pad] common/common_functions.h, which pads an input a byte at a time
# [fc] fully_connected/esp_nn_fully_connected_esp32s3.c
# [add], [mul] basic_math/esp_nn_add_s8_esp32s3.S, esp_nn_mul_s8_esp32s3.S
# [pool] pooling/esp_nn_avg_pool_s8_esp32s3.S, esp_nn_max_pool_s8_esp32s3.S
# [softmax] softmax/esp_nn_softmax_s8_esp32s3.c
version: 1
kind: kernels
family: esp-nn
fallback: reference
int4: fallback  # esp-tflite-micro widens such weights, and calls the reference kernels

int8:
  convolution:
    - &im2col
      when: {taps: 9, most_channels: 5}                       # [im2col]
      outer: rows                                             # [im2col]
      block: [1, 1, 16]                                       # [im2col]
      inner: {load: 1, mac: 1}                                # [im2col]
      per_tap: {load: 3, store: 2, alu: 5, branch: 1}         # [im2col]: a memcpy for each row
      per_weight: {load: 1, alu: 3}                           # [im2col]: the filters' sums
      output: {load: 10, store: 1, mac: 2, alu: 58, branch: 4}  # [im2col]
    - <<: *im2col
      when: {most_channels: 3}                                # [im2col]
    - outer: rows                                             # [conv]
      block: [1, 1, 16]                                       # [conv]
      inner: {load: 2, mac: 1}                                # [conv]
      run: window_row
      per_run: {load: 6, alu: 12, branch: 2}                  # [conv]
      per_weight: {load: 1, alu: 2.5}                         # [conv]: the filters' sums
      per_input: &padded {load: 1, store: 1.25, alu: 2}       # [pad]
      output: {load: 14, store: 3, mac: 2, alu: 31, branch: 3}  # [conv]
  pointwise:
    - when: {channels_multiple_of: 8}                         # [1x1]
      outer: rows                                             # [1x1]
      block: [8, 1, 8]                                        # [1x1]
      inner: {load: 2, mac: 8, alu: 4}                        # [1x1]
      repack: {load: 0.125, store: 0.125, alu: 0.28}          # [1x1]: transposed and widened
      scratch_per_depth: 16                                   # [1x1]
      output: {load: 4.5, store: 2, mac: 2, alu: 14.25, branch: 1.4}  # [1x1]
    - outer: rows                                             # [ragged]
      block: [8, 1, 8]                                        # [ragged]
      inner: {load: 11, store: 8, mac: 8, alu: 8}             # [ragged]
      tail: {load: 17, store: 8, mac: 8, alu: 32}             # [ragged]
      repack: {load: 1, store: 1, alu: 4}                     # [ragged]
      scratch_per_depth: 16                                   # [ragged]
      output: {load: 9, store: 3, mac: 3, alu: 38, branch: 2}  # [ragged]
  depthwise:
    - &widened
      when: {most_channels: 8}                                # [wide]
      outer: rows                                             # [wide]
      block: [1, 8, 1]                                        # [wide]
      inner: {load: 2, mac: 1}                                # [wide]
      run: window_row
      per_run: {load: 8, store: 2, mac: 2, alu: 12, branch: 1}  # [wide]
      per_input: {load: 0.0625, store: 0.125, alu: 0.25}      # [wide]
      output: {load: 5.5, store: 2.5, mac: 2, alu: 26, branch: 0.9}  # [wide]
    - when: {taps: 9, channels_multiple_of: 8}                # [dw]
      outer: columns                                          # [dw]
      block: [1, 16, 9]                                       # [dw]
      inner: {load: 12, mac: 9, alu: 4}                       # [dw]
      per_run: {mac: 32, alu: 528}                            # [dw]: 16 results, of which 8 may be padding
      per_input: *padded
    - <<: *widened
      when: {channels_multiple_of: 8, most_inputs: 22000}     # [wide]: 48 KiB, with the filter
    # Each row of results widens its own rows of the input, a value at a time. These two counts
    # together give that for a 5x5 window at strides of 1 and 2.
    - <<: *widened
      when: {}
      per_input: {load: 1.7, store: 1.7, alu: 5.3}            # [wide]
      repack: {load: 0.13, store: 0.13, alu: 0.43}            # [wide]
  depthwise_conv:
    <<: *widened
    when: {most_channels: 1}                                  # [wide]
  matrix:
    outer: rows                                               # [fc]
    block: [1, 1, 16]                                         # [fc]
    inner: {load: 18, mac: 1, alu: 49}                        # [fc]: each call sums the weights one by one
    tail: {load: 3, mac: 1, alu: 8}                           # [fc]
    output: {load: 10, store: 2, mac: 3, alu: 60, branch: 6}  # [fc]
  average_pool: &average
    simple: {load: 0.125, alu: 1.75}                          # [pool]
    special: {divide: 1}                                      # [pool]
    output: {alu: 6}                                          # [pool]
  global_average_pool: *average
  max_pool: &largest
    simple: {load: 0.25, alu: 0.65, branch: 0.04}             # [pool]: eight channels at a time
    output: {load: 1.2, store: 0.8, alu: 1.7, branch: 0.2}    # [pool]
  global_max_pool: *largest
  add:
    - when: {broadcasts: true}                                # [add]
      output: {load: 17.7, store: 2.6, mac: 3, alu: 97, branch: 5.7}  # assumed: as the reference kernel
    - output: {load: 2.75, store: 0.6, mac: 6, alu: 26.5, branch: 0.5}  # [add]
  mul:
    - when: {broadcasts: true}                                # [mul]
      output: {load: 12.9, store: 2.2, mac: 2, alu: 37, branch: 5.9}  # assumed: as the reference kernel
    - output: {alu: 15}                                       # [mul]
  softmax:
    output: {load: 12, store: 3, mac: 28, alu: 230, branch: 6}  # [softmax]: 14 rounded products
