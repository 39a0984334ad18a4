# Winbond W25Q128JV: 16 MiB of serial NOR flash, in quad I/O with a command on every read
# [datasheet] Winbond W25Q128JV-DTR
# [boot] raspberrypi/pico-sdk: src/rp2350/boot_stage2/boot2_w25q080.S, for compatible parts
version: 1
kind: flash
interface: serial    # [datasheet]
size: 16 MiB         # [datasheet]
clock: 80 MHz        # assumed
max_clock: 133 MHz   # [datasheet]
data_lines: 4        # [datasheet]
command_clocks: 8    # [boot]; 0 in continuous-read mode
address_clocks: 6    # [boot]
read_wait_clocks: 6  # [boot]: command EBh has 2 mode and 4 dummy clocks
deselect: 10 ns      # assumed
efficiency: {prior: 1.0, least: 0.25, most: 1}  # assumed
# It has no low-power states, since every `kind: flash` would inherit them. Platforms state them.
energy: {active: 40 mW, static: 33 uW}  # assumed: 12 mA and 10 uA at 3.3 V
