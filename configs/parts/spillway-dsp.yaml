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
          calls: {load: 18.1, store: 7.44, branch: 3.23, alu: 30.9, cortex-m4: 83.8, cortex-m33: 67.6, cortex-m7: 2.96}  # [derived]
          passes: {load: 22.4, store: 15.7, alu: 37.4, cortex-m4: 119, cortex-m33: 94.8, cortex-m7: 96.8}  # [derived]
          lines: {load: 10.5, store: 4.57, mac: 3.74, branch: 1.44, alu: 32.2, cortex-m4: 57, cortex-m33: 55.2, cortex-m7: 39}  # [derived]
          triples: {load: 38.5, store: 20.1, mac: 5.46, branch: 11.2, alu: 114, cortex-m4: 216, cortex-m33: 185, cortex-m7: 102}  # [derived]
          triples pairs: {load: 11.6, store: 2.52, mac: 2.52, branch: 2.82, alu: 27.2, cortex-m4: 78.1, cortex-m33: 78.2, cortex-m7: 67.8}  # [derived]
          triples pairs words: {load: 8.26, store: 0.0145, mac: 12, branch: 0.0457, alu: 4.46, cortex-m4: 28.8, cortex-m33: 25.5, cortex-m7: 18.2}  # [derived]
          triples pairs turns: {branch: 0.215, alu: 1.09, cortex-m4: 0.609, cortex-m33: 2.58, cortex-m7: 0}  # [derived]
          triples pairs tail: {load: 8.63, mac: 11.9, branch: 2.55, alu: 7.65, cortex-m4: 39.7, cortex-m33: 36.4, cortex-m7: 16.5}  # [derived]
          doubles: {load: 30.6, store: 17.7, mac: 6.03, branch: 27.1, alu: 151, cortex-m4: 278, cortex-m33: 257, cortex-m7: 154}  # [derived]
          doubles pairs: {load: 12.1, store: 2.76, mac: 1.61, alu: 21.2, cortex-m4: 58.3, cortex-m33: 56.4, cortex-m7: 52.5}  # [derived]
          doubles pairs words: {load: 6.26, mac: 8.01, branch: 0.522, alu: 5.77, cortex-m4: 23.2, cortex-m33: 21.5, cortex-m7: 13.1}  # [derived]
          doubles pairs tail: {load: 5.72, mac: 7.7, branch: 1.17, alu: 3.47, cortex-m4: 23, cortex-m33: 20.9, cortex-m7: 11.4}  # [derived]
          singles: {load: 23.6, store: 22.3, mac: 6.9, branch: 11.5, divide: 0.0895, alu: 80.3, cortex-m4: 179, cortex-m33: 166, cortex-m7: 109}  # [derived]
          singles pairs: {load: 9.74, store: 1.93, mac: 0.451, branch: 1.25, alu: 22.1, cortex-m4: 47.6, cortex-m33: 44.1, cortex-m7: 38.5}  # [derived]
          singles pairs words: {load: 2.02, mac: 3.86, alu: 5.82, cortex-m4: 1.17, cortex-m33: 0.11, cortex-m7: 0}  # [derived]
          singles pairs tail: {load: 6.25, store: 0.563, mac: 4.57, branch: 2.89, alu: 19.2, cortex-m4: 29.7, cortex-m33: 26.5, cortex-m7: 7.27}  # [derived]
          singles pairs turns: {load: 5.21, store: 0.234, mac: 0.587, branch: 0.931, alu: 5.2, cortex-m4: 60.1, cortex-m33: 61.2, cortex-m7: 36.3}  # [derived]
          widened words: {load: 1.13, store: 2.17, branch: 0.471, alu: 4.36, cortex-m4: 10, cortex-m33: 9.82, cortex-m7: 5.98}  # [derived]
          widened odd_words: {load: 1.09, store: 0.507, mac: 0.0757, alu: 3.2, cortex-m4: 4.96, cortex-m33: 4.04, cortex-m7: 4.23}  # [derived]
          widened tail: {load: 0.788, mac: 0.315, branch: 0.0189, alu: 4.69, cortex-m4: 16.3, cortex-m33: 18.1, cortex-m7: 26.2}  # [derived]
          triples pairs words unaligned: {load: 0.101, store: 0.0468, cortex-m4: 1.57, cortex-m33: 1.58, cortex-m7: 5.35}  # [derived]
          doubles pairs words unaligned: {mac: 0.00767, branch: 0.0619, alu: 0.564, cortex-m4: 3.62, cortex-m33: 3.61, cortex-m7: 6.54}  # [derived]
          singles pairs words unaligned: {store: 0.0239, branch: 0.0172, alu: 0.12, cortex-m4: 1.92, cortex-m33: 1.96, cortex-m7: 3.95}  # [derived]
          shallow: {load: 15.7, store: 8.49, mac: 4.53, branch: 3.32, alu: 51.3, cortex-m4: 87.1, cortex-m33: 71.5, cortex-m7: 54}  # [derived]
          shallow quads: {load: 38.1, store: 6.98, mac: 1.46, branch: 7.69, alu: 61.4, cortex-m4: 187, cortex-m33: 175, cortex-m7: 85.5}  # [derived]
          shallow quads depth: {load: 4.02, mac: 3.89, branch: 1.06, cortex-m4: 12.4, cortex-m33: 10.4, cortex-m7: 12.7}  # [derived]
          shallow channels: {alu: 8.04, cortex-m4: 0.69, cortex-m7: 7.55, cortex-m33: 0}  # [derived]
          results: {load: 0.0126, store: 1.58, mac: 0.6, alu: 5.79, cortex-m4: 5.16, cortex-m33: 6.13, cortex-m7: 2.69}  # [derived]
          clamped_pixels: {load: 3.5, mac: 1.51, branch: 2.48, alu: 13.2, cortex-m4: 18.1, cortex-m33: 18.7, cortex-m7: 4.46}  # [derived]
          clamped_pixels whole_quads: {load: 0.817, store: 0.606, branch: 0.408, alu: 3.47, cortex-m4: 7.65, cortex-m33: 8.21, cortex-m7: 8.86}  # [derived]
          clamped_pixels odd_channels: {load: 0.326, mac: 0.00781, branch: 1.09, alu: 4.17, cortex-m4: 9.51, cortex-m33: 10.6, cortex-m7: 14.2}  # [derived]
          gathered: {load: 21.4, store: 2.48, mac: 2.95, branch: 2.44, alu: 33, cortex-m4: 81.7, cortex-m33: 70.3, cortex-m7: 51}  # [derived]
          copied_runs: {load: 8.02, store: 4.08, mac: 0.789, branch: 1.47, alu: 18.2, cortex-m4: 43.3, cortex-m33: 37.6, cortex-m7: 24.8}  # [derived]
          copied_runs run_pieces: {load: 3.41, store: 3.17, mac: 0.0259, alu: 3.87, cortex-m4: 8.5, cortex-m33: 7.83, cortex-m7: 2.38}  # [derived]
          padded_runs: {load: 1.88, store: 3.81, mac: 0.204, branch: 6.09, alu: 35.8, cortex-m4: 59.3, cortex-m33: 57.3, cortex-m7: 53.2}  # [derived]
          padded_runs run_pieces: {store: 3.08, mac: 0.139, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
          edge_pixels: {load: 17.6, store: 2.51, mac: 0.319, alu: 35.1, cortex-m4: 76.6, cortex-m33: 60.8, cortex-m7: 65.4}  # [derived]
          edge_pixels window_rows: {load: 12.4, store: 5.11, mac: 1.6, branch: 9.28, alu: 23.5, cortex-m4: 60.6, cortex-m33: 58.8, cortex-m7: 52}  # [derived]
          copied_taps: {load: 7.73, mac: 1.3, alu: 17.1, cortex-m4: 31.7, cortex-m33: 26.4, cortex-m7: 17.6}  # [derived]
          copied_taps tap_words: {load: 0.874, store: 0.872, mac: 0.00864, branch: 0.666, alu: 1.1, cortex-m4: 5.58, cortex-m33: 4.49, cortex-m7: 3.49}  # [derived]
          copied_taps tap_bytes: {load: 0.626, store: 2.26, mac: 0.567, branch: 1.31, alu: 4.82, cortex-m4: 16.9, cortex-m33: 16.6, cortex-m7: 15.4}  # [derived]
          padded_taps: {load: 1.2, store: 0.451, mac: 0.0573, branch: 2.99, alu: 30.3, cortex-m4: 49.4, cortex-m33: 47.8, cortex-m7: 37.6}  # [derived]
          padded_taps tap_words: {store: 0.812, mac: 0.00774, branch: 0.683, alu: 1.93, cortex-m4: 3.01, cortex-m33: 3.15, cortex-m7: 0}  # [derived]
          sums: {store: 1.21, branch: 0.595, divide: 0.0671, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
          finished: {load: 7.06, mac: 1.17, branch: 2.67, alu: 28.5, cortex-m4: 43.3, cortex-m33: 39.3, cortex-m7: 22.9}  # [derived]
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
        calls: {load: 35.9, store: 23, mac: 2.32, branch: 17.7, alu: 9.11, cortex-m4: 126, cortex-m33: 101, cortex-m7: 147}  # [derived]
        quads: {load: 6.81, store: 1.35, alu: 56.7, cortex-m4: 79.9, cortex-m33: 73, cortex-m7: 43.8}  # [derived]
        batches: {load: 38.8, store: 28.3, branch: 8.33, alu: 238, cortex-m4: 376, cortex-m33: 335, cortex-m7: 202}  # [derived]
        pieces: {load: 29.3, store: 10.4, mac: 9.12, alu: 71.2, cortex-m4: 140, cortex-m33: 125, cortex-m7: 85}  # [derived]
        pieces window_rows: {load: 18.6, store: 4.12, mac: 1.04, branch: 3.16, alu: 17.4, cortex-m4: 59.4, cortex-m33: 53.8, cortex-m7: 40}  # [derived]
        pixels: {}  # [derived]
        gathered window_rows: {load: 1.4, store: 2.82, mac: 1.01, branch: 1.19, alu: 3.72, cortex-m4: 14, cortex-m33: 12.4, cortex-m7: 12}  # [derived]
        edge_pixels window_rows: {load: 6.8, store: 2.09, mac: 0.601, branch: 2.8, alu: 18.8, cortex-m4: 37.7, cortex-m33: 35.2, cortex-m7: 18.6}  # [derived]
        edge_pixels taps: {load: 2.39, store: 0.756, mac: 0.545, branch: 0.869, alu: 8.95, cortex-m4: 16, cortex-m33: 14.6, cortex-m7: 14.2}  # [derived]
        batches nine_quads: {alu: 5.14, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
        pixels nine_quads: {load: 52.3, store: 4.04, mac: 24, branch: 0.943, alu: 52.8, cortex-m4: 145, cortex-m33: 150, cortex-m7: 91.3}  # [derived]
        pixels nine_quads ragged: {store: 0.0587, mac: 0.0746, cortex-m4: 9.33, cortex-m33: 9.41, cortex-m7: 19.6}  # [derived]
        batches any_quads: {load: 14.4, store: 13.3, branch: 2.24, alu: 33.3, cortex-m4: 84.3, cortex-m33: 64, cortex-m7: 41.1}  # [derived]
        batches any_quads tap_pairs: {load: 2.44, store: 4.3, mac: 0.0765, branch: 1.32, alu: 10.5, cortex-m4: 21.1, cortex-m33: 19.6, cortex-m7: 10.5}  # [derived]
        pixels any_quads: {load: 19.7, store: 4.46, mac: 4.02, branch: 0.531, alu: 25.3, cortex-m4: 58.5, cortex-m33: 62.8, cortex-m7: 39.9}  # [derived]
        pixels any_quads tap_pairs: {load: 9.02, mac: 4, branch: 0.994, alu: 9.44, cortex-m4: 26.6, cortex-m33: 26.6, cortex-m7: 17}  # [derived]
        pixels any_quads tap_pairs ragged: {load: 0.694, store: 0.0598, mac: 0.189, branch: 0.0541, alu: 1.27, cortex-m4: 5.08, cortex-m33: 4.84, cortex-m7: 4.58}  # [derived]
        batches doubled_quads: {store: 8.47, branch: 2.42, cortex-m7: 29.2, cortex-m4: 0, cortex-m33: 0}  # [derived]
        batches doubled_quads tap_pairs: {load: 4.93, store: 4.94, mac: 0.448, branch: 1.68, alu: 12.8, cortex-m4: 27.4, cortex-m33: 23.7, cortex-m7: 0}  # [derived]
        pixels doubled_quads: {load: 19.8, store: 4.74, mac: 3.66, branch: 0.503, alu: 23.1, cortex-m4: 60.6, cortex-m33: 63.5, cortex-m7: 42.4}  # [derived]
        pixels doubled_quads tap_pairs: {load: 9.25, mac: 4.07, branch: 0.958, alu: 7.89, cortex-m4: 25.7, cortex-m33: 26.7, cortex-m7: 20}  # [derived]
        batches shared_quads: {load: 9.17, store: 17.1, branch: 1.5, alu: 16.7, cortex-m4: 55.6, cortex-m33: 33.5, cortex-m7: 114}  # [derived]
        batches shared_quads tap_pairs: {load: 2.8, store: 4.09, branch: 1.84, alu: 13.3, cortex-m4: 26, cortex-m33: 24.8, cortex-m7: 0}  # [derived]
        pixels shared_quads: {load: 21.1, store: 4.41, mac: 4.08, branch: 1.24, alu: 30.1, cortex-m4: 67.9, cortex-m33: 72.2, cortex-m7: 36.9}  # [derived]
        pixels shared_quads tap_pairs: {load: 9.05, store: 0.0129, mac: 4.03, branch: 0.819, alu: 4.19, cortex-m4: 20.9, cortex-m33: 21.7, cortex-m7: 17.4}  # [derived]
        batches short_channels taps: {load: 3.17, store: 1.43, mac: 1.37, branch: 1.11, divide: 0.00595, alu: 14.9, cortex-m4: 24.6, cortex-m33: 22, cortex-m7: 12.5}  # [derived]
        pixels short_groups: {load: 21.7, store: 3.68, mac: 0.554, branch: 6.6, divide: 0.0157, alu: 68.6, cortex-m4: 125, cortex-m33: 108, cortex-m7: 50.5}  # [derived]
        pixels short_groups tap_pairs: {load: 9.02, mac: 3.92, branch: 1.07, alu: 4.97, cortex-m4: 21.9, cortex-m33: 23, cortex-m7: 18}  # [derived]
        pixels short_channels: {load: 3.17, store: 0.965, mac: 0.714, branch: 1.03, alu: 21.5, cortex-m4: 28, cortex-m33: 30.3, cortex-m7: 26.3}  # [derived]
        clamped_pixels: {load: 5.78, store: 0.133, mac: 1.83, branch: 1.62, alu: 20.5, cortex-m4: 35.9, cortex-m33: 35.1, cortex-m7: 26.4}  # [derived]
        clamped_pixels quads: {load: 0.765, store: 0.892, mac: 0.0321, branch: 0.593, alu: 3.72, cortex-m4: 8.06, cortex-m33: 8.87, cortex-m7: 8.29}  # [derived]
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
        calls: {load: 82, store: 55.5, mac: 1.46, branch: 25, alu: 148, cortex-m4: 460, cortex-m33: 388, cortex-m7: 208}  # [derived]
        results: {load: 4, store: 0.239, mac: 4, branch: 0.22, alu: 11, cortex-m4: 22.3, cortex-m33: 22, cortex-m7: 14.5}  # [derived]
        runs: {load: 17.1, store: 2.19, mac: 3.27, branch: 3.47, alu: 29.9, cortex-m4: 78.2, cortex-m33: 69.6, cortex-m7: 61.6}  # [derived]
        runs ragged: {load: 21.2, store: 10.9, mac: 9.85, branch: 14.8, alu: 94.5, cortex-m4: 194, cortex-m33: 177, cortex-m7: 113}  # [derived]
        spread: {load: 1.12, store: 0.994, mac: 0.0578, branch: 1.11, alu: 2.91, cortex-m4: 9.5, cortex-m33: 8.35, cortex-m7: 4.51}  # [derived]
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
        calls: {load: 42.3, store: 19.4, mac: 6.07, branch: 4.19, divide: 1.82, alu: 82.8, cortex-m4: 219, cortex-m33: 173, cortex-m7: 150}  # [derived]
        pixels: {load: 31.2, store: 17, mac: 8.25, branch: 11.2, divide: 0.111, alu: 92.2, cortex-m4: 203, cortex-m33: 180, cortex-m7: 137}  # [derived]
        met_rows whole_quads: {load: 2.06, store: 0.199, mac: 0.0822, divide: 0.0118, alu: 10.9, cortex-m4: 13.9, cortex-m33: 12.2, cortex-m7: 6.11}  # [derived]
        met_taps whole_quads: {load: 1.08, branch: 1.01, divide: 0.00597, alu: 6.56, cortex-m4: 10.5, cortex-m33: 9.37, cortex-m7: 9.93}  # [derived]
        pixels whole_quads: {load: 12.4, store: 5.85, alu: 19, cortex-m4: 45.8, cortex-m33: 38.4, cortex-m7: 21.4}  # [derived]
        met_rows odd_channels: {load: 6.96, store: 2.2, mac: 0.735, alu: 26.4, cortex-m4: 44.2, cortex-m33: 40.7, cortex-m7: 22.2}  # [derived]
        met_taps odd_channels: {load: 1.12, branch: 0.929, alu: 9.23, cortex-m4: 13.9, cortex-m33: 10.9, cortex-m7: 11.5}  # [derived]
        pixels odd_channels: {store: 1.91, divide: 0.334, cortex-m4: 0, cortex-m33: 0, cortex-m7: 0}  # [derived]
  reduce_max: &reduce_max
    counted:
      name: reduce_max
      code: 550  # [source]
      looped_code: 250  # [source]
      loops:
        calls: {load: 14.4, store: 6.52, branch: 1.5, cortex-m4: 42.6, cortex-m33: 16.7, cortex-m7: 0}  # [derived]
        pixels: {load: 21, store: 4.97, mac: 2.06, branch: 7.42, alu: 84.6, cortex-m4: 157, cortex-m33: 137, cortex-m7: 102}  # [derived]
        met_rows whole_quads: {load: 12.6, store: 6.02, alu: 19.8, cortex-m4: 45.8, cortex-m33: 38.1, cortex-m7: 25.1}  # [derived]
        met_taps whole_quads: {load: 1.2, store: 0.00858, branch: 1.04, alu: 7.07, cortex-m4: 11.5, cortex-m33: 10.3, cortex-m7: 7.47}  # [derived]
        met_rows odd_channels: {load: 4.23, store: 4.06, mac: 0.0515, alu: 4.49, cortex-m4: 12.8, cortex-m33: 9.44, cortex-m7: 4.96}  # [derived]
        met_taps odd_channels: {load: 1.35, store: 0.0618, mac: 0.0555, branch: 1, alu: 9.9, cortex-m4: 15.8, cortex-m33: 12.7, cortex-m7: 9.25}  # [derived]
        met_taps across: {load: 1.03, store: 0.0243, branch: 0.982, alu: 8.04, cortex-m4: 13.1, cortex-m33: 10.1, cortex-m7: 7.15}  # [derived]
        pixels across: {load: 10.7, store: 4.11, mac: 1.01, branch: 0.221, alu: 29, cortex-m4: 52.5, cortex-m33: 46.6, cortex-m7: 34.6}  # [derived]
        sums: {load: 8.73, store: 1.89, mac: 0.86, branch: 0.814, alu: 19.9, cortex-m4: 45.6, cortex-m33: 38.1, cortex-m7: 19.3}  # [derived]
        finished: {load: 0.201, store: 0.148, mac: 2.47, branch: 2.05, cortex-m7: 20, cortex-m4: 0, cortex-m33: 0}  # [derived]
  reduce_min: *reduce_max
  global_max_pool: *reduce_max
