# AP Memory APS6404L: 8 MiB of quad PSRAM
# [sparkfun] sparkfun/sparkfun-pico: sparkfun_pico/sfe_psram.c
# [teensy] PaulStoffregen/cores: teensy4/startup.c
# [idf] espressif/esp-idf: components/esp_psram/device/esp_quad_psram_defs_ap.h
# [sibling] AP Memory APS1604M-SQR datasheet, rev 2.4
version: 1
kind: psram
size: 8 MiB                  # [sparkfun]
clock: 80 MHz                # assumed
max_clock: 133 MHz           # [sparkfun], at 3.0 V; 109 MHz at 3.3 V
data_lines: 4                # [teensy]
command_clocks: 2            # [teensy], QPI mode
address_clocks: 6            # [teensy]
read_wait_clocks: 6          # [idf], command EBh
write_wait_clocks: 0         # [teensy], command 38h
page: 1 KiB                  # [sparkfun]
page_crossing_up_to: 84 MHz  # [sibling]
longest_select: 8 us         # [sparkfun]
deselect: 50 ns              # [sparkfun]
efficiency: {prior: 1.0, least: 0.25, most: 1}  # assumed
energy:
  active: 23 mW    # assumed: 7 mA at 3.3 V
  static: 0.33 mW  # assumed: 100 uA at 3.3 V
  idle: 0.33 mW    # assumed: that standby is the deepest state of the 3 V part
