# The kernels of 'spillway compile' in portable C, for any core
# [source] runtime/kernels
# [traced] built by GCC 12.2 at -O2 for a Cortex-M4, and traced in QEMU over tiles of many shapes; each
#          count is a regression on the loops' trip counts. A load or a store of several registers
#          counts as the single ones that take as long, and a branch that is not taken counts as alu.
version: 1
kind: kernels
fallback: plain
call: {load: 25, store: 15, alu: 50, branch: 10}  # assumed

int8:
  pointwise: &pointwise
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 5, mac: 4, alu: 1, branch: 1}                                     # [traced]
    per_row: {load: 29, store: 16, mac: 5, alu: 39, branch: 2.6}                    # [traced]
    output: {load: 9.5, store: 3.5, mac: 1, alu: 30, branch: 2}                     # [traced]
  matrix: *pointwise
  convolution:
    <<: *pointwise
    repack: {load: 0.28, store: 0.25, alu: 0.43}                                    # [traced]
    per_tap: {load: 3.7, store: 1.4, mac: 0.5, alu: 9.3, branch: 2.2}               # [traced]
    per_row: {load: 44, store: 22, mac: 7.3, alu: 29, branch: 2.3}                  # [traced]
    scratch_per_depth: 1                                                            # [source]
  depthwise: &depthwise
    outer: rows                                                                     # [source]
    block: [1, 4, 1]                                                                # [source]
    inner: {load: 8.9, mac: 4, alu: 7.4, branch: 1}                                 # [traced]
    per_tap: {load: 6, store: 1.25, mac: 1.2, alu: 12.3, branch: 1.9}               # [traced]
    per_row: {load: 48, store: 17, mac: 10, alu: 58, branch: 12.5}                  # [traced]
    output: {load: 9.5, store: 3.25, mac: 1.25, alu: 24.7, branch: 2.3}             # [traced]
  # TFLite's depthwise layer on one input channel stays with the depthwise kernel.
  depthwise_conv:
    <<: *depthwise
    when: {most_channels: 1}                                                        # [source]
    inner: {load: 7, mac: 4, alu: 5, branch: 1}                                     # [traced]
