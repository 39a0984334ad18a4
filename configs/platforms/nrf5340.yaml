# Nordic nRF5340's application core: a Cortex-M33 at 128 MHz, 512 KiB of SRAM and 1 MiB of flash
# [zephyr] zephyrproject-rtos/zephyr: dts/arm/nordic/nrf5340_cpuapp_qkaa.dtsi
# [spec] nRF5340 Product Specification
version: 1
technology: none  # No table describes this chip's process, so it has no area.
runtime: tvm-cmsis-nn
memories:
  sram:
    kind: sram
    base: 0x20000000   # [zephyr]
    size: 512 KiB      # [zephyr]
    width: 4           # assumed
    latency_cycles: 0  # assumed
    slower_part: {from: 256 KiB, wait_cycles: 4}  # [spec]: up to four more cycles an access
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle:
        value: 0  # assumed: the core's states are the whole chip's
        retention: {power: 90 nW, per: 4 KiB}  # assumed: 30 nA at 3 V for each section, as recalled of the nRF52
  flash:
    part: internal-flash
    base: 0x00000000   # [zephyr]
    size: 1 MiB        # [zephyr]
    width: 16          # assumed
    wait_states: 4     # assumed
    energy:
      read: 10 pJ  # assumed
      idle: 0  # assumed: the core's states are the whole chip's
caches:
  flash_cache:
    size: 8 KiB        # [spec]
    line: 16           # [spec]
    ways: 2            # [spec]
    miss_cycles: 2     # assumed: the lookup and the refill
    energy: {read: 1 pJ, write: 1 pJ}  # assumed
    memories: [flash]
    engines: [cpu]
    holds: both
engines:
  cpu:
    part: cortex-m33
    clock: 128 MHz     # [spec]
    energy:
      cycle: {value: {prior: 183 pJ, least: 45 pJ, most: 732 pJ}, source: "nRF5340 Product Specification: 7.8 mA at 128 MHz and 3 V"}  # [spec]
      idle: 2.4 mW  # assumed: about 0.8 mA at 3 V with the clock left at 128 MHz, as recalled from [spec]
      asleep:
        value: 4.5 uW  # assumed: 1.5 uA at 3 V in System ON idle with the RTC, as others quote [spec]
        wake_time: 25 us  # assumed: for the regulator and the oscillator
        wake_energy: 0.2 uJ  # assumed: about 3 mA while it wakes
  dma: {kind: dma, port_width: 4, burst: 16, dimensions: 1, energy: {cycle: 2 pJ}}  # assumed
pools:
  fast:    {memory: sram}
  weights: {memory: flash}
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  tvm-cmsis-nn:
    measurements: 2
    median_error: 1.9%
    worst_error: 3.7%
    likely_error: 19.0%
    fewest_macs: 264192
    most_macs: 2656768
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 128 MHz]
    parts: [cpu 1bcfdc, flash d1a202, flash_cache f0954d, sram 3627af, tvm-cmsis-nn bd5199]
    operators: [add, conv, dense, depthwise_conv]
