# The kernels of 'spillway compile' for cores with the DSP extension (Cortex-M4, M7, M33)
# [source] runtime/kernels. The bytes of code are those that a usual call goes through.
# [derived] scripts/derive_kernels.py, from the instruction-set simulator and GCC 12.2 at -O2
# [traced] built likewise for a Cortex-M4, and traced in QEMU. A load or a store of several registers
#          counts as the single ones that take as long, and a branch that is not taken counts as alu.
# A product's `inner` is the least that its block can take, and only lower bounds use it.
version: 1
kind: kernels
fallback: spillway-portable
call: {load: 65, store: 45, alu: 95, branch: 10}  # [traced]: the mean of three pointwise calls and a depthwise one

int8:
  # A block has three pixels. The variants after it differ only in the scratch that they use.
  pointwise: &pointwise
    - &three
      outer: rows                                                                   # [source]
      block: [3, 2, 4]                                                              # [source]
      inner: {load: 8, mac: 12, alu: 4, cortex-m4: 27, cortex-m33: 24, cortex-m7: 12}  # [source]
      repack: {load: 0.25, store: 0.5, alu: 0.5}                                    # [source]: it reads each pixel only once
      scratch_per_depth: 6                                                          # [source]
      counted:
        name: product
        code: 1500  # [source]
        looped_code: 1000  # [source]
        offset: 1300  # [source]: in the linker script of run --iss
        loops: &product
          calls: {load: 10.2, store: 3.53, branch: 1.86, alu: 16.3, cortex-m4: 43.3, cortex-m33: 36.9, cortex-m7: 0}  # [derived]
          passes: {load: 30.9, store: 19.1, alu: 65.6, cortex-m4: 161, cortex-m33: 127, cortex-m7: 123}  # [derived]
          lines: {load: 8.38, store: 4.37, mac: 3.07, branch: 1.4, alu: 24.8, cortex-m4: 46.8, cortex-m33: 46, cortex-m7: 33.5}  # [derived]
          triples: {load: 40.4, store: 20.6, mac: 5.64, branch: 11.3, alu: 119, cortex-m4: 224, cortex-m33: 192, cortex-m7: 110}  # [derived]
          triples pairs: {load: 11.4, store: 2.86, mac: 3.08, branch: 2.87, alu: 31.4, cortex-m4: 86.9, cortex-m33: 87.6, cortex-m7: 72.9}  # [derived]
          triples pairs words: {load: 8.26, store: 0.0172, mac: 12, branch: 0.0683, alu: 4.17, cortex-m4: 28.3, cortex-m33: 25.2, cortex-m7: 18.2}  # [derived]
          triples pairs turns: {branch: 0.133, alu: 2.36, cortex-m4: 2.75, cortex-m33: 4.21, cortex-m7: 0}  # [derived]
          triples pairs tail: {load: 8.85, mac: 12, branch: 2.49, alu: 8.75, cortex-m4: 41, cortex-m33: 37.6, cortex-m7: 18.1}  # [derived]
          doubles: {load: 30.4, store: 17.9, mac: 6.18, branch: 28.4, alu: 144, cortex-m4: 275, cortex-m33: 254, cortex-m7: 151}  # [derived]
          doubles pairs: {load: 12.5, store: 3.06, mac: 2.17, branch: 0.0668, alu: 25.7, cortex-m4: 67.7, cortex-m33: 65.8, cortex-m7: 58.2}  # [derived]
          doubles pairs words: {load: 6.26, mac: 8, branch: 0.518, alu: 5.75, cortex-m4: 23.1, cortex-m33: 21.5, cortex-m7: 13}  # [derived]
          doubles pairs tail: {load: 5.45, mac: 7.63, branch: 0.977, alu: 2.67, cortex-m4: 20.8, cortex-m33: 18.7, cortex-m7: 9.53}  # [derived]
          singles: {load: 11.1, store: 20.9, mac: 3.17, branch: 6.97, alu: 31.6, cortex-m4: 102, cortex-m33: 96.4, cortex-m7: 57.5}  # [derived]
          singles pairs: {load: 10.5, store: 2.19, mac: 0.956, branch: 1.71, alu: 26.3, cortex-m4: 55.8, cortex-m33: 52.2, cortex-m7: 43.2}  # [derived]
          singles pairs words: {load: 2.05, mac: 3.84, alu: 5.62, cortex-m4: 0.442, cortex-m33: 0, cortex-m7: 0}  # [derived]
          singles pairs tail: {load: 6.97, store: 0.425, mac: 4.79, branch: 2.63, alu: 20.5, cortex-m4: 31.2, cortex-m33: 27.7, cortex-m7: 8.18}  # [derived]
          singles pairs turns: {load: 5.16, store: 0.226, mac: 0.699, branch: 0.965, alu: 6.11, cortex-m4: 63.1, cortex-m33: 61.7, cortex-m7: 36.3}  # [derived]
          widened words: {load: 1.08, store: 2.15, branch: 0.464, alu: 4.24, cortex-m4: 9.73, cortex-m33: 9.55, cortex-m7: 5.74}  # [derived]
          widened odd_words: {load: 1.12, store: 0.495, mac: 0.0705, alu: 3.18, cortex-m4: 5.21, cortex-m33: 4.27, cortex-m7: 4.37}  # [derived]
          widened tail: {mac: 0.17, branch: 0.0983, alu: 1.41, cortex-m4: 11.8, cortex-m33: 13.9, cortex-m7: 21}  # [derived]
          triples pairs words unaligned: {load: 0.113, store: 0.049, cortex-m4: 1.61, cortex-m33: 1.61, cortex-m7: 5.39}  # [derived]
          doubles pairs words unaligned: {mac: 0.00991, branch: 0.0618, alu: 0.662, cortex-m4: 3.8, cortex-m33: 3.79, cortex-m7: 6.71}  # [derived]
          singles pairs words unaligned: {store: 0.028, branch: 0.0304, alu: 0.175, cortex-m4: 2.02, cortex-m33: 2.06, cortex-m7: 3.93}  # [derived]
          shallow: {load: 15.5, store: 8.33, mac: 4.4, branch: 3.17, alu: 46.4, cortex-m4: 83.2, cortex-m33: 68.3, cortex-m7: 43.9}  # [derived]
          shallow quads: {load: 38.2, store: 7.21, mac: 1.9, branch: 7.73, alu: 78.5, cortex-m4: 198, cortex-m33: 183, cortex-m7: 121}  # [derived]
          shallow quads depth: {load: 3.86, mac: 3.84, branch: 1.02, cortex-m4: 11.6, cortex-m33: 9.72, cortex-m7: 11.8}  # [derived]
          shallow channels: {alu: 4.53, cortex-m7: 0.0536, cortex-m4: 0, cortex-m33: 0}  # [derived]
          results: {store: 1.51, mac: 0.501, alu: 4.82, cortex-m4: 3.24, cortex-m33: 4.2, cortex-m7: 1.63}  # [derived]
          clamped_pixels: {load: 3.5, mac: 1.53, branch: 2.49, alu: 13.2, cortex-m4: 17.6, cortex-m33: 17.6, cortex-m7: 5.82}  # [derived]
          clamped_pixels whole_quads: {load: 0.884, store: 0.624, branch: 0.396, alu: 3.74, cortex-m4: 8.07, cortex-m33: 8.64, cortex-m7: 9.25}  # [derived]
          clamped_pixels odd_channels: {load: 0.401, branch: 1.09, alu: 4.32, cortex-m4: 9.63, cortex-m33: 10.9, cortex-m7: 13.3}  # [derived]
          gathered: {load: 21.5, store: 2.44, mac: 3.02, branch: 2.48, alu: 33.3, cortex-m4: 82.1, cortex-m33: 70.8, cortex-m7: 49.7}  # [derived]
          copied_runs: {load: 8.07, store: 4.07, mac: 0.782, branch: 1.48, alu: 18.6, cortex-m4: 43.5, cortex-m33: 37.6, cortex-m7: 25.4}  # [derived]
          copied_runs run_pieces: {load: 3.53, store: 3.21, mac: 0.0254, alu: 4.18, cortex-m4: 9.33, cortex-m33: 8.63, cortex-m7: 3.06}  # [derived]
          padded_runs: {load: 1.95, store: 3.85, mac: 0.201, branch: 6.07, alu: 36.1, cortex-m4: 60.3, cortex-m33: 58.2, cortex-m7: 54.8}  # [derived]
          padded_runs run_pieces: {load: 0.17, store: 3.12, mac: 0.153, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
          edge_pixels: {load: 17, store: 2.1, mac: 0.278, alu: 32.7, cortex-m4: 70.8, cortex-m33: 55.4, cortex-m7: 62.3}  # [derived]
          edge_pixels window_rows: {load: 13.9, store: 5.39, mac: 2.03, branch: 9.56, alu: 26.6, cortex-m4: 67.6, cortex-m33: 65.2, cortex-m7: 52.3}  # [derived]
          copied_taps: {load: 7.22, mac: 1.2, alu: 16, cortex-m4: 29.8, cortex-m33: 24.7, cortex-m7: 16.4}  # [derived]
          copied_taps tap_words: {load: 0.979, store: 0.874, mac: 0.0141, branch: 0.671, alu: 1.42, cortex-m4: 6.03, cortex-m33: 4.9, cortex-m7: 4.08}  # [derived]
          copied_taps tap_bytes: {load: 0.643, store: 2.2, mac: 0.553, branch: 1.25, alu: 5.38, cortex-m4: 17.4, cortex-m33: 17.1, cortex-m7: 15.9}  # [derived]
          padded_taps: {load: 1.26, store: 0.416, mac: 0.0184, branch: 2.91, alu: 30.2, cortex-m4: 48.8, cortex-m33: 47.3, cortex-m7: 38.9}  # [derived]
          padded_taps tap_words: {store: 0.841, mac: 0.00779, branch: 0.691, alu: 1.91, cortex-m4: 3.22, cortex-m33: 3.36, cortex-m7: 0}  # [derived]
          sums: {store: 1.03, mac: 0.0117, branch: 0.756, divide: 0.0658, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
          finished: {load: 8.28, mac: 0.99, branch: 1.7, alu: 30.6, cortex-m4: 45.2, cortex-m33: 40.8, cortex-m7: 28}  # [derived]
          looked_up: {load: 4, store: 1, mac: 1, alu: 2, branch: 1}  # [source]
    - &two
      <<: *three
      block: [2, 2, 4]                                                              # [source]
      inner: {load: 6, mac: 8, alu: 4}                                              # [source]
      scratch_per_depth: 4                                                          # [source]
    - &one
      <<: *three
      block: [1, 2, 4]                                                              # [source]
      inner: {load: 3, mac: 4, alu: 6}                                              # [source]
      repack: {}
      scratch_per_depth: 0                                                          # [source]
  matrix: *pointwise
  convolution:
    - <<: *three
      counted: &gathering {name: product, code: 2200, looped_code: 1650, offset: 600, loops: *product}  # [source]
    - {<<: *two, counted: *gathering}
    - {<<: *one, counted: *gathering, repack: {load: 0.25}, scratch_per_depth: 1}  # [source]
  # The weights are widened once for each batch of pixels.
  depthwise: &depthwise
    outer: rows                                                                     # [source]
    block: [12, 4, 2]                                                               # [source]
    inner: {load: 72, mac: 48, alu: 24}                                             # [source]
    counted:
      name: depthwise
      code: 1700  # [source]
      looped_code: 1300  # [source]
      offset: 6500  # [source]: it follows the products and the runtime
      loops:
        calls: {load: 33.4, store: 23.1, mac: 1.41, branch: 16.6, alu: 9.96, cortex-m4: 110, cortex-m33: 88.5, cortex-m7: 167}  # [derived]
        quads: {load: 6.12, store: 1.13, alu: 53.9, cortex-m4: 76, cortex-m33: 69.7, cortex-m7: 40.4}  # [derived]
        batches: {load: 59.8, store: 32.9, mac: 3.99, branch: 15.3, alu: 292, cortex-m4: 489, cortex-m33: 439, cortex-m7: 265}  # [derived]
        pieces: {load: 28.8, store: 10.9, mac: 8.61, alu: 69.2, cortex-m4: 138, cortex-m33: 124, cortex-m7: 83.5}  # [derived]
        pieces window_rows: {load: 18.6, store: 3.85, mac: 1.2, branch: 3.09, alu: 17.1, cortex-m4: 58.3, cortex-m33: 52.6, cortex-m7: 39.4}  # [derived]
        pixels: {mac: 0.434, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        gathered window_rows: {load: 0.887, store: 2.69, mac: 0.786, branch: 1.03, alu: 2.46, cortex-m4: 11.2, cortex-m33: 9.9, cortex-m7: 10.3}  # [derived]
        edge_pixels window_rows: {load: 6.72, store: 2.13, mac: 0.519, branch: 2.74, alu: 18.8, cortex-m4: 37.5, cortex-m33: 35, cortex-m7: 18.5}  # [derived]
        edge_pixels taps: {load: 2.26, store: 0.704, mac: 0.513, branch: 0.844, alu: 8.57, cortex-m4: 15.3, cortex-m33: 14, cortex-m7: 13.7}  # [derived]
        batches nine_quads: {alu: 6.92, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        pixels nine_quads: {load: 52.2, store: 4.02, mac: 24, branch: 0.869, alu: 52.4, cortex-m4: 144, cortex-m33: 149, cortex-m7: 91.1}  # [derived]
        pixels nine_quads ragged: {store: 0.0618, mac: 0.0778, cortex-m4: 9.44, cortex-m33: 9.5, cortex-m7: 19.3}  # [derived]
        batches any_quads: {load: 11.1, store: 12.1, branch: 0.386, alu: 24.1, cortex-m4: 63.8, cortex-m33: 44.4, cortex-m7: 27}  # [derived]
        batches any_quads tap_pairs: {load: 2.67, store: 4.44, branch: 1.48, alu: 11.3, cortex-m4: 22.7, cortex-m33: 21.2, cortex-m7: 11.5}  # [derived]
        pixels any_quads: {load: 19.5, store: 4.44, mac: 3.79, branch: 0.574, alu: 24.7, cortex-m4: 57.7, cortex-m33: 62.1, cortex-m7: 39.4}  # [derived]
        pixels any_quads tap_pairs: {load: 9.06, mac: 4.04, branch: 0.991, alu: 9.53, cortex-m4: 26.8, cortex-m33: 26.8, cortex-m7: 17.2}  # [derived]
        pixels any_quads tap_pairs ragged: {load: 0.63, store: 0.0505, mac: 0.173, branch: 0.0292, alu: 1.07, cortex-m4: 4.69, cortex-m33: 4.47, cortex-m7: 4.42}  # [derived]
        batches doubled_quads: {store: 5.09, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        batches doubled_quads tap_pairs: {load: 3.59, store: 5.11, mac: 0.0264, branch: 1.39, alu: 9.84, cortex-m4: 20.2, cortex-m33: 16.9, cortex-m7: 0}  # [derived]
        pixels doubled_quads: {load: 18.7, store: 4.79, mac: 3.23, branch: 0.335, alu: 20.4, cortex-m4: 54.6, cortex-m33: 58, cortex-m7: 41.7}  # [derived]
        pixels doubled_quads tap_pairs: {load: 9.57, store: 0.0344, mac: 4.19, branch: 1.05, alu: 8.64, cortex-m4: 27.5, cortex-m33: 28.3, cortex-m7: 20.7}  # [derived]
        batches shared_quads: {load: 7.5, store: 16.6, alu: 16.3, cortex-m4: 48.1, cortex-m33: 26.5, cortex-m7: 106}  # [derived]
        batches shared_quads tap_pairs: {load: 2.43, store: 4.02, branch: 1.82, alu: 12, cortex-m4: 23.8, cortex-m33: 22.8, cortex-m7: 0}  # [derived]
        pixels shared_quads: {load: 20.7, store: 4.31, mac: 3.95, branch: 1.23, alu: 28.6, cortex-m4: 65.4, cortex-m33: 69.9, cortex-m7: 36.2}  # [derived]
        pixels shared_quads tap_pairs: {load: 9.19, store: 0.0485, mac: 4.04, branch: 0.844, alu: 4.58, cortex-m4: 21.6, cortex-m33: 22.4, cortex-m7: 17.6}  # [derived]
        batches short_channels taps: {load: 3.81, store: 1.53, mac: 1.53, branch: 1.35, divide: 0.00589, alu: 16.8, cortex-m4: 28.2, cortex-m33: 25.3, cortex-m7: 15.1}  # [derived]
        pixels short_groups: {load: 22.2, store: 3.57, mac: 0.62, branch: 6.91, divide: 0.0158, alu: 69.2, cortex-m4: 128, cortex-m33: 110, cortex-m7: 52.9}  # [derived]
        pixels short_groups tap_pairs: {load: 8.78, mac: 3.87, branch: 0.955, alu: 4.42, cortex-m4: 20.7, cortex-m33: 21.8, cortex-m7: 16.9}  # [derived]
        pixels short_channels: {load: 2.78, store: 0.912, mac: 0.619, branch: 0.855, alu: 20.5, cortex-m4: 25.9, cortex-m33: 28.4, cortex-m7: 24.8}  # [derived]
        clamped_pixels: {load: 5.11, store: 0.0715, mac: 1.63, branch: 1.69, alu: 18.5, cortex-m4: 32.9, cortex-m33: 32.5, cortex-m7: 26.4}  # [derived]
        clamped_pixels quads: {load: 1.11, store: 0.949, mac: 0.123, branch: 0.618, alu: 4.72, cortex-m4: 9.73, cortex-m33: 10.4, cortex-m7: 8.91}  # [derived]
        looked_up: {load: 4, store: 1, mac: 1, alu: 2, branch: 1}  # [source]
  # TFLite's depthwise layer on one input channel stays with the depthwise kernel.
  depthwise_conv:
    <<: *depthwise
    when: {most_channels: 1}                                                        # [source]
  add: &add
    counted:
      name: add
      code: 900  # [source]
      looped_code: 250  # [source]
      loops:
        calls: {load: 61.8, store: 33.3, mac: 2.73, branch: 25.6, alu: 104, cortex-m4: 345, cortex-m33: 294, cortex-m7: 172}  # [derived]
        results: {load: 4.79, store: 0.276, mac: 5, branch: 0.272, alu: 12.2, cortex-m4: 25.9, cortex-m33: 25.7, cortex-m7: 16.9}  # [derived]
        runs: {load: 15.5, store: 3.38, mac: 3.09, branch: 3.55, alu: 29.3, cortex-m4: 76, cortex-m33: 69.6, cortex-m7: 50.3}  # [derived]
        runs ragged: {load: 23.2, store: 10.9, mac: 12, branch: 14.7, alu: 94.1, cortex-m4: 198, cortex-m33: 183, cortex-m7: 114}  # [derived]
        spread: {load: 0.949, store: 0.913, mac: 0.03, branch: 0.985, alu: 2.33, cortex-m4: 8.09, cortex-m33: 7.11, cortex-m7: 3.37}  # [derived]
  sub: *add
  mul:
    counted:
      name: mul
      code: 850  # [source]
      looped_code: 200  # [source]
      loops:
        calls: {load: 60.5, store: 33.1, mac: 1.47, branch: 21.8, alu: 125, cortex-m4: 354, cortex-m33: 305, cortex-m7: 164}  # [derived]
        results: {load: 4, store: 0.24, mac: 4, branch: 0.219, alu: 11, cortex-m4: 22.2, cortex-m33: 22, cortex-m7: 14.5}  # [derived]
        runs: {load: 16, store: 3.17, mac: 3.27, branch: 3.46, alu: 30.6, cortex-m4: 77.5, cortex-m33: 66.9, cortex-m7: 60.6}  # [derived]
        runs ragged: {load: 21.4, store: 11.1, mac: 9.84, branch: 14.8, alu: 95.4, cortex-m4: 196, cortex-m33: 180, cortex-m7: 113}  # [derived]
        spread: {load: 1.13, store: 0.992, mac: 0.0582, branch: 1.11, alu: 2.91, cortex-m4: 9.51, cortex-m33: 8.35, cortex-m7: 4.48}  # [derived]
  maximum: &maximum
    output: {load: 3.8, store: 0.54, mac: 5, alu: 16, branch: 0.27}             # [traced]
  minimum: *maximum
  squared_difference:
    output: {load: 3.8, store: 0.54, mac: 6, alu: 14, branch: 0.27}             # [traced]
  prelu:
    output: {load: 6.8, store: 0.47, mac: 4.1, alu: 17, branch: 0.82}           # [traced], on 32 channels
  max_pool:
    counted:
      name: max_pool
      code: 800  # [source]
      looped_code: 500  # [source]
      loops:
        calls: {load: 41.6, store: 19, mac: 6.09, branch: 4.05, divide: 1.83, alu: 81.2, cortex-m4: 207, cortex-m33: 164, cortex-m7: 153}  # [derived]
        pixels: {load: 31.1, store: 17, mac: 8.25, branch: 11.2, divide: 0.111, alu: 92, cortex-m4: 203, cortex-m33: 180, cortex-m7: 137}  # [derived]
        met_rows whole_quads: {load: 2.06, store: 0.2, mac: 0.0824, divide: 0.0118, alu: 10.9, cortex-m4: 13.8, cortex-m33: 12.1, cortex-m7: 6.04}  # [derived]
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
