# How large an array can a DRAM of a given bandwidth keep busy?
version: 1
workloads: [mobilenetv2-int8]
platforms: [generic]
set:
  memories.psram: {kind: dram}
  memories.sram.width: 64
  buses.psram_bus.width: 32
  engines.dma.port_width: 32
  engines.dma.outstanding: 8
  engines.npu.port_width: 64
  pools.weights.memory: psram
vary:
  # Without lanes of their own, the depthwise layers would take most of the time on any array.
  engines.npu.rows, engines.npu.cols, engines.npu.depthwise_lanes:
    - [8, 8, 16]
    - [16, 16, 32]
    - [32, 32, 64]
    - [64, 64, 128]
  memories.psram.bandwidth: {from: 100 MB/s, to: 1600 MB/s, factor: 2}
pareto: [platform.area_mm2, memories.psram.bandwidth, sim.latency_s]
require:
  sim.latency_s: 16.6 ms
