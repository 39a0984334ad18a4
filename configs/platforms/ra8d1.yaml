# Renesas RA8D1: a Cortex-M85 at 480 MHz, 64 KiB of DTCM, 896 KiB of SRAM and 2 MiB of flash
# [zephyr] zephyrproject-rtos/zephyr: dts/arm/renesas/ra/ra8
# [fsp] renesas/fsp: ra/fsp/src/bsp/mcu/ra8d1/bsp_feature.h
# [mlperf] mlcommons/tiny_results_v1.2: closed/Renesas, which uses the DTCM where the arena fits
version: 1
technology: none  # No table describes this chip's process, so it has no area.
runtime: tflm-cmsis-nn
memories:
  dtcm:
    kind: sram
    base: 0x20000000   # assumed: where Arm puts it
    size: 64 KiB       # assumed
    width: 8           # assumed
    latency_cycles: 0  # assumed
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle: 0  # assumed: the core's states are the whole chip's
  sram:
    kind: sram
    base: 0x22000000   # [zephyr]
    size: 896 KiB      # [zephyr]
    clock: 240 MHz     # [mlperf]
    width: 8           # assumed: 64-bit AXI
    bus: axi
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle: 0  # assumed: the core's states are the whole chip's
  flash:
    part: internal-flash
    base: 0x02000000   # [zephyr]
    size: 2016 KiB     # [zephyr]
    clock: 240 MHz     # [mlperf]
    width: 32          # assumed: two words, the second of them prefetched
    wait_states: 4     # [fsp]
    bus: axi
    energy:
      read: 10 pJ  # assumed
      idle: 0  # assumed: the core's states are the whole chip's
buses:
  axi:
    width: 8           # assumed
    read_latency_cycles: {fitted: 14, prior: 10, least: 0, most: 30}  # fitted
caches:
  dcache:
    size: 16 KiB       # assumed
    line: 32           # assumed
    ways: 4            # assumed
    replacement: random
    energy: {read: 1 pJ, write: 1 pJ}  # assumed
    memories: [sram, flash]
    engines: [cpu]
    holds: data
  code_cache:
    holds: code
    size: 16 KiB       # assumed
    line: 32           # assumed
    ways: 2            # assumed
    memories: [sram, flash]
    engines: [cpu]
engines:
  cpu:
    part: cortex-m85
    clock: 480 MHz     # [mlperf]
    energy:
      idle: 70 mW  # assumed: 30% of the power at work, about as on the STM32H7s
      asleep:
        value: 2.3 mW  # assumed: about 0.7 mA at 3.3 V in Software Standby with all RAM kept, as recalled from its datasheet
        wake_time: 300 us  # assumed: mostly for the regulator and the PLL
        wake_energy: 6 uJ  # assumed: about 10 mA while it wakes
  dma: {kind: dma, port_width: 4, burst: 16, dimensions: 1, energy: {cycle: 2 pJ}}  # assumed
pools:
  fast:    {memory: [dtcm, sram]}
  weights: {memory: flash}
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  tflm-cmsis-nn:
    measurements: 4
    median_error: 6.1%
    worst_error: 18.3%
    likely_error: 17.3%
    fewest_macs: 264192
    most_macs: 12501632
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in dtcm, weights in flash and activations in sram]
    clocks: [cpu at 480 MHz, flash at 240 MHz, sram at 240 MHz]
    parts: [axi ce2f63, cpu f6957e, dcache 3f1c89, dtcm d0eca6, flash 679922, sram fa1adf, tflm-cmsis-nn 03acd5]
    operators: [add, conv, dense, depthwise_conv]
