# The kernels of 'spillway compile' for cores with the DSP extension (Cortex-M4, M7, M33)
version: 1
kind: kernels
fallback: spillway-portable

int8:
  convolution: &convolution
    outer: rows                                                                 # assumed
    block: [2, 2, 4]                                                            # assumed
    inner: {load: 6, mac: 8, alu: 4.5, branch: 0.5}                             # assumed
    repack: {load: 0.25, store: 0.5, alu: 0.75, branch: 0.125}                  # assumed
    per_tap: {load: 3, alu: 12, branch: 3}                                      # assumed
    per_row: {load: 10, store: 6, alu: 20, branch: 3}                           # assumed
    scratch_per_depth: 4                                                        # assumed
    output: &output {load: 3, store: 1, mac: 1, alu: 9, branch: 0.5}            # assumed
  pointwise: *convolution
  matrix:
    outer: rows                                                                 # assumed
    block: [1, 2, 4]                                                            # assumed
    inner: {load: 4, mac: 4, alu: 4.5, branch: 0.5}                             # assumed
    output: *output
  depthwise:
    outer: rows                                                                 # assumed
    block: [1, 4, 2]                                                            # assumed
    inner: {load: 5, mac: 4, alu: 9, branch: 0.5}                               # assumed
    per_row: {load: 10, store: 6, alu: 20, branch: 3}                           # assumed
    output: *output
