# ST STM32F446RE: a Cortex-M4 at 180 MHz, 128 KiB of SRAM and 512 KiB of flash
# [map] modm-io/modm-devices: ST's memory maps
# [hal] STMicroelectronics/stm32f4xx-hal-driver
# [manual] RM0090, chapter 3, for its siblings
# [bench] raws-labs/tigris-bench: cortex-m-deployability/boards
# [power] STM32CubeMX's power calculator, database 6.0.141: db/plugins/power, die 421, at 25 C
version: 1
technology: none  # No table describes this chip's process, so it has no area.
runtime: tflm-cmsis-nn
memories:
  sram:
    kind: sram
    base: 0x20000000   # [map]
    size: 128 KiB      # [map]
    width: 4           # assumed
    latency_cycles: 0  # assumed
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle: {value: 0, source: "within the core's states, which are the whole chip's"}  # [power]
  flash:
    part: internal-flash
    base: 0x08000000   # [map]
    size: 512 KiB      # [map]
    width: 16          # [manual]
    wait_states: 5     # [bench]
    energy:
      read: 10 pJ  # assumed
      idle: 0  # assumed: the core's states are the whole chip's
caches:
  flash_cache:
    size: 128          # [hal]: the data lines of the ART accelerator
    line: 16           # [hal]
    ways: 8            # assumed
    miss_cycles: {fitted: 0.318, prior: 0.0, least: 0, most: 12}  # fitted
    energy: {read: 1 pJ, write: 1 pJ}  # assumed
    memories: [flash]
    engines: [cpu]
    holds: data
  code_cache:
    holds: code
    size: 1 KiB        # [hal]: the 64 code lines of the ART accelerator
    line: 16           # [hal]
    ways: 64           # assumed
    prefetch: true     # [hal]
    memories: [flash]
    engines: [cpu]
engines:
  cpu:
    part: cortex-m4
    clock: 180 MHz     # [bench]
    energy:
      cycle:
        value: {prior: 843 pJ, least: 210 pJ, most: 3372 pJ}  # [power]
        source: "ST's power calculator: 46 mA at 180 MHz and 3.3 V, with the ART accelerator and prefetch"
      idle:
        value: 37.5 mW  # [power]
        source: "ST's power calculator: 11.36 mA in Sleep at 180 MHz and 3.3 V"
      gated:
        value: 772 uW  # [power]
        source: "ST's power calculator: 234 uA in Stop on the main regulator at 3.3 V"
        wake_time: 250 us  # assumed: mostly for the PLL and overdrive
        wake_energy: 4 uJ  # assumed: about 5 mA while it wakes
      asleep:
        value: 182 uW  # [power]
        source: "ST's power calculator: 55 uA in Stop with under-drive and the flash off at 3.3 V"
        wake_time: 350 us  # assumed: 100 us more, for the regulator and the flash
        wake_energy: 6 uJ  # assumed: about 5 mA while it wakes
  dma: {kind: dma, port_width: 4, burst: 16, dimensions: 1, energy: {cycle: 2 pJ}}  # assumed
supply:
  voltage: 3.3 V        # assumed: the board's
  regulator: ldo        # assumed: it has no SMPS of its own
  core_voltage: 1.32 V  # assumed: scale 1 with overdrive
  efficiency: 85%       # assumed: a small SMPS at tens of mA
  figures_at: {voltage: 3.3 V, regulator: ldo}  # assumed: the same
pools:
  fast:    {memory: sram}
  weights: {memory: flash}
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  tflm-cmsis-nn:
    measurements: 3
    median_error: 5.2%
    worst_error: 7.3%
    likely_error: 17.3%
    fewest_macs: 61760
    most_macs: 2656768
    planners: [untiled]
    types: [float32, int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 180 MHz]
    parts: [cpu 2f67e4, flash 9bed45, flash_cache 5bd9ba, sram ebc168, tflm-cmsis-nn 36faac]
    operators: [add, average_pool, conv, dense, depthwise_conv, dequantize, max_pool, pad, quantize, reduce_mean, sigmoid, softmax]
  tigris-cmsis-nn:
    measurements: 3
    median_error: 8.0%
    worst_error: 8.2%
    likely_error: 17.3%
    fewest_macs: 61760
    most_macs: 2656768
    planners: [staged]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 180 MHz]
    parts: [cpu 2f67e4, flash 9bed45, flash_cache 5bd9ba, sram ebc168, tigris-cmsis-nn b06d5d]
    operators: [add, conv, dense, depthwise_conv, reduce_mean]
  tigris-reference:
    measurements: 3
    median_error: 21.8%
    worst_error: 26.3%
    likely_error: 35.6%
    fewest_macs: 61760
    most_macs: 2656768
    planners: [staged]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 180 MHz]
    parts: [cpu a17a88, flash 9bed45, flash_cache 5bd9ba, sram ebc168, tigris-reference 042df5]
    operators: [conv, dense, depthwise_conv, reduce_mean]
