# generic, with a DMA engine that is programmed through AXI-Lite registers under --rtl dma
version: 1
extends: generic
engines:
  dma:
    channels: 2
    dimensions: 2
    # The planner and the models use these two. Beside the copying itself, the sequence below takes
    # seven accesses of 2 + 4 cycles, one cycle to start, and two to see the interrupt.
    setup_cycles: 45
    descriptor_cycles: 45
    rtl:
      module: register_dma
      files: [register_dma.sv]
      parameters:
        Channels: {formula: channels}
        DataBits: {formula: 8 * port_width}
        BurstBytes: {formula: burst}
        Outstanding: {formula: outstanding}
      ports: {clock: aclk, reset_n: aresetn, control: s_axil_, memory: m_axi_}
      access_cycles: 4
      limits: {bytes: 65535, count: 65535}
      registers:
        CONTROL: 0x20 * channel
        STATUS: 0x20 * channel + 0x04
        SOURCE: 0x20 * channel + 0x08
        DESTINATION: 0x20 * channel + 0x0c
        SIZE: 0x20 * channel + 0x10
        SOURCE_STRIDE: 0x20 * channel + 0x14
        DESTINATION_STRIDE: 0x20 * channel + 0x18
        INTERRUPT_ENABLE: 0x20 * channel + 0x1c
      sequence:
        once:
          - {write: INTERRUPT_ENABLE, value: 1}
        transfer:
          - {write: SOURCE, value: source}
          - {write: DESTINATION, value: destination}
          - {write: SIZE, value: count << 16 | bytes}
          - {write: SOURCE_STRIDE, value: source_stride}
          - {write: DESTINATION_STRIDE, value: destination_stride}
          - {write: CONTROL, value: 1}
          - {wait: irq, until: data >> channel & 1}
          - {read: STATUS, fails_if: data & 4}
          - {write: STATUS, value: 6}
