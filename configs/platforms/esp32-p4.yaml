# Espressif ESP32-P4 with 32 MiB of PSRAM: one RISC-V core at 360 MHz, behind two levels of cache
# The second level is set as ESP-DL's examples set it, and its size comes out of the 768 KiB of SRAM.
# For ESP-IDF's defaults:
#   --set 'caches.l2={size: 128K, line: 64}' --set memories.sram.size=640K
# Sources are in espressif/esp-idf: components
# [soc] soc/esp32p4/include/soc/soc.h, soc_caps.h
# [heap] heap/port/esp32p4/memory_layout.c
# [cache] esp_rom/esp32p4/include/esp32p4/rom/cache.h, esp_system/port/soc/esp32p4/Kconfig.cache
# [cpu] esp_system/port/soc/esp32p4/Kconfig.cpu
# [clocks] esp_hw_support/port/esp32p4/rtc_clk.c
# [psram] esp_psram/device/esp_psram_impl_ap_hex.c
# [sleep] esp_hw_support/sleep_modes.c
# [example] is espressif/esp-dl: test_apps/model_perf/sdkconfig.defaults.esp32p4
# [datasheet] is the ESP32-P4 datasheet: tables 5-7 and 5-8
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
    base: 0x4FF00000   # [soc]
    size: 512 KiB      # [heap]: what the second level of cache leaves of L2MEM
    clock: 180 MHz     # [clocks]: half the core's
    width: 16          # assumed
    banks: 4           # assumed: blocks of 128 KiB
    interleave: 128 KiB  # assumed
    ports: 2           # assumed
    latency_cycles: 0  # assumed: the first level's miss_cycles hold it
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle: {value: 0, source: "within the core's states, which are the whole chip's"}  # [datasheet]
  flash:
    part: w25q128jv    # [example]: 16 MiB in quad I/O
    base: 0x40000000   # [soc]
    efficiency: 1      # assumed
    clock: 80 MHz      # assumed: as on the ESP32-S3
    energy:
      asleep:
        value: 3.3 uW  # [winbond]
        source: "W25Q128JV datasheet: 1 uA in power-down, taken at 3.3 V"
        wake_time: 3 us  # assumed: tRES1, as recalled from that datasheet
  psram:
    part: aps256xxn
    base: 0x48000000   # [soc]
    efficiency: 1      # assumed
    clock: 200 MHz     # [example]
    select_clocks: 8   # [psram]: 4 of set-up and 4 of hold
caches:
  dcache:
    size: 64 KiB     # [cache]
    line: 64         # [cache]
    ways: 2          # [cache]
    early_restart: true  # assumed: as on the ESP32-S3
    miss_cycles: {fitted: 4.515, prior: 10.0, least: 0, most: 40}  # fitted
    energy: {read: 1 pJ, write: 1 pJ}  # assumed
    memories: [sram, flash, psram]  # [soc]: internal memory too is read through it
    engines: [cpu]
    next: l2
  l2:
    size: 256 KiB    # [example]
    line: 128        # [example]
    ways: 8          # [cache]
    clock: 180 MHz   # [clocks]
    width: 16        # assumed: as the SRAM that it is part of
    miss_cycles: {fitted: 29.4, prior: 20.0, least: 0, most: 80}  # fitted
    energy: {read: 2 pJ, write: 2 pJ}  # assumed
    memories: [flash, psram]
engines:
  cpu:
    part: esp32-p4-core
    clock: 360 MHz  # [cpu]; chips from revision 3 run at 400 MHz
    energy:
      cycle:
        value: 321 pJ  # [datasheet]
        source: "ESP32-P4 datasheet: 70 mA with one core at work, less idle, taken at 3.3 V"
      static: {value: 115.5 mW, source: "ESP32-P4 datasheet: 35 mA idle at 360 MHz, taken at 3.3 V"}  # [datasheet]
      idle: {value: 115.5 mW, source: "ESP32-P4 datasheet: 35 mA idle at 360 MHz, taken at 3.3 V"}  # [datasheet]
      gated:
        value: 11.6 mW  # [datasheet]
        source: "ESP32-P4 datasheet: 3.5 mA in light sleep with every supply on, taken at 3.3 V"
        wake_time: 564 us  # [sleep]: 240 us in hardware and 324 in software
      asleep:
        value: 1.32 mW  # [datasheet]
        source: "ESP32-P4 datasheet: 0.2 mA in light sleep with the peripherals off, and 0.2 mA to supply PSRAM, taken at 3.3 V"
        wake_time: 1.5 ms  # assumed: about 1 ms more, to restore the core and the peripherals
  dma:
    kind: dma
    clock: 180 MHz        # [clocks]
    port_width: 8         # assumed: the AXI GDMA
    channels: 3           # assumed
    dimensions: 1         # assumed: linked lists of plain descriptors
    setup_cycles: 100     # assumed
    burst: 64             # assumed
    outstanding: 1        # assumed
    pools: [fast, slow]   # assumed
    energy: {cycle: 2 pJ}  # assumed
pools:
  fast:    {memory: sram, size: 384 KiB}  # assumed: the rest is for code, stacks and the heap
  slow:    {memory: psram, size: 0}       # assumed: unused unless -m asks for it
  weights: {memory: flash}
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  esp-dl:
    measurements: 8
    median_error: 12.1%
    worst_error: 18.1%
    likely_error: 11.6%
    fewest_macs: 198450
    most_macs: 3270713600
    planners: [untiled]
    types: [int8]
    paths: [weights in psram and activations in psram]
    clocks: [cpu at 360 MHz, psram at 200 MHz]
    parts: [cpu b27a3e, dcache 87172a, esp-dl d3b171, l2 863c80, psram 629320]
    operators: [add, concat, conv, depthwise_conv, matmul, prelu, sigmoid, softmax, split, transpose]
  tflm-esp-nn:
    measurements: 1
    median_error: 4.3%
    worst_error: 4.3%
    likely_error: 13.2%
    fewest_macs: 56510400
    most_macs: 56510400
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in psram]
    clocks: [cpu at 360 MHz, flash at 80 MHz, psram at 200 MHz]
    parts: [cpu 1a9779, dcache 87172a, flash 667846, l2 863c80, psram 629320, tflm-esp-nn e36b6f]
    operators: [conv, dense, depthwise_conv, hard_swish, mul, reduce_mean]
