# What each instruction costs on a Cortex-M33, for the instruction-set simulator
# [timings] jnk0le/random: pipeline cycle test/doc/cortex_m33.md, measured on an RP2350
# A class that is not listed takes one cycle.
version: 1
kind: cycle_table
pipeline: cortex-m33
cycles:
  divide: 2                  # assumed: as on the Cortex-M4
  load_pair: 2               # [timings]
  store_pair: 2              # [timings]
  load_multiple: 0           # [timings]: a cycle for each word, and no more
  store_multiple: 0          # [timings]
  table_branch: 2            # assumed: a load, and its use
  system: 2                  # assumed
  fp_move_pair: 2            # [timings]
  fp_multiply_accumulate: 3  # [timings]: the FPU takes nothing else for two more cycles
  fp_fused: 3                # [timings]
  fp_divide: 14              # assumed: as on the Cortex-M4
  fp_square_root: 14         # assumed
result_delay:
  alu_shifted: 1             # [timings]
  simd: 1                    # [timings]
  multiply: 1                # [timings]
  multiply_accumulate: 1     # [timings]
  multiply_long: 1           # [timings]
  multiply_dsp: 1            # [timings]
  load: 1                    # [timings]
  fp_add: 1                  # [timings]
  fp_multiply: 1             # [timings]
  fp_multiply_accumulate: 1  # [timings]
  fp_fused: 1                # [timings]
  fp_convert: 1              # [timings]
refill: 1                    # [timings]: a taken branch takes 2
refill_indirect: 1           # [timings]
refill_loaded: 3             # [timings]: a pop of the PC takes 1 or 2 more than one of LR and a BX
refill_unaligned: 1          # assumed: it fetches a word at a time, as the Cortex-M4 does
unaligned: 1                 # assumed
divide_bits_per_cycle: 3     # assumed
divide_most: 11              # assumed
folds_it: true
dual_issue: limited
exception_entry: 12          # assumed: as on the Cortex-M4
exception_return: 10         # assumed
tail_chain: 6                # assumed
