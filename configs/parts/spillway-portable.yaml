# The kernels of 'spillway compile' in portable C, for any core
# [source] runtime/kernels. The bytes of code are those that a usual call goes through.
# [derived] scripts/derive_kernels.py, from the instruction-set simulator and GCC 12.2 at -O2
# [traced] built likewise for a Cortex-M4, and traced in QEMU. A load or a store of several registers
#          counts as the single ones that take as long, and a branch that is not taken counts as alu.
# A product's `inner` is the least that its block can take, and only lower bounds use it.
version: 1
kind: kernels
fallback: plain
call: {load: 25, store: 15, alu: 50, branch: 10}  # assumed

int8:
  pointwise: &pointwise
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 5, mac: 4, alu: 1, cortex-m4: 11, cortex-m33: 10, cortex-m7: 5}   # [source]
    counted:
      name: product
      code: 900  # [source]
      looped_code: 550  # [source]
      loops: &product
        calls: {load: 12.7, store: 2.58, branch: 8.37, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        passes: {load: 17.1, store: 12.2, mac: 0.231, alu: 52.8, cortex-m4: 166, cortex-m33: 130, cortex-m7: 67.5}  # [derived]
        lines: {load: 8.31, store: 3.05, mac: 2.55, branch: 1.5, alu: 17.9, cortex-m4: 34.5, cortex-m33: 34.3, cortex-m7: 44.6}  # [derived]
        pixels: {load: 20.4, store: 7.69, mac: 4.98, branch: 3.21, alu: 63, cortex-m4: 116, cortex-m33: 99.7, cortex-m7: 64.2}  # [derived]
        pixels quads: {load: 22.9, store: 11.2, mac: 0.394, branch: 6.59, alu: 25.1, cortex-m4: 88.4, cortex-m33: 75.6, cortex-m7: 69.4}  # [derived]
        pixels quads depth: {load: 5.02, store: 0.0058, mac: 4, branch: 1, alu: 1.04, cortex-m4: 17.1, cortex-m33: 15.1, cortex-m7: 9.08}  # [derived]
        results: {load: 3.66, store: 0.677, mac: 0.879, branch: 0.318, alu: 23.1, cortex-m4: 29.5, cortex-m33: 30, cortex-m7: 17.4}  # [derived]
        gathered: {load: 13.1, store: 1.07, mac: 1.71, branch: 3.7, alu: 21.7, cortex-m4: 57.6, cortex-m33: 48.2, cortex-m7: 28.7}  # [derived]
        copied_runs: {load: 8.15, store: 4.08, mac: 0.96, branch: 2.11, alu: 18.2, cortex-m4: 45.8, cortex-m33: 40.4, cortex-m7: 29.8}  # [derived]
        copied_runs run_pieces: {load: 3.59, store: 3.42, alu: 5.4, cortex-m4: 12.1, cortex-m33: 11, cortex-m7: 6.9}  # [derived]
        padded_runs: {load: 1.03, store: 3.08, mac: 0.0621, branch: 6.95, alu: 37.3, cortex-m4: 61.1, cortex-m33: 59.2, cortex-m7: 49.2}  # [derived]
        padded_runs run_pieces: {load: 0.115, store: 4.1, mac: 0.11, branch: 0.68, divide: 0.00683, cortex-m4: 16.8, cortex-m33: 18.5, cortex-m7: 24}  # [derived]
        edge_pixels: {load: 6.79, store: 0.86, branch: 1.15, alu: 26.7, cortex-m4: 48.9, cortex-m33: 36.1, cortex-m7: 0}  # [derived]
        edge_pixels window_rows: {load: 12.3, store: 5.47, mac: 1.18, branch: 8.27, alu: 13.3, cortex-m4: 50.4, cortex-m33: 47.5, cortex-m7: 51.6}  # [derived]
        copied_taps: {load: 8.19, mac: 1.35, alu: 18, cortex-m4: 31, cortex-m33: 25.9, cortex-m7: 14.5}  # [derived]
        copied_taps tap_words: {load: 0.946, store: 0.997, branch: 0.78, alu: 1.65, cortex-m4: 8.21, cortex-m33: 7.12, cortex-m7: 7.01}  # [derived]
        copied_taps tap_bytes: {load: 0.434, store: 2.07, mac: 0.6, branch: 0.9, alu: 3.33, cortex-m4: 14.4, cortex-m33: 14.1, cortex-m7: 22.7}  # [derived]
        padded_taps: {load: 1.16, store: 0.0754, mac: 0.138, branch: 5.39, alu: 40.2, cortex-m4: 64.6, cortex-m33: 63.8, cortex-m7: 40.2}  # [derived]
        padded_taps tap_words: {store: 0.981, mac: 0.0117, branch: 0.215, alu: 0.517, cortex-m4: 1.11, cortex-m33: 1.2, cortex-m7: 0.324}  # [derived]
        sums: {store: 0.0454, mac: 0.251, divide: 0.0729, alu: 5.57, cortex-m4: 1.07, cortex-m33: 3.46, cortex-m7: 3.43}  # [derived]
        finished: {load: 10.8, store: 0.825, mac: 2.5, alu: 27.3, cortex-m4: 46.7, cortex-m33: 35.8, cortex-m7: 7.21}  # [derived]
        looked_up: {load: 4, store: 1, mac: 1, alu: 2, branch: 1}  # [source]
  matrix: *pointwise
  convolution:
    <<: *pointwise
    repack: {load: 0.25, store: 0.25}                                               # [source]: it reads each pixel only once
    scratch_per_depth: 1                                                            # [source]
    counted: {name: product, code: 1500, looped_code: 900, loops: *product}         # [source]
  depthwise: &depthwise
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 5, mac: 4, alu: 1}                                                # [source]
    counted:
      name: depthwise
      code: 1000  # [source]
      looped_code: 850  # [source]
      loops:
        calls: {store: 7.13, branch: 3.94, alu: 122, cortex-m4: 148, cortex-m33: 163, cortex-m7: 202}  # [derived]
        pixels: {load: 40, store: 10.8, mac: 9.44, branch: 7.66, divide: 0.96, alu: 65.4, cortex-m4: 167, cortex-m33: 147, cortex-m7: 88.2}  # [derived]
        pixels window_rows: {load: 6.27, store: 1.69, mac: 1.13, branch: 2.72, alu: 13, cortex-m4: 31.5, cortex-m33: 27.1, cortex-m7: 19.9}  # [derived]
        pixels taps: {load: 3.22, store: 0.958, mac: 0.499, branch: 0.861, alu: 7.77, cortex-m4: 17.1, cortex-m33: 15.5, cortex-m7: 13.4}  # [derived]
        pixels whole_quads: {load: 41.8, store: 13.7, mac: 4.82, branch: 8.56, alu: 97.3, cortex-m4: 188, cortex-m33: 185, cortex-m7: 125}  # [derived]
        pixels whole_quads taps: {load: 6.41, store: 0.0142, mac: 4.01, branch: 0.94, alu: 7.87, cortex-m4: 23.8, cortex-m33: 21.5, cortex-m7: 14.3}  # [derived]
        pixels odd_channels: {load: 16.5, store: 2.09, mac: 1.56, branch: 2.68, alu: 27.1, cortex-m4: 60.3, cortex-m33: 58.9, cortex-m7: 40.8}  # [derived]
        pixels odd_channels taps: {load: 2.81, store: 0.0133, mac: 1.05, branch: 1.04, alu: 7.62, cortex-m4: 15.3, cortex-m33: 12.5, cortex-m7: 7.41}  # [derived]
        pixels shared_quads taps: {}  # [derived]
        pixels shared_quads: {store: 1.53, mac: 0.0702, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        pixels doubled_quads: {alu: 6.58, cortex-m7: 8.84, cortex-m4: 0, cortex-m33: 0}  # [derived]
        pixels short_groups: {load: 1.39, mac: 0.353, branch: 0.598, alu: 5.53, cortex-m4: 7.57, cortex-m33: 5.59, cortex-m7: 6.9}  # [derived]
        padded_taps: {alu: 1.43, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        padded_runs: {}  # [derived]
        looked_up: {load: 4, store: 1, mac: 1, alu: 2, branch: 1}  # [source]
  # TFLite's depthwise layer on one input channel stays with the depthwise kernel.
  depthwise_conv:
    <<: *depthwise
    when: {most_channels: 1}                                                        # [source]
  copy: &copy
    counted:
      name: memcpy
      code: 500  # [source]
      looped_code: 150  # [source]
      loops:
        calls: {cortex-m7: 33.9, cortex-m4: 0, cortex-m33: 0}  # [derived]
        runs: {load: 3.33, store: 0.477, branch: 6.93, alu: 16.5, cortex-m4: 38.7, cortex-m33: 33.8, cortex-m7: 22.5}  # [derived]
        runs run_blocks: {load: 11.5, store: 13.8, cortex-m4: 26.5, cortex-m33: 16.5, cortex-m7: 2.83}  # [derived]
        runs run_words: {load: 0.853, store: 0.691, alu: 0.947, cortex-m4: 2.97, cortex-m33: 2.52, cortex-m7: 2.37}  # [derived]
        runs run_bytes: {load: 0.43, store: 0.533, branch: 0.361, alu: 0.307, cortex-m4: 2.25, cortex-m33: 1.86, cortex-m7: 0}  # [derived]
        runs run_blocks unaligned: {load: 13.3, store: 7.31, alu: 16.7, cortex-m4: 92.9, cortex-m33: 87, cortex-m7: 94.5}  # [derived]
        runs run_words unaligned: {alu: 3.01, cortex-m4: 2.76, cortex-m33: 2.93, cortex-m7: 6.14}  # [derived]
  add: &add
    counted:
      name: add
      code: 900  # [source]
      looped_code: 250  # [source]
      loops:
        calls: {load: 83.5, store: 55.7, mac: 2.72, branch: 28.9, alu: 129, cortex-m4: 456, cortex-m33: 381, cortex-m7: 227}  # [derived]
        results: {load: 4.79, store: 0.276, mac: 5, branch: 0.271, alu: 12.2, cortex-m4: 26, cortex-m33: 25.7, cortex-m7: 16.9}  # [derived]
        runs: {load: 16.5, store: 2.39, mac: 3.09, branch: 3.56, alu: 28.4, cortex-m4: 76.1, cortex-m33: 71.6, cortex-m7: 51.5}  # [derived]
        runs ragged: {load: 23.1, store: 10.9, mac: 12, branch: 14.7, alu: 93.2, cortex-m4: 197, cortex-m33: 181, cortex-m7: 114}  # [derived]
        spread: {load: 0.941, store: 0.916, mac: 0.0306, branch: 0.99, alu: 2.34, cortex-m4: 8.1, cortex-m33: 7.11, cortex-m7: 3.35}  # [derived]
  sub: *add
  mul:
    counted:
      name: mul
      code: 850  # [source]
      looped_code: 200  # [source]
      loops:
        calls: {load: 82, store: 55.5, mac: 1.46, branch: 25, alu: 148, cortex-m4: 460, cortex-m33: 388, cortex-m7: 207}  # [derived]
        results: {load: 4, store: 0.239, mac: 4, branch: 0.22, alu: 11, cortex-m4: 22.3, cortex-m33: 22, cortex-m7: 14.5}  # [derived]
        runs: {load: 17.1, store: 2.19, mac: 3.27, branch: 3.47, alu: 29.9, cortex-m4: 78.2, cortex-m33: 69.6, cortex-m7: 61.7}  # [derived]
        runs ragged: {load: 21.2, store: 10.9, mac: 9.85, branch: 14.8, alu: 94.5, cortex-m4: 194, cortex-m33: 177, cortex-m7: 113}  # [derived]
        spread: {load: 1.12, store: 0.994, mac: 0.0578, branch: 1.11, alu: 2.91, cortex-m4: 9.5, cortex-m33: 8.35, cortex-m7: 4.51}  # [derived]
  maximum: &maximum
    output: {load: 4.8, store: 0.79, mac: 5, alu: 25, branch: 0.27}             # [traced]
  minimum: *maximum
  squared_difference:
    output: {load: 4.8, store: 0.79, mac: 6, alu: 23, branch: 0.27}             # [traced]
  prelu:
    output: {load: 9.5, store: 1.3, mac: 4.1, alu: 22, branch: 0.99}            # [traced], on 32 channels
  max_pool:
    counted:
      name: max_pool
      code: 800  # [source]
      looped_code: 500  # [source]
      loops:
        calls: {load: 42.3, store: 19.4, mac: 6.07, branch: 4.19, divide: 1.82, alu: 82.8, cortex-m4: 219, cortex-m33: 173, cortex-m7: 157}  # [derived]
        pixels: {load: 31.2, store: 17, mac: 8.25, branch: 11.2, divide: 0.111, alu: 92.2, cortex-m4: 203, cortex-m33: 180, cortex-m7: 137}  # [derived]
        met_rows whole_quads: {load: 2.06, store: 0.199, mac: 0.0822, divide: 0.0118, alu: 10.9, cortex-m4: 13.9, cortex-m33: 12.2, cortex-m7: 6.08}  # [derived]
        met_taps whole_quads: {load: 1.08, branch: 1.01, divide: 0.00597, alu: 6.56, cortex-m4: 10.5, cortex-m33: 9.37, cortex-m7: 9.94}  # [derived]
        pixels whole_quads: {load: 12.4, store: 5.85, alu: 19, cortex-m4: 45.8, cortex-m33: 38.4, cortex-m7: 21.4}  # [derived]
        met_rows odd_channels: {load: 6.96, store: 2.2, mac: 0.735, alu: 26.4, cortex-m4: 44.2, cortex-m33: 40.7, cortex-m7: 22.5}  # [derived]
        met_taps odd_channels: {load: 1.12, branch: 0.929, alu: 9.23, cortex-m4: 13.9, cortex-m33: 10.9, cortex-m7: 11.5}  # [derived]
        pixels odd_channels: {store: 1.91, divide: 0.334, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
  reduce_max: &reduce_max
    counted:
      name: reduce_max
      code: 550  # [source]
      looped_code: 250  # [source]
      loops:
        calls: {load: 14.4, store: 6.52, branch: 1.5, cortex-m4: 42.6, cortex-m33: 16.7, cortex-m7: 0}  # [derived]
        pixels: {load: 21, store: 4.97, mac: 2.06, branch: 7.42, alu: 84.6, cortex-m4: 157, cortex-m33: 137, cortex-m7: 106}  # [derived]
        met_rows whole_quads: {load: 12.6, store: 6.02, alu: 19.8, cortex-m4: 45.8, cortex-m33: 38.1, cortex-m7: 24.9}  # [derived]
        met_taps whole_quads: {load: 1.2, store: 0.00858, branch: 1.04, alu: 7.07, cortex-m4: 11.5, cortex-m33: 10.3, cortex-m7: 7.53}  # [derived]
        met_rows odd_channels: {load: 4.23, store: 4.06, mac: 0.0515, alu: 4.49, cortex-m4: 12.8, cortex-m33: 9.44, cortex-m7: 3.81}  # [derived]
        met_taps odd_channels: {load: 1.35, store: 0.0618, mac: 0.0555, branch: 1, alu: 9.9, cortex-m4: 15.8, cortex-m33: 12.7, cortex-m7: 9.31}  # [derived]
        met_taps across: {load: 1.03, store: 0.0243, branch: 0.982, alu: 8.04, cortex-m4: 13.1, cortex-m33: 10.1, cortex-m7: 7.16}  # [derived]
        pixels across: {load: 10.7, store: 4.11, mac: 1.01, branch: 0.221, alu: 29, cortex-m4: 52.5, cortex-m33: 46.6, cortex-m7: 34.4}  # [derived]
        sums: {load: 8.73, store: 1.89, mac: 0.86, branch: 0.814, alu: 19.9, cortex-m4: 45.6, cortex-m33: 38.1, cortex-m7: 18.8}  # [derived]
        finished: {load: 0.201, store: 0.148, mac: 2.47, branch: 2.05, cortex-m7: 20.3, cortex-m4: 0, cortex-m33: 0}  # [derived]
  reduce_min: *reduce_max
  global_max_pool: *reduce_max
  average_pool:
    counted:
      name: average_pool
      code: 1100  # [source]
      looped_code: 800  # [source]
      loops:
        calls: {load: 18, store: 5.71, alu: 38.1, cortex-m4: 99.4, cortex-m33: 60, cortex-m7: 98.9}  # [derived]
        pixels: {load: 33.6, store: 18.9, mac: 11.4, branch: 15.5, divide: 0.483, alu: 123, cortex-m4: 261, cortex-m33: 226, cortex-m7: 144}  # [derived]
        met_rows whole_quads: {load: 3.99, store: 0.571, mac: 0.346, alu: 13.9, cortex-m4: 19.7, cortex-m33: 16.3, cortex-m7: 28.7}  # [derived]
        met_taps whole_quads: {load: 1, branch: 1.01, alu: 7.08, cortex-m4: 11, cortex-m33: 11, cortex-m7: 6.36}  # [derived]
        pixels whole_quads: {load: 46.8, store: 12.9, mac: 3.82, branch: 14.8, divide: 3.98, alu: 110, cortex-m4: 260, cortex-m33: 226, cortex-m7: 138}  # [derived]
        met_rows odd_channels: {load: 3.95, store: 0.45, mac: 0.12, branch: 0.542, divide: 0.12, alu: 20.4, cortex-m4: 29.8, cortex-m33: 28.3, cortex-m7: 26.4}  # [derived]
        met_taps odd_channels: {load: 0.599, branch: 0.871, alu: 3.74, cortex-m4: 6.97, cortex-m33: 6.25, cortex-m7: 3.58}  # [derived]
        pixels odd_channels: {load: 15.9, store: 5.81, mac: 3, branch: 2.16, divide: 0.824, alu: 28.6, cortex-m4: 73.2, cortex-m33: 61.3, cortex-m7: 49.7}  # [derived]
        sums: {cortex-m7: 4.68, cortex-m4: 0, cortex-m33: 0}  # [derived]
        finished: {}  # [derived]
  reduce_mean: &reduce_mean
    counted:
      name: mean
      code: 850  # [source]
      looped_code: 550  # [source]
      loops:
        calls: {load: 1.49, store: 4.53, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        pixels: {load: 35, store: 18.8, mac: 4.36, branch: 8.26, alu: 125, cortex-m4: 260, cortex-m33: 218, cortex-m7: 162}  # [derived]
        met_rows whole_quads: {load: 54.1, store: 12.2, mac: 8.59, branch: 12.3, divide: 3.78, alu: 199, cortex-m4: 353, cortex-m33: 318, cortex-m7: 222}  # [derived]
        met_taps whole_quads: {load: 1.19, branch: 1, alu: 7.57, cortex-m4: 12, cortex-m33: 11.9, cortex-m7: 7}  # [derived]
        met_rows odd_channels: {load: 11.9, store: 1.28, mac: 4.12, branch: 3.4, divide: 0.939, alu: 46.2, cortex-m4: 74.5, cortex-m33: 68.8, cortex-m7: 43.2}  # [derived]
        met_taps odd_channels: {load: 1.59, store: 0.103, mac: 0.0417, branch: 0.987, alu: 6.79, cortex-m4: 12.6, cortex-m33: 11.1, cortex-m7: 7.68}  # [derived]
        met_taps across: {load: 0.545, store: 0.224, branch: 0.308, alu: 2.62, cortex-m4: 4.66, cortex-m33: 4.31, cortex-m7: 2.52}  # [derived]
        pixels across: {load: 27.8, store: 8.34, mac: 4.09, branch: 6.92, divide: 0.975, alu: 92.6, cortex-m4: 178, cortex-m33: 157, cortex-m7: 102}  # [derived]
        sums: {store: 0.032, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        finished: {load: 4.73, store: 2.99, branch: 3.71, cortex-m4: 10.9, cortex-m33: 0, cortex-m7: 0}  # [derived]
  reduce_sum: *reduce_mean
  global_average_pool: *reduce_mean
  softmax:
    counted:
      name: softmax
      code: 650  # [source]
      looped_code: 550  # [source]
      loops:
        calls: {load: 12.4, branch: 12.4, alu: 60.1, cortex-m4: 138, cortex-m33: 121, cortex-m7: 31.3}  # [derived]
        pixels: {load: 21, store: 4.96, mac: 12, branch: 17.8, alu: 177, cortex-m4: 263, cortex-m33: 257, cortex-m7: 179}  # [derived]
        results: {load: 12.1, store: 1, mac: 1, branch: 2.86, alu: 36.6, cortex-m4: 65.4, cortex-m33: 61.4, cortex-m7: 46.6}  # [derived]
  log_softmax:
    output: {load: 52, store: 7.3, mac: 0.11, alu: 127, branch: 36, fmac: 6.7, falu: 38, fdiv: 2}  # [traced], in floats
  div:
    output: {load: 27, store: 4.1, mac: 1, alu: 72, branch: 15, falu: 17, fdiv: 2}  # [traced], in floats
  pow:
    output: {load: 52, store: 7.2, mac: 1, alu: 225, branch: 32, fmac: 26, falu: 53, fdiv: 3}  # [traced], in floats
  lookup: &lookup
    counted:
      name: table
      code: 250  # [source]
      looped_code: 100  # [source]
      loops:
        calls: {load: 13.8, mac: 1.26, alu: 25.8, cortex-m4: 50.6, cortex-m33: 31, cortex-m7: 9.12}  # [derived]
        results: {load: 2.02, store: 0.238, branch: 0.241, alu: 1.84, cortex-m4: 6.93, cortex-m33: 6.42, cortex-m7: 4.85}  # [derived]
        runs: {}  # [derived]
        runs run_bytes: {}  # [derived]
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
  plain_conv:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 5, mac: 4, alu: 1}                                                # [source]
    counted:
      name: plain_conv_s8
      code: 1300  # [source]
      looped_code: 1000  # [source]
      loops:
        calls: {load: 29.6, store: 12.7, branch: 27.2, alu: 186, cortex-m4: 333, cortex-m33: 318, cortex-m7: 268}  # [derived]
        pixels: {load: 35.5, store: 25.8, mac: 6.25, branch: 6.9, divide: 0.965, alu: 105, cortex-m4: 222, cortex-m33: 193, cortex-m7: 129}  # [derived]
        pixels window_rows: {}  # [derived]
        pixels quads: {load: 13.9, mac: 7.6, branch: 4.62, alu: 98, cortex-m4: 126, cortex-m33: 140, cortex-m7: 106}  # [derived]
        met_rows quads: {load: 29.6, store: 18.2, mac: 8.16, branch: 0.184, alu: 11.8, cortex-m4: 87.4, cortex-m33: 69.4, cortex-m7: 51.3}  # [derived]
        met_taps quads: {load: 26, store: 9.71, branch: 5.64, alu: 27.4, cortex-m4: 92.5, cortex-m33: 73.1, cortex-m7: 57.6}  # [derived]
        met_taps quads tap_depth: {load: 5.04, store: 0.0367, mac: 4, branch: 0.989, alu: 2.99, cortex-m4: 18.1, cortex-m33: 16, cortex-m7: 10.1}  # [derived]
        results: {load: 16.6, store: 8.49, mac: 2.06, branch: 1.66, alu: 37.2, cortex-m4: 77.2, cortex-m33: 64.6, cortex-m7: 42.3}  # [derived]
        sums: {load: 4, store: 2, mac: 1, alu: 7, branch: 1}  # assumed: no sample tells it apart
        finished: {load: 12, store: 4, mac: 3, alu: 30, branch: 3}  # assumed: no sample tells it apart
  plain_depthwise:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 8, mac: 4}                                                        # [source]
    counted:
      name: plain_depthwise_s8
      code: 1300  # [source]
      looped_code: 1000  # [source]
      loops:
        calls: {load: 87.7, store: 57.1, mac: 18.3, branch: 29.9, divide: 0.938, alu: 352, cortex-m4: 668, cortex-m33: 640, cortex-m7: 315}  # [derived]
        pixels: {branch: 11.7, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        pixels window_rows: {store: 0.352, branch: 0.271, alu: 0.763, cortex-m4: 0.166, cortex-m33: 0.247, cortex-m7: 0}  # [derived]
        pixels quads: {load: 70, store: 29.6, mac: 14.9, branch: 8.32, alu: 182, cortex-m4: 404, cortex-m33: 372, cortex-m7: 246}  # [derived]
        met_rows quads: {load: 18.3, store: 7.71, mac: 1.93, branch: 0.975, alu: 12, cortex-m4: 56.2, cortex-m33: 49.4, cortex-m7: 25.4}  # [derived]
        met_taps quads: {load: 21.7, store: 1.37, mac: 4.32, branch: 1.31, divide: 0.0734, alu: 11.3, cortex-m4: 52.5, cortex-m33: 43.1, cortex-m7: 38.3}  # [derived]
        pixels ragged: {load: 42.6, store: 28.9, mac: 8.89, branch: 1.07, divide: 3.58, cortex-m4: 110, cortex-m33: 83, cortex-m7: 97.4}  # [derived]
        met_taps ragged: {load: 1.39, store: 0.62, branch: 0.0233, alu: 16.9, cortex-m4: 24.7, cortex-m33: 23.5, cortex-m7: 14}  # [derived]
        pixels doubled_quads: {load: 54, store: 24, mac: 10, divide: 4, alu: 50, branch: 2}  # assumed: no sample tells it apart
        met_taps doubled_quads: {load: 2, alu: 3}  # assumed: no sample tells it apart
        pixels shared_quads: {load: 52.3, store: 23.8, mac: 10.2, branch: 1.54, divide: 3.76, alu: 54.1, cortex-m4: 202, cortex-m33: 187, cortex-m7: 160}  # [derived]
        met_taps shared_quads: {load: 2.66, store: 0.162, alu: 3.26, cortex-m4: 4.44, cortex-m33: 2.46, cortex-m7: 0}  # [derived]
        pixels short_channels: {}  # [derived]
        met_taps short_channels: {load: 2.39, store: 0.535, mac: 0.218, divide: 0.0829, alu: 2.37, cortex-m4: 7.31, cortex-m33: 6.76, cortex-m7: 4.56}  # [derived]
        results: {alu: 9.79, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
  plain_matmul:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 5, mac: 4, alu: 1}                                                # [source]
    counted:
      name: plain_matmul_s8
      code: 900  # [source]
      looped_code: 700  # [source]
      loops:
        calls: {load: 41.9, store: 12, mac: 3.63, branch: 7.53, alu: 118, cortex-m4: 247, cortex-m33: 214, cortex-m7: 126}  # [derived]
        pixels: {load: 6.3, store: 2.03, mac: 4.1, divide: 1.59, cortex-m4: 3.22, cortex-m33: 2.97, cortex-m7: 18.2}  # [derived]
        pixels quads: {load: 62.6, store: 23.5, mac: 13.1, branch: 8.88, alu: 151, cortex-m4: 306, cortex-m33: 270, cortex-m7: 197}  # [derived]
        pixels quads depth: {load: 5, mac: 4, branch: 0.996, alu: 3.01, cortex-m4: 18, cortex-m33: 16, cortex-m7: 9.97}  # [derived]
        results: {load: 8.41, store: 1.71, mac: 1.72, branch: 0.882, divide: 0.0188, alu: 28.8, cortex-m4: 44.1, cortex-m33: 43.2, cortex-m7: 29.1}  # [derived]
        sums: {load: 4, store: 2, mac: 1, alu: 7, branch: 1}  # assumed: no sample tells it apart
        finished: {load: 12, store: 4, mac: 3, alu: 30, branch: 3}  # assumed: no sample tells it apart

integer:
  copy: *copy
  quantize:
    output: {load: 12, store: 1, mac: 3, alu: 35, branch: 5}                    # [traced]

float:
  copy: *copy
  plain_conv:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 5, falu: 4}                                                       # [source]
    counted:
      name: plain_conv_f32
      code: 1300  # [source]
      looped_code: 1000  # [source]
      loops:
        calls: {load: 71.3, store: 30.7, mac: 7.37, branch: 14.3, alu: 340, cortex-m4: 659, cortex-m33: 627, cortex-m7: 355}  # [derived]
        pixels: {load: 31.3, store: 22.2, mac: 6.34, branch: 9.16, divide: 0.973, alu: 113, cortex-m4: 225, cortex-m33: 199, cortex-m7: 116}  # [derived]
        pixels window_rows: {}  # [derived]
        pixels quads: {load: 38, store: 20.9, mac: 6.77, branch: 7.15, alu: 91.2, cortex-m4: 196, cortex-m33: 177, cortex-m7: 137}  # [derived]
        met_rows quads: {load: 14.4, store: 10.1, mac: 7.94, cortex-m4: 43, cortex-m33: 28.5, cortex-m7: 22.2}  # [derived]
        met_taps quads: {load: 21, store: 1.57, mac: 0.0341, branch: 5.72, alu: 29.7, cortex-m4: 78.3, cortex-m33: 75.1, cortex-m7: 56.2}  # [derived]
        met_taps quads tap_depth: {branch: 1, falu: 8, alu: 5.93, cortex-m4: 21.7, cortex-m33: 15.7, cortex-m7: 14.2}  # [derived]
        results: {store: 0.41, branch: 0.583, falu: 2, alu: 8.05, cortex-m4: 16, cortex-m33: 12.3, cortex-m7: 10.8}  # [derived]
        sums: {load: 4, store: 2, mac: 1, alu: 7, branch: 1}  # assumed: no sample tells it apart
        finished: {load: 12, store: 4, mac: 3, alu: 30, branch: 3}  # assumed: no sample tells it apart
  plain_depthwise:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 8, falu: 4}                                                       # [source]
    counted:
      name: plain_depthwise_f32
      code: 1300  # [source]
      looped_code: 1000  # [source]
      loops:
        calls: {load: 92.8, store: 41.7, mac: 0.929, branch: 29.9, divide: 0.0686, alu: 264, cortex-m4: 444, cortex-m33: 401, cortex-m7: 468}  # [derived]
        pixels: {store: 14.8, mac: 5.35, branch: 10.6, divide: 0.478, alu: 108, cortex-m4: 198, cortex-m33: 200, cortex-m7: 159}  # [derived]
        pixels window_rows: {load: 6.67, store: 0.523, mac: 0.446, divide: 0.186, cortex-m4: 7.4, cortex-m33: 0, cortex-m7: 0}  # [derived]
        pixels quads: {store: 19.4, mac: 9.85, branch: 9.34, alu: 68.6, cortex-m4: 169, cortex-m33: 165, cortex-m7: 96.7}  # [derived]
        met_rows quads: {load: 13.1, store: 3.65, mac: 1.97, alu: 12.5, cortex-m4: 41.4, cortex-m33: 36.8, cortex-m7: 19.5}  # [derived]
        met_taps quads: {load: 11.2, branch: 1.17, falu: 8, alu: 18.6, cortex-m4: 46.1, cortex-m33: 38.2, cortex-m7: 34.2}  # [derived]
        pixels ragged: {load: 53.1, store: 27.1, mac: 5.97, branch: 4.15, divide: 1.34, alu: 69, cortex-m4: 232, cortex-m33: 189, cortex-m7: 140}  # [derived]
        met_taps ragged: {load: 4.04, mac: 0.279, divide: 0.121, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        pixels doubled_quads: {load: 16.4, store: 8.33, mac: 7.8, divide: 2.97, cortex-m7: 20.7, cortex-m4: 0, cortex-m33: 0}  # [derived]
        met_taps doubled_quads: {load: 4.44, store: 0.812, branch: 0.345, alu: 5.55, cortex-m4: 24.5, cortex-m33: 16.6, cortex-m7: 12.2}  # [derived]
        pixels shared_quads: {load: 42.4, store: 25.1, mac: 11.9, branch: 4.88, divide: 4, alu: 63.2, cortex-m4: 202, cortex-m33: 162, cortex-m7: 149}  # [derived]
        met_taps shared_quads: {load: 4.94, store: 0.0338, mac: 0.00514, branch: 0.0169, alu: 2.04, cortex-m4: 12.6, cortex-m33: 7.38, cortex-m7: 2.24}  # [derived]
        pixels short_channels: {load: 0.084, mac: 2.95, divide: 1.01, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        met_taps short_channels: {load: 3.82, store: 1.55, branch: 0.35, alu: 4.39, cortex-m4: 15.6, cortex-m33: 11.8, cortex-m7: 10.5}  # [derived]
        results: {load: 8.99, falu: 2, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
  plain_matmul:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 5, falu: 4}                                                       # [source]
    counted:
      name: plain_matmul_f32
      code: 900  # [source]
      looped_code: 700  # [source]
      loops:
        calls: {load: 17.2, store: 6.56, alu: 40.7, cortex-m4: 95.5, cortex-m33: 77.2, cortex-m7: 0}  # [derived]
        pixels: {load: 34.3, store: 8.85, mac: 7.96, branch: 6.6, divide: 1.7, alu: 87.7, cortex-m4: 184, cortex-m33: 164, cortex-m7: 124}  # [derived]
        pixels quads: {load: 26.8, store: 8.8, mac: 8.26, branch: 4.55, alu: 45, cortex-m4: 99.9, cortex-m33: 86.2, cortex-m7: 70.9}  # [derived]
        pixels quads depth: {load: 0.00522, branch: 1.01, falu: 8, alu: 6.05, cortex-m4: 22.1, cortex-m33: 16.1, cortex-m7: 14.1}  # [derived]
        results: {load: 4.98, store: 1.39, mac: 0.541, branch: 2.27, falu: 2, alu: 22.6, cortex-m4: 43.9, cortex-m33: 39.8, cortex-m7: 27.4}  # [derived]
        sums: {load: 4, store: 2, mac: 1, alu: 7, branch: 1}  # assumed: no sample tells it apart
        finished: {load: 12, store: 4, mac: 3, alu: 30, branch: 3}  # assumed: no sample tells it apart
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
