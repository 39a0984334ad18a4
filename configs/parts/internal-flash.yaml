# On-chip NOR flash at the clock of the fastest engine, like the STM32F446's at 180 MHz
# [bench] raws-labs/tigris-bench: cortex-m-deployability/boards
version: 1
kind: flash
interface: parallel  # assumed
width: 16            # assumed
wait_states: 5       # [bench]
