# Raspberry Pi RP2350 with 16 MiB of flash and 8 MiB of PSRAM, one Cortex-M33 at 150 MHz
# For a board with no PSRAM, such as the Pico 2, add --set memories.psram=null.
# [datasheet] RP2350 datasheet, chapter 4 and section 14.9.7
# [sdk] raspberrypi/pico-sdk: src/rp2350/hardware_regs/include/hardware
# [bench] harston/PicoBench: docs/board-comparison.md, on a WeAct RP2350B
# [winbond] W25Q128JV datasheet: general description
version: 1
technology: none  # No table describes this chip's process, so it has no area.
runtime: tigris-cmsis-nn
memories:
  sram:
    kind: sram
    base: 0x20000000   # [sdk]
    size: 520 KiB      # [sdk]
    width: 4           # [datasheet]
    banks: 4           # [datasheet]: each half is striped over four; both are taken as one here
    ports: 6           # [datasheet]
    latency_cycles: 0  # [datasheet]
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle:
        value: 0  # [datasheet]: the core's states are the whole chip's
        source: "RP2350 datasheet: 548 uW in P1.0, with both halves of SRAM, and 204 uW in P1.3, with neither"
        retention: {power: 172 uW, per: 260 KiB}  # [datasheet]: half of that difference
  flash:
    part: w25q128jv    # [bench]: the boot ROM leaves quad mode, with a command on every read
    base: 0x10000000   # [sdk]
    uncached_base: 0x14000000  # [sdk]
    efficiency: 1      # assumed
    clock: 50 MHz      # [bench]
    deselect: 0        # [bench]: a miss takes its frame and about 5 cycles
    bus: qmi
    energy:
      asleep:
        value: 3.3 uW  # [winbond]
        source: "W25Q128JV datasheet: 1 uA in power-down, taken at 3.3 V"
        wake_time: 3 us  # assumed: tRES1, as recalled from that datasheet
  psram:
    part: aps6404l     # [bench]
    base: 0x11000000   # [sdk]
    uncached_base: 0x15000000  # [sdk]
    efficiency: 1      # assumed
    clock: 75 MHz      # [bench]
    deselect: 0        # [bench]: its copies within PSRAM leave no time for one
    bus: qmi
buses:
  qmi:
    width: 4     # assumed
    chain: 1024  # [sdk]: select stays low for a sequential access, up to a page break
    read_latency_cycles: {fitted: 5, prior: 4, least: 0, most: 10}  # fitted
caches:
  xip:
    size: 16 KiB         # [datasheet]
    line: 8              # [datasheet]
    ways: 2              # [datasheet]
    replacement: random  # [datasheet]
    energy: {read: 1 pJ, write: 1 pJ}  # assumed
    memories: [flash, psram]
    engines: [cpu]
    holds: both  # [datasheet]
engines:
  cpu:
    part: cortex-m33
    clock: 150 MHz  # [bench]
    code_cycles: {fitted: 15366, prior: 14000, least: 3000, most: 60000}  # fitted: a kernel's code comes from flash
    energy:
      cycle: {value: {prior: 242 pJ, least: 60 pJ, most: 968 pJ}, source: "Raspberry Pi: about 11 mA at 150 MHz and 3.3 V"}  # [datasheet]
      idle: 25 mW  # assumed: as [datasheet] gives for the boot ROM with an idle USB bus
      gated:
        value: 10 mW  # assumed: about 3 mA at 3.3 V when dormant, with the regulator still switching
        wake_time: 2 ms  # assumed: for the crystal and the PLL
        wake_energy: 30 uJ  # assumed: about 5 mA while it wakes
      # This state keeps the SRAM but not the core, so the program resumes by way of the boot ROM.
      asleep:
        value: 204 uW  # [datasheet]
        source: "RP2350 datasheet: 204 uW in P1.3 at 3.3 V"
        wake_time: 10 ms  # assumed: the shortest stay that the SDK's pico_low_power allows
        wake_energy: 250 uJ  # assumed: about the idle power while it wakes
  dma:
    kind: dma
    protocol: plain
    channels: 16    # [sdk]
    dimensions: 1   # assumed: strides need a chain of control blocks
    port_width: 4   # [bench]: 3.98 bytes a cycle from SRAM to SRAM
    burst: 4        # [sdk]: a word at a time
    outstanding: 1  # assumed
    energy: {cycle: 2 pJ}  # assumed
pools:
  fast:    {memory: sram, size: 448 KiB}  # assumed: the rest is for stacks and the heap
  slow:    {memory: psram, size: 0}       # assumed: unused unless -m asks for it
  weights: {memory: flash}
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  tigris-cmsis-nn:
    measurements: 2
    median_error: 5.7%
    worst_error: 7.8%
    likely_error: 17.9%
    fewest_macs: 61760
    most_macs: 58018608
    planners: [fused, staged]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 150 MHz, flash at 50 MHz]
    parts: [cpu 3906b7, flash 8ee511, qmi 052cd7, sram 2135ba, tigris-cmsis-nn b06d5d, xip 29a27f]
    operators: [add, conv, dense, depthwise_conv, reduce_mean]
  tigris-reference:
    measurements: 3
    median_error: 12.4%
    worst_error: 12.9%
    likely_error: 17.5%
    fewest_macs: 61760
    most_macs: 2656768
    planners: [staged]
    types: [int8]
    paths: [weights in flash and activations in sram]
    clocks: [cpu at 150 MHz, flash at 50 MHz]
    parts: [cpu e436ae, flash 8ee511, qmi 052cd7, sram 2135ba, tigris-reference 042df5, xip 29a27f]
    operators: [conv, dense, depthwise_conv, reduce_mean]
