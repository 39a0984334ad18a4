# A Cortex-M33-class core with kernels that suit a chip with no cache
version: 1
extends: cortex-m33
clock: 240 MHz          # assumed
kernels: blocked        # assumed
cycle_table: {part: cortex-m33-cycles, approximate: it is assumed to be a Cortex-M33}
pools: [fast, weights]  # assumed
fetch_cycles: {prior: 0.0, least: 0, most: 2}  # assumed
energy: null  # The technology gives its figures.
