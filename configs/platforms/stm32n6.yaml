# ST STM32N657 on its Discovery kit: a Cortex-M55, the Neural-ART NPU, octal flash and PSRAM
# [clocks] STMicroelectronics/x-cube-n6-ai-power-measurement: Src/system_clock.c, in overdrive
# [pools] STMicroelectronics/STM32N6-GettingStarted-ObjectDetection: Model/my_mpools
# [zephyr] zephyrproject-rtos/zephyr: boards/st/stm32n6570_dk
# [power] the same repository as [clocks]: Utilities/pwr_scripts/README.md, measured on the core's supply alone
# [sleep] espressif/esp-idf: components/esp_pm/Kconfig, on leaving half sleep
version: 1
technology: none  # No table describes this chip's process, so it has no area.
runtime: neural-art
memories:
  sram:
    kind: sram
    base: 0x34100000   # [pools]
    size: 2816 KiB     # [pools]: AXISRAM2 and the NPU's four banks; the first 1 MiB is the program's
    clock: 900 MHz     # [clocks], of the NPU's banks
    width: 8           # [pools]
    # AXISRAM2 comes last here, although its addresses are lower, since the compiler fills it last.
    slower_part: {from: 1792 KiB, clock: 400 MHz}  # [clocks]
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle: {value: 0, source: "within the core's states, which are the whole chip's"}  # [power]
  flash:
    part: mx25lm51245g # assumed: it stands for [zephyr]'s MX66UW1G45G
    base: 0x70000000   # [pools]
    size: 128 MiB      # [zephyr]
    clock: 200 MHz     # [zephyr]
    max_clock: 200 MHz # [zephyr]
    efficiency: {fitted: 0.929, prior: 1.0, least: 0.25, most: 1}  # fitted
  psram:
    part: aps6408l     # assumed: it stands for [zephyr]'s APS256XXN
    base: 0x90000000   # [zephyr]
    size: 32 MiB       # [zephyr]
    clock: 200 MHz     # [zephyr]
    data_lines: 16     # [zephyr]
    read_wait_clocks: 13  # [zephyr]: a latency of 7, doubled in fixed mode, less the last address clock
    write_wait_clocks: 6  # [zephyr]: a latency of 7, likewise
    page: 2 KiB        # [zephyr]
    energy:
      asleep:
        value: 72 uW  # assumed: about 40 uA at 1.8 V in half sleep
        wake_time: 150 us  # [sleep]
caches:
  dcache:
    size: 32 KiB       # assumed
    line: 32           # assumed
    ways: 4            # assumed
    miss_cycles: 12    # assumed
    energy: {read: 1 pJ, write: 1 pJ}  # assumed
    memories: [sram, flash, psram]
    engines: [cpu]
    holds: data
  code_cache:
    holds: code
    size: 32 KiB       # assumed
    line: 32           # assumed
    ways: 2            # assumed
    memories: [sram, flash, psram]
    engines: [cpu]
engines:
  cpu:
    part: cortex-m55
    clock: 800 MHz   # [clocks]
    energy:
      cycle:
        value: 88 pJ  # [power]
        source: "ST's measurement of the core's supply: 150.5 mW with the core at work, less idle, taken at 800 MHz"
      static:
        value: 80.3 mW  # [power]
        source: "ST's measurement of the core's supply: 80.3 mW while the core waits for a frame"
      idle:
        value: 80.3 mW  # [power]
        source: "ST's measurement of the core's supply: 80.3 mW while the core waits for a frame"
      asleep:
        value: 3 mW  # assumed: about 1 mA in Stop, as other large Cortex-M chips take with all their SRAM
        wake_time: 500 us  # assumed: mostly for the regulator and four PLLs
        wake_energy: 20 uJ  # assumed: what locking them takes beyond `static`
  npu:
    part: neural-art-npu
    clock: 1000 MHz  # [clocks]
    energy:
      cycle: 160 pJ  # assumed: about what the other figures leave of [power]'s 265 mW for Tiny YOLOv2
      idle: {value: 0, source: "within the core's states, which are the whole chip's"}  # [power]
  dma: {kind: dma, clock: 400 MHz, burst: 1024, energy: {cycle: 2 pJ}}  # assumed
pools:
  fast:    {memory: [sram, psram]}
  slow:    {memory: psram, size: 0}  # assumed: unused unless -m asks for it
  weights: {memory: flash}
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  neural-art:
    measurements: 22
    median_error: 10.1%
    worst_error: 33.0%
    likely_error: 12.9%
    fewest_macs: 19069952
    most_macs: 1697542832
    planners: [untiled]
    types: [int8, uint8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 800 MHz, flash at 200 MHz, npu at 1 GHz, sram at 900 MHz]
    parts: [cpu 4e7eca, dcache 6ab2bc, flash c45675, neural-art 17093f, npu cd7fb8, sram 689a9a]
    operators: [add, average_pool, concat, conv, conv_transpose, dense, depthwise_conv, matmul on the core, max_pool, mul, quantize, reduce_mean, reshape, resize, slice, softmax on the core, swish, transpose]
