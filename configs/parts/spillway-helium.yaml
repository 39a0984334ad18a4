# The kernels of 'spillway compile' for cores with Helium (Cortex-M55, M85)
version: 1
kind: kernels
fallback: spillway-dsp

int8:
  convolution: &convolution
    outer: rows                                                      # assumed
    block: [4, 1, 16]                                                # assumed
    inner: {vload: 5, vmac: 4}                                       # assumed
    repack: {vload: 0.0625, vstore: 0.0625}                          # assumed
    per_tap: {load: 3, alu: 10, branch: 2}                           # assumed
    per_row: {load: 5, store: 3, alu: 10, branch: 1}                 # assumed
    scratch_per_depth: 4                                             # assumed
    output: &output {load: 1, alu: 3, branch: 0.25, vstore: 0.25, vmac: 0.25, valu: 2}  # assumed
  pointwise: *convolution
  matrix:
    outer: rows                                                      # assumed
    block: [1, 4, 16]                                                # assumed
    inner: {vload: 5, vmac: 4}                                       # assumed
    output: *output
  depthwise:
    outer: rows                                                      # assumed
    block: [1, 4, 1]                                                 # assumed
    inner: {vload: 2, vmac: 1, valu: 1, alu: 0.5}                    # assumed
    per_row: {load: 10, store: 6, alu: 20, branch: 3}                # assumed
    output: *output
