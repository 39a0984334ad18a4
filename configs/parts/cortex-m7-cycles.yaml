# Roughly what each instruction costs on a Cortex-M7, for the instruction-set simulator
# [timings] jnk0le/random: pipeline cycle test/doc/cortex_m7.md, measured on an STM32H743
# A class that is not listed takes one cycle.
version: 1
kind: cycle_table
pipeline: cortex-m7
approximate: its dual issue and branch prediction follow simple rules, and its banks and store buffer are left out
cycles:
  divide: 3                  # assumed
  load_multiple: 0           # [timings]: a cycle for each two words, and no more
  store_multiple: 0          # [timings]
  table_branch: 3            # assumed
  system: 2                  # assumed
  barrier: 4                 # assumed
  fp_divide: 16              # [timings]
  fp_square_root: 14         # [timings]
  fp_double: 2               # [timings]
  fp_double_multiply: 5      # [timings]
  fp_double_divide: 30       # [timings]
result_delay:
  multiply: 1                # [timings]
  multiply_accumulate: 1     # [timings]
  multiply_long: 1           # [timings]
  multiply_dsp: 1            # [timings]
  load: 1                    # [timings]: for a byte, a halfword, or a word that is multiplied or shifted
  fp_add: 2                  # [timings]
  fp_multiply: 2             # [timings]
  fp_multiply_accumulate: 2  # [timings]: into the next sum
  fp_fused: 2                # [timings]: likewise
  fp_convert: 2              # assumed
  fp_double: 2               # [timings]
  fp_double_multiply: 2      # [timings]
refill: 0                    # [timings]: a branch that is predicted costs nothing more
refill_indirect: 3           # assumed
refill_loaded: 5             # assumed
mispredict: 7                # [timings]: 6 to 8
unaligned: 2                 # [timings]: 3 or 4 more for a word
words_per_cycle: 2           # [timings]
divide_bits_per_cycle: 2     # assumed
divide_most: 20              # assumed
dual_issue: full
exception_entry: 12          # assumed: as on the Cortex-M4
exception_return: 10         # assumed
tail_chain: 6                # assumed
