# ST STM32H753ZI: a Cortex-M7 at 480 MHz, 512 KiB of AXI SRAM and 2 MiB of flash
# [map] modm-io/modm-devices: ST's memory maps
# [cmsis] STMicroelectronics/cmsis-device-h7: Include
# [bench] raws-labs/tigris-bench: cortex-m-deployability/boards
# [st] ST's summary of the STM32H743
# The 352 KiB of SRAM in its other domains are left out.
# [power] STM32CubeMX's power calculator, database 6.0.141: db/plugins/power, die 450, at 25 C
version: 1
technology: none  # No table describes this chip's process, so it has no area.
runtime: tflm-cmsis-nn
memories:
  dtcm:
    kind: sram
    base: 0x20000000   # [cmsis]
    size: 128 KiB      # [map]
    width: 8           # assumed
    latency_cycles: 0  # assumed
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle: {value: 0, source: "within the core's states, which are the whole chip's"}  # [power]
  sram:
    kind: sram
    base: 0x24000000   # [map]
    size: 512 KiB      # [map]
    clock: 240 MHz     # [bench]
    width: 8           # assumed: 64-bit AXI
    bus: axi
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle: {value: 0, source: "within the core's states, which are the whole chip's"}  # [power]
  flash:
    part: internal-flash
    base: 0x08000000   # [map]
    size: 2 MiB        # [map]
    clock: 240 MHz     # [bench]
    width: 32          # [cmsis]
    wait_states: 4     # [bench]
    bus: axi
    energy:
      read: 10 pJ  # assumed
      idle: 0  # assumed: the core's states are the whole chip's
  itcm:
    kind: sram
    holds: code
    base: 0x00000000   # [cmsis]
    size: 64 KiB       # [cmsis]
    width: 8           # assumed
    latency_cycles: 0  # assumed
buses:
  axi:
    width: 8           # assumed
    read_latency_cycles: {fitted: 10, prior: 10, least: 0, most: 30}  # fitted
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
    replacement: random
    memories: [sram, flash]
    engines: [cpu]
engines:
  cpu:
    part: cortex-m7
    clock: 480 MHz     # [bench]
    energy:
      cycle: {value: {prior: 908 pJ, least: 227 pJ, most: 3632 pJ}, source: "ST: 275 uA/MHz, taken at 3.3 V"}  # [st]
      idle:
        value: 167 mW  # [power]
        source: "ST's power calculator: 50.7 mA in Sleep at 480 MHz and 3 V, taken at 3.3 V"
      gated:
        value: 9.17 mW  # [power]
        source: "ST's power calculator: 2.78 mA in Stop at scale 3 and 3 V, taken at 3.3 V"
        wake_time: 200 us  # assumed: mostly for the PLL and the voltage scale
        wake_energy: 10 uJ  # assumed: about 15 mA while it wakes
      asleep:
        value: 4.19 mW  # [power]: every domain keeps its RAM
        source: "ST's power calculator: 1.27 mA in Stop at scale 5 and 3 V, taken at 3.3 V"
        wake_time: 250 us  # assumed: 50 us more, for the regulator
        wake_energy: 12 uJ  # assumed: about 15 mA while it wakes
  dma: {kind: dma, port_width: 4, burst: 16, dimensions: 1, energy: {cycle: 2 pJ}}  # assumed
supply:
  voltage: 3.3 V        # assumed: the board's
  regulator: ldo        # assumed: it has no SMPS of its own
  core_voltage: 1.35 V  # assumed: scale 0
  efficiency: 85%       # assumed: a small SMPS at tens of mA
  figures_at: {voltage: 3.3 V, regulator: ldo}  # assumed: the same
runtimes:
  tflm-reference: {build: 1}  # assumed: the build that was traced. Only one family of networks was measured
pools:
  fast:    {memory: sram}
  weights: {memory: flash}
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  tflm-cmsis-nn:
    measurements: 5
    median_error: 4.0%
    worst_error: 16.9%
    likely_error: 20.4%
    fewest_macs: 61760
    most_macs: 67287200
    planners: [untiled]
    types: [float32, int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 480 MHz, flash at 240 MHz, sram at 240 MHz]
    parts: [axi 48d7bc, cpu 9dbfc4, dcache 3f1c89, flash 679922, sram fa1adf, tflm-cmsis-nn 36faac]
    operators: [add, average_pool, conv, dense, depthwise_conv, dequantize, max_pool, pad, quantize, reduce_mean, sigmoid, softmax]
  tflm-reference:
    measurements: 2
    median_error: 21.7%
    worst_error: 23.1%
    likely_error: 24.0%
    fewest_macs: 6364224
    most_macs: 67287200
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 480 MHz, flash at 240 MHz, sram at 240 MHz]
    parts: [axi 48d7bc, cpu def31b, dcache 3f1c89, flash 679922, sram fa1adf, tflm-reference 43e0ef]
    operators: [conv, depthwise_conv]
  tigris-cmsis-nn:
    measurements: 4
    median_error: 5.3%
    worst_error: 15.5%
    likely_error: 16.4%
    fewest_macs: 61760
    most_macs: 58018608
    planners: [fused, staged]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 480 MHz, flash at 240 MHz, sram at 240 MHz]
    parts: [axi 48d7bc, cpu 9dbfc4, dcache 3f1c89, flash 679922, sram fa1adf, tigris-cmsis-nn b06d5d]
    operators: [add, conv, dense, depthwise_conv, reduce_mean]
  tigris-reference:
    measurements: 3
    median_error: 24.3%
    worst_error: 29.7%
    likely_error: 35.6%
    fewest_macs: 61760
    most_macs: 2656768
    planners: [staged]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 480 MHz, flash at 240 MHz, sram at 240 MHz]
    parts: [axi 48d7bc, cpu 82ae5e, dcache 3f1c89, flash 679922, sram fa1adf, tigris-reference 042df5]
    operators: [conv, dense, depthwise_conv, reduce_mean]
  x-cube-ai:
    measurements: 3
    median_error: 13.2%
    worst_error: 13.9%
    likely_error: 24.0%
    fewest_macs: 6364224
    most_macs: 125874400
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 480 MHz, flash at 240 MHz, sram at 240 MHz]
    parts: [axi 48d7bc, cpu 182bb8, dcache 3f1c89, flash 679922, sram fa1adf, x-cube-ai b994bc]
    operators: [add, conv, dense, depthwise_conv]
  x-cube-ai-10:
    measurements: 2
    median_error: 11.4%
    worst_error: 12.7%
    likely_error: 17.9%
    fewest_macs: 12501632
    most_macs: 80217280
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 400 MHz, flash at 240 MHz, sram at 240 MHz]
    parts: [axi 48d7bc, cpu 2d0fc0, dcache 3f1c89, flash 679922, sram fa1adf, x-cube-ai-10 131cb3]
    operators: [add, average_pool, conv, dense, depthwise_conv, max_pool]
