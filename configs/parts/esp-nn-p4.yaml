# Espressif ESP-NN's int8 kernels for the ESP32-P4
# They are C with vector inner loops, and each result is requantised by scalar code. The counts of
# that code are estimates of what GCC makes of it at -O2. Sources are in espressif/esp-nn
# [conv] src/convolution/esp_nn_conv_esp32p4.c
# [dw] src/convolution/esp_nn_depthwise_conv_esp32p4.c
# [opt] src/convolution/esp_nn_depthwise_conv_opt.c
# [fc] src/fully_connected/esp_nn_fully_connected_s8_esp32p4.c
# [table] README.md, whose table of single kernels gives the cycles of each result
version: 1
kind: kernels
family: esp-nn-p4
fallback: esp-nn
int4: fallback  # esp-tflite-micro widens such weights, and calls the reference kernels

int8:
  convolution:
    outer: rows                                               # [conv]: im2col for each pixel
    block: [1, 1, 16]                                         # [conv]
    inner: {vmac: 1, vload: 1, alu: 1.5, branch: 0.5}         # [conv], with a stall for each load
    tail: {load: 2, mac: 1, alu: 2, branch: 1}                # [conv]
    repack: {load: 1, store: 1, alu: 2, branch: 1}            # [conv]
    per_tap: {load: 2, mac: 2, alu: 6, branch: 4}             # [conv]
    per_weight: {load: 1, alu: 2, branch: 1}                  # [conv]: the filters' sums
    output: &requantised {load: 7, store: 1, mac: 3, alu: 38, branch: 5}  # [conv], [table]
  pointwise:
    - when: {most_channels: 15}                               # [conv]
      outer: rows                                             # [conv]
      block: [16, 1, 1]                                       # [conv]
      inner: {vmac: 1, vload: 2, alu: 3, branch: 1}           # [conv]
      repack: {load: 2, store: 1, alu: 3, branch: 1}          # [conv]: 16 pixels are transposed
      output: {load: 2.5, store: 1, mac: 3, alu: 30, branch: 4}  # [conv]
    - outer: rows                                             # [conv]
      block: [1, 1, 16]                                       # [conv]
      inner: {vmac: 1, vload: 1, alu: 3.5, branch: 1}         # [conv], with the stalls that [table] shows
      tail: {load: 2, mac: 1, alu: 1.75, branch: 0.25}        # [conv]
      per_weight: {load: 1, alu: 1.5, branch: 0.25}           # [conv]: the filters' sums
      output: {load: 8, store: 1, mac: 3, alu: 40, branch: 6}  # [conv], [table]
  depthwise:
    - &scalar
      when: {most_channels: 7}                                # [dw]
      outer: rows                                             # [opt]
      block: [1, 1, 1]                                        # [opt]
      inner: {load: 1.25, mac: 1, alu: 2.5, branch: 0.4}      # [opt], [table]
      output: *requantised
    - outer: rows                                             # [dw]
      block: [1, 16, 1]                                       # [dw]
      inner: {vmac: 1, vload: 2, alu: 5, branch: 1}           # [dw], with a stall for each load
      run: window_row
      per_run: {load: 3, mac: 3, alu: 10, branch: 1}          # [dw]
      repack: {load: 0.25, alu: 1, branch: 0.25}              # assumed: a quarter of the windows are cut by the edge, and sum their filters again
      per_row: {load: 10, store: 5, alu: 25, branch: 6}       # [dw]
      output: {load: 6, store: 2, mac: 2, alu: 28, branch: 5}  # [dw]
  depthwise_conv:
    <<: *scalar
    when: {most_channels: 1}                                  # [dw]
  matrix:
    outer: rows                                               # [fc]
    block: [1, 1, 1]                                          # [fc]: only an input whose zero point is 0 takes vectors
    inner: {load: 2, mac: 1, alu: 5, branch: 1}               # [fc]
    output: *requantised
  average_pool: &average
    simple: {vmac: 0.0625, vload: 0.0625, alu: 0.4, branch: 0.08}  # [table]
    special: {divide: 1}                                      # [table]
    output: {load: 1, store: 1, alu: 2, branch: 2}            # [table]
  global_average_pool: *average
  max_pool: &largest
    simple: {vload: 0.0625, valu: 0.0625, alu: 0.3, branch: 0.08}  # [table]
    output: {vstore: 0.0625, alu: 1.2}                        # [table]
  global_max_pool: *largest
  add:
    - when: {broadcasts: true}                                # assumed: as on the ESP32-S3
      output: {load: 17.7, store: 2.6, mac: 3, alu: 97, branch: 5.7}  # assumed: as the reference kernel
    - output: {load: 3, store: 1, mac: 6, alu: 36, branch: 5}  # [table]
  mul:
    - when: {broadcasts: true}                                # assumed: as on the ESP32-S3
      output: {load: 12.9, store: 2.2, mac: 2, alu: 37, branch: 5.9}  # assumed: as the reference kernel
    - output: {load: 2, store: 1, mac: 3, alu: 17, branch: 2.5}  # [table]
