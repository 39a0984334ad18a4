# XNNPACK on 128-bit NEON, where an instruction covers four floats, or 16 int8 MACs
# Every count is assumed. Loads that issue beside the arithmetic are left out.
version: 1
kind: kernels
fallback: plain
call: {load: 400, store: 200, alu: 1200, branch: 200}  # assumed
widen: {load: 0.03125, store: 0.0625, alu: 0.125}  # assumed: vectors of 32 weights

int8:
  convolution: &neon_int8
    outer: columns                # assumed
    block: [4, 128, 4]            # assumed
    inner: {mac: 128, alu: 64}    # assumed
    scratch_per_depth: 128        # assumed
    output: {mac: 0.5, alu: 2}    # assumed
  pointwise: *neon_int8
  matrix: *neon_int8
  depthwise:
    outer: columns                # assumed
    block: [1, 16, 1]             # assumed
    inner: {load: 2, mac: 4}      # assumed
    scratch_per_depth: 16         # assumed
    output: {mac: 0.5, alu: 2}    # assumed
  pooling: &neon_int8_each
    simple: {alu: 0.5}            # assumed
    special: {mac: 4}             # assumed
    output: {mac: 0.5, alu: 1}    # assumed
  elementwise: *neon_int8_each
  add: *neon_int8_each
  sub: *neon_int8_each
  softmax: *neon_int8_each
  relu: *neon_int8_each
  clip: *neon_int8_each
  leaky_relu: *neon_int8_each
  hard_swish: *neon_int8_each
  hard_sigmoid: *neon_int8_each
  move: &neon_move
    word: {load: 0.25, store: 0.25}  # assumed

integer:
  move: *neon_move

float:
  convolution: &neon_float
    outer: columns                # assumed
    block: [6, 128, 1]            # assumed
    inner: {fmac: 192, alu: 64}   # assumed
    scratch_per_depth: 512        # assumed
    output: {store: 0.25, falu: 0.5}  # assumed
  pointwise: *neon_float
  matrix: *neon_float
  depthwise:
    outer: columns                # assumed
    block: [1, 8, 1]              # assumed
    inner: {load: 4, fmac: 2}     # assumed
    scratch_per_depth: 32         # assumed
    output: {store: 0.25, falu: 0.5}  # assumed
  pooling: &neon_float_each
    simple: {falu: 0.25}          # assumed
    special: {fmac: 4}            # assumed
    output: {load: 0.25, store: 0.25}  # assumed
  elementwise: *neon_float_each
  lookup: *neon_float_each
  div: *neon_float_each
  sqrt: *neon_float_each
  reciprocal: *neon_float_each
  move: *neon_move
