# MediaTek Genio 720: an MDLA behind an IOMMU, with its L1, an eDMA, DRAM and one application core
# MediaTek publishes almost none of its timings, so they are fitted to latencies of the offline path.
# [forum] genio-community.mediatek.com, topic 1408: an apusys memImport error, with its logs
# [iommu] Linux, "iommu/mediatek: mt8189: Add APU IOMMUs support", v4
# [evk] mt8391-genio-720-evk.dts
# [delegate] ChromiumOS platform/tflite: delegate/mtk_neuron
# [guide] MediaTek's "Platform-Aware Model Design Guide" and "MDLA 3.0 Guidelines", for the generation before
version: 1
technology: none  # No table describes this chip's process, so it has no area.
runtime: neuron
memories:
  l1:
    kind: sram
    base: 0x02000000   # assumed
    size: 896 KiB      # [forum]
    clock: 1000 MHz    # assumed
    width: 256         # assumed
    banks: 16          # assumed
    ports: 4           # assumed
    energy:
      read: 4 pJ  # assumed
      write: 4 pJ  # assumed
      static: 0.1 mW  # assumed
      idle: 0  # assumed: the core's states are the whole chip's
  dram:
    kind: dram
    base: 0x40000000   # [evk]
    size: 8 GiB        # [evk]
    bandwidth: {fitted: 22.49 GB/s, prior: 20 GB/s, least: 12 GB/s, most: 25.6 GB/s}  # fitted: 32 bits of LPDDR5-6400
    latency: 120 ns    # assumed
    row_miss: 0        # assumed: within that bandwidth
    energy:
      asleep:
        value: 5 mW  # assumed: 8 GiB of LPDDR5 in self-refresh
        wake_time: 10 us  # assumed
engines:
  cpu:
    part: cortex-a78
    energy:
      idle: 300 mW  # assumed: the whole chip under an idle Linux, as is usual for this class
      asleep:
        value: 20 mW  # assumed: suspended to RAM, likewise
        wake_time: 500 ms  # assumed: Linux resumes its drivers
        wake_energy: 500 mJ  # assumed: about 1 W while it wakes
  mdla:
    kind: npu
    family: mdla
    clock: 1100 MHz    # assumed, with the array, to give MediaTek's 9 TOPS
    dataflow: broadcast
    rows: 2            # assumed: few pixels, since layers of 7 x 7 pixels lose little
    patch_width: 2     # assumed
    cols: 64           # assumed: many channels, since networks with few run far below the peak
    depth: 32          # assumed
    utilisation: {fitted: 0.602, prior: 0.7, least: 0.45, most: 1}  # fitted
    vector_lanes: 16   # assumed: 128 bits a cycle
    special_lanes: 4   # assumed: a quarter of those, as is usual for special functions
    pooling_lanes: 128  # assumed: a 3 x 3 window for about each of those lanes
    vector_ops: {swish: 2, hard_swish: 1, hard_sigmoid: 1}  # [guide] has a hard swish; TFLite spells a swish as a table and a product
    depthwise_lanes: {fitted: 584.3, prior: 512.0, least: 128, most: 2048}  # fitted
    cycles_per_mac: {int4: null, int8: 1, uint8: 1, int16: 4, float16: 4}  # [guide]
    energy: {mac: 0.15 pJ, cycle: 500 pJ, static: 50 mW, idle: 0}  # assumed: the core's states are the whole chip's
    local_buffer: 256 KiB  # assumed
    block: 32 KiB      # assumed
    setup_cycles: {fitted: 583, prior: 500, least: 100, most: 2500}  # fitted
    port_width: 256    # assumed
    burst: 4096        # assumed
    operators:         # assumed, save that [forum] has attention on it
      [conv, depthwise_conv, conv_transpose, dense, matmul, einsum,
       max_pool, average_pool, global_max_pool, global_average_pool,
       reduce_mean, reduce_sum, reduce_max, reduce_min,
       add, sub, mul, div, pow, square, squared_difference, sqrt, rsqrt, reciprocal, exp, erf,
       minimum, maximum, abs, neg, cast, quantize, dequantize,
       relu, clip, leaky_relu, prelu, elu, sigmoid, tanh, gelu, swish, hard_swish, hard_sigmoid,
       softmax, layer_norm, batch_norm, instance_norm, l2_norm,
       resize, concat, split, slice, pad, gather, expand, tile, copy, reshape, transpose,
       depth_to_space, space_to_depth, batch_to_space, space_to_batch]
  edma:
    kind: dma
    clock: 1000 MHz    # assumed
    channels: 2        # assumed
    setup_cycles: 200  # assumed
    port_width: 64     # assumed
    burst: 4096        # assumed
    outstanding: 4     # assumed
    energy: {cycle: 2 pJ}  # assumed
pools:
  fast:    {memory: l1}
  slow:    {memory: dram, size: 6 GiB}  # assumed
  weights: {memory: dram, size: 2 GiB}  # assumed
imports:
  backing: {kind: system_heap, base: 0x80000000, size: 6 GiB}  # [delegate]; the size is assumed
  window:                                          # [iommu]: the 32-bit code window
    base: 0x40000000                               # [iommu]
    size: 3 GiB                                    # [iommu]
    holes: [{base: 0x70000000, size: 294 MiB}]     # [iommu]: addresses kept for VLM
  alignment_cap: null                              # as mainline Linux; assumed for this kernel
  already_taken: {value: 0, least: 0, most: 64 MiB}                    # assumed
  background: {least: 0%, most: 10%, smallest: 4 KiB, largest: 16 MiB}  # assumed
  file_descriptors: 1024                           # assumed: the usual soft limit
  relax_float32: true                              # [forum]
  code_per_command: 64                             # assumed
  import_call: 50 us                               # assumed
  import_per_page: 100 ns                          # assumed
  invoke_call: {fitted: 144.2 us, prior: 150 us, least: 30 us, most: 750 us}  # fitted
  delegate:
    rejects:                                       # [delegate], save GELU: [forum]'s 25 kernels need it taken
      - BATCH_MATMUL  # [delegate]
      - {op: SOFTMAX, above_rank: 4}  # [delegate]
      - {op: SOFTMAX, type: integer}  # [delegate]
      - {op: GATHER, type: float}  # [delegate]
      - {op: CONCATENATION, above_rank: 4}  # [delegate]
      - {op: SUB, above_rank: 4}  # [delegate]
    padding: 128                                   # [delegate]
    descriptors_per_pool: 2                        # [delegate]
    release: teardown                              # [delegate]
    least_scratch: {value: 8 MiB, least: 0, most: 24 MiB}  # assumed
    scratch_per_pool_byte: {value: 1, least: 0.5, most: 2}  # assumed: float16 copies of both pools
not_modelled:
  - whatever makes a quantized ViT take three times as long on the board as predicted, which may slow other transformers too
# What 'spillway calibrate' found; scripts/accuracy.py writes it.
calibration:
  neuron:
    measurements: 19
    median_error: 14.6%
    worst_error: 66.3%
    likely_error: 46.5%
    fewest_macs: 56510400
    most_macs: 19957606400
    planners: [fused]
    types: [float16, float32, int8]
    paths: [the offline path, weights in dram and activations in dram + l1]
    clocks: [cpu at 2.6 GHz, dram at 22490 MB/s, edma at 1 GHz, l1 at 1000 MHz, mdla at 1.1 GHz]
    parts: [cpu c7b746, dram 02ddca, edma 74f755, l1 d36911, mdla fb52d7, neuron 9346e3]
    operators: [add, average_pool, cast, conv, conv_transpose, dense, depthwise_conv, gelu, layer_norm, matmul, mul, reduce_mean, resize, slice, softmax, swish, tanh, transpose]
