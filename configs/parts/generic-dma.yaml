# A small DMA engine with strided descriptors
version: 1
kind: dma
channels: 2                   # assumed
dimensions: 3                 # assumed
setup_cycles: 100             # assumed: programming the channel, and its interrupt
descriptor_cycles: 16         # assumed
port_width: 8                 # assumed
burst: 256                    # assumed
outstanding: 2                # assumed
pools: [fast, slow, weights]  # assumed
