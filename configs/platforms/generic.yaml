# A made-up microcontroller with an int8 NPU, octal PSRAM and quad flash; its memories grow on demand
# Every figure here is assumed. Each memory and engine takes its timings from the default part of
# its kind; 'spillway list' names them. What is on the chip has the energy of the default technology.
version: 1
memories:
  sram:
    kind: sram
    base: 0x20000000  # assumed
    size: 512 KiB     # assumed
    grows: true
    energy:
      asleep: {value: 1%, wake_time: 10 us, retention: {power: 30 nW, per: 4 KiB}}  # assumed
  psram:
    kind: psram
    base: 0x60000000  # assumed
    size: 16 MiB      # assumed
    grows: true
    clock: 80 MHz     # assumed
    bus: psram_bus
    energy:
      asleep: {value: 30%, wake_time: 150 us}  # assumed: half sleep
  flash:
    kind: flash
    base: 0x90000000  # assumed
    size: 16 MiB      # assumed
    grows: true
    clock: 80 MHz     # assumed
    bus: flash_bus
    energy:
      asleep: {value: 10%, wake_time: 3 us}  # assumed: deep power-down
buses:
  psram_bus: {width: 8}  # assumed
  flash_bus: {width: 8}  # assumed
caches:
  code_cache: {holds: code, size: 16 KiB, line: 32, ways: 2, memories: [flash], engines: [cpu]}  # assumed
engines:
  cpu:
    kind: mcu
    clock: 240 MHz  # assumed
    energy:
      idle: 100%  # assumed
      gated: {value: 20%, wake_time: 10 us}  # assumed
      asleep: {value: 1%, wake_time: 200 us}  # assumed
  npu:
    kind: npu
    clock: 240 MHz  # assumed
    rows: 16        # assumed
    cols: 16        # assumed
    energy:
      idle: 100%  # assumed
      gated: {value: 20%, wake_time: 10 us}  # assumed
      asleep: {value: 1%, wake_time: 200 us}  # assumed
  dma:
    kind: dma
    channels: 2  # assumed
    energy:
      idle: 100%  # assumed
      gated: {value: 20%, wake_time: 10 us}  # assumed
      asleep: {value: 1%, wake_time: 200 us}  # assumed
pools:
  fast:    {memory: sram, size: 256 KiB}  # assumed
  slow:    {memory: psram}
  weights: {memory: flash}
