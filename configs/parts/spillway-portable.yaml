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
        calls: {load: 9.43, store: 1.4, branch: 7.06, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        passes: {load: 17.3, store: 12.6, branch: 0.683, alu: 43, cortex-m4: 141, cortex-m33: 109, cortex-m7: 67.6}  # [derived]
        lines: {load: 9.59, store: 3.1, mac: 2.47, branch: 1.39, alu: 23.4, cortex-m4: 42.1, cortex-m33: 41, cortex-m7: 49.3}  # [derived]
        pixels: {load: 19.6, store: 7.58, mac: 4.81, branch: 3, alu: 60.6, cortex-m4: 111, cortex-m33: 95.9, cortex-m7: 61.8}  # [derived]
        pixels quads: {load: 23.2, store: 11.1, mac: 0.392, branch: 6.52, alu: 25.5, cortex-m4: 88.6, cortex-m33: 75.4, cortex-m7: 68.3}  # [derived]
        pixels quads depth: {load: 5.02, store: 0.00503, mac: 4, branch: 1, alu: 1.04, cortex-m4: 17.1, cortex-m33: 15.1, cortex-m7: 9.07}  # [derived]
        results: {load: 3.7, store: 0.718, mac: 0.901, branch: 0.363, alu: 23.4, cortex-m4: 30, cortex-m33: 30.6, cortex-m7: 18.1}  # [derived]
        gathered: {load: 13.3, store: 1.14, mac: 1.84, branch: 3.93, alu: 22, cortex-m4: 58.7, cortex-m33: 49.3, cortex-m7: 29.8}  # [derived]
        copied_runs: {load: 8.04, store: 4.07, mac: 0.932, branch: 2.07, alu: 18, cortex-m4: 45.4, cortex-m33: 40, cortex-m7: 29.3}  # [derived]
        copied_runs run_pieces: {load: 3.64, store: 3.42, mac: 0.0118, alu: 5.64, cortex-m4: 12.6, cortex-m33: 11.4, cortex-m7: 7.34}  # [derived]
        padded_runs: {load: 0.952, store: 3.06, mac: 0.0081, branch: 6.99, alu: 37.2, cortex-m4: 61.1, cortex-m33: 59.2, cortex-m7: 48.6}  # [derived]
        padded_runs run_pieces: {load: 0.387, store: 4.2, mac: 0.176, branch: 0.856, divide: 0.00924, cortex-m4: 18.1, cortex-m33: 19.8, cortex-m7: 24.7}  # [derived]
        edge_pixels: {load: 5.42, store: 0.827, branch: 0.902, alu: 23, cortex-m4: 43.9, cortex-m33: 32.1, cortex-m7: 0}  # [derived]
        edge_pixels window_rows: {load: 13, store: 5.7, mac: 1.36, branch: 9.21, alu: 15.2, cortex-m4: 54.3, cortex-m33: 51.5, cortex-m7: 51.6}  # [derived]
        copied_taps: {load: 8.38, mac: 1.4, alu: 18.4, cortex-m4: 31.1, cortex-m33: 25.9, cortex-m7: 13.4}  # [derived]
        copied_taps tap_words: {load: 0.956, store: 1.01, branch: 0.787, alu: 1.61, cortex-m4: 8.27, cortex-m33: 7.17, cortex-m7: 7.3}  # [derived]
        copied_taps tap_bytes: {load: 0.281, store: 2.03, mac: 0.564, branch: 0.823, alu: 3.07, cortex-m4: 14.1, cortex-m33: 13.8, cortex-m7: 23.5}  # [derived]
        padded_taps: {load: 0.914, mac: 0.0375, branch: 4.93, alu: 39.3, cortex-m4: 62.8, cortex-m33: 61.8, cortex-m7: 40.2}  # [derived]
        padded_taps tap_words: {store: 0.97, mac: 0.0155, branch: 0.219, alu: 0.561, cortex-m4: 1.22, cortex-m33: 1.28, cortex-m7: 0.274}  # [derived]
        sums: {store: 0.102, mac: 0.345, divide: 0.0737, alu: 6.41, cortex-m4: 3.8, cortex-m33: 5.93, cortex-m7: 4.39}  # [derived]
        finished: {load: 10.3, store: 1.06, mac: 1.99, alu: 23.7, cortex-m4: 39.5, cortex-m33: 29.4, cortex-m7: 3.05}  # [derived]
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
        calls: {store: 2.89, alu: 88.6, cortex-m4: 59.8, cortex-m33: 80.7, cortex-m7: 155}  # [derived]
        pixels: {load: 38, store: 10.6, mac: 8.91, branch: 7.04, divide: 0.96, alu: 62.4, cortex-m4: 164, cortex-m33: 144, cortex-m7: 86.9}  # [derived]
        pixels window_rows: {load: 6.72, store: 1.78, mac: 1.23, branch: 2.9, alu: 14.2, cortex-m4: 33.5, cortex-m33: 29, cortex-m7: 21.3}  # [derived]
        pixels taps: {load: 3.15, store: 0.944, mac: 0.493, branch: 0.838, alu: 7.71, cortex-m4: 16.7, cortex-m33: 15, cortex-m7: 13}  # [derived]
        pixels whole_quads: {load: 42.2, store: 13.8, mac: 4.93, branch: 8.75, alu: 98.4, cortex-m4: 191, cortex-m33: 187, cortex-m7: 126}  # [derived]
        pixels whole_quads taps: {load: 6.39, store: 0.0125, mac: 4, branch: 0.934, alu: 7.85, cortex-m4: 23.8, cortex-m33: 21.5, cortex-m7: 14.3}  # [derived]
        pixels odd_channels: {load: 16.8, store: 2.11, mac: 1.63, branch: 2.72, alu: 27, cortex-m4: 60.7, cortex-m33: 59.1, cortex-m7: 40.6}  # [derived]
        pixels odd_channels taps: {load: 2.81, store: 0.0158, mac: 1.05, branch: 1.04, alu: 7.64, cortex-m4: 15.4, cortex-m33: 12.6, cortex-m7: 7.49}  # [derived]
        pixels shared_quads taps: {}  # [derived]
        pixels shared_quads: {store: 1.46, mac: 0.0585, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        pixels doubled_quads: {store: 0.035, branch: 0.16, alu: 8.38, cortex-m7: 9.99, cortex-m4: 0, cortex-m33: 0}  # [derived]
        pixels short_groups: {load: 1.25, mac: 0.32, branch: 0.574, alu: 5.95, cortex-m4: 7.04, cortex-m33: 5.11, cortex-m7: 6.63}  # [derived]
        padded_taps: {alu: 0.935, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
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
        calls: {cortex-m7: 30.3, cortex-m4: 0, cortex-m33: 0}  # [derived]
        runs: {load: 3.36, store: 0.451, branch: 6.94, alu: 16.7, cortex-m4: 38.8, cortex-m33: 33.9, cortex-m7: 22.3}  # [derived]
        runs run_blocks: {load: 11.8, store: 13.9, cortex-m4: 31.1, cortex-m33: 20.2, cortex-m7: 6.74}  # [derived]
        runs run_words: {load: 0.865, store: 0.706, alu: 0.968, cortex-m4: 3.24, cortex-m33: 2.66, cortex-m7: 2.47}  # [derived]
        runs run_bytes: {load: 0.369, store: 0.571, branch: 0.343, cortex-m4: 1.96, cortex-m33: 1.51, cortex-m7: 0}  # [derived]
        runs run_blocks unaligned: {load: 12, store: 6.88, alu: 16.7, cortex-m4: 88.6, cortex-m33: 82.6, cortex-m7: 79.9}  # [derived]
        runs run_words unaligned: {alu: 2.4, cortex-m4: 1.77, cortex-m33: 2.11, cortex-m7: 6.01}  # [derived]
  add: &add
    counted:
      name: add
      code: 900  # [source]
      looped_code: 250  # [source]
      loops:
        calls: {load: 61.8, store: 33.3, mac: 2.73, branch: 25.6, alu: 104, cortex-m4: 345, cortex-m33: 294, cortex-m7: 173}  # [derived]
        results: {load: 4.79, store: 0.276, mac: 5, branch: 0.272, alu: 12.2, cortex-m4: 25.9, cortex-m33: 25.7, cortex-m7: 16.9}  # [derived]
        runs: {load: 15.5, store: 3.38, mac: 3.09, branch: 3.55, alu: 29.3, cortex-m4: 76, cortex-m33: 69.6, cortex-m7: 50.2}  # [derived]
        runs ragged: {load: 23.2, store: 10.9, mac: 12, branch: 14.7, alu: 94.1, cortex-m4: 198, cortex-m33: 183, cortex-m7: 114}  # [derived]
        spread: {load: 0.949, store: 0.913, mac: 0.03, branch: 0.985, alu: 2.33, cortex-m4: 8.09, cortex-m33: 7.11, cortex-m7: 3.36}  # [derived]
  sub: *add
  mul:
    counted:
      name: mul
      code: 850  # [source]
      looped_code: 200  # [source]
      loops:
        calls: {load: 60.5, store: 33.1, mac: 1.47, branch: 21.8, alu: 125, cortex-m4: 354, cortex-m33: 305, cortex-m7: 163}  # [derived]
        results: {load: 4, store: 0.24, mac: 4, branch: 0.219, alu: 11, cortex-m4: 22.2, cortex-m33: 22, cortex-m7: 14.5}  # [derived]
        runs: {load: 16, store: 3.17, mac: 3.27, branch: 3.46, alu: 30.6, cortex-m4: 77.5, cortex-m33: 66.9, cortex-m7: 60.6}  # [derived]
        runs ragged: {load: 21.4, store: 11.1, mac: 9.84, branch: 14.8, alu: 95.4, cortex-m4: 196, cortex-m33: 180, cortex-m7: 113}  # [derived]
        spread: {load: 1.13, store: 0.992, mac: 0.0582, branch: 1.11, alu: 2.91, cortex-m4: 9.51, cortex-m33: 8.35, cortex-m7: 4.48}  # [derived]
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
        calls: {load: 41.6, store: 19, mac: 6.09, branch: 4.05, divide: 1.83, alu: 81.2, cortex-m4: 207, cortex-m33: 164, cortex-m7: 153}  # [derived]
        pixels: {load: 31.1, store: 17, mac: 8.25, branch: 11.2, divide: 0.111, alu: 92, cortex-m4: 203, cortex-m33: 180, cortex-m7: 137}  # [derived]
        met_rows whole_quads: {load: 2.06, store: 0.2, mac: 0.0824, divide: 0.0118, alu: 10.9, cortex-m4: 13.8, cortex-m33: 12.1, cortex-m7: 6.07}  # [derived]
        met_taps whole_quads: {load: 1.08, branch: 1.01, divide: 0.00597, alu: 6.56, cortex-m4: 10.5, cortex-m33: 9.38, cortex-m7: 9.94}  # [derived]
        pixels whole_quads: {load: 12.4, store: 5.84, alu: 19.1, cortex-m4: 45.9, cortex-m33: 38.5, cortex-m7: 21.5}  # [derived]
        met_rows odd_channels: {load: 6.99, store: 2.13, mac: 0.735, alu: 26.3, cortex-m4: 44.6, cortex-m33: 40.9, cortex-m7: 22.6}  # [derived]
        met_taps odd_channels: {load: 1.12, branch: 0.929, alu: 9.29, cortex-m4: 13.9, cortex-m33: 10.9, cortex-m7: 11.5}  # [derived]
        pixels odd_channels: {store: 2.03, divide: 0.334, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
  reduce_max: &reduce_max
    counted:
      name: reduce_max
      code: 550  # [source]
      looped_code: 250  # [source]
      loops:
        calls: {load: 14.2, store: 6.25, branch: 1.52, cortex-m4: 34.2, cortex-m33: 10.6, cortex-m7: 0}  # [derived]
        pixels: {load: 20.9, store: 4.96, mac: 2.08, branch: 7.39, alu: 83.8, cortex-m4: 156, cortex-m33: 137, cortex-m7: 104}  # [derived]
        met_rows whole_quads: {load: 12.5, store: 6.01, alu: 19.9, cortex-m4: 45.6, cortex-m33: 37.9, cortex-m7: 24.7}  # [derived]
        met_taps whole_quads: {load: 1.2, store: 0.00748, branch: 1.04, alu: 7.05, cortex-m4: 11.4, cortex-m33: 10.3, cortex-m7: 7.51}  # [derived]
        met_rows odd_channels: {load: 4.25, store: 4.06, mac: 0.0434, alu: 4.74, cortex-m4: 13.2, cortex-m33: 9.67, cortex-m7: 4.37}  # [derived]
        met_taps odd_channels: {load: 1.35, store: 0.0597, mac: 0.0555, branch: 1, alu: 9.9, cortex-m4: 15.8, cortex-m33: 12.7, cortex-m7: 9.38}  # [derived]
        met_taps across: {load: 1.01, store: 0.021, branch: 0.977, alu: 8.02, cortex-m4: 13.1, cortex-m33: 10, cortex-m7: 7.1}  # [derived]
        pixels across: {load: 10.7, store: 4.11, mac: 1.01, branch: 0.233, alu: 29.1, cortex-m4: 52.7, cortex-m33: 46.8, cortex-m7: 34.6}  # [derived]
        sums: {load: 8.69, store: 1.87, mac: 0.865, branch: 0.812, alu: 19.9, cortex-m4: 45.4, cortex-m33: 38.1, cortex-m7: 19.1}  # [derived]
        finished: {load: 0.21, store: 0.214, mac: 2.47, branch: 2.07, cortex-m7: 19.5, cortex-m4: 0, cortex-m33: 0}  # [derived]
  reduce_min: *reduce_max
  global_max_pool: *reduce_max
  average_pool:
    counted:
      name: average_pool
      code: 1100  # [source]
      looped_code: 800  # [source]
      loops:
        calls: {load: 17.3, store: 5.15, alu: 36.8, cortex-m4: 83, cortex-m33: 48.5, cortex-m7: 93.2}  # [derived]
        pixels: {load: 33.6, store: 18.9, mac: 11.4, branch: 15.5, divide: 0.482, alu: 122, cortex-m4: 258, cortex-m33: 225, cortex-m7: 144}  # [derived]
        met_rows whole_quads: {load: 4.01, store: 0.575, mac: 0.345, alu: 14.3, cortex-m4: 20.5, cortex-m33: 17, cortex-m7: 29.1}  # [derived]
        met_taps whole_quads: {load: 1, branch: 1.01, alu: 7.09, cortex-m4: 11, cortex-m33: 11, cortex-m7: 6.34}  # [derived]
        pixels whole_quads: {load: 46.8, store: 12.9, mac: 3.82, branch: 14.8, divide: 3.98, alu: 109, cortex-m4: 258, cortex-m33: 225, cortex-m7: 138}  # [derived]
        met_rows odd_channels: {load: 3.92, store: 0.448, mac: 0.12, branch: 0.538, divide: 0.12, alu: 19.7, cortex-m4: 29.1, cortex-m33: 27.7, cortex-m7: 26}  # [derived]
        met_taps odd_channels: {load: 0.608, branch: 0.874, alu: 4.08, cortex-m4: 7.4, cortex-m33: 6.6, cortex-m7: 3.83}  # [derived]
        pixels odd_channels: {load: 15.9, store: 5.81, mac: 3, branch: 2.16, divide: 0.825, alu: 28.9, cortex-m4: 74.1, cortex-m33: 61.9, cortex-m7: 49.4}  # [derived]
        sums: {cortex-m7: 5.21, cortex-m4: 0, cortex-m33: 0}  # [derived]
        finished: {}  # [derived]
  reduce_mean: &reduce_mean
    counted:
      name: mean
      code: 850  # [source]
      looped_code: 550  # [source]
      loops:
        calls: {load: 1.41, store: 3.8, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        pixels: {load: 35.2, store: 18.7, mac: 4.36, branch: 8.83, alu: 126, cortex-m4: 261, cortex-m33: 216, cortex-m7: 163}  # [derived]
        met_rows whole_quads: {load: 54.1, store: 12.3, mac: 8.53, branch: 12, divide: 3.68, alu: 198, cortex-m4: 351, cortex-m33: 316, cortex-m7: 219}  # [derived]
        met_taps whole_quads: {load: 1.19, branch: 1, alu: 7.54, cortex-m4: 12, cortex-m33: 11.8, cortex-m7: 6.9}  # [derived]
        met_rows odd_channels: {load: 11.9, store: 1.3, mac: 4.13, branch: 3.23, divide: 0.956, alu: 46.6, cortex-m4: 75.5, cortex-m33: 70.2, cortex-m7: 43.3}  # [derived]
        met_taps odd_channels: {load: 1.57, store: 0.109, mac: 0.041, branch: 0.983, alu: 6.69, cortex-m4: 12.3, cortex-m33: 10.9, cortex-m7: 7.51}  # [derived]
        met_taps across: {load: 0.541, store: 0.225, branch: 0.306, alu: 2.62, cortex-m4: 4.62, cortex-m33: 4.29, cortex-m7: 2.48}  # [derived]
        pixels across: {load: 27.8, store: 8.35, mac: 4.09, branch: 6.84, divide: 0.975, alu: 92.4, cortex-m4: 177, cortex-m33: 157, cortex-m7: 101}  # [derived]
        sums: {store: 0.216, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        finished: {load: 3.84, store: 3.24, branch: 1.27, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
  reduce_sum: *reduce_mean
  global_average_pool: *reduce_mean
  softmax:
    counted:
      name: softmax
      code: 650  # [source]
      looped_code: 550  # [source]
      loops:
        calls: {load: 11.5, branch: 18.5, alu: 84.5, cortex-m4: 161, cortex-m33: 147, cortex-m7: 48.7}  # [derived]
        pixels: {load: 21, store: 4.96, mac: 12, branch: 17.8, alu: 177, cortex-m4: 263, cortex-m33: 257, cortex-m7: 179}  # [derived]
        results: {load: 12.1, store: 0.999, mac: 1, branch: 2.79, alu: 36.3, cortex-m4: 65, cortex-m33: 61, cortex-m7: 46.4}  # [derived]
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
        calls: {load: 13.2, mac: 1.28, alu: 24, cortex-m4: 38.4, cortex-m33: 21.9, cortex-m7: 11.1}  # [derived]
        results: {load: 2.02, store: 0.237, branch: 0.24, alu: 1.84, cortex-m4: 6.91, cortex-m33: 6.41, cortex-m7: 4.84}  # [derived]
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
        calls: {load: 28.8, store: 12, branch: 26.4, alu: 185, cortex-m4: 319, cortex-m33: 307, cortex-m7: 283}  # [derived]
        pixels: {load: 35.2, store: 25.8, mac: 6.18, branch: 6.95, divide: 0.966, alu: 104, cortex-m4: 221, cortex-m33: 192, cortex-m7: 127}  # [derived]
        pixels window_rows: {}  # [derived]
        pixels quads: {load: 14.3, mac: 7.69, branch: 4.82, alu: 98.2, cortex-m4: 127, cortex-m33: 141, cortex-m7: 109}  # [derived]
        met_rows quads: {load: 29.5, store: 18.2, mac: 8.16, branch: 0.0559, alu: 11.8, cortex-m4: 86.9, cortex-m33: 69, cortex-m7: 50.8}  # [derived]
        met_taps quads: {load: 26.1, store: 9.72, branch: 5.66, alu: 27.4, cortex-m4: 92.7, cortex-m33: 73.2, cortex-m7: 57.7}  # [derived]
        met_taps quads tap_depth: {load: 5.04, store: 0.0371, mac: 4, branch: 0.991, alu: 3, cortex-m4: 18.1, cortex-m33: 16, cortex-m7: 10.1}  # [derived]
        results: {load: 16.5, store: 8.49, mac: 2.05, branch: 1.6, alu: 37.1, cortex-m4: 76.9, cortex-m33: 64.3, cortex-m7: 41.6}  # [derived]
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
        calls: {load: 101, store: 72.9, mac: 23, branch: 30.6, divide: 3.25, alu: 358, cortex-m4: 688, cortex-m33: 649, cortex-m7: 350}  # [derived]
        pixels: {load: 26.6, store: 21.4, mac: 4.52, branch: 11.4, divide: 0.0466, alu: 100, cortex-m4: 212, cortex-m33: 193, cortex-m7: 130}  # [derived]
        pixels window_rows: {branch: 0.328, divide: 0.104, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        pixels quads: {load: 59.4, store: 21.1, mac: 13.3, branch: 8.84, alu: 71.8, cortex-m4: 321, cortex-m33: 278, cortex-m7: 198}  # [derived]
        met_rows quads: {load: 18.4, store: 7.74, mac: 1.91, branch: 0.853, alu: 11.6, cortex-m4: 55.5, cortex-m33: 48.8, cortex-m7: 25}  # [derived]
        met_taps quads: {load: 23.1, store: 2.56, mac: 4.53, branch: 1.28, divide: 0.0549, alu: 20.1, cortex-m4: 64.3, cortex-m33: 54.7, cortex-m7: 45}  # [derived]
        pixels ragged: {load: 26.2, store: 13.6, mac: 4.57, divide: 3.12, cortex-m7: 17.2, cortex-m4: 0, cortex-m33: 0}  # [derived]
        met_taps ragged: {branch: 0.186, alu: 6.56, cortex-m4: 10.5, cortex-m33: 9.03, cortex-m7: 7.26}  # [derived]
        pixels doubled_quads: {load: 54, store: 24, mac: 10, divide: 4, alu: 50, branch: 2}  # assumed: no sample tells it apart
        met_taps doubled_quads: {load: 2, alu: 3}  # assumed: no sample tells it apart
        pixels shared_quads: {load: 46, store: 16, mac: 9.82, branch: 1.09, divide: 3.7, alu: 41.5, cortex-m4: 145, cortex-m33: 139, cortex-m7: 131}  # [derived]
        met_taps shared_quads: {load: 3.45, store: 1.22, branch: 0.047, alu: 2.91, cortex-m4: 11.6, cortex-m33: 7.89, cortex-m7: 3.43}  # [derived]
        pixels short_channels: {}  # [derived]
        met_taps short_channels: {load: 2.33, store: 0.456, mac: 0.205, divide: 0.0877, alu: 1.6, cortex-m4: 6.74, cortex-m33: 6.12, cortex-m7: 4.26}  # [derived]
        results: {branch: 0.0273, alu: 25.2, cortex-m4: 0.445, cortex-m33: 4.11, cortex-m7: 0}  # [derived]
  plain_matmul:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 5, mac: 4, alu: 1}                                                # [source]
    counted:
      name: plain_matmul_s8
      code: 900  # [source]
      looped_code: 700  # [source]
      loops:
        calls: {load: 47.5, store: 14.2, mac: 6.08, branch: 12.2, alu: 121, cortex-m4: 262, cortex-m33: 231, cortex-m7: 150}  # [derived]
        pixels: {load: 5.67, store: 1.98, mac: 3.5, divide: 1.6, cortex-m4: 1.13, cortex-m33: 1.65, cortex-m7: 7.52}  # [derived]
        pixels quads: {load: 61.6, store: 22.4, mac: 12.6, branch: 8.28, alu: 150, cortex-m4: 302, cortex-m33: 265, cortex-m7: 200}  # [derived]
        pixels quads depth: {load: 5, mac: 4, branch: 0.997, alu: 3.01, cortex-m4: 18, cortex-m33: 16, cortex-m7: 9.97}  # [derived]
        results: {load: 8.29, store: 1.85, mac: 1.82, branch: 0.716, divide: 0.018, alu: 28.1, cortex-m4: 42.7, cortex-m33: 42.1, cortex-m7: 27.1}  # [derived]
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
        calls: {load: 56.1, store: 26.6, mac: 4.04, branch: 11.3, alu: 278, cortex-m4: 547, cortex-m33: 521, cortex-m7: 310}  # [derived]
        pixels: {load: 31.1, store: 22.2, mac: 6.37, branch: 8.66, divide: 0.973, alu: 112, cortex-m4: 225, cortex-m33: 198, cortex-m7: 114}  # [derived]
        pixels window_rows: {}  # [derived]
        pixels quads: {load: 38.7, store: 20.9, mac: 6.85, branch: 7.36, alu: 91.8, cortex-m4: 196, cortex-m33: 177, cortex-m7: 137}  # [derived]
        met_rows quads: {load: 14.3, store: 10.1, mac: 7.91, cortex-m4: 40.7, cortex-m33: 26.4, cortex-m7: 22}  # [derived]
        met_taps quads: {load: 21, store: 1.59, mac: 0.0436, branch: 5.72, alu: 29.7, cortex-m4: 79, cortex-m33: 75.7, cortex-m7: 56.3}  # [derived]
        met_taps quads tap_depth: {branch: 1, falu: 8, alu: 5.94, cortex-m4: 21.7, cortex-m33: 15.7, cortex-m7: 14.2}  # [derived]
        results: {store: 0.442, mac: 0.00554, branch: 0.674, falu: 2, alu: 8.73, cortex-m4: 17.9, cortex-m33: 14.2, cortex-m7: 12}  # [derived]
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
        calls: {load: 90.5, store: 40.8, mac: 0.821, branch: 29.3, divide: 0.0806, alu: 256, cortex-m4: 412, cortex-m33: 379, cortex-m7: 459}  # [derived]
        pixels: {store: 15.3, mac: 5.29, branch: 9.9, divide: 0.477, alu: 106, cortex-m4: 205, cortex-m33: 196, cortex-m7: 160}  # [derived]
        pixels window_rows: {load: 6.46, store: 0.358, mac: 0.457, divide: 0.186, cortex-m4: 3.92, cortex-m33: 0, cortex-m7: 0}  # [derived]
        pixels quads: {store: 19.3, mac: 9.86, branch: 9.43, alu: 69.3, cortex-m4: 168, cortex-m33: 166, cortex-m7: 100}  # [derived]
        met_rows quads: {load: 13.1, store: 3.68, mac: 1.97, alu: 12.3, cortex-m4: 42.1, cortex-m33: 36.4, cortex-m7: 19.7}  # [derived]
        met_taps quads: {load: 11.3, branch: 1.17, falu: 8, alu: 18.6, cortex-m4: 46.1, cortex-m33: 38.2, cortex-m7: 33.6}  # [derived]
        pixels ragged: {load: 54.5, store: 27.2, mac: 5.99, branch: 4.59, divide: 1.34, alu: 70.6, cortex-m4: 238, cortex-m33: 193, cortex-m7: 141}  # [derived]
        met_taps ragged: {load: 3.9, mac: 0.284, divide: 0.121, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        pixels doubled_quads: {load: 16.5, store: 8.4, mac: 7.79, divide: 2.97, cortex-m7: 18.7, cortex-m4: 0, cortex-m33: 0}  # [derived]
        met_taps doubled_quads: {load: 4.42, store: 0.791, branch: 0.306, alu: 5.32, cortex-m4: 23.8, cortex-m33: 16.3, cortex-m7: 13.2}  # [derived]
        pixels shared_quads: {load: 42.8, store: 25, mac: 11.9, branch: 5.01, divide: 4, alu: 63.4, cortex-m4: 201, cortex-m33: 162, cortex-m7: 145}  # [derived]
        met_taps shared_quads: {load: 4.88, store: 0.0384, mac: 0.00644, branch: 0.00634, alu: 2.07, cortex-m4: 12.6, cortex-m33: 7.39, cortex-m7: 2.89}  # [derived]
        pixels short_channels: {mac: 2.95, divide: 1.01, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        met_taps short_channels: {load: 3.84, store: 1.54, branch: 0.345, alu: 4.37, cortex-m4: 15.5, cortex-m33: 11.8, cortex-m7: 10.3}  # [derived]
        results: {load: 8.92, falu: 2, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
  plain_matmul:
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 5, falu: 4}                                                       # [source]
    counted:
      name: plain_matmul_f32
      code: 900  # [source]
      looped_code: 700  # [source]
      loops:
        calls: {load: 13.7, store: 6.35, branch: 0.185, alu: 34.2, cortex-m4: 77.1, cortex-m33: 62.9, cortex-m7: 7.87}  # [derived]
        pixels: {load: 37.8, store: 9.26, mac: 9.37, branch: 6.31, divide: 1.71, alu: 92.8, cortex-m4: 192, cortex-m33: 172, cortex-m7: 120}  # [derived]
        pixels quads: {load: 15.3, store: 5.01, mac: 4.52, alu: 18.6, cortex-m4: 40.4, cortex-m33: 29.9, cortex-m7: 27.2}  # [derived]
        pixels quads depth: {load: 0.0135, branch: 1.02, falu: 8, alu: 6.08, cortex-m4: 22.1, cortex-m33: 16.1, cortex-m7: 14.1}  # [derived]
        results: {load: 7.91, store: 2.36, mac: 1.42, branch: 3.44, falu: 2, alu: 29.8, cortex-m4: 59.6, cortex-m33: 54.6, cortex-m7: 39.6}  # [derived]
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
