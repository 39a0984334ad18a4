# Espressif ESP32-S3 on an N16R8 module: one LX7 core at 240 MHz, quad flash and octal PSRAM
# Flash and cache are set as Espressif's machine-learning examples set them. For ESP-IDF's defaults:
#   --set memories.flash.part=w25q128jv-dual --set 'caches.dcache={size: 32K, line: 32}'
# Sources are in espressif/esp-idf: components
# [soc] soc/esp32s3/include/soc/soc.h, soc_caps.h
# [heap] heap/port/esp32s3/memory_layout.c
# [cache] esp_system/port/soc/esp32s3/Kconfig.cache
# [flash] esptool_py/Kconfig.projbuild, spi_flash/esp32s3/Kconfig.flash_freq
# [psram] esp_psram/esp32s3/esp_psram_impl_octal.c
# [gdma] hal/esp32s3/include/hal/gdma_ll.h
# [sleep] esp_hw_support/sleep_modes.c
# [example] is espressif/esp-tflite-micro: examples/person_detection
# [datasheet] is the ESP32-S3 datasheet
# [copies] is project-x51/esp32-s3-memorycopy: README.md
# [winbond] W25Q128JV datasheet: general description
version: 1
technology: none  # No table describes this chip's process, so it has no area.
runtime: tflm-esp-nn
runtimes:
  tflm-reference:
    build: 1  # assumed: ESP-IDF leaves assertions on, as the library's counts do
  tigris-reference:
    kernels: plain-debug
    build: 1  # assumed: that library counts what ESP-IDF builds by default
    scale: {convolution: 1}  # assumed: likewise
memories:
  sram:
    kind: sram
    base: 0x3FC88000   # [soc]
    size: 416 KiB      # [heap]: what these caches leave for data
    width: 16          # [copies]: a vector loop moves 16 bytes in two cycles
    banks: 7           # assumed: blocks of 64 KiB
    interleave: 64 KiB # assumed
    ports: 2           # assumed
    latency_cycles: 0  # assumed
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle: {value: 0, source: "within the core's states, which are the whole chip's"}  # [datasheet]
  flash:
    part: w25q128jv       # [example]
    base: 0x3C000000      # [soc]
    efficiency: 1      # assumed
    clock: 80 MHz         # [flash]
    bus: mspi
    energy:
      asleep:
        value: 3.3 uW  # [winbond]
        source: "W25Q128JV datasheet: 1 uA in power-down, taken at 3.3 V"
        wake_time: 3 us  # assumed: tRES1, as recalled from that datasheet
  psram:
    part: aps6408l
    base: 0x3D000000   # [soc]
    efficiency: 1      # assumed
    clock: 80 MHz      # [psram]
    select_clocks: 6   # [psram]: 3 of set-up and 3 of hold
    bus: mspi
    energy:
      idle:
        value: 462 uW  # [datasheet]: the module has the 3.3 V part
        source: "ESP32-S3 datasheet: 140 uA for 8 MB of octal PSRAM in light sleep at 3.3 V"
buses:
  # Flash and PSRAM share one controller (docs/en/api-guides/flash_psram_config.rst).
  mspi: {width: 4}  # assumed
caches:
  dcache:
    size: 64 KiB     # [example]
    line: 64         # [example]
    ways: 8          # [cache]
    early_restart: true
    miss_cycles: {fitted: 14.55, prior: 10.0, least: 0, most: 40}  # fitted
    energy: {read: 1 pJ, write: 1 pJ}  # assumed
    memories: [flash, psram]
    engines: [cpu]
engines:
  cpu:
    part: xtensa-lx7
    clock: 240 MHz  # [copies]
    energy:
      cycle: {value: {prior: 252 pJ, least: 63 pJ, most: 1008 pJ}, source: "ESP32-S3 datasheet: 51.2 mA with one core at work, less idle"}  # [datasheet]
      static: {value: 109 mW, source: "ESP32-S3 datasheet: 32.9 mA idle at 240 MHz and 3.3 V"}  # [datasheet]
      idle: {value: 109 mW, source: "ESP32-S3 datasheet: 32.9 mA idle at 240 MHz and 3.3 V"}  # [datasheet]
      asleep:
        value: 792 uW  # [datasheet]
        source: "ESP32-S3 datasheet: 240 uA in light sleep at 3.3 V"
        wake_time: 515 us  # [sleep]: 133 us in hardware and 382 in software
  dma:
    kind: dma
    protocol: plain
    clock: {fitted: 60.48 MHz, prior: 80 MHz, least: 40 MHz, most: 160 MHz}  # fitted: the bytes that it moves
    port_width: 1         # assumed
    bus_cycles: {fitted: 8.662, prior: 6.0, least: 0, most: 24}  # fitted
    channels: 5           # [soc]
    dimensions: 1         # assumed: linked lists of plain descriptors
    burst: 32             # [gdma] allows 16, 32 or 64
    outstanding: 1        # assumed
    pools: [fast, slow]   # assumed
    energy: {cycle: 2 pJ}  # assumed
pools:
  fast:    {memory: sram, size: 256 KiB}  # assumed: the rest is for code, stacks and the heap
  slow:    {memory: psram, size: 0}       # assumed: unused unless -m asks for it
  weights: {memory: flash}
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  esp-dl:
    measurements: 10
    median_error: 8.4%
    worst_error: 16.4%
    likely_error: 11.6%
    fewest_macs: 198450
    most_macs: 3270713600
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in psram, weights in psram and activations in psram]
    clocks: [cpu at 240 MHz, cpu2 at 240 MHz, flash at 80 MHz, psram at 80 MHz]
    parts: [cpu 7d7178, cpu2 7d7178, dcache 24da3d, dcache 6a2f60, esp-dl d3b171, flash 81a0ba, mspi e82339, psram 0fe8c8, cpu2 absent]
    operators: [add, concat, conv, dense, depthwise_conv, matmul, prelu, sigmoid, split, transpose]
  tflm-esp-nn:
    measurements: 4
    median_error: 17.7%
    worst_error: 27.9%
    likely_error: 13.2%
    fewest_macs: 0
    most_macs: 56510400
    planners: [untiled]
    types: [float32, int8]
    paths: [weights in flash and activations in psram, weights in flash and activations in sram, weights in sram and activations in sram]
    clocks: [cpu at 240 MHz, flash at 80 MHz, psram at 80 MHz]
    parts: [cpu 00a272, cpu 16f7a6, dcache 0fd72b, dcache 24da3d, flash 81a0ba, flash 9a073d, mspi e82339, psram 0fe8c8, sram aef22c, tflm-esp-nn e36b6f]
    operators: [add, average_pool, conv, dense, depthwise_conv, hard_swish, max_pool, mul, reduce_mean]
  tflm-reference:
    measurements: 2
    median_error: 20.7%
    worst_error: 36.0%
    likely_error: 13.2%
    fewest_macs: 7157888
    most_macs: 56510400
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in psram, weights in flash and activations in sram]
    clocks: [cpu at 240 MHz, flash at 80 MHz, psram at 80 MHz]
    parts: [cpu ba5cfb, dcache 24da3d, flash 81a0ba, mspi e82339, psram 0fe8c8, sram aef22c, tflm-reference 43e0ef]
    operators: [conv, depthwise_conv, hard_swish, reduce_mean]
  tigris-reference:
    measurements: 2
    median_error: 2.7%
    worst_error: 5.0%
    likely_error: 13.2%
    fewest_macs: 2656768
    most_macs: 2656768
    planners: [staged]
    types: [float32, int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 240 MHz, flash at 80 MHz]
    parts: [cpu 31a6a1, dcache 0fd72b, flash 9a073d, mspi e82339, sram aef22c, tigris-reference b97a70]
    operators: [conv, depthwise_conv]
