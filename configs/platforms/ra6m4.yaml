# Renesas RA6M4: a Cortex-M33 at 200 MHz, 256 KiB of SRAM and 1 MiB of flash
# [zephyr] zephyrproject-rtos/zephyr: dts/arm/renesas/ra/ra6
# [fsp] renesas/fsp: ra/fsp/src/bsp/mcu/ra6m4/bsp_feature.h
# The SRAM's one wait state [fsp] is within fetch_cycles.
version: 1
technology: none  # No table describes this chip's process, so it has no area.
runtime: tflm-cmsis-nn
memories:
  sram:
    kind: sram
    base: 0x20000000   # [zephyr]
    size: 256 KiB      # [zephyr]
    width: 4           # assumed
    latency_cycles: 0  # assumed
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle: 0  # assumed: the core's states are the whole chip's
  flash:
    part: internal-flash
    base: 0x00000000   # [zephyr]
    size: 1 MiB        # [zephyr]
    width: 16          # assumed
    wait_states: 3     # [fsp]
    energy:
      read: 10 pJ  # assumed
      idle: 0  # assumed: the core's states are the whole chip's
caches:
  flash_cache:
    size: 2 KiB        # assumed: the code cache, which serves data from flash too
    line: 32           # [fsp]: its default
    ways: 2            # assumed
    miss_cycles: {fitted: 10.7, prior: 4.0, least: 0, most: 20}  # fitted
    energy: {read: 1 pJ, write: 1 pJ}  # assumed
    memories: [flash]
    engines: [cpu]
    holds: both
engines:
  cpu:
    part: cortex-m33
    clock: 200 MHz     # [zephyr]
    fetch_cycles: {fitted: 0.07188, prior: 0.15, least: 0, most: 0.6}  # fitted
    energy:
      cycle: {value: {prior: 330 pJ, least: 82 pJ, most: 1320 pJ}}  # assumed: about 100 uA/MHz at 3.3 V
      idle: 26 mW  # assumed: about 8 mA at 3.3 V in Sleep, or 40% of the run current
      asleep:
        value: 2.3 mW  # assumed: about 0.7 mA at 3.3 V in Software Standby, as recalled from its datasheet
        wake_time: 250 us  # assumed: mostly for the PLL
        wake_energy: 4 uJ  # assumed: about 5 mA while it wakes
  dma: {kind: dma, port_width: 4, burst: 16, dimensions: 1, energy: {cycle: 2 pJ}}  # assumed
pools:
  fast:    {memory: sram}
  weights: {memory: flash}
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  tflm-cmsis-nn:
    measurements: 2
    median_error: 7.0%
    worst_error: 7.9%
    likely_error: 17.9%
    fewest_macs: 0
    most_macs: 2656768
    planners: [untiled]
    types: [float32, int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 200 MHz]
    parts: [cpu b64a16, flash 257414, flash_cache 2199c1, sram ebc168, tflm-cmsis-nn 36faac]
    operators: [add, average_pool, conv, dense, depthwise_conv, dequantize, max_pool, pad, quantize, reduce_mean, sigmoid, softmax]
