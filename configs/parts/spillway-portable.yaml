# The kernels of 'spillway compile' in portable C, for any core
version: 1
kind: kernels
fallback: plain
call: {load: 25, store: 15, alu: 50, branch: 10}  # assumed

int8:
  convolution: &convolution
    outer: rows                                                                 # assumed
    block: [1, 1, 1]                                                            # assumed
    inner: {load: 2, mac: 1, alu: 1, branch: 0.5}                               # assumed
    repack: {load: 1, store: 1, alu: 1, branch: 0.5}                            # assumed
    per_tap: {load: 3, alu: 12, branch: 3}                                      # assumed
    output: &output {load: 5, store: 1, mac: 1, alu: 20, branch: 2}             # assumed
  pointwise: *convolution
  matrix: *convolution
  depthwise:
    outer: rows                                                                 # assumed
    block: [1, 1, 1]                                                            # assumed
    inner: {load: 3, mac: 1, alu: 3, branch: 1}                                 # assumed
    output: *output
