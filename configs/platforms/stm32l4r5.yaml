# ST STM32L4R5ZI: a Cortex-M4 at 120 MHz, 640 KiB of SRAM and 2 MiB of flash
# [map] modm-io/modm-devices: ST's memory maps
# [hal] STMicroelectronics/stm32l4xx-hal-driver
# [mlperf] mlcommons/tiny_results_v0.7: closed/STMicroelectronics/systems
# [st] ST's summary of the part
# [power] STM32CubeMX's power calculator, database 6.0.141: db/plugins/power, die 470, at 25 C
version: 1
technology: none  # No table describes this chip's process, so it has no area.
runtime: tvm-cmsis-nn
memories:
  sram:
    kind: sram
    base: 0x20000000   # [map]
    size: 640 KiB      # [mlperf]
    width: 4           # assumed
    latency_cycles: 0  # assumed
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle:
        value: 0  # [power]: the core's states are the whole chip's
        retention: {power: 0.7 uW, per: 64 KiB}  # assumed: Stop 2 takes about 1.3 uA more if SRAM3's 384 KiB are kept
  flash:
    part: internal-flash
    base: 0x08000000   # [map]
    size: 2 MiB        # [map]
    width: 8           # assumed: dual-bank mode
    wait_states: 5     # [hal]
    energy:
      read: 10 pJ  # assumed
      idle: 0  # assumed: the core's states are the whole chip's
caches:
  flash_cache:
    size: 256          # [hal]: the data lines of the ART accelerator
    line: 32           # [hal]
    ways: 8            # assumed
    miss_cycles: {fitted: 0, prior: 0.0, least: 0, most: 24}  # fitted
    energy: {read: 1 pJ, write: 1 pJ}  # assumed
    memories: [flash]
    engines: [cpu]
    holds: data
  code_cache:
    holds: code
    size: 1 KiB        # [hal]: the 32 code lines of the ART accelerator
    line: 32           # [hal]
    ways: 32           # assumed
    prefetch: true     # [hal]
    memories: [flash]
    engines: [cpu]
engines:
  cpu:
    part: cortex-m4
    clock: 120 MHz     # [mlperf]
    code_cycles: {fitted: 1334, prior: 1000.0, least: 200, most: 4000}  # fitted: a layer's code outgrows the 1 KiB that is cached
    energy:
      cycle:
        value: {fitted: 601.5 pJ, prior: 363 pJ, least: 90 pJ, most: 1452 pJ}  # fitted; [st] gives 110 uA/MHz on the LDO
        source: fitted to the energies in MLPerf Tiny's results  # fitted
      idle:
        value: 13.9 mW  # [power]
        source: "ST's power calculator: 4.2 mA in Sleep at 120 MHz and 3 V, taken at 3.3 V"
      gated:
        value: 396 uW  # [power]
        source: "ST's power calculator: 120 uA in Stop 1 with the RTC at 3 V, taken at 3.3 V"
        wake_time: 62.6 us  # [power] gives 12.6 us, and 50 more are assumed for the PLL
        wake_energy: 0.43 uJ  # [power]: 2.1 mA for that time
      asleep:
        value: 10.1 uW  # [power]
        source: "ST's power calculator: 3.05 uA in Stop 2 with the RTC at 3 V, taken at 3.3 V"
        wake_time: 63.1 us  # [power] gives 13.1 us, and 50 more are assumed for the PLL
        wake_energy: 0.74 uJ  # [power]: 3.55 mA for that time
  dma: {kind: dma, port_width: 4, burst: 16, dimensions: 1, energy: {cycle: 2 pJ}}  # assumed
supply:
  voltage: 3.3 V        # assumed: the board's
  regulator: ldo        # assumed: only the -P parts take an external SMPS
  core_voltage: 1.28 V  # [hal]: range 1 with boost
  efficiency: 85%       # assumed: a small SMPS at tens of mA
  figures_at: {voltage: 3.3 V, regulator: ldo}  # assumed: the same
pools:
  fast:    {memory: sram}
  weights: {memory: flash}
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  tflm-2020:
    measurements: 4
    median_error: 5.0%
    worst_error: 6.3%
    likely_error: 17.3%
    fewest_macs: 264192
    most_macs: 12501632
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 120 MHz]
    parts: [cpu 348fd3, flash b1e131, flash_cache b32197, sram ebc168, tflm-2020 dd8502]
    operators: [add, conv, dense, depthwise_conv]
  tflm-cmsis-nn:
    measurements: 21
    median_error: 11.1%
    worst_error: 24.3%
    likely_error: 17.5%
    fewest_macs: 120
    most_macs: 12501632
    planners: [untiled]
    types: [float32, int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 120 MHz]
    parts: [cpu 348fd3, flash b1e131, flash_cache b32197, sram ebc168, tflm-cmsis-nn 36faac]
    operators: [add, average_pool, conv, dense, depthwise_conv, dequantize, max_pool, pad, quantize, reduce_mean, sigmoid, softmax]
  tvm-cmsis-nn:
    measurements: 4
    median_error: 1.8%
    worst_error: 3.6%
    likely_error: 17.3%
    fewest_macs: 264192
    most_macs: 12501632
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 120 MHz]
    parts: [cpu 348fd3, flash b1e131, flash_cache b32197, sram ebc168, tvm-cmsis-nn bd5199]
    operators: [add, conv, dense, depthwise_conv]
  x-cube-ai:
    measurements: 4
    median_error: 3.6%
    worst_error: 6.0%
    likely_error: 16.4%
    fewest_macs: 264192
    most_macs: 12501632
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 120 MHz]
    parts: [cpu b1ff9a, flash b1e131, flash_cache b32197, sram ebc168, x-cube-ai b994bc]
    operators: [add, conv, dense, depthwise_conv]
  x-cube-ai-10:
    measurements: 6
    median_error: 8.2%
    worst_error: 11.3%
    likely_error: 16.9%
    power_measurements: 6
    worst_power_error: 5.7%
    fewest_macs: 264192
    most_macs: 12501632
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 120 MHz]
    parts: [cpu fdb532, flash b1e131, flash_cache b32197, sram ebc168, x-cube-ai-10 131cb3]
    operators: [add, average_pool, conv, dense, depthwise_conv, max_pool]
