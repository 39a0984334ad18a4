# Arm CMSIS-NN's int4, int8 and int16 kernels for cores with Helium (Cortex-M55, M85)
# [source] ARM-software/CMSIS-NN of January 2024: Source
# [traced] the same, built by GCC 12.2 at -O2 and traced in QEMU, as for cmsis-nn. The ends of
#          low-overhead loops take no time.
# [clang] built by Clang 19 instead, where that GCC leaves the loop partly scalar
# [2026] CMSIS-NN of July 2026, built by Clang 14 at -O2 (the convolution by that GCC) and traced likewise
# [listing] counted in the inner loops of that Clang build, and not traced. The rest of a 4-bit kernel
#           is assumed to cost what it does in int8.
version: 1
kind: kernels
family: cmsis-nn-helium
fallback: cmsis-nn
scale:
  convolution: {fitted: 0.7806, prior: 1.0, least: 0.7, most: 1.4}  # fitted

int8:
  convolution: &convolution
    outer: rows                                                      # [source]
    block: [4, 1, 16]                                                # [source]
    inner: &inner {vload: 5, vmac: 4, valu: 1}                       # [traced]
    repack: {vload: 0.0625, vstore: 0.0625}                          # [traced]
    per_tap: {load: 5.3, store: 2, alu: 15.7, branch: 2}             # [traced]
    per_row: {load: 29, store: 21, mac: 1, alu: 26, branch: 1}       # [traced]
    scratch_per_depth: 4                                             # [source]
    output: &output {load: 4, store: 1.75, mac: 0.25, alu: 4, branch: 0.25, vload: 0.5, vstore: 0.25, vmac: 0.25, valu: 2.75}  # [traced]
  pointwise: &pointwise
    outer: rows                                                      # [source]
    block: [4, 1, 16]                                                # [source]
    inner: *inner
    per_row: {load: 3.75, store: 3.25, alu: 4.75}                    # [traced]
    output: *output
  depthwise: &depthwise
    outer: rows                                                      # [source]
    block: [4, 4, 1]                                                 # [source]
    inner: {vload: 5, vmac: 4, valu: 5, alu: 0.5}                    # [traced]
    repack: {vload: 0.0625, vstore: 0.0625, load: 0.035, alu: 0.04}  # [traced]
    per_tap: {load: 0.5, alu: 13.5, branch: 1.25}                    # [traced]
    per_row: {load: 31, store: 20, alu: 39, branch: 4}               # [traced]
    scratch_per_depth: 496                                           # [source]: 4 pixels of 124 channels
    output: {load: 0.9, store: 0.15, alu: 1.9, vload: 0.3, vstore: 0.25, vmac: 0.3, valu: 2.75}  # [traced]
  depthwise_conv:
    when: {most_channels: 1}                                         # [source]
    outer: rows                                                      # [source]
    block: [1, 4, 1]                                                 # [source]
    inner: {load: 1, alu: 3, vload: 1, vmac: 1}                      # [clang]
    run: window_row
    per_run: {load: 2.9, mac: 1, alu: 4.8, branch: 1}                # [clang]
    per_row: {load: 23, store: 11, mac: 4, alu: 31}                  # [clang]
    output: {load: 2.8, store: 1.3, alu: 1.8, vload: 0.75, vstore: 0.25, vmac: 0.25, valu: 2.5}  # [clang]
  matrix: &matrix
    outer: rows                                                      # [source]
    block: [1, 4, 16]                                                # [source]
    inner: {vload: 5, vmac: 4}                                       # [clang]
    output: {load: 5, store: 1.25, alu: 3.75, branch: 0.5, vload: 0.25, vstore: 0.25, vmac: 0.5, valu: 2.5}  # [clang]
  pooling:
    simple: {alu: 0.4, vload: 0.1, vstore: 0.25, valu: 0.6}          # [traced]
    special: {divide: 1}                                             # [traced]
    output: {load: 1.7, store: 1.3, alu: 5, vload: 1.1, vstore: 0.6, valu: 1.9}  # [traced]
  max_pool:
    simple: {alu: 1.1, vload: 0.125, vstore: 0.0625, valu: 0.125}    # [traced], at 32 channels
    output: {load: 0.45, alu: 1, vstore: 0.0625, valu: 0.125}        # [traced]
  add:
    - when: {broadcasts: true}  # [source] cannot, so the scalar loop of cmsis-nn runs
      output: {load: 17.7, store: 2.6, mac: 3, alu: 97, branch: 5.7}  # assumed to be built alike
    - output: {load: 0.25, alu: 4.75, vload: 1.75, vstore: 0.25, vmac: 0.75, valu: 5.75}  # [traced]
  mul:
    - when: {broadcasts: true}  # [source] cannot, so the scalar loop of cmsis-nn runs
      output: {load: 12.9, store: 2.2, mac: 2, alu: 37, branch: 6}  # assumed to be built alike
    - output: {alu: 2.75, vload: 0.5, vstore: 0.25, vmac: 0.5, valu: 2.5}  # [traced]
  softmax:
    output: {load: 0.75, alu: 15, branch: 1, vload: 9, vstore: 1.5, vmac: 7.25, valu: 39}  # [clang]
  move:
    word: {vload: 0.25, vstore: 0.25}                                # assumed
  pad:
    output: {load: 0.1, alu: 0.17, branch: 0.02, vload: 0.04, vstore: 0.06, valu: 0.02}  # [2026]: the mean of padding pixels and channels
  transpose:
    output: {load: 10.6, store: 1.3, mac: 8, alu: 1.3, branch: 0.15}  # [2026]: its general loop, which is scalar
  maximum: &extreme
    output: {vload: 0.125, vstore: 0.0625, valu: 0.0625}             # [2026]
  minimum: *extreme

int4:
  convolution:
    <<: *convolution
    inner: {vload: 4.5, vmac: 4, valu: 2.5}                          # [listing]: half of a step of 32
    repack: {vload: 0.125, vstore: 0.125}                            # [source]: it is interleaved too
  pointwise:
    <<: *pointwise
    inner: {vload: 5, vmac: 4, valu: 3, alu: 2}                      # [listing]
  depthwise:
    <<: *depthwise
    inner: {vload: 6, vmac: 4, valu: 8, alu: 2}                      # [listing], for an even count of channels
  matrix:
    <<: *matrix
    block: [1, 2, 16]                                                # [source]
    inner: {vload: 2, vmac: 2, valu: 5}                              # [listing]: half of a step of 32

integer:
  convolution: &wide_convolution
    outer: rows                                                      # [2026]
    block: [4, 1, 8]                                                 # [2026]
    inner: {vload: 5, vmac: 4}                                       # [2026]
    repack: {vload: 0.125, vstore: 0.125}                            # [2026]
    per_tap: {load: 4.8, store: 1.7, alu: 12.6, branch: 4.7}         # [2026]
    per_row: {load: 37, store: 26, alu: 42, branch: 9}               # [2026]
    scratch_per_depth: 8                                             # [2026]
    output: {load: 10.7, store: 6, mac: 3, alu: 11.7, branch: 1.5, vload: 0.5, vstore: 0.25, valu: 1}  # [2026]
  pointwise: *wide_convolution
  depthwise:
    outer: rows                                                      # [2026]
    block: [4, 4, 1]                                                 # [2026]
    inner: {vload: 5, vmac: 4, valu: 4}                              # [2026]
    per_tap: {load: 18.6, store: 16, alu: 32, branch: 15.4}          # [2026]: a memcpy of 32 channels
    output: {load: 6.5, store: 4.5, mac: 3, alu: 16.4, branch: 1.1, vload: 1.1, vstore: 2.3, valu: 1}  # [2026]
  matrix:
    outer: rows                                                      # [2026]
    block: [1, 4, 8]                                                 # [2026]
    inner: {vload: 5, vmac: 4, alu: 8}                               # [2026]
    output: {load: 12, store: 7, mac: 3, alu: 21.6, branch: 1.6}     # [2026]
  average_pool: &wide_average
    simple: {alu: 0.55, branch: 0.07, vload: 0.125, valu: 0.5}       # [2026]
    special: {divide: 1}                                             # [2026]
    output: {load: 2, store: 1.3, alu: 3.6, branch: 1.1, falu: 0.75, vstore: 0.125, valu: 2.1}  # [2026]
  global_average_pool: *wide_average
  max_pool:
    simple: {load: 0.08, alu: 0.35, branch: 0.15, vload: 0.25, vstore: 0.125, valu: 0.125}  # [2026], at 32 channels
    output: {load: 1.1, store: 0.6, alu: 0.8, branch: 0.45}          # [2026]
  add:
    - when: {broadcasts: true}  # [source] cannot, so the scalar loop of cmsis-nn runs
      output: {load: 30, store: 4.5, mac: 3, alu: 94, branch: 5.9}  # assumed to be built alike
    - output: {vload: 1.25, vstore: 0.25, vmac: 0.75, valu: 5}  # [2026]
  mul:
    - when: {broadcasts: true}  # [source] cannot, so the scalar loop of cmsis-nn runs
      output: {load: 12.9, store: 2.2, mac: 2, alu: 37, branch: 6}  # assumed to be built alike
    - output: {vload: 0.5, vstore: 0.25, vmac: 0.5, valu: 1.75}  # [2026]
  softmax:
    output: {load: 7.2, store: 1, mac: 3, alu: 30, branch: 2, vload: 0.4, vstore: 0.25, vmac: 0.25, valu: 0.9}  # [2026]
  move:
    word: {vload: 0.25, vstore: 0.25}                                # assumed
