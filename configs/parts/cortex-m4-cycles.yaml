# What each instruction costs on a Cortex-M4, for the instruction-set simulator
# [manual] Cortex-M4 Technical Reference Manual, DDI 0439D: sections 3.3 and 7.2.3
# [timings] jnk0le/random: pipeline cycle test/doc/cortex_m3m4.md, measured on an STM32F407
# A class that is not listed takes one cycle.
version: 1
kind: cycle_table
pipeline: cortex-m4
cycles:
  divide: 2                  # [manual]: 2 to 12
  load: 2                    # [manual]
  store_indexed: 2           # [manual], [timings]
  load_pair: 3               # [manual]
  store_pair: 3              # [manual]
  load_multiple: 1           # [manual]: 1 + N
  store_multiple: 1          # [manual]: 1 + N
  table_branch: 3            # [manual]: at least 6 with the refill
  system: 2                  # [manual]: 1 or 2
  fp_move_pair: 2            # [manual]
  fp_multiply_accumulate: 3  # [manual]
  fp_fused: 3                # [manual]
  fp_divide: 14              # [manual]
  fp_square_root: 14         # [manual]
  fp_load: 2                 # [manual]
  fp_store: 2                # [manual]
result_delay:
  fp_add: 1                  # [manual]: a cycle more if the next instruction takes the result
  fp_multiply: 1             # [manual]
  fp_multiply_accumulate: 1  # [manual]
  fp_fused: 1                # [manual]
  fp_convert: 1              # [manual]
  fp_divide: 1               # [manual]
  fp_square_root: 1          # [manual]
refill: 1                    # [manual]: 1 to 3, by the target's alignment and how early its address is known
refill_indirect: 2           # assumed: within that range
refill_loaded: 3             # [manual]: a load of the PC takes at least 5
refill_unaligned: 1          # assumed: within that range
pipelined_saving: 1          # [manual]
address_delay: 1             # [manual], [timings]
unaligned: 1                 # [manual]
divide_bits_per_cycle: 3     # assumed: it spreads 32 bits over the range of [manual]
divide_most: 12              # [manual]
folds_it: true
exception_entry: 12          # assumed: the usual figures for this core
exception_return: 10         # assumed
tail_chain: 6                # assumed
