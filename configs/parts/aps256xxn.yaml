# 32 MiB of 16-bit double-rate PSRAM of AP Memory's APS256XXN class, as in the ESP32-P4's package
# [idf] espressif/esp-idf: components/esp_psram/device/esp_psram_impl_ap_hex.c, esp32p4/Kconfig.spiram
# [sleep] espressif/esp-idf: components/esp_pm/Kconfig, on leaving half sleep
version: 1
kind: psram
size: 32 MiB          # assumed: the larger of the two sizes that are packaged
clock: 200 MHz        # [idf]
max_clock: 250 MHz    # [idf]
data_lines: 16        # [idf]
double_rate: true     # [idf]
command_clocks: 1     # [idf]: 16 bits, on eight lines
address_clocks: 2     # [idf]
read_wait_clocks: 13  # [idf], at 200 MHz
write_wait_clocks: 6  # [idf], at 200 MHz
page: 2 KiB           # assumed: 1,024 words
longest_select: 4 us  # assumed: as the aps6408l
deselect: 15 ns       # [idf]: 3 clocks
efficiency: {prior: 1.0, least: 0.25, most: 1}  # assumed
energy:
  active: 55 mW   # assumed: 30 mA at 1.8 V
  static: 0.4 mW  # assumed: 220 uA at 1.8 V
  asleep:
    value: 72 uW  # assumed: about 40 uA at 1.8 V in half sleep
    wake_time: 150 us  # [sleep]
