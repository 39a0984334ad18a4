# Macronix MX25LM51245G: 64 MiB of octal double-rate NOR flash
# [st] STMicroelectronics/stm32-mx25lm51245g
# [idf] espressif/esp-idf: components/spi_flash/esp32s3/opi_flash_cmd_format_mxic.h
version: 1
kind: flash
interface: serial     # [st]
size: 64 MiB          # [st]
clock: 133 MHz        # assumed
max_clock: 133 MHz    # assumed
data_lines: 8         # [st]
double_rate: true     # [st]
command_clocks: 1     # [st]
address_clocks: 2     # [idf]
read_wait_clocks: 20  # [idf]; the part allows 6 to 20
deselect: 10 ns       # assumed
efficiency: {prior: 1.0, least: 0.25, most: 1}  # assumed
energy:
  active: 60 mW   # assumed
  static: 0.1 mW  # assumed
  asleep:
    value: 10 uW  # assumed: about 3 uA at 3.3 V in deep power-down
    wake_time: 30 us  # assumed: tRES1, as recalled of Macronix's parts
