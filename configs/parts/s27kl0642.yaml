# Infineon S27KL0642: 8 MiB of HyperRAM, in its power-on mode
# [datasheet] Cypress S27KL0641 datasheet 001-97964, rev L
# [model] the vendor's Verilog simulation model, s27kl0642.v
# [nxp] NXP's application note on advanced HyperRAM/PSRAM usage on i.MX RT
# [controller] zf3/psram-tang-nano-9k: src/psram_controller.v
version: 1
kind: psram
size: 8 MiB            # [datasheet]
clock: 166 MHz         # assumed
max_clock: 200 MHz     # [model]
data_lines: 8          # [datasheet]
double_rate: true      # [datasheet]
command_clocks: 1      # [nxp]: command and address take three clocks together
address_clocks: 2      # [nxp]
read_wait_clocks: 13   # [model]: 7 clocks, doubled; [controller]: one overlaps the address
write_wait_clocks: 13  # [model], [controller]
longest_select: 4 us   # [model], industrial grade
deselect: 6 ns         # [model]
efficiency: {prior: 1.0, least: 0.25, most: 1}  # assumed
energy:
  active: {value: 108 mW, source: "S27KL0641 datasheet: at most 60 mA at 166 MHz and 1.8 V"}  # [datasheet]
  static: {value: 0.54 mW, source: "S27KL0641 datasheet: 300 uA in standby at 105 C"}  # [datasheet]
  idle: 0.15 mW  # assumed: about 80 uA at 1.8 V in standby at 25 C
  asleep:
    value: 45 uW  # assumed: about 25 uA at 1.8 V in hybrid sleep
    wake_time: 100 us  # assumed: as recalled from its datasheet
