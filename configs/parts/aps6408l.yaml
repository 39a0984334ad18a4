# AP Memory APS6408L: 8 MiB of octal double-rate PSRAM
# [datasheet] AP Memory APS6408L-OCx, rev 1.8
# [idf] espressif/esp-idf: components/esp_psram/esp32s3/esp_psram_impl_octal.c
version: 1
kind: psram
size: 8 MiB           # [datasheet]
clock: 80 MHz         # [idf]
max_clock: 200 MHz    # [datasheet], the 1.8 V part
data_lines: 8         # [datasheet]
double_rate: true     # [datasheet]
command_clocks: 1     # [idf]
address_clocks: 2     # [idf]
read_wait_clocks: 9   # [idf], latency code 5 in fixed mode
write_wait_clocks: 4  # [idf]
page: 1 KiB           # [datasheet]; bursts wrap at its end
longest_select: 4 us  # assumed: 4 or 8 us at 85 C, by revision
deselect: 20 ns       # assumed
efficiency: {prior: 1.0, least: 0.25, most: 1}  # assumed
# It has no low-power states, since every `kind: psram` would inherit them. Platforms state them.
energy:
  active: 25 mW       # assumed
  static: {value: 0.18 mW, source: "APS6408L-OCx datasheet: 100 uA in standby at 1.8 V"}  # [datasheet]
