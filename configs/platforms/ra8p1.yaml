# Renesas RA8P1 on its EK board: a Cortex-M85 at 1 GHz, an Ethos-U55, MRAM, SDRAM and octal flash
# [zephyr] zephyrproject-rtos/zephyr: dts/arm/renesas/ra/ra8/r7ka8p1xf.dtsi, boards/renesas/ek_ra8p1
# [ruhmi] the settings that Renesas's RUHMI gives Vela: 1.86 GB/s from MRAM, and up to 2 GB/s to or from SRAM
# Its Cortex-M33 and tightly coupled memories are left out.
version: 1
technology: none  # No table describes this chip's process, so it has no area.
runtime: vela
memories:
  sram:
    kind: sram
    base: 0x22000000   # [zephyr]
    size: 1664 KiB     # [zephyr]
    clock: 250 MHz     # [zephyr]
    width: 8           # [ruhmi]
    latency_cycles: 4  # [ruhmi]
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle: 0  # assumed: the core's states are the whole chip's
  mram:
    part: internal-flash
    base: 0x02000000   # [zephyr]
    size: 1 MiB        # [zephyr]
    clock: 250 MHz     # [zephyr]
    width: 32          # assumed
    wait_states: 3.3   # [ruhmi]
    energy:
      read: 10 pJ  # assumed
      idle: 0  # assumed: the core's states are the whole chip's
  sdram:
    kind: dram
    base: 0x68000000   # [zephyr]
    size: 64 MiB       # [zephyr]
    bandwidth: {fitted: 296.6 MB/s, prior: 380 MB/s, least: 250 MB/s, most: 500 MB/s}  # fitted; [zephyr] has 32 bits at 125 MHz, and a burst of 32 loses some 10 clocks
    access: 4          # [zephyr]
    latency: 60 ns     # assumed, with [zephyr]'s CAS latency of 3
    row_miss: 48 ns    # [zephyr]
    banks: 1           # assumed: the controller keeps one row open
    energy:
      read: 300 pJ   # assumed
      write: 300 pJ  # assumed
      static: 60 mW  # assumed
      # It takes most of the board's power in sleep. Without it, add --set memories.sdram=null.
      asleep:
        value: 10 mW  # assumed: about 3 mA at 3.3 V in self-refresh, as is usual for 512 Mbit
        wake_time: 1 us  # assumed
  ospi:
    part: mx25lm51245g
    base: 0x90000000   # [zephyr]
    efficiency: 1      # assumed
    read_wait_clocks: {fitted: 11, prior: 14, least: 6, most: 20}  # fitted, within what the part allows
    bus: ospi_bus
buses:
  ospi_bus: {width: 8, clock: 250 MHz, chain: 4 KiB}  # assumed: the controller reads ahead
caches:
  dcache:
    size: 16 KiB       # assumed
    line: 32           # assumed
    ways: 4            # assumed
    replacement: random
    miss_cycles: {fitted: 4.517, prior: 8.0, least: 0, most: 40}  # fitted
    energy: {read: 1 pJ, write: 1 pJ}  # assumed
    memories: [sram, mram, sdram, ospi]
    engines: [cpu]
    holds: data
  code_cache:
    holds: code
    size: 16 KiB       # assumed
    line: 32           # assumed
    ways: 2            # assumed
    memories: [sram, mram, sdram, ospi]
    engines: [cpu]
engines:
  cpu:
    part: cortex-m85
    clock: 1000 MHz  # [zephyr]
    energy:
      static: 70 mW  # assumed: the chip draws its idle power while the core waits for the NPU
      idle: 70 mW  # assumed: as the RA8D1, with a faster clock but a finer process
      asleep:
        value: 3.3 mW  # assumed: about 1 mA at 3.3 V in Software Standby, since it has more RAM than the RA8D1
        wake_time: 300 us  # assumed: as the RA8D1
  npu:
    part: ethos-u55
    clock: 500 MHz   # [zephyr]
    energy: {idle: 0}  # assumed: the core's states are the whole chip's
  dma: {kind: dma, clock: 500 MHz, channels: 1, burst: 128, energy: {cycle: 2 pJ}}  # assumed: the NPU's own
pools:
  fast:    {memory: sram}
  slow:    {memory: sdram, size: 0}  # assumed: unused unless -m asks for it
  weights: {memory: [mram, ospi]}
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  ruhmi-cpu:
    measurements: 9
    median_error: 17.9%
    worst_error: 25.4%
    likely_error: 24.0%
    fewest_macs: 264192
    most_macs: 929628000
    planners: [untiled]
    types: [int8]
    paths: [weights in mram and activations in sram, weights in ospi and activations in sdram, weights in sram and activations in sram]
    clocks: [cpu at 1 GHz, mram at 250 MHz, ospi at 133 MHz, sdram at 296.6 MB/s, sram at 250 MHz]
    parts: [cpu 897a54, dcache 5bcd00, mram 2ea281, ospi 459c2f, ospi_bus 15514a, ruhmi-cpu 1b65ee, sdram 93949d, sram c250d7]
    operators: [add, concat, conv, dense, depthwise_conv, max_pool, mul, reduce_mean, reshape, slice, swish, transpose]
  vela:
    measurements: 8
    median_error: 23.5%
    worst_error: 95.1%
    likely_error: 50.8%
    fewest_macs: 264192
    most_macs: 929628000
    planners: [cascades]
    types: [int8]
    paths: [weights in mram and activations in sram, weights in ospi and activations in sdram, weights in ospi and activations in sram]
    clocks: [dma at 500 MHz, mram at 250 MHz, npu at 500 MHz, ospi at 133 MHz, sdram at 296.6 MB/s, sram at 250 MHz]
    parts: [dma 261359, mram 2ea281, npu bf5e49, ospi 459c2f, ospi_bus 15514a, sdram 93949d, sram c250d7, vela 9d52f3]
    operators: [add, average_pool, conv, dense, depthwise_conv, max_pool, mul, softmax, swish, transpose]
