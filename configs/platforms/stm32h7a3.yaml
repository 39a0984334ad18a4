# ST STM32H7A3ZI: a Cortex-M7 at 280 MHz, 1 MiB of AXI SRAM and 2 MiB of flash
# [map] modm-io/modm-devices: ST's memory maps
# [cmsis] STMicroelectronics/cmsis-device-h7: Include
# [cube] STMicroelectronics/STM32CubeH7: the NUCLEO-H7A3ZI-Q's examples
# [openocd] OpenOCD's flash driver for it
# [power] STM32CubeMX's power calculator, database 6.0.141: db/plugins/power, die 480, at 25 C
version: 1
technology: none  # No table describes this chip's process, so it has no area.
runtime: x-cube-ai-10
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
    size: 1 MiB        # [map]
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
    width: 16          # [openocd]
    wait_states: 6     # [cube]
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
    read_latency_cycles: 5  # assumed: half the STM32H753's, since this bus runs at the core's clock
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
    clock: 280 MHz     # [cube]
    energy:
      cycle:
        value: {fitted: 414.1 pJ, prior: 400 pJ, least: 100 pJ, most: 1600 pJ}  # fitted; the prior is the core's own
        source: fitted to the energies in MLPerf Tiny's results  # fitted
      # [power] has only the LDO's currents. They are converted to the SMPS as `supply` converts them.
      idle:
        value: 40.4 mW  # [power]
        source: "ST's power calculator: 26.4 mA in Sleep at 280 MHz and 3.3 V on the LDO"
      gated:
        value: 750 uW  # [power]
        source: "ST's power calculator: 490 uA in Stop at scale 3 and 3 V on the LDO"
        wake_time: 200 us  # assumed: mostly for the PLL and the voltage scale
        wake_energy: 3 uJ  # assumed: about 5 mA while it wakes
      asleep:
        value: 106 uW  # assumed: 32 uA in DStop2 with all RAM kept, as recalled from ST's summary; [power] lacks that mode
        wake_time: 250 us  # assumed: 50 us more, for the regulator
        wake_energy: 4 uJ  # assumed: about 5 mA while it wakes
  dma: {kind: dma, port_width: 4, burst: 16, dimensions: 1, energy: {cycle: 2 pJ}}  # assumed
supply:
  voltage: 3.3 V        # assumed: the board's
  regulator: smps       # [cube]: the -Q parts have one
  core_voltage: 1.3 V   # assumed: scale 0
  efficiency: 85%       # assumed: a small SMPS at tens of mA
  figures_at: {voltage: 3.3 V, regulator: smps}  # assumed: the same
pools:
  fast:    {memory: sram}
  weights: {memory: flash}
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  x-cube-ai:
    measurements: 2
    median_error: 4.9%
    worst_error: 5.6%
    likely_error: 17.9%
    fewest_macs: 264192
    most_macs: 2656768
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 280 MHz]
    parts: [axi 20ce6c, cpu 182bb8, dcache 3f1c89, flash 51bf1a, sram fa1adf, x-cube-ai b994bc]
    operators: [add, conv, dense, depthwise_conv]
  x-cube-ai-10:
    measurements: 4
    median_error: 8.4%
    worst_error: 13.7%
    likely_error: 17.5%
    power_measurements: 3
    worst_power_error: 7.4%
    fewest_macs: 264192
    most_macs: 76473920
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 280 MHz]
    parts: [axi 20ce6c, cpu 2d0fc0, dcache 3f1c89, flash 51bf1a, sram fa1adf, x-cube-ai-10 131cb3]
    operators: [add, average_pool, conv, dense, depthwise_conv, max_pool]
