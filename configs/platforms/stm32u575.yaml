# ST STM32U575ZI: a Cortex-M33 at 160 MHz, 768 KiB of SRAM and 2 MiB of flash
# [map] modm-io/modm-devices: ST's memory maps
# [hal] STMicroelectronics/stm32u5xx-hal-driver
# [zephyr] zephyrproject-rtos/zephyr: boards/st/nucleo_u575zi_q/doc/index.rst
# [training] ST's training slides on the STM32U5's caches
# [power] STM32CubeMX's power calculator, database 6.0.141: db/plugins/power, die 482, at 25 C
# [datasheet] ST's datasheet of the STM32U585, which is the same die: tables 75 and 76
version: 1
technology: none  # No table describes this chip's process, so it has no area.
runtime: x-cube-ai-10
memories:
  sram:
    kind: sram
    base: 0x20000000   # [map]
    size: 768 KiB      # [map]
    width: 4           # assumed
    latency_cycles: 0  # assumed
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle:
        value: 0  # [power]: the core's states are the whole chip's
        source: "ST's power calculator: Stop 3 takes 4.3 uA with all SRAM and 1.8 uA with none, at 3 V on the SMPS"
        retention: {power: 0.625 uW, per: 64 KiB}  # [power]: a twelfth of that difference
  flash:
    part: internal-flash
    base: 0x08000000   # [map]
    size: 2 MiB        # [map]
    width: 16          # [training]: the cache is refilled 128 bits at a time
    wait_states: 4     # [hal]
    energy:
      read: 10 pJ  # assumed
      idle: 0  # assumed: the core's states are the whole chip's
caches:
  flash_cache:
    size: 8 KiB        # [zephyr]: the instruction cache, which serves data from flash too
    line: 16           # assumed
    ways: 2            # assumed
    miss_cycles: 2     # assumed: the lookup and the refill
    energy: {read: 1 pJ, write: 1 pJ}  # assumed
    memories: [flash]
    engines: [cpu]
    holds: both
engines:
  cpu:
    part: cortex-m33
    clock: 160 MHz     # [zephyr]
    energy:
      cycle:
        value: {fitted: 134.8 pJ, prior: 64 pJ, least: 16 pJ, most: 256 pJ}  # fitted; [zephyr] gives 19.5 uA/MHz, its best case
        source: fitted to the energies in MLPerf Tiny's results  # fitted
      idle:
        value: 7.5 mW  # [power]
        source: "ST's power calculator: 2.5 mA in Sleep at 160 MHz and 3 V on the SMPS"
      gated:
        value: 27.9 uW  # [power]
        source: "ST's power calculator: 9.3 uA in Stop 2 with all SRAM at 3 V on the SMPS"
        wake_time: 100 us  # [datasheet] gives 20.5 us and 48 to reach range 1; the rest is assumed for the PLL
        wake_energy: 0.3 uJ  # assumed: about 1 mA while it wakes
      asleep:
        value: 6.45 uW  # [power]
        source: "ST's power calculator: 2.15 uA in Stop 3 with the RTC and 8 KiB of SRAM at 3 V on the SMPS"
        wake_time: 210 us  # [datasheet] gives 130 us and 48 to reach range 1; the rest is assumed for the PLL
        wake_energy: 0.6 uJ  # assumed: about 1 mA while it wakes
  dma: {kind: dma, port_width: 4, burst: 16, dimensions: 1, energy: {cycle: 2 pJ}}  # assumed
supply:
  voltage: 3.3 V        # assumed: the board's
  regulator: smps       # [zephyr]: the -Q parts have one
  core_voltage: 1.2 V   # assumed: range 1
  efficiency: 85%       # assumed: a small SMPS at tens of mA
  figures_at: {voltage: 3.3 V, regulator: smps}  # assumed: the same
pools:
  fast:    {memory: sram}
  weights: {memory: flash}
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  x-cube-ai:
    measurements: 2
    median_error: 2.4%
    worst_error: 4.6%
    likely_error: 17.9%
    fewest_macs: 264192
    most_macs: 2656768
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 160 MHz]
    parts: [cpu f48faa, flash d1a202, flash_cache f0954d, sram ebc168, x-cube-ai b994bc]
    operators: [add, conv, dense, depthwise_conv]
  x-cube-ai-10:
    measurements: 3
    median_error: 6.4%
    worst_error: 9.3%
    likely_error: 18.8%
    power_measurements: 3
    worst_power_error: 1.4%
    fewest_macs: 264192
    most_macs: 12501632
    planners: [untiled]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 160 MHz]
    parts: [cpu e04801, flash d1a202, flash_cache f0954d, sram ebc168, x-cube-ai-10 131cb3]
    operators: [add, average_pool, conv, dense, depthwise_conv, max_pool]
