# Winbond W25Q128JV in dual I/O
# [bench] harston/PicoBench: docs/board-comparison.md, for compatible parts
# [winbond] W25Q128JV datasheet: general description
version: 1
extends: w25q128jv
data_lines: 2        # [bench]
address_clocks: 12   # [bench]
read_wait_clocks: 4  # [bench]: command BBh has 4 mode clocks
energy:
  asleep:
    value: 3.3 uW  # [winbond]
    source: "W25Q128JV datasheet: 1 uA in power-down, taken at 3.3 V"
    wake_time: 3 us  # assumed: tRES1, as recalled from that datasheet
