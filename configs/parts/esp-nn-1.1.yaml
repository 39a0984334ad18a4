# Espressif ESP-NN's int8 kernels for the ESP32-S3 before release 1.2, which added im2col
# Every window takes the general kernel, a vector for each of its rows however short that is.
# [conv] espressif/esp-nn: src/convolution/esp_nn_conv_s8_filter_aligned_input_padded_esp32s3.S
# [pad] src/common/common_functions.h
version: 1
kind: kernels
fallback: esp-nn
int4: fallback  # esp-tflite-micro widens such weights, and calls the reference kernels

int8:
  convolution:
    outer: rows                                               # [conv]
    block: [1, 1, 16]                                         # [conv]
    inner: {load: 2, mac: 1}                                  # [conv]
    run: window_row
    per_run: {load: 6, alu: 12, branch: 2}                    # [conv]
    per_weight: {load: 1, alu: 2.5}                           # [conv]: the filters' sums
    per_input: {load: 1, store: 1.25, alu: 2}                 # [pad]
    output: {load: 14, store: 3, mac: 2, alu: 31, branch: 3}  # [conv]
